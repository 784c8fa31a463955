"""The dashboard on gputally itself: its sources, the age of its data and its cycle time."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet, own
from gputally.metrics.metric import Metric
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import TO_NODE, DashboardLink
from gputally.monitoring.dashboards.panels import (
    Line,
    Panel,
    TableColumn,
    graph,
    stat,
    table,
    timeline,
)
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.recording import CHOSEN

_MAX_ROWS = 200


def dashboard(config: Config) -> Dashboard:
    scope = DashboardScope.of_cluster(config.monitoring)
    jobs = scope.replicas(own.BUILD_INFO)
    instances = scope.with_target_variables("job").replicas(own.BUILD_INFO)
    variables = [
        scope.cluster_variable(),
        Variable("job", "Job", jobs, label="job", choice="any"),
        Variable("instance", "Instance", instances, label="instance", choice="any"),
    ]
    return Dashboard(
        Uid.ITSELF,
        variables,
        [DashboardLink(Uid.FLEET), DashboardLink(Uid.HEALTH), DashboardLink(Uid.NODE)],
        [
            PanelRow("Can these numbers be trusted now?", _summary(scope)),
            PanelRow("Exporters", _exporters(scope)),
            PanelRow("Aggregators, each replica by itself", _aggregators(scope)),
        ],
    )


def _chosen_targets(scope: DashboardScope) -> DashboardScope:
    return scope.with_target_variables("job", "instance")


def _per_replica(scope: DashboardScope, metric: Metric, *labels: str) -> str:
    return scope.aggregate("max", _chosen_targets(scope).replicas(metric), by=["instance", *labels])


def _sources_down(scope: DashboardScope, *labels: str) -> str:
    every, up = (
        scope.sum(scope.rollup(rollup), by=labels)
        for rollup in (rollups.SOURCES, rollups.SOURCES_UP)
    )
    return f"{every} - {up}"


def _summary(scope: DashboardScope) -> list[Panel]:
    ledgers = scope.count(
        _chosen_targets(scope).replicas(fleet.LEDGER_SINCE), distinct=["instance"]
    )
    return [
        stat(
            "Nodes reporting", "GPU nodes whose exporter answers.", scope.total(fleet.EXPORTER_UP)
        ),
        stat(
            "Nodes not reporting",
            "GPU nodes whose exporter does not answer the aggregator.",
            scope.sum(f"1 - {scope.recorded(fleet.EXPORTER_UP)}"),
            alarm=styles.BAD,
            links=[DashboardLink(Uid.HEALTH)],
        ),
        stat(
            "Exporter sources down",
            "Over all exporters. What depends on one is absent.",
            _sources_down(scope),
            alarm=styles.WARNING,
        ),
        stat(
            "Replicas with a ledger",
            "Aggregators that have read the cluster. The other dashboards read one of them.",
            scope.zero_while(ledgers, _chosen_targets(scope).replicas(own.BUILD_INFO)),
            colour=styles.BAD,
            alarm=styles.GOOD,
        ),
        stat(
            "Oldest exporter data",
            "The age of the oldest figures that Prometheus has from a live exporter.",
            scope.aggregate("max", scope.rollup(rollups.OLDEST_DATA)),
            styles.SECONDS,
        ),
        stat(
            "Slowest exporter cycle",
            "It should stay well below the exporter's --interval.",
            scope.aggregate("max", scope.rollup(rollups.SLOWEST_CYCLE)),
            styles.SECONDS,
        ),
    ]


def _exporters(scope: DashboardScope) -> list[Panel]:
    def largest(rollup: rollups.Rollup) -> str:
        return scope.aggregate("max", scope.rollup(rollup))

    return [
        graph(
            "Sources down",
            "Exporters on which each is not being read.",
            [Line(_sources_down(scope, "source"), "{{source}}")],
            width=8,
        ),
        graph(
            "Exporter data age",
            "The oldest. It includes the time since Prometheus last scraped.",
            [Line(largest(rollups.OLDEST_DATA), "oldest")],
            styles.SECONDS,
            width=8,
        ),
        graph(
            "Exporter cycle time",
            own.CYCLE_DURATION.help,
            [
                Line(largest(rollups.SLOWEST_CYCLE), "slowest"),
                Line(largest(rollups.MEAN_CYCLE), "mean"),
            ],
            styles.SECONDS,
            width=8,
        ),
        table(
            "Where sources are down",
            f"At most {_MAX_ROWS} rows. The node's /api/v1/node says why.",
            ["node", "source"],
            [TableColumn("", scope.top(_MAX_ROWS, scope.rollup(rollups.SOURCES_DOWN)))],
            links={"node": TO_NODE},
            width=8,
        ),
        graph(
            "What cannot be measured or placed",
            "Containers whose use is unknown, and allocations that cannot be put on a card.",
            [
                Line(
                    scope.sum(scope.rollup(rollups.UNMEASURED), by=["reason"]),
                    "unmeasured: {{reason}}",
                ),
                Line(
                    scope.sum(scope.rollup(rollups.UNRESOLVED), by=["reason"]),
                    "unresolved: {{reason}}",
                ),
            ],
            width=8,
        ),
        table(
            "Exporter versions",
            "More than one is a rollout that has not finished.",
            ["version"],
            [TableColumn("Nodes", scope.sum(scope.rollup(rollups.VERSIONS), by=["version"]))],
            width=8,
        ),
    ]


def _aggregators(scope: DashboardScope) -> list[Panel]:
    age = f"time() - {_per_replica(scope, own.SNAPSHOT_TIME)}"
    recorded = scope.aggregate("group", _chosen_targets(scope).series(CHOSEN), by=["instance"])
    return [
        table(
            "Replicas",
            "The records come from the replica with the oldest ledger.",
            ["instance", "version"],
            [
                TableColumn("", _per_replica(scope, own.BUILD_INFO, "version")),
                TableColumn("Recorded", recorded, value_names=styles.YES_IS_GOOD),
                TableColumn(
                    "Ledger since", _per_replica(scope, fleet.LEDGER_SINCE), styles.TIMESTAMP
                ),
                TableColumn(
                    "Data", _per_replica(scope, own.SIMULATED), value_names=styles.SIMULATED
                ),
            ],
            width=12,
        ),
        timeline(
            "Aggregator sources",
            "What depends on a source that is down is absent.",
            [Line(_per_replica(scope, own.SOURCE_UP, "source"), "{{instance}} {{source}}")],
            styles.UP,
        ),
        graph(
            "Aggregator data age",
            "Of the served figures, and of the view of nodes and pods, which is 0 while watched.",
            [
                Line(age, "{{instance}} figures"),
                Line(_per_replica(scope, fleet.VIEW_AGE), "{{instance}} cluster view"),
            ],
            styles.SECONDS,
            width=8,
        ),
        graph(
            "Aggregator cycle time",
            own.CYCLE_DURATION.help,
            [Line(_per_replica(scope, own.CYCLE_DURATION), "{{instance}}")],
            styles.SECONDS,
            width=8,
        ),
        table(
            "Malformed objects",
            "API objects that could not be read, and were skipped, since the replica started.",
            ["instance", "resource"],
            [TableColumn("Objects", _per_replica(scope, fleet.MALFORMED, "resource"))],
            width=8,
        ),
    ]
