"""Lists a node's cards from the best source: exporter, register, ResourceSlices, then the Node."""

from msgspec import Struct

from gputally.model.devices import MAX_CARDS_PER_NODE
from gputally.sharing.modes import dra
from gputally.sharing.node_context import NodeContext
from gputally.vendors.known_vendors import model_name


class PhysicalCard(Struct, frozen=True, gc=False):
    uuid: str  # empty when the card is only counted
    model: str


def inventory(context: NodeContext) -> list[PhysicalCard]:
    labelled = context.product
    if context.cards:
        # A card that gave no name is taken to be like the others on its node.
        usual = next((card.name for card in context.cards if card.name), labelled)
        return [PhysicalCard(card.uuid, model_name(card.name or usual)) for card in context.cards]
    if context.register and context.register.cards:
        registered = context.register.cards.values()
        return [
            PhysicalCard(card.uuid, model_name(card.product or labelled)) for card in registered
        ]
    products = {
        device.parent_uuid or device.uuid: device.product or labelled
        for device in context.dra_devices.values()
        if device.parent_uuid or device.uuid
    }
    cards = [PhysicalCard(uuid, model_name(product)) for uuid, product in products.items()]
    if cards and not any(map(context.vendors.owns, context.node.capacity)):
        return cards
    # Cards that a device plugin serves beside a DRA driver are in no ResourceSlice.
    unlisted = min(MAX_CARDS_PER_NODE, _card_count(context)) - len(cards)
    return cards + [PhysicalCard("", model_name(labelled))] * unlisted


def closed_shares(context: NodeContext) -> dict[str, float]:
    """By card, the share that a device taint or a cordon closes to new pods."""
    if context.register:
        return {uuid: 1.0 for uuid, card in context.register.cards.items() if card.cordoned}
    return dra.tainted_shares(context) if context.dra_devices else {}


def _card_count(context: NodeContext) -> int:
    if labelled := context.vendor.cards_in_labels(context.node, context.cards):
        return labelled
    if context.register:
        return 0  # The register is unreadable, and this node's capacity counts slots.
    return context.vendor.cards_in_capacity(context.node, context.cards)
