"""Work that an autoscaler may serve gets no promise that it can never start."""

import pytest

from tests.support.asking import nonzero, pick
from tests.support.objects import make, node, pod
from tests.support.schedulers import job, queue

NAMESPACE = make("v1", "Namespace", "ml")
SCALE_UP = "pod triggered scale-up: [{gpus 0->1 (max: 4)}]"


def at(minute):
    return f"2026-01-01T00:{minute:02}:00Z"


def waiting(gpus):
    about = {"uid": "u1", "creationTimestamp": at(0)}
    found = pod("job", gpus, "", "Pending", about)
    found["status"]["conditions"] = [
        {"type": "PodScheduled", "status": "False", "lastTransitionTime": at(30)}
    ]
    return found


def event(reason, minute, name="job", uid="u1"):
    about = {"kind": "Pod", "name": name, "uid": uid}
    fields = {"type": "Normal", "reason": reason, "message": SCALE_UP, "lastTimestamp": at(minute)}
    return make("v1", "Event", f"{name}.{minute}", "ml") | fields | {"involvedObject": about}


@pytest.mark.parametrize("reason", ["TriggeredScaleUp", "Nominated"])
def test_a_pod_whose_node_is_coming_is_not_told_that_waiting_will_not_help(saved, reason):
    found = saved(NAMESPACE, node("small", 2), waiting(8), event(reason, 29)).why()
    assert pick(found, "reason", "certain", "options") == ("exceeds_capacity", False, [])
    assert SCALE_UP in found["unevaluated"][0]
    assert "will not help" not in found["remedy"]


@pytest.mark.parametrize(
    ("events", "stranded"),
    [
        ([event("TriggeredScaleUp", 29)], False),
        ([event("TriggeredScaleUp", 10)], True),
        ([event("TriggeredScaleUp", 29, uid="an earlier pod")], True),
        ([event("TriggeredScaleUp", 28), event("NotTriggerScaleUp", 29)], True),
    ],
)
def test_a_pod_strands_cards_unless_a_node_is_coming_for_it(saved, events, stranded):
    nodes = [node("a", 8), node("b", 8), pod("on-a", 4, "a"), pod("on-b", 4, "b")]
    dump = saved(NAMESPACE, *nodes, waiting(8), *events)
    assert pick(dump.why(), "reason", "certain") == ("fragmented", stranded)
    [pool] = dump.pools().values()
    assert ("stranded" in nonzero(pool["states"])) is stranded


@pytest.mark.parametrize(
    ("signs", "certain"),
    [
        ([], True),
        ([node("cpu", 0, {"karpenter.sh/nodepool": "general"})], False),
        ([event("NotTriggerScaleUp", 29, name="other")], False),
        ([event("NotTriggerScaleUp", 29)], True),
    ],
)
def test_work_that_fits_no_node_is_uncertain_until_the_autoscaler_declines(saved, signs, certain):
    found = saved(NAMESPACE, node("small", 2), waiting(8), *signs).why()
    assert pick(found, "reason", "certain") == ("exceeds_capacity", certain)


def test_queued_work_with_no_pods_may_get_its_nodes_once_admitted(saved):
    scaled = node("small", 2, {"karpenter.sh/nodepool": "general"})
    found = saved(NAMESPACE, scaled, *queue("kueue", gpus=8), *job("kueue", gpus=8)).why()
    assert found["certain"] is False
    assert "autoscaler" in found["unevaluated"][0]
