"""Builds a report, reading a day at a time.

For each day, `ledger_sources` finds the series that hold each cluster's ledger, `sample_intervals`
works out how long their samples stand for, and `integrals` has the server add those up. At the end,
`figures` turns the sums into rows and totals.
"""

import time
from collections.abc import Callable, Sequence

from gputally.config.prometheus import Prometheus
from gputally.config.settings import Config
from gputally.history import figures
from gputally.history.client import Client
from gputally.history.cluster_history import ClusterHistory
from gputally.history.integrals import RULE_GROUPS, Integrator
from gputally.history.ledger_sources import find_sources, has_any_ledger, is_simulated
from gputally.history.report import Report
from gputally.history.request import Request
from gputally.history.time_ranges import DAY, SECOND, TimeRange
from gputally.model.errors import UserError
from gputally.monitoring.queries import among
from gputally.monitoring.scope import Scope

# It is given the days done and the days in all, and may raise to stop the report.
Progress = Callable[[int, int], None]


def build_report(
    settings: Prometheus, request: Request, config: Config, progress: Progress | None = None
) -> Report:
    """Blocks, and raises UserError. `config` gives the cluster label, selector and currency."""
    all_clusters, whole = Scope(config.monitoring), request.period.time_range
    named = request.filters.get("cluster", ())
    label = all_clusters.cluster_label
    scope = all_clusters.on_targets({label: among(label, named)} if named else {})
    days = whole.split_at(range(whole.start, whole.end, DAY))
    clusters = {name: ClusterHistory(name, request) for name in named}
    simulated = False
    with Client(settings) as client:
        integrator = Integrator(client, scope, request)
        for done, day in enumerate(days):
            if progress:
                progress(done, len(days))
            found = find_sources(client, scope, day, RULE_GROUPS[request.by])
            for name, sources in found.items():
                cluster = clusters.setdefault(name, ClusterHistory(name, request))
                cluster.read(integrator, sources, day)
            simulated = simulated or (bool(found) and is_simulated(client, scope, day))
        if not any(cluster.covered for cluster in clusters.values()):
            _require_ledger(client, all_clusters, whole)
    if progress:
        progress(len(days), len(days))
    return _report(
        request,
        # With no cluster found, one without a name shows the whole period as a gap.
        [clusters[name] for name in sorted(clusters)] or [ClusterHistory("", request)],
        currency=config.currency,
        simulated=simulated,
        server_warnings=list(client.warnings),
    )


def _report(
    request: Request,
    clusters: Sequence[ClusterHistory],
    *,
    currency: str,
    simulated: bool,
    server_warnings: Sequence[str],
) -> Report:
    whole = request.period.time_range
    rows = [row for cluster in clusters for row in cluster.rows()]
    totals = tuple(figures.totals_of(rows))
    return Report(
        since=request.period.local_time(whole.start),
        until=request.period.local_time(whole.end),
        timezone=str(request.period.zone),
        by=request.by,
        filters=dict(request.filters),
        currency=currency,
        simulated=simulated,
        coverage={cluster.name: cluster.coverage(whole) for cluster in clusters},
        gaps=tuple(gap for cluster in clusters for gap in cluster.gaps()),
        warnings=(
            *(f"the server warns: {warning}" for warning in server_warnings),
            *(warning for cluster in clusters for warning in cluster.warnings()),
        ),
        notes=tuple(note for cluster in clusters for note in cluster.notes()),
        rows=tuple(rows),
        totals=totals,
        timelines=tuple(line for cluster in clusters for line in cluster.timelines(totals)),
    )


def _require_ledger(client: Client, scope: Scope, whole: TimeRange) -> None:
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
