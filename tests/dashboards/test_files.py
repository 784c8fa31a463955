"""What the command writes, the route serves and the repository holds."""

import json
import os

import pytest
import yaml

from gputally.config.settings import Config
from gputally.monitoring import dashboards
from tests.support.commands import run
from tests.support.objects import node, write_dump
from tests.support.tiers import ROOT

NAMES = ("fleet", "pool", "queues", "workload", "node", "shared", "health", "cost", "itself")
SETTINGS = """\
version: 1
currency: "€"
monitoring:
  cluster_label: site
  exporter_selector: app="gpus"
  aggregator_selector: app="tally"
"""


def contents(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in paths}


def test_the_dashboards_directory_is_current():
    """The ConfigMaps repeat the JSON files, so only `gputally generate` writes them."""
    written = dashboards.files(Config())
    expected = {name: text.encode() for name, text in written.items() if name.endswith(".json")}
    directory = ROOT / "dashboards"
    if os.environ.get("UPDATE_GENERATED"):
        for name in contents(directory).keys() - expected.keys():
            (directory / name).unlink()
        for name, data in expected.items():
            (directory / name).write_bytes(data)
    found = contents(directory)
    stale = [name for name in found | expected if found.get(name) != expected.get(name)]
    assert stale == [], "run `make generate`, and read the difference"


def test_the_route_serves_the_bytes_that_the_command_writes(serve, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(SETTINGS, encoding="utf-8")
    dump = write_dump(tmp_path / "dump.json", node())
    server = serve("aggregator", "--from", dump, "--config", config, PYTHONHASHSEED="1")
    arguments = ("generate", "dashboards", "--out", tmp_path / "out", "--config", config)
    assert run(*arguments, PYTHONHASHSEED="2").returncode == 0

    written = contents(tmp_path / "out")
    assert server.json("/dashboards/") == sorted(written)
    assert [
        name for name in written if server.get(f"/dashboards/{name}").data != written[name]
    ] == []
    everything = b"".join(written[f"gputally-{name}.json"] for name in NAMES).decode()
    settings = ['app=\\"gpus\\"', 'app=\\"tally\\"', "by (site", '"suffix: \\u20ac"']
    defaults = ["gputally-exporter", "gputally-aggregator", "by (cluster", "cluster=~"]
    assert [board for board in settings + defaults if board in everything] == settings


@pytest.mark.parametrize("name", NAMES)
def test_a_config_map_holds_its_dashboard_and_can_be_applied(name):
    text = dashboards.files(Config())[f"configmaps/gputally-{name}.yaml"]
    manifest = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    file = f"gputally-{name}.json"
    assert (manifest["apiVersion"], manifest["kind"]) == ("v1", "ConfigMap")
    assert manifest["metadata"]["labels"]["grafana_dashboard"] == "1"
    assert manifest["data"] == {file: (ROOT / "dashboards" / file).read_text()}
    assert len(json.dumps(manifest)) < 256 * 1024  # kubectl apply keeps a copy in an annotation
