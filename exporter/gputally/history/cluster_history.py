"""What a report has read of one cluster so far, and the gaps and warnings that follow from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gputally.history import figures
from gputally.history.integrals import Hours, Integrator, add_to
from gputally.history.ledger_sources import LedgerSource, batches_to_read, replica_labels
from gputally.history.report import Bucket, Gap, ReportRow, Timeline, Total
from gputally.history.request import Grouping, Request
from gputally.history.sample_intervals import LOOKBACK
from gputally.history.time_ranges import SECOND, TimeRange, merged, uncovered
from gputally.model.text import duration, join_names


class ClusterHistory:
    def __init__(self, name: str, request: Request) -> None:
        self.name = name
        self.covered: list[TimeRange] = []
        self._request = request
        self._hours: Hours = {}
        self._hours_by_bucket: defaultdict[TimeRange, Hours] = defaultdict(dict)
        self._time_without_rules = 0
        self._replica_labels: set[str] = set()

    def read(self, integrator: Integrator, sources: Sequence[LedgerSource], day: TimeRange) -> None:
        self._replica_labels |= replica_labels(sources)
        for source, batch in batches_to_read(sources, day):
            add_to(self._hours, integrator.rows(source, batch))
            self.covered.append(batch.covers)
            if not source.recorded:
                self._time_without_rules += batch.covers.length
        self.covered = merged(self.covered)
        if not self._request.timelines:
            return
        for bucket in self._request.period.buckets():
            if bucket.overlap(day):
                for source, batch in batches_to_read(sources, bucket.clipped_to(day)):
                    add_to(self._hours_by_bucket[bucket], integrator.states(source, batch))

    def rows(self) -> list[ReportRow]:
        return figures.rows_of(self.name, self._request.by, self._hours)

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
        for warning in figures.missing_series_warnings(self._request.by, self._hours):
            yield self._with_cluster(warning)

    def notes(self) -> Iterator[str]:
        if self.name in self._request.filters.get("cluster", ()) and not self.covered:
            yield self._with_cluster(
                "nothing was recorded. Check its name, and monitoring.cluster_label"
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
        if self._request.by is Grouping.QUEUE:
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
        states = (*figures.states_of(self._request.by), *found)
        hours = {str(state): figures.rounded(found.get(state, 0.0)) for state in states}
        return Bucket(
            since=period.local_time(within.start),
            until=period.local_time(within.end),
            coverage=coverage,
            gpu_hours=hours if coverage else None,
        )

    def _with_cluster(self, message: str) -> str:
        return f"cluster {self.name}: {message}" if self.name else message
