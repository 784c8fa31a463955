"""Volcano's queues and work, in the common model."""

from collections.abc import Sequence

from gputally.cluster.volcano_objects import (
    JOBS,
    POD_GROUPS,
    QUEUES,
    PodGroup,
    VolcanoJob,
    VolcanoQueue,
)
from gputally.cluster.workloads import Ancestry, workload_id
from gputally.kube.views import View
from gputally.model.cluster import (
    Membership,
    PodSet,
    Queue,
    QueueId,
    Quota,
    Schedule,
    Scheduler,
    Submission,
)
from gputally.model.objects import Container, Key, Owner, Pod
from gputally.sharing.demand import Scale
from gputally.sharing.resources import is_gpu_resource

KINDS = (QUEUES, POD_GROUPS, JOBS)

_GROUP_NAME = "scheduling.k8s.io/group-name"
_QUEUE_LABEL = "volcano.sh/queue-name"
_QUEUE_ANNOTATION = "scheduling.volcano.sh/queue-name"


def read(view: View, pods: Sequence[Pod], ancestry: Ancestry, scale: Scale) -> Schedule:
    names = {each.name for each in view.items(QUEUES)}
    groups = {each.key: each for each in view.items(POD_GROUPS)}
    jobs = {each.key: each for each in view.items(JOBS)}

    def queue_id(name: str) -> QueueId:
        return QueueId(Scheduler.VOLCANO, name if name in names else "")

    members: dict[Key, Membership] = {}
    pod_of: dict[Key, Pod] = {}
    for pod in pods if names or groups else ():
        group = groups.get((pod.namespace, pod.annotations.get(_GROUP_NAME, "")))
        named = pod.labels.get(_QUEUE_LABEL) or pod.annotations.get(_QUEUE_ANNOTATION)
        if group:
            members[pod.key] = Membership(queue_id(group.queue), "", group.key)
            pod_of[group.key] = pod
        elif named:
            members[pod.key] = Membership(queue_id(named))
    submissions = []
    for key, group in groups.items():
        namespace, owner, member = key[0], group.owner, pod_of.get(key)
        job = jobs.get((namespace, owner.name)) if owner and owner.kind == "Job" else None
        if member and member.owner:
            chain = ancestry.of_pod(member)
        else:
            chain = ancestry.of_owner(namespace, owner or Owner("PodGroup", key[1]))
        submissions.append(
            Submission(
                key=key,
                queue=queue_id(group.queue),
                workload=workload_id(namespace, chain),
                admitted=group.phase != "Pending",
                dormant=group.phase == "Completed" or (job is not None and job.dormant),
                pod_sets=_pod_sets(group, job, member),
            )
        )
    queues = tuple(_queue(each, scale) for each in view.items(QUEUES))
    return Schedule(queues, tuple(submissions), members)


def _pod_sets(group: PodGroup, job: VolcanoJob | None, member: Pod | None) -> tuple[PodSet, ...]:
    """A Job's tasks come first: older releases leave GPUs out of minResources."""
    if job:
        return job.pod_sets
    each = {name: amount / group.min_member for name, amount in group.min_resources.items()}
    if any(0 < amount < 1 for name, amount in each.items() if is_gpu_resource(name)):
        count, each = 1, group.min_resources  # its members differ: not a fraction of a card each
    else:
        count = group.min_member
    selector = member.node_selector if member else {}
    template = Pod(
        group.key[0], "", node_selector=selector, containers=(Container("", requests=each),)
    )
    return (PodSet(count, template),)


def _queue(queue: VolcanoQueue, scale: Scale) -> Queue:
    capped = any(map(is_gpu_resource, queue.capability))
    limit = scale.quota(queue.capability, {}) if capped else None
    quota = Quota("", scale.quota(queue.guarantee, {}), limit)
    return Queue(QueueId(Scheduler.VOLCANO, queue.name), queue.open, queue.parent, "", (quota,))
