"""Whether work outlives the eviction of its pods, by the rules of its controller."""

import pytest

from tests.support.asking import pick
from tests.support.objects import make, node, owned_by, pod
from tests.support.schedulers import at, clock, job, only, priority_class, queue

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


TWO = [node("n1"), node("n2"), clock(600)]
NEXT = pod("next", 8, "", "Pending", at(500), priority=-1)
GROUP = {f"leaderworkerset.sigs.k8s.io/{k}": v for k, v in (("name", "a"), ("group-index", "0"))}


def owned(name, kind, owner, on, gpus=8, labels=None, **spec):
    return pod(name, gpus, on, metadata=owned_by(kind, owner) | {"labels": labels or {}}, **spec)


def on_both_nodes(scheduler, spec=None, **more):
    items = job(scheduler, "holder", 8, 2, on=["n1", "n2"], **more)
    if spec:
        only(items, "Job")["spec"] |= spec
    return items


def leader_and_worker():
    workers = make("apps/v1", "StatefulSet", "a-0", "ml", owned_by("Pod", "a-0"))
    return [
        owned("a-0", "StatefulSet", "a", "n1", labels=GROUP),
        owned("a-0-1", "StatefulSet", "a-0", "n2", labels=GROUP),
        workers | {"spec": {"replicas": 1}, "status": {"replicas": 1}},
    ]


@pytest.mark.parametrize(
    "holder",
    [
        on_both_nodes("none", policy(on_exit("In", 143))),
        [
            *queue("volcano", gpus=32),
            *on_both_nodes("volcano", {"policies": [{"event": "*", "action": "AbortJob"}]}),
        ],
        [
            *(*queue("kai", gpus=32), priority_class("train", 50)),
            *on_both_nodes("kai", group={"priorityClassName": "train"}),
        ],
        [owned(f"step-{on}", "Workflow", "flow", on) for on in ("n1", "n2")],
        [
            owned("head", "RayCluster", "ray", "n1", labels={"ray.io/node-type": "head"}),
            owned("worker", "RayCluster", "ray", "n2"),
        ],
        leader_and_worker(),
        [owned(f"unseen-{on}", "Job", "unseen", on) for on in ("n1", "n2")],
    ],
    ids=["Job", "Volcano", "KAI", "unknown owner", "Ray", "LeaderWorkerSet", "unseen Job"],
)
def test_the_room_of_work_that_a_drain_may_end_is_in_doubt_and_no_other(plan, holder):
    too_large = pod("large", 16, "", "Pending", at(500))
    found = plan([*TWO, *holder, NEXT, too_large], "--drain n1")
    assert "the drain ends all pods of ml/" in found.row("next", "uncertain")["message"]
    assert found.outcomes["large"] == "exceeds_capacity"


def test_work_that_goes_on_keeps_its_other_pods(plan):
    assert plan([*TWO, *on_both_nodes("none"), NEXT], "--drain n1").row("next", "still_waiting")


def test_what_a_pod_owns_ends_with_it(plan):
    second = pod("second", 8, "", "Pending", at(510))
    found = plan([*TWO, *leader_and_worker(), NEXT, second], "--remove ml/StatefulSet/a")
    assert found.outcomes == {"next": "starts", "second": "starts"}
    spark = [pod("driver", 0, "n1"), owned("executor", "Pod", "driver", "n2")]
    assert plan([*TWO, *spark, NEXT], "--drain n1").outcomes == {"next": "starts"}


def test_a_work_queue_that_has_had_a_success_replaces_no_pod(plan):
    holder = job("none", "holder", 8, on=["n1"])
    only(holder, "Job")["spec"] |= {"completions": None, "parallelism": 2}
    only(holder, "Job")["status"]["succeeded"] = 1
    found = plan([*TWO, *holder, NEXT], "--drain n1")
    assert found.row("holder", "displaced")["reason"] == "not_recreated"
    assert found.outcomes == {"next": "starts"}


def test_a_smaller_pod_that_starts_does_not_stand_for_the_evicted_one(plan):
    head = pod("head", 0, "", "Pending", owned_by("RayCluster", "ray"), requests={"cpu": 1})
    cluster = [node("n1"), node("n2", 0), owned("worker", "RayCluster", "ray", "n1"), head]
    row = plan(cluster, "--drain n1").row("ray", "displaced")
    assert pick(row, "fits_elsewhere", "pods_starting", "nodes") == (False, 0, [])
