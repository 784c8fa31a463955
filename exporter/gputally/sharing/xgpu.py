"""Huawei CCE xGPU: limits are in the pod's resources, and only a process shows the card."""

from gputally.model.allocations import Allocation, Holder, Mode
from gputally.model.devices import MIB
from gputally.model.objects import Container, Pod
from gputally.sharing import vgpu
from gputally.sharing.node_context import NodeContext
from gputally.sharing.shares import vgpu_share
from gputally.sharing.text import UnreadableAnnotationError, whole_number

MEMORY = "volcano.sh/gpu-mem.128Mi"
CORES = "volcano.sh/gpu-core.percentage"
CARDS_LABEL = "volcano.sh/gpu-num"
UNIT_BYTES = 128 * MIB

_MAX_CARDS = 64


def allocations(pod: Pod, context: NodeContext) -> list[Allocation] | None:
    asking = [each for each in pod.containers if each.requests.get(MEMORY) or _fraction(each)]
    if not asking:
        return None
    count = whole_number(pod.labels.get(CARDS_LABEL, "1"))
    if not count or count > _MAX_CARDS:
        raise UnreadableAnnotationError(CARDS_LABEL, "it is not a number of cards")
    found = []
    for container in asking:
        holder = Holder(pod.namespace, pod.name, container.name)
        cards = context.seen_on(holder)
        if len(cards) > count:
            cards = []
        for uuid in cards + [""] * (count - len(cards)):
            found.append(_slice(holder, container, uuid, count, context))
    return vgpu.held_now(pod, found)


def _fraction(container: Container) -> float:
    amount = container.requests.get("nvidia.com/gpu", 0)
    return amount if amount < 1 else 0


def _slice(
    holder: Holder, container: Container, uuid: str, count: int, context: NodeContext
) -> Allocation:
    size = context.card_memory(uuid)
    if fraction := _fraction(container):
        limit = int(size * fraction // UNIT_BYTES) * UNIT_BYTES if size else None
        return Allocation(holder, uuid, Mode.XGPU, fraction, limit)
    memory = int(min(container.requests[MEMORY], 10**9) * UNIT_BYTES / count)
    cores = min(1.0, container.requests.get(CORES, 0) / 100 / count) or None
    return Allocation(holder, uuid, Mode.XGPU, vgpu_share(memory, size, cores), memory, cores)
