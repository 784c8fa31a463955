"""gputally itself: sources, data age and cycle time."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet, own
from gputally.metrics.metric import Metric
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import looks
from gputally.monitoring.dashboards.board import Board, PanelRow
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
from gputally.monitoring.dashboards.scope import Scope, Variable, chosen
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, selector
from gputally.monitoring.recording import CHOSEN

_ROWS = 200
_TARGET = (chosen("job", "job"), chosen("instance", "instance"))


def board(config: Config) -> Board:
    s = Scope(Queries(config.monitoring))
    jobs = s.q.replicas(own.BUILD_INFO, *s.matchers(()))
    instances = s.q.replicas(own.BUILD_INFO, *s.matchers(()), _TARGET[0])
    variables = [
        s.cluster_variable(),
        Variable("job", "Job", jobs, "job", "any"),
        Variable("instance", "Instance", instances, "instance", "any"),
    ]
    return Board(
        Uid.ITSELF,
        variables,
        [DashboardLink(Uid.FLEET), DashboardLink(Uid.HEALTH), DashboardLink(Uid.NODE)],
        [
            PanelRow("Can these numbers be trusted now?", _answer(s)),
            PanelRow("Exporters", _exporters(s)),
            PanelRow("Aggregators, each replica by itself", _aggregators(s)),
        ],
    )


def _replicas(s: Scope, metric: Metric) -> str:
    return s.q.replicas(metric, *s.matchers(()), *_TARGET)


def _each(s: Scope, metric: Metric, *labels: str) -> str:
    return s.by("max", _replicas(s, metric), "instance", *labels)


def _sources_down(s: Scope, *labels: str) -> str:
    every, up = (s.sum(s.rollup(each), *labels) for each in (rollups.SOURCES, rollups.SOURCES_UP))
    return f"{every} - {up}"


def _answer(s: Scope) -> list[Panel]:
    ledgers = s.count(_replicas(s, fleet.LEDGER_SINCE), "instance")
    return [
        stat("Nodes reporting", "GPU nodes whose exporter answers.", s.total(fleet.EXPORTER_UP)),
        stat(
            "Nodes not reporting",
            "GPU nodes whose exporter does not answer the aggregator.",
            s.sum(f"1 - {s.fleet(fleet.EXPORTER_UP)}"),
            alarm=looks.BAD,
            links=[DashboardLink(Uid.HEALTH)],
        ),
        stat(
            "Exporter sources down",
            "Over all exporters. What depends on one is absent.",
            _sources_down(s),
            alarm=looks.WARNING,
        ),
        stat(
            "Replicas with a ledger",
            "Aggregators that have read the cluster. The other dashboards read one of them.",
            s.zero_while(ledgers, _replicas(s, own.BUILD_INFO)),
            colour=looks.BAD,
            alarm=looks.GOOD,
        ),
        stat(
            "Oldest exporter data",
            "The age of the oldest figures that Prometheus has from a live exporter.",
            s.by("max", s.rollup(rollups.OLDEST_DATA)),
            looks.SECONDS,
        ),
        stat(
            "Slowest exporter cycle",
            "It should stay well below the exporter's --interval.",
            s.by("max", s.rollup(rollups.SLOWEST_CYCLE)),
            looks.SECONDS,
        ),
    ]


def _exporters(s: Scope) -> list[Panel]:
    def largest(rollup: rollups.Rollup) -> str:
        return s.by("max", s.rollup(rollup))

    return [
        graph(
            "Sources down",
            "Exporters on which each is not being read.",
            [Line(_sources_down(s, "source"), "{{source}}")],
            width=8,
        ),
        graph(
            "Exporter data age",
            "The oldest. It includes the time since Prometheus last scraped.",
            [Line(largest(rollups.OLDEST_DATA), "oldest")],
            looks.SECONDS,
            width=8,
        ),
        graph(
            "Exporter cycle time",
            own.CYCLE_DURATION.help,
            [
                Line(largest(rollups.SLOWEST_CYCLE), "slowest"),
                Line(largest(rollups.MEAN_CYCLE), "mean"),
            ],
            looks.SECONDS,
            width=8,
        ),
        table(
            "Where sources are down",
            f"At most {_ROWS} rows. The node's /api/v1/node says why.",
            ["node", "source"],
            [TableColumn("", s.top(_ROWS, s.rollup(rollups.SOURCES_DOWN)))],
            links={"node": TO_NODE},
            width=8,
        ),
        graph(
            "What cannot be measured or placed",
            "Containers whose use is unknown, and allocations that cannot be put on a card.",
            [
                Line(s.sum(s.rollup(rollups.UNMEASURED), "reason"), "unmeasured: {{reason}}"),
                Line(s.sum(s.rollup(rollups.UNRESOLVED), "reason"), "unresolved: {{reason}}"),
            ],
            width=8,
        ),
        table(
            "Exporter versions",
            "More than one is a rollout that has not finished.",
            ["version"],
            [TableColumn("Nodes", s.sum(s.rollup(rollups.VERSIONS), "version"))],
            width=8,
        ),
    ]


def _aggregators(s: Scope) -> list[Panel]:
    age = f"time() - {_each(s, own.SNAPSHOT_TIME)}"
    recorded = s.by("group", selector(CHOSEN, *s.matchers(()), *_TARGET), "instance")
    return [
        table(
            "Replicas",
            "The records come from the replica with the oldest ledger.",
            ["instance", "version"],
            [
                TableColumn("", _each(s, own.BUILD_INFO, "version")),
                TableColumn("Recorded", recorded, words=looks.YES_IS_GOOD),
                TableColumn("Ledger since", _each(s, fleet.LEDGER_SINCE), looks.MOMENT),
                TableColumn("Data", _each(s, own.SIMULATED), words=looks.SIMULATED),
            ],
            width=12,
        ),
        timeline(
            "Aggregator sources",
            "What depends on a source that is down is absent.",
            [Line(_each(s, own.SOURCE_UP, "source"), "{{instance}} {{source}}")],
            looks.UP,
        ),
        graph(
            "Aggregator data age",
            "Of the served figures, and of the view of nodes and pods, which is 0 while watched.",
            [
                Line(age, "{{instance}} figures"),
                Line(_each(s, fleet.VIEW_AGE), "{{instance}} cluster view"),
            ],
            looks.SECONDS,
            width=8,
        ),
        graph(
            "Aggregator cycle time",
            own.CYCLE_DURATION.help,
            [Line(_each(s, own.CYCLE_DURATION), "{{instance}}")],
            looks.SECONDS,
            width=8,
        ),
        table(
            "Malformed objects",
            "API objects that could not be read, and were skipped, since the replica started.",
            ["instance", "resource"],
            [TableColumn("Objects", _each(s, fleet.MALFORMED, "resource"))],
            width=8,
        ),
    ]
