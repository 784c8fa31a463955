"""KAI's queues and work, in the common model. A group is pending until a pod of it is placed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gputally.model.cluster import (
    Membership,
    Phase,
    Queue,
    QueueId,
    Quota,
    Schedule,
    Scheduler,
    Submission,
)
from gputally.model.objects import Key, Pod
from gputally.model.placement import ANYWHERE, Terms, term_of
from gputally.schedulers import gangs
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kai.objects import (
    GPU,
    GROUP_ANNOTATION,
    NODE_POOL,
    POD_GROUPS,
    QUEUE_LABEL,
    QUEUES,
    KaiGroup,
    KaiQueue,
)
from gputally.schedulers.kai.quota import KaiQuotas, group_priority
from gputally.schedulers.workloads import group_workload

_LENDING_GROUP = "kai"
_UNEVALUATED = ("KAI's fair share above the quota, which matters when queues compete",)


def read(inputs: SchedulerInputs) -> Schedule:
    queues = {queue.name: queue for queue in inputs.view.items(QUEUES)}
    groups = {group.key: group for group in inputs.view.items(POD_GROUPS)}
    members: dict[Key, Membership] = {}
    pods_of: defaultdict[Key, list[Pod]] = defaultdict(list)
    for pod in inputs.pods_with_label_or_annotations(QUEUE_LABEL) if queues or groups else ():
        if group := groups.get((pod.namespace, pod.annotations.get(GROUP_ANNOTATION, ""))):
            members[pod.key] = Membership(_queue_id(group.queue, queues), submission=group.key)
            pods_of[group.key].append(pod)
        elif QUEUE_LABEL in pod.labels:
            members[pod.key] = Membership(_queue_id(pod.labels[QUEUE_LABEL], queues))

    submissions = {
        key: _submission(group, pods_of[key], queues, inputs) for key, group in groups.items()
    }
    quotas = KaiQuotas(queues, groups.values(), pods_of, inputs.sizer)
    for key, position in gangs.queue_positions(submissions.values()).items():
        causes = tuple(quotas.causes(submissions[key], groups[key]))
        submissions[key] = replace(submissions[key], causes=causes, position=position)
    return Schedule(
        queues=tuple(map(_queue, queues.values())),
        submissions=tuple(submissions.values()),
        members=members,
        common_gpus={(_LENDING_GROUP, ""): _unguaranteed_gpus(queues, inputs)} if queues else {},
    )


def _queue_id(name: str, queues: Mapping[str, KaiQueue]) -> QueueId:
    return QueueId(Scheduler.KAI, name if name in queues else "")


def _unguaranteed_gpus(queues: Mapping[str, KaiQueue], inputs: SchedulerInputs) -> float:
    """A parent's quota covers those of its children, so only the leaves are added up."""
    parents = {queue.parent for queue in queues.values()}
    leaves = (queue for queue in queues.values() if queue.name not in parents)
    return max(
        0.0, inputs.sizer.cards_on(ANYWHERE) - sum(queue.quota.get(GPU, 0) for queue in leaves)
    )


def _nodes(queue: KaiQueue | None) -> Terms:
    pool = queue.labels.get(NODE_POOL) if queue else None
    return (term_of({NODE_POOL: pool}),) if pool else ANYWHERE


def _submission(
    group: KaiGroup,
    pods: Sequence[Pod],
    queues: Mapping[str, KaiQueue],
    inputs: SchedulerInputs,
) -> Submission:
    running = gangs.placed(pods)
    wanted = gangs.restrict_to_nodes(
        gangs.as_pod_sets(gangs.unplaced(pods)), _nodes(queues.get(group.queue))
    )
    return Submission(
        key=group.key,
        queue=_queue_id(group.queue, queues),
        workload=group_workload(group.key, group.owner, pods, inputs.ancestry),
        phase=Phase.ADMITTED if running else Phase.PENDING if wanted else Phase.FINISHED,
        since=gangs.waiting_since(pods, group.created),
        demand=gangs.demand_of(wanted, running, group.min_member),
        placed_pods=len(running),
        priority=group_priority(pods),
        message=group.message or gangs.scheduler_message(pods),
        unevaluated=_UNEVALUATED,
    )


def _queue(queue: KaiQueue) -> Queue:
    guarantee = queue.quota.get(GPU)
    return Queue(
        id=QueueId(Scheduler.KAI, queue.name),
        parent=queue.parent,
        quotas=(
            Quota(
                flavor="",
                guarantee=guarantee,
                limit=queue.limit.get(GPU),
                nodes=_nodes(queue),
                lendable=guarantee,
            ),
        ),
        uid=queue.uid,
        labels=queue.labels,
        display_name=queue.display_name,
        lending_group=_LENDING_GROUP,
        priority=queue.priority,
        weight=queue.weight,
    )
