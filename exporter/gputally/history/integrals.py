"""Turns gauges into hours: the server adds up a batch of samples, and we weigh the sum."""

import math
from collections.abc import Mapping, Sequence

import msgspec

from gputally.history.client import Client, TooLargeError
from gputally.history.ledger_sources import LedgerSource
from gputally.history.measures import POOL_TOTALS, Measure, metrics_for
from gputally.history.request import BUILT_IN_LABELS, Grouping, Request, keys_of
from gputally.history.sample_intervals import SampleBatch
from gputally.history.time_ranges import HOUR, TimeRange
from gputally.model.errors import UserError
from gputally.model.usage import OTHER, UNATTRIBUTED
from gputally.monitoring.queries import among, quoted
from gputally.monitoring.scope import Scope

_MEASURE_LABEL = "gputally_measure"
_ATTRIBUTION_LABEL = "attribution"  # It holds every configured dimension's value, as JSON.

RowKey = tuple[str, ...]  # These are the values of the labels in request.keys_of.
# This holds a gauge's value times hours, by row, measure and state. A measure that had no sample
# has no entry.
Hours = dict[tuple[RowKey, str, str], float]


def add_to(hours: Hours, more: Hours) -> None:
    for key, amount in more.items():
        hours[key] = hours.get(key, 0.0) + amount


class Integrator:
    """Sums one request's gauges. `sees_all` is false if the client hides some namespaces."""

    def __init__(
        self, client: Client, scope: Scope, request: Request, sees_all: bool = True
    ) -> None:
        self._client = client
        self._request = request
        self._unfiltered = scope
        self._metrics = metrics_for(request)
        # A source's own labels already name its cluster.
        matchers = {
            label: among(label, values)
            for label, values in request.filters.items()
            if label in BUILT_IN_LABELS
        }
        self._wanted = {
            name: request.filters[name] for name in request.attributions if name in request.filters
        }
        self._whole_cluster = sees_all and not (matchers or self._wanted)
        self._pools = scope.where({"pool": matchers["pool"]} if "pool" in matchers else {})
        # The server can then leave out the workloads that have a value, which are most of them.
        for name in (name for name, values in self._wanted.items() if values == ("",)):
            pattern = quoted(f'.*"{name}":"".*')
            matchers[_ATTRIBUTION_LABEL] = f"{_ATTRIBUTION_LABEL}=~{pattern}"
        self._scope = scope.where(matchers)
        self._last_query: tuple[str, TimeRange] | None = None
        self._last_sums: Hours = {}
        self._merged: set[str] = set()

    def for_request(self, request: Request) -> "Integrator":
        return Integrator(self._client, self._unfiltered, request)

    def rows(self, source: LedgerSource, batch: SampleBatch) -> Hours:
        selectors = {
            measure: source.select(self._scope, metric) for measure, metric in self._metrics.items()
        }
        if self._request.grouping is not Grouping.POOL and self._whole_cluster:
            selectors[Measure.ALL_ALLOCATED] = source.select_cluster_allocation(self._scope)
        return self._integrate(selectors, keys_of(self._request.by), batch)

    def states(self, source: LedgerSource, batch: SampleBatch) -> Hours:
        """Returns the GPU-hours of all rows together. Queues' are still apart by scheduler."""
        gpus = source.select(self._scope, self._metrics[Measure.GPUS])
        keys = ["scheduler"] if self._request.grouping is Grouping.QUEUE else []
        return self._integrate({Measure.GPUS: gpus}, keys, batch)

    def pool_totals(self, source: LedgerSource, batch: SampleBatch) -> Hours:
        selectors = {
            measure: source.select_with_usage(self._pools, metric)
            for measure, metric in POOL_TOTALS.items()
        }
        return self._integrate(selectors, ["pool"], batch)

    def take_merged(self) -> set[str]:
        """Names the dimensions whose OTHER may hide work that was asked for since the last call."""
        merged, self._merged = self._merged, set()
        return merged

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
        in_labels = (key if key in BUILT_IN_LABELS else _ATTRIBUTION_LABEL for key in keys)
        by = dict.fromkeys((*in_labels, *([_ATTRIBUTION_LABEL] if self._wanted else []), "state"))
        # A range takes real samples only. An instant selector would look back over an outage.
        expr = " or ".join(
            f"label_replace(sum by ({', '.join(by)})"
            f" ({_range_function(measure)}({selector}[{within.length}ms])),"
            f' "{_MEASURE_LABEL}", "{measure}", "", "")'
            for measure, selector in selectors.items()
        )
        # A sample whose interval crosses the edge between two buckets is asked for twice in a row.
        if self._last_query != (expr, within):
            sums: Hours = {}
            for series in self._client.query(expr, within.end):
                values = _attribution(series.metric.get(_ATTRIBUTION_LABEL, "{}"))
                refused_by = [
                    name
                    for name in self._wanted.keys() & values
                    if values[name] not in self._wanted[name]
                ]
                if OTHER in values.values():
                    self._note_merged(values, refused_by)
                if refused_by:
                    continue
                labels = series.metric
                key = tuple(
                    (labels if name in BUILT_IN_LABELS else values).get(name, "") for name in keys
                )
                measure, state = labels.get(_MEASURE_LABEL, ""), labels.get("state", "")
                add_to(sums, {(key, measure, state): finite_number(series.value)})
            self._last_query, self._last_sums = (expr, within), sums
        return self._last_sums

    def _note_merged(self, values: Mapping[str, str], refused_by: Sequence[str]) -> None:
        """OTHER can stand for any value that a filter wants, except the empty one."""
        merged = {name for name in self._request.attributions if values.get(name) == OTHER}
        if all(name in merged and self._wanted[name] != (UNATTRIBUTED,) for name in refused_by):
            self._merged |= merged


def _attribution(label: str) -> dict[str, str]:
    try:
        return msgspec.json.decode(label, type=dict[str, str])
    except (ValueError, RecursionError):
        raise UserError(
            f"the label {_ATTRIBUTION_LABEL} is not as the aggregator wrote it. Check that the"
            " scrape job does not relabel it, and has no target label of that name"
        ) from None


def _range_function(measure: Measure) -> str:
    counts_time = measure in (Measure.TIME, Measure.TIME_PRICED)
    return "count_over_time" if counts_time else "sum_over_time"


def finite_number(sample: tuple[float, str] | None) -> float:
    try:
        if sample and math.isfinite(value := float(sample[1])):
            return value
    except ValueError:
        pass
    raise UserError("the server answered with something that is not a finite number")
