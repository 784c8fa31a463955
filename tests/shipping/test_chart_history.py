"""What `history.enabled` adds to the chart. tests/lab/chart_history.py runs it."""

import subprocess

import pytest
import yaml

from tests.support.chart import CHART, DAEMONSET, render, template
from tests.support.tiers import program

ON = {"enabled": True}
HISTORY = "StatefulSet/gputally-history"


def configuration(objects):
    return yaml.safe_load(objects["ConfigMap/gputally-config"]["data"]["gputally.yaml"])


def test_it_has_our_jobs_and_rules_a_volume_and_a_retention_and_the_aggregator_reads_it(tmp_path):
    objects = render(history=ON, networkPolicy=ON)
    assert configuration(objects)["prometheus"] == {
        "url": "http://gputally-history.gputally.svc:9090"
    }
    files = objects["ConfigMap/gputally-history"]["data"]
    assert files["rules.yaml"] == (CHART / "files/rules.json").read_text()
    (tmp_path / "rules.yaml").write_text(files["rules.yaml"])
    subprocess.run([program("promtool"), "check", "rules", tmp_path / "rules.yaml"], check=True)
    shipped = yaml.safe_load((DAEMONSET / "prometheus-scrape.yaml").read_text())["scrape_configs"]
    jobs = yaml.safe_load(files["prometheus.yaml"])["scrape_configs"]
    for job, plain in zip(jobs, shipped, strict=True):
        assert (job["job_name"], job["honor_labels"]) == (plain["job_name"], True)
        assert job["relabel_configs"][-1:] == plain["relabel_configs"]

    workload = objects[HISTORY]["spec"]
    [claim] = workload["volumeClaimTemplates"]
    assert claim["spec"]["resources"]["requests"] == {"storage": "20Gi"}
    assert workload["template"]["spec"]["containers"][0]["args"][-2:] == [
        "--storage.tsdb.retention.time=90d",
        "--storage.tsdb.retention.size=16384MB",
    ]

    def peers(part):
        [rule] = objects[f"NetworkPolicy/gputally-{part}"]["spec"]["ingress"]
        return [peer.get("podSelector") for peer in rule["from"]]

    assert peers("history") == [objects["Deployment/gputally-aggregator"]["spec"]["selector"]]
    assert workload["selector"] in peers("exporter")
    assert workload["selector"] in peers("aggregator")


def test_an_existing_prometheus_or_claim_can_be_named():
    own = {"prometheus": {"url": "http://thanos:9090"}}
    objects = render(history=ON | {"volume": {"existingClaim": "kept"}}, config=own)
    assert configuration(objects)["prometheus"] == own["prometheus"]
    assert "volumeClaimTemplates" not in objects[HISTORY]["spec"]
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": "kept"}}
    assert volume in objects[HISTORY]["spec"]["template"]["spec"]["volumes"]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"history": ON | {"retentionDays": "90d"}}, "retentionDays"),
        ({"history": ON | {"rules": "global: {}"}}, "history.rules has no `groups`"),
        ({"history": ON | {"image": None}}, "--reset-then-reuse-values"),
        ({"history": ON, "aggregator": {"enabled": False}}, "needs aggregator.enabled"),
        ({"history": ON, "config": {"monitoring": {"cluster_label": "site"}}}, "generate alerts"),
    ],
)
def test_values_that_would_keep_no_history_are_refused(values, named):
    result = template(**values)
    assert result.returncode
    assert named in result.stderr
