"""What is known of one node, as every sharing mode needs it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from msgspec import Struct

from gputally.model.allocations import Holder, Mode
from gputally.model.devices import MIB, Card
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
from gputally.sharing.registers import Register, read_register
from gputally.sharing.text import whole_number


class ProcessLocation(Struct, frozen=True, gc=False):
    """Where a container has a process."""

    uuid: str
    gpu_instance: int | None = None


class CardShares(Struct, frozen=True):
    """`count` parts of cards, each of the same share."""

    resource: str
    mode: Mode
    count: float
    share: float


class NodeContext(Struct, frozen=True, dict=True):
    """The exporter may lack the API objects, and the aggregator the cards and sightings."""

    node: Node
    cards: Sequence[Card] = ()
    process_locations: Mapping[Holder, frozenset[ProcessLocation]] = {}
    pods: Sequence[Pod] = ()
    dra_devices: Mapping[DeviceRef, DraDevice] = {}
    claims: Mapping[Key, ResourceClaim] = {}

    @cached_property
    def register(self) -> Register | None:
        return read_register(self.node.annotations)

    @cached_property
    def labels(self) -> dict[str, str]:
        """What selectors and affinity can match."""
        return self.node.labels | {NODE_NAME: self.node.name}

    @cached_property
    def cards_by_uuid(self) -> dict[str, Card]:
        return {card.uuid: card for card in self.cards}

    @cached_property
    def requested(self) -> Resources:
        """By all of its pods together."""
        summed = {"pods": float(len(self.pods))}
        for pod in self.pods:
            for name, amount in pod.needs.requests.items():
                summed[name] = summed.get(name, 0) + amount
        return summed

    @cached_property
    def units(self) -> dict[str, CardShares]:
        """Filled by `unit_of`."""
        return {}

    def seen_on(self, holder: Holder) -> list[str]:
        return sorted({each.uuid for each in self.process_locations.get(holder, ())})

    def card_memory(self, uuid: str = "") -> int | None:
        """Physical memory of that card, or with no UUID, of this node's cards."""
        cards = [self.cards_by_uuid[uuid]] if uuid in self.cards_by_uuid else self.cards
        sizes = {card.memory_bytes for card in cards} - {None}
        if len(sizes) == 1:
            return sizes.pop()
        labelled = whole_number(self.node.labels.get("nvidia.com/gpu.memory", ""))
        return labelled * MIB if labelled else None


def current_devices(slices: Iterable[ResourceSlice]) -> dict[DeviceRef, DraDevice]:
    """A pool's older generations linger while its driver rewrites it."""
    return {
        device.ref: device
        for pool in group_by(slices, lambda each: each.pool).values()
        for each in pool
        if each.generation == max(other.generation for other in pool)
        for device in each.devices
    }


def node_contexts(
    nodes: Iterable[Node],
    pods: Iterable[Pod],
    slices: Iterable[ResourceSlice],
    claims: Mapping[Key, ResourceClaim],
) -> list[NodeContext]:
    """As the API server alone describes them."""
    pods_on = group_by(pods, attrgetter("node"))
    slices_on = group_by(slices, lambda each: each.node)
    return [
        NodeContext(node, (), {}, pods_on[node.name], current_devices(slices_on[node.name]), claims)
        for node in nodes
    ]
