"""Adds measured use to a node's allocation. Only this part of the ledger moves in every cycle."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from gputally.analysis.ledger import usage
from gputally.analysis.ledger.node_ledger import (
    IdleDuration,
    LedgerEntry,
    NodeAllocation,
    NodeLedger,
    NodeMemory,
)
from gputally.model.allocations import Allocation
from gputally.model.fleet import State
from gputally.model.grouping import group_by
from gputally.model.objects import Pod
from gputally.model.report import Holding, NodeReport

_START_UP_SECONDS = 60  # between a pod's creation and an exporter's first sight of it


def with_use(
    allocated: NodeAllocation, report: NodeReport | None, short_since: float | None, window: float
) -> NodeLedger:
    cards = report.cards if report and report.cards else allocated.context.cards
    read_cards = {card.uuid: card for card in cards}
    of_pod = group_by(report.holdings if report else (), lambda holding: holding.holder.pod_key)
    holdings = [holding for key, own in of_pod.items() if key in allocated.pods for holding in own]
    entries = list(allocated.entries)
    if report:
        for place, held in allocated.measurable.items():
            pod = allocated.pods[held.holder.pod_key]
            state, idle_for = _use_state(held, of_pod[pod.key], pod, report.taken_at, window)
            entries[place] = LedgerEntry(entries[place].card, state, held.share, pod.key, idle_for)
    return NodeLedger(
        **asdict(replace(allocated, entries=tuple(entries))),
        allocated=allocated,
        report=report,
        memory=NodeMemory(
            allocated.context.cards, allocated.out_of_service, short_since, allocated.driver_failed
        ),
        read_cards=read_cards,
        card_usage=tuple([usage.of_card(read_cards.get(card.uuid)) for card in allocated.cards]),
        pod_usage=usage.of_pods(allocated.shares, holdings, read_cards),
        holdings=holdings,
    )


def _use_state(
    held: Allocation, holdings: Sequence[Holding], pod: Pod, now: float, window: float
) -> tuple[State, IdleDuration | None]:
    """Times are the exporter's. A pod can have the name of one that was here before it."""
    born = pod.created or 0.0
    recent = max(born, now - window)
    own, unbound = [], []
    for holding in holdings:
        # A container that holds nothing, such as an init container, works with what its pod holds.
        if holding.allocation is None:
            unbound.append(holding)
        if holding.uuid == held.uuid and (
            holding.allocation is None or holding.holder == held.holder
        ):
            if _works(holding, recent, now):
                return State.ACTIVE, None
            if holding.holder == held.holder:
                own.append(holding)
    since = own[0].observed_since if own else None
    doubt = any(_works(holding, recent, now) or holding.use.compute is None for holding in unbound)
    if since is None or doubt or now - max(since, born) < window:
        return State.UNMEASURED, None
    last = max((holding.last_active or 0.0 for holding in (*own, *unbound)), default=0.0)
    at_least = last < since and since > born + _START_UP_SECONDS
    return State.IDLE, IdleDuration(now - max(since, born, last), at_least)


def _works(holding: Holding, since: float, now: float) -> bool:
    use, last = holding.use, holding.last_active
    current = use.compute is not None or bool(use.encoder or use.decoder)
    return current and last is not None and (last == now or last >= since)
