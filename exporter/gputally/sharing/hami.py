"""HAMi: the pod's annotation is the allocation, in MiB and percent of cores."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gputally.model.allocations import Allocation, Holder, Mode
from gputally.model.devices import MIB, MigInstance, Reading
from gputally.model.objects import Pod
from gputally.sharing import mig, vgpu
from gputally.sharing.node_context import NodeContext
from gputally.sharing.shares import vgpu_share
from gputally.sharing.text import UnreadableAnnotationError

ANNOTATION = "hami.io/vgpu-devices-allocated"
MIG_ANNOTATION = "hami.io/vgpu-mig-allocations"
CARDS = "nvidia.com/gpu"
MEMORY = "nvidia.com/gpumem"
MEMORY_PERCENT = "nvidia.com/gpumem-percentage"
CORES = "nvidia.com/gpucores"

# A 1g.10gb instance is listed as 10240 MiB and has 9984.
_SIZE_TOLERANCE = 0.1


class _Placement(Struct):
    start: int = 0


class _MigEntry(Struct, rename="camel"):
    container_index: int = 0
    device_index: int = 0
    profile: str = ""
    placement: _Placement | None = None
    mig_uuid: str = msgspec.field(name="migUUID", default="")


def allocations(pod: Pod, context: NodeContext) -> list[Allocation] | None:
    if ANNOTATION not in pod.annotations:
        return None
    mig_entries = _mig_entries(pod)
    found = []
    for entry in vgpu.read_entries(pod, ANNOTATION, (CARDS, MEMORY, MEMORY_PERCENT, CORES)):
        holder = Holder(pod.namespace, pod.name, entry.container.name)
        for index, piece in enumerate(entry.slices):
            memory = piece.memory * MIB
            share = vgpu_share(memory, card_memory(context, piece.uuid), piece.core_limit)
            held = Allocation(
                holder, piece.uuid, Mode.HAMI, share, memory or None, piece.core_limit
            )
            if mig_entry := mig_entries.get((entry.position, index)):
                held = _by_mig_entry(held, mig_entry, context)
            elif piece.mig:
                held = _by_size(held, context)
            found.append(held)
    return vgpu.held_now(pod, found)


def card_memory(context: NodeContext, uuid: str = "") -> int | None:
    """The physical size if known, since the registered one may be scaled up."""
    registered = context.register.cards if context.register else {}
    card = registered.get(uuid) or next(iter(registered.values()), None)
    return context.card_memory(uuid) or (card.memory * MIB if card else None)


def _mig_entries(pod: Pod) -> dict[tuple[int, int], _MigEntry]:
    try:
        text = pod.annotations.get(MIG_ANNOTATION) or "[]"
        entries = msgspec.json.decode(text, type=list[_MigEntry])
    except (ValueError, RecursionError) as error:
        raise UnreadableAnnotationError(MIG_ANNOTATION, str(error)) from None
    return {(each.container_index, each.device_index): each for each in entries}


def _instances(context: NodeContext, uuid: str) -> tuple[MigInstance, ...]:
    return context.cards_by_uuid[uuid].instances if uuid in context.cards_by_uuid else ()


def _by_mig_entry(held: Allocation, entry: _MigEntry, context: NodeContext) -> Allocation:
    for instance in _instances(context, held.uuid):
        same_place = entry.placement is not None and instance.placement == entry.placement.start
        if any(device.uuid == entry.mig_uuid for device in instance.devices) or (
            same_place and instance.profile == entry.profile
        ):
            return vgpu.in_instance(held, context, instance)
    if profile := mig.find_profile(entry.profile):
        card = context.register.cards.get(held.uuid) if context.register else None
        slices = mig.slices_per_card(context, card.product if card else "")
        held = replace(held, share=min(1.0, profile.slices / slices))
    return vgpu.in_instance(held, context)


def _by_size(held: Allocation, context: NodeContext) -> Allocation:
    """Before 2.10 the annotation gives only the instance's memory."""
    size = held.memory_limit_bytes or 0
    slices = {
        instance.slices
        for instance in _instances(context, held.uuid)
        if abs(instance.readings.get(Reading.MEMORY_TOTAL, 0) - size) < size * _SIZE_TOLERANCE
    }
    if len(slices) == 1:
        held = replace(held, share=slices.pop() / mig.slices_per_card(context, ""))
    return vgpu.in_instance(held, context)
