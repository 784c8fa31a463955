"""Builds a report, a day at a time."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from gputally.config.prometheus import Prometheus
from gputally.config.settings import Config
from gputally.history import figures
from gputally.history.client import Client
from gputally.history.integrals import RULE_GROUPS, Hours, Integrator, add_to, one_of
from gputally.history.ledger_sources import (
    Copy,
    find_copies,
    has_any_ledger,
    is_simulated,
    plan,
    twin_labels,
)
from gputally.history.report import Bucket, Gap, Report, Timeline, Total
from gputally.history.request import Grouping, Request
from gputally.history.sample_intervals import LOOKBACK
from gputally.history.spans import DAY, SECOND, Span, merged, uncovered
from gputally.model.errors import UserError
from gputally.model.text import duration, join_names
from gputally.monitoring.queries import Queries

Progress = Callable[[int, int], None]  # pieces done, and pieces in all. It may raise, to stop


def build_report(
    settings: Prometheus, request: Request, config: Config, progress: Progress | None = None
) -> Report:
    """Blocks, and raises UserError. `config` gives the cluster label, selector and currency."""
    q, whole = Queries(config.monitoring), request.period.span
    named = request.filters.get("cluster", ())
    only = one_of(q.cluster, named)
    pieces = whole.cut(range(whole.start, whole.end, DAY))
    tallies = {name: _Tally(name, request) for name in named}
    simulated = False
    with Client(settings) as client:
        integrator = Integrator(client, request)
        for done, piece in enumerate(pieces):
            if progress:
                progress(done, len(pieces))
            found = find_copies(client, q, piece, only, RULE_GROUPS[request.by])
            for name, copies in found.items():
                tallies.setdefault(name, _Tally(name, request)).add(integrator, copies, piece)
            simulated = simulated or (bool(found) and is_simulated(client, q, piece, only))
        if not any(each.covered for each in tallies.values()):
            _require_ledger(client, q, whole)
    if progress:
        progress(len(pieces), len(pieces))
    # A cluster that was heard only just outside the period still has a gap to show.
    clusters = [tallies[name] for name in sorted(tallies)] or [_Tally("", request)]
    rows = [row for each in clusters for row in figures.rows_of(each.name, request.by, each.hours)]
    totals = tuple(figures.totals_of(rows))
    return Report(
        since=request.period.moment(whole.start),
        until=request.period.moment(whole.end),
        timezone=str(request.period.zone),
        by=request.by,
        filters=dict(request.filters),
        currency=config.currency,
        simulated=simulated,
        coverage={each.name: each.coverage(whole) for each in clusters},
        gaps=tuple(gap for each in clusters for gap in each.gaps()),
        warnings=(
            *(f"the server warns: {each}" for each in client.warnings),
            *(warning for each in clusters for warning in each.warnings()),
        ),
        notes=tuple(note for each in clusters for note in each.notes()),
        rows=tuple(rows),
        totals=totals,
        timelines=tuple(line for each in clusters for line in each.timelines(totals)),
    )


def _require_ledger(client: Client, q: Queries, whole: Span) -> None:
    """Tells a period inside an outage from a server that has never heard of gputally."""
    if client.warnings or any(
        has_any_ledger(client, q, at) for at in (whole.end, int(time.time() * SECOND))
    ):
        return
    raise UserError(
        f"{client.url} has no gputally ledger, for that period or for now: neither the recording"
        f" rules' series nor an aggregator's with {{{q.settings.aggregator_selector}}}. Have it"
        " scrape the aggregator and load the rules from `gputally generate alerts --out DIR`. If it"
        " does, check the tenant, and monitoring.aggregator_selector in the configuration file"
    )


class _Tally:
    """What has been read of one cluster."""

    def __init__(self, name: str, request: Request) -> None:
        self.name = name
        self.covered: list[Span] = []
        self.hours: Hours = {}
        self._request = request
        self._buckets: defaultdict[Span, Hours] = defaultdict(dict)
        self._unrecorded = 0
        self._twin_labels: set[str] = set()

    def add(self, integrator: Integrator, copies: Sequence[Copy], piece: Span) -> None:
        self._twin_labels |= twin_labels(copies)
        for copy, run in plan(copies, piece):
            add_to(self.hours, integrator.rows(copy, run))
            self.covered.append(run.covers)
            self._unrecorded += 0 if copy.recorded else run.covers.length
        self.covered = merged(self.covered)
        for bucket in self._request.period.buckets() if self._request.timelines else ():
            if bucket.overlap(piece):
                part = Span(max(bucket.start, piece.start), min(bucket.end, piece.end))
                for copy, run in plan(copies, part):
                    add_to(self._buckets[bucket], integrator.states(copy, run))

    def coverage(self, span: Span) -> float:
        return sum(map(span.overlap, self.covered)) / span.length

    def gaps(self) -> Iterator[Gap]:
        period = self._request.period
        for gap in uncovered(period.span, self.covered):
            ends = period.moment(gap.start), period.moment(gap.end)
            yield Gap(self.name, *ends, gap.length / SECOND)

    def warnings(self) -> Iterator[str]:
        return map(self._placed, figures.doubts(self._request.by, self.hours))

    def notes(self) -> Iterator[str]:
        if self.name in self._request.filters.get("cluster", ()) and not self.covered:
            yield self._placed("nothing was recorded. Check its name, and monitoring.cluster_label")
        if self._twin_labels:
            yield self._placed(
                f"series that differ in {join_names(sorted(self._twin_labels))}"
                " were taken as copies,"
                " and only one was counted. If they are different clusters, set"
                " monitoring.cluster_label in the configuration file"
            )
        # Rules always start a little after the first scrape.
        if self._unrecorded > min(LOOKBACK, sum(each.length for each in self.covered) / 2):
            yield self._placed(
                f"{duration(self._unrecorded / SECOND)} had no recording rules, and came from one"
                " aggregator replica at a time. `gputally generate alerts` writes the rules"
            )

    def timelines(self, totals: Sequence[Total]) -> Iterator[Timeline]:
        if not self._request.timelines:
            return
        schedulers = [each.scheduler for each in totals if each.cluster == self.name]
        for scheduler in schedulers if self._request.by is Grouping.QUEUE else [None]:
            buckets = (self._bucket(each, scheduler) for each in self._request.period.buckets())
            yield Timeline(self.name, scheduler, tuple(buckets))

    def _bucket(self, span: Span, scheduler: str | None) -> Bucket:
        period, coverage = self._request.period, self.coverage(span)
        key = () if scheduler is None else (scheduler,)
        found = {state: n for (of, _, state), n in self._buckets[span].items() if of == key}
        states = (*figures.states_of(self._request.by), *found)
        hours = {str(state): figures.tidy(found.get(state, 0.0)) for state in states}
        ends = period.moment(span.start), period.moment(span.end)
        return Bucket(*ends, coverage, hours if coverage else None)

    def _placed(self, message: str) -> str:
        return f"cluster {self.name}: {message}" if self.name else message
