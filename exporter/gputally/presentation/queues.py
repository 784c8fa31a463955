"""The columns, filters and sort keys of queues."""

from operator import attrgetter

from gputally.model.fleet import ALLOCATED_STATES, QueueRow
from gputally.presentation import ledger, names
from gputally.presentation.columns import ColumnSet, amount, exported, text
from gputally.presentation.filters import Filter
from gputally.presentation.units import Notation

# A flavor has these too.
QUOTA_COLUMNS = (
    text("quota", "Against quota", ledger.LEDGER.read),
    amount("guaranteed_gpus", "Guarantee", short_title="Guar."),
    amount("limit_gpus", "Limit"),
    ledger.ALLOCATED,
    ledger.BUSY_OF_ALLOCATED,
    ledger.MEASURED,
    *ledger.state_columns(ALLOCATED_STATES),
    amount("borrowed_gpus", "Borrowed", hidden=True, if_room=2),
    amount("lent_gpus", "Lent (estimate)", hidden=True),
)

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
        text("workspace", "Workspace", hidden=True),
        names.LABELS,
    ],
    terminal=(
        "scheduler", "name", "guaranteed_gpus", "limit_gpus", "allocated_gpus", "borrowed_gpus",
        "idle_gpus", "busy_gpus", "pending_workloads", "waiting_gpus", "oldest_wait_seconds",
        "waiting_reasons",
    ),
    csv=(
        "scheduler", "name", "guaranteed_gpus", "limit_gpus", "allocated_gpus", "borrowed_gpus",
        "lent_gpus", "unplaced_gpus", *ledger.state_keys(ALLOCATED_STATES), "busy_gpus",
        "measured_gpus", "pending_workloads", "waiting_workloads", "waiting_gpus",
        "oldest_wait_seconds", "display_name", "state",
    ),
    console=(
        "name", "display_name", "uid", "state", "scheduler",
        *(column.key for column in QUOTA_COLUMNS), "waiting_workloads", "waiting_gpus",
        "oldest_wait_seconds", "workspace", "labels",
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
