"""The quotas and limits of KAI's queues, against what the queues hold."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gputally.model.cluster import (
    PodSet,
    Submission,
)
from gputally.model.objects import Key, Pod, Resources
from gputally.model.reasons import Cause
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.kai.objects import (
    GPU,
    KaiGroup,
    KaiQueue,
)
from gputally.sharing.request_sizes import RequestSizer

_LOWEST_NON_PREEMPTIBLE_PRIORITY = 100


def group_priority(pods: Sequence[Pod]) -> float | None:
    return next((pod.priority for pod in pods), None)


def _non_preemptible(group: KaiGroup, priority: float | None) -> bool:
    """Work that cannot be preempted must stay within its queue's quota."""
    if group.preemptible is None:
        return (priority or 0) >= _LOWEST_NON_PREEMPTIBLE_PRIORITY
    return not group.preemptible


class KaiQuotas:
    def __init__(
        self,
        queues: Mapping[str, KaiQueue],
        groups: Iterable[KaiGroup],
        pods_of: Mapping[Key, Sequence[Pod]],
        sizer: RequestSizer,
    ) -> None:
        self._queues = queues
        self._sizer = sizer
        self._allocated: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._held_non_preemptible: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._queues_below: defaultdict[str, set[str]] = defaultdict(set)
        for group in groups:
            held = self._amounts(gangs.as_pod_sets(gangs.placed(pods_of[group.key])))
            non_preemptible = _non_preemptible(group, group_priority(pods_of[group.key]))
            for above in quota_causes.with_ancestors(group.queue, queues):
                self._allocated[above.name].update(held)
                self._held_non_preemptible[above.name].update(held if non_preemptible else {})
                self._queues_below[above.name].add(group.queue)

    def _amounts(self, pod_sets: Sequence[PodSet]) -> Resources:
        """KAI counts fractions and MIG slices in its GPU quota."""
        gpus = sum(
            pod_set.count * (self._sizer.demand(pod_set.template) or 0) for pod_set in pod_sets
        )
        return gangs.requests_of(pod_sets) | {GPU: gpus}

    def causes(self, submission: Submission, group: KaiGroup) -> Iterator[Cause]:
        if group.queue not in self._queues:
            yield quota_causes.queue_missing("queue", group.queue)
        whole, step = map(self._amounts, (submission.demand.gang, submission.demand.step))
        for queue in quota_causes.with_ancestors(group.queue, self._queues):
            bounds = [(queue.limit, self._allocated, f"queue {queue.name}")]
            if _non_preemptible(group, submission.priority):
                holder = f"queue {queue.name}'s quota for work that cannot be preempted"
                bounds.append((queue.quota, self._held_non_preemptible, holder))
            for bound, used, holder in bounds:
                below = self._queues_below[queue.name]
                yield from quota_causes.against_limit(
                    whole=whole,
                    step=step,
                    limits=bound,
                    used=used[queue.name],
                    holder=holder,
                    queues=below,
                )
