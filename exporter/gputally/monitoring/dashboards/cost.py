"""The Cost dashboard shows GPU-hours, idle hours, energy and money by namespace."""

from gputally.config.settings import Config
from gputally.model.fleet import State
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import hours, ledger, styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import TO_POOL, TO_QUEUE, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import equal

_MAX_LINES = 10
_WATT_HOURS = "watth"
_IDLE = equal("state", State.IDLE)
_TO_WORKLOADS = DashboardLink(Uid.WORKLOAD, ("namespace",))


def dashboard(config: Config) -> Dashboard:
    cluster = DashboardScope.of_cluster(config.monitoring)
    scope = cluster.with_variables("namespace")
    money = styles.money(config.currency)
    namespaces = cluster.rollup(rollups.NAMESPACE_GPUS)
    return Dashboard(
        Uid.COST,
        [
            scope.cluster_variable(),
            Variable("namespace", "Namespace", namespaces, label="namespace", choice="any"),
        ],
        [
            DashboardLink(Uid.FLEET),
            DashboardLink(Uid.QUEUES),
            DashboardLink(Uid.WORKLOAD),
            DashboardLink(Uid.TEAMS),
        ],
        [
            PanelRow("What did each namespace's GPUs cost?", _summary(scope, money)),
            PanelRow("Over time", _over_time(scope, money)),
            PanelRow("By pool and queue, for every namespace", _by_pool_and_queue(scope, money)),
        ],
        since="now-7d",
        refresh="15m",
    )


def _summary(scope: DashboardScope, money: str) -> list[Panel]:
    namespace = ["namespace"]
    return [
        stat(
            "GPU-hours", "Cards held, over the range.", hours.total(scope, rollups.NAMESPACE_GPUS)
        ),
        stat(
            "Idle GPU-hours",
            "Held, measured and not used. Unmeasured time is not counted as idle.",
            hours.in_state(scope, rollups.NAMESPACE_GPUS, State.IDLE),
            colour=styles.STATE_COLOURS[State.IDLE],
        ),
        stat(
            "Energy",
            "Of the held cards that report power; a shared card's is split by shares.",
            hours.total(scope, rollups.NAMESPACE_POWER),
            _WATT_HOURS,
        ),
        stat(
            "Cost",
            "Of the priced GPU-hours only, at the price of their time.",
            hours.cost(scope, rollups.NAMESPACE_COST, rollups.NAMESPACE_PRICED),
            money,
        ),
        stat(
            "Priced GPU-hours",
            "Those in a pool that has a price.",
            hours.total(scope, rollups.NAMESPACE_PRICED),
        ),
        stat(
            "Range recorded",
            "The part of the range that has a ledger. The rest is in no figure here.",
            hours.recorded_part(scope, rollups.LEDGER_KEPT),
            styles.RATIO,
        ),
        table(
            "By namespace",
            "Cost covers the priced hours only, and is empty where there are none.",
            namespace,
            [
                TableColumn("GPU-hours", hours.total(scope, rollups.NAMESPACE_GPUS, namespace)),
                *hours.state_columns(
                    scope, rollups.NAMESPACE_GPUS, ledger.HELD_STATES[1:], namespace
                ),
                TableColumn("Busy hours", hours.total(scope, rollups.NAMESPACE_BUSY, namespace)),
                TableColumn(
                    "Energy", hours.total(scope, rollups.NAMESPACE_POWER, namespace), _WATT_HOURS
                ),
                TableColumn(
                    "Priced hours", hours.total(scope, rollups.NAMESPACE_PRICED, namespace)
                ),
                TableColumn(
                    "Cost",
                    hours.cost(scope, rollups.NAMESPACE_COST, rollups.NAMESPACE_PRICED, namespace),
                    money,
                ),
            ],
            links={"namespace": _TO_WORKLOADS},
            sort="GPU-hours",
        ),
    ]


def _over_time(scope: DashboardScope, money: str) -> list[Panel]:
    def panel(title: str, series: str, unit: str = styles.NUMBER) -> Panel:
        line = Line(
            scope.top_lines(_MAX_LINES, scope.sum(series, by=["namespace"]), by=["namespace"]),
            "{{namespace}}",
        )
        description = f"The {_MAX_LINES} namespaces with the most over the range."
        return graph(title, description, [line], unit, links=[_TO_WORKLOADS], width=8)

    return [
        panel("GPUs held", scope.rollup(rollups.NAMESPACE_GPUS)),
        panel("GPUs idle", scope.rollup(rollups.NAMESPACE_GPUS, _IDLE)),
        panel("Cost per hour", scope.rollup(rollups.NAMESPACE_COST), money),
    ]


def _by_pool_and_queue(scope: DashboardScope, money: str) -> list[Panel]:
    pool, queue = ["pool"], ["scheduler", "queue"]
    states = (State.ACTIVE, State.IDLE, State.FREE)
    return [
        table(
            "By pool",
            "Every card, held or not. A pool with no price has no cost.",
            pool,
            [
                TableColumn("GPU-hours", hours.total(scope, rollups.POOL_GPUS, pool)),
                *hours.state_columns(scope, rollups.POOL_GPUS, states, pool),
                TableColumn("Energy", hours.total(scope, rollups.POOL_POWER, pool), _WATT_HOURS),
                TableColumn("Full cost", hours.total(scope, rollups.POOL_COST, pool), money),
                TableColumn(
                    "Cost of idle",
                    hours.in_state(scope, rollups.POOL_COST, State.IDLE, pool),
                    money,
                ),
            ],
            links={"pool": TO_POOL},
            sort="GPU-hours",
        ),
        table(
            "By queue",
            "A pod can be in the queues of two schedulers, so never add across them.",
            queue,
            [
                TableColumn("GPU-hours", hours.total(scope, rollups.QUEUE_GPUS, queue)),
                *hours.state_columns(scope, rollups.QUEUE_GPUS, ledger.HELD_STATES[1:], queue),
                TableColumn("Priced hours", hours.total(scope, rollups.QUEUE_PRICED, queue)),
                TableColumn(
                    "Cost",
                    hours.cost(scope, rollups.QUEUE_COST, rollups.QUEUE_PRICED, queue),
                    money,
                ),
            ],
            links={"queue": TO_QUEUE},
            sort="GPU-hours",
        ),
    ]
