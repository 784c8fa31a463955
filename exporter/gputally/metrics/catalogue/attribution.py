"""The aggregator's metrics by team, and by any other dimension of `attribution`."""

from gputally.metrics.catalogue.fleet import use_metrics
from gputally.metrics.metric import Section

_COST = ("allocated_cost_per_hour", "priced_gpus")
_WORKLOAD = ("namespace", "workload", "workload_kind")
_PLACE = ("scheduler", "queue", "pool", "model", "attribution")

ATTRIBUTED = Section("Teams and other dimensions", "dimension")
ATTRIBUTED_GPUS = ATTRIBUTED.declare(
    "attributed_gpus",
    "The ledger by dimension. Each sums to the allocation, so never add across dimensions.",
    *("value", "pool", "model", "state"),
)
ATTRIBUTED_USE = use_metrics(
    ATTRIBUTED, "attributed", "value", fields=("busy_gpus", "measured_gpus", *_COST)
)
ATTRIBUTED_WAITING_GPUS = ATTRIBUTED.declare(
    "attributed_waiting_gpus", "The cards that its workloads wait for.", "value"
)
WORKLOAD_ATTRIBUTION = ATTRIBUTED.declare(
    "workload_attribution_info",
    "A workload that holds or waits for GPUs. If its pods differ, it has several values.",
    *(*_WORKLOAD, "value"),
)
DIMENSION_INFO = ATTRIBUTED.declare("dimension_info", "A dimension, configured or built in.")
MERGED_VALUES = ATTRIBUTED.declare(
    "attribution_merged_values", "Its values past `max_values`, which are summed as `(other)`."
)

USAGE = Section("Crossed dimensions, for reports", "namespace", *_PLACE)
USAGE_GPUS = USAGE.declare(
    "usage_gpus",
    "Each held share, once. `attribution` has every configured dimension's value, as JSON.",
    "state",
)
USAGE_USE = use_metrics(
    USAGE, "usage", fields=("busy_gpus", "measured_gpus", "power_watts", *_COST)
)
USAGE_IDLE_COST = USAGE.declare(
    "usage_idle_cost_per_hour", "Idle cards times their pool's price. Absent with no price."
)
WORKLOAD_USAGE_GPUS = USAGE.declare(
    "workload_usage_gpus",
    "The same shares by workload. Absent for a state with none.",
    *("workload", "workload_kind", "state"),
)
WORKLOAD_USAGE_USE = use_metrics(USAGE, "workload_usage", "workload", "workload_kind", fields=_COST)
