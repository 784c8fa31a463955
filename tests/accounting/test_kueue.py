import pytest

from tests.support.asking import pick
from tests.support.objects import (
    GPU,
    KUEUE,
    kueue_queue,
    make,
    node,
    owned_by,
    pod,
    quota,
    workload,
)
from tests.support.schedulers import at, clock, flavor, job, only, queue

GROUPED = {"labels": {"kueue.x-k8s.io/pod-group-name": "job-w"}}
REPLICA = owned_by("ReplicaSet", "web-5d9") | {"labels": {"pod-template-hash": "5d9"}}
IN_SET = owned_by("Job", "top-a-0") | {"labels": {"jobset.sigs.k8s.io/jobset-name": "top"}}
NAMED = owned_by("Custom", "part") | {"annotations": {"kueue.x-k8s.io/workload": "job-w"}}


def child_job(name, kind):
    return make("batch/v1", "Job", name, "ml", owned_by(kind, "top"), status={"active": 1})


@pytest.mark.parametrize(
    ("owner", "of_pod", "between", "submitted"),
    [
        (("Job", "top"), owned_by("Job", "top"), [], ("Job", "top")),
        (("JobSet", "top"), owned_by("Job", "a"), [child_job("a", "JobSet")], ("JobSet", "top")),
        (("JobSet", "top"), IN_SET, [], ("JobSet", "top")),
        (("TrainJob", "top"), IN_SET, [child_job("top-a-0", "JobSet")], ("TrainJob", "top")),
        (("Pod", "p"), {}, [], ("Pod", "p")),
        (("Pod", "p"), REPLICA, [], ("Deployment", "web")),
        (("Pod", "p"), GROUPED, [], ("Workload", "job-w")),
        (None, GROUPED | owned_by("StatefulSet", "db"), [], ("StatefulSet", "db")),
        (("RayCluster", "top"), owned_by("RayCluster", "top"), [], ("RayCluster", "top")),
        (("RayJob", "top"), owned_by("RayCluster", "top-raycluster-x7k2p"), [], ("RayJob", "top")),
        (("RayService", "top"), owned_by("RayCluster", "top-x7k2p"), [], ("RayService", "top")),
        (("PyTorchJob", "top"), owned_by("PyTorchJob", "top"), [], ("PyTorchJob", "top")),
        (("MPIJob", "top"), owned_by("Job", "a"), [child_job("a", "MPIJob")], ("MPIJob", "top")),
        (("AppWrapper", "top"), NAMED, [], ("AppWrapper", "top")),
    ],
)
def test_pods_are_linked_to_their_workload(saved, owner, of_pod, between, submitted):
    metadata = owned_by(*owner) if owner else {}
    dump = saved(
        node(),
        *queue("kueue"),
        *between,
        workload("w", "q", 2, conditions=["Admitted"], metadata=metadata),
        pod("p", 2, metadata=of_pod),
        pod("stranger", 1, metadata=owned_by("Job", "other")),
    )
    held = {name: row["allocated_gpus"] for name, row in dump.queues().items()}
    assert held == {"q": 2, "ml": 1}
    assert pick(dump.why("p"), "kind", "name", "queue") == (*submitted, "q")


def in_cohort(name, nominal, **limits):
    return kueue_queue(name, quota(nominal, **limits), cohortName="all")


def test_what_is_borrowed_is_lent_by_those_with_quota_to_spare(saved):
    found = saved(
        node(gpus=32),
        make(KUEUE, "Cohort", "all", spec={"resourceGroups": quota(1)}),
        *in_cohort("borrower", 2),
        *in_cohort("open", 8),
        *in_cohort("careful", 8, lendingLimit=2),
        *kueue_queue("alone", quota(8)),
        *job("kueue", "a", 7, on=["n1"], queue="borrower"),
        *job("kueue", "b", 2, on=["n1"], queue="open"),
    ).queues()
    # Of 5 borrowed, the cohort has 1, and the other 4 fall on spare amounts of 6 and 2.
    assert {name: pick(row, "borrowed_gpus", "lent_gpus") for name, row in found.items()} == {
        "borrower": (5, 0),
        "open": (0, 3),
        "careful": (0, 1),
        "alone": (0, 0),
    }


def test_a_cohorts_use_is_given_whole(saved):
    """Only 3 of the other queue's 7 cut into what this one could hold."""
    found = saved(
        node(gpus=16),
        *in_cohort("q", 4, borrowingLimit=0),
        *in_cohort("greedy", 4),
        *job("kueue", "big", 7, on=["n1"], queue="greedy"),
        *job("kueue", gpus=2),
    ).why()
    assert found["numbers"] == {
        "needed": 2,
        "available": 1,
        "limit": 4,
        "used": 0,
        "used_by_others": 7,
    }
    assert "the other queues of cohort all hold 7 GPUs" in found["message"]


@pytest.mark.parametrize(("gpus", "reason"), [(3, "unknown"), (4, "waiting_for_quota")])
def test_a_lending_limit_keeps_quota_back(saved, gpus, reason):
    dump = saved(
        node(gpus=16),
        *in_cohort("q", 4, lendingLimit=1),
        *in_cohort("greedy", 4),
        *job("kueue", "big", 5, on=["n1"], queue="greedy"),
        *job("kueue", gpus=gpus),
    )
    assert dump.why()["reason"] == reason


def test_preempted_and_evictions_by_reason(saved):
    items = job("kueue", gpus=3)
    when = {"status": "True", "lastTransitionTime": at(70)["creationTimestamp"]}
    only(items, "Workload")["status"] = {
        "conditions": [
            {"type": "Evicted", "reason": "Preempted"} | when,
            {"type": "Preempted", "reason": "InClusterQueue"} | when,
        ],
        "schedulingStats": {
            "evictions": [
                {"reason": "Preempted", "count": 2},
                {"reason": "PodsReadyTimeout", "underlyingCause": "WaitForStart", "count": 1},
            ]
        },
    }
    urgent = job("kueue", "urgent", 3, on=["n1"])
    dump = saved(node(), *queue("kueue", gpus=4), *urgent, *items, clock(100))
    found = dump.why()
    assert pick(found, "reason", "also") == ("preempted", ["waiting_for_quota"])
    assert found["waiting_seconds"] == 30
    evictions = dump.queues()["q"]["evictions"]
    assert [
        pick(eviction, "reason", "cause", "of_present_workloads") for eviction in evictions
    ] == [
        ("PodsReadyTimeout", "WaitForStart", 1),
        ("Preempted", "", 2),
    ]


@pytest.mark.parametrize(
    ("strategy", "reason", "numbers"),
    [("StrictFIFO", "behind_head_of_line", {"ahead": 1}), ("BestEffortFIFO", "unknown", {})],
)
def test_behind_head_of_line(saved, strategy, reason, numbers):
    dump = saved(
        node(),
        *queue("kueue", gpus=4, queueingStrategy=strategy),
        *job("kueue", "running", 2, on=["n1"]),
        *job("kueue", "head", 3),
        *job("kueue", created=10),
    )
    assert pick(dump.why(), "reason", "numbers", "position") == (reason, numbers, 2)
    assert dump.why("head")["reason"] == "waiting_for_quota"
    assert dump.queues()["q"]["strategy"] == strategy


def test_admission_check(saved):
    reserved = workload("job", "q", 4, conditions=["QuotaReserved"])
    reserved["status"]["admissionChecks"] = [
        {"name": "budget", "state": "Ready"},
        {"name": "provision", "state": "Pending"},
    ]
    dump = saved(node(), *queue("kueue", gpus=4), reserved, *job("kueue", "next"))
    assert pick(dump.why(), "reason", "also") == ("admission_check", [])
    assert "check provision." in dump.why()["message"]
    assert dump.why("next")["reason"] == "waiting_for_quota"
    assert pick(dump.queues()["q"], "pending_workloads", "unplaced_gpus") == (2, 4)


def test_an_admitted_workload_skips_the_queues_reasons(saved):
    shrunk = queue("kueue", gpus=1, stopPolicy="Hold")
    dump = saved(node(), pod("a", 7), *shrunk, *job("kueue", gpus=2, admitted=True))
    assert pick(dump.why(), "reason", "also") == ("waiting_for_gpus", [])


def two_flavors():
    [a100], [t4] = (quota(n, name)[0]["flavors"] for name, n in (("a100", 8), ("t4", 2)))
    return [
        *(node(name, labels={"model": name}) for name in ("a100", "t4")),
        *(flavor(name, {"model": name}) for name in ("a100", "t4")),
        *kueue_queue("q", [{"flavors": [a100, t4]}]),
    ]


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"gpus": 2}, "unknown"),
        ({"gpus": 3}, "waiting_for_quota"),
        ({"gpus": 3, "nodeSelector": {"model": "t4"}}, "exceeds_quota"),
        ({"gpus": 1, "nodeSelector": {"model": "h100"}}, "no_matching_node"),
    ],
)
def test_any_flavor_that_suits_will_do(saved, asked, reason):
    running = job("kueue", "a", 8, on=["a100"], flavor="a100")
    dump = saved(*two_flavors(), *running, *job("kueue", **asked))
    assert dump.why()["reason"] == reason
    row = dump.queues()["q"]
    assert pick(row, "guaranteed_gpus", "bound_nodes", "local_queues") == (10, 2, ["ml/q"])
    flavors = [pick(flavor, "name", "allocated_gpus", "bound_nodes") for flavor in row["flavors"]]
    assert flavors == [("a100", 8, 1), ("t4", 0, 1)]


def test_a_quota_of_vgpu_memory_counts_in_cards(saved):
    register = {"hami.io/node-nvidia-register": "GPU-a,10,16000,100,NVIDIA-Tesla T4,0,true:"}
    limits = queue("kueue", gpus=10, more={"nvidia.com/total-gpumem": 8000})
    assert saved(node(gpus=10, annotations=register), *limits).queues()["q"]["limit_gpus"] == 0.5


def test_an_admitted_job_that_no_node_can_take_is_shown_as_unplaced(saved):
    names = [f"n{n}" for n in range(4)]
    dump = saved(
        *map(node, names),
        *queue("kueue", gpus=32),
        *job("kueue", "small", 6, 4, on=names),
        *job("kueue", gpus=8, admitted=True),
        clock(61),
    )
    assert dump.why()["reason"] == "fragmented"
    assert dump.why()["numbers"] == {"needed": 8, "available": 8, "most_on_one_node": 2}
    assert pick(dump.queues()["q"], "allocated_gpus", "unplaced_gpus") == (24, 8)
    [pool] = dump.pools().values()
    assert (pool["largest_fit_gpus"], pool["states"]["stranded"]) == (2, 8)


def test_each_queue_gives_its_oldest_wait_and_its_waiting_gpus(saved):
    found = saved(
        node(),
        *queue("kueue", gpus=4),
        *queue("kueue", "calm"),
        *job("kueue", "running", 4, on=["n1"]),
        *job("kueue", "old", 1, 3, created=400),
        *job("kueue", "new", 2, created=4000),
    ).queues()
    keys = ("oldest_wait_seconds", "waiting_gpus", "pending_workloads")
    assert (pick(found["q"], *keys), pick(found["calm"], *keys)) == ((3600, 5, 2), (None, 0, 0))


def test_never_fitting_is_told_from_waiting_for_quota(saved):
    dump = saved(
        *two_flavors(),
        *job("kueue", "running", 8, on=["a100"], flavor="a100"),
        *job("kueue", "never", 8, 2),
        *job("kueue", "later", 8),
    )
    never = dump.why("never")
    assert pick(never, "reason", "resource") == ("exceeds_quota", GPU)
    assert never["numbers"] == {"needed": 16, "limit": 8}
    assert dump.why("later")["reason"] == "waiting_for_quota"
    by_reason = {waiting["reason"]: waiting["gpus"] for waiting in dump.queues()["q"]["waiting"]}
    assert by_reason == {"exceeds_quota": 16, "waiting_for_quota": 8}
