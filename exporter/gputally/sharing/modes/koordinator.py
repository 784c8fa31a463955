"""Koordinator: the pod's annotation is the allocation, in percent of each card."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from gputally.model.allocations import Holder
from gputally.model.devices import MAX_CARDS_PER_NODE, MIB
from gputally.model.objects import ListedCard, Node, Pod, Resources
from gputally.model.quantities import parse_quantity
from gputally.sharing.mode import UNLIMITED, NameMask, UnreadableAnnotationError
from gputally.sharing.node_context import NodeContext
from gputally.sharing.numbered_cards import CardPart, NumberedCardsMode, counted_cards
from gputally.sharing.registers import RegisteredCard
from gputally.sharing.slices import CardRoom, Slice, SliceNames
from gputally.vendors import amd, ascend, nvidia
from gputally.vendors.cluster_vendors import BUILT_IN

ANNOTATION = "scheduling.koordinator.sh/device-allocated"
MEMORY_PERCENT = "koordinator.sh/gpu-memory-ratio"
MEMORY = "koordinator.sh/gpu-memory"
CORES = "koordinator.sh/gpu-core"
PERCENT = "koordinator.sh/gpu"  # of both memory and cores
CARDS = "koordinator.sh/gpu.shared"
NPU_RESOURCES = (ascend.AI_CORE, "huawei.com/npu-cpu", "huawei.com/npu-dvpp")

_MODEL_LABEL = "node.koordinator.sh/gpu-model"
_VENDOR_LABEL = "node.koordinator.sh/gpu-vendor"
_VENDOR_NAMES = {"huawei": ascend.VENDOR.name}
# Each of these can keep a pod off cards that have room for it.
_QUOTA_LABEL = "quota.scheduling.koordinator.sh/name"
_HINTS = tuple(
    f"scheduling.koordinator.sh/{name}"
    for name in (
        *("device-allocate-hint", "device-joint-allocate"),
        *("gpu-partition-spec", "reservation-affinity"),
    )
)
# A node has 100 of each of these for every healthy card.
_IN_PERCENT = (MEMORY_PERCENT, PERCENT, CORES)
_WHOLE_CARDS = (nvidia.GPU, amd.GPU)


class _AllocatedCard(Struct):
    minor: int = 0
    id: str = ""
    resources: dict[str, str | int] = {}


class _AllocatedDevices(Struct):
    gpu: list[_AllocatedCard] | None = None


class KoordinatorMode(NumberedCardsMode):
    def registered_cards(self, node: Node) -> list[RegisteredCard] | None:
        healthy = _healthy_cards(node)
        if not (healthy or node.listed_cards) or _plugin_divides_cards(node):
            return None
        product = node.labels.get(_MODEL_LABEL, "")
        if node.listed_cards:
            return [_registered(card, product) for card in node.listed_cards[:MAX_CARDS_PER_NODE]]
        vendor = BUILT_IN.of_node(node)
        total = vendor.cards_in_labels(node, ()) or vendor.cards_in_capacity(node, ())
        memory = node.capacity.get(MEMORY, 0) / healthy / MIB
        return counted_cards(max(total, healthy), healthy, memory=memory, product=product)

    def vendor_of_cards(self, node: Node) -> str:
        name = node.labels.get(_VENDOR_LABEL, "").lower()
        return _VENDOR_NAMES.get(name, name)

    def quota_resource(self, resource: str, amounts: Resources) -> str:
        sizing = (name for name in (MEMORY_PERCENT, MEMORY, PERCENT, CORES) if name in amounts)
        return next(sizing, resource)

    def units_per_card(self, resource: str, context: NodeContext) -> float | None:
        if resource in _IN_PERCENT:
            return 100
        if resource == MEMORY:
            return _card_bytes(context)
        return _npu_cores(context.node) if resource == ascend.AI_CORE else None

    def size_of(self, requests: Resources, context: NodeContext) -> Slice | None:
        """The requests are totals, which are divided equally among the pod's cards."""
        whole = _fractions(requests, context)
        if whole is None:
            return None
        memory, cores = whole
        percent = next(filter(None, map(requests.get, _IN_PERCENT)), 0)
        implied = percent // 100 if percent % 100 == 0 else 1
        cards = int(min(requests.get(CARDS) or implied, UNLIMITED)) or 1
        return Slice(cards=cards, memory=memory / cards, cores=cores / cards)

    def beside_slices(self, free: Resources, cards: Sequence[CardRoom]) -> Resources:
        """It gives a pod that asks for the vendor's own resource only cards that nobody shares."""
        empty = sum(not card.holders for card in cards)
        return free | {name: min(free[name], empty) for name in _WHOLE_CARDS if name in free}

    def annotated_parts(self, pod: Pod, context: NodeContext) -> list[CardPart]:
        if ANNOTATION not in pod.annotations:
            return []
        try:
            devices = msgspec.json.decode(pod.annotations[ANNOTATION], type=_AllocatedDevices)
            return [_part(card, context) for card in devices.gpu or ()]
        except (ValueError, RecursionError) as error:
            raise UnreadableAnnotationError(ANNOTATION, str(error)) from None

    def measured_card(self, number: int, holder: Holder, context: NodeContext) -> str:
        """The number is that of the card's device file, which need not be NVML's index."""
        return next((card.uuid for card in context.cards if card.minor == number), "")

    def unjudged(self, pod: Pod) -> tuple[str, ...]:
        hints = tuple(f"its annotation {key}" for key in _HINTS if key in pod.annotations)
        return (*hints, "its Koordinator ElasticQuota") if _QUOTA_LABEL in pod.labels else hints

    def captured_labels(self, pod: Pod, mask: NameMask) -> dict[str, str]:
        return {}

    def masked_annotations(self, pod: Pod, mask: NameMask) -> dict[str, str]:
        return {key: "{}" for key in _HINTS if key in pod.annotations}

    def unjudged_on(self, pod: Pod, context: NodeContext) -> tuple[str, ...]:
        unjudged = super().unjudged_on(pod, context)
        if pod.requests.get(CARDS) and pod.requests.get(ascend.AI_CORE):
            return (*unjudged, "whether it matches one of Koordinator's vNPU templates")
        return unjudged


MODE = KoordinatorMode(
    name="koordinator",
    spelling="Koordinator",
    scheduler_name="koord-scheduler",
    vendor="",
    is_vgpu=True,
    names=SliceNames(MEMORY_PERCENT, CORES),
    resources=(MEMORY_PERCENT, MEMORY, CORES, PERCENT, CARDS, *NPU_RESOURCES),
    memory_resource=MEMORY_PERCENT,
    pod_annotations=(ANNOTATION,),
    sizing_annotations=_HINTS,
    sizing_labels=(_QUOTA_LABEL,),
)


def _healthy_cards(node: Node) -> int:
    return int(max(node.capacity.get(name, 0) for name in (*_IN_PERCENT, CARDS)) // 100)


def _plugin_divides_cards(node: Node) -> bool:
    """Its agent lists the cards of every node, also where they are partitioned or time-sliced."""
    vendor = BUILT_IN.of_node(node)
    units = (
        vendor.unit(name, node, ())
        for name, count in node.capacity.items()
        if count and vendor.owns(name) and name not in NPU_RESOURCES
    )
    return any(unit.replicas > 1 or unit.partition_mode for unit in units)


def _registered(card: ListedCard, product: str) -> RegisteredCard:
    return RegisteredCard(
        uuid=card.uuid,
        slots=UNLIMITED,
        memory=int(card.resources.get(MEMORY, 0) // MIB),
        cores=100,
        product=product,
        healthy=card.healthy,
        minor=card.minor,
    )


def _card_bytes(context: NodeContext) -> int | None:
    registered = context.register.cards.values() if context.register else ()
    return max((card.memory * MIB for card in registered), default=0) or context.card_memory()


def _npu_cores(node: Node) -> float | None:
    cards = _healthy_cards(node)
    return node.capacity.get(ascend.AI_CORE, 0) / cards or None if cards else None


def _fractions(amounts: Resources, context: NodeContext) -> tuple[float, float] | None:
    """Memory and cores in cards, or None if there is no memory or it cannot be sized."""
    memory = (amounts.get(MEMORY_PERCENT) or amounts.get(PERCENT, 0)) / 100
    if amounts.get(MEMORY) and (card_bytes := _card_bytes(context)):
        exact = amounts[MEMORY] / card_bytes
        # Koordinator rounds the percentage down where the pod has asked in bytes.
        if not memory or memory < exact < memory + 0.01:
            memory = exact
    cores = (amounts.get(CORES) or amounts.get(PERCENT, 0)) / 100
    if amounts.get(ascend.AI_CORE) and (chip_cores := _npu_cores(context.node)):
        cores = amounts[ascend.AI_CORE] / chip_cores
    return (memory, cores) if memory or (cores and not amounts.get(MEMORY)) else None


def _part(card: _AllocatedCard, context: NodeContext) -> CardPart:
    amounts = {name: parse_quantity(amount) for name, amount in card.resources.items()}
    fractions = _fractions(amounts, context)
    if fractions is None:
        raise ValueError(f"it gives no share of the card with minor {card.minor}")
    memory, cores = (min(1.0, fraction) for fraction in fractions)
    memory_bytes = int(amounts.get(MEMORY) or memory * (_card_bytes(context) or 0))
    return CardPart(card.minor, memory, cores, uuid=card.id, memory_bytes=memory_bytes or None)
