"""What is known of one node, as every sharing mode needs it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.allocations import Holder
from gputally.model.devices import Card
from gputally.model.grouping import group_by
from gputally.model.objects import (
    DeviceRef,
    DraDevice,
    Key,
    Node,
    Pod,
    ResourceClaim,
    Resources,
    ResourceSlice,
)
from gputally.model.placement import NODE_NAME
from gputally.sharing.registers import Register, RegisteredCard
from gputally.vendors.cluster_vendors import BUILT_IN, Vendors
from gputally.vendors.vendor import Vendor


class ProcessLocation(Struct, frozen=True, gc=False):
    """Where a container has a process."""

    uuid: str
    gpu_instance: int | None = None


class CardShares(Struct, frozen=True):
    """`count` parts of cards, each of the same share."""

    resource: str
    mode: str
    count: float
    share: float
    partition_mode: str = ""  # set for hardware partitions, even if those are time-sliced too
    unknown_because: str = ""  # If this is set, the share is 0 and means nothing.


class NodeContext(Struct, frozen=True, dict=True):
    """The exporter may lack the API objects, and the aggregator the cards and processes."""

    node: Node
    cards: Sequence[Card] = ()
    process_locations: Mapping[Holder, frozenset[ProcessLocation]] = {}
    pods: Sequence[Pod] = ()
    dra_devices: Mapping[DeviceRef, DraDevice] = {}
    claims: Mapping[Key, ResourceClaim] = {}
    assume_healthy: bool = False  # Unhealthy and cordoned cards of the register count as usable.
    vendors: Vendors = BUILT_IN
    unknown_drivers: tuple[str, ...] = ()  # of DRA

    @cached_property
    def register(self) -> Register | None:
        # Every mode imports this class, so their list cannot be imported before it is defined.
        from gputally.sharing.known_modes import read_register

        register = read_register(self.node)
        if register is None or not self.assume_healthy:
            return register
        cards = {
            uuid: replace(card, healthy=True, cordoned=False)
            for uuid, card in register.cards.items()
        }
        return replace(register, cards=cards)

    @cached_property
    def vendor(self) -> Vendor:
        if self.register and self.register.vendor:
            return self.vendors.named(self.register.vendor)
        return self.vendors.of_node(self.node)

    @cached_property
    def product(self) -> str:
        """The name of the node's cards, from the configuration or else its labels."""
        return self.vendors.declared_model(self.node, self.vendor) or self.vendor.product(self.node)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The node's labels and its name, which is all that selectors and affinity match."""
        return self.node.labels | {NODE_NAME: self.node.name}

    @cached_property
    def cards_by_uuid(self) -> dict[str, Card]:
        return {card.uuid: card for card in self.cards}

    @cached_property
    def requested(self) -> Resources:
        """The sum of the requests of the node's pods."""
        summed = {"pods": float(len(self.pods))}
        for pod in self.pods:
            for name, amount in pod.needs.requests.items():
                summed[name] = summed.get(name, 0) + amount
        return summed

    @cached_property
    def lowest_priority(self) -> float:
        """That of the node's pods, or infinity if it has none."""
        return min([pod.priority for pod in self.pods], default=math.inf)

    @cached_property
    def unit_cache(self) -> dict[str, CardShares]:
        """`resources.unit_of` keeps its answers here."""
        return {}

    def cards_used_by(self, holder: Holder) -> list[str]:
        return sorted({location.uuid for location in self.process_locations.get(holder, ())})

    def registered_card(self, uuid: str = "") -> RegisteredCard | None:
        """That card's entry in the register, or else the first, since a node's cards are alike."""
        if self.register is None:
            return None
        return self.register.cards.get(uuid) or next(iter(self.register.cards.values()), None)

    def card_memory(self, uuid: str = "") -> int | None:
        """The physical bytes of that card or, with no UUID, of any card of this node."""
        cards = [self.cards_by_uuid[uuid]] if uuid in self.cards_by_uuid else self.cards
        sizes = {card.memory_bytes for card in cards} - {None}
        if len(sizes) == 1:
            return sizes.pop()
        return self.vendor.card_memory(self.node)


def current_devices(slices: Iterable[ResourceSlice]) -> dict[DeviceRef, DraDevice]:
    """Takes each pool's newest generation, since older ones stay while a driver rewrites it."""
    return {
        device.ref: device
        for pool in group_by(slices, attrgetter("pool")).values()
        for resource_slice in pool
        if resource_slice.generation == max(other.generation for other in pool)
        for device in resource_slice.devices
    }


def node_contexts(
    nodes: Iterable[Node],
    pods: Iterable[Pod],
    slices: Iterable[ResourceSlice],
    claims: Mapping[Key, ResourceClaim],
    vendors: Vendors = BUILT_IN,
) -> list[NodeContext]:
    """Builds contexts from the API server's objects alone, with nothing from the exporters."""
    pods_on = group_by(pods, attrgetter("node"))
    slices_on = group_by(slices, attrgetter("node"))
    return [
        NodeContext(
            node,
            pods=pods_on[node.name],
            dra_devices=current_devices(slices_on[node.name]),
            claims=claims,
            vendors=vendors,
            unknown_drivers=tuple(
                s.unknown_driver for s in slices_on[node.name] if s.unknown_driver
            ),
        )
        for node in nodes
    ]
