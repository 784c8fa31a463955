"""The columns and sort keys of the ledger by dimension."""

from collections.abc import Iterable

from gputally.model.amounts import ROUNDING_ERROR
from gputally.model.cluster import QueueId
from gputally.model.fleet import ALLOCATED_STATES
from gputally.model.text import number
from gputally.model.usage_rows import LargeWorkload, UsageRow
from gputally.presentation import ledger, names
from gputally.presentation.columns import Column, ColumnSet, amount, exported, text
from gputally.presentation.units import Notation

UNDECIDED = "(undecided)"
_EMPTY = {"pool": UNDECIDED, "model": UNDECIDED, "scheduler": "(not known)"}


def shown_value(name: str, value: str) -> str:
    return value or _EMPTY.get(name, "(unattributed)")


def shown(row: UsageRow, name: str) -> str:
    value = row.dimensions[name]
    if name != "queue":
        return shown_value(name, value)
    scheduler = row.dimensions["scheduler"]
    return names.queue_name(QueueId(scheduler, value)) if scheduler else _EMPTY["scheduler"]


def title(name: str) -> str:
    return "Kind" if name == "workload_kind" else name.replace("_", " ").capitalize()


def dimension_column(name: str) -> Column:
    """CSV has the value itself, which is empty for what is unattributed."""
    return text(name, title(name), lambda row: row.dimensions[name])


def dimension_columns(keys: Iterable[str]) -> list[Column]:
    return list(map(dimension_column, keys))


def describe_workload(workload: LargeWorkload) -> str:
    held = [f"holds {number(workload.allocated_gpus)}"] if workload.allocated_gpus else []
    wanted = [f"waits for {number(workload.waiting_gpus)}"] if workload.waiting_gpus else []
    amounts = ", ".join([*held, *wanted])
    return names.workload_name(workload) + (f" ({amounts})" if amounts else "")


def write_cost(notation: Notation, row: UsageRow, cost: float | None) -> str:
    """It is a lower bound if some of the cards have no price."""
    figure = notation.money(cost, row.currency)
    partly = cost is not None and (row.priced_gpus or 0) < row.allocated_gpus - ROUNDING_ERROR
    return notation.lower_bound(figure) if partly else figure


def _idle_cost(row: UsageRow) -> float | None:
    """Where nothing is measured, a cost of 0 would read as good news."""
    return None if ledger.gpus_in_state(row, "idle") is None else row.idle_cost_per_hour


COLUMNS = ColumnSet(
    [
        ledger.ALLOCATED,
        ledger.LEDGER,
        *ledger.state_columns(ALLOCATED_STATES, shown=["idle"]),
        ledger.BUSY_OF_ALLOCATED,
        ledger.MEASURED,
        amount("workloads", "Workloads", if_room=1),
        amount("waiting_workloads", "Waiting", hidden=True),
        amount("waiting_gpus", "Waiting GPUs", short_title="Wanted"),
        Column(
            "allocated_cost_per_hour",
            "Cost per hour",
            lambda row: row.allocated_cost_per_hour,
            lambda notation, row: write_cost(notation, row, row.allocated_cost_per_hour),
            short_title="Cost/h",
        ),
        Column(
            "idle_cost_per_hour",
            "Idle cost per hour",
            _idle_cost,
            lambda notation, row: write_cost(notation, row, _idle_cost(row)),
        ),
        amount("priced_gpus", "Priced GPUs", hidden=True),
        *exported("currency"),
        text("certain", "Certain", lambda row: "yes" if row.certain else "no", hidden=True),
    ],
    terminal=(
        "allocated_gpus", "active_gpus", "idle_gpus", "busy_gpus", "waiting_gpus",
        "allocated_cost_per_hour", "workloads",
    ),
    csv=(
        "allocated_gpus", *ledger.state_keys(ALLOCATED_STATES), "busy_gpus", "measured_gpus",
        "workloads", "waiting_workloads", "waiting_gpus",
        "allocated_cost_per_hour", "idle_cost_per_hour", "priced_gpus",
        "currency", "certain",
    ),
    console=(
        "allocated_gpus", "ledger", "busy_gpus", "measured_gpus",
        *ledger.state_keys(ALLOCATED_STATES), "workloads",
        "waiting_workloads", "waiting_gpus", "allocated_cost_per_hour",
        "idle_cost_per_hour", "priced_gpus", "certain",
    ),
)  # fmt: skip

SORTS = {
    "name": text("name", "Name", lambda row: list(row.dimensions.values())),
    "allocated": COLUMNS["allocated_gpus"],
    "idle": COLUMNS["idle_gpus"],
    "busy": COLUMNS["busy_gpus"],
    "wanted": COLUMNS["waiting_gpus"],
    "cost": COLUMNS["allocated_cost_per_hour"],
}
