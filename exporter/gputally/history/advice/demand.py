"""Reads the size of each pool and queue, and the demand for it, at evenly spaced moments."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from gputally.history.client import Client, TooLargeError
from gputally.history.integrals import finite_number
from gputally.history.period import Period
from gputally.history.records.reader import Batch
from gputally.history.time_ranges import HOUR, MINUTE, SECOND, TimeRange, merged
from gputally.metrics.catalogue import fleet
from gputally.metrics.metric import Metric
from gputally.model.outlooks import Outlook, reasons_with
from gputally.model.reasons import Reason
from gputally.monitoring.scope import Scope

# Advice on sizes must hold for this part of the time.
SERVED = 0.95
FOR_QUOTA = (Reason.WAITING_FOR_QUOTA, Reason.PREEMPTED, Reason.BEHIND_HEAD_OF_LINE)
FOR_CARDS = (*reasons_with(Outlook.FOR_GPUS), Reason.FRAGMENTED)

_SHORTEST_STEP = 5 * MINUTE
_MOST_MOMENTS = 2016  # This is a week at the shortest step.
_QUEUE = ("scheduler", "queue")
# Each metric is summed by these labels.
_READ: dict[Metric, tuple[str, ...]] = {
    fleet.POOL_GPUS: ("pool", "model", "state"),
    fleet.POOL_ALLOCATED: ("pool",),
    fleet.POOL_WAITING_GPUS: ("pool",),
    fleet.POOL_PRICE: ("pool",),
    fleet.QUEUE_INFO: (*_QUEUE, "parent"),
    fleet.QUEUE_POOL: (*_QUEUE, "pool"),
    fleet.QUEUE_GPUS: (*_QUEUE, "flavor"),
    fleet.QUEUE_GUARANTEED: (*_QUEUE, "flavor"),
    fleet.QUEUE_LIMIT: (*_QUEUE, "flavor"),
    fleet.QUEUE_LENT: (*_QUEUE, "flavor"),
    fleet.QUEUE_WAITING_GPUS: (*_QUEUE, "reason"),
    fleet.QUEUE_WAITING_WORKLOADS: (*_QUEUE, "reason"),
}
# These are read only at the last moment, since there is one for each node.
_READ_LAST = {fleet.NODE_INFO: ("pool", "node"), fleet.NODE_PHYSICAL: ("node",)}

Key = tuple[str, ...]
Values = dict[int, float]  # by moment


class Demand:
    """One cluster's series. A moment at which a series had no value has no entry."""

    def __init__(self, period: Period) -> None:
        self.period = period
        steps = math.ceil(period.time_range.length / _MOST_MOMENTS / _SHORTEST_STEP)
        self.step = steps * _SHORTEST_STEP
        self._series: defaultdict[Metric, dict[Key, Values]] = defaultdict(dict)

    @property
    def hours_per_moment(self) -> float:
        return self.step / HOUR

    def series(self, metric: Metric, *labels: str) -> dict[Key, Values]:
        """Returns the series whose first labels are these, by their other labels."""
        size = len(labels)
        return {
            key[size:]: own for key, own in self._series[metric].items() if key[:size] == labels
        }

    def one(self, metric: Metric, *labels: str) -> Values:
        return self._series[metric].get(labels, {})

    def last_moment(self) -> int:
        return max((max(own) for own in self._series[fleet.POOL_ALLOCATED].values()), default=0)

    def read(self, client: Client, scope: Scope, batches: Sequence[Batch]) -> None:
        stretches = [
            (source, self._moments_in(part))
            for source, own in groupby(batches, lambda batch: batch.source)
            for part in merged(batch.samples.covers for batch in own)
        ]
        for source, moments in stretches:
            for metric, by in _READ.items() if moments else ():
                self._add(client, metric, by, source.select(scope, metric), moments)
        last = self.last_moment()
        for source in (source for source, moments in stretches if last in moments):
            for metric, by in _READ_LAST.items():
                self._add(client, metric, by, source.select(scope, metric), range(last, last + 1))

    def _moments_in(self, part: TimeRange) -> range:
        first = part.start + (self.period.time_range.start - part.start) % self.step
        return range(first, part.end, self.step)

    def _add(self, client: Client, metric: Metric, by: Key, selector: str, moments: range) -> None:
        expr = f"sum by ({', '.join(by)}) ({selector})"
        try:
            found = client.query_range(expr, TimeRange(moments[0], moments[-1]), self.step)
        except TooLargeError:
            if len(moments) == 1:
                raise
            for half in (moments[: len(moments) // 2], moments[len(moments) // 2 :]):
                self._add(client, metric, by, selector, half)
            return
        for series in found:
            key = tuple(series.metric.get(label, "") for label in by)
            values = self._series[metric].setdefault(key, {})
            values |= {round(one[0] * SECOND): finite_number(one) for one in series.values}


def summed(series: Iterable[Values]) -> Values:
    """A moment that none of them has reads as 0."""
    total: defaultdict[int, float] = defaultdict(float)
    for values in series:
        for moment, value in values.items():
            total[moment] += value
    return total


def waiting_gpus(demand: Demand, queue: Key, reasons: Iterable[str]) -> Values:
    return summed(demand.one(fleet.QUEUE_WAITING_GPUS, *queue, reason) for reason in reasons)


def enough_for(amounts: Sequence[float]) -> int:
    """Returns the fewest whole cards that cover SERVED of these amounts."""
    return math.ceil(round(sorted(amounts)[math.ceil(len(amounts) * SERVED) - 1], 6))
