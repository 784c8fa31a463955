"""Recording rules. They take every series from one aggregator, so replicas double nothing.

Each rule group is evaluated at its own moment, so gauges that are read together share a group.
"""

from collections.abc import Callable, Iterator, Sequence

from gputally.metrics.catalogue import attribution, fleet, records
from gputally.metrics.metric import Metric
from gputally.metrics.reference import SECTIONS
from gputally.monitoring.groups import Group, Rule, limited_groups
from gputally.monitoring.queries import recorded_name
from gputally.monitoring.scope import Scope

# Its `instance` label names the aggregator replica whose gauges are being recorded.
CHOSEN = "instance:gputally_ledger_since_timestamp_seconds:oldest"
EVICTIONS = "cluster:gputally_queue_evictions:increase1h"
# Each group that reports read records this, with its own name in GROUP_LABEL. The timestamps say
# when the group ran, and the value is what the report's rows should add up to at that moment.
GROUP_TOTAL = "rule_group:gputally_pool_allocated_gpus:sum"
GROUP_LABEL = "gputally_rule_group"
_MAX_SECONDS_BEHIND = 75

POOLS_GROUP = "gputally.records"
QUEUES_GROUP = "gputally.records.queues"
WORKLOADS_GROUP = "gputally.records.workloads"
USAGE_GROUP = "gputally.records.usage"

RECORDED = (
    fleet.EXPORTER_UP,
    *(
        metric
        for section in SECTIONS["Aggregator"]
        for metric in section.metrics
        if section is not fleet.INPUTS and metric.type == "gauge"
    ),
)

# Reports, rules and panels do arithmetic across the gauges of one group.
_GAUGES_BY_GROUP: dict[str, tuple[Metric, ...]] = {
    POOLS_GROUP: (
        fleet.POOL_GPUS,
        fleet.POOL_ALLOCATED,
        fleet.POOL_NODES,
        fleet.POOL_PRICE,
        fleet.POOL_COST,
        *fleet.POOL_USE.values(),
        fleet.POOL_WAITING_GPUS,
        fleet.POOL_STATUS,
        fleet.POOL_CONDITION,
    ),
    QUEUES_GROUP: (
        fleet.QUEUE_INFO,
        fleet.QUEUE_POOL,
        fleet.QUEUE_GPUS,
        fleet.QUEUE_GUARANTEED,
        fleet.QUEUE_LIMIT,
        fleet.QUEUE_BORROWED,
        fleet.QUEUE_LENT,
        *fleet.QUEUE_USE.values(),
        fleet.QUEUE_WAITING_WORKLOADS,
        fleet.QUEUE_WAITING_GPUS,
    ),
    WORKLOADS_GROUP: (
        fleet.NAMESPACE_GPUS,
        *fleet.NAMESPACE_USE.values(),
        fleet.WORKLOAD_GPUS,
        *fleet.WORKLOAD_USE.values(),
        fleet.POD_INFO,
        fleet.POD_QUEUE_INFO,
        records.WAITING_SINCE,
        records.NODE_GPUS,
    ),
    USAGE_GROUP: (
        attribution.USAGE_GPUS,
        *attribution.USAGE_USE.values(),
        attribution.USAGE_IDLE_COST,
        attribution.WORKLOAD_USAGE_GPUS,
        *attribution.WORKLOAD_USAGE_USE.values(),
        attribution.DIMENSION_INFO,
    ),
}
# The usage group records these a second time. A statement takes the teams' cost from the pool's,
# and the rest is only right if both were sampled at the same moments.
_POOL_GAUGES_WITH_USAGE = (
    fleet.POOL_GPUS,
    fleet.POOL_ALLOCATED,
    fleet.POOL_COST,
    fleet.POOL_USE["allocated_cost_per_hour"],
)
# The other gauges are grouped by the start of their names.
_PREFIXES_BY_GROUP = {
    "gputally.records.pools": ("gputally_pool_",),
    "gputally.records.nodes": ("gputally_node_", "gputally_incident_"),
    "gputally.records.teams": ("gputally_attribut", "gputally_workload_attribution_"),
    "gputally.records.other": ("",),
}


def name_with_usage(metric: Metric) -> str:
    return f"cluster:{metric.name}:with_usage"


def recording_groups(scope: Scope) -> Iterator[Group]:
    for name, metrics in _GAUGES_BY_GROUP.items():
        # The total comes first, so that a report never sees an evaluation that lacks it.
        rules = [_group_total(scope, name)]
        if name == POOLS_GROUP:
            rules.append({"record": CHOSEN, "expr": _chosen_replica(scope)})
        if name == USAGE_GROUP:
            rules += _records(
                scope, _POOL_GAUGES_WITH_USAGE, _chosen_replica(scope), name_with_usage
            )
        rules += _records(scope, metrics, CHOSEN if name == POOLS_GROUP else _chosen_replica(scope))
        if name == QUEUES_GROUP:
            rules.append({"record": EVICTIONS, "expr": _evictions(scope)})
        yield from limited_groups(name, rules)
    placed = {metric for metrics in _GAUGES_BY_GROUP.values() for metric in metrics}
    rest = [metric for metric in RECORDED if metric not in placed]
    for name, prefixes in _PREFIXES_BY_GROUP.items():
        matching = [metric for metric in rest if metric.name.startswith(prefixes)]
        rest = [metric for metric in rest if metric not in matching]
        yield from limited_groups(name, _records(scope, matching, _chosen_replica(scope)))


def _chosen_replica(scope: Scope) -> str:
    """Selects the aggregator replica whose gauges are recorded.

    Other groups repeat this expression. CHOSEN may be an interval old when they run, and they would
    record nothing if its replica had ended since.
    """
    # The oldest ledger remembers most, and the choice does not flap when a replica returns.
    since = scope.replicas(fleet.LEDGER_SINCE)
    # A replica that ended while Prometheus was down is not marked stale, and would linger.
    latest = f"max by {scope.grouping()} (timestamp({since})) - {_MAX_SECONDS_BEHIND}"
    fresh = f"timestamp({since}) >= on {scope.grouping()} group_left () ({latest})"
    return f"bottomk by {scope.grouping()} (1, {since} and ({fresh}))"


def _from_replica(scope: Scope, metric: Metric, replica: str) -> str:
    series = f"{scope.replicas(metric)} and on {scope.grouping('instance')} {replica}"
    return scope.aggregate("max", series, by=metric.labels)


def _records(
    scope: Scope,
    metrics: Sequence[Metric],
    replica: str,
    name_of: Callable[[Metric], str] = recorded_name,
) -> list[Rule]:
    return [
        {"record": name_of(metric), "expr": _from_replica(scope, metric, replica)}
        for metric in metrics
    ]


def _group_total(scope: Scope, group: str) -> Rule:
    allocated = scope.aggregate(
        "sum", _from_replica(scope, fleet.POOL_ALLOCATED, _chosen_replica(scope))
    )
    no_pools = f"0 * {scope.aggregate('group', scope.replicas(fleet.LEDGER_SINCE))}"
    return {
        "record": GROUP_TOTAL,
        "expr": f"{allocated}\nor\n{no_pools}",
        "labels": {GROUP_LABEL: group},
    }


def _evictions(scope: Scope) -> str:
    """Each replica counts from its own start, so the one that saw most in the hour is taken.

    increase() would miss the first eviction of each kind, as its counter starts at 1. So this adds
    up each minute's rise, and a new counter counts in full if its queue was already being watched.
    """
    count = scope.replicas(fleet.QUEUE_EVICTIONS)
    before = f"last_over_time({count}[5m] offset 1m)"
    queue = ("scheduler", "queue")
    watched = (
        f"on {scope.grouping('instance', *queue)} {scope.replicas(fleet.QUEUE_INFO)} offset 1m"
    )
    # Adding 0 drops the name, so that both sides give the same series.
    rise = f"({count} - {before} >= 0) or (0 + {count} and {watched})"
    hour = f"sum_over_time(({rise})[1h:1m]) or 0 * {count}"
    per_replica = f"sum by {scope.grouping('instance', *queue, 'reason')} ({hour})"
    known = f"on {scope.grouping(*queue)} {scope.recorded(fleet.QUEUE_INFO)}"
    return f"max by {scope.grouping(*queue, 'reason')} ({per_replica}) and {known}"
