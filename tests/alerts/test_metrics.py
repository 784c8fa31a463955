"""The series that exist for the alerts' sake, from running servers."""

from tests.aggregator.conftest import aggregator, cluster  # noqa: F401

CLUSTER = """
objects:
  - {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: a}}
  - {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: b}}
jobs:
  - {namespace: ml, name: own, scheduler: volcano, queue: a}
  - {namespace: ml, name: other, scheduler: volcano, queue: b}
  - {namespace: ml, name: next, scheduler: volcano, queue: a, unplaced_pods: 1}
  - {namespace: ml, name: astray, scheduler: volcano, queue: a, admitted: false, unplaced_pods: 1,
     node_selector: {zone: nowhere}}
nodes:
  - name: gpu-1
    cards: [{profile: l40s, count: 3}]
    pods:
      - {namespace: ml, name: own-0, job: own, containers: [{devices: [$gpu0]}]}
      - {namespace: ml, name: other-0, job: other, containers: [{devices: [$gpu1]}]}
      - {namespace: ml, name: fit, containers: [{devices: [$gpu2], processes: [{card: 2, sm: 90}]}]}
    faults:
      - {kind: xid, card: 2, xid: 94, start: 10}
      - {kind: xid, card: 2, xid: 48, start: 10}
"""


def test_who_is_stuck_who_is_in_the_way_and_every_finding(cluster):  # noqa: F811
    simulation = cluster(CLUSTER)
    scrape = simulation.aggregator.until(lambda s: s.value("namespace_gpus", state="idle") == 2)
    blocked = scrape.by("workload_blocked", "workload", "queue", "reason")
    assert blocked == {("astray", "a", "no_matching_node"): 1}
    assert scrape.by("workload_unplaced_pods", "workload", "queue") == {("next", "a"): 1}
    # Either idle card would let `next` start, but `own` is in the same queue.
    assert scrape.by("workload_blocking_idle_gpus", "workload") == {"other": 1}

    exporter = simulation.exporters["gpu-1"]
    assert exporter.scrape().find("gpu_finding_info") == []
    simulation.fixture.save(clock=10)
    scrape = exporter.until(lambda s: len(s.find("gpu_finding_info")) == 2)
    assert scrape.by("gpu_finding_info", "gpu", "reason", "action") == {
        ("2", "xid_48", "reset"): 1,
        ("2", "xid_94", "restart_job"): 1,
    }
    assert scrape.by("gpu_health_info", "reason", gpu=2) == {"xid_48": 1}
