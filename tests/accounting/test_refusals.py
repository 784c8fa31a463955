"""Work whose pods are refused, or that no scheduler has looked at."""

import pytest

from tests.support import schedulers
from tests.support.asking import Dump, pick
from tests.support.lifecycle import (
    ago,
    batch_job,
    cluster,
    controller,
    of_deployment,
    over_quota,
    pod_with,
    resource_quota,
    warning,
)
from tests.support.objects import (
    GPU,
    in_group,
    kueue_queue,
    owned_by,
    pod,
    pod_group,
    quota,
    volcano_queue,
    workload,
)

GPUS = f"requests.{GPU}"
FULL = over_quota(GPUS, 1, 2, 2)
WEBHOOK = 'admission webhook "policy.example" denied the request: no team label'
ADMITTED = [*kueue_queue("q", quota(8)), workload("job", "q", count=2, conditions=["Admitted"])]


def dump_of(folder, *items):
    return Dump(folder, [*cluster(), *items])


def cannot_create(kind, words, name="job", **fields):
    return warning(kind, name, "FailedCreate", f"Error creating: {words}", **fields)


@pytest.mark.parametrize(
    "objects",
    [
        [controller("Deployment", "job", failure=FULL)],
        [
            controller("Deployment", "job", failure=FULL),
            controller(
                "ReplicaSet", "job-abc", failure=FULL, metadata=owned_by("Deployment", "job")
            ),
        ],
        [controller("ReplicaSet", "job-abc", failure=FULL, metadata=owned_by("Rollout", "job"))],
        [controller("StatefulSet", "job")],
        [batch_job("job", count=2)],
    ],
)
def test_pods_that_a_quota_refuses_are_waited_for_once(tmp_path, objects):
    dump = dump_of(tmp_path, resource_quota(GPUS, 2, 2), *objects)
    assert pick(dump.why(), "reason", "certain", "waiting_gpus") == ("waiting_for_quota", True, 2)
    assert pick(dump.queues()["ml"], "waiting_workloads", "waiting_gpus") == (1, 2)


@pytest.mark.parametrize(
    ("limit", "words", "reason"),
    [
        (resource_quota("pods", 3, 3), over_quota("pods", 1, 3, 3), "waiting_for_quota"),
        (resource_quota("limits.cpu", 4, 0), over_quota("limits.cpu", 8, 0, 4), "exceeds_quota"),
        (resource_quota(GPUS, 2, 2, scopes=["NotTerminating"]), FULL, "waiting_for_quota"),
        (resource_quota(GPUS, 8, 2), "failed quota: team: must specify limits.cpu", "refused"),
        (resource_quota(GPUS, 2, 2), WEBHOOK, "refused"),
        (resource_quota(GPUS, 8, 2), over_quota(GPUS, "many", 2, 2), "refused"),
        (resource_quota(GPUS, 8, 2), FULL, "unknown"),  # The quota has been raised since.
    ],
)
def test_the_api_servers_words_are_held_against_the_quota_as_it_is(tmp_path, limit, words, reason):
    answer = dump_of(tmp_path, limit, controller("Deployment", "job", failure=words)).why()
    assert pick(answer, "reason", "certain") == (reason, reason != "unknown")


def test_a_rollout_waits_for_its_extra_pod(tmp_path):
    status = {"replicas": 2, "availableReplicas": 2, "unavailableReplicas": 1}
    pods = [pod(f"job-abc-{number}", metadata=of_deployment("job")) for number in range(2)]
    rolling = controller("Deployment", "job", failure=FULL, status=status)
    answer = dump_of(tmp_path, resource_quota(GPUS, 2, 2), rolling, *pods).why()
    assert pick(answer, "reason", "waiting_gpus") == ("waiting_for_quota", 1)


def test_an_event_is_newer_than_the_condition(tmp_path):
    event = cannot_create("ReplicaSet", WEBHOOK, name="job-abc")
    answer = dump_of(tmp_path, controller("Deployment", "job", failure=FULL), event).why()
    assert answer["message"] == f"Its controller cannot create its pods: {WEBHOOK}."


@pytest.mark.parametrize(
    ("pod_age", "ready", "reason"),
    [(900, 1, "refused"), (900, 0, "not_waiting"), (10, 1, "not_waiting")],
)
def test_a_stateful_set_is_refused_only_while_it_tries(tmp_path, pod_age, ready, reason):
    words = f"create Pod job-1 in StatefulSet job failed error: {WEBHOOK}"
    dump = dump_of(
        tmp_path,
        controller("StatefulSet", "job", status={"replicas": 1, "readyReplicas": ready}),
        pod_with("job-0", age=pod_age, metadata=owned_by("StatefulSet", "job")),
        warning("StatefulSet", "job", "FailedCreate", words, age=300),
    )
    assert dump.why()["reason"] == reason


def test_the_event_of_an_earlier_job_of_that_name_refuses_nothing(tmp_path):
    event = cannot_create("Job", WEBHOOK, uid="earlier")
    assert dump_of(tmp_path, batch_job("job"), event).why()["reason"] == "unknown"


@pytest.mark.parametrize(
    ("objects", "reason"),
    [
        ([batch_job("job", count=2), cannot_create("Job", WEBHOOK)], "refused"),
        ([batch_job("job", count=2), resource_quota(GPUS, 2, 2)], "waiting_for_quota"),
        ([cannot_create("Job", WEBHOOK)], "refused"),  # It stands for a kind that is not watched.
    ],
)
def test_admitted_work_is_refused_in_its_own_queue(tmp_path, objects, reason):
    dump = dump_of(tmp_path, *ADMITTED, *objects)
    assert pick(dump.why(), "reason", "queue", "waiting_gpus") == (reason, "q", 2)
    queues = dump.queues()
    assert pick(queues["q"], "waiting_gpus", "podless_workloads") == (2, 1)
    assert sum(queue["waiting_workloads"] for queue in queues.values()) == 1


@pytest.mark.parametrize("scheduler", ["kueue", "volcano", "kai"])
def test_a_gang_can_be_refused_its_last_pod(tmp_path, scheduler):
    *records, first_pod, _ = schedulers.job(scheduler, count=2, admitted=True)
    first_pod["metadata"]["creationTimestamp"] = ago(60)
    if scheduler != "volcano":
        records[0]["status"]["active"] = 1
    objects = [*schedulers.queue(scheduler), *records, first_pod, cannot_create("Job", WEBHOOK)]
    answer = dump_of(tmp_path, *objects).why()
    assert pick(answer, "reason", "queue", "waiting_gpus") == ("refused", "q", 2)


def test_a_volcano_group_whose_pods_are_refused(tmp_path):
    group = pod_group("g", "q", "Inqueue", minMember=2, minResources={GPU: "2"})
    group["metadata"] |= owned_by("Job", "job")
    answer = dump_of(tmp_path, volcano_queue("q"), group, cannot_create("Job", WEBHOOK)).why()
    assert pick(answer, "reason", "queue", "waiting_gpus") == ("refused", "q", 2)


def unplaced(age, scheduler="gpu-scheduler", metadata=None, **status):
    status = {"qosClass": "BestEffort"} | status
    fields = {"on": "", "phase": "Pending", "schedulerName": scheduler, "metadata": metadata}
    return pod_with("job", age=age, status=status, **fields)


LOOKED_AT = [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]


@pytest.mark.parametrize(
    ("waiter", "reason", "certain"),
    [
        (unplaced(600), "not_picked_up", True),
        (unplaced(1), "waiting_for_gpus", False),
        (unplaced(600, conditions=LOOKED_AT), "waiting_for_gpus", True),
        (unplaced(1, "default-scheduler"), "waiting_for_gpus", True),
        (unplaced(3600, "default-scheduler"), "not_picked_up", True),
    ],
)
def test_a_scheduler_has_time_to_look_at_a_pod(tmp_path, waiter, reason, certain):
    answer = dump_of(tmp_path, pod("holder", gpus=8), waiter).why()
    assert pick(answer, "reason", "certain") == (reason, certain)
    assert bool(answer["options"]) == (certain and reason == "waiting_for_gpus")


def test_kueue_can_admit_work_to_a_scheduler_that_does_not_run(tmp_path):
    waiter = unplaced(600, metadata=owned_by("Job", "job"))
    assert pick(dump_of(tmp_path, *ADMITTED, waiter).why(), "reason", "queue") == (
        "not_picked_up",
        "q",
    )


def test_volcano_need_not_mark_the_pods_of_a_group_that_it_holds(tmp_path):
    objects = [volcano_queue("q"), pod_group("g", "q", "Inqueue"), pod("holder", gpus=8)]
    answer = dump_of(tmp_path, *objects, unplaced(600, "volcano", in_group("g"))).why()
    assert "not_picked_up" not in (answer["reason"], *answer["also"])
