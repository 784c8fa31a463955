"""The judge itself, given answers that are written here and known to be true or false."""

import json

import pytest

from tests.differential import objects
from tests.differential.judge import Judge
from tests.differential.objects import GPU, HOSTNAME, ZONE
from tests.differential.probes import Case

pytestmark = pytest.mark.xdist_group("differential")

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
TRAINERS = {"labelSelector": {"matchLabels": {"app": "train"}}, "topologyKey": HOSTNAME}


def node(name="a", gpus=4, taint=None):
    made = objects.node(name, {"cpu": 16, "memory": "64Gi", "pods": 110, GPU: gpus})
    if taint:
        made["spec"]["taints"] = [taint | {"effect": "NoSchedule"}]
    return made


def running(name, gpus, **spec):
    return objects.pod(name, "ml", {"cpu": 1, GPU: gpus}, {"app": "train"}, nodeName="a", **spec)


def probe(gpus=2, cpu=1, claim=None, **spec):
    pod = objects.pod("probe", "ml", {"cpu": cpu, GPU: gpus}, **spec)
    if claim:
        objects.mount(pod, claim)
    return pod


def with_port(pod):
    pod["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    return pod


def dra_case():
    holder, pod = running("holder", 0), probe(0)
    claims = [objects.claim_devices(holder, 1, ["gpu-0"]), objects.claim_devices(pod, 3)]
    devices = objects.resource_slice("a", 4, "H100")
    devices["spec"]["devices"][3]["taints"] = [{"key": "example.com/xid", "effect": "NoSchedule"}]
    return Case(pod, [node(gpus=0), devices, holder, *claims])


def nominated_case(priority=0):
    leaving = running("leaving", 1)
    leaving["metadata"]["deletionGracePeriodSeconds"] = 3600
    nominated = objects.pod("next", "ml", {GPU: 4}) | {"status": {"nominatedNodeName": "a"}}
    return Case(probe(4, priority=priority), [node(), leaving, nominated])


FULL = Case(probe(), [node(), running("small", 1), running("large", 3)])
CORDON = {"key": "node.kubernetes.io/unschedulable"}
CORDONED = Case(probe(), [node(taint=CORDON), node("b", 1, CORDON)])
SPREAD = TRAINERS | {"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
GATES = [{"name": "example.com/one"}, {"name": "example.com/two"}]
LOCAL = objects.volume("disk", "local", reach=objects.nodes_with(HOSTNAME, ["a"]))

# Each has a case, an action, an argument that works and one that does not.
REMEDIES = {
    "holders": (FULL, "end_pods", ["ml/large"], ["ml/small"]),
    "DRA holders": (dra_case(), "end_pods", ["ml/holder"], []),
    "a nominated pod": (nominated_case(), "end_pods", ["ml/next", "ml/leaving"], ["ml/leaving"]),
    "a lesser nominated pod": (nominated_case(100), "end_pods", ["ml/leaving"], ["ml/next"]),
    "a cordon": (CORDONED, "restore_nodes", ["a"], ["b"]),
    "GPUs": (Case(probe(8), [node()]), "lower_requests", {GPU: 4}, {GPU: 5}),
    "DRA devices": (dra_case(), "lower_requests", {GPU: 2}, {GPU: 3}),
    "CPU with overhead": (
        Case(probe(cpu=15, runtimeClassName="kata"), [node()]),
        "lower_requests",
        {"cpu": 16},
        {"cpu": 16.001},
    ),
    "pod-level memory": (
        Case(probe(resources={"requests": {"memory": "65Gi"}}), [node()]),
        "lower_requests",
        {"memory": 64 * 2**30},
        {"memory": 64 * 2**30 + 1},
    ),
    "a taint": (
        Case(probe(), [node(taint={"key": "team", "value": "red"})]),
        "tolerate",
        ["team=red:NoSchedule"],
        ["team=red:NoExecute"],
    ),
    "affinity": (
        Case(probe(affinity={"podAffinity": {REQUIRED: [TRAINERS]}}), [node()]),
        "drop_rules",
        ["pod_affinity"],
        ["pod_anti_affinity"],
    ),
    "anti-affinity": (
        Case(
            probe(affinity={"podAntiAffinity": {REQUIRED: [TRAINERS]}}), [node(), running("x", 0)]
        ),
        "drop_rules",
        ["pod_anti_affinity"],
        ["topology_spread"],
    ),
    "spread": (
        Case(probe(topologySpreadConstraints=[SPREAD]), [node()]),
        "drop_rules",
        ["topology_spread"],
        ["host_ports"],
    ),
    "a port": (
        Case(with_port(probe()), [node(), with_port(running("x", 0))]),
        "drop_rules",
        ["host_ports"],
        ["pod_affinity"],
    ),
    "a claim": (Case(probe(claim="data"), [node()]), "replace_claims", ["data"], []),
    "gates": (
        Case(probe(schedulingGates=GATES), [node()]),
        "remove_gates",
        ["example.com/one", "example.com/two"],
        ["example.com/one"],
    ),
}
# Each has a case, a reason that the judge accepts and one that it does not.
REASONS = {
    "it fits": (Case(probe(), [node()]), "unknown", "waiting_for_gpus"),
    "a volume is provisioned": (
        Case(probe(claim="data"), [node(), objects.volume_claim("data", "ml", "anywhere")]),
        "unknown",
        "volume_unavailable",
    ),
    "a local volume is free": (
        Case(probe(claim="data"), [node(), objects.volume_claim("data", "ml", "local"), LOCAL]),
        "unknown",
        "volume_unavailable",
    ),
    "room is kept for a nominated pod": (
        Case(probe(1), nominated_case().items),
        "waiting_for_gpus",
        "unknown",
    ),
    "it is blocked": (FULL, "waiting_for_gpus", "unknown"),
    "it would fit an empty node": (FULL, "waiting_for_gpus", "exceeds_capacity"),
    "it would fit a restored node": (CORDONED, "nodes_unavailable", "no_matching_node"),
    "GPUs are not all it lacks": (
        Case(probe(claim="missing"), FULL.items),
        "volume_unavailable",
        "waiting_for_gpus",
    ),
}


def faults(cluster, folder, case, reason="placement_rules", change=None, certain=True):
    answer = {"reason": reason, "certain": certain}
    answer["options"] = [{"changes": [change]}] if change else []
    return Judge(cluster, folder, lambda pod, dump: answer).judge(case, "case")


@pytest.mark.parametrize("name", REMEDIES)
def test_a_remedy_passes_only_if_the_pod_is_then_bound(cluster, tmp_path, name):
    case, action, works, fails = REMEDIES[name]
    key = "amounts" if action == "lower_requests" else "targets"
    assert faults(cluster, tmp_path, case, change={"action": action, key: works}) == []
    [fault] = faults(cluster, tmp_path, case, change={"action": action, key: fails})
    assert "left it refused" in fault


def test_dropping_the_selector_leaves_that_of_the_runtime_class(cluster, tmp_path):
    change = {"action": "drop_node_selector"}
    affinity = {"nodeAffinity": {REQUIRED: objects.nodes_with(ZONE, ["zone-a"])}}
    own = Case(probe(nodeSelector={"spot": "true"}, affinity=affinity), [node()])
    assert faults(cluster, tmp_path, own, change=change) == []
    inherited = Case(probe(runtimeClassName="sandboxed"), [node()])
    [fault] = faults(cluster, tmp_path, inherited, change=change)
    assert "left it refused" in fault


@pytest.mark.parametrize("name", REASONS)
def test_a_reason_passes_only_if_the_scheduler_bears_it_out(cluster, tmp_path, name):
    case, true, false = REASONS[name]
    assert faults(cluster, tmp_path, case, true) == []
    [fault] = faults(cluster, tmp_path, case, false)
    assert fault.startswith(f"{false}, but")


def test_an_unknown_action_or_target_fails(cluster, tmp_path):
    [fault] = faults(cluster, tmp_path, FULL, change={"action": "add_nodes"})
    assert "unknown action add_nodes" in fault
    [fault] = faults(cluster, tmp_path, FULL, change={"action": "end_pods", "targets": ["ml/no"]})
    assert "there is no ml/no" in fault


def test_only_a_certain_answer_fails_and_its_evidence_is_kept(cluster, tmp_path):
    assert faults(cluster, tmp_path, FULL, "exceeds_capacity", certain=False) == []
    assert not (tmp_path / "case").exists()
    assert faults(cluster, tmp_path, FULL, "exceeds_capacity")
    assert "Insufficient nvidia.com/gpu" in (tmp_path / "case/scheduler.txt").read_text()
    assert json.loads((tmp_path / "case/answer.json").read_text())["reason"] == "exceeds_capacity"
    dump = json.loads((tmp_path / "case/dump.json").read_text())["items"]
    pods = {objects.full_name(pod) for pod in objects.of_kind("Pod", dump)}
    assert pods == {"ml/large", "ml/probe", "ml/small"}
