"""The quotas and limits of KAI's queues, against what the queues hold.

A fair share only orders the queues and decides what is reclaimed, so it is not judged here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from gputally.model.cluster import PodSet, Submission
from gputally.model.host_quotas import HOST_RESOURCES, HostQuota
from gputally.model.objects import Resources
from gputally.model.reasons import Cause
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kai.charges import KaiCharges, mig_slices
from gputally.schedulers.kai.objects import GPU, KaiQueue
from gputally.schedulers.kai.submissions import KaiGang

_UNREAD_CLASSES = "which work can be preempted, since priorityclasses cannot be read"
_MIG_CHARGE = " KAI counts each compute slice of a MIG instance as one GPU."

_ByQueue = defaultdict[str, Counter[str]]


class KaiQuotas:
    def __init__(
        self, queues: Mapping[str, KaiQueue], every_gang: Iterable[KaiGang], inputs: SchedulerInputs
    ) -> None:
        self._queues, self._charges = queues, KaiCharges(inputs)
        # Each of these includes the queues below.
        self._allocated: _ByQueue = defaultdict(Counter)
        self._non_preemptible: _ByQueue = defaultdict(Counter)
        self._surely_non_preemptible: _ByQueue = defaultdict(Counter)
        self._maybe_non_preemptible: _ByQueue = defaultdict(Counter)
        self._queues_below: defaultdict[str, set[str]] = defaultdict(set)
        for gang in every_gang:
            self.add(gang, self._charges.of(PodSet(1, pod) for pod in gangs.live(gang.pods)))

    def add(self, gang: KaiGang, held: Resources) -> None:
        for above in quota_causes.with_ancestors(gang.group.queue, self._queues):
            if above.pool == gang.group.pool:
                self._add(above.name, gang, held)

    def is_over_quota(self, queue: KaiQueue) -> bool:
        held = self._allocated[queue.name]
        return held[GPU] > queue.quota.get(GPU, held[GPU])

    def _add(self, queue: str, gang: KaiGang, held: Resources) -> None:
        self._allocated[queue].update(held)
        self._queues_below[queue].add(gang.group.queue)
        if not gang.preemptible:
            self._non_preemptible[queue].update(held)
        if gang.surely_non_preemptible:
            self._surely_non_preemptible[queue].update(held)
        if gang.maybe_non_preemptible:
            self._maybe_non_preemptible[queue].update(held)

    def host_quotas(self, queue: KaiQueue) -> dict[str, HostQuota]:
        allocated = self._allocated[queue.name]
        return {
            name: HostQuota(queue.quota.get(name), queue.limit.get(name), allocated[name])
            for name in HOST_RESOURCES
        }

    def judged(self, submission: Submission, gang: KaiGang) -> Submission:
        """Adds the causes that lie with its queue, and what they leave in doubt."""
        whole, step = map(self._charges.of, (submission.demand.gang, submission.demand.step))
        path = quota_causes.with_ancestors(gang.group.queue, self._queues)

        def over_quota(applies: bool, used: _ByQueue) -> list[Cause]:
            queues = path if applies else []
            return [c for queue in queues for c in self._over_quota(queue, whole, step, used)]

        over_limit = [cause for queue in path for cause in self._over_limit(queue, whole, step)]
        causes = over_limit + over_quota(not gang.preemptible, self._non_preemptible)
        if mig_slices(step):
            causes = [
                replace(cause, message=cause.message + _MIG_CHARGE)
                if cause.resource == GPU
                else cause
                for cause in causes
            ]
        submission = gangs.settled(gangs.held_back(submission, causes))
        at_best = over_quota(gang.surely_non_preemptible, self._surely_non_preemptible)
        at_worst = over_quota(gang.maybe_non_preemptible, self._maybe_non_preemptible)
        if at_best != at_worst and not gangs.is_settled(over_limit + at_best):
            return gangs.held_back(submission, (), [_UNREAD_CLASSES])
        return submission

    def _over_limit(self, queue: KaiQueue, whole: Resources, step: Resources) -> Iterator[Cause]:
        return quota_causes.against_limit(
            whole=whole,
            step=step,
            limits=queue.limit,
            used=self._allocated[queue.name],
            holder=f"queue {queue.name}",
            queues=self._queues_below[queue.name],
        )

    def _over_quota(
        self, queue: KaiQueue, whole: Resources, step: Resources, used: _ByQueue
    ) -> Iterator[Cause]:
        """Work that cannot be preempted must stay within its queue's quota."""
        for cause in quota_causes.against_limit(
            whole=whole,
            step=step,
            limits=queue.quota,
            used=used[queue.name],
            holder=f"queue {queue.name}'s quota for work that cannot be preempted",
            queues=self._queues_below[queue.name],
        ):
            # Work that can be preempted gives none of this quota back when it ends.
            others = self._allocated[queue.name][cause.resource] - used[queue.name][cause.resource]
            yield replace(cause, deficit=cause.deficit + others)
