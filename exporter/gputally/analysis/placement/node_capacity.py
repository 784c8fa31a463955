"""What a node has room for, resource by resource and, where cards are sliced, card by card."""

import math
from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.model.allocations import Allocation, Mode
from gputally.model.amounts import EPSILON
from gputally.model.devices import MIB
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod, Resources
from gputally.sharing import hami, kai, resources, volcano, xgpu
from gputally.sharing.node_context import NodeContext
from gputally.sharing.text import decimal, whole_number

_PLENTY = 10**6
_HAMI = (hami.CARDS, hami.MEMORY, hami.MEMORY_PERCENT, hami.CORES)
_VOLCANO = (volcano.CARDS, volcano.MEMORY, volcano.MEMORY_PERCENT, volcano.CORES)


class CardRoom(Struct, frozen=True, order=True):
    memory: float  # of what the card offers
    cores: float
    slots: float


class Room(Struct, frozen=True):
    resources: Resources
    cards: tuple[CardRoom, ...] = ()


class Need(Struct, frozen=True, dict=True):
    resources: Resources
    cards: int = 0  # distinct ones, on each of which it takes a slice
    memory: float = 0.0
    cores: float = 0.0

    @cached_property
    def of_gpus_alone(self) -> "Need":
        gpus = {name: n for name, n in self.resources.items() if resources.is_gpu_resource(name)}
        return Need(gpus, self.cards, self.memory, self.cores)


def empty_room(context: NodeContext) -> Room:
    """A card that is withheld now may come back, so it counts."""
    node = context.node
    gpus = {name: n for name, n in node.capacity.items() if resources.is_gpu_resource(name)}
    if context.register:
        cards = [CardRoom(1, c.cores / 100, c.slots) for c in context.register.cards.values()]
    else:
        cards = [CardRoom(1, 1, _PLENTY)] * int(min(gpus.get(resources.GPU, 0), 256))
    return Room(node.allocatable | gpus, tuple(cards))


def free_room(ledger: NodeLedger, freed: Mapping[Key, float] = {}) -> Room:
    """`freed` is the part of its GPUs that a pod gives up; with all of them, it is gone."""
    context = ledger.context
    used = dict(context.requested)
    for key, part in freed.items():
        requests = ledger.pods[key].requests
        gpus = filter(resources.is_plugin_resource, requests)
        some = {name: math.floor(requests[name] * part + EPSILON) for name in gpus}
        for name, amount in (some if part < 1 else requests | {"pods": 1}).items():
            used[name] -= amount
    free = {name: max(0.0, n - used.get(name, 0)) for name, n in context.node.allocatable.items()}
    sliced = (each for each in ledger.allocations if context.register or each.mode == Mode.KAI)
    kept = (each for each in sliced if freed.get(each.holder.pod_key, 0) < 1)
    on_card = group_by(kept, lambda each: each.uuid)
    if context.register:
        healthy = (uuid for uuid, card in context.register.cards.items() if card.healthy)
        return Room(free, tuple(_vgpu_room(context, uuid, on_card[uuid]) for uuid in healthy))
    # KAI takes a whole free card for a fraction, unless one that it has taken has room.
    taken = [each for uuid, each in on_card.items() if uuid]
    cards = [CardRoom(1 - sum(a.share for a in each), 1, _PLENTY) for each in taken]
    cards += [CardRoom(1, 1, _PLENTY)] * int(min(free.get(resources.GPU, 0), 256))
    return Room(free, tuple(cards))


def _vgpu_room(context: NodeContext, uuid: str, held: list[Allocation]) -> CardRoom:
    assert context.register
    card = context.register.cards[uuid]
    unit = MIB if context.register.mode is Mode.HAMI else volcano.unit_bytes(context, uuid)
    offered = card.memory * (unit or 0)
    memory = sum(
        each.memory_limit_bytes / offered if each.memory_limit_bytes and offered else each.share
        for each in held
    )
    cores = card.cores / 100 - sum(each.core_limit or 0 for each in held)
    return CardRoom(1 - memory, cores, card.slots - len(held))


def depends_on_node(pod: Pod) -> bool:
    """Whether it needs a different room on two nodes that have no vGPU register."""
    return kai.MEMORY in pod.annotations


def need_of(pod: Pod, context: NodeContext) -> Need:
    requests = pod.requests | {"pods": 1}
    register = context.register
    sliced = register and (_HAMI if register.mode is Mode.HAMI else _VOLCANO)
    if register and sliced and requests.keys() & sliced:
        count, memory, percent, cores = (requests.get(name, 0) for name in sliced)
        size = max((card.memory for card in register.cards.values()), default=0)
        by_percent = percent and (register.mode is Mode.VOLCANO_VGPU or not memory)
        part = percent / 100 if by_percent else memory / size if memory and size else 1.0
        rest = {name: n for name, n in requests.items() if name not in sliced}
        return Need(rest, int(min(count, _PLENTY)) or 1, part, cores / 100)
    fraction = decimal(pod.annotations.get(kai.FRACTION, ""))
    mib = whole_number(pod.annotations.get(kai.MEMORY, ""))
    if fraction or mib:
        part = fraction or (mib or 0) * MIB / (context.card_memory() or EPSILON)
        return Need(requests, whole_number(pod.annotations.get(kai.DEVICES, "")) or 1, part)
    return Need(requests)


def unjudged(pod: Pod) -> tuple[str, ...]:
    by_node = xgpu.MEMORY in pod.requests or 0 < pod.requests.get(resources.GPU, 0) < 1
    return (*pod.placement.unevaluated, *("the room on each xGPU card",) * by_node)


def _on_card(card: CardRoom, need: Need) -> int:
    if card.cores <= EPSILON:  # a card whose cores are all taken admits not even uncapped work
        return 0
    limits = [card.slots, card.memory / max(need.memory, EPSILON)]
    limits += [card.cores / need.cores] if need.cores else []
    return max(0, int(min(limits) + EPSILON))


def how_many(room: Room, need: Need) -> int:
    """Such pods that fit at once."""
    most = _PLENTY
    for name, amount in need.resources.items():
        # A node that lists no pod limit has none that we know of.
        available = room.resources.get(name, _PLENTY if name == "pods" else 0)
        if (fitting := available / amount + EPSILON) < most:
            most = int(fitting)
    if need.cards and most:
        counts = sorted((_on_card(card, need) for card in room.cards), reverse=True)
        # No pod takes two slices of one card, so the roomiest cards cannot serve more than all.
        bounds = (
            sum(counts[n:]) // (need.cards - n) for n in range(min(need.cards, len(counts) + 1))
        )
        most = min(most, *bounds)
    return most


def after(room: Room, need: Need, count: int = 1) -> Room:
    """With that many such pods placed, each on the fullest cards that take it."""
    left = {name: n - need.resources.get(name, 0) * count for name, n in room.resources.items()}
    cards = list(room.cards)
    for _ in range(count if need.cards else 0):
        # Several cards at a time are spread, so that the last pods still find distinct ones.
        cards.sort(reverse=need.cards > 1)
        fitting = [n for n, card in enumerate(cards) if _on_card(card, need)][: need.cards]
        for n in fitting:
            card = cards[n]
            cards[n] = CardRoom(card.memory - need.memory, card.cores - need.cores, card.slots - 1)
    return Room(left, tuple(cards))


def largest_request(ledger: NodeLedger) -> float:
    """In cards: the most that one pod could be given on that node now."""
    room, context = free_room(ledger), ledger.context
    if context.register:
        offered = (uuid for uuid, card in context.register.cards.items() if card.healthy)
        open_cards = [
            card
            for uuid, card in zip(offered, room.cards, strict=True)
            if card.slots >= 1 and card.cores > EPSILON and uuid not in ledger.unusable_cards
        ]
        sizes = sorted((min(1.0, card.memory) for card in open_cards), reverse=True)
        return max((size * (n + 1) for n, size in enumerate(sizes)), default=0.0)
    names = filter(resources.is_plugin_resource, room.resources)
    return sum(room.resources[name] * resources.unit_of(name, context).share for name in names)
