"""The Fleet dashboard shows where all the GPUs are."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet
from gputally.model.fleet import State
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import TO_POOL, WORKLOAD, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid

_MAX_LINES, _MAX_WORKLOADS = 20, 50


def dashboard(config: Config) -> Dashboard:
    cluster = DashboardScope.of_cluster(config.monitoring)
    scope = cluster.with_variables("pool")
    pools = Variable("pool", "Pool", cluster.recorded(fleet.POOL_NODES), label="pool", choice="any")
    others = (
        DashboardLink(Uid.QUEUES),
        DashboardLink(Uid.HEALTH, keep=("pool",)),
        DashboardLink(Uid.COST),
        DashboardLink(Uid.TEAMS),
        DashboardLink(Uid.ITSELF),
    )
    return Dashboard(
        Uid.FLEET,
        [scope.cluster_variable(), pools],
        [DashboardLink(Uid.POOL), *others],
        [
            PanelRow("Where are all the GPUs?", _summary(scope)),
            PanelRow("By pool", _states_by(scope, "pool", TO_POOL)),
            PanelRow("By model", _states_by(scope, "model")),
            PanelRow("Use", _use(scope)),
            PanelRow("Who holds them, in every pool", _holders(scope)),
        ],
    )


def _summary(scope: DashboardScope) -> list[Panel]:
    return [
        stat(
            "GPUs", "Physical cards. The states sum to this.", scope.total(fleet.POOL_GPUS), width=3
        ),
        *(ledger.state_stat(scope, fleet.POOL_GPUS, state, 3) for state in ledger.STATES),
        graph(
            "The ledger",
            "Every fraction of every card is in exactly one state.",
            ledger.state_lines(scope, fleet.POOL_GPUS),
            stacked=True,
            width=24,
        ),
    ]


def _states_by(scope: DashboardScope, label: str, link: DashboardLink | None = None) -> list[Panel]:
    columns = [
        TableColumn("GPUs", scope.total(fleet.POOL_GPUS, by=[label])),
        *ledger.state_columns(scope, fleet.POOL_GPUS, ledger.STATES, by=[label]),
    ]
    description = f"Each {label}'s cards, by state."
    links = {label: link} if link else {}
    panels = [
        table(f"The ledger by {label}", description, [label], columns, links=links, sort="GPUs")
    ]
    for state in (State.ACTIVE, State.IDLE, State.FREE):
        expr = scope.top_lines(
            _MAX_LINES, ledger.in_state(scope, fleet.POOL_GPUS, state, by=[label]), by=[label]
        )
        panels.append(
            graph(
                f"{state.capitalize()} GPUs by {label}",
                f"The {_MAX_LINES} {label}s with the most over the range.",
                [Line(expr, f"{{{{{label}}}}}")],
                links=list(links.values()),
                width=8,
            )
        )
    return panels


def _use(scope: DashboardScope) -> list[Panel]:
    busy = scope.total(fleet.POOL_USE["busy_gpus"])
    power = scope.total(fleet.POOL_USE["power_watts"])
    silent = scope.matching(
        f"1 - {scope.recorded(fleet.EXPORTER_UP)}", scope.recorded(fleet.NODE_INFO), on=["node"]
    )
    return [
        stat("Busy", ledger.BUSY_DESCRIPTION, busy, width=6),
        stat("Power", "Drawn by the cards that report it.", power, styles.WATTS, width=6),
        stat(
            "Nodes not reporting",
            "Their cards are counted, but their use and health are unknown.",
            scope.sum(silent),
            alarm=styles.BAD,
            links=[DashboardLink(Uid.ITSELF)],
            width=6,
        ),
        stat(
            "Data",
            "Whether any exporter of the cluster plays a simulation.",
            scope.aggregate("max", scope.rollup(rollups.SIMULATED)),
            value_names=styles.SIMULATED,
            width=6,
        ),
        graph(
            "Busy against measured",
            ledger.BUSY_DESCRIPTION,
            [
                Line(busy, "busy"),
                Line(scope.total(fleet.POOL_USE["measured_gpus"]), "measured"),
                Line(scope.total(fleet.POOL_GPUS), "all cards", reference=True),
            ],
        ),
        graph(
            "Power by pool",
            f"The {_MAX_LINES} pools that drew the most over the range.",
            [
                Line(
                    scope.top_lines(
                        _MAX_LINES,
                        scope.total(fleet.POOL_USE["power_watts"], by=["pool"]),
                        by=["pool"],
                    ),
                    "{{pool}}",
                )
            ],
            styles.WATTS,
            links=[TO_POOL],
        ),
    ]


def _holders(scope: DashboardScope) -> list[Panel]:
    idle = ledger.in_state(scope, fleet.WORKLOAD_GPUS, State.IDLE, by=WORKLOAD)
    return [
        table(
            "Namespaces",
            "Cards held by each namespace's bound pods.",
            ["namespace"],
            [
                TableColumn("Held", scope.total(fleet.NAMESPACE_GPUS, by=["namespace"])),
                TableColumn(
                    "Busy", scope.total(fleet.NAMESPACE_USE["busy_gpus"], by=["namespace"])
                ),
                *ledger.state_columns(
                    scope, fleet.NAMESPACE_GPUS, ledger.HELD_STATES, by=["namespace"]
                ),
            ],
            links={"namespace": DashboardLink(Uid.COST, ("namespace",))},
            sort="Held",
        ),
        ledger.workload_table(
            scope,
            "Idle holders",
            f"The {_MAX_WORKLOADS} workloads that hold the most idle cards.",
            scope.top(_MAX_WORKLOADS, f"{idle} > 0"),
            "Idle",
        ),
    ]
