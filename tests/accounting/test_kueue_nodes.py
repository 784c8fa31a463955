"""What the nodes prove about Kueue's work: admission checks, other clusters and topology."""

import json

import pytest

from tests.accounting.test_cases import CASES
from tests.support.asking import pick
from tests.support.kueue import (
    MULTI_KUEUE,
    PROVISIONING,
    admission_check,
    charged,
    checked_by,
    queue_of,
    summed,
    topology_of,
    work,
)
from tests.support.objects import GPU, node, pod
from tests.support.schedulers import clock, flavor, only, without

RACK, HOST = "example.com/rack", "kubernetes.io/hostname"
IN_ONE_RACK = {"required": RACK}


def scaled_to_zero(controller, **rule):
    checks = [admission_check("check", controller)] if controller else []
    queue = queue_of({"default": 8}, **checked_by("check", **rule))
    return [node(), flavor(labels={"pool": "burst"}), *queue, *checks]


def reserved(name="job", gpus=8, **status):
    checks = {"admissionChecks": [{"name": "check", "state": "Pending", "message": "No stock."}]}
    return work(name, gpus, status=charged({GPU: gpus}) | checks | status)


@pytest.mark.parametrize(
    ("controller", "rule", "reasons", "certain"),
    [
        (PROVISIONING, {}, ["admission_check", "waiting_for_quota"], True),
        (PROVISIONING, {"onFlavors": ["default"]}, ["admission_check", "waiting_for_quota"], True),
        (MULTI_KUEUE, {}, ["admission_check", "waiting_for_quota"], True),
        (None, {}, ["admission_check", "waiting_for_quota"], False),
        ("example.com/budget", {}, ["no_matching_node", "no_matching_node"], True),
    ],
)
def test_todays_nodes_prove_nothing_where_a_check_finds_others(
    kueue, controller, rule, reasons, certain
):
    dump = kueue(*scaled_to_zero(controller, **rule), *reserved(), *work("next", 8))
    answers = [dump.why(), dump.why("next")]
    assert [pick(found, "reason", "certain", "waiting_gpus") for found in answers] == [
        (reason, certain, 8) for reason in reasons
    ]
    assert "No stock." in answers[0]["causes"][-1]["message"]


def test_a_check_on_another_flavor_changes_nothing(kueue):
    dump = kueue(*scaled_to_zero(PROVISIONING, onFlavors=["other"]), *work())
    assert pick(dump.why(), "reason", "certain") == ("no_matching_node", True)


def test_quota_still_bounds_what_an_autoscaler_would_serve(kueue):
    found = kueue(*scaled_to_zero(PROVISIONING), *work(gpus=8, count=2)).why()
    assert pick(found, "reason", "also", "certain") == ("exceeds_quota", [], True)


def test_admitted_work_whose_nodes_are_still_to_come_is_not_told_never(kueue):
    items = work(admitted=True, nodeSelector={"pool": "burst"})
    found = kueue(*scaled_to_zero(PROVISIONING), *items).why()
    assert found["certain"] is False
    assert "will not help" not in found["remedy"]


@pytest.mark.parametrize("controller", [PROVISIONING, MULTI_KUEUE, "example.com/budget"])
def test_work_with_a_check_to_pass_strands_nothing_and_has_no_options(kueue, controller):
    nodes = [item for name in "ab" for item in (node(name), pod(f"on-{name}", 2, on=name))]
    queue = [*queue_of({"default": 8}, **checked_by("check")), admission_check("check", controller)]
    dump = kueue(*nodes, flavor(), *queue, *work(gpus=8), clock(600))
    assert dump.why()["options"] == []
    [pool] = dump.pools().values()
    assert pick(pool["states"], "free", "stranded") == (12, 0)


@pytest.mark.parametrize(
    ("controller", "status", "where"),
    [
        (MULTI_KUEUE, {"clusterName": "east"}, "worker cluster east"),
        (None, {"clusterName": "east"}, "worker cluster east"),
        (MULTI_KUEUE, {}, "a worker cluster"),
    ],
)
@pytest.mark.parametrize("absent", [(), ("Pod",)])
def test_work_that_runs_in_another_cluster(kueue, controller, status, where, absent):
    """A Job has no pods on the manager, and a plain pod stays there unplaced."""
    items = without(work(gpus=8, admitted=True, status=status), *absent)
    dump = kueue(*scaled_to_zero(controller), *items)
    assert dump.why()["reason"] == "not_waiting"
    assert where in dump.why()["message"]
    row = dump.queues()["q"]
    assert pick(row, "waiting_gpus", "unplaced_gpus", "podless_workloads") == (0, 0, 0)


def racks(*busy, **of_nodes):
    """Racks a and b, each of two nodes with 8 GPUs."""
    names = ("a1", "a2", "b1", "b2")
    return [
        *(node(name, labels={RACK: name[0], HOST: name}, **of_nodes) for name in names),
        *(pod(f"on-{name}", 8, on=name) for name in busy),
        topology_of("racks", RACK, HOST),
        flavor(topologyName="racks"),
        *queue_of({"default": 64}),
    ]


def test_pods_that_need_one_rack_start_when_a_rack_empties(kueue):
    items = work(gpus=8, count=2, topology=IN_ONE_RACK, status=summed({GPU: 16}))
    found = kueue(*racks("a1", "b1"), *items).why()
    assert pick(found, "reason", "certain") == ("fragmented", True)
    assert f"within one {RACK}" in found["message"]
    [ended] = [
        change["targets"]
        for option in found["options"]
        for change in option["changes"]
        if change["action"] == "end_pods"
    ]
    assert ended in (["ml/on-a1"], ["ml/on-b1"])


@pytest.mark.parametrize(
    ("request_", "count", "busy", "expected"),
    [
        (IN_ONE_RACK, 3, (), ("exceeds_capacity", True)),
        ({"required": HOST}, 2, (), ("exceeds_capacity", True)),
        (IN_ONE_RACK, 2, ("a1",), ("unknown", False)),
        (IN_ONE_RACK, 2, ("a1", "b1", "b2"), ("waiting_for_gpus", True)),
        ({"preferred": RACK}, 3, ("a1",), ("unknown", False)),
        ({"preferred": RACK}, 3, ("a1", "b1"), ("waiting_for_gpus", True)),
        (None, 3, ("a1", "b1"), ("waiting_for_gpus", True)),
        ({"preferred": "example.com/row"}, 1, (), ("no_matching_node", True)),
        (
            {"podSetSliceRequiredTopology": RACK, "podSetSliceSize": 2},
            4,
            ("a1",),
            ("waiting_for_gpus", False),
        ),
    ],
)
def test_topology_requests(kueue, request_, count, busy, expected):
    found = kueue(*racks(*busy), *work(gpus=8, count=count, topology=request_)).why()
    assert pick(found, "reason", "certain") == expected


@pytest.mark.parametrize(("group", "reason"), [("both", "exceeds_capacity"), (None, "unknown")])
def test_pod_sets_share_a_rack_only_in_a_group(kueue, group, reason):
    items = work(gpus=8, count=2, topology=IN_ONE_RACK | {"podSetGroupName": group})
    pod_sets = only(items, "Workload")["spec"]["podSets"]
    pod_sets.append(pod_sets[0] | {"name": "leader", "count": 1, "minCount": 1})
    assert kueue(*racks(), *items).why()["reason"] == reason


def test_a_topology_leaves_out_unlabelled_nodes_and_those_that_the_template_does_not_tolerate(
    kueue,
):
    tainted = racks(taints=[{"key": GPU, "effect": "NoSchedule"}])
    assert kueue(*tainted, node("no-rack"), *work()).why()["reason"] == "no_matching_node"


def test_room_that_is_kept_for_admitted_work_is_a_doubt(kueue):
    waiting = work(gpus=8, count=2, topology=IN_ONE_RACK)
    found = kueue(*racks("a1", "b1"), *waiting, *work("starting", 8, admitted=True)).why()
    assert pick(found, "certain", "options") == (False, [])


def test_a_topology_that_cannot_be_read_is_a_doubt(kueue):
    items = [*without(racks(), "Topology"), *work(gpus=8, count=3, topology=IN_ONE_RACK)]
    found = kueue(*items).why()
    assert pick(found, "reason", "certain") == ("exceeds_capacity", False)
    assert "topologies cannot be read" in found["unevaluated"][0]


@pytest.mark.parametrize(
    ("request_", "name"),
    [
        (None, "plain"),
        ({"podIndexLabel": "index"}, "plain"),
        ({"unconstrained": True}, "default"),
        ({"preferred": RACK}, "default"),
    ],
)
def test_a_flavor_with_a_topology_is_only_for_work_that_asks_for_one(kueue, request_, name):
    cluster = [*without(racks(), "ClusterQueue", "LocalQueue"), flavor("plain")]
    queue = queue_of({"default": 2, "plain": 2})
    found = kueue(*cluster, *queue, *work(gpus=4, topology=request_)).why()
    assert found["reason"] == "exceeds_quota"
    assert f"in flavor {name}" in found["message"]


def test_a_selector_that_picks_the_flavor_is_not_offered_for_dropping(kueue):
    """Without it the job would get flavor a, whose nodes are full."""
    pools = [node(name, labels={"pool": name}) for name in "ab"]
    flavors = [flavor(name, {"pool": name}) for name in "ab"]
    items = work(nodeSelector={"pool": "b", "zone": "none"})
    found = kueue(*pools, pod("busy", 8, "a"), *flavors, *queue_of({"a": 8, "b": 8}), *items).why()
    assert pick(found, "reason", "options") == ("no_matching_node", [])


@pytest.mark.parametrize(
    ("absent", "gpus", "reasons", "certain"),
    [
        ((), 2, ["waiting_for_quota"], True),
        ((), 6, ["exceeds_quota", "waiting_for_gpus"], True),
        (("DeviceClass",), 2, ["exceeds_capacity", "waiting_for_quota"], False),
    ],
)
def test_a_device_class_serves_gpus_that_no_node_lists(kueue, absent, gpus, reasons, certain):
    path, _ = CASES["kueue/dra-extended-resource"]
    items = without(json.loads(path.read_text())["items"], *absent)
    found = kueue(*items, *work(gpus=gpus, queue="gpus")).why()
    assert ([found["reason"], *found["also"]], found["certain"]) == (reasons, certain)
