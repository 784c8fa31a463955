"""Volcano's limits and fair shares, against what its queues hold."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from gputally.model.amounts import EPSILON
from gputally.model.cluster import Phase, Submission
from gputally.model.objects import Node, Resources
from gputally.model.reasons import Cause, Reason
from gputally.model.text import quantity
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.volcano.fair_shares import Claimant, proportional
from gputally.schedulers.volcano.objects import VolcanoQueue
from gputally.schedulers.volcano.usage import ByQueue, QueueUsage
from gputally.sharing.resources import is_gpu_resource


class VolcanoQuotas:
    def __init__(
        self, queues: Mapping[str, VolcanoQueue], nodes: Sequence[Node], usage: QueueUsage
    ) -> None:
        self._queues = queues
        self._usage = usage
        self._total: Counter[str] = Counter()
        for node in nodes:
            if node.ready and not node.cordoned:
                self._total.update(node.allocatable)
        # We do not read the ConfigMap that names the scheduler's plugins. Only the capacity plugin
        # reads a declared share, so one such share is taken to mean that plugin.
        self.shares_are_declared = any(queue.deserved for queue in queues.values())
        self._deserved = self._shares(usage.requested)
        self._deserved_if_admitted = self._shares(usage.requested_if_admitted)

    def deserved(self, queue: VolcanoQueue) -> Resources:
        """Gives its share of each GPU resource that it declares or that a usable node has."""
        declared = {
            name: amount for name, amount in queue.deserved.items() if is_gpu_resource(name)
        }
        return declared | {
            name: shares.get(queue.name, 0.0)
            for name, shares in self._deserved.items()
            if is_gpu_resource(name)
        }

    def _shares(self, requests: ByQueue) -> dict[str, dict[str, float]]:
        """Returns the fair shares by resource, and then by queue."""
        return {
            resource: self._shares_of(resource, requests)
            for resource in self._total
            if is_gpu_resource(resource) or resource in ("cpu", "memory")
        }

    def _shares_of(self, resource: str, requests: ByQueue) -> dict[str, float]:
        total = self._total[resource]
        # A parent's guarantee repeats those of its children, so only the leaves are added up.
        parents = {queue.parent for queue in self._queues.values()}
        leaves = (queue for queue in self._queues.values() if queue.name not in parents)
        unguaranteed = max(0, total - sum(queue.guarantee.get(resource, 0) for queue in leaves))
        claimants = {}
        for name, queue in self._queues.items():
            guarantee = queue.guarantee.get(resource, 0)
            wanted = queue.deserved if self.shares_are_declared else requests[name]
            claimants[name] = Claimant(
                weight=queue.weight,
                request=wanted.get(resource, 0),
                guarantee=guarantee,
                ceiling=min(queue.capability.get(resource, total), unguaranteed + guarantee),
            )
        if self.shares_are_declared:
            return {
                name: max(min(claimant.request, claimant.ceiling), claimant.guarantee)
                for name, claimant in claimants.items()
            }
        with_work = self._usage.queues_with_work
        return proportional(
            total, {name: claimants[name] for name in claimants if name in with_work}
        )

    def causes(self, submission: Submission, named_queue: str) -> Iterator[Cause]:
        queue = self._queues.get(named_queue)
        if queue is None:
            yield quota_causes.queue_missing("queue", named_queue)
            return
        if queue.state != "open":
            yield quota_causes.queue_stopped("queue", queue.name, queue.state)
        over_capability = list(self._capability_causes(submission, queue))
        yield from over_capability
        # Under the capacity plugin a queue may take idle resources beyond its share.
        if not self.shares_are_declared:
            explained = {cause.resource for cause in over_capability}
            over_share = self._fair_share_causes(submission, queue)
            yield from (cause for cause in over_share if cause.resource not in explained)

    def _capability_causes(self, submission: Submission, queue: VolcanoQueue) -> Iterator[Cause]:
        usage, pending = self._usage, submission.phase is Phase.PENDING
        whole, step = map(gangs.requests_of, (submission.demand.gang, submission.demand.step))
        for above in quota_causes.with_ancestors(queue.name, self._queues):
            for cause in quota_causes.against_limit(
                whole=whole,
                step=step,
                limits=above.capability,
                used=(usage.committed if pending else usage.allocated)[above.name],
                holder=f"queue {above.name}",
                queues=usage.queues_below[above.name],
            ):
                promised = usage.promised[above.name][cause.resource] if pending else 0
                waits = cause.reason is Reason.WAITING_FOR_QUOTA
                yield _with_promised(cause, promised) if waits and promised else cause

    def _fair_share_causes(self, submission: Submission, queue: VolcanoQueue) -> Iterator[Cause]:
        step = gangs.requests_of(submission.demand.step)
        shares = self._deserved_if_admitted if submission.phase is Phase.PENDING else self._deserved
        for resource in quota_causes.gpus_first(step.keys() & shares.keys()):
            share = shares[resource].get(queue.name, 0.0)
            used = self._usage.allocated[queue.name][resource]
            # With nobody to share with, what is short is the cluster and not its share.
            if share < self._total[resource] - EPSILON and used + step[resource] > share + EPSILON:
                yield _over_share(
                    queue.name, resource, needed=step[resource], used=used, share=share
                )


def _with_promised(cause: Cause, promised: float) -> Cause:
    held = f" Admitted groups with no pod placed hold {quantity(cause.resource, promised)}."
    return replace(
        cause,
        message=cause.message + held,
        remedy=f"{cause.remedy} Delete any PodGroup that is left over.",
        numbers=cause.numbers | {"held_unplaced": promised},
    )


def _over_share(queue: str, resource: str, needed: float, used: float, share: float) -> Cause:
    return Cause(
        Reason.WAITING_FOR_QUOTA,
        f"Needs {quantity(resource, needed)}, and queue {queue} holds {quantity(resource, used)} of"
        f" its fair share, which we estimate at {quantity(resource, share)}.",
        "Wait until its own queue's work ends, other queues ask for less, or its queue's"
        " weight is raised.",
        resource,
        {"needed": needed, "available": max(0.0, share - used), "used": used, "deserved": share},
        frozenset([queue]),
    )
