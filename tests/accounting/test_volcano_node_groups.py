"""The nodegroup plugin: which nodes a queue may use, and how much of each group."""

import json

import pytest

from tests.support.asking import pick
from tests.support.objects import GPU, node, pod, volcano_queue
from tests.support.schedulers import job, only

NODE_GROUP = "volcano.sh/nodegroup-name"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
NODES = [*(node(name, labels={NODE_GROUP: name}) for name in "abc"), node("plain")]
PLUGIN = "whether Volcano's nodegroup plugin is on"


def bound_queue(sought, avoided=None, limits=None, name="q", **spec):
    affinity = {"nodeGroupAffinity": sought, "nodeGroupAntiAffinity": avoided or {}}
    queue = volcano_queue(name, affinity=affinity, **spec)
    if limits is not None:
        text = limits if isinstance(limits, str) else json.dumps(limits)
        queue["metadata"]["annotations"] = {"volcano.sh/nodegroup-resource-limits": text}
    return queue


def refused_by_the_plugin(items):
    message = "4 node does not satisfy the node group affinity"
    condition = {"type": "Unschedulable", "status": "True", "message": message}
    only(items, "PodGroup")["status"]["conditions"] = [condition]
    return items


@pytest.mark.parametrize(
    ("sought", "avoided", "names"),
    [
        ({}, {}, ["a", "b", "c", "plain"]),
        ({REQUIRED: ["a"]}, {}, ["a"]),
        ({PREFERRED: ["b"]}, {}, ["b"]),
        ({REQUIRED: ["a"], PREFERRED: ["b"]}, {REQUIRED: ["a"]}, ["b"]),
        ({REQUIRED: ["a"]}, {PREFERRED: ["c"]}, ["a", "c"]),
        ({}, {REQUIRED: ["c"], PREFERRED: ["c"]}, ["c"]),
        ({}, {REQUIRED: ["a"]}, []),
    ],
)
def test_the_nodes_that_a_queue_may_use(saved, sought, avoided, names):
    dump = saved(*NODES, bound_queue(sought, avoided), *job("volcano"))
    assert dump.queues()["q"]["bound_node_names"] == names
    assert dump.why()["reason"] == ("unknown" if names else "no_matching_node")


def test_an_option_stays_within_the_queues_groups(saved):
    found = saved(*NODES, pod("x", 8, "a"), bound_queue({REQUIRED: ["a"]}), *job("volcano")).why()
    assert pick(found, "reason", "certain") == ("waiting_for_gpus", True)
    assert found["remedy"] == "It can start if work on a ends (ml/x)."


@pytest.mark.parametrize("is_shown", [False, True])
def test_never_is_said_only_if_the_plugin_is_seen_to_run(saved, is_shown):
    waiting = refused_by_the_plugin(job("volcano")) if is_shown else job("volcano")
    found = saved(*NODES, bound_queue({REQUIRED: ["gone"]}), *waiting).why()
    assert pick(found, "reason", "certain", "options") == ("no_matching_node", is_shown, [])
    assert ("Waiting will not help" in found["remedy"]) == is_shown


def test_a_pod_outside_its_groups_puts_the_plugin_in_doubt(saved):
    stray = job("volcano", "stray", on=["b"])
    dump = saved(*NODES, pod("x", 8, "a"), bound_queue({REQUIRED: ["a"]}), *stray, *job("volcano"))
    assert dump.why()["unevaluated"] == [PLUGIN]


@pytest.mark.parametrize("runs_in_a_group", [False, True])
def test_the_plugin_would_bar_a_queue_that_names_no_group(saved, runs_in_a_group):
    holder = job("volcano", "x", 8, on=["a"]) if runs_in_a_group else [pod("x", 8, "a")]
    queues = [bound_queue({REQUIRED: ["a"]}, name="bound"), volcano_queue("q")]
    found = saved(NODES[0], *queues, *holder, *job("volcano")).why()
    assert pick(found, "reason", "certain") == ("waiting_for_gpus", runs_in_a_group)


def test_a_child_inherits_its_parents_groups(saved):
    queues = [bound_queue({REQUIRED: ["b"]}, name="team"), volcano_queue("q", parent="team")]
    dump = saved(*NODES, pod("x", 8, "b"), *queues, *job("volcano"))
    assert dump.queues()["q"]["bound_node_names"] == ["b"]
    assert pick(dump.why(), "reason", "certain") == ("waiting_for_gpus", False)


@pytest.mark.parametrize(
    ("limits", "gpus", "count", "reason", "numbers"),
    [
        ({"a": 4, "b": 2}, 5, 1, "exceeds_quota", {"needed": 5, "limit": 4}),
        ({"a": 4, "b": 2}, 3, 1, "waiting_for_quota", {"needed": 3, "available": 1, "limit": 4}),
        ({"a": 4, "b": 2}, 1, 7, "exceeds_quota", {"needed": 7, "limit": 6}),
        ({"a": 4, "b": 2}, 1, 4, "waiting_for_quota", {"needed": 4, "available": 3, "limit": 6}),
        ({"a": 4, "b": 2}, 1, 1, "unknown", {}),
    ],
)
def test_a_queues_limit_in_each_group(saved, limits, gpus, count, reason, numbers):
    """The queue holds 3 GPUs in group a."""
    queue = bound_queue({REQUIRED: ["a", "b"]}, limits={g: {GPU: n} for g, n in limits.items()})
    waiting = refused_by_the_plugin(job("volcano", gpus=gpus, count=count, admitted=True))
    found = saved(*NODES, queue, *job("volcano", "x", 3, on=["a"]), *waiting).why()
    assert pick(found, "reason", "numbers", "unevaluated") == (reason, numbers, [])


@pytest.mark.parametrize("count", [1, 2])
def test_no_room_is_promised_in_a_group_that_is_at_its_limit(saved, count):
    queue = bound_queue({REQUIRED: ["a", "b"]}, limits={"a": {GPU: 3}})
    holders = [*job("volcano", "x", 3, on=["a"]), pod("y", 8, "b")]
    found = saved(*NODES, queue, *holders, *job("volcano", count=count, admitted=True)).why()
    if count == 1:
        assert found["remedy"] == "It can start if work on b ends (ml/y)."
    else:
        assert pick(found, "certain", "options") == (False, [])


@pytest.mark.parametrize("text", ["{", "[1]", '{"a": {"cpu": "lots"}}'])
def test_malformed_limits_bar_every_node(saved, text):
    found = saved(*NODES, bound_queue({REQUIRED: ["a"]}, limits=text), *job("volcano")).why()
    assert found["reason"] == "no_matching_node"
    assert "nodegroup-resource-limits is malformed" in found["message"]
