"""Chooses the waiting work that a plan leads through its queue, where too much waits to lead all.

Work whose quota and nodes no change bears on keeps the answer that `why` has for it. If nothing
holds such work back, the plan calls it uncertain, and counts on none of the room that it may take.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

from msgspec import Struct

from gputally.analysis.placement.assumptions import AS_NOW
from gputally.analysis.placement.node_sets import only, union
from gputally.analysis.waiting.waits import Wait
from gputally.model.grouping import group_by
from gputally.planning.changed_cluster import ChangedCluster
from gputally.planning.draft import Draft, places_its_pods, quota_groups
from gputally.planning.takers import Taker
from gputally.schedulers.gangs import size_of
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS

_MOST_LED_WITHOUT_NEED = 500


class Bystander(Struct, frozen=True):
    wait: Wait
    takers: Sequence[Taker]  # its pods that could take room. With none, it waits as before.


class Scope(Struct, frozen=True):
    led: Sequence[Wait]
    bystanders: Sequence[Bystander] = ()


def scope_of(draft: Draft, changed: ChangedCluster, every: Sequence[Wait]) -> Scope:
    gone = draft.touched | draft.removed
    waits = [wait for wait in every if wait.submission.workload not in gone] if gone else every
    return (
        Scope(waits) if len(waits) <= _MOST_LED_WITHOUT_NEED else _Chooser(draft, changed).of(waits)
    )


class _Chooser:
    def __init__(self, draft: Draft, changed: ChangedCluster) -> None:
        self._draft, self._changed, self._nodes = draft, changed, changed.facts.model.nodes
        queues = [queue for schedule in draft.cluster.schedules for queue in schedule.queues]
        # Work of one group is led together or not at all.
        self._group = quota_groups(draft.cluster)
        self._limited = {quota.key[0] for quota in changed.inputs.view.items(RESOURCE_QUOTAS)}
        self._selected = cache(self._nodes.selected)
        # A drained node takes only pods that tolerate the cordon.
        drained = union(only(self._nodes.numbers[name]) for name in draft.drained)
        available = self._nodes.available
        self._opened = cache(
            lambda tolerations: changed.changed_nodes & (available(tolerations) | ~drained)
        )
        # Their work can come by other nodes, or by quota, in ways that `why` does not show.
        self._always_led = {
            *(queue.id for queue in queues if len({quota.flavor for quota in queue.quotas}) > 1),
            *draft.preempting_queues(changed.inputs.view),
        }

    @cached_property
    def _lowest_priority(self) -> float:
        return min((node.context.lowest_priority for node in self._nodes.ledgers), default=0)

    def of(self, waits: Sequence[Wait]) -> Scope:
        draft, by_queue = self._draft, group_by(waits, lambda wait: wait.submission.queue)
        records = Counter(wait.submission.workload for wait in waits)
        several = {workload for workload, count in records.items() if count > 1}
        touched = (own for one in self._changed.touched for own in one.submissions if own.waiting)
        queues = {*draft.relieved, *(own.queue for own in touched)}
        queues |= self._always_led & by_queue.keys()
        queues |= {
            queue
            for queue, own in by_queue.items()
            if queue in queues
            or (several and any(wait.submission.workload in several for wait in own))
            or any(map(self._is_concerned, own))
        }
        needed = set(map(self._group, queues))
        led: list[Wait] = []
        bystanders: list[Bystander] = []
        groups = group_by(by_queue, self._group)
        for group in sorted(groups, key=lambda group: group not in needed):
            own = [wait for queue in groups[group] for wait in by_queue[queue]]
            if group in needed or len(led) + len(own) <= _MOST_LED_WITHOUT_NEED:
                led += own
            else:
                bystanders += (Bystander(wait, self._takers(wait)) for wait in own)
        return Scope(led, bystanders)

    def _is_concerned(self, wait: Wait) -> bool:
        submission, step = wait.submission, wait.diagnosis.step
        if submission.workload.namespace in self._limited:
            return True
        if len(step) != len(submission.demand.wanted):
            return True
        for fit, _ in step:
            placement = fit.pod.placement
            if fit.has_rules or fit.claims or fit.nominated or fit.pod.nominated_node:
                return True
            if self._selected(placement.terms) & self._opened(placement.tolerations):
                return True
        priorities = self._changed.inputs.priorities
        return any(
            (pod.priority or priorities.of_class(pod.placement.priority_class, 0))
            > self._lowest_priority
            for pod in (pods.template for pods in submission.demand.wanted)
        )

    def _takers(self, wait: Wait) -> list[Taker]:
        submission = wait.submission
        # Added nodes can raise a queue's share of the cluster.
        may_get_more = bool(self._draft.copies) and places_its_pods(submission.queue.scheduler)
        is_held = bool(submission.causes) and wait.certain and not may_get_more
        if is_held and (submission.pending or size_of(submission.demand.wanted) == 1):
            return []
        fits = [(fit, nodes) for fit, _ in wait.diagnosis.step if (nodes := fit.feasible(AS_NOW))]
        # Which of its pods have which shape does not matter, since this is only a limit.
        pods = size_of(submission.demand.wanted) if fits else 0
        return [
            Taker(fit, submission.demand.wanted[0].template, pods, nodes) for fit, nodes in fits
        ]
