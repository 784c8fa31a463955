"""The ledger: every fraction of every card of one node, in exactly one state."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.amounts import node_allocations
from gputally.analysis.withheld import Supply, supply
from gputally.config.settings import Config
from gputally.model.allocations import Allocation
from gputally.model.devices import Card, CardState, Reading
from gputally.model.fleet import State
from gputally.model.grouping import group_by
from gputally.model.maybe import total
from gputally.model.objects import Key, Pod
from gputally.model.report import Holding, NodeReport
from gputally.sharing.inventory import Stock, inventory
from gputally.sharing.site import Site

_DUST = 1e-9
_BROKEN = (CardState.LOST, CardState.RESET_REQUIRED)


class Entry(Struct, frozen=True):
    card: Stock
    state: State
    gpus: float
    pod: Key | None = None
    measured: bool = False


class NodeLedger(Struct, frozen=True):
    site: Site
    report: NodeReport | None
    supply: Supply
    short_since: float | None
    cards: tuple[Stock, ...]
    entries: tuple[Entry, ...]
    card_use: tuple[float, ...]  # of each card that is measured
    pod_use: dict[Key, float]  # on whichever cards the pod really runs


def node_ledger(
    site: Site, report: NodeReport | None, config: Config, short_since: float | None, now: float
) -> NodeLedger:
    """`short_since` is when the node was first seen with too few allocatable cards."""
    cards = inventory(site)
    supplied = supply(site, cards, report)
    short_since = (now if short_since is None else short_since) if supplied.withheld else None
    # A restarting kubelet or device plugin offers nothing for some seconds.
    if short_since is not None and now - short_since < config.health.withheld_after_seconds:
        supplied = replace(supplied, withheld=0.0, withheld_cards=frozenset())
    sick = _out_of_service(site, report) | supplied.withheld_cards
    idle_window = config.idle.window_seconds
    allocations = node_allocations(site, report)
    known = {card.uuid for card in cards} - {""}
    on_card = group_by(allocations, lambda each: each.uuid if each.uuid in known else "")
    cardless = on_card.pop("", [])
    holdings = {(each.holder, each.uuid): each for each in report.holdings} if report else {}
    pods = {pod.key: pod for pod in site.pods}
    entries: list[Entry] = []
    gaps: list[Entry] = []
    for card in cards:
        seen = site.cards_by_uuid.get(card.uuid)
        broken = card.uuid in sick
        for each in on_card[card.uuid]:
            holding = holdings.get((each.holder, each.uuid))
            state = State.UNMEASURED
            if holding and report:
                state = _use_state(holding, pods[each.holder.pod_key], report.taken_at, idle_window)
            measured = holding is not None and holding.use.compute is not None
            state = State.UNHEALTHY if broken else state
            entries.append(Entry(card, state, each.share, each.holder.pod_key, measured))
        gaps += _gaps(card, seen, 1 - sum(each.share for each in on_card[card.uuid]), broken, site)
    gaps = _withhold(gaps, supplied.withheld - sum(card.uuid in sick for card in cards))
    entries += _fill(gaps, cardless) if cards else _off_ledger(cardless)
    return NodeLedger(
        site=site,
        report=report,
        supply=supplied,
        short_since=short_since,
        cards=tuple(cards),
        entries=tuple(each for each in entries if each.gpus > _DUST),
        card_use=tuple(use for use in map(_card_use, site.cards) if use is not None),
        pod_use=_pod_use(holdings.values(), pods),
    )


def _out_of_service(site: Site, report: NodeReport | None) -> set[str]:
    if report and report.health:
        return {each.uuid for each in report.health if each.out_of_service}
    return {card.uuid for card in site.cards if card.state in _BROKEN}


def _withhold(gaps: Sequence[Entry], amount: float) -> list[Entry]:
    """Cards that are withheld and cannot be named come out of the room that no known holder has."""
    after = []
    for gap in gaps:
        usable = gap.state in (State.FREE, State.UNAVAILABLE)
        part = min(gap.gpus, max(0.0, amount)) if usable else 0.0
        amount -= part
        after += [replace(gap, gpus=gap.gpus - part), Entry(gap.card, State.UNHEALTHY, part)]
    return after


def _use_state(holding: Holding, pod: Pod, now: float, window: float) -> State:
    """Times are the exporter's. A pod can have the name of one that was here before it."""
    born = pod.created or 0.0
    use, last = holding.use, holding.last_active
    current = use.compute is not None or use.encoder or use.decoder
    if current and last is not None and (last == now or last >= max(born, now - window)):
        return State.ACTIVE
    if holding.observed_since is not None and now - max(holding.observed_since, born) >= window:
        return State.IDLE
    return State.UNMEASURED


def _gaps(card: Stock, seen: Card | None, room: float, broken: bool, site: Site) -> list[Entry]:
    """The parts of a card that no known holder has."""
    room = max(0.0, room)
    if broken:
        return [Entry(card, State.UNHEALTHY, room)]
    if site.node.cordoned or not site.node.ready:
        return [Entry(card, State.UNAVAILABLE, room)]
    outside = 0.0
    if seen and seen.mig_slices and not _carved_on_demand(seen, site):
        outside = min(room, max(0.0, 1 - sum(i.slices for i in seen.instances) / seen.mig_slices))
    return [Entry(card, State.FREE, room - outside), Entry(card, State.STRANDED, outside)]


def _carved_on_demand(card: Card, site: Site) -> bool:
    """Whether slices outside every instance are usable all the same, or not known to be so."""
    dynamic = any(d.parent_uuid == card.uuid and not d.uuid for d in site.dra_devices.values())
    return dynamic or site.register is not None or "mig_instances" in card.missing


def _fill(gaps: Sequence[Entry], cardless: Sequence[Allocation]) -> list[Entry]:
    """Holders whose cards are unknown take usable room first, scaled down if it is too little."""
    order = (State.FREE, State.UNAVAILABLE, State.STRANDED, State.UNHEALTHY)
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


def _card_use(card: Card) -> float | None:
    if not card.mig_slices:
        return card.readings.get(Reading.UTILIZATION)
    if card.state != CardState.UP or "mig_instances" in card.missing:
        return None
    activity = [(i.readings.get(Reading.GRAPHICS_ENGINE_ACTIVE), i.slices) for i in card.instances]
    slices = total(None if ratio is None else ratio * size for ratio, size in activity)
    return None if slices is None else slices / card.mig_slices


def _pod_use(holdings: Iterable[Holding], pods: Mapping[Key, Pod]) -> dict[Key, float]:
    use: dict[Key, float] = {}
    measured = (each for each in holdings if each.use.compute is not None)
    for on_card in group_by(measured, lambda each: each.uuid).values():
        # Samples can overlap, and one card is never more than one busy GPU.
        excess = max(1.0, sum(each.use.compute or 0 for each in on_card))
        for each in on_card:
            if (key := each.holder.pod_key) in pods:
                use[key] = use.get(key, 0.0) + (each.use.compute or 0) / excess
    return use
