"""The columns, filters and sort keys of workloads that hold idle GPUs."""

from collections.abc import Callable
from operator import attrgetter

from gputally.model.cluster import WorkloadId
from gputally.model.fleet import IdleRow, State
from gputally.presentation import ledger, names
from gputally.presentation.columns import Column, ColumnSet, amount, text
from gputally.presentation.filters import Filter
from gputally.presentation.names import workload_name
from gputally.presentation.units import TERMINAL, Notation

_MOST_NAMED = 2


def would_start(row: IdleRow, name_of: Callable[[WorkloadId], str]) -> list[str]:
    """Gives the alternatives that could start if the idle GPUs were freed."""
    named = [name_of(workload) for workload in row.would_start[:_MOST_NAMED]]
    if row.would_start_count is None:
        return [*named, "perhaps more"] if named else ["unknown"]
    if more := row.would_start_count - len(named):
        named.append(f"{more} more")
    return named or ["nothing"]


def describe_would_start(row: IdleRow) -> str:
    return " or ".join(would_start(row, workload_name))


def _idle_for(notation: Notation, row: IdleRow) -> str:
    return notation.duration(row.idle_seconds, row.at_least)


def _cost_per_hour(notation: Notation, row: IdleRow) -> str:
    return notation.money(row.cost_per_hour, row.currency)


def _cost_is_lower_bound(row: IdleRow) -> bool:
    """An aggregator of an earlier release sends only `at_least`."""
    return row.cost is not None and (row.cost_at_least or row.at_least)


def _cost(notation: Notation, row: IdleRow) -> str:
    return notation.money(row.cost, row.currency, _cost_is_lower_bound(row))


COLUMNS = ColumnSet(
    [
        names.WORKLOAD,
        text("kind", "Kind", bounded=True, if_room=1),
        names.QUEUES,
        text("pools", "Pool", if_room=2),
        amount("idle_gpus", "Idle GPUs", short_title="Idle", state=State.IDLE),
        ledger.ALLOCATED.changed(short_title="Holds"),
        Column(
            "idle_seconds", "Idle for", attrgetter("idle_seconds"), _idle_for, short_title="For"
        ),
        text("idle_for", "Idle for", lambda row: _idle_for(TERMINAL, row)),
        Column("cost_per_hour", "Per hour", attrgetter("cost_per_hour"), _cost_per_hour),
        Column("cost", "So far", attrgetter("cost"), _cost),
        text(
            "cost_at_least",
            "Cost is a lower bound",
            lambda row: str(_cost_is_lower_bound(row)).lower(),
            hidden=True,
        ),
        text("currency", "Currency", hidden=True),
        text("would_start", "Would let start", describe_would_start),
    ],
    terminal=(
        "workload", "kind", "pools", "idle_gpus", "allocated_gpus", "idle_seconds", "cost_per_hour",
        "cost",
    ),
    csv=(
        "workload", "kind", "idle_gpus", "allocated_gpus", "idle_seconds", "idle_for",
        "cost_per_hour", "cost", "currency", "would_start", "cost_at_least",
    ),
    console=(
        "workload", "kind", "queues", "pools", "idle_gpus", "allocated_gpus", "idle_seconds",
        "cost_per_hour", "cost", "would_start", "currency", "cost_at_least",
    ),
)  # fmt: skip

FILTERS = (
    Filter("name", "Name", lambda row: [row.name, workload_name(row)]),
    Filter("namespace", "Namespace", lambda row: [row.namespace]),
    Filter("pool", "Pool", attrgetter("pools")),
    Filter("queue", "Queue", lambda row: [queue.name for queue in row.queues]),
    Filter("scheduler", "Scheduler", lambda row: [queue.scheduler for queue in row.queues]),
)
SORTS = {
    "name": COLUMNS["workload"],
    "idle": COLUMNS["idle_gpus"],
    "time": COLUMNS["idle_seconds"],
    "cost": COLUMNS["cost"],
}
