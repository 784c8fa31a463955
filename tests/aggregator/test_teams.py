"""A running aggregator's series, route and pages by team, as the cluster changes."""

import csv
import io
import json
from urllib.parse import urlencode

from gputally.model.usage_rows import usage_rows
from gputally.sim.store import address_of
from tests.accounting.test_usage import namespace, team
from tests.support.asking import answer, call, pick
from tests.support.objects import kueue_queue, make, node, owned_by, pod, quota, workload
from tests.support.other_exporters import ScrapedCluster, dcgm

ODD = '<b>R&D</b> "組", \\ a/b'
CONFIG = "attribution: [{name: team, labels: [team], max_values: 2}]"


def held(scrape, dimension="team"):
    found = scrape.find("attributed_gpus", dimension=dimension, state="unmeasured")
    return {sample.labels.get("value", ""): sample.value for sample in found}


def test_series_route_and_pages_follow_labels_and_the_configuration(api, aggregator, tmp_path):
    job = make("batch/v1", "Job", "job", "ml", team("speech"), status={"active": 1})
    record = workload("job", "q", gpus=2, conditions=["Admitted"])
    api.store.put(
        node(gpus=32),
        namespace(annotations={"example.com/unit": ODD}),
        job,
        record,
        *kueue_queue("q", quota(8)),
        pod("of-job", 2, metadata=owned_by("Job", "job")),
        pod("own", 1, metadata=team("vision")),
        pod("stray", 4),
    )
    server = aggregator("--kubeconfig", api.kubeconfig, config=CONFIG)
    scrape = server.until(lambda s: held(s) == {"speech": 2, "vision": 1, "": 4})
    assert scrape.value("workload_attribution_info", workload="job", value="speech") == 1
    assert scrape.value("usage_gpus", attribution='{"team":"speech"}') == 2
    assert scrape.value("attribution_merged_values", dimension="team") == 0
    page = server.get("/teams").data.decode()
    assert "ml/stray (holds 4)" in page
    assert "the label team" in page

    # A larger newcomer takes no value's name, and a deleted Job's pods stay its team's.
    api.store.delete(address_of(job), address_of(record))
    api.store.put(pod("late", 8, metadata=team("late")))
    scrape = server.until(lambda s: "(other)" in held(s))
    assert held(scrape) == {"speech": 2, "vision": 1, "(other)": 8, "": 4}
    assert scrape.value("attribution_merged_values", dimension="team") == 1
    assert "the rest are summed as (other)" in server.get("/teams").data.decode()
    assert call("usage", "--server", server.url, "--strict").returncode == 3

    api.store.put(pod("own", 1, metadata=team("speech")))
    server.until(lambda s: held(s) == {"speech": 3, "late": 8, "": 4})

    # An annotation that no dimension asked for when it was read.
    unit = "[{name: team, labels: [team]}, {name: unit, annotations: [example.com/unit]}]"
    (tmp_path / "config.yaml").write_text(f"version: 1\nattribution: {unit}")
    scrape = server.until(lambda s: held(s, "unit") == {ODD: 15})
    [stray] = scrape.find("workload_usage_gpus", workload="stray")
    assert json.loads(stray.labels["attribution"]) == {"team": "", "unit": ODD}
    asked = ("--by", "unit,team", "--where", f"unit={ODD}", "--where", "team=late")
    [row] = answer("usage", "--server", server.url, *asked)
    assert (row["unit"], row["team"], row["allocated_gpus"]) == (ODD, "late", 8)
    address = f"/team?{urlencode({'dimension': 'unit', 'value': ODD})}"
    for page in (server.get("/teams?by=unit").data.decode(), server.get(address).data.decode()):
        assert "&lt;b&gt;R&amp;D" in page
        assert "<b>R&D" not in page
    exported = csv.DictReader(io.StringIO(server.get(f"{address}&csv=").data.decode("utf-8-sig")))
    assert {row["workload"]: row["allocated_gpus"] for row in exported} == {
        "ml/late": "8.0",
        "ml/stray": "4.0",
        "ml/job": "2.0",
        "ml/own": "1.0",
    }

    assert server.get("/api/v1/usage?by=nothing").status == 400
    assert (
        "no dimension `nothing`" in call("usage", "--server", server.url, "--by", "nothing").stderr
    )
    for missing in ("/teams?by=nothing", "/team?dimension=team&value=gone"):
        assert server.get(missing).status == 404


def test_use_goes_to_the_team_and_to_the_model_of_each_card(tmp_path):
    pods = pod("mixed", 2, metadata=team("vision")), pod("rests", metadata=team("speech"))
    cluster = ScrapedCluster(tmp_path, node(gpus=3), namespace(), *pods)
    t4 = {"modelName": "Tesla T4"}
    cluster.run(
        lambda now: (
            dcgm(now, 0, "mixed", util=90)
            + dcgm(now, 1, "mixed", util=30, labels=t4)
            + dcgm(now, 2, "rests")
        ),
        seconds=660,
    )
    rows = usage_rows(cluster.accounts.usage, ["team", "model"], "")
    assert {
        pick(row.dimensions, "team", "model"): (row.states["idle"], row.busy_gpus) for row in rows
    } == {
        ("speech", "H100-80GB-HBM3"): (1, 0),
        ("vision", "H100-80GB-HBM3"): (0, 0.9),
        ("vision", "Tesla-T4"): (0, 0.3),
    }
