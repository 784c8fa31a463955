"""The modes in which a scheduler, and not the kubelet, says what a pod holds."""

from gputally.model.allocations import Allocation
from gputally.model.objects import Pod
from gputally.sharing import hami, kai, volcano, xgpu
from gputally.sharing.node_context import NodeContext

POD_ANNOTATIONS = frozenset(
    {
        hami.ANNOTATION,
        hami.MIG_ANNOTATION,
        volcano.ANNOTATION,
        kai.FRACTION,
        kai.MEMORY,
        kai.DEVICES,
        kai.CONTAINER,
        kai.RECEIVED,
        kai.RESERVED_CARD,
    }
)


def scheduled_allocations(pod: Pod, context: NodeContext) -> list[Allocation] | None:
    """None if no sharing scheduler knows the pod. Raises UnreadableAnnotationError."""
    for mode in (hami.allocations, volcano.allocations, kai.allocations, xgpu.allocations):
        if (found := mode(pod, context)) is not None:
            return found
    return None
