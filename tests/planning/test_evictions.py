"""Whether work outlives the eviction of its pods, by the rules of its controller."""

import pytest

from tests.support.objects import node
from tests.support.schedulers import job, only, queue

NODES = [node("n1"), node("n2"), node("n3", 16)]
IGNORED = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]}
FATAL = IGNORED | {"action": "FailJob"}


def on_exit(operator, *codes):
    return {"action": "FailJob", "onExitCodes": {"operator": operator, "values": list(codes)}}


def policy(*rules, limit=6):
    return {"backoffLimit": limit, "podFailurePolicy": {"rules": list(rules)}}


@pytest.mark.parametrize(
    ("spec", "failed", "reason"),
    [
        ({}, 0, "fits_elsewhere"),
        ({}, 4, "fits_elsewhere"),
        ({}, 5, "not_recreated"),
        ({"backoffLimit": 2}, 0, "fits_elsewhere"),
        ({"backoffLimit": 1}, 0, "not_recreated"),
        (policy(on_exit("In", 42), limit=0), 0, "not_recreated"),
        (policy(on_exit("In", 42)), 0, "fits_elsewhere"),
        (policy(on_exit("In", 42), IGNORED, limit=0), 0, "fits_elsewhere"),
        (policy(on_exit("NotIn", 0), IGNORED), 0, "not_judged"),
        (policy(on_exit("In", 143)), 0, "not_judged"),
        (policy(IGNORED, on_exit("NotIn", 0)), 0, "fits_elsewhere"),
        (policy(FATAL), 0, "not_recreated"),
        ({"backoffLimitPerIndex": 0}, 0, "not_judged"),
        ({"backoffLimitPerIndex": 1}, 0, "fits_elsewhere"),
        ({"backoffLimitPerIndex": 1}, 1, "not_judged"),
    ],
)
def test_a_job_counts_the_pods_that_it_loses_on_all_drained_nodes(plan, spec, failed, reason):
    holder = job("none", "holder", 8, 2, on=["n1", "n2"])
    only(holder, "Job")["spec"] |= spec
    only(holder, "Job")["status"]["failed"] = failed
    found = plan([*NODES, *holder], "--drain n1 --drain n2")
    assert found.row("holder", "displaced")["reason"] == reason


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"event": "PodEvicted", "action": "AbortJob"}, "not_judged"),
        ({"events": ["*"], "action": "RestartJob"}, "not_judged"),
        ({"event": "TaskCompleted", "action": "CompleteJob"}, "fits_elsewhere"),
    ],
)
@pytest.mark.parametrize("of_task", [False, True])
def test_a_volcano_job_may_act_on_an_eviction(plan, rule, reason, of_task):
    holder = job("volcano", "holder", 8, on=["n1"])
    spec = only(holder, "Job")["spec"]
    (spec["tasks"][0] if of_task else spec)["policies"] = [rule]
    found = plan([*NODES, *queue("volcano"), *holder], "--drain n1")
    assert found.row("holder", "displaced")["reason"] == reason
