"""Gauges integrated over a run of beats, by the server."""

import math
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto

from gputally.history.client import Client, TooLargeError
from gputally.history.ledger_sources import Copy
from gputally.history.request import KEYS, Grouping, Request
from gputally.history.sample_intervals import Run
from gputally.history.spans import HOUR
from gputally.metrics.catalogue import fleet
from gputally.metrics.metric import Metric
from gputally.model.errors import UserError
from gputally.monitoring.queries import among
from gputally.monitoring.recording import POOLS_GROUP, QUEUES_GROUP, WORKLOADS_GROUP

_TAG = "gputally_measure"


class Measure(StrEnum):
    GPUS = auto()  # by state
    ALLOCATED = auto()
    BUSY = auto()
    MEASURED = auto()
    WATTS = auto()
    COST = auto()
    PRICED = auto()
    CAPACITY_COST = auto()
    TIME = auto()  # for which a pool existed
    TIME_PRICED = auto()
    ALL_ALLOCATED = auto()  # of the whole cluster, to check the rows against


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
# The rule group that records those metrics.
RULE_GROUPS = {
    Grouping.POOL: POOLS_GROUP,
    Grouping.QUEUE: QUEUES_GROUP,
    Grouping.NAMESPACE: WORKLOADS_GROUP,
    Grouping.WORKLOAD: WORKLOADS_GROUP,
}

_OVER_TIME = dict.fromkeys(Measure, "sum_over_time") | dict.fromkeys(
    (Measure.TIME, Measure.TIME_PRICED), "count_over_time"
)

Key = tuple[str, ...]
# Value times hours, by row, measure and state. A measure with no sample has no entry.
Hours = dict[tuple[Key, str, str], float]


def add_to(hours: Hours, more: Hours) -> None:
    for key, amount in more.items():
        hours[key] = hours.get(key, 0.0) + amount


def one_of(label: str, values: Sequence[str]) -> str:
    """With no values it is empty, and matches all."""
    return among(label, values) if values else ""


class Integrator:
    def __init__(self, client: Client, request: Request) -> None:
        self._client = client
        self._by = request.by
        self._matchers = [one_of(*pair) for pair in request.filters.items() if pair[0] != "cluster"]
        self._last: tuple[object, Hours] = (None, {})

    def rows(self, copy: Copy, run: Run) -> Hours:
        selectors = {m: copy.select(each, *self._matchers) for m, each in METRICS[self._by].items()}
        if self._by is not Grouping.POOL and not self._matchers:
            selectors[Measure.ALL_ALLOCATED] = copy.all_allocated()
        return self._integrate(selectors, KEYS[self._by], run)

    def states(self, copy: Copy, run: Run) -> Hours:
        """Of all rows together, but for the scheduler."""
        gpus = copy.select(METRICS[self._by][Measure.GPUS], *self._matchers)
        keys = [each for each in KEYS[self._by] if each == "scheduler"]
        return self._integrate({Measure.GPUS: gpus}, keys, run)

    def _integrate(self, selectors: Mapping[Measure, str], keys: Sequence[str], run: Run) -> Hours:
        hours: Hours = {}
        try:
            for key, amount in self._sums(selectors, keys, run).items():
                hours[key] = amount * run.weight / HOUR
        except TooLargeError:
            if not run.halves():
                raise
            for half in run.halves():
                add_to(hours, self._integrate(selectors, keys, half))
        return hours

    def _sums(self, selectors: Mapping[Measure, str], keys: Sequence[str], run: Run) -> Hours:
        # A range takes real samples only. An instant selector would look back over an outage.
        expr = " or ".join(
            f"label_replace(sum by ({', '.join([*keys, 'state'])})"
            f" ({_OVER_TIME[measure]}({selector}[{run.window.length}ms])),"
            f' "{_TAG}", "{measure}", "", "")'
            for measure, selector in selectors.items()
        )
        if self._last[0] != (expr, run.window):  # a beat on an edge is asked for from both sides
            sums: Hours = {}
            for each in self._client.query(expr, run.window.end):
                labels = each.metric
                key = tuple(labels.get(name, "") for name in keys)
                sums[key, labels.get(_TAG, ""), labels.get("state", "")] = _number(each.value)
            self._last = (expr, run.window), sums
        return self._last[1]


def _number(sample: tuple[float, str] | None) -> float:
    try:
        if sample and math.isfinite(value := float(sample[1])):
            return value
    except ValueError:
        pass
    raise UserError("the server answered with something that is not a finite number")
