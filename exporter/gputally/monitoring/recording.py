"""Recording rules. They take every series from one aggregator, so replicas double nothing."""

from typing import Any

from gputally.metrics.catalogue import fleet
from gputally.metrics.reference import SECTIONS
from gputally.monitoring.queries import Queries, recorded_name

CHOSEN = "instance:gputally_ledger_since_timestamp_seconds:oldest"
EVICTIONS = "cluster:gputally_queue_evictions:increase1h"
_MOST_SECONDS_BEHIND = 75

RECORDED = (
    fleet.EXPORTER_UP,
    *(
        metric
        for section in SECTIONS["Aggregator"]
        for metric in section.metrics
        if section is not fleet.INPUTS and metric.type == "gauge"
    ),
)


def recording_group(q: Queries) -> dict[str, Any]:
    # The oldest ledger remembers most, and the choice does not flap when a replica returns.
    since = q.replicas(fleet.LEDGER_SINCE)
    # One that ended while Prometheus was down is not marked stale, and would linger for minutes.
    latest = f"max by {q.labels()} (timestamp({since})) - {_MOST_SECONDS_BEHIND}"
    fresh = f"timestamp({since}) >= on {q.labels()} group_left () ({latest})"
    rules = {CHOSEN: f"bottomk by {q.labels()} (1, {since} and ({fresh}))"}
    for metric in RECORDED:
        own = f"{q.replicas(metric)} and on {q.labels('instance')} {CHOSEN}"
        rules[recorded_name(metric)] = f"max by {q.labels(*metric.labels)} ({own})"
    rules[EVICTIONS] = _evictions(q)
    return {
        "name": "gputally.records",
        "rules": [{"record": name, "expr": expr} for name, expr in rules.items()],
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
