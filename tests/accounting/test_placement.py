"""Placement rules, volumes and remedies, on clusters whose answers are worked out by hand.

tests/differential holds single pods to a real kube-scheduler. These cover what it cannot make:
gangs, templates, older dumps, and the words of an answer.
"""

import pytest

from tests.support.asking import nonzero, pick
from tests.support.objects import GPU, make, node, owned_by, pod
from tests.support.schedulers import clock, job, only, queue

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
NAMESPACE = make("v1", "Namespace", "ml")
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def nodes(*zones, gpus=8):
    return [node(f"n{n}", gpus, {HOST: f"n{n}", ZONE: zone}) for n, zone in enumerate(zones)]


def holder(name, gpus, on="n0", labels=None, **spec):
    return pod(name, gpus, on, namespace="other", metadata={"labels": labels or {}}, **spec)


def waiting(name="job", gpus=1, labels=None, message="", metadata=None, **spec):
    about = {"labels": labels or {}, "creationTimestamp": "2020-01-01T00:00:00Z"} | (metadata or {})
    found = pod(name, gpus, "", "Pending", about, **spec)
    found["status"]["conditions"] = [
        {"type": "PodScheduled", "status": "False", "message": message}
    ]
    return found


def rule(kind, key, app="train"):
    term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}
    return {kind: {REQUIRED: [term]}}


def spread(key, **more):
    selector = {"matchLabels": {"app": "train"}}
    rule = {"topologyKey": key, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector}
    return [rule | {"maxSkew": 1} | more]


def gang(count, gpus=1, labels=None, **spec):
    """A Kueue Workload that has its quota to spare, and so is judged by its template."""
    items = job("kueue", gpus=gpus, count=count, **spec)
    template = only(items, "Workload")["spec"]["podSets"][0]["template"]
    template["metadata"] = {"labels": {"app": "train"} if labels is None else labels}
    return [*queue("kueue"), *items]


def mounting(*claims):
    return [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]


def changes(answer):
    return [
        {change["action"]: change["targets"] or change["amounts"] for change in option["changes"]}
        for option in answer["options"]
    ]


ONE_PER_NODE = {"affinity": rule("podAntiAffinity", HOST)}
ONE_ZONE = {"affinity": rule("podAffinity", ZONE)}
ONE_ZONE_ONE_PER_NODE = {"affinity": rule("podAffinity", ZONE) | rule("podAntiAffinity", HOST)}


@pytest.mark.parametrize(
    ("constraint", "gpus", "most"),
    [
        (ONE_PER_NODE, 1, 3),
        ({"affinity": rule("podAntiAffinity", ZONE)}, 1, 2),
        (ONE_ZONE, 4, 4),  # zone b has two nodes
        (ONE_ZONE_ONE_PER_NODE, 1, 2),
        ({"topologySpreadConstraints": spread(ZONE)}, 4, 5),  # zone a holds 2, so zone b may have 3
        ({"topologySpreadConstraints": spread(ZONE, minDomains=3)}, 1, 2),
    ],
)
def test_a_gang_is_held_to_the_rules_between_its_own_pods(saved, constraint, gpus, most):
    fitting = saved(*nodes("a", "b", "b"), *gang(most, gpus, **constraint)).why()
    assert (fitting["reason"], fitting["unevaluated"]) == ("unknown", [])
    refused = saved(*nodes("a", "b", "b"), *gang(most + 1, gpus, **constraint)).why()
    assert pick(refused, "reason", "certain") == ("placement_rules", True)
    assert [list(option) for option in changes(refused)] == [["drop_rules"]]


def test_a_rule_on_a_label_that_the_template_lacks_is_not_judged_with_certainty(saved):
    found = saved(*nodes("a"), *gang(2, labels={}, **ONE_ZONE)).why()
    assert pick(found, "certain", "options") == (False, [])
    assert "the label app" in found["unevaluated"][0]


def test_a_missing_claim_comes_before_the_shortage_of_gpus(saved):
    found = saved(*nodes("a"), NAMESPACE, holder("a", 8), waiting(volumes=mounting("data"))).why()
    assert pick(found, "reason", "also", "certain") == (
        "volume_unavailable",
        ["waiting_for_gpus"],
        True,
    )
    assert changes(found) == [{"replace_claims": ["data"], "end_pods": ["other/a"]}]


def test_a_dump_without_claims_gives_an_uncertain_answer_that_strands_nothing(saved):
    busy = [*nodes("a", "a"), holder("a", 4), holder("b", 4, "n1"), clock(3600)]
    dump = saved(*busy, waiting(gpus=8, volumes=mounting("data")))
    found = dump.why()
    assert pick(found, "reason", "certain", "options") == ("fragmented", False, [])
    assert "persistentvolumeclaims cannot be read" in found["unevaluated"][0]
    assert "can start" not in found["remedy"]
    assert nonzero(dump.pools()["unknown"]["states"]) == {"unmeasured": 8, "free": 8}

    dump = saved(*busy, waiting(gpus=8))
    assert nonzero(dump.pools()["unknown"]["states"]) == {"unmeasured": 8, "stranded": 8}
    assert "8 are unallocated (stranded) in pool unknown" in dump.why()["message"]


def test_a_filter_that_only_the_scheduler_knows_makes_the_answer_uncertain(saved):
    words = (
        "0/2 nodes are available: 1 Insufficient nvidia.com/gpu, 1 node(s) exceed max volume count."
    )
    found = saved(*nodes("a"), holder("a", 8), waiting(message=words)).why()
    assert pick(found, "reason", "certain") == ("waiting_for_gpus", False)
    assert found["unevaluated"] == [
        "what the scheduler reports as: 1 node(s) exceed max volume count"
    ]


def test_a_template_gets_the_overhead_selector_and_tolerations_of_its_runtime_class(saved):
    taint = {"key": "sandbox", "effect": "NoSchedule"}
    kata = make(
        "node.k8s.io/v1",
        "RuntimeClass",
        "kata",
        overhead={"podFixed": {"cpu": 2}},
        scheduling={"nodeSelector": {ZONE: "b"}, "tolerations": [taint]},
    )
    cluster = [*nodes("a"), node("n1", 8, {ZONE: "b"}, taints=[taint])]
    items = gang(1, requests={GPU: 1, "cpu": 63}, runtimeClassName="kata")
    found = saved(*cluster, kata, *items).why()
    assert pick(found, "reason", "numbers") == (
        "exceeds_capacity",
        {"needed": 65, "most_on_one_node": 64},
    )
    assert "RuntimeClass kata" in saved(*cluster, *items).why()["unevaluated"][0]


def test_cpu_that_a_pod_without_gpus_holds_is_not_hidden_by_a_shortage_of_gpus(saved):
    hog = holder("hog", 0, requests={"cpu": 60})
    found = saved(*nodes("a"), hog, holder("a", 8), waiting(requests={GPU: 1, "cpu": 8})).why()
    assert pick(found, "reason", "also") == ("host_resources", ["waiting_for_gpus"])
    assert changes(found) == [{"end_pods": ["other/a", "other/hog"]}]


def test_no_remedy_ends_a_daemon_or_the_workloads_own_pods(saved):
    daemon = pod("agent", on="n0", requests={"cpu": 60}, metadata=owned_by("DaemonSet", "agent"))
    found = saved(*nodes("a"), daemon, waiting(requests={GPU: 1, "cpu": 8})).why()
    assert changes(found) == [{"lower_requests": {"cpu": 4}}]

    replicas = owned_by("StatefulSet", "web")
    running = pod("web-0", 8, "n0", metadata=replicas)
    found = saved(*nodes("a"), running, waiting("web-1", metadata=replicas)).why("web")
    assert pick(found, "reason", "options") == ("waiting_for_gpus", [])
    assert "can start" not in found["remedy"]


def test_each_pod_of_a_workload_that_is_no_gang_has_its_own_answer(saved):
    replicas = owned_by("StatefulSet", "web")
    pods = [
        waiting("web-0", 2, metadata=replicas),
        waiting("web-1", metadata=replicas, volumes=mounting("data")),
    ]
    dump = saved(*nodes("a"), NAMESPACE, holder("a", 8), *pods)
    assert dump.why("web-1")["reason"] == "volume_unavailable"
    assert dump.why("web-0")["reason"] == "waiting_for_gpus"
    assert dump.why("web")["remedy"].startswith("One more of its pods can start if work on n0 ends")


def test_room_on_the_nodes_is_not_promised_to_work_that_lacks_quota(saved):
    first = job("kueue", "first", 8, on=["n0"])
    found = saved(*nodes("a"), *queue("kueue", gpus=8), *first, *job("kueue", gpus=2)).why()
    assert pick(found, "reason", "also", "options") == (
        "waiting_for_quota",
        ["waiting_for_gpus"],
        [],
    )
    assert not any("can start" in cause["remedy"] for cause in found["causes"])


def test_a_remedy_for_a_gang_frees_as_few_nodes_as_it_needs(saved):
    holders = [holder("a", 8), holder("b", 4, "n1"), holder("c", 1, "n1"), holder("d", 8, "n2")]
    found = saved(*nodes("a", "a", "a", "a"), *holders, *gang(3, 4)).why()
    [ended] = [option["end_pods"] for option in changes(found) if "end_pods" in option]
    assert ended in (["other/b"], ["other/c"])


@pytest.mark.parametrize(
    ("key", "state"),
    [
        ("node.kubernetes.io/memory-pressure", "unavailable"),
        ("node.cilium.io/agent-not-ready", "unavailable"),
        ("ToBeDeletedByClusterAutoscaler", "unavailable"),
        ("dedicated", "free"),
    ],
)
def test_only_a_temporary_taint_makes_cards_unavailable(saved, key, state):
    dump = saved(node(taints=[{"key": key, "effect": "NoSchedule"}]), waiting())
    [pool] = dump.pools().values()
    assert nonzero(pool["states"]) == {state: 8}
    assert pool["largest_fit_gpus"] == (8 if state == "free" else 0)
    action = "tolerate" if state == "free" else "restore_nodes"
    assert [list(option) for option in changes(dump.why())] == [[action]]


def test_withheld_cards_are_blamed_and_not_other_work(saved):
    short = node()
    short["status"]["allocatable"] = short["status"]["capacity"] | {GPU: 6}
    found = saved(short, waiting(gpus=8)).why()
    assert pick(found, "reason", "also") == ("nodes_unavailable", [])
    assert "n1 (its cards are unhealthy or withheld)" in found["message"]


@pytest.mark.parametrize(("cpu", "reason"), [(1, "waiting_for_gpus"), (63, "host_resources")])
def test_a_holder_that_its_affinity_needs_gives_back_no_cpu(saved, cpu, reason):
    near = holder("near", 8, labels={"app": "train"}, requests={GPU: 8, "cpu": cpu})
    near["metadata"]["namespace"] = "ml"
    wanted = waiting(requests={GPU: 1, "cpu": 8}, affinity=rule("podAffinity", HOST))
    assert saved(*nodes("a"), near, wanted).why()["reason"] == reason


@pytest.mark.parametrize("field", ["workloadRef", "schedulingGroup"])
def test_a_member_of_a_native_gang_gets_no_promise(saved, field):
    found = saved(*nodes("a"), holder("a", 8), waiting(**{field: {"name": "gang"}})).why()
    assert pick(found, "reason", "certain", "options") == ("waiting_for_gpus", False, [])
