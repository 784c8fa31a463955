"""Works out who holds each card, how much they use, and how much of the card is taken."""

from gputally.model.allocations import Allocation, Offer
from gputally.model.devices import Card
from gputally.model.maybe import total
from gputally.model.report import (
    Holding,
    Standing,
    Taken,
)
from gputally.node import activity
from gputally.node.activity import Activities, Activity
from gputally.node.allocating import NodeAllocations
from gputally.node.kubelet import KubeletListing
from gputally.node.measuring import CardUseMeter
from gputally.sharing.known_modes import mode_named


def is_offered(card: Card, offer: Offer, kubelet: KubeletListing | None) -> bool | None:
    nothing_to_offer = card.mig_slices and not card.instances
    if kubelet is None or kubelet.advertised is None or nothing_to_offer:
        return None
    return bool(offer.slots)


def card_holdings(
    card: Card,
    meter: CardUseMeter,
    *,
    on_card: list[Allocation],
    allocated: NodeAllocations,
    earlier: Activities,
    idle_threshold: float,
    now: float,
) -> list[Holding]:
    allocations = {allocation.holder: allocation for allocation in on_card}
    explained = meter.explained
    holdings = []
    for holder in sorted({*allocations, *meter.holders}):
        given = allocations.get(holder)
        measured = meter.container(holder, given.gpu_instances if given else ())
        before = earlier.get((holder, card.uuid), Activity())
        # With its share unknown, any work at all must keep it from being called idle.
        share = given.share if given else 0.0
        after = activity.step(before, measured.use, share, explained, idle_threshold, now)
        standing = Standing.ALLOCATED if given else allocated.standing_without(holder)
        holdings.append(
            Holding(
                holder=holder,
                uuid=card.uuid,
                standing=standing,
                allocation=given,
                use=measured.use,
                processes=len(meter.processes_of(holder)),
                unmeasured=measured.unmeasured,
                observed_since=after.observed_since,
                last_active=after.last_active,
            )
        )
    return holdings


def taken_of(card: Card, held: list[Holding], allocated: NodeAllocations) -> Taken | None:
    on_card = [holding.allocation for holding in held if holding.allocation]
    if any(holding.standing == Standing.UNKNOWN for holding in held) and not on_card:
        return None  # An init container may hold it, and the kubelet does not list those.
    doubtful = any(
        unresolved.cards is None or card.uuid in unresolved.cards
        for unresolved in allocated.unresolved
    )
    if doubtful or card.uuid in allocated.cards_with_unseen_sharers or not card.identified:
        return None
    return Taken(
        share=min(1.0, round(sum(allocation.share for allocation in on_card), 9)),
        slots=sum(allocation.slots for allocation in on_card),
        memory_bytes=total(allocation.memory_limit_bytes for allocation in on_card),
        cores=total(
            allocation.core_limit or (0.0 if mode_named(allocation.mode).is_vgpu else None)
            for allocation in on_card
        ),
    )
