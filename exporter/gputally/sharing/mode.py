"""What the rest of the program may ask about a way of sharing a card."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from gputally.model.allocations import Allocation
from gputally.model.devices import MIB
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Node, Pod, Resources
from gputally.sharing.node_context import CardShares, NodeContext
from gputally.sharing.registers import RegisteredCard
from gputally.sharing.slices import CardRoom, SliceRequest
from gputally.vendors import nvidia

UNLIMITED = 10**6

# It takes the kind of a name and the name, and returns what a capture has in its place.
NameMask = Callable[[str, str], str]


class UnreadableAnnotationError(ValueError):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")


@dataclass(frozen=True, kw_only=True, eq=False)
class SharingMode:
    """A mode in which the kubelet says what a container holds needs only these fields."""

    name: str  # as in `Allocation.mode`, and so in the `mode` label of metrics
    compute_mode: str  # what a pool says that it offers: whole_card, mig, time_sliced or vgpu
    spelling: str = ""  # how the console writes the name, if not in lower case
    exclusive: bool = False  # A device's only holder has all of the device.
    whole_cards: bool = False  # Every device is a card.
    partitions: bool = False  # Every device is a hardware partition of a card.
    is_vgpu: bool = False  # Memory is limited, and cores are set aside only if they are asked for.

    @property
    def title(self) -> str:
        return self.spelling or self.name


@dataclass(frozen=True, kw_only=True, eq=False)
class SchedulerMode(SharingMode):
    """A mode in which a scheduler, and not the kubelet, says what a pod holds.

    A subclass overrides `allocations`, and whichever other methods apply to it.
    """

    compute_mode: str = "vgpu"
    vendor: str = nvidia.VENDOR.name  # whose cards it slices, or empty if any vendor's

    # The schedulerName of its pods, if that is a kube-scheduler that has been extended for it.
    scheduler_name: str = ""
    # The extended resources with which a pod asks for a slice, and the one of them that is memory.
    resources: tuple[str, ...] = ()
    memory_resource: str = ""
    # Other names that a queue's quota may have for those resources.
    quota_aliases: Mapping[str, str] = field(default_factory=dict)
    # The keys of a ResourceQuota that this mode's scheduler enforces, each with its resource.
    enforced_quotas: Mapping[str, str] = field(default_factory=dict)
    quota_refusal: str = ""  # the words with which its webhook refuses a pod that would pass them

    # Annotations are dropped when an object is read, unless they are listed here.
    node_annotations: tuple[str, ...] = ()
    pod_annotations: tuple[str, ...] = ()
    # Pods that differ in one of these need different room. They are kept too.
    sizing_annotations: tuple[str, ...] = ()
    sizing_labels: tuple[str, ...] = ()
    # Annotations that ask for a slice on their own, each with the resource of the cards to slice.
    request_annotations: Mapping[str, str] = field(default_factory=dict)
    # Those of them that give bytes, and so are a different share of each model of card.
    memory_annotations: tuple[str, ...] = ()
    # Whether `allocations` also answers for a pod that has no node yet.
    sizes_waiting_pods: bool = False
    # Pods that only reserve a card for others, as a namespace and a part of their names.
    placeholder_pods: Mapping[str, str] = field(default_factory=dict)

    # The kubelet's device IDs for these resources are too many to keep, and are dropped.
    ignored_kubelet_resources: tuple[str, ...] = ()
    # The IDs for these name no card, but show that the container has a slice.
    cardless_kubelet_resources: tuple[str, ...] = ()
    # A device whose resource begins like this is reported if its ID cannot be read.
    resource_prefixes: tuple[str, ...] = ()
    slots_per_card: int = 0  # for a mode that has no register to give the number

    def allocations(self, pod: Pod, context: NodeContext) -> list[Allocation] | None:
        """What the pod holds, or None if it is not this mode's.

        Raises UnreadableAnnotationError.
        """
        raise NotImplementedError

    def registered_cards(self, node: Node) -> list[RegisteredCard] | None:
        """The cards that this mode slices: None if it has no list there, [] if it is unreadable."""
        return None

    def vendor_of_cards(self, node: Node) -> str:
        """The vendor of the cards in its register on that node, or "" if it does not say."""
        return self.vendor

    def runs_on(self, context: NodeContext) -> bool:
        return context.register is not None and context.register.mode == self.name

    def memory_unit_bytes(self, context: NodeContext, uuid: str = "") -> int | None:
        """The size of the unit in which this mode counts memory."""
        return MIB

    def memory_units_per_card(self, context: NodeContext) -> float | None:
        """How much of `memory_resource` makes one card on that node."""
        card = context.registered_card()
        return card.memory if card else None

    def quota_resource(self, resource: str, amounts: Resources) -> str:
        """The one of a quota's resources that gives its size, where it has `resource` too."""
        return self.memory_resource if self.memory_resource in amounts else resource

    def units_per_card(self, resource: str, context: NodeContext) -> float | None:
        """How much of that resource makes one card. None if an amount says nothing of its size."""
        return self.memory_units_per_card(context) if resource == self.memory_resource else None

    def requested_shares(self, requests: Resources, context: NodeContext) -> list[CardShares]:
        """What one container's requests amount to on that node, before a card is chosen."""
        return []

    def slice_request(self, pod: Pod, context: NodeContext) -> SliceRequest | None:
        """The room that the pod needs on that node's cards, or None if it asks for no slice."""
        return None

    def quota_use(self, pod: Pod, context: NodeContext) -> Resources:
        """What it counts against `enforced_quotas`. A waiting pod is sized for that node."""
        return {}

    def reservations(self, context: NodeContext) -> dict[Key, list[Key]]:
        """Each placeholder pod of that node, with the pods whose ending makes it go."""
        return {}

    def unjudged(self, pod: Pod) -> tuple[str, ...]:
        """Names what could keep this pod off a node, and is not in `slice_request`."""
        return ()

    def free_cards(
        self, context: NodeContext, allocations: Iterable[Allocation], free: Resources
    ) -> list[CardRoom]:
        """The room that these allocations leave on each card that is open to new pods."""
        cards = context.register.cards.values() if context.register else ()
        on_card = group_by(allocations, lambda allocation: allocation.uuid)
        offered = (card for card in cards if card.healthy and not card.cordoned)
        return [self._room_on(card, on_card[card.uuid], context) for card in offered]

    def knows_card_of_each_slice(
        self, context: NodeContext, allocations: Iterable[Allocation]
    ) -> bool:
        return all(held.uuid for held in allocations if held.mode == self.name)

    def beside_slices(self, free: Resources, cards: Sequence[CardRoom]) -> Resources:
        """What its scheduler gives out of the node's free resources, with that room on cards."""
        return free

    def largest_request(self, open_cards: Sequence[CardRoom]) -> float:
        """A pod gets the same slice of each of its cards, so the fullest of them sets the size."""
        sizes = sorted((min(1.0, card.memory) for card in open_cards), reverse=True)
        return max((size * count for count, size in enumerate(sizes, start=1)), default=0.0)

    def _room_on(
        self, card: RegisteredCard, allocations: list[Allocation], context: NodeContext
    ) -> CardRoom:
        offered_bytes = card.memory * (self.memory_unit_bytes(context, card.uuid) or 0)
        memory_taken = sum(
            allocation.memory_limit_bytes / offered_bytes
            if allocation.memory_limit_bytes and offered_bytes
            else allocation.share
            for allocation in allocations
        )
        cores_taken = sum(allocation.core_limit or 0 for allocation in allocations)
        return CardRoom(
            memory=1 - memory_taken,
            cores=card.cores / 100 - cores_taken,
            slots=card.slots - len(allocations),
            uuid=card.uuid,
            size=card.memory,
            offered_cores=card.cores / 100,
            holders=len(allocations),
        )

    def captured_labels(self, pod: Pod, mask: NameMask) -> dict[str, str]:
        """The pod's labels that a capture needs for this mode, with the site's names masked."""
        return {key: pod.labels[key] for key in self.sizing_labels if key in pod.labels}

    def masked_annotations(self, pod: Pod, mask: NameMask) -> dict[str, str]:
        """What a capture has in place of those `pod_annotations` that hold the site's names."""
        return {}
