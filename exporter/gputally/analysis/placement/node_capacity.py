"""What a node has room for, resource by resource and, where cards are sliced, card by card."""

import math
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.ledger.node_ledger import NodeAllocation
from gputally.analysis.placement import card_slices, device_fit
from gputally.analysis.placement.device_fit import DeviceNeed, DeviceRoom
from gputally.model.amounts import EPSILON
from gputally.model.objects import Key, Pod, Resources
from gputally.sharing.known_modes import (
    MODE_WITHOUT_NODE_SETUP,
    SCHEDULER_MODES,
    slicing_mode_of_node,
)
from gputally.sharing.mode import UNLIMITED
from gputally.sharing.node_context import NodeContext
from gputally.sharing.resources import gpus_in, unit_of
from gputally.sharing.slices import CardMismatch, CardRoom, SliceRequest
from gputally.vendors.cluster_vendors import Vendors


class Room(Struct, frozen=True):
    resources: Resources
    cards: tuple[CardRoom, ...] = ()
    devices: DeviceRoom = DeviceRoom()


class Need(Struct, frozen=True):
    resources: Resources
    slices: SliceRequest | None = None
    devices: tuple[DeviceNeed, ...] = ()
    mismatch: CardMismatch | None = None
    unevaluated: tuple[str, ...] = ()


def _with_withheld_cards(context: NodeContext) -> NodeContext:
    """The node as it would be if its device plugin offered every card again."""
    node, cards = context.node, context.register.cards.values() if context.register else ()
    offered = node.allocatable | gpus_in(node.capacity, context.vendors)
    if offered == node.allocatable and all(card.healthy and not card.cordoned for card in cards):
        return context
    return replace(context, node=replace(node, allocatable=offered), assume_healthy=True)


def empty_room(context: NodeContext, with_withheld: bool) -> Room:
    """The room with no pod on the node."""
    context = _with_withheld_cards(context) if with_withheld else context
    offered = context.node.allocatable
    return Room(offered, tuple(slicing_mode_of_node(context).free_cards(context, (), offered)))


def free_room(
    ledger: NodeAllocation, freed: Mapping[Key, float] = {}, with_withheld: bool = False
) -> Room:
    """The room now. `freed` has the part of its GPUs that a pod gives up; at 1 the pod is gone."""
    context = _with_withheld_cards(ledger.context) if with_withheld else ledger.context
    used = dict(ledger.context.requested)
    freed = freed and _with_placeholders(freed, context)
    for pod in [pod for pod in context.pods if pod.key in freed] if freed else ():
        for name, amount in _released(pod, freed[pod.key], context.vendors).items():
            used[name] -= amount
    free = {
        name: max(0.0, amount - used.get(name, 0))
        for name, amount in context.node.allocatable.items()
    }
    kept = ledger.allocations
    if freed:
        kept = tuple(held for held in kept if freed.get(held.holder.pod_key, 0) < 1)
    mode = slicing_mode_of_node(context)
    cards = tuple(mode.free_cards(context, kept, free))
    return Room(mode.beside_slices(free, cards), cards)


def _with_placeholders(freed: Mapping[Key, float], context: NodeContext) -> Mapping[Key, float]:
    """A placeholder gives its card back when its last sharer ends, and not before."""
    return {**freed} | {
        placeholder: float(all(freed.get(pod, 0) >= 1 for pod in sharers))
        for placeholder, sharers in slicing_mode_of_node(context).reservations(context).items()
        if sharers
    }


def _released(pod: Pod, part: float, vendors: Vendors) -> Resources:
    if part >= 1:
        return pod.requests | {"pods": 1}
    return {
        name: math.floor(amount * part + EPSILON)
        for name, amount in pod.requests.items()
        if vendors.owns(name)
    }


def need_of(pod: Pod, context: NodeContext) -> Need:
    requests = pod.requests | {"pods": 1}
    mode = slicing_mode_of_node(context)
    wanted = mode.slice_request(pod, context)
    if wanted is None and mode is not MODE_WITHOUT_NODE_SETUP:
        mode = MODE_WITHOUT_NODE_SETUP
        wanted = mode.slice_request(pod, context)
    if wanted is None:
        return Need(requests)
    if mode.vendor not in ("", context.vendor.name):
        return Need(requests | dict.fromkeys(mode.request_annotations.values(), 1))
    # The mode's own resources are judged card by card, and not against the node's totals.
    others = {name: amount for name, amount in requests.items() if name not in mode.resources}
    return Need(others, wanted, mismatch=wanted.mismatch, unevaluated=wanted.unevaluated)


def unjudged(pod: Pod) -> tuple[str, ...]:
    """Names what could keep the pod off a node that seems to have room for it."""
    of_modes = (name for mode in SCHEDULER_MODES for name in mode.unjudged(pod))
    return (*pod.placement.unevaluated, *of_modes)


def how_many(room: Room, need: Need) -> int:
    """The number of pods with that need that fit at once."""
    most = UNLIMITED
    for name, amount in need.resources.items():
        # A node that lists no pod limit has none that we know of.
        available = room.resources.get(name, UNLIMITED if name == "pods" else 0)
        if (fitting := available / amount + EPSILON) < most:
            most = max(0, int(fitting))
    if need.devices:
        most = min(most, device_fit.how_many(room.devices, need.devices))
    if need.slices and most:
        most = min(most, card_slices.how_many(room.cards, need.slices))
    return most


def after(room: Room, need: Need, count: int = 1) -> Room:
    """The room that is left once `count` pods with that need are placed."""
    left = {
        name: amount - need.resources.get(name, 0) * count
        for name, amount in room.resources.items()
    }
    devices = device_fit.after(room.devices, need.devices, count) if count else room.devices
    cards = card_slices.after(room.cards, need.slices, count) if need.slices else room.cards
    return Room(left, cards, devices)


def largest_request(ledger: NodeAllocation) -> float:
    """The most that one pod could be given on that node now, in cards."""
    room, context = free_room(ledger), ledger.context
    if context.register:
        open_cards = [
            card
            for card in room.cards
            if card.slots >= 1 and card.cores > EPSILON and card.uuid not in ledger.unusable_cards
        ]
        return slicing_mode_of_node(context).largest_request(open_cards)
    names = filter(context.vendors.owns, room.resources)
    return sum(room.resources[name] * unit_of(name, context).share for name in names)
