"""Which pods would have to end, or how much less a pod would have to ask, for it to fit a node."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from gputally.analysis.placement.assumptions import AS_NOW, Assumptions, HostRoom
from gputally.analysis.placement.gang_packing import Part, Placed
from gputally.analysis.placement.node_sets import NodeSet, has, members
from gputally.analysis.placement.pod_fit import PodFit
from gputally.analysis.placement.resource_fit import NodeRoom
from gputally.analysis.waiting.blockers import ClusterFacts
from gputally.model.amounts import EPSILON
from gputally.model.cluster import WorkloadId
from gputally.model.fleet import State
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod, Resources

# The pods of these owners come straight back to the same node.
_TIED_TO_THEIR_NODE = ("DaemonSet", "Node")
_SPARE = (State.FREE, State.STRANDED, State.IDLE)
# The smallest amount that it makes sense to ask for. Other resources come in whole units.
_STEPS = {"cpu": 0.1, "memory": 2**20, "ephemeral-storage": 2**20}


class RoomMaker:
    def __init__(self, facts: ClusterFacts, workload: WorkloadId) -> None:
        self._facts, self._workload = facts, workload
        self._ledgers = facts.model.nodes.ledgers
        self._spare: dict[int, float] = {}

    def _can_end(self, pod: Pod) -> bool:
        """Ending the waiting workload's own pods would only move its wait to them."""
        is_tied = pod.owner is not None and pod.owner.kind in _TIED_TO_THEIR_NODE
        return pod.terminating or not (is_tied or self._facts.workloads[pod.key] == self._workload)

    def most_promising_first(self, fit: PodFit, nodes: NodeSet, relaxed: Assumptions) -> list[int]:
        """Nodes that already pass more filters come first, then those with the least real work."""
        unrelaxed = Assumptions(restored=relaxed.restored)
        allowed, with_room = fit.allowed(unrelaxed), fit.with_room(unrelaxed)
        with_gpus = fit.with_room(replace(AS_NOW, host_room=HostRoom.UNLIMITED))
        nominated = fit.pod.nominated_node

        def promise(node: int) -> tuple[float, ...]:
            is_nominated = bool(nominated) and self._ledgers[node].name == nominated
            passes = has(allowed, node), has(with_room, node), has(with_gpus, node)
            return is_nominated, *passes, self._spare_gpus(node)

        return sorted(members(nodes), key=promise, reverse=True)

    def _spare_gpus(self, node: int) -> float:
        if node not in self._spare:
            ledger = self._ledgers[node]
            leaving = {pod.key for pod in ledger.pods.values() if pod.terminating}
            spare = (e.gpus for e in ledger.entries if e.state in _SPARE or e.pod in leaving)
            self._spare[node] = sum(spare)
        return self._spare[node]

    def conflicting_pods(
        self, step: Sequence[Part], nodes: NodeSet, assumed: Assumptions
    ) -> list[Key]:
        """The pods whose ports or anti-affinity, or ours to them, close any of those nodes."""
        bound = self._facts.model.bound
        checks = (fit.rule_check(assumed) for fit, _ in step if fit.has_rules)
        conflicts = (by_pod for check in checks for by_pod in check.conflicts.values())
        pods = (pod for by_pod in conflicts for pod, closed in by_pod.items() if closed & nodes)
        return [pod for pod in pods if self._can_end(bound.by_key[pod])]

    def pods_in_the_way(self, packing: Sequence[Placed], assumed: Assumptions) -> list[Key]:
        fits = {placed.fit for placed in packing if placed.fit.pod.placement.pod_affinity}
        companions = {pod for fit in fits for pod in fit.rule_check(assumed).companions}
        by_node = group_by(packing, lambda placed: placed.node)
        return [
            pod
            for node, placed in by_node.items()
            for pod in self._in_the_way_on(node, placed, assumed, companions)
        ]

    def _in_the_way_on(
        self, node: int, packing: Sequence[Placed], assumed: Assumptions, companions: set[Key]
    ) -> list[Key]:
        """Starts from all that could end, and spares each that it can, the dearest first."""

        def has_room(ended: Sequence[Key]) -> bool:
            freed = {**assumed.freed, **dict.fromkeys(ended, 1.0)}
            room = packing[0].fit.room(node, replace(assumed, freed=freed))
            for placed in packing:
                if room.how_many(placed.fit.request) < placed.count:
                    return False
                room = room.after(placed.fit.request, placed.count)
            return True

        entries = group_by(self._ledgers[node].entries, lambda entry: entry.pod)

        def worth(pod: Pod) -> tuple[float, ...]:
            busy = sum(entry.gpus for entry in entries[pod.key] if entry.state is not State.IDLE)
            is_idle = bool(entries[pod.key]) and (not busy or pod.life.fault is not None)
            return pod.key in companions, not pod.terminating, not is_idle, pod.priority, busy

        if has_room(()):
            return []
        pods = (*self._ledgers[node].context.pods, *packing[0].fit.nominated.get(node, ()))
        ended = [pod.key for pod in sorted(filter(self._can_end, pods), key=worth, reverse=True)]
        for spared in ended if has_room(ended) else ():
            if has_room(fewer := [pod for pod in ended if pod != spared]):
                ended = fewer
        return ended


def lowered_requests(fit: PodFit, rooms: Sequence[tuple[NodeRoom, int]]) -> Resources:
    """The largest requests with which so many such pods fit each room. Empty if none is left."""
    totals: Resources = {}
    for room, count in rooms:
        free = room.gpus.resources | (room.host.resources if room.host else {})
        gpus = fit.request.gpus.on(room.node).resources
        for name, asked in (gpus | fit.request.host.resources).items():
            share = (room.gpus.resources if name in gpus else free).get(name, 0) / count
            if name != "pods" and share < totals.get(name, asked) - EPSILON:
                step = _STEPS.get(name, 1)
                totals[name] = round(math.floor(share / step + EPSILON) * step, 3)
    overhead = fit.pod.overhead
    return totals if all(amount > overhead.get(name, 0) for name, amount in totals.items()) else {}
