"""HAMi: the pod's annotation is the allocation, in MiB and percent of cores."""

import re

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import MIB, MigInstance, Reading
from gputally.model.objects import Node, Pod, Resources
from gputally.sharing import vgpu
from gputally.sharing.mode import SchedulerMode, SliceRequest, UnreadableAnnotationError
from gputally.sharing.node_context import CardShares, NodeContext
from gputally.sharing.registers import RegisteredCard, read_rows
from gputally.sharing.shares import vgpu_share
from gputally.vendors import nvidia

ANNOTATION = "hami.io/vgpu-devices-allocated"
MIG_ANNOTATION = "hami.io/vgpu-mig-allocations"
CARDS = nvidia.GPU
MEMORY = "nvidia.com/gpumem"
MEMORY_PERCENT = "nvidia.com/gpumem-percentage"
CORES = "nvidia.com/gpucores"

_REGISTER_ROW = re.compile(
    r"(?P<id>[^,]+),(?P<count>\d+),(?P<devmem>\d+),(?P<devcore>\d+),(?P<type>[^,]*),-?\d+,"
    r"(?P<health>true|false)(,\d+,(?P<mode>[^,]*))?"
)
# A 1g.10gb instance is listed as 10240 MiB and has 9984.
_SIZE_TOLERANCE = 0.1


class _MigPlacement(Struct):
    start: int = 0


class _MigEntry(Struct, rename="camel"):
    container_index: int = 0
    device_index: int = 0
    profile: str = ""
    placement: _MigPlacement | None = None
    mig_uuid: str = msgspec.field(name="migUUID", default="")


class HamiMode(SchedulerMode):
    def allocations(self, pod: Pod, context: NodeContext) -> list[Allocation] | None:
        if ANNOTATION not in pod.annotations:
            return None
        mig_entries = _mig_entries(pod)
        found = []
        for entry in vgpu.read_entries(pod, ANNOTATION, self.resources):
            holder = Holder(pod.namespace, pod.name, entry.container.name)
            for index, device in enumerate(entry.slices):
                memory = device.memory * MIB
                card_memory = vgpu.card_memory(context, device.uuid)
                allocation = Allocation(
                    holder,
                    device.uuid,
                    self.name,
                    share=vgpu_share(memory, card_memory, device.core_limit),
                    memory_limit_bytes=memory or None,
                    core_limit=device.core_limit,
                )
                if mig_entry := mig_entries.get((entry.position, index)):
                    allocation = _sized_by_mig_entry(allocation, mig_entry, context)
                elif device.is_mig:
                    allocation = _sized_by_instance_memory(allocation, context)
                found.append(allocation)
        return vgpu.held_now(pod, found)

    def registered_cards(self, node: Node) -> list[RegisteredCard] | None:
        for key in self.node_annotations:
            if text := node.annotations.get(key):
                return _read_register(text)
        return None

    def memory_units_per_card(self, context: NodeContext) -> float | None:
        size = vgpu.card_memory(context)
        return size and size / MIB

    def requested_shares(self, requests: Resources, context: NodeContext) -> list[CardShares]:
        if not requests.get(CARDS) or not self.runs_on(context):
            return []
        cores = requests.get(CORES, 0) / 100
        if requests.get(MEMORY):
            share = vgpu_share(requests[MEMORY] * MIB, vgpu.card_memory(context), cores)
        else:
            share = vgpu_share(requests.get(MEMORY_PERCENT) or 100, 100, cores)
        return [CardShares(CARDS, self.name, count=requests[CARDS], share=share)]

    def slice_request(self, pod: Pod, context: NodeContext) -> SliceRequest | None:
        requests = pod.requests
        if requests.keys().isdisjoint(self.resources):
            return None
        memory = requests.get(MEMORY, 0)
        return vgpu.slice_request(
            context,
            cards=requests.get(CARDS, 0),
            memory=memory,
            # HAMi ignores the percentage where an amount is given too.
            memory_percent=0 if memory else requests.get(MEMORY_PERCENT, 0),
            cores_percent=requests.get(CORES, 0),
        )


MODE = HamiMode(
    name="hami",
    spelling="HAMi",
    is_vgpu=True,
    resources=(CARDS, MEMORY, MEMORY_PERCENT, CORES),
    memory_resource=MEMORY,
    # Kueue is set up to multiply a slice's size by its number of cards, under these names.
    quota_aliases={"nvidia.com/total-gpumem": MEMORY, "nvidia.com/total-gpucores": CORES},
    node_annotations=("hami.io/node-nvidia-register", "4pd.io/node-nvidia-register"),
    pod_annotations=(ANNOTATION, MIG_ANNOTATION),
)


def _read_register(text: str) -> list[RegisteredCard]:
    if not text.lstrip().startswith("["):
        return read_rows(text, _REGISTER_ROW)
    try:
        return msgspec.json.decode(text, type=list[RegisteredCard])
    except (ValueError, RecursionError):
        return []


def _mig_entries(pod: Pod) -> dict[tuple[int, int], _MigEntry]:
    try:
        text = pod.annotations.get(MIG_ANNOTATION) or "[]"
        entries = msgspec.json.decode(text, type=list[_MigEntry])
    except (ValueError, RecursionError) as error:
        raise UnreadableAnnotationError(MIG_ANNOTATION, str(error)) from None
    return {(entry.container_index, entry.device_index): entry for entry in entries}


def _instances(context: NodeContext, uuid: str) -> tuple[MigInstance, ...]:
    return context.cards_by_uuid[uuid].instances if uuid in context.cards_by_uuid else ()


def _sized_by_mig_entry(held: Allocation, entry: _MigEntry, context: NodeContext) -> Allocation:
    for instance in _instances(context, held.uuid):
        same_start = entry.placement is not None and instance.placement == entry.placement.start
        if any(device.uuid == entry.mig_uuid for device in instance.devices) or (
            same_start and instance.profile == entry.profile
        ):
            return vgpu.as_mig_instance(held, context, instance)
    if profile := nvidia.find_mig_profile(entry.profile):
        card = context.register.cards.get(held.uuid) if context.register else None
        slices = nvidia.mig_slices_per_card(context.cards, card.product if card else "")
        held = replace(held, share=min(1.0, profile.slices / slices))
    return vgpu.as_mig_instance(held, context)


def _sized_by_instance_memory(held: Allocation, context: NodeContext) -> Allocation:
    """Before HAMi 2.10 the annotation gives only the instance's memory."""
    size = held.memory_limit_bytes or 0
    slices = {
        instance.slices
        for instance in _instances(context, held.uuid)
        if abs(instance.readings.get(Reading.MEMORY_TOTAL, 0) - size) < size * _SIZE_TOLERANCE
    }
    if len(slices) == 1:
        held = replace(held, share=slices.pop() / nvidia.mig_slices_per_card(context.cards))
    return vgpu.as_mig_instance(held, context)
