"""Volcano vGPU: as HAMi, but memory is in units of a factor that no annotation states."""

from gputally.model.allocations import Allocation, Holder, Mode
from gputally.model.devices import MIB
from gputally.model.objects import Pod
from gputally.sharing import vgpu
from gputally.sharing.node_context import NodeContext
from gputally.sharing.shares import vgpu_share

ANNOTATION = "volcano.sh/vgpu-ids-new"
CARDS = "volcano.sh/vgpu-number"
MEMORY = "volcano.sh/vgpu-memory"
MEMORY_PERCENT = "volcano.sh/vgpu-memory-percentage"
CORES = "volcano.sh/vgpu-cores"


def allocations(pod: Pod, context: NodeContext) -> list[Allocation] | None:
    if ANNOTATION not in pod.annotations:
        return None
    found = []
    for entry in vgpu.read_entries(pod, ANNOTATION, (CARDS, MEMORY, MEMORY_PERCENT)):
        holder = Holder(pod.namespace, pod.name, entry.container.name)
        for piece in entry.slices:
            share = vgpu_share(piece.memory, card_units(context, piece.uuid), piece.core_limit)
            unit = unit_bytes(context, piece.uuid)
            limit = piece.memory * unit if unit and piece.memory else None
            held = Allocation(holder, piece.uuid, Mode.VOLCANO_VGPU, share, limit, piece.core_limit)
            found.append(vgpu.in_instance(held, context) if piece.mig else held)
    return found


def card_units(context: NodeContext, uuid: str = "") -> int | None:
    registered = context.register.cards if context.register else {}
    card = registered.get(uuid) or next(iter(registered.values()), None)
    return card.memory if card else None


def unit_bytes(context: NodeContext, uuid: str = "") -> int | None:
    """The memory factor, inferred from the card's real size."""
    physical, units = context.card_memory(uuid), card_units(context, uuid)
    factor = round(physical / MIB / units) if physical and units else 0
    return factor * MIB if 0 < factor <= 1024 else None
