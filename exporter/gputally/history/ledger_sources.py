"""Finds the sets of series from which a cluster's ledger can be read, and picks one at a time.

A server often holds the same ledger several times, and adding them up would double the hours:

- The recording rules write it once, or once for each Prometheus of a pair that is not deduplicated.
- Each aggregator replica's scraped series hold it too, and serve where the rules recorded nothing.

Each rule group runs at its own moment. The timestamps of its GROUP_TOTAL series say when. Rules
that had a single group wrote no GROUP_TOTAL, and for their history those of CHOSEN are used.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.history.client import Client, QueriedSeries, TooLargeError
from gputally.history.sample_intervals import (
    LONGEST_INTERVAL,
    MARGIN,
    SampleBatch,
    batches_within,
    sample_intervals,
    without_stale_repeats,
)
from gputally.history.time_ranges import SECOND, TimeRange, uncovered
from gputally.metrics.catalogue import attribution, fleet, own
from gputally.metrics.metric import Metric
from gputally.model.grouping import group_by
from gputally.monitoring import rollups
from gputally.monitoring.queries import among, equal
from gputally.monitoring.recording import (
    CHOSEN,
    GROUP_LABEL,
    GROUP_TOTAL,
    POOLS_GROUP,
    name_with_usage,
)
from gputally.monitoring.scope import Scope

LabelValues = Mapping[str, str]


class LedgerSource(Struct, frozen=True, kw_only=True):
    """One Prometheus's recorded series, or one aggregator replica's scraped series."""

    labels: LabelValues  # These tell its series from those of the other sources.
    recorded: bool
    intervals: Sequence[TimeRange]
    rule_group: str = ""  # This is empty where all the gauges share their timestamps.

    def select(self, scope: Scope, metric: Metric) -> str:
        scope = self._narrowed(scope)
        if self.recorded:
            return scope.recorded(metric)
        return scope.series(metric.name, labels=metric.labels)

    def select_with_usage(self, scope: Scope, metric: Metric) -> str:
        """Selects a pool's gauge at the moments when the usage series were sampled."""
        name = name_with_usage(metric) if self.recorded else metric.name
        return self._narrowed(scope).series(name, labels=metric.labels)

    def select_cluster_allocation(self, scope: Scope) -> str:
        """Selects series that have this source's timestamps, and add up to all allocated GPUs."""
        if not self.rule_group:
            return self.select(scope, fleet.POOL_ALLOCATED)
        return self._narrowed(scope).series(GROUP_TOTAL, equal(GROUP_LABEL, self.rule_group))

    def _narrowed(self, scope: Scope) -> Scope:
        return scope.on_targets({name: equal(name, value) for name, value in self.labels.items()})


class _MarkerSeries(Struct, frozen=True, kw_only=True):
    """The series whose labels and timestamps show which sources exist, and when they had data."""

    chosen: list[QueriedSeries]
    group_totals: list[QueriedSeries]
    scraped: list[QueriedSeries]
    recorders: list[QueriedSeries]  # There is one for each Prometheus that recorded pools.

    def of_cluster(self, cluster: LabelValues) -> "_MarkerSeries":
        return _MarkerSeries(
            chosen=_with_labels(self.chosen, cluster),
            group_totals=_with_labels(self.group_totals, cluster),
            scraped=_with_labels(self.scraped, cluster),
            recorders=_with_labels(self.recorders, cluster),
        )


def find_sources(
    client: Client, scope: Scope, within: TimeRange, rule_group: str
) -> dict[str, list[LedgerSource]]:
    """Returns each cluster's sources, best first. `rule_group` records the report's gauges."""
    markers = _read_markers(client, scope, within, rule_group)
    label = scope.cluster_label
    names = {series.metric.get(label, "") for series in (*markers.chosen, *markers.scraped)}
    return {
        name: _sources_of({label: name}, markers.of_cluster({label: name}), rule_group)
        for name in sorted(names)
    }


def _read_markers(
    client: Client, scope: Scope, within: TimeRange, rule_group: str
) -> _MarkerSeries:
    wide = TimeRange(within.start - MARGIN, within.end + MARGIN)

    def samples_of(selector: str) -> list[QueriedSeries]:
        return query_over(client, lambda length: f"{selector}[{length}]", wide)

    def recorders_query(length: str) -> str:
        pools = scope.recorded(fleet.POOL_NODES)
        return f"group without (pool) (count_over_time({pools}[{length}]))"

    # A group records its total first, so reading the totals last finds one for each CHOSEN sample.
    chosen = samples_of(scope.series(CHOSEN))
    groups = among(GROUP_LABEL, sorted({POOLS_GROUP, rule_group}))
    return _MarkerSeries(
        chosen=chosen,
        scraped=samples_of(scope.replicas(fleet.LEDGER_SINCE)),
        recorders=query_over(client, recorders_query, wide) if chosen else [],
        group_totals=samples_of(scope.series(GROUP_TOTAL, groups)),
    )


def _sources_of(
    cluster: LabelValues, markers: _MarkerSeries, rule_group: str
) -> list[LedgerSource]:
    replicas = _replica_sources(cluster, markers.scraped)
    scrapes = [interval for replica in replicas for interval in replica.intervals]
    recorders = _distinct_labels(cluster, markers.recorders)
    # With no pool recorded, either the cluster has no GPUs or only some of the rules are loaded.
    if not recorders and not replicas:
        recorders = [cluster]
    recorded = [
        replace(source, intervals=without_stale_repeats(source.intervals, scrapes))
        for labels in recorders
        for source in _recorded_sources(labels, markers, rule_group)
    ]
    return [*sorted(recorded, key=lambda source: -len(source.intervals)), *replicas]


def _replica_sources(cluster: LabelValues, scraped: Sequence[QueriedSeries]) -> list[LedgerSource]:
    """As in the rules, the replica with the oldest ledger comes first."""

    def ledger_since(series: QueriedSeries) -> float:
        return float(series.values[0][1]) if series.values else 0

    return [
        LedgerSource(
            labels=labels,
            recorded=False,
            intervals=sample_intervals(sorted(_timestamps(scraped, labels))),
        )
        for labels in _distinct_labels(cluster, sorted(scraped, key=ledger_since))
    ]


def _recorded_sources(
    labels: LabelValues, markers: _MarkerSeries, rule_group: str
) -> list[LedgerSource]:
    """Returns one server's records from `rule_group`, and from when one group held all rules."""
    group_times = _timestamps(markers.group_totals, {**labels, GROUP_LABEL: rule_group})
    pools_times = _timestamps(markers.group_totals, {**labels, GROUP_LABEL: POOLS_GROUP})
    single_group_times = _timestamps(markers.chosen, labels) - pools_times
    # Both write the same series, so at an upgrade one's last interval ends at the other's first.
    intervals = sample_intervals(sorted(group_times | single_group_times))
    is_of_group = group_by(intervals, lambda interval: interval.start in group_times)
    return [
        LedgerSource(
            labels=labels, recorded=True, intervals=is_of_group[True], rule_group=rule_group
        ),
        LedgerSource(labels=labels, recorded=True, intervals=is_of_group[False]),
    ]


def _distinct_labels(cluster: LabelValues, found: Sequence[QueriedSeries]) -> list[LabelValues]:
    """Each result names every label that any series has, so none selects another's series."""
    names = sorted({name for series in found for name in series.metric} - {"__name__"})
    rows = dict.fromkeys(tuple(series.metric.get(name, "") for name in names) for series in found)
    return [{**cluster, **dict(zip(names, values, strict=True))} for values in rows]


def _with_labels(found: Iterable[QueriedSeries], labels: LabelValues) -> list[QueriedSeries]:
    return [
        series
        for series in found
        if all(series.metric.get(name, "") == value for name, value in labels.items())
    ]


def _timestamps(found: Iterable[QueriedSeries], labels: LabelValues) -> set[int]:
    return {round(at * SECOND) for series in _with_labels(found, labels) for at, _ in series.values}


def query_over(
    client: Client, query_for: Callable[[str], str], within: TimeRange
) -> list[QueriedSeries]:
    """Splits a query that is too large, so the result can repeat a series or a sample.

    `query_for` takes the length of the range as a PromQL duration.
    """
    try:
        return client.query(query_for(f"{within.length}ms"), within.end)
    except TooLargeError:
        if within.length < LONGEST_INTERVAL:
            raise
    halves = within.split_at([within.start + within.length // 2])
    return [series for half in halves for series in query_over(client, query_for, half)]


def while_recording(
    client: Client,
    scope: Scope,
    sources: Sequence[LedgerSource],
    dimensions: Sequence[str],
    within: TimeRange,
) -> list[LedgerSource]:
    """Keeps the samples that have all these dimensions. The others would read as nothing held."""
    if not dimensions:
        return list(sources)
    wide = TimeRange(within.start - LONGEST_INTERVAL, within.end)
    scope = scope.where({"dimension": among("dimension", dimensions)})

    def narrowed(source: LedgerSource) -> LedgerSource:
        selector = source.select(scope, attribution.DIMENSION_INFO)
        found = query_over(client, lambda length: f"{selector}[{length}]", wide)
        times = set.intersection(*(_timestamps(found, {"dimension": name}) for name in dimensions))
        return replace(source, intervals=[part for part in source.intervals if part.start in times])

    return [narrowed(source) for source in sources if source.intervals]


def recorded_dimensions(client: Client, scope: Scope, at: int) -> set[str]:
    """Looks at the day before that time."""
    marker = attribution.DIMENSION_INFO
    query = " or ".join(
        f"group by (dimension) (last_over_time({selector}[1d]))"
        for selector in (scope.recorded(marker), scope.replicas(marker))
    )
    return {series.metric.get("dimension", "") for series in client.query(query, at)}


def batches_to_read(
    sources: Sequence[LedgerSource], within: TimeRange
) -> Iterator[tuple[LedgerSource, SampleBatch]]:
    """Takes each moment from the first source that has it, so that no time is counted twice."""
    covered: list[TimeRange] = []
    for source in sources:
        for missing in uncovered(within, covered):
            for batch in batches_within(source.intervals, missing):
                covered.append(batch.covers)
                yield source, batch


def replica_labels(sources: Sequence[LedgerSource]) -> set[str]:
    """Returns the labels that differ between servers which recorded the same time."""
    recorded = [source for source in sources if source.recorded and source.intervals]
    if not recorded:
        return set()
    best, *others = recorded
    during = TimeRange(best.intervals[0].start, best.intervals[-1].end)
    return {
        name
        for other in others
        if sum(map(during.overlap, other.intervals)) > LONGEST_INTERVAL
        for name in best.labels
        if other.labels[name] != best.labels[name]
    }


def is_simulated(client: Client, scope: Scope, within: TimeRange) -> bool:
    def was_set(flag: str) -> bool:
        found = query_over(
            client, lambda length: f"max(max_over_time({flag}[{length}])) > 0", within
        )
        return bool(found)

    return was_set(scope.replicas(own.SIMULATED)) or was_set(scope.series(rollups.SIMULATED.name))


def has_any_ledger(client: Client, scope: Scope, at: int) -> bool:
    """Looks at the day before that time."""
    selectors = (scope.series(CHOSEN), scope.replicas(fleet.LEDGER_SINCE))
    query = " or ".join(f"count(last_over_time({selector}[1d]))" for selector in selectors)
    return bool(client.query(query, at))
