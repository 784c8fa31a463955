"""Health: what is broken, and whom does it hurt?"""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet
from gputally.metrics.catalogue.cards import CARD
from gputally.metrics.metric import Metric
from gputally.model.fleet import State
from gputally.model.health import Verdict
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, looks
from gputally.monitoring.dashboards.board import Board, PanelRow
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
from gputally.monitoring.dashboards.scope import Scope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, equal

_ROWS, _LINES = 500, 20
_AT_MOST = f"At most {_ROWS} rows."


def board(config: Config) -> Board:
    cluster = Scope(Queries(config.monitoring))
    pools = cluster.narrowed("pool")
    s = pools.narrowed("node")
    variables = [
        s.cluster_variable(),
        Variable("pool", "Pool", cluster.fleet(fleet.POOL_NODES), "pool", "any"),
        Variable("node", "Node", pools.fleet(fleet.NODE_INFO), "node", "any"),
    ]
    return Board(
        Uid.HEALTH,
        variables,
        [
            DashboardLink(Uid.FLEET, keep=("pool",)),
            DashboardLink(Uid.NODE),
            DashboardLink(Uid.ITSELF),
        ],
        [
            PanelRow("What is broken, and whom does it hurt?", _answer(s)),
            PanelRow("Nodes", _nodes(s)),
            PanelRow("Whole pools over time, whichever nodes are chosen", _trends(pools)),
            PanelRow("Suspicions, in the whole cluster", _suspicions(cluster)),
        ],
    )


def _here(s: Scope, metric: Metric) -> str:
    """For series that name a node but not its pool."""
    return s.among(s.fleet(metric), s.fleet(fleet.NODE_INFO), "node")


def _answer(s: Scope) -> list[Panel]:
    answering = _here(s, fleet.EXPORTER_UP)
    blind = s.rollup(rollups.SOURCES_DOWN, equal("source", "nvml"))
    reporting = f"({s.join(answering, 'unless', blind, 'node')}) or 0 * ({answering})"
    hurt = _here(s, fleet.INCIDENT_GPUS)

    def trouble(title: str, about: str, expr: str, colour: str = looks.BAD) -> Panel:
        return stat(title, about, s.zero_while(expr, f"({reporting}) == 1"), alarm=colour)

    def with_verdict(verdict: Verdict) -> str:
        return s.count(s.fleet(fleet.INCIDENT_INFO, equal("verdict", verdict)), *CARD)

    return [
        trouble("Failed cards", "Cards that cannot be used.", with_verdict(Verdict.FAILED)),
        trouble(
            "Degraded cards",
            "Cards that work, with a finding against them.",
            with_verdict(Verdict.DEGRADED),
            looks.WARNING,
        ),
        trouble(
            "Pods hurt",
            "Pods that those cards hurt.",
            s.count(_here(s, fleet.INCIDENT_POD), "namespace", "pod"),
        ),
        trouble("Workloads hurt", "The workloads of those pods.", s.count(hurt, *WORKLOAD)),
        trouble(
            "GPUs at stake",
            "All the cards of those workloads, each workload counted once.",
            s.sum(s.by("max", hurt, *WORKLOAD)),
        ),
        stat(
            "Nodes not reporting",
            "No exporter or no driver answers there, so a broken card may be missing.",
            s.sum(f"1 - ({reporting})"),
            alarm=looks.BAD,
        ),
        table(
            "Cards in trouble",
            f"What is wrong, whose fault it is, and what to do. {_AT_MOST}",
            ["pool", "node", "gpu", "verdict", "reason", "fault", "action", "uuid"],
            [TableColumn("", s.top(_ROWS, _failed_first(s)))],
            links={"pool": TO_POOL, "node": TO_NODE, "gpu": TO_CARD},
            sort="verdict",
        ),
        table(
            "Whom they hurt",
            f"A row for each card, workload and queue, so the cards do not add up. {_AT_MOST}",
            [*WORKLOAD, "scheduler", "queue", "node", "gpu", "reason"],
            [TableColumn("Workload's GPUs", s.top(_ROWS, hurt))],
            links={"workload": TO_WORKLOAD, "queue": TO_QUEUE, "gpu": TO_CARD},
            sort="Workload's GPUs",
        ),
    ]


def _failed_first(s: Scope) -> str:
    failed = s.fleet(fleet.INCIDENT_INFO, equal("verdict", Verdict.FAILED))
    return f"2 * {failed} or {s.fleet(fleet.INCIDENT_INFO)}"


def _nodes(s: Scope) -> list[Panel]:
    nodes = s.fleet(fleet.NODE_INFO)
    silent = s.among(nodes, f"{s.fleet(fleet.EXPORTER_UP)} == 0", "node")
    switches = s.among(s.rollup(rollups.SWITCH_ERRORS), nodes, "node")
    return [
        table(
            "Silent nodes",
            f"Their exporters do not report. {_AT_MOST}",
            ["pool", "node"],
            [TableColumn("", s.top(_ROWS, silent))],
            links={"node": TO_NODE},
            width=8,
        ),
        table(
            "Withheld cards",
            f"{fleet.NODE_WITHHELD.help} {_AT_MOST}",
            ["node"],
            [TableColumn("Cards", s.top(_ROWS, f"({_here(s, fleet.NODE_WITHHELD)}) > 0"))],
            links={"node": TO_NODE},
            sort="Cards",
            width=8,
        ),
        table(
            "NVSwitch errors",
            f"The latest of each kind. {_AT_MOST}",
            ["node", "sxid"],
            [TableColumn("Last", s.top(_ROWS, switches), looks.MOMENT)],
            links={"node": TO_NODE},
            sort="Last",
            width=8,
        ),
    ]


def _trends(s: Scope) -> list[Panel]:
    verdicts = [
        Line(s.sum(s.rollup(rollups.VERDICTS, equal("verdict", verdict))), verdict, colour)
        for verdict, colour in looks.VERDICT_COLOURS.items()
        if verdict != Verdict.HEALTHY
    ]
    unhealthy = ledger.in_state(s, fleet.POOL_GPUS, State.UNHEALTHY, "pool")
    hottest = s.by("max", s.rollup(rollups.HOTTEST), "pool")
    reasons = s.by("count", s.fleet(fleet.INCIDENT_INFO), "reason")
    return [
        graph("Cards by verdict", "As their exporters judge.", verdicts, stacked=True, width=8),
        graph(
            "Unhealthy GPUs by pool",
            f"Out of service in the ledger. The {_LINES} pools with the most over the range.",
            [Line(s.top_lines(_LINES, unhealthy, "pool"), "{{pool}}")],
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
            [Line(s.sum(s.rollup(rollups.RECENT_XIDS), "xid"), "Xid {{xid}}")],
            width=8,
        ),
        graph(
            "Cards with clocks lowered",
            "A card can have several reasons. A power cap under load is normal.",
            [Line(s.sum(s.rollup(rollups.THROTTLED), "reason"), "{{reason}}")],
            width=8,
        ),
        graph(
            "Hottest card by pool",
            f"The {_LINES} hottest pools over the range.",
            [Line(s.top_lines(_LINES, hottest, "pool"), "{{pool}}")],
            "celsius",
            links=[TO_POOL],
            width=8,
        ),
    ]


def _suspicions(s: Scope) -> list[Panel]:
    evidence = "/api/v1/incidents has the evidence."
    return [
        table(
            "Suspected hangs",
            f"Workloads whose cards spin and do no work. {evidence}",
            WORKLOAD,
            [TableColumn("", s.top(_ROWS, s.fleet(fleet.SUSPECTED_HANG)))],
            links={"workload": TO_WORKLOAD},
            width=12,
        ),
        table(
            "Suspected stragglers",
            f"Cards that seem to hold their workload back. {evidence}",
            [*WORKLOAD, "node", "gpu"],
            [TableColumn("", s.top(_ROWS, s.fleet(fleet.SUSPECTED_STRAGGLER)))],
            links={"workload": TO_WORKLOAD, "gpu": TO_CARD},
            width=12,
        ),
    ]
