"""Memory that no process holds, and when it does point to a missing hostPID."""

import json

from tests.support.commands import run

MIG = """
cards: [{profile: a100, mig: [3g.40gb, 2g.20gb, 1g.10gb], values: {mig_idle_mib_per_slice: 36}}]
pods: [{namespace: ml, name: asleep, containers: [{devices: [$mig0_0]}]}]
"""
WHOLE = """
cards:
  - {profile: h100, values: {memory_used_mib: 30000, numa_node: 1}}
  - {profile: h100, name: NVIDIA GH200 480GB, values: {memory_used_mib: 30000}}
  - {profile: h100, values: {memory_used_mib: 30000}}
pods:
  - {namespace: ml, name: numa, containers: [{devices: [$gpu0]}]}
  - {namespace: ml, name: numa-on-r535, containers: [{devices: [$gpu1]}]}
  - {namespace: ml, name: leaky, containers: [{devices: [$gpu2]}]}
"""


def test_what_an_empty_mig_instance_holds_hides_no_process(exporter):
    scrape = exporter(MIG).settled()
    assert scrape.value("container_memory_used_bytes") == 0
    assert scrape.find("container_unmeasured", reason="processes_hidden") == []
    assert scrape.value("source_up", source="processes") == 1


def test_memory_left_on_a_card_is_not_blamed_on_host_pid(exporter, serve, tmp_path):
    server = exporter(WHOLE)
    scrape = server.settled()
    assert scrape.by("container_utilization_ratio", "pod") == {"numa": 0, "numa-on-r535": 0}
    assert scrape.by("container_unmeasured", "pod", "reason") == {("leaky", "processes_hidden"): 1}
    assert scrape.value("source_up", source="processes") == 1
    # The doctor reads a capture, which must have kept the PID namespace.
    run("capture", "--fixture", server.fixture.path, "--out", tmp_path / "node.yaml")
    result = run("doctor", "--fixture", tmp_path / "node.yaml", "-o", "json")
    [check] = [c for c in json.loads(result.stdout)["checks"] if c["name"] == "host PIDs"]
    assert (result.returncode, check["status"]) == (0, "warning")
    assert check["detail"].startswith("GPU 2: in use")
    assert "hostPID" not in check["fix"]


def test_without_host_pids_a_numa_cards_memory_may_be_a_hidden_process(exporter):
    scrape = exporter(WHOLE + "processes: [{card: 0, visible: not_listed}]").settled()
    assert len(scrape.find("container_unmeasured", reason="processes_hidden")) == 3
    assert scrape.value("source_up", source="processes") == 0
