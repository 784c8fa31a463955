"""What `pools`, `queues` and `idle` each show, and can be filtered and sorted by."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from msgspec import Struct
from rich.text import Text

from gputally.cli import figures
from gputally.cli.figures import SIGNS, UNKNOWN, amount
from gputally.cli.grid import Column, names, safe, words
from gputally.cli.selection import Facets, Fields, fields
from gputally.model.fleet import ALLOCATED_STATES, IdleRow, PoolRow, PoolStatus, QueueRow, State
from gputally.model.text import duration


class Listing(Struct, frozen=True):
    columns: Sequence[Column]
    csv: Fields
    facets: Facets
    sorts: Fields
    notes: Callable[[Any], Iterable[str]]  # on one row, for what needs a sentence
    key: Sequence[str]
    nothing: str


def _state_fields(states: Iterable[State]) -> Fields:
    return {f"{s}_gpus": partial(lambda s, row: row.states.get(s), s) for s in states}


def _state_sorts(*states: State) -> Fields:
    return {state: partial(figures.known_state, state=state) for state in states}


def _amount(heading: str, key: str, spare: int = 0) -> Column:
    return Column(heading, lambda row: amount(getattr(row, key)), spare=spare)


def state_column(heading: str, state: State, spare: int = 0) -> Column:
    return Column(heading, partial(figures.in_state, state=state), spare=spare)


def _pool_status(row: PoolRow) -> Text:
    return safe(row.status, figures.BAD if row.status == PoolStatus.DEGRADED else "")


def _pool_schedulers(row: PoolRow) -> list[str]:
    return [row.scheduler] if row.scheduler else sorted({each.scheduler for each in row.queues})


def _pool_notes(row: PoolRow) -> Iterable[str]:
    if row.status != PoolStatus.READY:
        faults = " ".join(each.message for each in row.conditions if each.ok is False)
        yield f"{row.name} is {row.status}. {faults}"


_POOL_STATES = {
    State.ACTIVE: "Active",
    State.IDLE: "Idle",
    State.UNMEASURED: "Unmeas.",
    State.UNHEALTHY: "Sick",
    State.UNAVAILABLE: "Unav.",
    State.STRANDED: "Strand.",
    State.FREE: "Free",
}
_POOLS = Listing(
    columns=(
        names("Pool", attrgetter("name")),
        names("Display name", attrgetter("display_name"), spare=5),
        words("Status", _pool_status, spare=1),
        words("Scheduler", lambda row: ",".join(_pool_schedulers(row)) or UNKNOWN, spare=4),
        _amount("Nodes", "nodes", spare=3),
        _amount("GPUs", "gpus"),
        *(state_column(heading, state) for state, heading in _POOL_STATES.items()),
        Column("Busy", lambda row: figures.busy(row, row.gpus)),
        _amount("Wanted", "waiting_gpus", spare=2),
    ),
    csv={
        **fields("name", "nodes", "gpus", "allocated_gpus"),
        **_state_fields(_POOL_STATES),
        **fields("busy_gpus", "measured_gpus", "waiting_workloads", "waiting_gpus", "status"),
        **fields("largest_fit_gpus", "display_name", "scheduler"),
    },
    facets={
        "name": attrgetter("name", "display_name"),
        "scheduler": _pool_schedulers,
        "status": lambda row: [row.status],
        "mode": attrgetter("compute_modes"),
    },
    sorts={
        **fields("name", "gpus"),
        **_state_sorts(State.IDLE, State.UNHEALTHY, State.FREE),
        **{key: attrgetter(f"{key}_gpus") for key in ("allocated", "busy", "waiting")},
    },
    notes=_pool_notes,
    key=("In GPUs. Unmeas.: use unknown. Sick: unhealthy. Unav.: node cordoned or down.", SIGNS),
    nothing="No GPU nodes.",
)


def _queue_notes(row: QueueRow) -> Iterable[str]:
    if not row.name:
        yield f"(missing) is work that names a {row.scheduler} queue that does not exist."
    elif not row.open:
        yield f"{row.name} ({row.scheduler}) admits no work: its state is {row.state}."


def _oldest_wait(row: QueueRow) -> str:
    return UNKNOWN if row.oldest_wait_seconds is None else duration(row.oldest_wait_seconds)


_QUEUES = Listing(
    columns=(
        words("Scheduler", attrgetter("scheduler")),
        names("Queue", lambda row: row.name or "(missing)"),
        _amount("Guar.", "guaranteed_gpus"),
        _amount("Limit", "limit_gpus"),
        _amount("Alloc.", "allocated_gpus"),
        _amount("Borrowed", "borrowed_gpus", spare=2),
        state_column("Idle", State.IDLE),
        Column("Busy", lambda row: figures.busy(row, row.allocated_gpus)),
        _amount("Pending", "pending_workloads"),
        _amount("Wanted", "waiting_gpus"),
        Column("Longest wait", _oldest_wait, spare=1),
        names("Waiting because", lambda row: [each.reason for each in row.waiting], spare=3),
    ),
    csv={
        **fields("scheduler", "name", "guaranteed_gpus", "limit_gpus", "allocated_gpus"),
        **fields("borrowed_gpus", "lent_gpus", "unplaced_gpus"),
        **_state_fields(ALLOCATED_STATES),
        **fields("busy_gpus", "measured_gpus", "pending_workloads", "waiting_workloads"),
        **fields("waiting_gpus", "oldest_wait_seconds", "display_name", "state"),
    },
    facets={
        "name": attrgetter("name", "display_name", "uid"),
        "pool": attrgetter("pools"),
        "scheduler": lambda row: [row.scheduler],
        "status": lambda row: [("open" if row.open else "closed") if row.name else None],
    },
    sorts={
        **fields("name"),
        **_state_sorts(State.IDLE),
        **{key: attrgetter(f"{key}_gpus") for key in ("guaranteed", "allocated", "busy")},
        "pending": attrgetter("pending_workloads"),
        "wanted": attrgetter("waiting_gpus"),
        "wait": attrgetter("oldest_wait_seconds"),
    },
    notes=_queue_notes,
    key=("In GPUs, except Pending: workloads not yet admitted. Wanted: GPUs waited for.", SIGNS),
    nothing="No queues, and no GPU pods.",
)


def _workload(row: IdleRow) -> str:
    return f"{row.namespace}/{row.name}"


def _would_start(row: IdleRow) -> str:
    first = [f"{each.namespace}/{each.name}" for each in row.would_start[:2]]
    more = row.would_start_count - len(first)
    return " or ".join(first + [f"{more} more"] * bool(more)) or "nothing"


def _idle_notes(row: IdleRow) -> Iterable[str]:
    if row.would_start_count:
        yield f"Freeing the idle GPUs of {_workload(row)} would start {_would_start(row)}."


def _money(heading: str, key: str) -> Column:
    def read(row: IdleRow) -> str:
        value = getattr(row, key)
        if value is None:
            return UNKNOWN
        return f"{'<0.01' if 0 < value < 0.005 else f'{value:.2f}'} {row.currency}".strip()

    return Column(heading, read)


_IDLE = Listing(
    columns=(
        names("Workload", _workload),
        words("Kind", attrgetter("kind"), spare=1),
        names("Pool", lambda row: list(row.pools), spare=2),
        Column("Idle", lambda row: Text(amount(row.idle_gpus), figures.colour(State.IDLE))),
        _amount("Holds", "allocated_gpus"),
        Column("For", lambda row: duration(row.idle_seconds, row.at_least)),
        _money("Per hour", "cost_per_hour"),
        _money("So far", "cost"),
    ),
    csv={
        "workload": _workload,
        **fields("kind", "idle_gpus", "allocated_gpus", "idle_seconds"),
        "idle_for": lambda row: duration(row.idle_seconds, row.at_least),
        **fields("cost_per_hour", "cost", "currency"),
        "would_start": _would_start,
    },
    facets={
        "name": lambda row: [row.name, _workload(row)],
        "namespace": lambda row: [row.namespace],
        "pool": attrgetter("pools"),
        "queue": lambda row: [each.name for each in row.queues],
        "scheduler": lambda row: [each.scheduler for each in row.queues],
    },
    sorts={
        "name": _workload,
        "idle": attrgetter("idle_gpus"),
        "time": attrgetter("idle_seconds"),
        "cost": attrgetter("cost"),
    },
    notes=_idle_notes,
    key=("Idle and Holds are GPUs. Costs are from the pools' prices; - has no price.",),
    nothing="No GPU is known to be idle.",
)

LISTINGS = {"pools": _POOLS, "queues": _QUEUES, "idle": _IDLE}
