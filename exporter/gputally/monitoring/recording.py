"""Recording rules. They take every series from one aggregator, so replicas double nothing.

Each rule group is evaluated at its own moment, so gauges that are read together share a group.
"""

from collections.abc import Iterator, Sequence

from gputally.metrics.catalogue import fleet
from gputally.metrics.metric import Metric
from gputally.metrics.reference import SECTIONS
from gputally.monitoring.groups import Group, Rule, limited_groups
from gputally.monitoring.queries import Queries, recorded_name

CHOSEN = "instance:gputally_ledger_since_timestamp_seconds:oldest"
EVICTIONS = "cluster:gputally_queue_evictions:increase1h"
# Each group that reports read records this, with its own name in GROUP_LABEL. The timestamps say
# when the group ran, and the value is what the report's rows should add up to at that moment.
GROUP_TOTAL = "rule_group:gputally_pool_allocated_gpus:sum"
GROUP_LABEL = "gputally_rule_group"
_MOST_SECONDS_BEHIND = 75

POOLS_GROUP = "gputally.records"
QUEUES_GROUP = "gputally.records.queues"
WORKLOADS_GROUP = "gputally.records.workloads"

RECORDED = (
    fleet.EXPORTER_UP,
    *(
        metric
        for section in SECTIONS["Aggregator"]
        for metric in section.metrics
        if section is not fleet.INPUTS and metric.type == "gauge"
    ),
)

# Gauges that a report, a rule or a panel does arithmetic across.
_TOGETHER: dict[str, tuple[Metric, ...]] = {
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
    ),
}
# The other gauges are grouped by the start of their names.
_SUBJECTS = {
    "gputally.records.pools": ("gputally_pool_",),
    "gputally.records.nodes": ("gputally_node_", "gputally_incident_"),
    "gputally.records.other": ("",),
}


def recording_groups(q: Queries) -> Iterator[Group]:
    for name, metrics in _TOGETHER.items():
        # The total comes first, so that a report never sees an evaluation that lacks it.
        rules = [_group_total(q, name)]
        if name == POOLS_GROUP:
            rules.append({"record": CHOSEN, "expr": _choice(q)})
        rules += _records(q, metrics, CHOSEN if name == POOLS_GROUP else _choice(q))
        if name == QUEUES_GROUP:
            rules.append({"record": EVICTIONS, "expr": _evictions(q)})
        yield from limited_groups(name, rules)
    placed = {metric for metrics in _TOGETHER.values() for metric in metrics}
    rest = [metric for metric in RECORDED if metric not in placed]
    for name, prefixes in _SUBJECTS.items():
        matching = [metric for metric in rest if metric.name.startswith(prefixes)]
        rest = [metric for metric in rest if metric not in matching]
        yield from limited_groups(name, _records(q, matching, _choice(q)))


def _choice(q: Queries) -> str:
    """The replica to record.

    Other groups repeat this expression. CHOSEN may be an interval old when they run, and they would
    record nothing if its replica had ended since.
    """
    # The oldest ledger remembers most, and the choice does not flap when a replica returns.
    since = q.replicas(fleet.LEDGER_SINCE)
    # One that ended while Prometheus was down is not marked stale, and would linger for minutes.
    latest = f"max by {q.labels()} (timestamp({since})) - {_MOST_SECONDS_BEHIND}"
    fresh = f"timestamp({since}) >= on {q.labels()} group_left () ({latest})"
    return f"bottomk by {q.labels()} (1, {since} and ({fresh}))"


def _from_replica(q: Queries, metric: Metric, replica: str) -> str:
    own = f"{q.replicas(metric)} and on {q.labels('instance')} {replica}"
    return f"max by {q.labels(*metric.labels)} ({own})"


def _records(q: Queries, metrics: Sequence[Metric], replica: str) -> list[Rule]:
    return [
        {"record": recorded_name(metric), "expr": _from_replica(q, metric, replica)}
        for metric in metrics
    ]


def _group_total(q: Queries, group: str) -> Rule:
    allocated = q.by("sum", (), _from_replica(q, fleet.POOL_ALLOCATED, _choice(q)))
    no_pools = f"0 * {q.by('group', (), q.replicas(fleet.LEDGER_SINCE))}"
    return {
        "record": GROUP_TOTAL,
        "expr": f"{allocated}\nor\n{no_pools}",
        "labels": {GROUP_LABEL: group},
    }


def _evictions(q: Queries) -> str:
    """Each replica counts from its own start, so the one that saw most in the hour is taken.

    increase() would miss the first eviction of each kind, as its counter starts at 1. So this adds
    up each minute's rise, and a new counter counts in full if its queue was already being watched.
    """
    count = q.replicas(fleet.QUEUE_EVICTIONS)
    before = f"last_over_time({count}[5m] offset 1m)"
    queue = ("scheduler", "queue")
    watched = f"on {q.labels('instance', *queue)} {q.replicas(fleet.QUEUE_INFO)} offset 1m"
    # Adding 0 drops the name, so that both sides give the same series.
    rise = f"({count} - {before} >= 0) or (0 + {count} and {watched})"
    hour = f"sum_over_time(({rise})[1h:1m]) or 0 * {count}"
    each = f"sum by {q.labels('instance', *queue, 'reason')} ({hour})"
    known = f"on {q.labels(*queue)} {q.fleet(fleet.QUEUE_INFO)}"
    return f"max by {q.labels(*queue, 'reason')} ({each}) and {known}"
