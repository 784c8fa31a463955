"""Volcano vGPU works as HAMi does, but counts memory in a unit that no annotation states."""

import re

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import MIB
from gputally.model.objects import Node, Pod, Resources
from gputally.sharing import vgpu
from gputally.sharing.mode import SchedulerMode
from gputally.sharing.node_context import CardShares, NodeContext
from gputally.sharing.registers import RegisteredCard, read_rows
from gputally.sharing.shares import vgpu_share
from gputally.sharing.slices import Slice, SliceNames, SliceRequest

ANNOTATION = "volcano.sh/vgpu-ids-new"
REGISTER_ANNOTATION = "volcano.sh/node-vgpu-register"
CARDS = "volcano.sh/vgpu-number"
MEMORY = "volcano.sh/vgpu-memory"
MEMORY_PERCENT = "volcano.sh/vgpu-memory-percentage"
CORES = "volcano.sh/vgpu-cores"

# A container that asks for cores alone gets no slice.
_SLICE_RESOURCES = (CARDS, MEMORY, MEMORY_PERCENT)
_NAMES = SliceNames(MEMORY, CORES, CARDS, memory_unit="units")
_REGISTER_ROW = re.compile(
    r"(?P<id>[^,]+),(?P<count>\d+),(?P<devmem>\d+),(?P<type>[^,]*),"
    r"(?P<health>true|false)(,(?P<mode>[^,]*))?"
)
_LARGEST_MEMORY_FACTOR = 1024


class VolcanoVgpuMode(SchedulerMode):
    def allocations(self, pod: Pod, context: NodeContext) -> list[Allocation] | None:
        if ANNOTATION not in pod.annotations:
            return None
        found = []
        for entry in vgpu.read_entries(pod, ANNOTATION, _SLICE_RESOURCES):
            holder = Holder(pod.namespace, pod.name, entry.container.name)
            for device in entry.slices:
                card_units = _card_units(context, device.uuid)
                unit = self.memory_unit_bytes(context, device.uuid)
                allocation = Allocation(
                    holder,
                    device.uuid,
                    self.name,
                    share=vgpu_share(device.memory, card_units, device.core_limit),
                    memory_limit_bytes=device.memory * unit if unit and device.memory else None,
                    core_limit=device.core_limit,
                )
                if device.is_mig:
                    allocation = vgpu.as_mig_instance(allocation, context)
                found.append(allocation)
        return found

    def registered_cards(self, node: Node) -> list[RegisteredCard] | None:
        text = node.annotations.get(REGISTER_ANNOTATION)
        return read_rows(text, _REGISTER_ROW) if text else None

    def runs_on(self, context: NodeContext) -> bool:
        return bool(context.node.capacity.get(CARDS))

    def memory_unit_bytes(self, context: NodeContext, uuid: str = "") -> int | None:
        """The plugin's memory factor is inferred from the card's real size."""
        physical, units = context.card_memory(uuid), _card_units(context, uuid)
        factor = round(physical / MIB / units) if physical and units else 0
        return factor * MIB if 0 < factor <= _LARGEST_MEMORY_FACTOR else None

    def requested_shares(self, requests: Resources, context: NodeContext) -> list[CardShares]:
        if not any(map(requests.get, _SLICE_RESOURCES)):
            return []
        percent = requests.get(MEMORY_PERCENT)
        card_size = 100 if percent else _card_units(context)
        memory = percent or requests.get(MEMORY) or card_size or 1
        share = vgpu_share(memory, card_size, requests.get(CORES, 0) / 100)
        return [CardShares(CARDS, self.name, count=requests.get(CARDS, 1), share=share)]

    def slice_request(self, pod: Pod, context: NodeContext) -> SliceRequest | None:
        return vgpu.slice_request(pod, context, _NAMES, _slice_of)


MODE = VolcanoVgpuMode(
    name="volcano_vgpu",
    is_vgpu=True,
    resources=(CARDS, MEMORY, MEMORY_PERCENT, CORES),
    memory_resource=MEMORY,
    node_annotations=(REGISTER_ANNOTATION,),
    pod_annotations=(ANNOTATION,),
    ignored_kubelet_resources=(MEMORY, CORES),
)


def _slice_of(requests: Resources) -> Slice | None:
    if not any(map(requests.get, _SLICE_RESOURCES)):
        return None
    return vgpu.slice_of(
        cards=requests.get(CARDS, 0),
        memory=requests.get(MEMORY, 0),
        memory_percent=requests.get(MEMORY_PERCENT, 0),
        cores_percent=requests.get(CORES, 0),
    )


def _card_units(context: NodeContext, uuid: str = "") -> int | None:
    card = context.registered_card(uuid)
    return card.memory if card else None
