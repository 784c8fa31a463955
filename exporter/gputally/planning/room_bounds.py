"""How many pods still find room, wherever the scheduler puts those that come before them.

These bounds only count, so they serve for any number of nodes and pods.
"""

import math
from collections import Counter
from collections.abc import Sequence

from gputally.analysis.placement.assumptions import AS_NOW, Assumptions, HostRoom
from gputally.analysis.placement.gpu_request import GpuRequest
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import NodeSet, only, union
from gputally.analysis.placement.pod_fit import PodFit
from gputally.model.amounts import EPSILON
from gputally.model.objects import Resources
from gputally.planning.takers import AlikeTakers, Takers

_GPUS_ALONE = Assumptions(host_room=HostRoom.UNLIMITED)
_MOST_ON_A_NODE = 256
_EVERY_DEVICE = 64


class RoomBounds:
    def __init__(self, model: PlacementModel) -> None:
        self._model = model
        self._units: dict[GpuRequest, tuple[Resources, NodeSet]] = {}

    def units(self, gpus: GpuRequest, nodes: NodeSet) -> Resources | None:
        """The whole devices that one pod takes, by their kind.

        It is None if on any of those nodes it takes slices of cards.
        """
        if gpus not in self._units:
            requests = gpus.pod.placement.devices.requests
            devices = sum(request.count or _EVERY_DEVICE for request in requests)
            whole = gpus.pod.requests | ({"": devices} if devices else {})
            sliced = union(only(node) for node, need in enumerate(gpus.needs) if need.slices)
            self._units[gpus] = whole, sliced
        whole, sliced = self._units[gpus]
        return None if sliced & nodes else whole

    def _most_lost(self, own: GpuRequest, other: GpuRequest, nodes: NodeSet) -> float:
        """How many fewer of its own pods have GPUs once one other pod has taken some there."""
        ours, theirs = self.units(own, nodes), self.units(other, nodes)
        if ours == {} or theirs == {}:
            return 0
        if own is other:
            return 1
        if ours is None or theirs is None:
            return math.inf
        if self._model.nodes.with_dra_devices:  # Requests under two names can share devices.
            return sum(theirs.values())
        return _most_pods_lost(ours, theirs)

    def at_least(self, fit: PodFit, nodes: NodeSet, count: int, rivals: Takers) -> int:
        groups = rivals.on(nodes)
        unreached = fit.how_many(nodes & ~union(group.nodes for group in groups), AS_NOW, count)
        if unreached >= count or not groups:
            return min(count, unreached)
        own = fit.request.host.resources
        by_gpus = [self._most_lost(fit.request.gpus, g.gpus, nodes & g.nodes) for g in groups]
        lost_gpus = sum(lost * group.count for lost, group in zip(by_gpus, groups, strict=True))
        if lost_gpus == math.inf:
            # Each of their pods can spoil one node at most.
            spoiled = sum(group.count for group in groups)
            levels = ((level & nodes).bit_count() for level in fit.room_levels(AS_NOW, count))
            return min(count, max(unreached, sum(max(0, level - spoiled) for level in levels)))
        lost = sum(
            max(lost, _most_pods_lost(own, group.largest)) * group.count
            for lost, group in zip(by_gpus, groups, strict=True)
        )
        by_places = fit.how_many(nodes, AS_NOW, int(count + lost)) - lost
        by_host = self._despite_host_requests(fit, nodes, groups, count + lost_gpus) - lost_gpus
        return int(min(count, max(unreached, by_places, by_host)))

    def _despite_host_requests(
        self, fit: PodFit, nodes: NodeSet, groups: Sequence[AlikeTakers], enough: float
    ) -> int:
        """Counts the places that would keep their CPU and memory even with every rival there."""
        taken: Counter[str] = Counter()
        for group in groups:
            taken.update(group.host)
        total, resources = 0, self._model.resources
        for pods in range(1, _MOST_ON_A_NODE if not fit.nominated else 0):
            nodes &= resources.with_room(fit.request, pods, AS_NOW)
            for name, amount in fit.request.host.resources.items():
                amounts = resources.host_amounts(name, HostRoom.FREE)
                nodes &= amounts.at_least(amount * pods + taken[name] - EPSILON)
            total += nodes.bit_count()
            if not nodes or total >= enough:
                break
        return total

    def at_most(self, fit: PodFit, nodes: NodeSet, count: int, before: Takers) -> int:
        most = min(count, fit.how_many(nodes, AS_NOW, count))
        reach = nodes | union(group.nodes for group in before.on(nodes))
        for within in {nodes, reach}:
            inside = [group for group in before.on(within) if not group.nodes & ~within]
            if most and inside:
                most = min(most, self._gpu_places_left(fit, within, count, inside))
                most = min(most, self._amounts_left(fit, within, count, inside))
        return max(0, most)

    def _gpu_places_left(
        self, fit: PodFit, nodes: NodeSet, count: int, inside: Sequence[AlikeTakers]
    ) -> int:
        own = fit.request.gpus
        ours, within = self.units(own, nodes), nodes
        if ours == {}:
            return count

        def fewest_lost(other: GpuRequest) -> int:
            theirs = self.units(other, within)
            if other is own or not ours or not theirs or "" in ours:
                return int(other is own)
            return min(int(theirs.get(name, 0) / amount + EPSILON) for name, amount in ours.items())

        places = -sum(fewest_lost(group.gpus) * group.count for group in inside)
        for pods in range(1, _MOST_ON_A_NODE):
            nodes &= self._model.resources.with_room(fit.request, pods, _GPUS_ALONE)
            places += nodes.bit_count()
            if not nodes or places >= count:
                return places
        return count

    def _amounts_left(
        self, fit: PodFit, nodes: NodeSet, count: int, inside: Sequence[AlikeTakers]
    ) -> int:
        """What is free in all, less what they take, limits it however it is spread."""
        if self._model.nodes.with_dra_devices:
            return count
        most = count
        for name, amount in (self.units(fit.request.gpus, nodes) or {}).items():
            taken = sum((self.units(g.gpus, nodes) or {}).get(name, 0) * g.count for g in inside)
            free = self._model.resources.host_amounts(name, HostRoom.FREE).total(nodes)
            most = min(most, int((free - taken) / amount + EPSILON)) if name else most
        return most


def _most_pods_lost(own: Resources, other: Resources) -> int:
    shares = (other.get(name, 0) / amount - EPSILON for name, amount in own.items())
    return max(map(math.ceil, shares), default=0)
