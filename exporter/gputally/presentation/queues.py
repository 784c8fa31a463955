"""The columns, filters and sort keys of queues."""

from operator import attrgetter
from typing import Unpack

from msgspec.structs import replace

from gputally.model.fleet import ALLOCATED_STATES, QueueRow
from gputally.model.host_quotas import HostQuota
from gputally.model.maybe import total
from gputally.presentation import ledger, names
from gputally.presentation.columns import (
    Column,
    ColumnOptions,
    ColumnSet,
    Unit,
    amount,
    exported,
    text,
)
from gputally.presentation.filters import Filter
from gputally.presentation.units import Notation

# A flavor has these too.
QUOTA_COLUMNS = (
    text("quota", "Against quota", ledger.LEDGER.read, pictured=True),
    amount("guaranteed_gpus", "Guarantee", short_title="Guar."),
    amount("limit_gpus", "Limit"),
    ledger.ALLOCATED,
    ledger.BUSY_OF_ALLOCATED,
    ledger.MEASURED,
    *ledger.state_columns(ALLOCATED_STATES),
    amount("borrowed_gpus", "Borrowed", hidden=True, if_room=2),
    amount("lent_gpus", "Lent (estimate)", hidden=True),
)


def uncertain_workloads(queue: QueueRow) -> float | None:
    return total(waiting.uncertain_workloads for waiting in queue.waiting)


def _host_columns(title: str, field: str, unit: Unit, if_room: int) -> list[Column]:
    """The first is what is allocated, which a person reads against the limit."""

    def against_limit(notation: Notation, queue: QueueRow) -> str:
        quota: HostQuota = getattr(queue, field)
        allocated = unit(notation, quota.allocated)
        return allocated if quota.limit is None else f"{allocated} of {unit(notation, quota.limit)}"

    def column(part: str, heading: str, **options: Unpack[ColumnOptions]) -> Column:
        key = field.replace("_", f"_{part}_")
        return amount(key, heading, attrgetter(f"{field}.{part}"), unit, **options)

    return [
        replace(column("allocated", title, if_room=if_room), write=against_limit),
        column("guaranteed", f"{title} guarantee", hidden=True),
        column("limit", f"{title} limit", hidden=True),
    ]


_HOST_COLUMNS = (
    *_host_columns("CPU", "cpu_cores", Notation.number, if_room=4),
    *_host_columns("Memory", "memory_bytes", Notation.size, if_room=5),
)
_HOST_KEYS = [column.key for column in _HOST_COLUMNS]

COLUMNS = ColumnSet(
    [
        text("name", "Queue"),
        text("display_name", "Display name", hidden=True),
        text("uid", "ID", hidden=True),
        text("state", "Status"),
        text("scheduler", "Scheduler", bounded=True),
        *QUOTA_COLUMNS,
        *exported("unplaced_gpus"),
        amount("pending_workloads", "Pending"),
        amount("waiting_workloads", "Waiting"),
        amount("waiting_gpus", "Waiting GPUs", short_title="Wanted", hidden=True),
        amount("oldest_wait_seconds", "Longest wait", unit=Notation.duration, if_room=1),
        text(
            "waiting_reasons",
            "Waiting because",
            lambda queue: [waiting.reason for waiting in queue.waiting],
            if_room=3,
        ),
        amount("uncertain_workloads", "Not certain", uncertain_workloads, hidden=True),
        *_HOST_COLUMNS,
        text("workspace", "Workspace", hidden=True),
        names.LABELS,
    ],
    terminal=(
        "scheduler", "name", "guaranteed_gpus", "limit_gpus", "allocated_gpus", "borrowed_gpus",
        "idle_gpus", "busy_gpus", "pending_workloads", "waiting_gpus", "oldest_wait_seconds",
        "cpu_allocated_cores", "memory_allocated_bytes", "waiting_reasons",
    ),
    csv=(
        "scheduler", "name", "guaranteed_gpus", "limit_gpus", "allocated_gpus", "borrowed_gpus",
        "lent_gpus", "unplaced_gpus", *ledger.state_keys(ALLOCATED_STATES), "busy_gpus",
        "measured_gpus", "pending_workloads", "waiting_workloads", "waiting_gpus",
        "oldest_wait_seconds", "display_name", "state", "uncertain_workloads", *_HOST_KEYS,
    ),
    console=(
        "name", "display_name", "uid", "state", "scheduler",
        *(column.key for column in QUOTA_COLUMNS), "waiting_workloads", "waiting_gpus",
        "oldest_wait_seconds", "workspace", "labels", "uncertain_workloads", *_HOST_KEYS,
    ),
)  # fmt: skip


def _open_or_closed(queue: QueueRow) -> list[str]:
    """The row for work that names a missing queue is neither."""
    if not queue.name:
        return []
    return ["open" if queue.open else "closed"]


BY_SCHEDULER = Filter("scheduler", "Scheduler", lambda queue: [queue.scheduler])
FILTERS = (
    Filter("name", "Name", attrgetter("name", "display_name", "uid")),
    Filter("pool", "Pool", attrgetter("pools")),
    BY_SCHEDULER,
    Filter("status", "Status", _open_or_closed),
)
SORTS = {
    "name": COLUMNS["name"],
    "guaranteed": COLUMNS["guaranteed_gpus"],
    "allocated": COLUMNS["allocated_gpus"],
    "idle": COLUMNS["idle_gpus"],
    "busy": COLUMNS["busy_gpus"],
    "pending": COLUMNS["pending_workloads"],
    "wanted": COLUMNS["waiting_gpus"],
    "wait": COLUMNS["oldest_wait_seconds"],
}
