"""A node's ledger, card by card and pod by pod."""

from collections.abc import Iterable, Mapping, Sequence

from gputally.analysis.ledger.node_ledger import LedgerEntry, NodeLedger
from gputally.analysis.ledger.totals import rounded
from gputally.model.amounts import ROUNDING_ERROR
from gputally.model.cards import CardRow, HolderRow, SliceRow
from gputally.model.cluster import WorkloadId
from gputally.model.devices import MigInstance, Reading
from gputally.model.fleet import State
from gputally.model.grouping import group_by
from gputally.model.health import CardHealth
from gputally.model.maybe import total
from gputally.model.objects import Key

_ORDER = {state: rank for rank, state in enumerate(State)}


def whole_card_states(ledger: NodeLedger) -> list[str]:
    """A quick answer where each card is in one state, as most are. Otherwise it is empty."""
    whole = {entry.card.uuid: entry.state for entry in ledger.entries if entry.gpus == 1}
    if len(whole) == len(ledger.entries) == len(ledger.cards) and "" not in whole:
        return [whole[card.uuid] for card in ledger.cards]
    return []


def card_states(ledger: NodeLedger) -> list[dict[str, float]]:
    """For each card. Amounts that name no card are poured into the room that is left."""
    named = group_by(ledger.entries, lambda entry: entry.card.uuid)
    loose = list(reversed(_states(named.pop("", [])).items()))
    found = []
    for card in ledger.cards:
        states = _states(named.get(card.uuid, ()))
        while loose and (room := 1 - sum(states.values())) > ROUNDING_ERROR:
            state, amount = loose.pop()
            states[state] = rounded(states.get(state, 0) + min(room, amount))
            if amount - room > ROUNDING_ERROR:
                loose.append((state, amount - room))
        found.append(states)
    return found


def placed_for_certain(ledger: NodeLedger) -> bool:
    """With holders or withheld cards that cannot be named, only the amounts are facts."""
    if len(ledger.cards) == 1 or len({entry.state for entry in ledger.entries}) == 1:
        return True
    supply = ledger.supply
    named = all(entry.card.uuid for entry in ledger.entries)
    return named and supply.withheld <= len(supply.withheld_cards)


def _states(entries: Iterable[LedgerEntry]) -> dict[str, float]:
    amounts: dict[str, float] = {}
    for entry in sorted(entries, key=lambda entry: _ORDER[entry.state]):
        amounts[entry.state] = rounded(amounts.get(entry.state, 0) + entry.gpus)
    return amounts


def holder_rows(ledger: NodeLedger, workloads: Mapping[Key, WorkloadId]) -> list[HolderRow]:
    context = ledger.context
    entries = group_by((e for e in ledger.entries if e.pod), lambda e: (e.pod, e.card.uuid))
    given = group_by(
        ledger.allocations, lambda allocation: (allocation.holder.pod_key, allocation.uuid)
    )
    seen = group_by(ledger.holdings, lambda holding: (holding.holder.pod_key, holding.uuid))
    rows = []
    for pod, uuid in sorted({(pod, uuid) for pod, uuid in (*entries, *seen) if pod}):
        own, allocations, holdings = entries[pod, uuid], given[pod, uuid], seen[pod, uuid]
        card = context.cards_by_uuid.get(uuid)
        idle_for = min((e.idle for e in own if e.idle), default=None)
        rows.append(
            HolderRow(
                namespace=pod[0],
                pod=pod[1],
                workload=workloads[pod].name,
                workload_kind=workloads[pod].kind,
                node=context.node.name,
                gpu=card.index if card else None,
                uuid=uuid,
                modes=tuple(sorted({allocation.mode for allocation in allocations})),
                allocated_gpus=rounded(sum(entry.gpus for entry in own)),
                states=_states(own),
                idle_seconds=idle_for.seconds if idle_for else None,
                at_least=bool(idle_for and idle_for.at_least),
                utilization=_sum([holding.use.compute for holding in holdings]),
                memory_used_bytes=_sum([holding.use.memory_bytes for holding in holdings]),
                memory_limit_bytes=_sum(
                    [allocation.memory_limit_bytes for allocation in allocations]
                ),
                gpu_instances=tuple(
                    n for allocation in allocations for n in allocation.gpu_instances
                ),
                unmeasured=next(
                    (holding.unmeasured for holding in holdings if holding.unmeasured), ""
                ),
            )
        )
    return rows


def _sum(parts: Sequence[float | None]) -> float | None:
    return total(parts) if parts else None


def card_rows(ledger: NodeLedger, pool: str, workloads: Mapping[Key, WorkloadId]) -> list[CardRow]:
    holders = group_by(holder_rows(ledger, workloads), lambda holder: holder.uuid)
    health = (
        {card_health.uuid: card_health for card_health in ledger.report.health}
        if ledger.report
        else {}
    )
    certain = placed_for_certain(ledger)
    rows = []
    for physical_card, states, usage in zip(
        ledger.cards, card_states(ledger), ledger.card_usage, strict=True
    ):
        card = ledger.read_cards.get(physical_card.uuid)
        judged = health.get(physical_card.uuid, CardHealth(physical_card.uuid, None))
        rows.append(
            CardRow(
                node=ledger.context.node.name,
                pool=pool,
                gpu=card.index if card else None,
                uuid=physical_card.uuid,
                model=physical_card.model,
                states=states,
                certain=certain,
                verdict=judged.verdict,
                findings=judged.findings,
                utilization=usage.busy,
                memory_used_bytes=usage.memory_bytes,
                memory_total_bytes=card.memory_bytes if card else None,
                power_watts=usage.watts,
                temperature_celsius=card.readings.get(Reading.TEMPERATURE) if card else None,
                slices=tuple(map(slice_row, card.instances)) if card else (),
                holders=tuple(holders[physical_card.uuid]) if physical_card.uuid else (),
                serial_number=card.serial_number if card else "",
                board_part_number=card.board_part_number if card else "",
            )
        )
    return rows


def slice_row(instance: MigInstance) -> SliceRow:
    wanted = (Reading.GRAPHICS_ENGINE_ACTIVE, Reading.MEMORY_USED, Reading.MEMORY_TOTAL)
    return SliceRow(instance.id, instance.profile, *map(instance.readings.get, wanted))
