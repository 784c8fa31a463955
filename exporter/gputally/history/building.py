"""Builds a report, reading a day at a time.

For each day, `ledger_sources` finds the series that hold each cluster's ledger, `sample_intervals`
works out how long their samples stand for, and `integrals` has the server add those up. At the end,
`figures` turns the sums into rows and totals.
"""

import time
from collections.abc import Callable, Sequence

from msgspec import Struct

from gputally.config.prometheus import Prometheus, TenantPrometheus
from gputally.config.settings import Config
from gputally.history import figures
from gputally.history.client import Client
from gputally.history.cluster_history import ClusterHistory
from gputally.history.integrals import Integrator
from gputally.history.ledger_sources import (
    find_sources,
    has_any_ledger,
    is_simulated,
    recorded_dimensions,
    while_recording,
)
from gputally.history.measures import rule_group_for
from gputally.history.period import BadRequestError
from gputally.history.report import Report
from gputally.history.request import KEYS, Request
from gputally.history.time_ranges import DAY, SECOND, TimeRange
from gputally.model.errors import UserError
from gputally.model.text import join_names
from gputally.monitoring.queries import among
from gputally.monitoring.recording import POOLS_GROUP
from gputally.monitoring.scope import Scope

# It is given the days done and the days in all, and may raise to stop the report.
Progress = Callable[[int, int], None]


class History(Struct, frozen=True):
    clusters: Sequence[ClusterHistory]
    simulated: bool
    server_warnings: Sequence[str]


def build_report(
    settings: Prometheus, request: Request, config: Config, progress: Progress | None = None
) -> Report:
    """Blocks, and raises UserError. `config` gives the cluster label, selector and currency."""
    return report_of(read_history(settings, request, config, progress), request, config)


def read_history(
    settings: Prometheus, request: Request, config: Config, progress: Progress | None = None
) -> History:
    all_clusters, whole = Scope(config.monitoring), request.period.time_range
    named = request.filters.get("cluster", ())
    label = all_clusters.cluster_label
    scope = all_clusters.on_targets({label: among(label, named)} if named else {})
    days = whole.split_at(range(whole.start, whole.end, DAY))
    clusters = {name: ClusterHistory(name, request) for name in named}
    # Every aggregator that has the usage series lists `pool` among its dimensions.
    dimensions = () if request.grouping else request.attributions or ("pool",)
    simulated = False
    with Client(settings) as client:
        integrator = Integrator(client, scope, request, not isinstance(settings, TenantPrometheus))
        for done, day in enumerate(days):
            if progress:
                progress(done, len(days))
            found = find_sources(client, scope, day, rule_group_for(request))
            for name, sources in found.items():
                cluster = clusters.setdefault(name, ClusterHistory(name, request))
                usable = while_recording(client, scope, sources, dimensions, day)
                cluster.read(integrator, usable, day)
            if dimensions and any(clusters[name].coverage(day) < 1 for name in found):
                for name, sources in find_sources(client, scope, day, POOLS_GROUP).items():
                    clusters.setdefault(name, ClusterHistory(name, request)).saw_ledger(
                        sources, day
                    )
            simulated = simulated or (bool(found) and is_simulated(client, scope, day))
        if not any(cluster.covered for cluster in clusters.values()):
            require_ledger(client, all_clusters, whole)
            _require_dimensions(client, scope, request, config)
    if progress:
        progress(len(days), len(days))
    return History(
        # With no cluster found, one without a name shows the whole period as a gap.
        [clusters[name] for name in sorted(clusters)] or [ClusterHistory("", request)],
        simulated,
        list(client.warnings),
    )


def report_of(history: History, request: Request, config: Config) -> Report:
    whole, clusters = request.period.time_range, history.clusters
    rows = [row for cluster in clusters for row in cluster.rows()]
    totals = tuple(map(figures.with_rounding, figures.totals_of(request.grouping, rows)))
    return Report(
        since=request.period.local_time(whole.start),
        until=request.period.local_time(whole.end),
        timezone=str(request.period.zone),
        by=str(request.by),
        filters=dict(request.filters),
        currency=config.currency,
        simulated=history.simulated,
        coverage={cluster.name: cluster.coverage(whole) for cluster in clusters},
        gaps=tuple(gap for cluster in clusters for gap in cluster.gaps()),
        warnings=(
            *(f"the server warns: {warning}" for warning in history.server_warnings),
            *(warning for cluster in clusters for warning in cluster.warnings()),
        ),
        notes=tuple(note for cluster in clusters for note in cluster.notes()),
        rows=tuple(map(figures.with_rounding, rows)),
        totals=totals,
        timelines=tuple(line for cluster in clusters for line in cluster.timelines(totals)),
        unattributed=tuple(work for cluster in clusters for work in cluster.unattributed()),
    )


def _require_dimensions(client: Client, scope: Scope, request: Request, config: Config) -> None:
    """Tells a misspelt dimension from one that was not recorded in the period."""
    if not request.attributions:
        return
    known = {*KEYS, *(dimension.name for dimension in config.attribution)}
    for at in (request.period.time_range.end, int(time.time() * SECOND)):
        known |= recorded_dimensions(client, scope, at)
    for name in request.attributions:
        if name not in known:
            raise BadRequestError(
                f"there is no dimension {name}, in the history or under `attribution` in the"
                f" configuration. There are {join_names(sorted(known), most=20)}"
            )


def require_ledger(client: Client, scope: Scope, whole: TimeRange) -> None:
    """Tells a period inside an outage from a server that has never heard of gputally."""
    if client.warnings or any(
        has_any_ledger(client, scope, at) for at in (whole.end, int(time.time() * SECOND))
    ):
        return
    job = scope.settings.aggregator_selector
    raise UserError(
        f"{client.url} has no gputally ledger, for that period or for now: neither the recording"
        f" rules' series nor an aggregator's with {{{job}}}. Have it"
        " scrape the aggregator and load the rules from `gputally generate alerts --out DIR`. If it"
        " does, check the tenant, and monitoring.aggregator_selector in the configuration file"
    )
