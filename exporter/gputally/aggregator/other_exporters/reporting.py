"""Joins one scrape, the node's pods and what is remembered of the last scrape into a NodeReport."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice

from msgspec import Struct
from msgspec.structs import replace

from gputally.aggregator.other_exporters import freshness, health
from gputally.aggregator.other_exporters.exporter_format import (
    ScrapedCard,
    ScrapedNode,
    ScrapeError,
)
from gputally.aggregator.other_exporters.freshness import Freshness
from gputally.aggregator.other_exporters.health import ScrapedHealth
from gputally.aggregator.other_exporters.holders import NodeHolders, Sightings, find_holders
from gputally.aggregator.other_exporters.parsing import ParsedLabels, Scrape, parse
from gputally.aggregator.other_exporters.use import ScrapeGap, use_of
from gputally.config.health_rules import Rule
from gputally.model.allocations import Allocation, Obstacle, Unresolved
from gputally.model.devices import (
    MAX_CARDS_PER_NODE,
    Card,
    CardState,
    Driver,
    Use,
    placeholder_uuid,
)
from gputally.model.grouping import group_by
from gputally.model.maybe import total
from gputally.model.moments import Moment
from gputally.model.report import (
    REPORT_VERSION,
    CardTally,
    Holding,
    NodeReport,
    Standing,
    stale_seconds,
)
from gputally.node import activity
from gputally.node.activity import Activities, Activity
from gputally.node.measuring import Measured
from gputally.sharing.inventory import inventory
from gputally.sharing.node_context import NodeContext
from gputally.sharing.shares import merge_and_cap


class ScrapeSettings(Struct, frozen=True):
    interval: float
    idle_threshold: float
    rules: Mapping[str, Rule]


class ScrapeMemory(Struct, frozen=True):
    """It holds something for each card and each pod of the node, and forgets those that go."""

    at: Moment = 0.0
    labels: ParsedLabels = {}
    cards: Sequence[Card] = ()
    freshness: Mapping[str, Freshness] = {}
    health: Mapping[str, ScrapedHealth] = {}
    sightings: Sightings = {}
    activities: Activities = {}
    node_uid: str = ""
    has_shown_sharers: bool = False  # It stays so, lest the count of cards change with the pods.


def step(
    memory: ScrapeMemory, scrape: Scrape, context: NodeContext, settings: ScrapeSettings
) -> tuple[ScrapeMemory, NodeReport]:
    """Raises ScrapeError."""
    now, name = scrape.taken_at, scrape.format.name
    labels, series = parse(scrape, memory.labels)
    scraped = scrape.format.read(series, context.node, now)
    _check(scraped.cards, scrape, context)
    fresh = {
        card.card.uuid: freshness.step(
            memory.freshness.get(card.card.uuid, Freshness()), card.sample_marker, now
        )
        for card in scraped.cards
    }
    frozen = {uuid for uuid, state in fresh.items() if state.frozen(now)}
    listed = [_unread(card) if card.card.uuid in frozen else card for card in scraped.cards]
    has_shown_sharers = memory.has_shown_sharers or _shows_sharers(scraped)
    card_count = _card_count(scraped, has_shown_sharers, context)
    absent = _absent_cards(scraped, card_count, memory.cards, context)
    every = sorted(
        [*listed, *(ScrapedCard(card, ()) for card in absent)], key=lambda card: card.card.index
    )
    cards = tuple(card.card for card in every)
    holders = find_holders(replace(context, cards=cards), every, memory.sightings)
    # After a pause, or a step of the clock, nobody was watching.
    earlier = memory.activities if 0 <= now - memory.at <= stale_seconds(settings.interval) else {}
    holdings = list(_holdings(every, holders, frozen, earlier, settings.idle_threshold, now))
    judged = {
        card.card.uuid: health.step(
            memory.health.get(card.card.uuid, ScrapedHealth()), card, settings.rules, now
        )
        for card in every
    }
    report = NodeReport(
        version=REPORT_VERSION,
        node=context.node.name,
        taken_at=now,
        interval_seconds=settings.interval,
        simulated=scrape.simulated,
        driver=Driver(scraped.driver_version),
        cards=cards,
        # If the device plugin withholds cards, it is those for which the vendor raises an alarm.
        tallies=tuple(
            CardTally(card.card.uuid, offered=False if card.alarms else None) for card in every
        ),
        holdings=tuple(_unless_proven(holding, fresh) for holding in holdings),
        unresolved=tuple(
            Unresolved(holder, Obstacle.CARD_NOT_SEEN, f"{name} does not say which card it holds")
            for holder in holders.unplaced
        ),
        health=tuple(card_health for _, card_health in judged.values()),
        other_exporter=name,
    )
    remembered = ScrapeMemory(
        at=now,
        node_uid=context.node.uid,
        has_shown_sharers=has_shown_sharers,
        labels=labels,
        cards=cards,
        freshness=fresh,
        health={uuid: state for uuid, (state, _) in judged.items()},
        sightings=holders.sightings,
        activities={
            (h.holder, h.uuid): Activity(h.observed_since, h.last_active) for h in holdings
        },
    )
    return remembered, report


def _check(cards: Sequence[ScrapedCard], scrape: Scrape, context: NodeContext) -> None:
    name = scrape.format.name
    if not cards:
        raise ScrapeError(f"{name} answers with no series of a card")
    indexes, uuids = {card.card.index for card in cards}, {card.card.uuid for card in cards}
    if not len(cards) == len(indexes) == len(uuids):
        raise ScrapeError(f"{name} lists two cards as one, as if it served several nodes")
    if any(sum(device.share for device in card.devices) > 1.001 for card in cards):
        raise ScrapeError(f"{name} lists more partitions than fit on a card")
    vendor = context.vendors.of_resource(scrape.format.card_resource)
    if vendor and vendor.name != context.vendor.name and inventory(context):
        raise ScrapeError(f"it is {name}, and the node's cards are of {context.vendor.name}")


def _unread(scraped: ScrapedCard) -> ScrapedCard:
    """It keeps its layout, and loses its figures. The Xid and the alarms do not come from those."""
    card = scraped.card
    silent = replace(
        card.without_readings(CardState.UNKNOWN),
        mig_slices=card.mig_slices,
        instances=tuple(replace(instance, readings={}) for instance in card.instances),
    )
    return replace(
        scraped,
        card=silent,
        devices=tuple(replace(device, use=Use(), use_by_pod={}) for device in scraped.devices),
        last_xid=scraped.last_xid or None,
        alarms=scraped.alarms or None,
    )


def _shows_sharers(scraped: ScrapedNode) -> bool:
    return any(
        len({holder.pod_key for holder in device.labelled}) > 1
        for card in scraped.cards
        for device in card.devices
    )


def _card_count(scraped: ScrapedNode, has_shown_sharers: bool, context: NodeContext) -> int:
    node, vendor, listed = context.node, context.vendor, [card.card for card in scraped.cards]
    # Without labels, only the scrape shows that the node's capacity counts partitions or replicas.
    partitioned = any(device.id for card in scraped.cards for device in card.devices)
    labelled = context.register or vendor.cards_in_labels(node, listed)
    if (partitioned or has_shown_sharers or scraped.lists_every_card) and not labelled:
        return vendor.cards_in_capacity(node, listed)
    return len(inventory(context))


def _absent_cards(
    scraped: ScrapedNode, card_count: int, earlier: Sequence[Card], context: NodeContext
) -> list[Card]:
    """An exporter leaves out a card that it cannot read, and the node has it all the same."""
    listed = [card.card for card in scraped.cards]
    lacking = min(card_count, MAX_CARDS_PER_NODE) - len(listed)
    if lacking <= 0:
        return []
    uuids, indexes = {card.uuid for card in listed}, {card.index for card in listed}
    absent = [
        card.without_readings(CardState.UNKNOWN)
        for card in earlier
        if card.identified and card.uuid not in uuids and card.index not in indexes
    ][:lacking]
    uuids.update(card.uuid for card in absent)
    indexes.update(card.index for card in absent)
    known_to_api = (
        card.uuid for card in inventory(context) if card.uuid and card.uuid not in uuids
    )
    for index in islice((n for n in count() if n not in indexes), lacking - len(absent)):
        absent.append(Card(index, next(known_to_api, placeholder_uuid(index)), CardState.UNKNOWN))
    return absent


def _holdings(
    cards: Sequence[ScrapedCard],
    holders: NodeHolders,
    frozen: set[str],
    earlier: Activities,
    idle_threshold: float,
    now: float,
) -> Iterator[Holding]:
    measured: list[tuple[Allocation, Measured]] = [
        (allocation, Measured(unmeasured=ScrapeGap.CARD_NOT_READ))
        for allocation in holders.on_card_only
    ]
    elsewhere = {*holders.unplaced, *(allocation.holder for allocation in holders.on_card_only)}
    for card in cards:
        for device in card.devices:
            on_device = holders.on_device.get((card.card.uuid, device.id), ())
            for allocation in on_device:
                others_unplaced = bool(elsewhere - {allocation.holder})
                measured.append(
                    (allocation, use_of(allocation, device, on_device, others_unplaced))
                )
    by_place = group_by(measured, lambda pair: (pair[0].holder, pair[0].uuid))
    for (holder, uuid), parts in by_place.items():
        [allocation] = merge_and_cap(allocation for allocation, _ in parts)
        use = parts[0][1].use if len(parts) == 1 else _sum([part.use for _, part in parts])
        gap = next((part.unmeasured for _, part in parts if part.unmeasured), "")
        before = earlier.get((holder, uuid), Activity())
        after = activity.step(before, use, allocation.share, True, idle_threshold, now)
        yield Holding(
            holder=holder,
            uuid=uuid,
            standing=Standing.ALLOCATED,
            allocation=allocation,
            use=use,
            unmeasured=ScrapeGap.FROZEN_READINGS if uuid in frozen else gap,
            observed_since=after.observed_since,
            last_active=after.last_active,
        )


def _sum(uses: Sequence[Use]) -> Use:
    compute = total(use.compute for use in uses)
    return Use(total(use.memory_bytes for use in uses), compute and min(1.0, compute))


def _unless_proven(holding: Holding, fresh: Mapping[str, Freshness]) -> Holding:
    """Nobody is called idle on readings that have not been seen to change."""
    proven = holding.uuid not in fresh or fresh[holding.uuid].proven
    return holding if proven else replace(holding, observed_since=None)
