"""Pods that a plan starts, each with the nodes among which its scheduler will choose."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from gputally.analysis.placement.gpu_request import GpuRequest
from gputally.analysis.placement.node_sets import NodeSet
from gputally.analysis.placement.pod_fit import PodFit
from gputally.model.objects import Pod, Resources


class Taker(Struct, frozen=True, eq=False):
    """So many pods of one shape, each of which goes to one of those nodes."""

    fit: PodFit
    pod: Pod  # It has its own name and labels, while a fit can stand for many pods.
    count: int
    nodes: NodeSet


class AlikeTakers:
    """Those that ask for the same GPUs of the same nodes. Thousands are then counted at once."""

    def __init__(self, nodes: NodeSet, gpus: GpuRequest) -> None:
        self.nodes, self.gpus = nodes, gpus
        self.members: dict[Taker, None] = {}
        self.count = 0
        self.host: Resources = defaultdict(float)  # the sum of their other requests
        self.largest: Resources = defaultdict(float)  # none of them asks for more


class Takers:
    def __init__(self) -> None:
        self._groups: dict[tuple[NodeSet, GpuRequest], AlikeTakers] = {}
        self.with_anti_affinity: dict[Taker, None] = {}

    def __iter__(self) -> Iterator[Taker]:
        return (taker for group in self._groups.values() for taker in group.members)

    def on(self, nodes: NodeSet) -> list[AlikeTakers]:
        """Those that may go to any of these nodes."""
        return [group for group in self._groups.values() if group.nodes & nodes]

    def add(self, taker: Taker, sign: int) -> None:
        key = (taker.nodes, taker.fit.request.gpus)
        group = self._groups.get(key) or self._groups.setdefault(key, AlikeTakers(*key))
        group.count += taker.count * sign
        for name, amount in taker.fit.request.host.resources.items():
            group.host[name] += amount * taker.count * sign
            group.largest[name] = max(group.largest[name], amount)
        if sign > 0:
            group.members[taker] = None
            if taker.pod.placement.pod_anti_affinity:
                self.with_anti_affinity[taker] = None
            return
        del group.members[taker]
        self.with_anti_affinity.pop(taker, None)
        if not group.members:
            del self._groups[key]
