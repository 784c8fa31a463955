"""Recording rules. They take every series from one aggregator, so replicas double nothing."""

from typing import Any

from gputally.metrics.catalogue import fleet
from gputally.metrics.reference import SECTIONS
from gputally.monitoring.queries import Queries, recorded_name

CHOSEN = "instance:gputally_ledger_since_timestamp_seconds:oldest"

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
    rules = {CHOSEN: f"bottomk by {q.labels()} (1, {q.replicas(fleet.LEDGER_SINCE)})"}
    for metric in RECORDED:
        own = f"{q.replicas(metric)} and on {q.labels('instance')} {CHOSEN}"
        rules[recorded_name(metric)] = f"max by {q.labels(*metric.labels)} ({own})"
    return {
        "name": "gputally.records",
        "rules": [{"record": name, "expr": expr} for name, expr in rules.items()],
    }
