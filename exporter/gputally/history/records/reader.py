"""Finds when series existed, from the same samples and with the same gaps as a report."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gputally.config.settings import Config
from gputally.history.building import Progress, require_ledger
from gputally.history.client import Client, QueriedSeries
from gputally.history.integrals import finite_number
from gputally.history.ledger_sources import (
    LedgerSource,
    batches_to_read,
    find_sources,
    is_simulated,
    query_over,
)
from gputally.history.period import Period
from gputally.history.report import Gap
from gputally.history.sample_intervals import LONGEST_INTERVAL, SampleBatch
from gputally.history.time_ranges import DAY, SECOND, TimeRange, merged, uncovered
from gputally.metrics.metric import Metric
from gputally.monitoring.queries import among
from gputally.monitoring.recording import WORKLOADS_GROUP
from gputally.monitoring.scope import Scope

RECORDS_VERSION = 1

# A longer list of names would make too long a URL, so all series are read then.
_MOST_NAMES = 40

Labels = Mapping[str, str]
Wanted = Mapping[str, Collection[str]]  # Each label maps to the exact values allowed.


class PeriodRead(Struct, frozen=True, kw_only=True):
    """The fields that an answer about a period starts with. They mean what they do in a report."""

    version: int = RECORDS_VERSION
    since: datetime
    until: datetime
    timezone: str
    simulated: bool
    coverage: dict[str, float]
    gaps: tuple[Gap, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return not (self.gaps or self.warnings)

    def about_period(self) -> dict[str, Any]:
        """Gives these fields alone, for an answer that is worked out from this one."""
        return {field: getattr(self, field) for field in PeriodRead.__struct_fields__}


class Batch(Struct, frozen=True):
    cluster: str
    source: LedgerSource
    samples: SampleBatch

    @property
    def sampled(self) -> TimeRange:
        """A query over this range finds one sample for each interval, whichever group wrote it."""
        intervals = self.samples.intervals
        return TimeRange(intervals[0].start - 1, intervals[-1].end - 1)

    def interval_at(self, time: int) -> TimeRange:
        intervals = self.samples.intervals
        return intervals[bisect_right(intervals, time, key=lambda interval: interval.start) - 1]

    def intervals_with(self, timestamps: Iterable[float]) -> list[TimeRange]:
        """Returns the time that samples with these timestamps, in seconds, stand for."""
        times = (round(at * SECOND) for at in timestamps)
        found = merged(self.interval_at(time) for time in times if time > self.sampled.start)
        return [part.clipped_to(self.samples.covers) for part in found]


class Span(Struct, frozen=True):
    """A time throughout which one series existed."""

    cluster: str
    labels: Labels
    during: TimeRange
    first_interval: TimeRange
    source: LedgerSource


class HistoryReader:
    def __init__(
        self, client: Client, config: Config, period: Period, clusters: Sequence[str] = ()
    ) -> None:
        self.period = period
        self.covered: defaultdict[str, list[TimeRange]] = defaultdict(list)
        self.simulated = False
        self._client = client
        self._all_clusters = Scope(config.monitoring)
        label = self._all_clusters.cluster_label
        named = {label: among(label, clusters)} if clusters else {}
        self._scope = self._all_clusters.on_targets(named)

    def batches(
        self, days: Sequence[TimeRange] | None = None, progress: Progress | None = None
    ) -> Iterator[Batch]:
        """Goes through the period, or those days of it, and notes what time is covered."""
        days = self.days() if days is None else days
        for done, day in enumerate(days):
            if progress:
                progress(done, len(days))
            found = find_sources(self._client, self._scope, day, WORKLOADS_GROUP)
            if found and not self.simulated:
                self.simulated = is_simulated(self._client, self._scope, day)
            for cluster, sources in found.items():
                for source, samples in batches_to_read(sources, day):
                    self.covered[cluster] = merged([*self.covered[cluster], samples.covers])
                    # A span keeps its source, which need not keep a day of intervals alive.
                    yield Batch(cluster, replace(source, intervals=()), samples)

    def days(self) -> list[TimeRange]:
        whole = self.period.time_range
        return whole.split_at(range(whole.start, whole.end, DAY))

    def spans(self, batch: Batch, metric: Metric, wanted: Wanted, key: str) -> Iterator[Span]:
        """Fetches samples only of series that came or went, which it asks for by their `key`."""
        intervals, covers = batch.samples.intervals, batch.samples.covers
        counts = self.over(batch.source, "count_over_time", metric, wanted, batch.sampled)
        throughout = [labels for labels, count in counts if count >= len(intervals)]
        for labels in throughout:
            yield Span(batch.cluster, labels, covers, intervals[0], batch.source)
        if len(throughout) == len(counts):
            return
        keys = {labels.get(key, "") for labels, count in counts if count < len(intervals)}
        known = {tuple(labels.values()) for labels in throughout}
        for series in self._samples(batch, metric, {**wanted, key: keys}):
            labels = _own_labels(series, metric)
            if tuple(labels.values()) in known or not _is_wanted(labels, wanted):
                continue
            for part in batch.intervals_with(at for at, _ in series.values):
                yield Span(batch.cluster, labels, part, batch.interval_at(part.start), batch.source)

    def times_at_zero(
        self, batch: Batch, metric: Metric, key: str, names: Collection[str]
    ) -> Iterator[tuple[str, TimeRange]]:
        """Finds when a gauge was 0, for each of these values of its only label."""
        lowest = self.over(batch.source, "min_over_time", metric, {key: names}, batch.sampled)
        if not (at_zero := {labels[key] for labels, value in lowest if value == 0}):
            return
        for series in self._samples(batch, metric, {key: at_zero}):
            times = (at for at, value in series.values if float(value) == 0)
            for part in batch.intervals_with(times):
                yield series.metric.get(key, ""), part

    def over(
        self, source: LedgerSource, function: str, metric: Metric, wanted: Wanted, within: TimeRange
    ) -> list[tuple[Labels, float]]:
        """Applies a function such as `max_over_time`. A range that is split repeats a series."""
        selector = source.select(self._narrowed(wanted), metric)
        found = query_over(self._client, lambda length: f"{function}({selector}[{length}])", within)
        pairs = ((_own_labels(series, metric), finite_number(series.value)) for series in found)
        return [(labels, value) for labels, value in pairs if _is_wanted(labels, wanted)]

    def highest(
        self,
        metrics: Sequence[Metric],
        wanted: Wanted,
        within: TimeRange,
        by: Sequence[str],
        from_exporters: bool = False,
    ) -> list[tuple[Labels, float]]:
        """Reads every source at once, since copies change no maximum. It adds `cluster`."""
        scope = self._narrowed(wanted)
        ways = (scope.exporter,) if from_exporters else (scope.recorded, scope.replicas)

        def query_for(length: str) -> str:
            return " or ".join(
                scope.aggregate("max", f"max_over_time({select(metric)}[{length}])", by=list(by))
                for metric in metrics
                for select in ways
            )

        return [
            (
                {"cluster": series.metric.get(scope.cluster_label, "")}
                | {name: series.metric.get(name, "") for name in by},
                finite_number(series.value),
            )
            for series in query_over(self._client, query_for, within)
        ]

    def days_with(self, metrics: Sequence[Metric], wanted: Wanted) -> list[TimeRange]:
        """Halves the period, so that a short job costs few queries however long the period is."""

        def among_days(days: list[TimeRange]) -> list[TimeRange]:
            wide = TimeRange(days[0].start - LONGEST_INTERVAL, days[-1].end + LONGEST_INTERVAL)
            if not self.highest(metrics, wanted, wide, by=()):
                return []
            middle = len(days) // 2
            return [*among_days(days[:middle]), *among_days(days[middle:])] if middle else days

        return among_days(self.days())

    def recorded_time(self, cluster: str, start: int, end: int) -> int:
        """Returns the milliseconds between those times that are not in a gap."""
        return sum(map(TimeRange(start, end).overlap, self.covered[cluster]))

    def require_ledger(self) -> None:
        require_ledger(self._client, self._all_clusters, self.period.time_range)

    def period_read(self) -> PeriodRead:
        if not any(self.covered.values()):
            self.require_ledger()
        whole, local = self.period.time_range, self.period.local_time
        clusters = sorted(self.covered) or [""]
        return PeriodRead(
            since=local(whole.start),
            until=local(whole.end),
            timezone=str(self.period.zone),
            simulated=self.simulated,
            coverage={
                name: self.recorded_time(name, whole.start, whole.end) / whole.length
                for name in clusters
            },
            gaps=tuple(
                Gap(name, local(gap.start), local(gap.end), gap.length / SECOND)
                for name in clusters
                for gap in uncovered(whole, self.covered[name])
            ),
            warnings=tuple(f"the server warns: {warning}" for warning in self._client.warnings),
        )

    def _samples(self, batch: Batch, metric: Metric, wanted: Wanted) -> list[QueriedSeries]:
        selector = batch.source.select(self._narrowed(wanted), metric)
        return query_over(self._client, lambda length: f"{selector}[{length}]", batch.sampled)

    def _narrowed(self, wanted: Wanted) -> Scope:
        lists = {label: sorted(values) for label, values in wanted.items()}
        return self._scope.where(
            {label: among(label, own) for label, own in lists.items() if len(own) <= _MOST_NAMES}
        )


def exactly(**labels: str) -> dict[str, tuple[str, ...]]:
    """Leaves out the labels that are empty, which then match anything."""
    return {label: (value,) for label, value in labels.items() if value}


def _is_wanted(labels: Labels, wanted: Wanted) -> bool:
    return all(labels[label] in values for label, values in wanted.items() if label in labels)


def _own_labels(series: QueriedSeries, metric: Metric) -> Labels:
    return {name: series.metric.get(name, "") for name in metric.labels}
