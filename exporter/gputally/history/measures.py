"""Which gauges a report adds up, and which rule group records them."""

from collections.abc import Mapping
from enum import StrEnum, auto

from gputally.history.request import Grouping, Request, keys_of
from gputally.metrics.catalogue import attribution, fleet
from gputally.metrics.metric import Metric
from gputally.monitoring.recording import POOLS_GROUP, QUEUES_GROUP, USAGE_GROUP, WORKLOADS_GROUP


class Measure(StrEnum):
    GPUS = auto()  # This one and POOL_GPUS are kept by state.
    ALLOCATED = auto()
    BUSY = auto()
    MEASURED = auto()
    WATTS = auto()
    COST = auto()
    PRICED = auto()
    CAPACITY_COST = auto()
    TIME = auto()  # This is the time for which a pool existed.
    TIME_PRICED = auto()
    ALL_ALLOCATED = auto()  # This is the whole cluster's allocation, to check the rows against.
    IDLE_COST = auto()
    POOL_GPUS = auto()
    POOL_ALLOCATED = auto()
    POOL_ALLOCATED_COST = auto()


def _measures(gpus: Metric, use: Mapping[str, Metric]) -> dict[Measure, Metric]:
    return {
        Measure.GPUS: gpus,
        Measure.BUSY: use["busy_gpus"],
        Measure.MEASURED: use["measured_gpus"],
        Measure.WATTS: use["power_watts"],
        Measure.COST: use["allocated_cost_per_hour"],
        Measure.PRICED: use["priced_gpus"],
    }


METRICS = {
    Grouping.POOL: _measures(fleet.POOL_GPUS, fleet.POOL_USE)
    | {
        Measure.ALLOCATED: fleet.POOL_ALLOCATED,
        Measure.CAPACITY_COST: fleet.POOL_COST,
        Measure.TIME: fleet.POOL_NODES,
        Measure.TIME_PRICED: fleet.POOL_COST,
    },
    Grouping.QUEUE: _measures(fleet.QUEUE_GPUS, fleet.QUEUE_USE),
    Grouping.NAMESPACE: _measures(fleet.NAMESPACE_GPUS, fleet.NAMESPACE_USE),
    Grouping.WORKLOAD: _measures(fleet.WORKLOAD_GPUS, fleet.WORKLOAD_USE),
}
# This names the rule group that records each report's metrics.
_RULE_GROUPS = {
    Grouping.POOL: POOLS_GROUP,
    Grouping.QUEUE: QUEUES_GROUP,
    Grouping.NAMESPACE: WORKLOADS_GROUP,
    Grouping.WORKLOAD: WORKLOADS_GROUP,
}

_USAGE = _measures(attribution.USAGE_GPUS, attribution.USAGE_USE)
_WORKLOAD_USAGE = {
    Measure.GPUS: attribution.WORKLOAD_USAGE_GPUS,
    Measure.COST: attribution.WORKLOAD_USAGE_USE["allocated_cost_per_hour"],
    Measure.PRICED: attribution.WORKLOAD_USAGE_USE["priced_gpus"],
}
# A statement shares these out among its rows, so no filter but the pool's applies to them.
POOL_TOTALS = {
    Measure.POOL_GPUS: fleet.POOL_GPUS,
    Measure.POOL_ALLOCATED: fleet.POOL_ALLOCATED,
    Measure.POOL_ALLOCATED_COST: fleet.POOL_USE["allocated_cost_per_hour"],
    Measure.CAPACITY_COST: fleet.POOL_COST,
    Measure.TIME: fleet.POOL_ALLOCATED,
    Measure.TIME_PRICED: fleet.POOL_COST,
}


def metrics_for(request: Request) -> Mapping[Measure, Metric]:
    if request.grouping:
        return METRICS[request.grouping]
    if {"workload", "workload_kind"} & {*keys_of(request.by), *request.filters}:
        return _WORKLOAD_USAGE
    if request.for_statement:
        return _USAGE | {Measure.IDLE_COST: attribution.USAGE_IDLE_COST}
    return _USAGE


def rule_group_for(request: Request) -> str:
    return _RULE_GROUPS[request.grouping] if request.grouping else USAGE_GROUP
