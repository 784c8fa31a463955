"""Fits a pod's slices on the cards of one node, as HAMi, Volcano and KAI do."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.amounts import EPSILON
from gputally.sharing.mode import UNLIMITED
from gputally.sharing.slices import CardRoom, Slice, SliceRequest

Cards = tuple[CardRoom, ...]

_MOST_PODS_TRIED = 1024


class Lack(Enum):
    SLOTS = auto()
    MEMORY = auto()
    CORES = auto()
    EMPTY_CARD = auto()


class Bottleneck(Struct, frozen=True):
    """The first test that a card fails for one container."""

    lack: Lack
    card: CardRoom
    wanted: Slice
    closeness: tuple[bool, float]  # whether it is large enough, and the part that it has room for
    after_own: bool = False  # the pod's earlier containers have taken some of the card


def _lack(card: CardRoom, wanted: Slice, request: SliceRequest) -> Lack | None:
    if card.slots < 1:
        return Lack.SLOTS
    if card.memory < wanted.memory_on(card) - EPSILON:
        return Lack.MEMORY
    # A card whose cores are all taken does not even admit work that asks for none.
    if card.cores < wanted.cores - EPSILON or (card.offered_cores and card.cores <= EPSILON):
        return Lack.CORES
    if card.holders and _is_exclusive(card, wanted, request):
        return Lack.EMPTY_CARD
    return None


def _is_exclusive(card: CardRoom, wanted: Slice, request: SliceRequest) -> bool:
    return request.exclusive or wanted.cores == card.offered_cores == 1


def _slices_that_fit(card: CardRoom, wanted: Slice, request: SliceRequest) -> int:
    if card.uuid in request.barred_cards or _lack(card, wanted, request):
        return 0
    most = min(card.slots, card.memory / max(wanted.memory_on(card), EPSILON))
    if wanted.cores:
        most = min(most, card.cores / wanted.cores)
    return 1 if _is_exclusive(card, wanted, request) else max(1, int(most + EPSILON))


def _load(card: CardRoom) -> float:
    slots_taken = card.holders / max(1, card.holders + card.slots)
    return slots_taken + (1 - card.memory) + (1 - card.cores / (card.offered_cores or 1))


def _with_slice(cards: Cards, wanted: Slice, request: SliceRequest) -> Cards | None:
    """Containers may share a card, but one container's cards all differ."""
    fitting = [n for n, card in enumerate(cards) if _slices_that_fit(card, wanted, request)]
    if len(fitting) < wanted.cards:
        return None
    # A lone slice goes where it wastes least. Otherwise the order decides whether the rest fit.
    is_lone = len(request.slices) == 1 and wanted.cards == 1
    is_packed = request.fullest_first and len(request.slices) > 1
    fitting.sort(key=lambda n: _load(cards[n]), reverse=is_lone or is_packed)
    left = list(cards)
    for n in fitting[: wanted.cards]:
        left[n] = replace(
            cards[n],
            memory=cards[n].memory - wanted.memory_on(cards[n]),
            cores=cards[n].cores - wanted.cores,
            slots=cards[n].slots - 1,
            holders=cards[n].holders + 1,
        )
    return tuple(left)


def _with_pod(cards: Cards, request: SliceRequest) -> Cards | None:
    """Each init container must fit by itself, and the others together, one after another."""
    if any(_with_slice(cards, wanted, request) is None for wanted in request.init_slices):
        return None
    for wanted in request.held:
        if (left := _with_slice(cards, wanted, request)) is None:
            return None
        cards = left
    return cards


def how_many(cards: Cards, request: SliceRequest) -> int:
    if len(request.slices) == 1 and not request.init_slices:
        return _how_many_of_one_slice(cards, request.slices[0], request)
    for count in range(_MOST_PODS_TRIED):
        if (left := _with_pod(cards, request)) is None:
            return count
        cards = left
    return _MOST_PODS_TRIED


def _how_many_of_one_slice(cards: Cards, wanted: Slice, request: SliceRequest) -> int:
    slices = sorted((_slices_that_fit(card, wanted, request) for card in cards), reverse=True)
    most = UNLIMITED
    # No pod takes two slices of one card. So even if the emptiest few cards serve every pod,
    # the other cards must supply the rest of each pod's slices.
    for emptiest in range(min(wanted.cards, len(slices) + 1)):
        most = min(most, sum(slices[emptiest:]) // (wanted.cards - emptiest))
    return most


def after(cards: Cards, request: SliceRequest, pods: int) -> Cards:
    for _ in range(min(pods, _MOST_PODS_TRIED)):
        cards = _with_pod(cards, request) or cards
    return cards


def open_cards(cards: Cards, request: SliceRequest) -> list[CardRoom]:
    """Those that would take a small enough slice."""
    least = Slice(cards=1)
    return [
        card
        for card in cards
        if _slices_that_fit(card, least, request)
        and not (card.holders and all(_is_exclusive(card, s, request) for s in request.held))
    ]


def bottlenecks(cards: Cards, request: SliceRequest) -> Iterator[Bottleneck]:
    """What each card lacks for the first of the pod's containers that does not fit."""
    left = cards
    for number, wanted in enumerate((*request.init_slices, *request.slices)):
        if (taken := _with_slice(left, wanted, request)) is None:
            yield from _lacks(cards, left, wanted, request)
            return
        if number >= len(request.init_slices):
            left = taken


def _lacks(
    before: Sequence[CardRoom], left: Sequence[CardRoom], wanted: Slice, request: SliceRequest
) -> Iterator[Bottleneck]:
    for untouched, card in zip(before, left, strict=True):
        if card.uuid not in request.barred_cards and (lack := _lack(card, wanted, request)):
            memory = wanted.memory_on(card)
            parts = (card.memory / max(memory, EPSILON), card.cores / max(wanted.cores, EPSILON))
            closeness = (memory <= 1 + EPSILON, min(1.0, *parts))
            yield Bottleneck(lack, card, wanted, closeness, after_own=card != untouched)
