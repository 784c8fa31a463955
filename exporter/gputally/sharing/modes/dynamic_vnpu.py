"""Ascend's dynamic vNPUs: a pod asks for AI cores, and Volcano cuts them out of one chip."""

import re
from collections.abc import Sequence

from gputally.model.amounts import EPSILON
from gputally.model.objects import Node, Pod, Resources
from gputally.sharing.mode import UNLIMITED
from gputally.sharing.node_context import NodeContext
from gputally.sharing.numbered_cards import CardPart, NumberedCardsMode, counted_cards
from gputally.sharing.registers import RegisteredCard
from gputally.sharing.slices import CardRoom, Slice, SliceNames
from gputally.vendors import ascend

CORES = ascend.AI_CORE  # The annotation with Volcano's choice has the same name.

# A chip's number, with a template if it is cut: `0-vir02`, or `0,1`.
_CHOSEN_CHIP = re.compile(r"(?P<chip>[0-9]{1,4})(-vir.*)?")


class DynamicVnpuMode(NumberedCardsMode):
    def registered_cards(self, node: Node) -> list[RegisteredCard] | None:
        if not node.capacity.get(CORES) or not (chip_cores := ascend.VENDOR.ai_cores(node)):
            return None
        healthy = node.allocatable.get(CORES, 0) / chip_cores
        return counted_cards(node.capacity[CORES] / chip_cores, healthy)

    def units_per_card(self, resource: str, context: NodeContext) -> float | None:
        return ascend.VENDOR.ai_cores(context.node)

    def size_of(self, requests: Resources, context: NodeContext) -> Slice | None:
        chip_cores = ascend.VENDOR.ai_cores(context.node)
        if not chip_cores or not requests.get(CORES):
            return None
        chips = requests[CORES] / chip_cores
        if chips.is_integer():
            return Slice(cards=int(min(chips, UNLIMITED)), memory=1, cores=1)
        return Slice(cards=1, memory=chips, cores=chips)

    def annotated_parts(self, pod: Pod, context: NodeContext) -> list[CardPart]:
        return self.requested_on(_chips(pod), pod, context) if CORES in pod.requests else []

    def largest_request(self, open_cards: Sequence[CardRoom]) -> float:
        """A pod gets either whole chips or a part of one."""
        whole_chips = sum(card.cores >= 1 - EPSILON for card in open_cards)
        return whole_chips or max((card.cores for card in open_cards), default=0.0)

    def unjudged_on(self, pod: Pod, context: NodeContext) -> tuple[str, ...]:
        unjudged = super().unjudged_on(pod, context)
        wanted = self.slice_of(pod, context)
        if wanted and wanted.cores < 1:
            return (*unjudged, "the AI CPUs, media engines and core groups of its vNPU's template")
        return unjudged


MODE = DynamicVnpuMode(
    name="dynamic_vnpu",
    spelling="dynamic vNPU",
    vendor=ascend.VENDOR.name,
    is_vgpu=True,
    names=SliceNames(CORES, CORES),
    resources=(CORES,),
    pod_annotations=(CORES, ascend.CHIPS_ANNOTATION),
)


def _chips(pod: Pod) -> list[int]:
    chosen = map(_CHOSEN_CHIP.fullmatch, pod.annotations.get(CORES, "").split(","))
    numbers = [int(match["chip"]) for match in chosen if match]
    return numbers or ascend.chip_numbers(pod.annotations.get(ascend.CHIPS_ANNOTATION, ""))
