"""Ascend's soft sharing: a chip is 100 units of its usual resource, and a pod has some of one."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from gputally.model.devices import MIB
from gputally.model.objects import Node, Pod, Resources
from gputally.sharing.mode import UNLIMITED
from gputally.sharing.node_context import NodeContext
from gputally.sharing.numbered_cards import CardPart, NumberedCardsMode, counted_cards
from gputally.sharing.registers import RegisteredCard
from gputally.sharing.slices import CardRoom, Slice, SliceNames
from gputally.vendors import ascend
from gputally.vendors.label_values import whole_number

# A job has these as labels, and its pods as annotations too.
MEMORY_QUOTA = "huawei.com/scheduler.softShareDev.hbmQuota"  # in MiB
POLICY = "huawei.com/scheduler.softShareDev.policy"

_UNITS = ascend.SOFT_SHARING_UNITS
_CHOSEN_CHIP = ascend.VENDOR.card_resource  # Volcano's annotation is named after the resource.


class SoftShareMode(NumberedCardsMode):
    def registered_cards(self, node: Node) -> list[RegisteredCard] | None:
        if not ascend.is_soft_shared(node):
            return None
        return counted_cards(self._chips_in(node.capacity), self._chips_in(node.allocatable))

    def units_per_card(self, resource: str, context: NodeContext) -> float | None:
        return _UNITS

    def size_of(self, requests: Resources, context: NodeContext) -> Slice | None:
        offered = {name: requests[name] for name in requests if context.node.capacity.get(name)}
        if not (chips := self._chips_in(offered)):
            return None
        cards = min(math.ceil(chips), UNLIMITED)
        return Slice(cards=cards, memory=chips / cards, cores=chips / cards)

    def slice_of(self, pod: Pod, context: NodeContext) -> Slice | None:
        wanted = super().slice_of(pod, context)
        quota = whole_number(_setting(pod, MEMORY_QUOTA))
        if wanted and quota and (chip_memory := context.card_memory()):
            return replace(wanted, memory=quota * MIB / chip_memory)
        return wanted

    def annotated_parts(self, pod: Pod, context: NodeContext) -> list[CardPart]:
        named = pod.annotations.get(ascend.CHIPS_ANNOTATION) or pod.annotations.get(_CHOSEN_CHIP)
        return self.requested_on(ascend.chip_numbers(named), pod, context) if named else []

    def largest_request(self, open_cards: Sequence[CardRoom]) -> float:
        return max((min(card.memory, card.cores) for card in open_cards), default=0.0)

    def unjudged_on(self, pod: Pod, context: NodeContext) -> tuple[str, ...]:
        unjudged = super().unjudged_on(pod, context)
        if self._chips_in(pod.requests) > 1:
            unjudged += ("whether a pod may have more than one soft-shared chip",)
        policies = {_setting(other, POLICY) for other in context.pods} - {""}
        if policies - {_setting(pod, POLICY)}:
            unjudged += ("its soft sharing policy, which must be that of the chip's other pods",)
        return unjudged

    def _chips_in(self, amounts: Resources) -> float:
        return sum(amounts.get(name, 0) for name in self.resources) / _UNITS


MODE = SoftShareMode(
    name="soft_share",
    spelling="soft sharing",
    vendor=ascend.VENDOR.name,
    is_vgpu=True,
    names=SliceNames(_CHOSEN_CHIP, _CHOSEN_CHIP),
    resources=ascend.CHIP_RESOURCES,
    pod_annotations=(ascend.CHIPS_ANNOTATION, _CHOSEN_CHIP),
    sizing_annotations=(MEMORY_QUOTA, POLICY),
    sizing_labels=(MEMORY_QUOTA, POLICY),
    sizes_waiting_pods=True,
)


def _setting(pod: Pod, key: str) -> str:
    return pod.annotations.get(key) or pod.labels.get(key, "")
