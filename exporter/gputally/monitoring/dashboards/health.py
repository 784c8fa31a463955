"""The Health dashboard shows what is broken, and which workloads it affects."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet
from gputally.metrics.catalogue.cards import CARD
from gputally.metrics.metric import Metric
from gputally.model.fleet import State
from gputally.model.health import Verdict
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import (
    TO_CARD,
    TO_NODE,
    TO_POOL,
    TO_QUEUE,
    TO_WORKLOAD,
    WORKLOAD,
    DashboardLink,
)
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import equal

_MAX_ROWS, _MAX_LINES = 500, 20
_AT_MOST = f"At most {_MAX_ROWS} rows."


def dashboard(config: Config) -> Dashboard:
    cluster = DashboardScope.of_cluster(config.monitoring)
    pools = cluster.with_variables("pool")
    scope = pools.with_variables("node")
    variables = [
        scope.cluster_variable(),
        Variable("pool", "Pool", cluster.recorded(fleet.POOL_NODES), label="pool", choice="any"),
        Variable("node", "Node", pools.recorded(fleet.NODE_INFO), label="node", choice="any"),
    ]
    return Dashboard(
        Uid.HEALTH,
        variables,
        [
            DashboardLink(Uid.FLEET, keep=("pool",)),
            DashboardLink(Uid.NODE),
            DashboardLink(Uid.ITSELF),
        ],
        [
            PanelRow("What is broken, and whom does it hurt?", _summary(scope)),
            PanelRow("Nodes", _nodes(scope)),
            PanelRow("Whole pools over time, whichever nodes are chosen", _trends(pools)),
            PanelRow("Suspicions, in the whole cluster", _suspicions(cluster)),
        ],
    )


def _on_chosen_nodes(scope: DashboardScope, metric: Metric) -> str:
    """Applies the pool variable to series that name a node but not its pool."""
    return scope.matching(scope.recorded(metric), scope.recorded(fleet.NODE_INFO), on=["node"])


def _summary(scope: DashboardScope) -> list[Panel]:
    answering = _on_chosen_nodes(scope, fleet.EXPORTER_UP)
    driver_down = scope.rollup(rollups.SOURCES_DOWN, equal("source", "nvml"))
    reporting = (
        f"({scope.join(answering, 'unless', driver_down, on=['node'])}) or 0 * ({answering})"
    )
    hurt = _on_chosen_nodes(scope, fleet.INCIDENT_GPUS)

    def fault_count(title: str, description: str, expr: str, colour: str = styles.BAD) -> Panel:
        return stat(title, description, scope.zero_while(expr, f"({reporting}) == 1"), alarm=colour)

    def with_verdict(verdict: Verdict) -> str:
        return scope.count(
            scope.recorded(fleet.INCIDENT_INFO, equal("verdict", verdict)), distinct=CARD
        )

    return [
        fault_count("Failed cards", "Cards that cannot be used.", with_verdict(Verdict.FAILED)),
        fault_count(
            "Degraded cards",
            "Cards that work, with a finding against them.",
            with_verdict(Verdict.DEGRADED),
            styles.WARNING,
        ),
        fault_count(
            "Pods hurt",
            "Pods that those cards hurt.",
            scope.count(_on_chosen_nodes(scope, fleet.INCIDENT_POD), distinct=["namespace", "pod"]),
        ),
        fault_count(
            "Workloads hurt", "The workloads of those pods.", scope.count(hurt, distinct=WORKLOAD)
        ),
        fault_count(
            "GPUs at stake",
            "All the cards of those workloads, each workload counted once.",
            scope.sum(scope.aggregate("max", hurt, by=WORKLOAD)),
        ),
        stat(
            "Nodes not reporting",
            "No exporter or no driver answers there, so a broken card may be missing.",
            scope.sum(f"1 - ({reporting})"),
            alarm=styles.BAD,
        ),
        table(
            "Cards in trouble",
            f"What is wrong, whose fault it is, and what to do. {_AT_MOST}",
            ["pool", "node", "gpu", "verdict", "reason", "fault", "action", "uuid"],
            [TableColumn("", scope.top(_MAX_ROWS, _failed_first(scope)))],
            links={"pool": TO_POOL, "node": TO_NODE, "gpu": TO_CARD},
            sort="verdict",
        ),
        table(
            "Whom they hurt",
            f"A row for each card, workload and queue, so the cards do not add up. {_AT_MOST}",
            [*WORKLOAD, "scheduler", "queue", "node", "gpu", "reason"],
            [TableColumn("Workload's GPUs", scope.top(_MAX_ROWS, hurt))],
            links={"workload": TO_WORKLOAD, "queue": TO_QUEUE, "gpu": TO_CARD},
            sort="Workload's GPUs",
        ),
    ]


def _failed_first(scope: DashboardScope) -> str:
    failed = scope.recorded(fleet.INCIDENT_INFO, equal("verdict", Verdict.FAILED))
    return f"2 * {failed} or {scope.recorded(fleet.INCIDENT_INFO)}"


def _nodes(scope: DashboardScope) -> list[Panel]:
    nodes = scope.recorded(fleet.NODE_INFO)
    silent = scope.matching(nodes, f"{scope.recorded(fleet.EXPORTER_UP)} == 0", on=["node"])
    switches = scope.matching(scope.rollup(rollups.SWITCH_ERRORS), nodes, on=["node"])
    return [
        table(
            "Silent nodes",
            f"Their exporters do not report. {_AT_MOST}",
            ["pool", "node"],
            [TableColumn("", scope.top(_MAX_ROWS, silent))],
            links={"node": TO_NODE},
            width=8,
        ),
        table(
            "Withheld cards",
            f"{fleet.NODE_WITHHELD.help} {_AT_MOST}",
            ["node"],
            [
                TableColumn(
                    "Cards",
                    scope.top(_MAX_ROWS, f"({_on_chosen_nodes(scope, fleet.NODE_WITHHELD)}) > 0"),
                )
            ],
            links={"node": TO_NODE},
            sort="Cards",
            width=8,
        ),
        table(
            "NVSwitch errors",
            f"The latest of each kind. {_AT_MOST}",
            ["node", "sxid"],
            [TableColumn("Last", scope.top(_MAX_ROWS, switches), styles.TIMESTAMP)],
            links={"node": TO_NODE},
            sort="Last",
            width=8,
        ),
    ]


def _trends(scope: DashboardScope) -> list[Panel]:
    verdicts = [
        Line(scope.sum(scope.rollup(rollups.VERDICTS, equal("verdict", verdict))), verdict, colour)
        for verdict, colour in styles.VERDICT_COLOURS.items()
        if verdict != Verdict.HEALTHY
    ]
    unhealthy = ledger.in_state(scope, fleet.POOL_GPUS, State.UNHEALTHY, by=["pool"])
    hottest = scope.aggregate("max", scope.rollup(rollups.HOTTEST), by=["pool"])
    reasons = scope.aggregate("count", scope.recorded(fleet.INCIDENT_INFO), by=["reason"])
    return [
        graph("Cards by verdict", "As their exporters judge.", verdicts, stacked=True, width=8),
        graph(
            "Unhealthy GPUs by pool",
            f"Out of service in the ledger. The {_MAX_LINES} pools with the most over the range.",
            [Line(scope.top_lines(_MAX_LINES, unhealthy, by=["pool"]), "{{pool}}")],
            links=[TO_POOL],
            width=8,
        ),
        graph(
            "Incidents by reason",
            "A line while there are any.",
            [Line(reasons, "{{reason}}")],
            width=8,
        ),
        graph(
            "Cards with a recent Xid",
            f"Seen in the {rollups.RECENT_XID_SECONDS // 60} minutes before.",
            [Line(scope.sum(scope.rollup(rollups.RECENT_XIDS), by=["xid"]), "Xid {{xid}}")],
            width=8,
        ),
        graph(
            "Cards with clocks lowered",
            "A card can have several reasons. A power cap under load is normal.",
            [Line(scope.sum(scope.rollup(rollups.THROTTLED), by=["reason"]), "{{reason}}")],
            width=8,
        ),
        graph(
            "Hottest card by pool",
            f"The {_MAX_LINES} hottest pools over the range.",
            [Line(scope.top_lines(_MAX_LINES, hottest, by=["pool"]), "{{pool}}")],
            "celsius",
            links=[TO_POOL],
            width=8,
        ),
    ]


def _suspicions(scope: DashboardScope) -> list[Panel]:
    evidence = "/api/v1/incidents has the evidence."
    return [
        table(
            "Suspected hangs",
            f"Workloads whose cards spin and do no work. {evidence}",
            WORKLOAD,
            [TableColumn("", scope.top(_MAX_ROWS, scope.recorded(fleet.SUSPECTED_HANG)))],
            links={"workload": TO_WORKLOAD},
            width=12,
        ),
        table(
            "Suspected stragglers",
            f"Cards that seem to hold their workload back. {evidence}",
            [*WORKLOAD, "node", "gpu"],
            [TableColumn("", scope.top(_MAX_ROWS, scope.recorded(fleet.SUSPECTED_STRAGGLER)))],
            links={"workload": TO_WORKLOAD, "gpu": TO_CARD},
            width=12,
        ),
    ]
