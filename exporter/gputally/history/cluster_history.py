"""What a report has read of one cluster so far, and the gaps and warnings that follow from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gputally.history import figures
from gputally.history.integrals import Hours, Integrator, add_to
from gputally.history.ledger_sources import LedgerSource, batches_to_read, replica_labels
from gputally.history.measures import Measure, metrics_for
from gputally.history.report import Bucket, Gap, ReportRow, Timeline, Total, Unattributed
from gputally.history.request import Grouping, Request
from gputally.history.sample_intervals import LOOKBACK
from gputally.history.time_ranges import SECOND, TimeRange, merged, uncovered
from gputally.history.unattributed import UnattributedWork
from gputally.model.text import duration, join_names
from gputally.model.usage import OTHER


class ClusterHistory:
    def __init__(self, name: str, request: Request) -> None:
        self.name = name
        self.covered: list[TimeRange] = []
        self._request = request
        self.hours: Hours = {}
        self.pool_totals: Hours = {}  # Only a statement reads these.
        self._unattributed = UnattributedWork(request)
        self._had_ledger: list[TimeRange] = []
        self._hours_by_bucket: defaultdict[TimeRange, Hours] = defaultdict(dict)
        self._time_without_rules = 0
        self._replica_labels: set[str] = set()
        self._merged_dimensions: set[str] = set()

    def read(self, integrator: Integrator, sources: Sequence[LedgerSource], day: TimeRange) -> None:
        self._replica_labels |= replica_labels(sources)
        integrator.take_merged()  # It may hold what the timelines of another cluster met.
        for source, batch in batches_to_read(sources, day):
            hours = integrator.rows(source, batch)
            add_to(self.hours, hours)
            self._unattributed.read(integrator, source, batch, hours)
            if self._request.for_statement:
                add_to(self.pool_totals, integrator.pool_totals(source, batch))
            self.covered.append(batch.covers)
            if not source.recorded:
                self._time_without_rules += batch.covers.length
        self.covered = merged(self.covered)
        self._merged_dimensions |= integrator.take_merged()
        if not self._request.timelines:
            return
        for bucket in self._request.period.buckets():
            if bucket.overlap(day):
                for source, batch in batches_to_read(sources, bucket.clipped_to(day)):
                    add_to(self._hours_by_bucket[bucket], integrator.states(source, batch))

    def saw_ledger(self, sources: Sequence[LedgerSource], day: TimeRange) -> None:
        """Tells an outage from a time when there was a ledger, but not these dimensions."""
        parts = (batch.covers for _, batch in batches_to_read(sources, day))
        self._had_ledger = merged([*self._had_ledger, *parts])

    def rows(self) -> list[ReportRow]:
        """They are not rounded yet."""
        return figures.rows_of(self.name, self._request, self.hours)

    def unattributed(self) -> Iterator[Unattributed]:
        return self._unattributed.summaries(self.name)

    @property
    def has_ledger(self) -> bool:
        return bool(self.covered or self._had_ledger)

    def coverage(self, within: TimeRange) -> float:
        return sum(map(within.overlap, self.covered)) / within.length

    def gaps(self) -> Iterator[Gap]:
        period = self._request.period
        for gap in uncovered(period.time_range, self.covered):
            yield Gap(
                cluster=self.name,
                since=period.local_time(gap.start),
                until=period.local_time(gap.end),
                seconds=gap.length / SECOND,
            )

    def warnings(self) -> Iterator[str]:
        for warning in figures.missing_series_warnings(self._request, self.hours):
            yield self._with_cluster(warning)
        for name in sorted(self._merged_dimensions):
            yield self._with_cluster(
                f"{name} had more values than the limit, and the rest are summed under {OTHER}, so"
                " a value's own figures may be too low. Raise its `max_values` under `attribution`"
            )
        # Two rule groups never stop and start at quite the same moments.
        parts = [part for whole in self._had_ledger for part in uncovered(whole, self.covered)]
        if parts := [part for part in parts if part.length > LOOKBACK or not self.covered]:
            period = self._request.period
            since, until = (period.local_time(at) for at in (parts[0].start, parts[-1].end))
            missing = join_names(self._request.attributions) or "this split"
            yield self._with_cluster(
                f"history has pools but not {missing} for"
                f" {duration(sum(part.length for part in parts) / SECOND)} between"
                f" {since:%Y-%m-%d %H:%M} and {until:%Y-%m-%d %H:%M}, so that time is a gap."
                " A dimension is recorded only once the aggregator has it, and never for the past"
            )

    def notes(self) -> Iterator[str]:
        if self.name in self._request.filters.get("cluster", ()) and not self.has_ledger:
            yield self._with_cluster(
                "nothing was recorded. Check its name, and monitoring.cluster_label"
            )
        if self.hours and Measure.BUSY not in metrics_for(self._request):
            yield self._with_cluster(
                "busy hours and energy are not recorded for a part of a workload. A report by"
                " workload alone has them"
            )
        if self._replica_labels:
            yield self._with_cluster(
                f"series that differ in {join_names(sorted(self._replica_labels))} were taken as"
                " copies, and only one was counted. If they are different clusters, set"
                " monitoring.cluster_label in the configuration file"
            )
        # Rules always start a little after the first scrape, which is not worth a note.
        time_covered = sum(part.length for part in self.covered)
        if self._time_without_rules > min(LOOKBACK, time_covered / 2):
            yield self._with_cluster(
                f"{duration(self._time_without_rules / SECOND)} had no recording rules, and came"
                " from one aggregator replica at a time. `gputally generate alerts` writes the"
                " rules"
            )

    def timelines(self, totals: Sequence[Total]) -> Iterator[Timeline]:
        if not self._request.timelines:
            return
        schedulers: list[str | None] = [None]
        if self._request.grouping is Grouping.QUEUE:
            schedulers = [total.scheduler for total in totals if total.cluster == self.name]
        for scheduler in schedulers:
            buckets = (self._bucket(part, scheduler) for part in self._request.period.buckets())
            yield Timeline(self.name, scheduler, tuple(buckets))

    def _bucket(self, within: TimeRange, scheduler: str | None) -> Bucket:
        period, coverage = self._request.period, self.coverage(within)
        wanted_key = () if scheduler is None else (scheduler,)
        found = {
            state: amount
            for (key, _, state), amount in self._hours_by_bucket[within].items()
            if key == wanted_key
        }
        states = (*figures.states_of(self._request.grouping), *found)
        hours = {str(state): figures.rounded(found.get(state, 0.0)) for state in states}
        return Bucket(
            since=period.local_time(within.start),
            until=period.local_time(within.end),
            coverage=coverage,
            gpu_hours=hours if coverage else None,
        )

    def _with_cluster(self, message: str) -> str:
        return f"cluster {self.name}: {message}" if self.name else message
