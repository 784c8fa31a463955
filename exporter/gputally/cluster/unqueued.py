"""GPU pods that are in no queue, counted by namespace."""

from collections.abc import Iterable, Mapping

from gputally.model.cluster import (
    Membership,
    Queue,
    QueueId,
    Schedule,
    Scheduler,
    Submission,
    WorkloadId,
)
from gputally.model.objects import Key, Pod


def read(pods: Iterable[Pod], workloads: Mapping[Key, WorkloadId]) -> Schedule:
    members: dict[Key, Membership] = {}
    submissions: dict[Key, Submission] = {}
    for pod in pods:
        workload = workloads[pod.key]
        queue = QueueId(Scheduler.NONE, pod.namespace)
        key = (pod.namespace, f"{workload.kind}/{workload.name}")
        members[pod.key] = Membership(queue, "", key)
        submissions[key] = Submission(key, queue, workload, admitted=True)
    queues = tuple(map(Queue, {each.queue for each in members.values()}))
    return Schedule(queues, tuple(submissions.values()), members)
