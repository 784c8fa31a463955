"""What the modes have in common whose pods name a card by its number on the node."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.allocations import Allocation, Holder
from gputally.model.amounts import EPSILON
from gputally.model.devices import MAX_CARDS_PER_NODE
from gputally.model.grouping import group_by
from gputally.model.objects import Pod, Resources, Role
from gputally.sharing.mode import UNLIMITED, SchedulerMode, UnreadableAnnotationError
from gputally.sharing.node_context import CardShares, NodeContext
from gputally.sharing.registers import RegisteredCard
from gputally.sharing.slices import CardRoom, Slice, SliceNames, SliceRequest
from gputally.vendors.cluster_vendors import BUILT_IN

# With no `offered_cores`, HAMi's rules on cards whose cores are all taken do not apply.
_EMPTY_CARD = CardRoom(memory=1, cores=1, slots=UNLIMITED, offered_cores=0)


class CardPart(Struct, frozen=True):
    """What a pod has of one card. Memory and cores are fractions, in which 1 is the card."""

    number: int | None  # None while the card is not known
    memory: float
    cores: float = 0.0
    uuid: str = ""
    memory_bytes: int | None = None
    container: str = ""  # empty if it is the whole pod's

    @property
    def share(self) -> float:
        return max(self.memory, self.cores)


@dataclass(frozen=True, kw_only=True, eq=False)
class NumberedCardsMode(SchedulerMode):
    """A subclass overrides `registered_cards`, `size_of` and `annotated_parts`."""

    names: SliceNames

    def size_of(self, requests: Resources, context: NodeContext) -> Slice | None:
        """What these requests come to on a node where the mode runs, or None if to nothing."""
        raise NotImplementedError

    def annotated_parts(self, pod: Pod, context: NodeContext) -> list[CardPart]:
        """What a bound pod's annotations say that it holds. Raises UnreadableAnnotationError."""
        raise NotImplementedError

    def measured_card(self, number: int, holder: Holder, context: NodeContext) -> str:
        """The UUID of the card with that number, or "" if no exporter has shown it."""
        return next((card.uuid for card in context.cards if card.index == number), "")

    def slice_of(self, pod: Pod, context: NodeContext) -> Slice | None:
        """These schedulers place a pod's containers together, so a pod has one slice."""
        return self.size_of(pod.requests, context) if self.runs_on(context) else None

    def unjudged_on(self, pod: Pod, context: NodeContext) -> tuple[str, ...]:
        cards = context.register.cards.values() if context.register else ()
        has_unnamed_fault = any(card.minor is None and not card.healthy for card in cards)
        if has_unnamed_fault and any(map(context.requested.get, self.resources)):
            return ("which cards are unhealthy, on nodes that give only their number",)
        return ()

    def slice_request(self, pod: Pod, context: NodeContext) -> SliceRequest | None:
        wanted = self.slice_of(pod, context)
        if wanted is None:
            return None
        doubts = self.unjudged_on(pod, context)
        return SliceRequest(names=self.names, slices=(wanted,), unevaluated=doubts)

    def requested_shares(self, requests: Resources, context: NodeContext) -> list[CardShares]:
        wanted = self.size_of(requests, context) if self.runs_on(context) else None
        if wanted is None:
            return []
        share = _part_of(wanted, context).share
        return [CardShares(self.resources[0], self.name, count=wanted.cards, share=share)]

    def allocations(self, pod: Pod, context: NodeContext) -> list[Allocation] | None:
        parts = self._parts(pod, context) if pod.annotations or context.register else None
        if not parts:
            return None
        return [
            Allocation(
                holder,
                part.uuid or self._uuid(part, holder, context),
                self.name,
                share=part.share * portion,
                memory_limit_bytes=int(part.memory_bytes * portion) if part.memory_bytes else None,
                core_limit=part.cores * portion or None,
            )
            for part in parts
            for holder, portion in self._portions(pod, part)
        ]

    def free_cards(
        self, context: NodeContext, allocations: Iterable[Allocation], free: Resources
    ) -> list[CardRoom]:
        """Where the node does not say which cards are unhealthy, they are taken to be empty."""
        cards = list(context.register.cards.values()) if context.register else []
        by_number = group_by(self._held_parts(context, allocations), lambda part: part.number)
        on_unknown_cards = by_number.pop(None, [])
        listed = {card.minor: by_number.pop(card.minor, []) for card in cards}
        fullest_last = sorted(by_number.values(), key=lambda parts: sum(p.share for p in parts))
        rooms = []
        for card in (card for card in cards if card.healthy):
            parts = (
                fullest_last.pop() if card.minor is None and fullest_last else listed[card.minor]
            )
            rooms.append(_room_after(parts, replace(_EMPTY_CARD, uuid=card.uuid, size=card.memory)))
        for part in sorted(on_unknown_cards, key=lambda part: -part.share) if rooms else ():
            fullest_first = sorted(range(len(rooms)), key=lambda index: rooms[index].memory)
            fitting = (index for index in fullest_first if rooms[index].memory >= part.memory)
            chosen = next(fitting, fullest_first[-1])
            rooms[chosen] = _room_after([part], rooms[chosen])
        return rooms

    def knows_card_of_each_slice(
        self, context: NodeContext, allocations: Iterable[Allocation]
    ) -> bool:
        """It does not matter which cards are held whole, nor where a node has only one."""
        if context.register and len(context.register.cards) == 1:
            return True
        parts = self._held_parts(context, allocations)
        return all(part.number is not None or part.share >= 1 for part in parts)

    def _parts(self, pod: Pod, context: NodeContext) -> list[CardPart]:
        if pod.node and (annotated := self.annotated_parts(pod, context)):
            return annotated
        if pod.requests.keys().isdisjoint(self.resources):
            return []
        return self.requested_parts(pod, context)

    def requested_parts(self, pod: Pod, context: NodeContext) -> list[CardPart]:
        wanted = self.slice_of(pod, context)
        if wanted is None:
            return []
        return [_part_of(wanted, context)] * min(wanted.cards, MAX_CARDS_PER_NODE)

    def requested_on(
        self, numbers: Sequence[int], pod: Pod, context: NodeContext
    ) -> list[CardPart]:
        """Puts the pod's request on those cards, if they are as many as it has asked for."""
        parts = self.requested_parts(pod, context)
        if len(numbers) != len(parts):
            return []
        return [replace(part, number=number) for part, number in zip(parts, numbers, strict=True)]

    def _known_parts(self, pod: Pod, context: NodeContext) -> list[CardPart]:
        try:
            return self._parts(pod, context)
        except UnreadableAnnotationError:
            return self.requested_parts(pod, context)

    def _held_parts(
        self, context: NodeContext, allocations: Iterable[Allocation]
    ) -> Iterator[CardPart]:
        """A pod that this mode does not know, such as a device plugin's, takes room as well."""
        of_pod = group_by(allocations, lambda allocation: allocation.holder.pod_key)
        registered = context.register.cards if context.register else {}
        for pod in (pod for pod in context.pods if pod.key in of_pod):
            if parts := self._known_parts(pod, context):
                yield from parts
                continue
            for held in of_pod[pod.key]:
                number = registered[held.uuid].minor if held.uuid in registered else None
                whole, rest = divmod(round(min(held.share, MAX_CARDS_PER_NODE), 6), 1)
                yield from [CardPart(number, 1, 1)] * int(whole)
                yield from [CardPart(number, rest, rest)] if rest > EPSILON else []

    def _uuid(self, part: CardPart, holder: Holder, context: NodeContext) -> str:
        if part.number is None:
            return context.cards[0].uuid if len(context.cards) == 1 else ""
        registered = context.register.cards.values() if context.register else ()
        listed = (card.uuid for card in registered if card.minor == part.number)
        return self.measured_card(part.number, holder, context) or next(listed, "")

    def _portions(self, pod: Pod, part: CardPart) -> list[tuple[Holder, float]]:
        """A part of the whole pod goes to the containers that asked, by how much each did."""
        if part.container:
            return [(Holder(*pod.key, part.container), 1.0)]
        running = [container for container in pod.containers if container.role is not Role.INIT]
        for resource in (*self.resources, *filter(BUILT_IN.owns, pod.requests)):
            asked = {c.name: amount for c in running if (amount := c.requests.get(resource))}
            if total := sum(asked.values()):
                return [(Holder(*pod.key, name), amount / total) for name, amount in asked.items()]
        return [(Holder(*pod.key, container.name), 1.0) for container in running[:1]]


def counted_cards(
    total: float, healthy: float, *, memory: float = 0, product: str = ""
) -> list[RegisteredCard]:
    """The register of a node that gives only how many cards it has."""
    size = int(min(memory, 10**9))
    card = RegisteredCard("", slots=UNLIMITED, memory=size, cores=100, product=product)
    count = int(min(total + EPSILON, MAX_CARDS_PER_NODE))
    return [replace(card, healthy=index + 1 <= healthy + EPSILON) for index in range(count)]


def _part_of(wanted: Slice, context: NodeContext) -> CardPart:
    card = context.registered_card()
    in_units = wanted.memory_units / card.memory if card and card.memory else 0
    return CardPart(None, in_units or wanted.memory, wanted.cores)


def _room_after(parts: Sequence[CardPart], room: CardRoom) -> CardRoom:
    return replace(
        room,
        memory=room.memory - sum(part.memory for part in parts),
        cores=room.cores - sum(part.cores for part in parts),
        holders=room.holders + len(parts),
    )
