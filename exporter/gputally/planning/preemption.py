"""Whether work that finds no room or quota could evict other work. Whom it evicts is not judged."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from gputally.analysis.placement.assumptions import AS_NOW, EMPTY_CLUSTER, Assumptions
from gputally.analysis.placement.gpu_request import GpuRequest
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import NodeAmounts, NodeSet, has, members, only, union
from gputally.analysis.placement.resource_fit import NodeRoom
from gputally.model.cluster import Schedule
from gputally.model.grouping import group_by
from gputally.model.objects import Key
from gputally.model.reasons import Reason
from gputally.planning.contest import Contender
from gputally.planning.takers import Taker, Takers
from gputally.schedulers.planning import QueueRules


class Victims:
    """Pods that could be evicted, and the room that each node would then have."""

    def __init__(
        self, model: PlacementModel, nodes: NodeSet, pods_on: Callable[[int], Sequence[Key]]
    ) -> None:
        self._model, self.nodes, self.pods_on = model, nodes, pods_on
        self._rooms: dict[int, NodeRoom] = {}
        self._with_gpus: dict[GpuRequest, NodeSet] = {}

    def _room(self, node: int) -> NodeRoom:
        if node not in self._rooms:
            freed = dict.fromkeys(self.pods_on(node), 1.0)
            self._rooms[node] = self._model.resources.room(node, AS_NOW, freed)
        return self._rooms[node]

    def gains(self, own: Taker, crowded: NodeSet) -> Iterator[tuple[int, int]]:
        """Each node on which their eviction could make room for it, and for how many more pods."""
        fit, request = own.fit, own.fit.request
        nodes = self.nodes & fit.matching & fit.available & fit.with_room(EMPTY_CLUSTER)
        if not nodes or fit.pod.placement.gates:
            return
        if request.gpus not in self._with_gpus:
            having = (n for n in members(self.nodes) if self._room(n).has_gpus_for(request))
            self._with_gpus[request.gpus] = union(map(only, having))
        allowed = fit.allowed(AS_NOW)
        for node in members(nodes & self._with_gpus[request.gpus]):
            after, now = self._room(node).how_many(request), 0
            if has(allowed, node):
                now = fit.room(node, AS_NOW).how_many(request)
                # Other starts can take CPU that the victims would give back.
                now -= has(crowded, node) and now > 1
            elif not has(
                fit.allowed(Assumptions(freed=dict.fromkeys(self.pods_on(node), 1))), node
            ):
                continue
            if after > now:
                yield node, after - now


def victims_among(model: PlacementModel, pods: Collection[Key]) -> Victims:
    nodes = {pod.key: model.nodes.numbers[pod.node] for pod in map(model.bound.find, pods) if pod}
    on_node = group_by(nodes, nodes.__getitem__)
    return Victims(model, union(map(only, on_node)), on_node.__getitem__)


class Preemption:
    def __init__(
        self,
        model: PlacementModel,
        rules_of: Callable[[str], QueueRules | None],
        schedules: Sequence[Schedule],
    ) -> None:
        self._model, self._rules_of, self._schedules = model, rules_of, schedules
        self._known: dict[Hashable, Victims] = {}

    @cached_property
    def _negated_lowest_priority(self) -> NodeAmounts:
        return NodeAmounts(-ledger.context.lowest_priority for ledger in self._model.nodes.ledgers)

    @cached_property
    def _pods_of_record(self) -> Mapping[Key | None, list[tuple[Key, Key | None]]]:
        every = (one.members.items() for one in self._schedules)
        pairs = ((pod, member.submission) for own in every for pod, member in own)
        return group_by(pairs, lambda pair: pair[1])

    def _below(self, priority: int) -> Victims:
        ledgers = self._model.nodes.ledgers

        def pods_on(node: int) -> list[Key]:
            return [pod.key for pod in ledgers[node].context.pods if pod.priority < priority]

        if priority not in self._known:
            nodes = self._negated_lowest_priority.at_least(1 - priority)
            self._known[priority] = Victims(self._model, nodes, pods_on)
        return self._known[priority]

    def _of_its_scheduler(self, contender: Contender, in_its_queue: bool) -> Victims:
        submission, rules = contender.submission, self._rules_of(contender.counted_by)
        if (key := (submission.queue, submission.priority, in_its_queue)) not in self._known:
            pods = rules.victims(submission, in_its_queue) if rules else ()
            self._known[key] = victims_among(self._model, pods)
        return self._known[key]

    def for_quota(self, contender: Contender) -> list[Key]:
        standing = contender.standing
        if standing.victims:
            return [pod for key in standing.victims for pod, _ in self._pods_of_record[key]] or [
                *standing.victims
            ]
        only_waits = all(cause.reason is Reason.WAITING_FOR_QUOTA for cause in standing.causes)
        if not (contender.may_preempt and only_waits):
            return []
        victims = self._of_its_scheduler(contender, in_its_queue=True)
        return [pod for node in members(victims.nodes) for pod in victims.pods_on(node)]

    def for_room(
        self, contender: Contender, found: Sequence[Taker], before: Takers
    ) -> tuple[tuple[Taker, ...], list[Key]] | None:
        """`found` is what has room without evictions. Gives what may have with them, and whose."""
        if not contender.may_preempt:
            return None
        takers, evicted = [], list[Key]()
        for own, without in zip(contender.wanted, found, strict=True):
            if contender.counted_by:
                victims = self._of_its_scheduler(contender, in_its_queue=False)
            elif own.pod.placement.preempts:
                victims = self._below(own.pod.priority)
            else:
                return None
            crowded = union(group.nodes for group in before.on(victims.nodes))
            count = without.count
            for node, gain in victims.gains(own, crowded) if count < own.count else ():
                evicted += victims.pods_on(node)
                if (count := count + gain) >= own.count:
                    break
            if contender.whole and count < own.count:
                return None
            reach = victims.nodes & own.fit.matching if count > without.count else 0
            takers.append(replace(own, count=min(count, own.count), nodes=without.nodes | reach))
        return (tuple(taker for taker in takers if taker.count), evicted) if evicted else None
