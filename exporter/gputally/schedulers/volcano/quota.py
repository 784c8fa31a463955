"""Volcano's limits and fair shares, against what its queues hold."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from gputally.model.amounts import EPSILON
from gputally.model.cluster import Phase, Submission
from gputally.model.objects import Key, Node, Pod, Resources
from gputally.model.reasons import Cause, Reason
from gputally.model.text import quantity
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.volcano.fair_shares import Claimant, proportional
from gputally.schedulers.volcano.objects import VolcanoQueue
from gputally.sharing.resources import is_gpu_resource

Totals = defaultdict[str, Counter[str]]  # by queue


class Quotas:
    def __init__(
        self,
        queues: Mapping[str, VolcanoQueue],
        nodes: Sequence[Node],
        pods: Mapping[str, Sequence[Pod]],
        pods_of: Mapping[Key | None, Sequence[Pod]],
        submissions: Sequence[Submission],
    ) -> None:
        self._queues = queues
        self._total: Counter[str] = Counter()
        for node in nodes:
            self._total.update(node.allocatable if node.ready and not node.cordoned else {})
        # A capability covers the queues below it too.
        self._allocated: Totals = defaultdict(Counter)
        self._promised: Totals = defaultdict(Counter)
        self._below: defaultdict[str, set[str]] = defaultdict(set)
        requested: Totals = defaultdict(Counter)
        for name in queues:
            live = [pod for pod in pods.get(name, ()) if not pod.terminating]
            requested[name].update(gangs.requests_of(gangs.as_sets(live)))
            held = gangs.requests_of(gangs.as_sets(gangs.placed(live)))
            for above in quota_causes.lineage(name, queues):
                self._allocated[above.name].update(held)
                self._below[above.name].add(name)
        hoped: Totals = defaultdict(
            Counter, {name: each.copy() for name, each in requested.items()}
        )
        for each in submissions:
            if each.phase is Phase.PENDING:
                made = gangs.requests_of(gangs.as_sets(gangs.unplaced(pods_of.get(each.key, ()))))
                unmade = Counter(gangs.requests_of(each.demand.step)) - Counter(made)
                hoped[each.queue.name].update(unmade)
            elif each.phase is Phase.ADMITTED and not each.placed_pods:
                for above in quota_causes.lineage(each.queue.name, queues):
                    self._promised[above.name].update(gangs.requests_of(each.reserved))
        self._committed = {n: self._allocated[n] + self._promised[n] for n in queues}
        self._with_work = {e.queue.name for e in submissions if e.phase is not Phase.FINISHED}
        # The scheduler's ConfigMap names the plugin; only `capacity` reads a declared share.
        self.declared = any(each.deserved for each in queues.values())
        self._deserved = self._shares(requested)
        self._deserved_if_admitted = self._shares(hoped)

    def deserved(self, queue: VolcanoQueue) -> Resources:
        """Of GPU resources. Empty where no usable node has any, and none is declared."""
        declared = {name: n for name, n in queue.deserved.items() if is_gpu_resource(name)}
        return declared | {
            name: shares.get(queue.name, 0.0)
            for name, shares in self._deserved.items()
            if is_gpu_resource(name)
        }

    def _shares(self, requests: Totals) -> dict[str, dict[str, float]]:
        """By resource, then by queue."""
        shares = {}
        # A parent's guarantee is that of its children over again.
        parents = {each.parent for each in self._queues.values()}
        leaves = [each for each in self._queues.values() if each.name not in parents]
        for name, total in self._total.items():
            if not (is_gpu_resource(name) or name in ("cpu", "memory")):
                continue
            spare = total - sum(each.guarantee.get(name, 0) for each in leaves)
            claimants = {}
            for queue in self._queues.values():
                floor = queue.guarantee.get(name, 0)
                ceiling = min(queue.capability.get(name, total), max(0, spare) + floor)
                wants = queue.deserved.get(name, 0) if self.declared else requests[queue.name][name]
                claimants[queue.name] = Claimant(queue.weight, wants, floor, ceiling)
            if self.declared:
                shares[name] = {
                    queue: max(min(each.request, each.ceiling), each.guarantee)
                    for queue, each in claimants.items()
                }
            else:
                working = {
                    queue: claimants[queue] for queue in claimants if queue in self._with_work
                }
                shares[name] = proportional(total, working)
        return shares

    def causes(self, submission: Submission, named_queue: str) -> Iterator[Cause]:
        pending = submission.phase is Phase.PENDING
        queue = self._queues.get(named_queue)
        if queue is None:
            yield quota_causes.queue_missing("queue", named_queue)
            return
        if queue.state != "open":
            yield quota_causes.queue_stopped("queue", queue.name, queue.state)
        whole, step = map(gangs.requests_of, (submission.demand.gang, submission.demand.step))
        limited = set()
        for above in quota_causes.lineage(queue.name, self._queues):
            used = (self._committed if pending else self._allocated)[above.name]
            holder = f"queue {above.name}"
            below = self._below[above.name]
            for cause in quota_causes.against_limit(
                whole, step, above.capability, used, holder, below
            ):
                limited.add(cause.resource)
                promised = self._promised[above.name][cause.resource] if pending else 0
                short = cause.reason is Reason.WAITING_FOR_QUOTA
                yield _with_promised(cause, promised) if short and promised else cause
        shares = self._deserved_if_admitted if pending else self._deserved
        # Under the capacity plugin a queue may take idle resources beyond its share.
        for name in (
            () if self.declared else quota_causes.gpus_first(step.keys() & shares.keys() - limited)
        ):
            share, used_now = shares[name].get(queue.name, 0.0), self._allocated[queue.name][name]
            # With nobody to share with, what is short is the cluster and not its share.
            if share < self._total[name] - EPSILON and (used_now + step[name] > share + EPSILON):
                yield _over_share(queue.name, name, step[name], used_now, share)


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
        "It can start when its own queue's work ends, other queues ask for less, or its queue's"
        " weight is raised.",
        resource,
        {"needed": needed, "available": max(0.0, share - used), "used": used, "deserved": share},
        frozenset([queue]),
    )
