"""The list of sharing modes, and what is asked of all of them together."""

from functools import lru_cache

from gputally.model.allocations import Allocation
from gputally.model.objects import Node, Pod
from gputally.sharing.mode import SchedulerMode, SharingMode
from gputally.sharing.modes import (
    dra,
    dynamic_vnpu,
    gpushare,
    hami,
    hami_ascend,
    kai,
    koordinator,
    mig,
    partition,
    replicas,
    soft_share,
    volcano,
    whole,
    xgpu,
)
from gputally.sharing.node_context import NodeContext
from gputally.sharing.registers import Register

# Where two modes know the same pod or node, the earlier one decides.
MODES: tuple[SharingMode, ...] = (
    whole.MODE,
    mig.MODE,
    partition.MODE,
    replicas.TIME_SLICING,
    replicas.MPS,
    dra.MODE,
    hami.MODE,
    volcano.MODE,
    hami_ascend.MODE,
    gpushare.MODE,
    koordinator.MODE,
    dynamic_vnpu.MODE,
    soft_share.MODE,
    kai.MODE,
    xgpu.MODE,
)
# KAI needs nothing on a node, so it can slice the cards of any node that has no register.
MODE_WITHOUT_NODE_SETUP: SchedulerMode = kai.MODE

SCHEDULER_MODES = tuple(mode for mode in MODES if isinstance(mode, SchedulerMode))

NODE_ANNOTATIONS = tuple(key for mode in SCHEDULER_MODES for key in mode.node_annotations)
# A pod with one of these has or wants a slice.
SLICE_ANNOTATIONS = frozenset(key for mode in SCHEDULER_MODES for key in mode.pod_annotations)
SIZING_ANNOTATIONS = tuple(key for mode in SCHEDULER_MODES for key in mode.sizing_annotations)
POD_ANNOTATIONS = SLICE_ANNOTATIONS.union(SIZING_ANNOTATIONS)
MEMORY_ANNOTATIONS = frozenset(key for mode in SCHEDULER_MODES for key in mode.memory_annotations)
IGNORED_KUBELET_RESOURCES = frozenset(
    resource for mode in SCHEDULER_MODES for resource in mode.ignored_kubelet_resources
)
QUOTA_ALIASES = {
    alias: resource for mode in SCHEDULER_MODES for alias, resource in mode.quota_aliases.items()
}
ENFORCED_QUOTAS = {
    key: resource for mode in SCHEDULER_MODES for key, resource in mode.enforced_quotas.items()
}
MODE_SPELLINGS = {mode.name: mode.spelling for mode in MODES if mode.spelling}

_BY_NAME = {mode.name: mode for mode in MODES}
_SCHEDULER_MODES_BY_NAME = {mode.name: mode for mode in SCHEDULER_MODES}
_BY_PLACEHOLDER_NAMESPACE = {
    namespace: mode for mode in SCHEDULER_MODES for namespace in mode.placeholder_pods
}


@lru_cache(maxsize=64)
def mode_named(name: str) -> SharingMode:
    """A newer exporter may report a mode that is not listed, of which nothing is assumed."""
    return _BY_NAME.get(name) or SharingMode(name=name, compute_mode=name)


def is_whole_card(allocation: Allocation) -> bool:
    mode = mode_named(allocation.mode)
    return mode.exclusive and not mode.partitions and allocation.share == 1


def read_register(node: Node) -> Register | None:
    for mode in SCHEDULER_MODES:
        if (cards := mode.registered_cards(node)) is not None:
            return Register(
                mode.name,
                {card.uuid or f"#{n}": card for n, card in enumerate(cards)},
                mode.vendor_of_cards(node),
            )
    return None


def slicing_mode_of_node(context: NodeContext) -> SchedulerMode:
    """The mode that keeps account of the room on each of that node's cards."""
    if context.register:
        return _SCHEDULER_MODES_BY_NAME[context.register.mode]
    return MODE_WITHOUT_NODE_SETUP


def scheduled_allocations(pod: Pod, context: NodeContext) -> list[Allocation] | None:
    """Returns None if no sharing scheduler knows the pod. Raises UnreadableAnnotationError."""
    for mode in SCHEDULER_MODES:
        if (allocations := mode.allocations(pod, context)) is not None:
            return allocations
    return None


def placeholder_mode(namespace: str, name: str) -> SchedulerMode | None:
    """The mode for which that pod reserves a card, or None if it is an ordinary pod."""
    mode = _BY_PLACEHOLDER_NAMESPACE.get(namespace)
    return mode if mode and mode.placeholder_pods[namespace] in name else None
