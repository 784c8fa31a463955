"""Turns gauges into hours: the server adds up a batch of samples, and we weigh the sum."""

import math
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto

from gputally.history.client import Client, TooLargeError
from gputally.history.ledger_sources import LedgerSource
from gputally.history.request import KEYS, Grouping, Request
from gputally.history.sample_intervals import SampleBatch
from gputally.history.time_ranges import HOUR, TimeRange
from gputally.metrics.catalogue import fleet
from gputally.metrics.metric import Metric
from gputally.model.errors import UserError
from gputally.monitoring.queries import among
from gputally.monitoring.recording import POOLS_GROUP, QUEUES_GROUP, WORKLOADS_GROUP
from gputally.monitoring.scope import Scope

_MEASURE_LABEL = "gputally_measure"


class Measure(StrEnum):
    GPUS = auto()  # This one alone is kept by state.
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
RULE_GROUPS = {
    Grouping.POOL: POOLS_GROUP,
    Grouping.QUEUE: QUEUES_GROUP,
    Grouping.NAMESPACE: WORKLOADS_GROUP,
    Grouping.WORKLOAD: WORKLOADS_GROUP,
}

RowKey = tuple[str, ...]  # These are the values of the labels in request.KEYS.
# This holds a gauge's value times hours, by row, measure and state. A measure that had no sample
# has no entry.
Hours = dict[tuple[RowKey, str, str], float]


def add_to(hours: Hours, more: Hours) -> None:
    for key, amount in more.items():
        hours[key] = hours.get(key, 0.0) + amount


class Integrator:
    def __init__(self, client: Client, scope: Scope, request: Request) -> None:
        self._client = client
        self._by = request.by
        # A source's own labels already name its cluster.
        self._filters = {
            label: among(label, values)
            for label, values in request.filters.items()
            if label != "cluster"
        }
        self._scope = scope.where(self._filters)
        self._last_query: tuple[str, TimeRange] | None = None
        self._last_sums: Hours = {}

    def rows(self, source: LedgerSource, batch: SampleBatch) -> Hours:
        selectors = {
            measure: source.select(self._scope, metric)
            for measure, metric in METRICS[self._by].items()
        }
        if self._by is not Grouping.POOL and not self._filters:
            selectors[Measure.ALL_ALLOCATED] = source.select_cluster_allocation(self._scope)
        return self._integrate(selectors, KEYS[self._by], batch)

    def states(self, source: LedgerSource, batch: SampleBatch) -> Hours:
        """Returns the GPU-hours of all rows together, though still apart by scheduler."""
        gpus = source.select(self._scope, METRICS[self._by][Measure.GPUS])
        keys = [label for label in KEYS[self._by] if label == "scheduler"]
        return self._integrate({Measure.GPUS: gpus}, keys, batch)

    def _integrate(
        self, selectors: Mapping[Measure, str], keys: Sequence[str], batch: SampleBatch
    ) -> Hours:
        hours: Hours = {}
        try:
            for key, amount in self._sums(selectors, keys, batch.query_range).items():
                hours[key] = amount * batch.milliseconds_per_sample / HOUR
        except TooLargeError:
            if not batch.halves():
                raise
            for half in batch.halves():
                add_to(hours, self._integrate(selectors, keys, half))
        return hours

    def _sums(
        self, selectors: Mapping[Measure, str], keys: Sequence[str], within: TimeRange
    ) -> Hours:
        # A range takes real samples only. An instant selector would look back over an outage.
        expr = " or ".join(
            f"label_replace(sum by ({', '.join([*keys, 'state'])})"
            f" ({_range_function(measure)}({selector}[{within.length}ms])),"
            f' "{_MEASURE_LABEL}", "{measure}", "", "")'
            for measure, selector in selectors.items()
        )
        # A sample whose interval crosses the edge between two buckets is asked for twice in a row.
        if self._last_query != (expr, within):
            sums: Hours = {}
            for series in self._client.query(expr, within.end):
                labels = series.metric
                key = tuple(labels.get(name, "") for name in keys)
                measure, state = labels.get(_MEASURE_LABEL, ""), labels.get("state", "")
                sums[key, measure, state] = _number(series.value)
            self._last_query, self._last_sums = (expr, within), sums
        return self._last_sums


def _range_function(measure: Measure) -> str:
    counts_time = measure in (Measure.TIME, Measure.TIME_PRICED)
    return "count_over_time" if counts_time else "sum_over_time"


def _number(sample: tuple[float, str] | None) -> float:
    try:
        if sample and math.isfinite(value := float(sample[1])):
            return value
    except ValueError:
        pass
    raise UserError("the server answered with something that is not a finite number")
