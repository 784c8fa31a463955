"""The columns and sort keys of the ledger by dimension."""

from collections.abc import Iterable
from operator import attrgetter

from gputally.model.amounts import ROUNDING_ERROR
from gputally.model.fleet import ALLOCATED_STATES
from gputally.model.text import number
from gputally.model.usage_rows import LargeWorkload, UsageRow
from gputally.presentation import ledger, names
from gputally.presentation.columns import Column, ColumnSet, amount, exported, text
from gputally.presentation.units import Notation

UNDECIDED = "(undecided)"
_EMPTY = {"pool": UNDECIDED, "model": UNDECIDED, "queue": "(missing)", "scheduler": "(not known)"}


def shown_value(name: str, value: str) -> str:
    return value or _EMPTY.get(name, "(unattributed)")


def shown(row: UsageRow, name: str) -> str:
    if name == "queue" and not row.dimensions["scheduler"]:
        return _EMPTY["scheduler"]
    return shown_value(name, row.dimensions[name])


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


def _cost(key: str, heading: str) -> Column:
    """It is written as a lower bound if some of the cards have no price."""
    read = attrgetter(key)

    def write(notation: Notation, row: UsageRow) -> str:
        figure = notation.money(read(row), row.currency)
        if read(row) is None:  # Its allocation can then be unknown too.
            return figure
        unpriced = row.allocated_gpus - (row.priced_gpus or 0) > ROUNDING_ERROR
        return notation.lower_bound(figure) if unpriced else figure

    return Column(key, heading, read, write)


COLUMNS = ColumnSet(
    [
        ledger.ALLOCATED,
        ledger.LEDGER,
        *ledger.state_columns(ALLOCATED_STATES, shown=["idle"]),
        ledger.BUSY_OF_ALLOCATED,
        ledger.MEASURED,
        amount("workloads", "Workloads", if_room=1),
        amount("pending_workloads", "Pending", hidden=True),
        amount("waiting_workloads", "Waiting", hidden=True),
        amount("waiting_gpus", "Waiting GPUs", short_title="Wanted"),
        amount("oldest_wait_seconds", "Longest wait", unit=Notation.duration, if_room=2),
        _cost("allocated_cost_per_hour", "Cost per hour").changed(short_title="Cost/h"),
        _cost("idle_cost_per_hour", "Idle cost per hour"),
        amount("priced_gpus", "Priced GPUs", hidden=True),
        *exported("currency"),
        text("certain", "Certain", lambda row: "yes" if row.certain else "no", hidden=True),
    ],
    terminal=(
        "allocated_gpus", "active_gpus", "idle_gpus", "busy_gpus", "waiting_gpus",
        "allocated_cost_per_hour", "workloads", "oldest_wait_seconds",
    ),
    csv=(
        "allocated_gpus", *ledger.state_keys(ALLOCATED_STATES), "busy_gpus", "measured_gpus",
        "workloads", "pending_workloads", "waiting_workloads", "waiting_gpus",
        "oldest_wait_seconds", "allocated_cost_per_hour", "idle_cost_per_hour", "priced_gpus",
        "currency", "certain",
    ),
    console=(
        "allocated_gpus", "ledger", "busy_gpus", "measured_gpus",
        *ledger.state_keys(ALLOCATED_STATES), "workloads", "pending_workloads",
        "waiting_workloads", "waiting_gpus", "oldest_wait_seconds", "allocated_cost_per_hour",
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
