"""The columns, filters and sort keys of pools."""

from operator import attrgetter

from gputally.model.fleet import Capacity, PoolRow, State
from gputally.presentation import ledger, names
from gputally.presentation.columns import Column, ColumnSet, Unit, amount, text
from gputally.presentation.filters import Filter
from gputally.presentation.units import Notation


def schedulers_of(pool: PoolRow) -> list[str]:
    """An aggregator of an earlier release sends no list of them."""
    if pool.schedulers:
        return list(pool.schedulers)
    if pool.scheduler:
        return [pool.scheduler]
    return sorted({queue.scheduler for queue in pool.queues})


def _free_by_domain(pool: PoolRow) -> list[str]:
    return [f"{row.kind}:{row.name}={row.states[State.FREE]:g}" for row in pool.domains]


def gpu_capacity(pool: PoolRow) -> Capacity:
    return Capacity(pool.gpus, pool.allocated_gpus)


def _ratio(capacity: Capacity) -> float | None:
    if capacity.allocated is None or not capacity.total:
        return None
    return capacity.allocated / capacity.total


def _amounts(title: str, field: str, unit: Unit) -> list[Column]:
    """Ratios cannot be added up across pools, so a spreadsheet needs these."""
    what, _, units = field.rpartition("_")
    return [
        amount(key, heading, attrgetter(f"{field}.{part}"), unit, hidden=True)
        for key, heading, part in (
            (f"{what}_allocated_{units}", f"{title} in requests", "allocated"),
            (field, f"{title} in all", "total"),
        )
    ]


_AMOUNTS = (
    *_amounts("CPU", "cpu_cores", Notation.number),
    *_amounts("Memory", "memory_bytes", Notation.size),
    *_amounts("GPU memory", "gpu_memory_bytes", Notation.size),
)
_STATES = ledger.state_keys(ledger.STATES)

COLUMNS = ColumnSet(
    [
        text("name", "Pool"),
        text("display_name", "Display name", hidden=True, if_room=5),
        text("status", "Status", bounded=True, if_room=1),
        text("business_types", "Business types"),
        text("compute_modes", "Compute mode"),
        text("scheduler", "Scheduler", bounded=True, if_room=4),
        amount("nodes", "Nodes", if_room=3),
        amount("gpus", "GPUs", hidden=True),
        ledger.ALLOCATED.changed(hidden=True),
        *_AMOUNTS,
        amount("gpu_allocated_ratio", "GPUs allocated", lambda pool: _ratio(gpu_capacity(pool))),
        amount("cpu_allocated_ratio", "CPU allocated", lambda pool: _ratio(pool.cpu_cores)),
        amount(
            "memory_allocated_ratio", "Memory allocated", lambda pool: _ratio(pool.memory_bytes)
        ),
        *ledger.state_columns(ledger.STATES),
        ledger.BUSY_OF_ALL,
        ledger.MEASURED,
        amount("waiting_workloads", "Waiting"),
        amount("waiting_gpus", "Wanted", if_room=2),
        amount("largest_fit_gpus", "Largest fit"),
        text("models", "Models", hidden=True),
        text("workspace", "Workspace", hidden=True),
        names.LABELS,
        text("schedulers", "All schedulers", schedulers_of, hidden=True),
        text("free_by_domain", "Free by domain", _free_by_domain, hidden=True),
    ],
    terminal=(
        "name", "display_name", "status", "scheduler", "nodes", "gpus", *_STATES, "busy_gpus",
        "waiting_gpus",
    ),
    csv=(
        "name", "nodes", "gpus", "allocated_gpus", *_STATES, "busy_gpus", "measured_gpus",
        "waiting_workloads", "waiting_gpus", "status", "largest_fit_gpus", "display_name",
        "scheduler", "schedulers", "free_by_domain",
    ),
    console=(
        "name", "display_name", "status", "business_types", "compute_modes", "scheduler", "nodes",
        "gpu_allocated_ratio", "busy_gpus", "measured_gpus", "cpu_allocated_ratio",
        "memory_allocated_ratio", "gpus", *_STATES, "models", "workspace", "labels",
        "schedulers", "free_by_domain", "allocated_gpus", *(column.key for column in _AMOUNTS),
    ),
)  # fmt: skip

BY_MODE = Filter("mode", "Compute mode", attrgetter("compute_modes"))
BY_STATUS = Filter("status", "Status", lambda pool: [pool.status])
FILTERS = (
    Filter("name", "Name", attrgetter("name", "display_name")),
    Filter("scheduler", "Scheduler", schedulers_of),
    BY_STATUS,
    BY_MODE,
)
SORTS = {
    "name": COLUMNS["name"],
    "gpus": COLUMNS["gpus"],
    "allocated": COLUMNS["allocated_gpus"],
    "idle": COLUMNS["idle_gpus"],
    "unhealthy": COLUMNS["unhealthy_gpus"],
    "free": COLUMNS["free_gpus"],
    "busy": COLUMNS["busy_gpus"],
    "waiting": COLUMNS["waiting_gpus"],
}
