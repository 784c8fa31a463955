"""From the simulation to a webhook, through a real Prometheus and Alertmanager."""

import json

import urllib3

from gputally.config.alerts import Name
from gputally.monitoring.recording import CHOSEN
from tests.aggregator.conftest import aggregator, cluster  # noqa: F401
from tests.alerts.alertmanager import alertmanager
from tests.support.commands import run
from tests.support.prometheus import Prometheus, job
from tests.support.scrapes import until

CLUSTER = """
objects: [{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: research}}]
jobs: [{namespace: ml, name: train, scheduler: volcano, queue: research}]
nodes:
  - name: gpu-1
    cards: [{profile: h100, count: 3}]
    pods:
      - namespace: ml
        name: train-0
        job: train
        containers: [{devices: [$gpu0, $gpu1], processes: [{card: 0, sm: 90}, {card: 1, sm: 90}]}]
    faults:
      - {kind: xid, card: 1, xid: 79, start: 10}
      - {kind: lost, card: 1, start: 10}
      - {kind: xid, card: 1, xid: 119, start: 10}
      - {kind: withheld, card: 1, start: 10}
"""
# Alerts wait seconds in place of minutes, but for those that a slow scrape would raise.
PATIENT = {Name.EXPORTER_MISSING, Name.AGGREGATOR_MISSING, Name.AGGREGATOR_STALE}
WAITS = {n: {"for_seconds": 1 if n == Name.GPU_LOST else 3} for n in Name if n not in PATIENT}
SETTINGS = {"monitoring": {"alerts": WAITS}, "health": {"withheld_after_seconds": 1}}


def evaluate(prometheus, times):
    seen = set()

    def counted():
        seen.update(at for _, at in prometheus.query(f"max(timestamp({CHOSEN}))"))
        return len(seen) > times

    until(counted)


def test_a_card_that_falls_off_the_bus_is_one_page(cluster, aggregator, tmp_path):  # noqa: F811
    config = "\n".join(f"{key}: {json.dumps(value)}" for key, value in SETTINGS.items())
    simulation = cluster(CLUSTER, config=config)
    replicas = [
        simulation.aggregator,
        aggregator("--kubeconfig", simulation.kubeconfig, config=config),
    ]
    out = tmp_path / "alerts"
    run("generate", "alerts", "--out", out, "--config", tmp_path / "config.yaml")
    assert replicas[0].get("/alerts/rules.yaml").data.decode() == (out / "rules.yaml").read_text()
    replicas[1].until(lambda scrape: scrape.value("source_up", source="exporters"))
    exporter = simulation.exporters["gpu-1"]
    [card] = exporter.settled().find("gpu_info", gpu=1)
    with (
        alertmanager(tmp_path, (out / "alertmanager.yaml").read_text()) as manager,
        Prometheus(
            tmp_path / "prometheus",
            rule_files=[str(out / "rules.yaml")],
            scrape_configs=[
                job("gputally-exporter", [exporter]),
                job("gputally-aggregator", replicas),
            ],
            alerting={"alertmanagers": [{"static_configs": [{"targets": [manager.address]}]}]},
        ) as prometheus,
    ):
        until(lambda: prometheus.query("count(up == 1) == 3"))
        evaluate(prometheus, times=2)
        assert {labels["alertname"] for labels, _ in prometheus.query("ALERTS")} <= PATIENT
        assert manager.notifications() == []

        simulation.fixture.save(clock=10)
        until(lambda: prometheus.query('ALERTS{alertname="GputallyGPUWithheld"}'))
        until(manager.notifications)

        # The job dies, and so does the replica that the records came from.
        simulation.fixture.node["pods"] = []
        simulation.fixture.save()
        [(chosen, _)] = prometheus.query(CHOSEN)
        next(
            replica for replica in replicas if replica.url.endswith(chosen["instance"])
        ).process.kill()
        until(lambda: prometheus.query(f'{CHOSEN}{{instance!="{chosen["instance"]}"}}'))
        until(lambda: not prometheus.query("cluster:gputally_pod_info:chosen"))
        until(lambda: prometheus.query('ALERTS{alertname=~".+NotReady", alertstate="firing"}'))
        [notification] = manager.notifications()
        rules = (rule for group in prometheus.api("rules")["groups"] for rule in group["rules"])
        assert [rule for rule in rules if rule["health"] == "err"] == []

    [alert] = notification["alerts"]
    assert (notification["receiver"], alert["status"]) == ("gputally-page", "firing")
    uuid, reason = card.labels["uuid"], alert["labels"]["reason"]
    assert reason in ("lost", "xid_79")
    assert alert["labels"] == {
        "alertname": "GputallyGPULost",
        "severity": "critical",
        "audience": "operator",
        "node": "gpu-1",
        "gpu": "1",
        "uuid": uuid,
        "pool": card.labels["model"],
        "namespace": "ml",
        "workload": "train",
        "workload_kind": "Job",
        "scheduler": "volcano",
        "queue": "research",
        "reason": reason,
        "action": "reboot",
    }
    assert alert["annotations"]["description"] == (
        f"GPU 1 of gpu-1 ({uuid}) has fallen off the bus: {reason}. Action: reboot."
        " It hit Job ml/train in volcano queue research."
    )
    survivor = next(replica for replica in replicas if not replica.url.endswith(chosen["instance"]))
    runbook = urllib3.request("GET", survivor.url + alert["annotations"]["runbook_url"])
    assert "kubectl cordon NODE" in runbook.data.decode()
