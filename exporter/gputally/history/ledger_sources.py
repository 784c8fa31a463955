"""The copies of a cluster's ledger that a server holds. Each moment is read from just one.

The recording rules make one copy, or one for each Prometheus of a pair that nothing deduplicates.
Each aggregator replica's own series are a copy too, and serve where the rules recorded nothing.

A recorded copy has the beats of the rule group that holds the report's gauges. History from rules
that had a single group has no GROUP_TOTAL, and there CHOSEN gives the beats.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.history.client import Client, Series, TooLargeError
from gputally.history.sample_intervals import (
    LONGEST_INTERVAL,
    MARGIN,
    Run,
    beats_of,
    runs_within,
    without_echoes,
)
from gputally.history.spans import SECOND, Span, uncovered
from gputally.metrics.catalogue import fleet, own
from gputally.metrics.metric import Metric
from gputally.model.grouping import group_by
from gputally.monitoring import rollups
from gputally.monitoring.queries import Queries, among, equal, recorded_name, selector
from gputally.monitoring.recording import CHOSEN, GROUP_LABEL, GROUP_TOTAL, POOLS_GROUP

Labels = Mapping[str, str]


class Copy(Struct, frozen=True):
    labels: Labels  # what tells it from the others
    recorded: bool
    beats: Sequence[Span]
    rule_group: str = ""  # empty where all the gauges share their timestamps

    def select(self, metric: Metric, *matchers: str) -> str:
        # A target's `namespace` label, say, gives way to the metric's own.
        mine = (equal(*pair) for pair in self.labels.items() if pair[0] not in metric.labels)
        return selector(recorded_name(metric) if self.recorded else metric.name, *mine, *matchers)

    def all_allocated(self) -> str:
        """Selects series that have this copy's beats, and add up to the cluster's allocation."""
        if not self.rule_group:
            return self.select(fleet.POOL_ALLOCATED)
        labels = {**self.labels, GROUP_LABEL: self.rule_group}
        return selector(GROUP_TOTAL, *(equal(*pair) for pair in labels.items()))


def find_copies(
    client: Client, q: Queries, span: Span, only: str, rule_group: str
) -> dict[str, list[Copy]]:
    """By cluster, best first. `only` is a matcher for clusters, or empty."""
    wide = Span(span.start - MARGIN, span.end + MARGIN)
    chosen = _read(client, selector(CHOSEN, only) + "[{range}]", wide)
    scraped = _read(client, q.replicas(fleet.LEDGER_SINCE, only) + "[{range}]", wide)
    pools = f"group without (pool) (count_over_time({q.fleet(fleet.POOL_NODES, only)}[{{range}}]))"
    recorders = _read(client, pools, wide) if chosen else []
    groups = among(GROUP_LABEL, sorted({POOLS_GROUP, rule_group}))
    totals = _read(client, selector(GROUP_TOTAL, only, groups) + "[{range}]", wide)
    by_cluster = [
        group_by(found, lambda each: each.metric.get(q.cluster, ""))
        for found in (chosen, totals, scraped, recorders)
    ]
    return {
        name: _copies({q.cluster: name}, rule_group, *(each[name] for each in by_cluster))
        for name in sorted({*by_cluster[0], *by_cluster[2]})
    }


def _copies(
    cluster: Labels,
    rule_group: str,
    chosen: list[Series],
    totals: list[Series],
    scraped: list[Series],
    recorders: list[Series],
) -> list[Copy]:
    # As in the rules, the replica with the oldest ledger comes first.
    oldest = sorted(scraped, key=lambda each: float(each.values[0][1]) if each.values else 0)
    raw = [
        Copy(labels, False, beats_of(sorted(_times(labels, scraped))))
        for labels in _identities(cluster, oldest)
    ]
    heard = [beat for copy in raw for beat in copy.beats]
    # With no pool recorded, either the cluster has no GPUs or only some of the rules are loaded.
    identities = _identities(cluster, recorders) or ([] if raw else [cluster])
    recorded = [
        copy for labels in identities for copy in _recorded(labels, rule_group, chosen, totals)
    ]
    recorded = [replace(each, beats=without_echoes(each.beats, heard)) for each in recorded]
    return [*sorted(recorded, key=lambda each: -len(each.beats)), *raw]


def _identities(cluster: Labels, found: Sequence[Series]) -> list[Labels]:
    """Each names every label that any has, so that none selects another's series."""
    names = sorted({name for each in found for name in each.metric} - {"__name__"})
    values = dict.fromkeys(tuple(each.metric.get(name, "") for name in names) for each in found)
    return [{**cluster, **dict(zip(names, each, strict=True))} for each in values]


def _recorded(
    labels: Labels, rule_group: str, chosen: Sequence[Series], totals: Sequence[Series]
) -> list[Copy]:
    """One server's records: from that rule group, and from when a single group held them all."""
    grouped = _times({**labels, GROUP_LABEL: rule_group}, totals)
    single = _times(labels, chosen) - _times({**labels, GROUP_LABEL: POOLS_GROUP}, totals)
    # Both write the same series, so the last beat of one must end where the other's first begins.
    beats = beats_of(sorted(grouped | single))
    return [
        Copy(labels, True, [beat for beat in beats if beat.start in grouped], rule_group),
        Copy(labels, True, [beat for beat in beats if beat.start not in grouped]),
    ]


def _times(labels: Labels, found: Iterable[Series]) -> set[int]:
    mine = (s for s in found if all(s.metric.get(k, "") == v for k, v in labels.items()))
    return {round(at * SECOND) for series in mine for at, _ in series.values}


def _read(client: Client, template: str, span: Span) -> list[Series]:
    """A series can come more than once, and so can a sample."""
    before, _, after = template.rpartition("{range}")
    try:
        return client.query(f"{before}{span.length}ms{after}", span.end)
    except TooLargeError:
        if span.length < LONGEST_INTERVAL:
            raise
    halves = span.cut([span.start + span.length // 2])
    return [series for half in halves for series in _read(client, template, half)]


def plan(copies: Sequence[Copy], span: Span) -> Iterator[tuple[Copy, Run]]:
    """Runs that never overlap. What they leave of the span is a gap."""
    covered: list[Span] = []
    for copy in copies:
        for hole in uncovered(span, covered):
            for run in runs_within(copy.beats, hole):
                covered.append(run.covers)
                yield copy, run


def twin_labels(copies: Sequence[Copy]) -> set[str]:
    """The labels in which recorded copies of the same moments differ."""
    recorded = [each for each in copies if each.recorded and each.beats]
    if not recorded:
        return set()
    best, *others = recorded
    during = Span(best.beats[0].start, best.beats[-1].end)
    twins = [e for e in others if sum(map(during.overlap, e.beats)) > LONGEST_INTERVAL]
    return {
        name for each in twins for name in best.labels if each.labels[name] != best.labels[name]
    }


def is_simulated(client: Client, q: Queries, span: Span, only: str) -> bool:
    flags = (q.replicas(own.SIMULATED, only), selector(rollups.SIMULATED.name, only))
    return any(_read(client, f"max(max_over_time({flag}[{{range}}])) > 0", span) for flag in flags)


def has_any_ledger(client: Client, q: Queries, at: int) -> bool:
    """In the day before that time."""
    pulses = (CHOSEN, q.replicas(fleet.LEDGER_SINCE))
    return bool(client.query(" or ".join(f"count(last_over_time({p}[1d]))" for p in pulses), at))
