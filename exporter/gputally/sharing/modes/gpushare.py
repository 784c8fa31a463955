"""Aliyun's gpushare: a pod has some memory of one card, in a unit that no object states."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from gputally.model.allocations import Holder
from gputally.model.devices import MIB
from gputally.model.objects import Node, Pod, Resources, Role
from gputally.sharing.mode import UnreadableAnnotationError
from gputally.sharing.node_context import NodeContext
from gputally.sharing.numbered_cards import CardPart, NumberedCardsMode, counted_cards
from gputally.sharing.registers import RegisteredCard
from gputally.sharing.slices import CardRoom, Slice, SliceNames, SliceRequest
from gputally.vendors.label_values import whole_number

MEMORY = "aliyun.com/gpu-mem"
COUNT = "aliyun.com/gpu-count"
CARD_INDEX = "ALIYUN_COM_GPU_MEM_IDX"
POD_MEMORY = "ALIYUN_COM_GPU_MEM_POD"
CARD_MEMORY = "ALIYUN_COM_GPU_MEM_DEV"
BY_CONTAINER = "scheduler.framework.gpushare.allocation"

_NAME_LABEL = "aliyun.accelerator/nvidia_name"
_COUNT_LABEL = "aliyun.accelerator/nvidia_count"
# No card has this many GiB or fewer MiB, so a card's size shows the unit.
_SMALLEST_CARD_IN_MIB = 1024


class GpushareMode(NumberedCardsMode):
    def registered_cards(self, node: Node) -> list[RegisteredCard] | None:
        if not node.capacity.get(MEMORY):
            return None
        count = node.capacity.get(COUNT) or whole_number(node.labels.get(_COUNT_LABEL, ""))
        if not count or not (size := node.capacity[MEMORY] // count):
            return []
        healthy = node.allocatable.get(MEMORY, 0) // size
        return counted_cards(count, healthy, memory=size, product=node.labels.get(_NAME_LABEL, ""))

    def memory_unit_bytes(self, context: NodeContext, uuid: str = "") -> int | None:
        size = self.memory_units_per_card(context)
        return _unit_bytes(size) if size else None

    def size_of(self, requests: Resources, context: NodeContext) -> Slice | None:
        size = self.memory_units_per_card(context)
        if not size or not requests.get(MEMORY):
            return None
        return Slice(cards=1, memory_units=requests[MEMORY])

    def slice_request(self, pod: Pod, context: NodeContext) -> SliceRequest | None:
        request = super().slice_request(pod, context)
        if request is None or self.memory_unit_bytes(context) == MIB:
            return request
        return replace(request, names=replace(request.names, memory_unit="GiB"))

    def annotated_parts(self, pod: Pod, context: NodeContext) -> list[CardPart]:
        if not pod.requests.get(MEMORY):
            return []
        size = _number(pod, CARD_MEMORY) or self.memory_units_per_card(context)
        if not size:
            return []
        if BY_CONTAINER in pod.annotations:
            return _parts_by_container(pod, size)
        amount = _number(pod, POD_MEMORY) or pod.requests[MEMORY]
        return [_part(_number(pod, CARD_INDEX), amount, size)]

    def measured_card(self, number: int, holder: Holder, context: NodeContext) -> str:
        """The plugin takes the number both as a minor and as NVML's index, which can differ."""
        candidates = {card.uuid for card in context.cards if number in (card.index, card.minor)}
        if len(candidates) > 1:
            candidates.intersection_update(context.cards_used_by(holder))
        return candidates.pop() if len(candidates) == 1 else ""

    def largest_request(self, open_cards: Sequence[CardRoom]) -> float:
        return max((card.memory for card in open_cards), default=0.0)


MODE = GpushareMode(
    name="gpushare",
    is_vgpu=True,
    names=SliceNames(MEMORY),
    resources=(MEMORY, COUNT),
    memory_resource=MEMORY,
    pod_annotations=(CARD_INDEX, POD_MEMORY, CARD_MEMORY, BY_CONTAINER),
    cardless_kubelet_resources=(MEMORY,),
)


def _unit_bytes(card_size: float) -> int:
    return MIB if card_size >= _SMALLEST_CARD_IN_MIB else 1024 * MIB


def _part(number: int | None, amount: float, card_size: float, container: str = "") -> CardPart:
    amount = min(amount, card_size)
    memory_bytes = int(amount * _unit_bytes(card_size))
    return CardPart(number, amount / card_size, memory_bytes=memory_bytes, container=container)


def _number(pod: Pod, key: str) -> int | None:
    if key not in pod.annotations:
        return None
    number = whole_number(pod.annotations[key])
    if number is None:
        raise UnreadableAnnotationError(key, "it is not a whole number")
    return number


def _parts_by_container(pod: Pod, card_size: float) -> list[CardPart]:
    try:
        amounts = msgspec.json.decode(pod.annotations[BY_CONTAINER], type=dict[int, dict[int, int]])
    except (ValueError, RecursionError) as error:
        raise UnreadableAnnotationError(BY_CONTAINER, str(error)) from None
    names = dict(enumerate(c.name for c in pod.containers if c.role is Role.MAIN))
    if not amounts.keys() <= names.keys():
        raise UnreadableAnnotationError(BY_CONTAINER, "the pod has no such container")
    return [
        _part(number, amount, card_size, names[position])
        for position, by_card in amounts.items()
        for number, amount in by_card.items()
        if amount > 0
    ]
