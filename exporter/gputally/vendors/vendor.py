"""What the rest of the program may ask about a vendor's cards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from gputally.model.devices import Card
from gputally.model.objects import Node, Pod
from gputally.vendors.label_values import whole_number

PARTITION_MODE = "partition"


class CardPart(Struct, frozen=True):
    """A part of a card that a pod can be given."""

    name: str
    compute: float  # of the card's
    memory_bytes: int  # It has at least this much.
    share: float  # of the card, which nobody else can then have


class ResourceUnit(Struct, frozen=True):
    """What one unit of a device plugin's resource is on one node."""

    device_share: float = 1.0  # the part of a card that one device is
    replicas: int = 1  # how many times the plugin advertises each device
    partition_mode: str = ""  # the name of the sharing mode, if a device is a hardware partition
    unknown_because: str = ""  # why the node does not say what part of a card a device is


def unit_of_unknown_size(because: str) -> ResourceUnit:
    """Such devices are counted as no cards, and are named as not understood."""
    return ResourceUnit(device_share=0.0, unknown_because=because)


@dataclass(frozen=True, kw_only=True)
class Vendor:
    """A vendor whose resources are whole cards needs only these fields.

    One with partitions or replicas overrides the methods. In those, `cards` are the cards that
    the node's exporter measured, and are empty where none runs.
    """

    name: str
    resources: tuple[str, ...]  # what its device plugin advertises, with whole cards first
    model: str = ""  # for nodes that have no `model_label`
    model_label: str = ""
    count_label: str = ""
    driver_version_label: str = ""
    dra_driver: str = ""
    # A claim for a DRA device class whose name begins like one of these takes no card.
    dra_classes_without_cards: tuple[str, ...] = ()

    @property
    def card_resource(self) -> str:
        return self.resources[0]

    def owns(self, resource: str) -> bool:
        return resource in self.resources

    def renamed_resources(self, node: Node) -> list[str]:
        """Resources that it does not own by their names, and that this node shows to be its."""
        return []

    def unit(self, resource: str, node: Node, cards: Sequence[Card]) -> ResourceUnit:
        return ResourceUnit()

    def product(self, node: Node) -> str:
        """The name of the node's cards, as its labels spell it, or "" if it is unknown."""
        return node.labels.get(self.model_label, self.model)

    def short_model(self, product: str) -> str:
        """Removes what this vendor's tools add to a model's name, and leaves other names alone."""
        return product

    def card_memory(self, node: Node) -> int | None:
        """The bytes of one card, if the node's labels give them."""
        return None

    def partitions(self, model: str, card_bytes: int) -> Sequence[CardPart]:
        """The hardware partitions that such a card offers, if it is one of this vendor's."""
        return ()

    def labels_describe_partitions(self, node: Node) -> bool:
        """Whether the memory in the node's labels is a partition's, and not a whole card's."""
        return False

    def faulty_cards(self, node: Node, cards: Sequence[Card]) -> float:
        """How many cards the node's labels call unhealthy, whether or not they are offered."""
        return 0

    def annotated_cards(self, pod: Pod) -> list[int]:
        """The indexes of the pod's cards, if the device plugin writes them on the pod."""
        return []

    def may_refuse_group(self, cards: float, node: Node) -> bool:
        """Whether its scheduler plugin may keep a pod from that many of the node's free cards."""
        return False

    def cards_in_labels(self, node: Node, cards: Sequence[Card]) -> int | None:
        """The number of physical cards, if the node's labels give it."""
        return whole_number(node.labels.get(self.count_label, ""))

    def cards_in_capacity(self, node: Node, cards: Sequence[Card]) -> int:
        """The number of physical cards behind what the device plugin advertises.

        Resources of equal capacity are taken for two names of the same cards, as AWS's are.
        """
        return math.ceil(sum({count for name, count in node.capacity.items() if self.owns(name)}))
