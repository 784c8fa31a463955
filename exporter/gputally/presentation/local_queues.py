"""The columns, filters and sort keys of one namespace's part of a queue."""

from operator import attrgetter

from gputally.model.fleet import ALLOCATED_STATES
from gputally.model.local_queues import LocalQueueRow
from gputally.presentation import ledger, queues
from gputally.presentation.columns import Column, ColumnSet, amount, exported, text
from gputally.presentation.filters import Filter
from gputally.presentation.units import Notation


def _of_whole_queue(key: str, title: str, short_title: str) -> Column:
    """A dash there would read as "no limit"."""

    def write(notation: Notation, row: LocalQueueRow) -> str:
        return notation.number(getattr(row, key)) if row.quota_known else "?"

    return Column(key, title, attrgetter(key), write, short_title=short_title)


COLUMNS = ColumnSet(
    [
        text("namespace", "Namespace"),
        text("name", "Local queue"),
        text("queue", "Queue"),
        text("scheduler", "Scheduler", bounded=True, if_room=2),
        text("state", "Status"),
        _of_whole_queue("queue_guaranteed_gpus", "Queue's guarantee", "Guar.").changed(if_room=3),
        _of_whole_queue("queue_limit_gpus", "Queue's limit", "Limit"),
        *exported("quota_known"),
        amount("reserved_gpus", "Quota held", short_title="Held"),
        ledger.ALLOCATED,
        ledger.BUSY_OF_ALLOCATED,
        ledger.MEASURED,
        *ledger.state_columns(ALLOCATED_STATES, shown=["idle"]),
        amount("pending_workloads", "Pending"),
        amount("pending_gpus", "Pending GPUs", hidden=True),
        amount("waiting_workloads", "Waiting"),
        amount("waiting_gpus", "Waiting GPUs", short_title="Wanted"),
        amount("oldest_wait_seconds", "Longest wait", unit=Notation.duration, if_room=1),
        queues.COLUMNS["waiting_reasons"].changed(if_room=4),
    ],
    terminal=(
        "scheduler", "namespace", "name", "queue", "queue_guaranteed_gpus", "queue_limit_gpus",
        "reserved_gpus", "allocated_gpus", "pending_workloads", "waiting_gpus",
        "oldest_wait_seconds", "waiting_reasons",
    ),
    csv=(
        "scheduler", "namespace", "name", "queue", "state", "queue_guaranteed_gpus",
        "queue_limit_gpus", "quota_known", "reserved_gpus", "allocated_gpus",
        *ledger.state_keys(ALLOCATED_STATES), "busy_gpus", "measured_gpus", "pending_workloads",
        "pending_gpus", "waiting_workloads", "waiting_gpus", "oldest_wait_seconds",
    ),
    console=(
        "name", "namespace", "queue", "state", "reserved_gpus", "allocated_gpus", "busy_gpus",
        *ledger.state_keys(ALLOCATED_STATES), "pending_workloads", "waiting_workloads",
        "waiting_gpus", "oldest_wait_seconds",
    ),
)  # fmt: skip


def _open_or_closed(row: LocalQueueRow) -> list[str]:
    if row.state in ("missing", "unknown"):
        return []
    return ["open" if row.state == "open" else "closed"]


FILTERS = (
    Filter("name", "Name", attrgetter("name", "queue")),
    Filter("namespace", "Namespace", lambda row: [row.namespace]),
    Filter("scheduler", "Scheduler", lambda row: [row.scheduler]),
    Filter("status", "Status", _open_or_closed),
)
SORTS = {
    "name": COLUMNS["name"],
    "guaranteed": COLUMNS["queue_guaranteed_gpus"],
    "allocated": COLUMNS["allocated_gpus"],
    "idle": COLUMNS["idle_gpus"],
    "busy": COLUMNS["busy_gpus"],
    "pending": COLUMNS["pending_workloads"],
    "wanted": COLUMNS["waiting_gpus"],
    "wait": COLUMNS["oldest_wait_seconds"],
}
