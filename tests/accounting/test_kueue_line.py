"""Who is in a Kueue queue's line, and what keeps the others out of it."""

import json

import pytest

from tests.accounting.test_cases import CASES, assert_checks_hold
from tests.support.asking import pick
from tests.support.kueue import (
    PREFIX,
    condition,
    gates,
    in_version,
    namespace,
    prefixed,
    queue_of,
    refused,
    work,
)
from tests.support.objects import node, owned_by, pod, write_dump
from tests.support.schedulers import at, clock, flavor, only, without

TEAM_A = {"namespaceSelector": {"matchLabels": {"team": "a"}}}


def strict_line(*first, **spec):
    """A StrictFIFO queue with 2 GPUs left, in which `first` is older than large and small."""
    return [
        node(gpus=16),
        flavor(),
        *queue_of({"default": 8}, queueingStrategy="StrictFIFO", **spec),
        *work("running", 6, on=["n1"]),
        *first,
        *work("large", 4, created=10),
        *work("small", 1, created=20),
        clock(100),
    ]


def evicted_for(reason, until=None):
    conditions = [condition("Evicted", True, reason), condition("Requeued", False, reason)]
    state = {"requeueState": {"requeueAt": at(until)["creationTimestamp"]}} if until else {}
    return {"status": {"conditions": conditions} | state}


BACK_OFF_ALONE = {"requeueState": {"requeueAt": at(700)["creationTimestamp"]}}
LOST_PODS = {"conditions": [condition("WaitingForReplacementPods", True)]}


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("kueue/")])
def test_a_case_holds_in_v1beta1(name, tmp_path):
    path, case = CASES[name]
    items = in_version("v1beta1", json.loads(path.read_text())["items"])
    assert_checks_hold(write_dump(tmp_path / "dump.json", *items), case)


@pytest.mark.parametrize(
    ("state", "reason", "words", "waiting_gpus"),
    [
        ({"marks": {"admission-gated-by": "a.io/x, b.io/y"}}, "gated", "a.io/x and b.io/y", 4),
        ({"status": {"conditions": [refused("OnHold")]}}, "suspended", "on hold", 0),
        ({"status": LOST_PODS}, "suspended", "lost pods", 4),
        (evicted_for("PodsReadyTimeout", 700), "suspended", "back-off for another 10 min", 4),
        (evicted_for("PodsReadyTimeout", 50), "suspended", "not put it back in line", 4),
        (evicted_for("AdmissionCheck", 700), "admission_check", "asked for a retry", 4),
        (evicted_for("AdmissionCheck"), "admission_check", "not put it back in line", 4),
        ({"status": BACK_OFF_ALONE}, "suspended", "back-off", 4),
    ],
)
def test_held_work_blocks_no_strict_queue(kueue, state, reason, words, waiting_gpus):
    dump = kueue(*strict_line(*work(gpus=4, **state)))
    found = dump.why()
    keys = ("reason", "also", "position", "certain", "options", "waiting_gpus")
    assert pick(found, *keys) == (reason, [], None, True, [], waiting_gpus)
    assert words in found["message"]
    small = dump.why("small")
    assert pick(small, "reason", "position") == ("behind_head_of_line", 2)
    assert "ml/large" in small["message"]


def test_work_is_back_in_line_once_its_back_off_is_over(kueue):
    status = {
        "conditions": [condition("Requeued", True, "BackoffFinished")],
        "requeueState": {"requeueAt": at(50)["creationTimestamp"]},
    }
    found = kueue(*strict_line(*work(gpus=4, status=status))).why()
    assert pick(found, "reason", "position", "certain") == ("waiting_for_quota", 1, True)


def test_work_drained_from_a_stopped_queue_blames_the_queue(kueue):
    drained = work(**evicted_for("ClusterQueueStopped"))
    assert (
        kueue(*strict_line(*drained, stopPolicy="HoldAndDrain")).why()["reason"] == "queue_stopped"
    )


def by_name_in(*names):
    rule = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": names}
    return {"namespaceSelector": {"matchExpressions": [rule]}}


@pytest.mark.parametrize(
    ("selector", "namespaces", "conditions", "expected"),
    [
        (TEAM_A, [namespace(team="a")], [], ("waiting_for_quota", 1, True)),
        (TEAM_A, [namespace(team="b")], [], ("refused", None, True)),
        (TEAM_A, [], [], ("waiting_for_quota", 1, False)),
        (
            TEAM_A,
            [],
            [refused("Pending", "Workload namespace doesn't match ClusterQueue selector")],
            ("refused", None, True),
        ),
        ({"namespaceSelector": None}, [], [], ("refused", None, True)),
        (by_name_in("ml"), [], [], ("waiting_for_quota", 1, True)),
        (by_name_in("other"), [], [], ("refused", None, True)),
    ],
)
def test_a_namespace_selector(kueue, selector, namespaces, conditions, expected):
    items = strict_line(*work(gpus=4, status={"conditions": conditions}), **selector)
    found = kueue(*namespaces, *items).why()
    assert pick(found, "reason", "position", "certain") == expected
    assert found["certain"] or "namespaces cannot be read" in found["unevaluated"][0]


def test_work_against_a_limit_range_is_refused_and_still_blocks_a_strict_queue(kueue):
    said = refused("Misconfigured", "resources didn't satisfy LimitRange constraints")
    dump = kueue(*strict_line(*work(status={"conditions": [said]})))
    assert pick(dump.why(), "reason", "position") == ("refused", 1)
    assert "LimitRange constraints" in dump.why()["message"]
    assert "ml/job is at its head" in dump.why("small")["message"]


@pytest.mark.parametrize("code", ["WaitingForPodsReady", "Waiting"])
def test_admission_waits_for_other_work_to_be_ready(kueue, code):
    found = kueue(*strict_line(*work(status={"conditions": [refused(code)]}))).why()
    assert pick(found, "reason", "options") == ("behind_head_of_line", [])
    assert "ready pods" in found["message"]


@pytest.mark.parametrize(("strategy", "certain"), [("StrictFIFO", False), ("BestEffortFIFO", True)])
def test_admission_fair_sharing_is_a_doubt_only_where_order_decides(kueue, strategy, certain):
    scope = {"admissionMode": "UsageBasedAdmissionFairSharing"}
    cluster_queue, local = queue_of({"default": 8}, queueingStrategy=strategy, admissionScope=scope)
    second = local | {"metadata": local["metadata"] | {"name": "q2"}}
    waiting = [*work("running", 6, on=["n1"]), *work(gpus=4), *work("other", 4, queue="q2")]
    assert (
        kueue(node(), flavor(), cluster_queue, local, second, *waiting).why()["certain"] is certain
    )


@pytest.mark.parametrize(
    ("name", "reason", "words"),
    [
        ("Evicted", "Deactivated", "owner or an administrator"),
        ("Evicted", "AdmissionCheck", "owner or an administrator"),
        ("Evicted", "DeactivatedDueToAdmissionCheck", "Kueue deactivated it, since an admission"),
        ("Evicted", "DeactivatedDueToRequeuingLimitExceeded", "used up its retries"),
        ("Evicted", "DeactivatedDueToMaximumExecutionTimeExceeded", "maximum execution time"),
        ("DeactivationTarget", "AdmissionCheck", "Kueue deactivated it, since an admission"),
    ],
)
def test_who_deactivated_it(kueue, name, reason, words):
    status = {"conditions": [condition(name, True, reason)]}
    found = kueue(*strict_line(*work(spec={"active": False}, status=status))).why()
    assert pick(found, "reason", "waiting_gpus", "certain") == ("suspended", 0, True)
    assert words in found["message"]


def job_alone(metadata=None, **labels):
    batch_job = only(work(gpus=2), "Job")
    batch_job["metadata"] |= metadata or {}
    batch_job["metadata"]["labels"] |= prefixed(labels)
    return batch_job


@pytest.mark.parametrize(
    ("batch_job", "advice"),
    [
        (job_alone(), "managedJobsNamespaceSelector"),
        (job_alone(owned_by("CronJob", "job")), "managedJobsNamespaceSelector"),
        (job_alone(**{"priority-class": "gold"}), "WorkloadPriorityClass gold"),
        (job_alone(**{"prebuilt-workload-name": "mine"}), "prebuilt Workload mine"),
    ],
)
def test_a_job_with_no_workload_is_not_picked_up(kueue, batch_job, advice):
    dump = kueue(*strict_line(batch_job))
    found = dump.why()
    keys = ("reason", "certain", "queue", "waiting_gpus", "position")
    assert pick(found, *keys) == ("not_picked_up", True, "q", 2, None)
    assert advice in found["remedy"]
    assert dump.why("large")["position"] == 1


def test_a_dump_with_no_workloads_cannot_tell_that_none_was_made(kueue):
    found = kueue(*without(strict_line(job_alone()), "Workload", "Pod")).why()
    assert pick(found, "reason", "certain") == ("not_picked_up", False)


def test_a_child_job_needs_no_workload_of_its_own(kueue):
    parent = only(work("top", 2), "Workload")
    parent["metadata"] |= owned_by("JobSet", "top")
    dump = kueue(*strict_line(job_alone(owned_by("JobSet", "top")), parent))
    assert "not_picked_up" not in {row["reason"] for row in dump.queues()["q"]["line"]}


def gated_pod(name, *names, **marks):
    labels = {f"{PREFIX}queue-name": "q", f"{PREFIX}pod-group-name": "group"}
    metadata = {"labels": labels, "annotations": prefixed(marks)}
    return pod(name, on="", phase="Pending", metadata=metadata, schedulingGates=gates(*names))


def test_an_incomplete_pod_group_is_kueues_and_not_gated(kueue):
    pods = [gated_pod(name, "admission", **{"pod-group-total-count": "3"}) for name in "ab"]
    found = kueue(*strict_line(*pods)).why("a")
    keys = ("name", "reason", "also", "scheduler", "waiting_gpus")
    assert pick(found, *keys) == ("group", "not_picked_up", [], "kueue", 2)
    assert "2 of 3 pods" in found["remedy"]


@pytest.mark.parametrize(
    ("gate", "expected"),
    [
        ("admission", ("waiting_for_gpus", False)),
        ("topology", ("waiting_for_gpus", False)),
        ("elastic-job", ("waiting_for_gpus", False)),
        ("example.com/stager", ("gated", True)),
    ],
)
def test_kueues_own_gate_on_an_admitted_pod_is_not_gated(kueue, gate, expected):
    items = work(gpus=12, admitted=True, schedulingGates=gates(gate))
    found = kueue(*strict_line(*items)).why()
    assert pick(found, "reason", "certain") == expected
    assert bool(found["options"]) is found["certain"]
