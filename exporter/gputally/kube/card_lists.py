"""Reads Koordinator's Devices. Each lists the cards of the node that it is named after."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.objects import ListedCard, Node


class CardList(Struct, frozen=True):
    node: str
    cards: tuple[ListedCard, ...]


class _RawListedDevice(Shape, frozen=True):
    type: str = ""
    id: str = ""
    minor: int | None = None
    health: bool = False
    resources: Quantities | None = None


class _RawCardListSpec(Shape, frozen=True):
    devices: tuple[_RawListedDevice, ...] | None = None


class _RawCardList(Shape, frozen=True):
    metadata: Metadata
    spec: _RawCardListSpec = _RawCardListSpec()


def _to_card_list(raw: _RawCardList) -> CardList:
    cards = (
        ListedCard(device.id, device.minor, device.health, parse_resources(device.resources))
        for device in raw.spec.devices or ()
        if device.type == "gpu"
    )
    return CardList(raw.metadata.name, tuple(cards))


CARD_LISTS = Kind(
    "Device",
    "scheduling.koordinator.sh",
    ("v1alpha1",),
    "devices",
    reading(_RawCardList, _to_card_list),
    optional=True,
    supplementary=True,
)


def with_listed_cards(nodes: Sequence[Node], card_lists: Sequence[CardList]) -> tuple[Node, ...]:
    cards = {card_list.node: card_list.cards for card_list in card_lists if card_list.cards}
    return tuple(
        replace(node, listed_cards=cards[node.name]) if node.name in cards else node
        for node in nodes
    )
