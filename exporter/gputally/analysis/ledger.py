"""The ledger: every fraction of every card of one node, in exactly one state."""

import math
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis import usage
from gputally.analysis.amounts import node_allocations
from gputally.analysis.usage import Usage
from gputally.analysis.withheld import Supply, supply
from gputally.config.settings import Config
from gputally.model.allocations import Allocation, Mode
from gputally.model.devices import Card, CardState
from gputally.model.fleet import State
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.report import Holding, NodeReport
from gputally.sharing.inventory import Stock, inventory
from gputally.sharing.resources import is_plugin_resource
from gputally.sharing.site import Site

_DUST = 1e-9
_BROKEN = (CardState.LOST, CardState.RESET_REQUIRED)
_USABLE = (State.FREE, State.UNAVAILABLE)
_START_UP_SECONDS = 60  # between a pod's creation and an exporter's first sight of it


class Spell(Struct, frozen=True, order=True):
    seconds: float
    at_least: bool  # it reaches back to when measuring began


class Entry(Struct, frozen=True, gc=False):
    card: Stock
    state: State
    gpus: float
    pod: Key | None = None
    idle: Spell | None = None


class NodeMemory(Struct, frozen=True):
    """What stays known of a node while its exporter is silent, so that its death changes little."""

    cards: Sequence[Card] = ()  # as last reported
    out_of_service: frozenset[str] = frozenset()
    short_since: float | None = None  # when it was first seen with too few allocatable cards
    driver_failed: bool = False


class NodeLedger(Struct, frozen=True):
    site: Site
    report: NodeReport | None
    memory: NodeMemory
    supply: Supply
    cards: tuple[Stock, ...]
    allocations: tuple[Allocation, ...]
    entries: tuple[Entry, ...]
    card_usage: tuple[Usage, ...]
    pod_usage: dict[Key, list[Usage]]
    pods: dict[Key, Pod]  # those that may hold or use its cards
    holdings: Sequence[Holding]  # theirs
    unknown_pods: frozenset[Key]  # whose claims cannot be read

    @property
    def unusable_cards(self) -> frozenset[str]:
        """The UUIDs of cards on which a new job would fail, whatever the kubelet offers."""
        return self.memory.out_of_service | _unresponsive(self.site)

    @property
    def has_usable_card(self) -> bool:
        usable = (card.uuid not in self.unusable_cards for card in self.cards)
        return not self.memory.driver_failed and any(usable)


def node_ledger(
    site: Site, report: NodeReport | None, before: NodeMemory, config: Config, now: float
) -> NodeLedger:
    of_pod = group_by(report.holdings if report else (), lambda each: each.holder.pod_key)
    pods = {p.key: p for p in site.pods if p.may_hold_gpus or p.key in of_pod}
    holdings = [each for key, own in of_pod.items() if key in pods for each in own]
    allocations = node_allocations(site, pods.values(), of_pod, report)
    cards = _cards(site, allocations)
    supplied = supply(site, cards, report)
    short_since = now if before.short_since is None else before.short_since
    memory = NodeMemory(
        cards=site.cards,
        out_of_service=_out_of_service(site, report, before),
        short_since=short_since if supplied.withheld else None,
        driver_failed=_driver_failed(report, before),
    )
    # A restarting kubelet or device plugin offers nothing for some seconds.
    if now - short_since < config.health.withheld_after_seconds:
        supplied = replace(supplied, withheld=0.0, withheld_cards=frozenset())
    sick = memory.out_of_service | supplied.withheld_cards
    unresponsive = _unresponsive(site)
    known = {card.uuid for card in cards} - {""}
    on_card = group_by(allocations, lambda each: each.uuid if each.uuid in known else "")
    cardless = on_card.pop("", [])
    entries: list[Entry] = []
    gaps: list[Entry] = []
    window = config.idle.window_seconds
    for card in cards:
        held, is_sick = 0.0, card.uuid in sick
        for each in on_card[card.uuid]:
            pod = pods[each.holder.pod_key]
            state, spell = State.UNHEALTHY if is_sick else State.UNMEASURED, None
            if report and not is_sick:
                state, spell = _use_state(each, of_pod[pod.key], pod, report.taken_at, window)
            entries.append(Entry(card, state, each.share, pod.key, spell))
            held += each.share
        if (room := 1 - held) > 0:
            if is_sick:
                gaps.append(Entry(card, State.UNHEALTHY, room))
            elif memory.driver_failed or card.uuid in unresponsive:
                gaps.append(Entry(card, State.UNAVAILABLE, room))
            else:
                gaps += _gaps(card, room, site)
    gaps = _take(
        gaps, supplied.withheld - sum(card.uuid in sick for card in cards), State.UNHEALTHY
    )
    outside = sum(each.gpus for each in gaps if each.state is State.STRANDED)
    gaps = _take(gaps, supplied.outside_instances - outside, State.STRANDED)
    entries += _fill(gaps, cardless) if cards else _off_ledger(cardless)
    unknown = _with_unknown_claims(site, allocations) if cards else frozenset()
    if unknown:  # any of the rest may be theirs
        entries = _take(entries, math.inf, State.UNMEASURED)
    shares: dict[tuple[Key, str], float] = {}
    for entry in entries:
        if entry.pod:
            place = (entry.pod, entry.card.uuid)
            shares[place] = shares.get(place, 0) + entry.gpus
    return NodeLedger(
        site=site,
        report=report,
        memory=memory,
        supply=supplied,
        cards=tuple(cards),
        allocations=tuple(allocations),
        entries=tuple(each for each in entries if each.gpus > _DUST),
        card_usage=tuple(usage.of_card(site.cards_by_uuid.get(card.uuid)) for card in cards),
        pod_usage=usage.of_pods(shares, holdings, site.cards_by_uuid),
        pods=pods,
        holdings=holdings,
        unknown_pods=unknown,
    )


def strand(ledger: NodeLedger) -> NodeLedger:
    """Its free cards are of no use to the work that waits for them."""
    entries = (
        replace(e, state=State.STRANDED) if e.state is State.FREE else e for e in ledger.entries
    )
    return replace(ledger, entries=tuple(entries))


def _cards(site: Site, allocations: Sequence[Allocation]) -> list[Stock]:
    """A count from capacity alone drops when cards vanish, while pods still hold them."""
    cards = inventory(site)
    held = math.ceil(sum(each.share for each in allocations if each.mode == Mode.WHOLE) - _DUST)
    from_capacity = cards and not cards[0].uuid and "nvidia.com/gpu.count" not in site.node.labels
    return cards + cards[:1] * min(held - len(cards), len(cards)) if from_capacity else cards


def _out_of_service(site: Site, report: NodeReport | None, before: NodeMemory) -> frozenset[str]:
    judged = [each for each in (report.health if report else ()) if each.verdict]
    sick = {each.uuid for each in judged if each.out_of_service}
    sick.update(card.uuid for card in site.cards if card.state in _BROKEN and not judged)
    silent = {card.uuid for card in site.cards if card.state == CardState.UNKNOWN}
    return frozenset(sick | (before.out_of_service & silent))


def _driver_failed(report: NodeReport | None, before: NodeMemory) -> bool:
    """A driver that lists no card at all is of no more use than one that does not answer."""
    if report is None:
        return before.driver_failed
    return report.driver_failed or (report.reads_nvml and not report.cards)


def _unresponsive(site: Site) -> frozenset[str]:
    return frozenset(card.uuid for card in site.cards if card.state == CardState.UNRESPONSIVE)


def _with_unknown_claims(site: Site, allocations: Sequence[Allocation]) -> frozenset[Key]:
    if any(is_plugin_resource(name) and n for name, n in site.node.capacity.items()):
        return frozenset()  # its cards come from a device plugin, so claims are for other devices
    placed = {each.holder.pod_key for each in allocations}
    return frozenset(
        pod.key
        for pod in site.pods
        if pod.needs.of_claims
        for container in pod.containers
        if any((pod.namespace, use.claim) not in site.claims for use in container.claims)
        and pod.key not in placed
    )


def _use_state(
    held: Allocation, holdings: Sequence[Holding], pod: Pod, now: float, window: float
) -> tuple[State, Spell | None]:
    """Times are the exporter's. A pod can have the name of one that was here before it."""
    born = pod.created or 0.0
    recent = max(born, now - window)
    own, unbound = [], []
    for each in holdings:
        # A container that holds nothing, such as an init container, works with what its pod holds.
        if each.allocation is None:
            unbound.append(each)
        if each.uuid == held.uuid and (each.allocation is None or each.holder == held.holder):
            if _works(each, recent, now):
                return State.ACTIVE, None
            own += [each] * (each.holder == held.holder)
    since = own[0].observed_since if own else None
    doubt = any(_works(each, recent, now) or each.use.compute is None for each in unbound)
    if since is None or doubt or now - max(since, born) < window:
        return State.UNMEASURED, None
    last = max((each.last_active or 0.0 for each in (*own, *unbound)), default=0.0)
    at_least = last < since and since > born + _START_UP_SECONDS
    return State.IDLE, Spell(now - max(since, born, last), at_least)


def _works(holding: Holding, since: float, now: float) -> bool:
    use, last = holding.use, holding.last_active
    current = use.compute is not None or bool(use.encoder or use.decoder)
    return current and last is not None and (last == now or last >= since)


def _gaps(card: Stock, room: float, site: Site) -> list[Entry]:
    """The parts of a card that no known holder has."""
    if site.node.cordoned or not site.node.ready:
        return [Entry(card, State.UNAVAILABLE, room)]
    seen, outside = site.cards_by_uuid.get(card.uuid), 0.0
    if seen and seen.mig_slices and not _carved_on_demand(seen, site):
        outside = min(room, max(0.0, 1 - sum(i.slices for i in seen.instances) / seen.mig_slices))
    return [Entry(card, State.FREE, room - outside), Entry(card, State.STRANDED, outside)]


def _carved_on_demand(card: Card, site: Site) -> bool:
    """Whether slices outside every instance are usable all the same, or not known to be so."""
    dynamic = any(d.parent_uuid == card.uuid and not d.uuid for d in site.dra_devices.values())
    return dynamic or site.register is not None or "mig_instances" in card.missing


def _take(entries: Sequence[Entry], amount: float, state: State) -> list[Entry]:
    """Moves an amount whose cards cannot be named out of the room that no known holder has."""
    if amount <= 0:
        return list(entries)
    after = []
    sources = (State.FREE,) if state is State.STRANDED else _USABLE
    for each in entries:
        part = min(each.gpus, max(0.0, amount)) if each.state in sources else 0.0
        amount -= part
        after += (
            [replace(each, gpus=each.gpus - part), Entry(each.card, state, part)]
            if part
            else [each]
        )
    return after


def _fill(gaps: Sequence[Entry], cardless: Sequence[Allocation]) -> list[Entry]:
    """Holders whose cards are unknown take usable room first, scaled down if it is too little."""
    order = (*_USABLE, State.STRANDED, State.UNHEALTHY)
    wanted = sum(each.share for each in cardless)
    scale = min(1.0, sum(gap.gpus for gap in gaps) / wanted) if wanted else 1.0
    owed = sorted((each.holder.pod_key, each.share * scale) for each in cardless)
    entries = []
    for gap in sorted(gaps, key=lambda each: order.index(each.state)):
        room = gap.gpus
        state = State.UNHEALTHY if gap.state is State.UNHEALTHY else State.UNMEASURED
        while owed and room > _DUST:
            pod, amount = owed.pop()
            part = min(amount, room)
            # Only an amount is known, so the entry names no card.
            entries.append(Entry(Stock("", gap.card.model), state, part, pod))
            room -= part
            if amount - part > _DUST:
                owed.append((pod, amount - part))
        entries.append(Entry(gap.card, gap.state, room))
    return entries


def _off_ledger(cardless: Sequence[Allocation]) -> list[Entry]:
    """On a node with no known cards, pods still count towards their queues."""
    return [Entry(Stock("", ""), State.UNMEASURED, a.share, a.holder.pod_key) for a in cardless]
