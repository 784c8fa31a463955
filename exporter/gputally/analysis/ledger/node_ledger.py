"""The ledger: every fraction of every card of one node, in exactly one state."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.ledger.plugin_supply import PluginSupply, supply
from gputally.analysis.ledger.pod_allocations import node_allocations
from gputally.analysis.ledger.usage import Usage
from gputally.model.allocations import Allocation
from gputally.model.amounts import EPSILON
from gputally.model.devices import Card, CardState
from gputally.model.fleet import State
from gputally.model.grouping import group_by
from gputally.model.moments import Moment
from gputally.model.node_state import is_available
from gputally.model.objects import Key, Pod
from gputally.model.report import Holding, NodeReport
from gputally.sharing.inventory import PhysicalCard, closed_shares, inventory
from gputally.sharing.known_modes import mode_named
from gputally.sharing.node_context import NodeContext
from gputally.sharing.unknown_resources import pods_of_unknown_allocators

_BROKEN = (CardState.LOST, CardState.RESET_REQUIRED)
_USABLE = (State.FREE, State.UNAVAILABLE)


class IdleDuration(Struct, frozen=True, order=True):
    seconds: float
    at_least: bool  # it reaches back to when measuring began


class LedgerEntry(Struct, frozen=True, gc=False):
    card: PhysicalCard
    state: State
    gpus: float
    pod: Key | None = None
    idle: IdleDuration | None = None


class NodeMemory(Struct, frozen=True):
    """What stays known of a node while its exporter is silent, so that its death changes little."""

    cards: Sequence[Card] = ()  # as last reported
    out_of_service: frozenset[str] = frozenset()
    short_since: Moment | None = None  # when it was first seen with too few allocatable cards
    driver_failed: bool = False


class NodeAllocation(Struct, frozen=True, eq=False):
    """Who holds which card. It follows from no reading and no clock, so it lasts between cycles."""

    context: NodeContext  # Its cards have no readings.
    supply: PluginSupply
    cards: tuple[PhysicalCard, ...]
    allocations: tuple[Allocation, ...]
    entries: tuple[LedgerEntry, ...]  # What is held counts as unmeasured here.
    measurable: Mapping[int, Allocation]  # by the place of its entry
    shares: Mapping[tuple[Key, str], float]  # by pod and card
    pods: dict[Key, Pod]  # those that may hold or use its cards
    unknown_pods: frozenset[Key]  # whose claims cannot be read
    out_of_service: frozenset[str]
    driver_failed: bool

    @property
    def name(self) -> str:
        return self.context.node.name

    def vendor_of(self, pod: Key) -> str:
        """Of a node that is gone, only its pods' requests show the vendor."""
        if self.cards:
            return self.context.vendor.name
        asked = filter(None, map(self.context.vendors.of_resource, self.pods[pod].requests))
        return next(asked, self.context.vendor).name

    @property
    def unusable_cards(self) -> frozenset[str]:
        """The UUIDs of cards on which a new job would fail, whatever the kubelet offers."""
        return self.out_of_service | _unresponsive(self.context)

    @property
    def has_usable_card(self) -> bool:
        usable = (card.uuid not in self.unusable_cards for card in self.cards)
        return not self.driver_failed and any(usable)


class NodeLedger(NodeAllocation, frozen=True, eq=False, dict=True):
    """A node's allocation and its measured use."""

    allocated: NodeAllocation  # It is the same object for as long as the allocation stands.
    report: NodeReport | None
    memory: NodeMemory
    read_cards: Mapping[str, Card]  # with their readings, by UUID
    card_usage: tuple[Usage, ...]
    pod_usage: dict[Key, list[Usage]]
    holdings: Sequence[Holding]  # those of its pods

    @cached_property
    def idle_gpus(self) -> float:
        return sum(entry.gpus for entry in self.entries if entry.state is State.IDLE)


def node_allocation(
    context: NodeContext, report: NodeReport | None, before: NodeMemory, counts_shortage: bool
) -> NodeAllocation:
    of_pod = group_by(report.holdings if report else (), lambda holding: holding.holder.pod_key)
    pods = {p.key: p for p in context.pods if p.may_hold_gpus or p.key in of_pod}
    allocations = node_allocations(context, pods.values(), of_pod, report)
    cards = _cards(context, allocations)
    supplied = supply(context, cards, report)
    if report and report.card_count and report.card_count.all_lent_out:
        # The node's labels still count them, and no device plugin can offer them.
        supplied = replace(supplied, withheld=0.0, withheld_cards=frozenset())
    if not counts_shortage:
        supplied = replace(supplied, withheld=0.0, withheld_cards=frozenset())
    out_of_service = _out_of_service(context, report, before)
    driver_failed = _driver_failed(report, before)
    sick = out_of_service | supplied.withheld_cards
    unresponsive, closed = _unresponsive(context), closed_shares(context)
    known = {card.uuid for card in cards} - {""}
    on_card = group_by(
        allocations, lambda allocation: allocation.uuid if allocation.uuid in known else ""
    )
    cardless = on_card.pop("", [])
    entries: list[LedgerEntry] = []
    unallocated: list[LedgerEntry] = []
    in_order: list[Allocation] = []
    for card in cards:
        held, is_sick = 0.0, card.uuid in sick
        for allocation in on_card[card.uuid]:
            state = State.UNHEALTHY if is_sick else State.UNMEASURED
            pod = pods[allocation.holder.pod_key].key
            entries.append(LedgerEntry(card, state, allocation.share, pod))
            in_order += [allocation] if allocation.share > EPSILON else []
            held += allocation.share
        if (room := 1 - held) > 0:
            if is_sick:
                unallocated.append(LedgerEntry(card, State.UNHEALTHY, room))
            elif driver_failed or card.uuid in unresponsive:
                unallocated.append(LedgerEntry(card, State.UNAVAILABLE, room))
            else:
                if barred := min(room, closed.get(card.uuid, 0)):
                    unallocated.append(LedgerEntry(card, State.UNAVAILABLE, barred))
                unallocated += _unallocated_parts(card, room - barred, context)
    faulty = max(supplied.withheld, context.vendor.faulty_cards(context.node, context.cards))
    unallocated = _take(
        unallocated, faulty - sum(card.uuid in sick for card in cards), State.UNHEALTHY
    )
    outside = sum(unused.gpus for unused in unallocated if unused.state is State.STRANDED)
    unallocated = _take(unallocated, supplied.outside_instances - outside, State.STRANDED)
    entries += _fill(unallocated, cardless) if cards else _off_ledger(cardless)
    unknown = _with_unknown_claims(context, allocations) if cards else frozenset()
    if unknown or (cards and pods_of_unknown_allocators(context)):  # any of the rest may be theirs
        entries = _take(entries, math.inf, State.UNMEASURED)
    shares: dict[tuple[Key, str], float] = {}
    for entry in entries:
        if entry.pod:
            place = (entry.pod, entry.card.uuid)
            shares[place] = shares.get(place, 0) + entry.gpus
    return NodeAllocation(
        context=context,
        supply=supplied,
        cards=tuple(cards),
        allocations=tuple(allocations),
        entries=tuple(entry for entry in entries if entry.gpus > EPSILON),
        measurable={place: held for place, held in enumerate(in_order) if held.uuid not in sick},
        shares=shares,
        pods=pods,
        unknown_pods=unknown,
        out_of_service=out_of_service,
        driver_failed=driver_failed,
    )


def strand(ledger: NodeLedger) -> NodeLedger:
    """Its free cards are of no use to the work that waits for them."""
    entries = (
        replace(e, state=State.STRANDED) if e.state is State.FREE else e for e in ledger.entries
    )
    return replace(ledger, entries=tuple(entries))


def _cards(context: NodeContext, allocations: Sequence[Allocation]) -> list[PhysicalCard]:
    """A count from capacity alone drops when cards vanish, while pods still hold them."""
    cards = inventory(context)
    shares = (given.share for given in allocations if mode_named(given.mode).whole_cards)
    held = math.ceil(sum(shares) - EPSILON)
    from_capacity = (
        cards and not cards[0].uuid and context.vendor.count_label not in context.node.labels
    )
    return cards + cards[:1] * min(held - len(cards), len(cards)) if from_capacity else cards


def _out_of_service(
    context: NodeContext, report: NodeReport | None, before: NodeMemory
) -> frozenset[str]:
    judged = [
        card_health for card_health in (report.health if report else ()) if card_health.verdict
    ]
    sick = {card_health.uuid for card_health in judged if card_health.out_of_service}
    sick.update(card.uuid for card in context.cards if card.state in _BROKEN and not judged)
    silent = {card.uuid for card in context.cards if card.state == CardState.UNKNOWN}
    return frozenset(sick | (before.out_of_service & silent))


def _driver_failed(report: NodeReport | None, before: NodeMemory) -> bool:
    """A driver that lists no card at all is of no more use than one that does not answer."""
    if report is None:
        return before.driver_failed
    return report.driver_failed or (report.reads_nvml and not report.cards)


def _unresponsive(context: NodeContext) -> frozenset[str]:
    return frozenset(card.uuid for card in context.cards if card.state == CardState.UNRESPONSIVE)


def _with_unknown_claims(context: NodeContext, allocations: Sequence[Allocation]) -> frozenset[Key]:
    if any(context.vendors.owns(name) and n for name, n in context.node.capacity.items()):
        return frozenset()  # its cards come from a device plugin, so claims are for other devices
    placed = {allocation.holder.pod_key for allocation in allocations}
    return frozenset(
        pod.key
        for pod in context.pods
        if pod.needs.of_claims
        for container in pod.containers
        if any((pod.namespace, use.claim) not in context.claims for use in container.claims)
        and pod.key not in placed
    )


def _unallocated_parts(card: PhysicalCard, room: float, context: NodeContext) -> list[LedgerEntry]:
    """The parts of a card that no known holder has."""
    if not is_available(context.node):
        return [LedgerEntry(card, State.UNAVAILABLE, room)]
    seen, outside = context.cards_by_uuid.get(card.uuid), 0.0
    if seen and seen.mig_slices and not _carved_on_demand(seen, context):
        outside = min(room, max(0.0, 1 - sum(i.slices for i in seen.instances) / seen.mig_slices))
    return [
        LedgerEntry(card, State.FREE, room - outside),
        LedgerEntry(card, State.STRANDED, outside),
    ]


def _carved_on_demand(card: Card, context: NodeContext) -> bool:
    """Whether slices outside every instance are usable all the same, or not known to be so."""
    dynamic = any(d.parent_uuid == card.uuid and not d.uuid for d in context.dra_devices.values())
    return dynamic or context.register is not None or "mig_instances" in card.missing


def _take(entries: Sequence[LedgerEntry], amount: float, state: State) -> list[LedgerEntry]:
    """Moves an amount whose cards cannot be named out of the room that no known holder has."""
    if amount <= 0:
        return list(entries)
    after = []
    sources = (State.FREE,) if state is State.STRANDED else _USABLE
    for entry in entries:
        part = min(entry.gpus, max(0.0, amount)) if entry.state in sources else 0.0
        amount -= part
        after += (
            [replace(entry, gpus=entry.gpus - part), LedgerEntry(entry.card, state, part)]
            if part
            else [entry]
        )
    return after


def _fill(unallocated: Sequence[LedgerEntry], cardless: Sequence[Allocation]) -> list[LedgerEntry]:
    """Holders whose cards are unknown take usable room first, scaled down if it is too little."""
    order = (*_USABLE, State.STRANDED, State.UNHEALTHY)
    wanted = sum(allocation.share for allocation in cardless)
    scale = min(1.0, sum(unused.gpus for unused in unallocated) / wanted) if wanted else 1.0
    owed = sorted((allocation.holder.pod_key, allocation.share * scale) for allocation in cardless)
    entries = []
    for unused in sorted(unallocated, key=lambda entry: order.index(entry.state)):
        room = unused.gpus
        state = State.UNHEALTHY if unused.state is State.UNHEALTHY else State.UNMEASURED
        while owed and room > EPSILON:
            pod, amount = owed.pop()
            part = min(amount, room)
            # Only an amount is known, so the entry names no card.
            entries.append(LedgerEntry(PhysicalCard("", unused.card.model), state, part, pod))
            room -= part
            if amount - part > EPSILON:
                owed.append((pod, amount - part))
        entries.append(LedgerEntry(unused.card, unused.state, room))
    return entries


def _off_ledger(cardless: Sequence[Allocation]) -> list[LedgerEntry]:
    """On a node with no known cards, pods still count towards their queues."""
    return [
        LedgerEntry(PhysicalCard("", ""), State.UNMEASURED, a.share, a.holder.pod_key)
        for a in cardless
    ]
