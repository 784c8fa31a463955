"""Fleet: where are all the GPUs?"""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet
from gputally.model.fleet import State
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, looks
from gputally.monitoring.dashboards.board import Board, PanelRow
from gputally.monitoring.dashboards.navigation import TO_POOL, WORKLOAD, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import Scope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries

_LINES, _WORKLOADS = 20, 50


def board(config: Config) -> Board:
    cluster = Scope(Queries(config.monitoring))
    s = cluster.narrowed("pool")
    pools = Variable("pool", "Pool", cluster.fleet(fleet.POOL_NODES), "pool", "any")
    others = (
        DashboardLink(Uid.QUEUES),
        DashboardLink(Uid.HEALTH, keep=("pool",)),
        DashboardLink(Uid.COST),
        DashboardLink(Uid.ITSELF),
    )
    return Board(
        Uid.FLEET,
        [s.cluster_variable(), pools],
        [DashboardLink(Uid.POOL), *others],
        [
            PanelRow("Where are all the GPUs?", _answer(s)),
            PanelRow("By pool", _by(s, "pool", TO_POOL)),
            PanelRow("By model", _by(s, "model")),
            PanelRow("Use", _use(s)),
            PanelRow("Who holds them, in every pool", _holders(s)),
        ],
    )


def _answer(s: Scope) -> list[Panel]:
    return [
        stat("GPUs", "Physical cards. The states sum to this.", s.total(fleet.POOL_GPUS), width=3),
        *(ledger.state_stat(s, fleet.POOL_GPUS, state, 3) for state in ledger.STATES),
        graph(
            "The ledger",
            "Every fraction of every card is in exactly one state.",
            ledger.state_lines(s, fleet.POOL_GPUS),
            stacked=True,
            width=24,
        ),
    ]


def _by(s: Scope, label: str, link: DashboardLink | None = None) -> list[Panel]:
    columns = [
        TableColumn("GPUs", s.total(fleet.POOL_GPUS, label)),
        *ledger.state_columns(s, fleet.POOL_GPUS, ledger.STATES, label),
    ]
    about = f"Each {label}'s cards, by state."
    links = {label: link} if link else {}
    panels = [table(f"The ledger by {label}", about, [label], columns, links=links, sort="GPUs")]
    for state in (State.ACTIVE, State.IDLE, State.FREE):
        expr = s.top_lines(_LINES, ledger.in_state(s, fleet.POOL_GPUS, state, label), label)
        panels.append(
            graph(
                f"{state.capitalize()} GPUs by {label}",
                f"The {_LINES} {label}s with the most over the range.",
                [Line(expr, f"{{{{{label}}}}}")],
                links=list(links.values()),
                width=8,
            )
        )
    return panels


def _use(s: Scope) -> list[Panel]:
    busy = s.total(fleet.POOL_USE["busy_gpus"])
    power = s.total(fleet.POOL_USE["power_watts"])
    silent = s.among(f"1 - {s.fleet(fleet.EXPORTER_UP)}", s.fleet(fleet.NODE_INFO), "node")
    return [
        stat("Busy", ledger.BUSY, busy, width=6),
        stat("Power", "Drawn by the cards that report it.", power, looks.WATTS, width=6),
        stat(
            "Nodes not reporting",
            "Their cards are counted, but their use and health are unknown.",
            s.sum(silent),
            alarm=looks.BAD,
            links=[DashboardLink(Uid.ITSELF)],
            width=6,
        ),
        stat(
            "Data",
            "Whether any exporter of the cluster plays a simulation.",
            s.by("max", s.rollup(rollups.SIMULATED)),
            words=looks.SIMULATED,
            width=6,
        ),
        graph(
            "Busy against measured",
            ledger.BUSY,
            [
                Line(busy, "busy"),
                Line(s.total(fleet.POOL_USE["measured_gpus"]), "measured"),
                Line(s.total(fleet.POOL_GPUS), "all cards", reference=True),
            ],
        ),
        graph(
            "Power by pool",
            f"The {_LINES} pools that drew the most over the range.",
            [
                Line(
                    s.top_lines(_LINES, s.total(fleet.POOL_USE["power_watts"], "pool"), "pool"),
                    "{{pool}}",
                )
            ],
            looks.WATTS,
            links=[TO_POOL],
        ),
    ]


def _holders(s: Scope) -> list[Panel]:
    idle = ledger.in_state(s, fleet.WORKLOAD_GPUS, State.IDLE, *WORKLOAD)
    return [
        table(
            "Namespaces",
            "Cards held by each namespace's bound pods.",
            ["namespace"],
            [
                TableColumn("Held", s.total(fleet.NAMESPACE_GPUS, "namespace")),
                TableColumn("Busy", s.total(fleet.NAMESPACE_USE["busy_gpus"], "namespace")),
                *ledger.state_columns(s, fleet.NAMESPACE_GPUS, ledger.HELD, "namespace"),
            ],
            links={"namespace": DashboardLink(Uid.COST, ("namespace",))},
            sort="Held",
        ),
        ledger.workload_table(
            s,
            "Idle holders",
            f"The {_WORKLOADS} workloads that hold the most idle cards.",
            s.top(_WORKLOADS, f"{idle} > 0"),
            "Idle",
        ),
    ]
