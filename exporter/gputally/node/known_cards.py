"""Pure: the node's cards, including those that the driver has stopped listing."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from gputally.model.devices import Card, CardState, placeholder_uuid
from gputally.node.health.log_lines import pci_address
from gputally.node.nvml.messages import CardSample, DriverSample


def step(known: tuple[Card, ...], sample: DriverSample) -> tuple[CardSample, ...]:
    if sample.problem:
        state = CardState.UNRESPONSIVE if sample.silent else CardState.UNKNOWN
        return tuple(CardSample(_down(card, state)) for card in known)
    samples = _distinct(sample.cards)
    present = {each.card.uuid for each in samples}
    by_uuid = {card.uuid: card for card in known}
    absent = {card.uuid: card for card in known if card.identified and card.uuid not in present}
    cards = []
    for each in samples:
        card = each.card
        unnamed = _at(card.index, absent) or next(iter(absent.values()), None)
        before = by_uuid.get(card.uuid) if card.identified else unnamed
        if before and card.state != CardState.UP:
            absent.pop(before.uuid, None)
            each = CardSample(_down(before, CardState(card.state)))
        elif card.uuid not in by_uuid and (replaced := _at(card.index, absent)):
            absent.pop(replaced.uuid)  # a new card in its place
        cards.append(each)
    return (*cards, *(CardSample(_down(card, CardState.LOST)) for card in absent.values()))


def without_lent_out(known: tuple[Card, ...], slots: Collection[str]) -> tuple[Card, ...]:
    """A card that has gone to a virtual machine is forgotten, so that it is not called lost."""
    return tuple(card for card in known if pci_address(card.pci_bus_id) not in slots)


def _distinct(samples: Sequence[CardSample]) -> list[CardSample]:
    """Indexes shift when a card leaves the list, so a silent index may hold another card now."""
    named = {each.card.uuid for each in samples if each.card.state == CardState.UP}
    found = []
    for each in samples:
        card = each.card
        if card.state != CardState.UP and card.uuid in named:
            each = CardSample(Card(card.index, placeholder_uuid(card.index), card.state))
        named.add(card.uuid)
        found.append(each)
    return found


def _at(index: int, cards: dict[str, Card]) -> Card | None:
    return next((card for card in cards.values() if card.index == index), None)


def _down(card: Card, state: CardState) -> Card:
    """Its MIG layout is kept, without readings, so that its holders can still be named."""
    layout = tuple(replace(each, readings={}, missing={}) for each in card.instances)
    return replace(card.without_readings(state), mig_slices=card.mig_slices, instances=layout)
