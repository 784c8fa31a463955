"""Remembers the node's cards, so that one which the driver stops listing is still reported."""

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
    present = {current.card.uuid for current in samples}
    by_uuid = {card.uuid: card for card in known}
    absent = {card.uuid: card for card in known if card.identified and card.uuid not in present}
    cards = []
    for current in samples:
        card = current.card
        unnamed = _card_at_index(card.index, absent) or next(iter(absent.values()), None)
        before = by_uuid.get(card.uuid) if card.identified else unnamed
        if before and card.state != CardState.UP:
            absent.pop(before.uuid, None)
            current = CardSample(_down(before, CardState(card.state)))
        elif card.uuid not in by_uuid and (replaced := _card_at_index(card.index, absent)):
            absent.pop(replaced.uuid)  # A new card has taken its place.
        cards.append(current)
    return (*cards, *(CardSample(_down(card, CardState.LOST)) for card in absent.values()))


def without_lent_out(known: tuple[Card, ...], slots: Collection[str]) -> tuple[Card, ...]:
    """A card that has gone to a virtual machine is forgotten, so that it is not called lost."""
    return tuple(card for card in known if pci_address(card.pci_bus_id) not in slots)


def _distinct(samples: Sequence[CardSample]) -> list[CardSample]:
    """Removes duplicate UUIDs. They arise because indexes shift when a card leaves the list."""
    named = {sample.card.uuid for sample in samples if sample.card.state == CardState.UP}
    found = []
    for sample in samples:
        card = sample.card
        if card.state != CardState.UP and card.uuid in named:
            sample = CardSample(Card(card.index, placeholder_uuid(card.index), card.state))
        named.add(card.uuid)
        found.append(sample)
    return found


def _card_at_index(index: int, cards: dict[str, Card]) -> Card | None:
    return next((card for card in cards.values() if card.index == index), None)


def _down(card: Card, state: CardState) -> Card:
    """Drops the card's readings, but keeps its MIG layout so that its holders can be named."""
    layout = tuple(replace(instance, readings={}, missing={}) for instance in card.instances)
    return replace(card.without_readings(state), mig_slices=card.mig_slices, instances=layout)
