"""The JSON, against the packages that Grafana is built from."""

import json
import shutil
import subprocess

import pytest

from tests.dashboards import grafana
from tests.dashboards.packages import HERE, grafana_data, modules

PANEL_TYPES = ("stat", "table", "statetimeline", "timeseries")
# Each must be refused, which shows that the types are not too loose to notice.
PLANTED = (
    ('"graphMode"', '"graphmode"'),
    ('"spanNulls"', '"spanNull"'),
    ('"stepAfter"', '"stepafter"'),
    ('"legendFormat"', '"legend"'),
    ('"custom.lineStyle"', '"custom.linestyle"'),
    ('"value": null', '"value": "null"'),
    ('"type": "query"', '"type": "search"'),
)


def types_of(package, kind):
    return [str(next(package.glob(f"dist/esm/raw/composable/{kind}/*/x/*.d.ts")))]


@pytest.mark.parametrize("release", ["grafana-schema-10", "@grafana/schema"])
def test_the_json_type_checks(release, tmp_path):
    package = modules() / release
    index = [str(package / json.loads((package / "package.json").read_text())["types"])]
    paths = {
        f"schema/{panel_type}": types_of(package, panel_type) for panel_type in PANEL_TYPES
    } | {
        "schema": index,
        "@grafana/schema": index,
        "prometheus": types_of(modules() / "grafana-schema-10", "prometheus"),  # gone since
    }
    options = {"strict": True, "noEmit": True, "skipLibCheck": True, "types": [], "lib": ["es2020"]}
    (tmp_path / "tsconfig.json").write_text(
        json.dumps({"compilerOptions": options | {"paths": paths}})
    )
    shutil.copy(HERE / "schema.ts", tmp_path)
    texts = {name: json.dumps(board, indent=1) for name, board in grafana.defaults().items()}
    planted = {
        f"planted{n}": texts["pool"].replace(*mistake, 1) for n, mistake in enumerate(PLANTED)
    }
    for name, text in (texts | planted).items():
        source = f'import type {{ Dashboard }} from "./schema";\n({text}) satisfies Dashboard;'
        (tmp_path / f"{name}.ts").write_text(source)

    command = ["node", modules() / "typescript/bin/tsc", "--pretty", "false"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    errors = [line for line in output.splitlines() if not line.startswith(" ")]
    assert [error[:400] for error in errors if not error.startswith("planted")] == []
    assert {error.partition(".")[0] for error in errors} == set(planted)


def test_units_reducers_matchers_and_transformations_are_grafanas():
    used = {"units": set(), "reducers": set(), "matchers": set(), "transformations": set()}
    for panel in (
        panel for board in grafana.defaults().values() for panel in grafana.panels(board)
    ):
        used["units"].add(panel["fieldConfig"]["defaults"]["unit"])
        for override in panel["fieldConfig"]["overrides"]:
            used["matchers"].add(override["matcher"]["id"])
            used["units"] |= {p["value"] for p in override["properties"] if p["id"] == "unit"}
        for holder in ("reduceOptions", "legend"):
            used["reducers"].update(panel["options"].get(holder, {}).get("calcs", ()))
        used["transformations"] |= {
            transformation["id"] for transformation in panel["transformations"]
        }
    known = grafana_data()
    for kind, ids in used.items():
        assert ids
        assert ids - set(known[kind]) == set(), kind
