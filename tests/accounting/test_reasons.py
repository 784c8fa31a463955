"""Each reason, under each scheduler that can show it."""

import json

import pytest

from tests.support.asking import answer, pick
from tests.support.objects import GPU, node, pod, volcano_queue
from tests.support.recordings import EXPECTED, SCHEDULER_DUMPS
from tests.support.schedulers import (
    QUEUED,
    SCHEDULERS,
    clock,
    job,
    only,
    queue,
    without,
)

TAINT = {"key": "team", "value": "a", "effect": "NoSchedule"}

every_scheduler = pytest.mark.parametrize("scheduler", SCHEDULERS)
every_queue = pytest.mark.parametrize("scheduler", QUEUED)


def blanked(value):
    if isinstance(value, dict):
        return {key: "" if key == "message" else blanked(item) for key, item in value.items()}
    return [blanked(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", EXPECTED)
def test_recordings_of_real_schedulers_with_and_without_their_messages(saved, name):
    expected = EXPECTED[name]["waiting"]
    path = SCHEDULER_DUMPS / name
    items = json.loads(path.read_text())["items"]
    silent = saved(*blanked(items))
    jobs = ["{namespace}/{name}".format(**e["metadata"]) for e in items if e["kind"] == "Job"]
    assert set(expected) <= set(jobs)
    for created_job in jobs:
        reasons = (
            answer("why", created_job, "--from", path)["reason"],
            silent.why(created_job)["reason"],
        )
        assert reasons == (expected.get(created_job, "not_waiting"),) * 2, created_job


@pytest.fixture
def why(saved, scheduler):
    """Asks why a job waits, in a queue that has room for it."""

    def ask(others, *size, **more):
        own = job(scheduler, "job", *size, **{"admitted": True} | more)
        return saved(*others, *queue(scheduler), *own).why()

    return ask


def other(name, gpus, on="n1", **more):
    return pod(name, gpus, on, namespace="other", **more)


@every_scheduler
def test_not_waiting(why, scheduler):
    found = why([node()], 2, on=["n1"])
    assert pick(found, "reason", "waiting_gpus", "scheduler") == ("not_waiting", 0, scheduler)
    assert found["use_measured"] is False


def ended(scheduler, finished):
    items = job(scheduler)
    if scheduler == "volcano":
        only(items, "Job")["status"]["state"]["phase"] = "Completed" if finished else "Aborted"
    elif finished:
        only(items, "Job")["status"] = {"conditions": [{"type": "Complete", "status": "True"}]}
    else:
        only(items, "Job")["spec"]["suspend"] = True
    if scheduler == "kueue" and finished:
        only(items, "Workload")["status"] = {"conditions": [{"type": "Finished", "status": "True"}]}
    elif scheduler == "kueue":
        only(items, "Workload")["spec"]["active"] = False
    return without(items, "Pod")


@every_scheduler
@pytest.mark.parametrize(("finished", "reason"), [(True, "not_waiting"), (False, "suspended")])
def test_finished_and_suspended(saved, scheduler, finished, reason):
    dump = saved(node(), *queue(scheduler), *ended(scheduler, finished))
    assert dump.why()["reason"] == reason
    assert not any(row["waiting_workloads"] for row in dump.queues().values())


@every_queue
def test_queue_missing(saved, scheduler):
    dump = saved(node(), *queue(scheduler), *job(scheduler, gpus=2, queue="typo"))
    assert pick(dump.why(), "reason", "queue") == ("queue_missing", "")
    assert "typo" in dump.why()["message"]
    assert pick(dump.queues()[""], "pending_workloads", "waiting_gpus") == (1, 2)


def stopped():
    yield "kueue", queue("kueue", stopPolicy="Hold"), "ClusterQueue q is held"
    yield "kueue", queue("kueue", stopPolicy="HoldAndDrain"), "ClusterQueue q is draining"
    inactive, local = queue("kueue"), queue("kueue")
    only(inactive, "ClusterQueue")["status"] = {
        "conditions": [{"type": "Active", "status": "False"}]
    }
    only(local, "LocalQueue")["spec"]["stopPolicy"] = "Hold"
    yield "kueue", inactive, "ClusterQueue q is inactive"
    yield "kueue", local, "LocalQueue q is held"
    yield "volcano", [volcano_queue("q", {"state": "Closed"})], "queue q is closed"


@pytest.mark.parametrize(("scheduler", "queues", "text"), list(stopped()))
def test_queue_stopped(saved, scheduler, queues, text):
    found = saved(node(), *queues, *job(scheduler)).why()
    assert pick(found, "reason", "message") == ("queue_stopped", f"Its {text}.")


def refused(scheduler, **size):
    """A ResourceQuota refuses pods, so that only their Job exists."""
    items = job(scheduler, **size)
    if scheduler == "none":
        only(items, "Job")["status"] = {}
    return without(items, "Pod") if scheduler == "none" else items


@every_scheduler
def test_exceeds_quota(saved, scheduler):
    found = saved(node(), *queue(scheduler, gpus=4), *refused(scheduler, gpus=5)).why()
    assert pick(found, "reason", "resource", "also") == ("exceeds_quota", GPU, [])
    assert found["numbers"] == {"needed": 5, "limit": 4}


@every_scheduler
@pytest.mark.parametrize("resource", [GPU, "cpu"])
def test_waiting_for_quota(saved, scheduler, resource):
    limit = {"gpus" if resource == GPU else "cpu": 4}
    limit |= {"used": {f"requests.{resource}": 3}} if scheduler == "none" else {}
    dump = saved(
        node(),
        *queue(scheduler, **limit),
        *job(scheduler, "first", requests={GPU: 3, "cpu": 3}, on=["n1"]),
        *refused(scheduler, requests={GPU: 2, "cpu": 2}),
    )
    found = dump.why()
    assert pick(found, "reason", "resource", "also") == ("waiting_for_quota", resource, [])
    assert pick(found["numbers"], "needed", "available", "limit") == (2, 1, 4)
    [row] = dump.queues().values()
    assert pick(row, "allocated_gpus", "pending_workloads", "waiting_gpus") == (3, 1, 2)


def affinity(*terms):
    required = {"nodeSelectorTerms": list(terms)}
    return {
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}
    }


def term(key, operator, *values, field="matchExpressions"):
    return {field: [{"key": key, "operator": operator, "values": list(values)}]}


@every_scheduler
@pytest.mark.parametrize(
    ("constraint", "taints", "text"),
    [
        ({"nodeSelector": {"zone": "b"}}, [], "zone=b"),
        (affinity(term("zone", "NotIn", "a")), [], "zone!=a"),
        ({}, [TAINT], "team=a:NoSchedule"),
    ],
)
def test_no_matching_node(why, constraint, taints, text):
    nodes = [node(labels={"zone": "a"}, taints=taints), node("cpu", 0, {"zone": "b"})]
    found = why(nodes, **constraint)
    assert pick(found, "reason", "numbers") == ("no_matching_node", {"nodes_large_enough": 1})
    assert text in found["message"]


@pytest.mark.parametrize(
    ("constraint", "taint", "matches"),
    [
        (affinity(term("zone", "In", "b"), term("zone", "Exists")), None, True),
        (affinity(term("zone", "DoesNotExist")), None, False),
        (affinity(term("rank", "Gt", "9")), None, True),
        (affinity(term("rank", "Lt", "9")), None, False),
        (affinity(term("metadata.name", "In", "n1", field="matchFields")), None, True),
        (affinity(term("metadata.name", "In", "n2", field="matchFields")), None, False),
        (affinity({}), None, False),
        (affinity(term("zone", "Exists")) | {"nodeSelector": {"zone": "b"}}, None, False),
        ({"tolerations": [TAINT]}, TAINT, True),
        ({"tolerations": [{"operator": "Exists"}]}, TAINT, True),
        ({"tolerations": [TAINT | {"value": "b"}]}, TAINT, False),
        ({"tolerations": [TAINT]}, TAINT | {"effect": "NoExecute"}, False),
        ({}, TAINT | {"effect": "PreferNoSchedule"}, True),
    ],
)
def test_affinity_and_tolerations(saved, constraint, taint, matches):
    full = node(labels={"zone": "a", "rank": "10"}, taints=[taint] if taint else [])
    found = saved(full, other("a", 8), *job("none", **constraint)).why()
    assert found["reason"] == ("waiting_for_gpus" if matches else "no_matching_node")


@every_scheduler
def test_exceeds_capacity(why):
    found = why([node("n1"), node("n2")], 9)
    assert pick(found, "reason", "resource") == ("exceeds_capacity", GPU)
    assert found["numbers"] == {"needed": 9, "most_on_one_node": 8}


@every_queue
def test_a_gang_is_judged_by_its_minimum(why, saved, scheduler):
    found = why([node("n1"), node("n2")], 5, 3)
    assert found["reason"] == "exceeds_capacity"
    assert found["numbers"] == {"pods_needed": 3, "pods_that_fit": 2}
    elastic = job(scheduler, gpus=5, count=3, least=2)
    found = saved(node("n1"), node("n2"), other("a", 7), *queue(scheduler), *elastic).why()
    assert pick(found, "reason", "waiting_gpus") == ("waiting_for_gpus", 15)
    assert pick(found["numbers"], "needed", "available") == (10, 9)


@every_scheduler
@pytest.mark.parametrize(
    ("state", "taint", "text"),
    [
        ({"unschedulable": True}, "unschedulable", "n2 (cordoned)"),
        ({"ready": False}, "unreachable", "n2 (not ready)"),
    ],
)
def test_nodes_unavailable(why, state, taint, text):
    taints = [{"key": f"node.kubernetes.io/{taint}", "effect": "NoSchedule"}]
    found = why([node(), other("a", 7), node("n2", taints=taints, **state)], 2)
    assert pick(found, "reason", "also") == ("nodes_unavailable", ["waiting_for_gpus"])
    assert found["numbers"] == {"unavailable_nodes": 1}
    assert text in found["message"]


@every_scheduler
@pytest.mark.parametrize(
    ("resource", "taken", "asked", "numbers"),
    [("cpu", 60, 8, (8, 4)), ("memory", "500Gi", "16Gi", (16 * 2**30, 12 * 2**30))],
)
def test_host_resources(why, resource, taken, asked, numbers):
    hog = other("hog", 0, requests={resource: taken})
    found = why([node(), hog], requests={GPU: 1, resource: asked})
    assert pick(found, "reason", "resource") == ("host_resources", resource)
    assert pick(found["numbers"], "needed", "available") == numbers


@every_scheduler
def test_fragmented(why):
    found = why([node("n1"), node("n2"), other("a", 2), other("b", 6, "n2")], 8)
    assert pick(found, "reason", "also") == ("fragmented", [])
    assert found["numbers"] == {"needed": 8, "available": 8, "most_on_one_node": 6}
    assert "at most 6 on one node (n1). The other 2 there are held by other/a." in found["message"]


def test_the_remedy_for_fragments_names_a_node_that_is_large_enough(saved):
    small = [node(name, 4) for name in ("s1", "s2")]
    found = saved(node(), other("a", 7), *small, *job("none", gpus=8)).why()
    assert found["reason"] == "fragmented"
    assert "work on n1 ends" in found["remedy"]


@every_scheduler
def test_waiting_for_gpus(why):
    found = why([node(), other("a", 7)], 2)
    assert pick(found, "reason", "resource", "waiting_gpus") == ("waiting_for_gpus", GPU, 2)
    assert pick(found["numbers"], "needed", "available") == (2, 1)


@every_scheduler
def test_unknown_shows_the_schedulers_message_and_what_was_not_evaluated(saved, scheduler):
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    items = job(scheduler, admitted=True, volumes=volumes)
    refusal = {"type": "PodScheduled", "status": "False", "message": "Insufficient nvidia.com/gpu"}
    only(items, "Pod")["status"]["conditions"] = [refusal]
    found = saved(node(), *queue(scheduler), *items).why()
    assert pick(found, "reason", "scheduler_message") == ("unknown", refusal["message"])
    assert refusal["message"] in found["message"]
    assert "persistentvolumeclaims cannot be read" in " ".join(found["unevaluated"])
    assert found["certain"] is False


@every_queue
def test_also_lists_the_other_reasons_in_order(saved, scheduler):
    items = job(scheduler, gpus=6, nodeSelector={"zone": "b"})
    found = saved(node(), *queue(scheduler, gpus=4), *items).why()
    assert pick(found, "reason", "also") == ("exceeds_quota", ["no_matching_node"])


@every_queue
def test_position_goes_by_priority_and_then_age(saved, scheduler):
    lined_up = [("old", 0, 0), ("new", 50, 0), ("urgent", 90, 10)]
    jobs = [
        item
        for name, created, priority in lined_up
        # A Volcano group's priority is known from its pods.
        for item in job(
            scheduler, name, created=created, priority=priority, admitted=scheduler == "volcano"
        )
    ]
    dump = saved(node(), other("a", 8), *queue(scheduler), *jobs, clock(100))
    keys = ("position", "queue_length", "waiting_seconds")
    assert pick(dump.why("new"), *keys) == (3, 3, 50)
    line = [pick(wait, "name", "position") for wait in dump.queues()["q"]["line"]]
    assert line == [("urgent", 1), ("old", 2), ("new", 3)]


@every_scheduler
def test_work_without_gpus_is_explained_too(why):
    hog = other("hog", 0, requests={"cpu": 60})
    found = why([node(), hog], requests={"cpu": 8})
    assert pick(found, "reason", "resource", "waiting_gpus") == ("host_resources", "cpu", 0)


@pytest.mark.parametrize("taken", [1, 60])
def test_work_without_gpus_names_its_cordoned_node_once(saved, taken):
    hog = other("hog", 0, requests={"cpu": taken})
    found = saved(node(unschedulable=True), hog, *job("none", requests={"cpu": 8})).why()
    assert [cause["reason"] for cause in found["causes"]] == ["nodes_unavailable"]
    assert "n1 (cordoned)" in found["message"]


def test_a_node_at_its_pod_limit(saved):
    found = saved(node(capacity={GPU: 8, "pods": 1}), other("a", 1), *job("none")).why()
    assert pick(found, "reason", "resource") == ("host_resources", "pods")


@pytest.mark.parametrize(
    ("memory", "cores", "reason"),
    [
        (4000, 0, "unknown"),
        (6000, 0, "fragmented"),
        (9000, 0, "waiting_for_gpus"),
        (11000, 0, "exceeds_capacity"),
        (1000, 50, "fragmented"),
        (1000, 70, "waiting_for_gpus"),
    ],
)
def test_vgpu_sizes(saved, memory, cores, reason):
    """Each of two cards has 4,000 of its 10,000 MiB and 30% of its cores free."""

    def slice_of(memory, cores):
        return {GPU: 1, "nvidia.com/gpumem": memory, "nvidia.com/gpucores": cores}

    cards = "".join(f"GPU-{letter},10,10000,100,NVIDIA-A10,0,true:" for letter in "ab")
    given = [{"hami.io/vgpu-devices-allocated": f"GPU-{c},NVIDIA,6000,70:;"} for c in "ab"]
    found = saved(
        node(gpus=20, annotations={"hami.io/node-nvidia-register": cards}),
        *(
            other(f"p{n}", 0, requests=slice_of(6000, 70), metadata={"annotations": amount})
            for n, amount in enumerate(given)
        ),
        *job("none", requests=slice_of(memory, cores)),
    ).why()
    assert found["reason"] == reason
