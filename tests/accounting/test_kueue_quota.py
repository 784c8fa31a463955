"""What Kueue charges, in which flavor, and how often for a job that has several Workloads."""

import copy

import pytest

from tests.support.asking import answer, pick
from tests.support.kueue import (
    PREFIX,
    charged,
    condition,
    gates,
    prefixed,
    queue_of,
    refused,
    summed,
    work,
)
from tests.support.objects import GPU, node, owned_by, pod
from tests.support.schedulers import flavor, only

CREDITS = "example.com/credits"
GPU_TAINT = {"key": GPU, "effect": "NoSchedule"}
TOLERATION = {"key": GPU, "operator": "Exists"}


def two_pools(quotas, **spec):
    return [
        *(node(name, 16, labels={"pool": name}) for name in quotas),
        *(flavor(name, {"pool": name}) for name in quotas),
        *queue_of(quotas, **spec),
    ]


def one_pool(quota, **spec):
    return two_pools({"default": quota}, **spec)


def running(gpus, flavor="default", **rest):
    return work(f"in-{flavor}", gpus, on=[flavor], flavor=flavor, **rest)


def short_of(found):
    numbers = found["numbers"]
    return found["reason"], found["resource"], numbers["needed"], numbers.get("available")


@pytest.mark.parametrize(("gpus", "name", "available"), [(6, "large", 1), (4, "small", 3)])
def test_the_nearest_flavor_that_could_ever_admit_it_gives_the_figures(
    kueue, gpus, name, available
):
    pools = two_pools({"small": 4, "large": 8})
    found = kueue(*pools, *running(1, "small"), *running(7, "large"), *work(gpus=gpus)).why()
    assert short_of(found) == ("waiting_for_quota", GPU, gpus, available)
    assert f"flavor {name}" in found["message"]


def test_nodes_of_a_flavor_that_can_never_admit_it_are_not_counted(kueue):
    flavors = [flavor(name, {"pool": name}) for name in ("small", "large")]
    nodes = [node("small", 8, labels={"pool": "small"}), node("large", 4, labels={"pool": "large"})]
    found = kueue(*nodes, *flavors, *queue_of({"small": 4, "large": 8}), *work(gpus=6)).why()
    assert found["reason"] == "no_matching_node"


def test_every_resource_that_is_short_is_a_cause(kueue):
    asks = {"requests": {GPU: 4, "cpu": 8}}
    items = [*one_pool({GPU: 6, "cpu": 10}), *running(4, **asks), *work(**asks)]
    assert [cause["resource"] for cause in kueue(*items).why()["causes"]] == [GPU, "cpu"]


def test_quota_held_beyond_the_limit_must_be_given_back_too(kueue):
    found = kueue(*one_pool(4), *running(6), *work(gpus=1)).why()
    assert short_of(found) == ("waiting_for_quota", GPU, 1, 0)
    assert "3 GPUs" in found["remedy"]


@pytest.mark.parametrize(
    ("of_flavor", "of_job", "reason"),
    [
        ({}, {}, "no_matching_node"),
        ({}, {"tolerations": [TOLERATION]}, "waiting_for_quota"),
        ({"tolerations": [TOLERATION]}, {}, "waiting_for_quota"),
        ({"nodeTaints": [GPU_TAINT | {"effect": "PreferNoSchedule"}]}, {}, "waiting_for_quota"),
    ],
)
def test_a_flavors_taint(kueue, of_flavor, of_job, reason):
    tainted = flavor(**{"nodeTaints": [GPU_TAINT]} | of_flavor)
    items = [node("default"), tainted, *queue_of({"default": 2}), *running(2), *work(**of_job)]
    assert pick(kueue(*items).why(), "reason", "certain") == (reason, True)


WITH_CPU = {"requests": {GPU: 4, "cpu": 8}}
UNAVAILABLE = "couldn't assign flavors to pod set main: resource cpu unavailable in ClusterQueue"


@pytest.mark.parametrize(
    ("status", "siblings_cpu", "expected"),
    [
        (summed({GPU: 4, "cpu": 8}), 0, ("waiting_for_quota", GPU, True)),
        (summed({GPU: 4, "cpu": 8}, "Pending"), 8, ("waiting_for_quota", GPU, True)),
        (summed({GPU: 4}, "Pending"), 0, ("waiting_for_quota", GPU, True)),
        ({}, 8, ("waiting_for_quota", GPU, True)),
        ({}, 0, ("waiting_for_quota", GPU, False)),
        (summed({GPU: 4, "cpu": 8}, "NoMatchingFlavor"), 0, ("exceeds_quota", "cpu", True)),
        (summed({GPU: 4, "cpu": 8}, "Pending", UNAVAILABLE), 0, ("exceeds_quota", "cpu", True)),
        (summed({GPU: 4, "cpu": 8}, "Pending"), 0, ("exceeds_quota", "cpu", False)),
    ],
)
def test_a_resource_that_the_queue_does_not_cover(kueue, status, siblings_cpu, expected):
    sibling = running(6, requests={GPU: 6, "cpu": siblings_cpu}, status=charged({GPU: 6}))
    found = kueue(*one_pool(8), *sibling, *work(status=status, **WITH_CPU)).why()
    assert pick(found, "reason", "resource", "certain") == expected


def test_a_resource_that_kueue_excludes_is_not_charged_though_the_queue_covers_it(kueue):
    sibling = running(6, requests={GPU: 6, "cpu": 8}, status=charged({GPU: 6}))
    found = kueue(*one_pool({GPU: 8, "cpu": 1}), *sibling, *work(**WITH_CPU)).why()
    assert short_of(found) == ("waiting_for_quota", GPU, 4, 2)


@pytest.mark.parametrize(
    ("gpus", "status", "needed", "certain"),
    [(3, summed({CREDITS: 30}), 30, True), (6, {}, 60, True), (3, {}, 30, False)],
)
def test_gpus_that_are_charged_as_credits(kueue, gpus, status, needed, certain):
    """Kueue's own sum is sure, and so is that of a like pod. A rate is only inferred."""
    sibling = running(6, status=charged({CREDITS: 60}))
    found = kueue(*one_pool({CREDITS: 80}), *sibling, *work(gpus=gpus, status=status)).why()
    assert short_of(found) == ("waiting_for_quota", CREDITS, needed, 20)
    assert pick(found, "certain", "waiting_gpus") == (certain, gpus)


@pytest.mark.parametrize(
    ("status", "reason"), [(summed({"whole-gpus": 2}), "waiting_for_quota"), ({}, None)]
)
def test_claims_are_charged_under_the_name_that_kueue_gives_them(kueue, status, reason):
    claims = {"requests": {}, "resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]}
    sibling = running(0, status=charged({"whole-gpus": 3}), **claims)
    found = kueue(*one_pool({"whole-gpus": 4}), *sibling, *work(status=status, **claims)).why()
    short = [cause["reason"] for cause in found["causes"] if cause["resource"] == "whole-gpus"]
    assert short == ([reason] if reason else [])
    assert ("what Kueue charges for its resource claims" in found["unevaluated"]) is (not reason)


def test_a_queue_of_credits_with_no_sibling_is_not_said_to_have_no_gpus(kueue):
    found = kueue(*one_pool({CREDITS: 80}), *work()).why()
    assert pick(found, "reason", "certain") == ("unknown", False)
    assert found["unevaluated"] == [f"whether Kueue is set to ignore or rename {GPU}"]


@pytest.mark.parametrize(("code", "certain"), [("WaitingForQuota", False), ("Pending", True)])
def test_no_start_is_promised_against_kueues_own_verdict(kueue, code, certain):
    items = [*one_pool(8), pod("busy", 16, on="default"), *work(status=summed({GPU: 1}, code))]
    found = kueue(*items).why()
    assert pick(found, "reason", "certain") == ("waiting_for_gpus", certain)
    assert bool(found["options"]) is certain


def test_a_pod_sets_share_is_added_to_those_before_it(kueue):
    items = work(gpus=4, status={"conditions": [refused("WaitingForQuota")]})
    pod_sets = only(items, "Workload")["spec"]["podSets"]
    pod_sets.append(pod_sets[0] | {"name": "worker"})
    found = kueue(*one_pool(10), *running(8), *items).why()
    assert short_of(found) == ("waiting_for_quota", GPU, 8, 2)
    found = kueue(*one_pool(6), *running(4), *items).why()
    assert pick(found, "reason", "certain") == ("exceeds_quota", True)


def sibling_of(items, name, count=None, marks=None, status=None, **spec):
    """Another Workload of the same job."""
    workload = copy.deepcopy(only(items, "Workload"))
    workload["metadata"] |= {"name": name, "uid": name, "annotations": prefixed(marks or {})}
    workload["metadata"].pop("labels", None)
    workload["spec"] |= spec
    if count:
        workload["spec"]["podSets"][0] |= {"count": count, "minCount": count}
    return workload | {"status": status or {}}


def scaled_up(to, status=None, flavor="default"):
    """An elastic Job that runs 2 pods of 2 GPUs, in its second slice. The first is deleted."""
    chain = {"workload-slice-name": "first"}
    of_pods = prefixed(chain | {"workload": "first"})
    items = work(gpus=2, count=2, on=[flavor] * 2, flavor=flavor, marks=chain, annotations=of_pods)
    metadata = owned_by("Job", "job") | {"annotations": of_pods}
    held = {"schedulingGates": gates("elastic-job")}
    extra = [pod(f"extra-{n}", 2, "", "Pending", metadata, **held) for n in range(to - 2)]
    marks = chain | {"workload-slice-replacement-for": "ml/job-job"}
    return [*items, *extra, sibling_of(items, "next", to, marks, status)]


def test_a_slice_waits_for_what_it_adds_in_the_flavor_that_it_has(kueue):
    pools = two_pools({"spare": 16, "default": 10})
    dump = kueue(*pools, *running(4), *scaled_up(4))
    for name in ("job", "extra-0", "next"):
        assert short_of(dump.why(name)) == ("waiting_for_quota", GPU, 4, 2)
        assert pick(dump.why(name), "also", "certain") == ([], True)
    row = dump.queues()["q"]
    assert pick(row, "waiting_workloads", "waiting_gpus", "unplaced_gpus") == (1, 4, 0)


def test_a_slice_can_never_grow_past_the_limit(kueue):
    found = kueue(*one_pool(6), *scaled_up(4, summed({GPU: 8}))).why()
    assert pick(found, "reason", "certain") == ("exceeds_quota", True)
    assert found["numbers"] == {"needed": 8, "limit": 6}


@pytest.mark.parametrize("conditions", [["QuotaReserved"], ["QuotaReserved", "Admitted"]])
def test_two_slices_that_both_have_quota_are_charged_once(kueue, conditions):
    status = charged({GPU: 6}) | {"conditions": [condition(name, True) for name in conditions]}
    dump = kueue(*one_pool(8), *scaled_up(3, status), *work("other", 4))
    assert short_of(dump.why("other")) == ("waiting_for_quota", GPU, 4, 2)
    assert pick(dump.queues()["q"], "allocated_gpus", "unplaced_gpus") == (4, 2)


def concurrent(gpus, variants, **of_parent):
    """`variants` has the status of the variant for each flavor, or None for an inactive one."""
    items = work(gpus=gpus, **of_parent)
    only(items, "Workload")["metadata"]["labels"] = {f"{PREFIX}concurrent-admission-parent": "true"}
    children = []
    for name, status in variants.items():
        marks = {"workload-allowed-resource-flavors": name}
        child = sibling_of(items, name, marks=marks, status=status, active=status is not None)
        child["metadata"] |= owned_by("Workload", "job-job")
        children.append(child)
    return [*items, *children]


def test_a_job_waits_once_for_the_flavors_of_its_active_variants(kueue):
    items = concurrent(4, {"a": summed({GPU: 4}), "b": None})
    dump = kueue(*two_pools({"a": 6, "b": 8}), *running(4, "a"), *items)
    assert short_of(dump.why()) == ("waiting_for_quota", GPU, 4, 2)
    assert pick(dump.queues()["q"], "waiting_workloads", "waiting_gpus") == (1, 4)


@pytest.mark.parametrize("name", ["ml/a", "b", "workload/a", "ml/job-job"])
def test_the_name_of_a_variant_or_its_parent_stands_for_the_job(kueue, name):
    items = concurrent(4, {"a": summed({GPU: 4}), "b": None})
    dump = kueue(*two_pools({"a": 6, "b": 8}), *running(4, "a"), *items)
    found = answer("why", name, *dump.flags)
    assert pick(found, "name", "reason") == ("job", "waiting_for_quota")


def test_a_job_that_runs_as_one_variant_does_not_wait_for_a_better_one(kueue):
    won = charged({GPU: 4}, "b") | {"conditions": [condition("Admitted", True)]}
    items = concurrent(4, {"a": summed({GPU: 4}), "b": won}, on=["b"], flavor="b")
    dump = kueue(*two_pools({"a": 4, "b": 6}), *running(4, "a"), *items, *work("other", 4))
    assert dump.why()["reason"] == "not_waiting"
    assert short_of(dump.why("other")) == ("waiting_for_quota", GPU, 4, 2)
    assert pick(dump.queues()["q"], "waiting_gpus", "unplaced_gpus") == (4, 0)


def test_a_variant_that_waits_for_a_check_speaks_for_its_parent(kueue):
    checks = {"admissionChecks": [{"name": "budget", "state": "Pending"}]}
    items = concurrent(4, {"a": summed({GPU: 4}), "b": charged({GPU: 4}, "b") | checks})
    dump = kueue(*two_pools({"a": 2, "b": 6}), *items)
    assert dump.why()["reason"] == "admission_check"
    assert pick(dump.queues()["q"], "waiting_gpus", "unplaced_gpus") == (4, 4)


SET_NAMED = {
    "job-owner-gvk": "leaderworkerset.x-k8s.io/v1, Kind=LeaderWorkerSet",
    "job-owner-name": "serve",
}


@pytest.mark.parametrize(
    ("owners", "marks"),
    [([("Pod", "serve-0")], SET_NAMED), ([("LeaderWorkerSet", "serve"), ("Pod", "serve-0")], {})],
)
def test_a_leader_worker_set_is_what_was_submitted(kueue, owners, marks):
    workload = only(work(gpus=4, marks=marks), "Workload")
    references = [{"kind": kind, "name": name, "uid": f"uid-{name}"} for kind, name in owners]
    workload["metadata"]["ownerReferences"] = references
    metadata = owned_by("StatefulSet", "serve") | {
        "labels": prefixed({"pod-group-name": "job-job"})
    }
    leader = pod("serve-0", 4, "", "Pending", metadata, schedulingGates=gates("admission"))
    dump = kueue(*one_pool(4), *running(2), workload, leader)
    for name in ("serve", "serve-0"):
        found = dump.why(name)
        assert pick(found, "kind", "reason", "also") == ("LeaderWorkerSet", "waiting_for_quota", [])
