"""KAI's queues and work, in the common model. A group is pending until a pod of it is placed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from gputally.model.cluster import (
    Membership,
    Phase,
    PodSet,
    Queue,
    QueueId,
    Quota,
    Schedule,
    Scheduler,
    Submission,
)
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod, Resources
from gputally.model.placement import ANYWHERE, Terms, term_of
from gputally.model.reasons import Cause
from gputally.schedulers import gangs, quota_causes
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
from gputally.schedulers.workloads import group_workload
from gputally.sharing.request_sizes import RequestSizer

_LENDING_GROUP = "kai"
_LOWEST_PROTECTED_PRIORITY = 100
_UNEVALUATED = ("KAI's fair share above the quota, which matters when queues compete",)


def read(inputs: SchedulerInputs) -> Schedule:
    queues = {each.name: each for each in inputs.view.items(QUEUES)}
    groups = {each.key: each for each in inputs.view.items(POD_GROUPS)}

    def queue_id(name: str) -> QueueId:
        return QueueId(Scheduler.KAI, name if name in queues else "")

    members: dict[Key, Membership] = {}
    marked = inputs.marked(QUEUE_LABEL) if queues or groups else ()
    for pod in marked:
        if group := groups.get((pod.namespace, pod.annotations.get(GROUP_ANNOTATION, ""))):
            members[pod.key] = Membership(queue_id(group.queue), "", group.key)
        elif QUEUE_LABEL in pod.labels:
            members[pod.key] = Membership(queue_id(pod.labels[QUEUE_LABEL]))
    own = (pod for pod in marked if pod.key in members)
    pods_of = group_by(own, lambda pod: members[pod.key].submission)
    quotas = _Quotas(queues, groups.values(), pods_of, inputs.sizer)
    submissions = [
        _submission(group, pods_of[key], queue_id(group.queue), queues, inputs)
        for key, group in groups.items()
    ]
    positions = gangs.positions(submissions)
    submissions = [
        replace(each, causes=tuple(quotas.causes(each, groups[each.key])), position=place)
        if (place := positions.get(each.key))
        else each
        for each in submissions
    ]
    parents = {each.parent for each in queues.values()}
    guaranteed = sum(q.quota.get(GPU, 0) for q in queues.values() if q.name not in parents)
    common = {(_LENDING_GROUP, ""): max(0.0, inputs.sizer.cards - guaranteed)} if queues else {}
    return Schedule(tuple(map(_queue, queues.values())), tuple(submissions), members, common)


def _nodes(queue: KaiQueue | None) -> Terms:
    pool = queue.labels.get(NODE_POOL) if queue else None
    return (term_of({NODE_POOL: pool}),) if pool else ANYWHERE


def _priority(pods: Sequence[Pod]) -> float | None:
    return next((pod.priority for pod in pods), None)


def _protected(group: KaiGroup, priority: float | None) -> bool:
    """From preemption. Such work must stay within its queue's quota."""
    if group.preemptible is None:
        return (priority or 0) >= _LOWEST_PROTECTED_PRIORITY
    return not group.preemptible


def _submission(
    group: KaiGroup,
    pods: Sequence[Pod],
    queue: QueueId,
    queues: Mapping[str, KaiQueue],
    inputs: SchedulerInputs,
) -> Submission:
    running = gangs.placed(pods)
    wanted = gangs.restricted(gangs.as_sets(gangs.unplaced(pods)), _nodes(queues.get(group.queue)))
    return Submission(
        key=group.key,
        queue=queue,
        workload=group_workload(group.key, group.owner, pods, inputs.ancestry),
        phase=Phase.ADMITTED if running else Phase.PENDING if wanted else Phase.FINISHED,
        since=gangs.waiting_since(pods, group.created),
        demand=gangs.demand_of(wanted, running, group.min_member),
        placed_pods=len(running),
        priority=_priority(pods),
        message=group.message or gangs.scheduler_message(pods),
        unevaluated=_UNEVALUATED,
    )


def _queue(queue: KaiQueue) -> Queue:
    guarantee = queue.quota.get(GPU)
    return Queue(
        id=QueueId(Scheduler.KAI, queue.name),
        parent=queue.parent,
        quotas=(Quota("", guarantee, queue.limit.get(GPU), _nodes(queue), guarantee),),
        uid=queue.uid,
        labels=queue.labels,
        display_name=queue.display_name,
        lending_group=_LENDING_GROUP,
        priority=queue.priority,
        weight=queue.weight,
    )


class _Quotas:
    def __init__(
        self,
        queues: Mapping[str, KaiQueue],
        groups: Iterable[KaiGroup],
        pods_of: Mapping[Key | None, Sequence[Pod]],
        sizer: RequestSizer,
    ) -> None:
        self._queues = queues
        self._sizer = sizer
        self._allocated: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._protected: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._below: defaultdict[str, set[str]] = defaultdict(set)
        for group in groups:
            held = self._amounts(gangs.as_sets(gangs.placed(pods_of[group.key])))
            protected = _protected(group, _priority(pods_of[group.key]))
            for above in quota_causes.lineage(group.queue, queues):
                self._allocated[above.name].update(held)
                self._protected[above.name].update(held if protected else {})
                self._below[above.name].add(group.queue)

    def _amounts(self, pod_sets: Sequence[PodSet]) -> Resources:
        """KAI counts fractions and MIG slices in its GPU quota."""
        gpus = sum(each.count * (self._sizer.demand(each.template) or 0) for each in pod_sets)
        return gangs.requests_of(pod_sets) | {GPU: gpus}

    def causes(self, submission: Submission, group: KaiGroup) -> Iterator[Cause]:
        if group.queue not in self._queues:
            yield quota_causes.queue_missing("queue", group.queue)
        whole, step = map(self._amounts, (submission.demand.gang, submission.demand.step))
        for queue in quota_causes.lineage(group.queue, self._queues):
            bounds = [(queue.limit, self._allocated, f"queue {queue.name}")]
            if _protected(group, submission.priority):
                holder = f"queue {queue.name}'s quota for work that cannot be preempted"
                bounds.append((queue.quota, self._protected, holder))
            for bound, used, holder in bounds:
                below = self._below[queue.name]
                yield from quota_causes.against_limit(
                    whole, step, bound, used[queue.name], holder, below
                )
