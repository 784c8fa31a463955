"""How the cluster is imagined to differ from the present when a pod is tried on it."""

from collections.abc import Mapping
from enum import StrEnum, auto

from msgspec import Struct

from gputally.analysis.placement.node_sets import EVERY_NODE, NO_NODES, NodeSet
from gputally.model.objects import Key


class HostRoom(StrEnum):
    """How much of a node's CPU, memory and pod slots a new pod may take."""

    FREE = auto()
    WITHOUT_GPU_PODS = auto()
    EMPTY = auto()
    UNLIMITED = auto()


class Assumptions(Struct, frozen=True, kw_only=True):
    host_room: HostRoom = HostRoom.FREE
    gpus_free: bool = False
    rules_ignored: bool = False  # pod affinity, anti-affinity, topology spread and host ports
    # These nodes are uncordoned and well, and offer their withheld cards again.
    restored: NodeSet = NO_NODES
    # The part of its GPUs that each of these pods gives up. With a part of 1, the pod is gone.
    freed: Mapping[Key, float] = {}

    def has_ended(self, pod: Key) -> bool:
        return self.freed.get(pod, 0) >= 1


AS_NOW = Assumptions()
EMPTY_CLUSTER = Assumptions(
    host_room=HostRoom.EMPTY, gpus_free=True, rules_ignored=True, restored=EVERY_NODE
)
