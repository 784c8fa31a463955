"""Huawei CCE xGPU: limits are in the pod's resources, and only a process shows the card."""

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import MIB
from gputally.model.objects import Pod, Resources
from gputally.sharing import vgpu
from gputally.sharing.mode import SchedulerMode
from gputally.sharing.node_context import NodeContext
from gputally.sharing.shares import vgpu_share
from gputally.vendors import nvidia

MEMORY = "volcano.sh/gpu-mem.128Mi"
CORES = "volcano.sh/gpu-core.percentage"
CARDS_LABEL = "volcano.sh/gpu-num"

_UNIT_BYTES = 128 * MIB
_MOST_MEMORY_UNITS = 10**9


class XgpuMode(SchedulerMode):
    def allocations(self, pod: Pod, context: NodeContext) -> list[Allocation] | None:
        containers = [
            container
            for container in pod.containers
            if container.requests.get(MEMORY) or _fraction(container.requests)
        ]
        if not containers:
            return None
        count = vgpu.card_count(pod.labels, CARDS_LABEL)
        found = []
        for container in containers:
            holder = Holder(pod.namespace, pod.name, container.name)
            for uuid in vgpu.padded_uuids(context.cards_used_by(holder), count):
                card_memory = context.card_memory(uuid)
                found.append(
                    _allocation(
                        holder, uuid, container.requests, cards=count, card_memory=card_memory
                    )
                )
        return vgpu.held_now(pod, found)

    def runs_on(self, context: NodeContext) -> bool:
        return bool(context.node.capacity.get(MEMORY))

    def memory_units_per_card(self, context: NodeContext) -> float | None:
        size = vgpu.card_memory(context)
        return size and size / _UNIT_BYTES

    def unjudged(self, pod: Pod) -> tuple[str, ...]:
        if MEMORY in pod.requests or _fraction(pod.requests) > 0:
            return ("the room on each xGPU card",)
        return ()


MODE = XgpuMode(
    name="xgpu",
    spelling="xGPU",
    is_vgpu=True,
    resources=(MEMORY, CORES),
    memory_resource=MEMORY,
    sizing_labels=(CARDS_LABEL,),
    sizes_waiting_pods=True,
    cardless_kubelet_resources=(MEMORY, CORES),
    resource_prefixes=("volcano.sh/gpu-",),
    slots_per_card=20,
)


def _fraction(requests: Resources) -> float:
    """CCE also lets a container ask for a decimal part of one card."""
    amount = requests.get(nvidia.GPU, 0)
    return amount if amount < 1 else 0


def _allocation(
    holder: Holder, uuid: str, requests: Resources, *, cards: int, card_memory: int | None
) -> Allocation:
    if fraction := _fraction(requests):
        limit = int(card_memory * fraction // _UNIT_BYTES) * _UNIT_BYTES if card_memory else None
        return Allocation(holder, uuid, MODE.name, share=fraction, memory_limit_bytes=limit)
    # The requests are totals, which are divided equally among the container's cards.
    memory = int(min(requests[MEMORY], _MOST_MEMORY_UNITS) * _UNIT_BYTES / cards)
    cores = min(1.0, requests.get(CORES, 0) / 100 / cards) or None
    share = vgpu_share(memory, card_memory, cores)
    return Allocation(
        holder, uuid, MODE.name, share=share, memory_limit_bytes=memory, core_limit=cores
    )
