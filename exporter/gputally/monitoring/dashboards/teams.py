"""The Teams dashboard shows the ledger, waiting GPUs and cost by any dimension of `attribution`."""

from msgspec.structs import replace

from gputally.config.settings import Config
from gputally.metrics.catalogue import attribution, fleet
from gputally.model.fleet import State
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import hours, ledger, styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import TO_POOL, WORKLOAD, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import equal

_MAX_LINES = 10
_MAX_WORKLOADS = 20
_TEAM = ["value"]
_GPUS, _WAITING = attribution.ATTRIBUTED_GPUS, attribution.ATTRIBUTED_WAITING_GPUS
_USE = attribution.ATTRIBUTED_USE


def dashboard(config: Config) -> Dashboard:
    cluster = DashboardScope.of_cluster(config.monitoring)
    every_team = cluster.with_variables("dimension")
    scope = every_team.with_variables("value")
    money = styles.money(config.currency)
    return Dashboard(
        Uid.TEAMS,
        [
            scope.cluster_variable(),
            Variable(
                "dimension", "Dimension", cluster.rollup(rollups.TEAMS_KEPT), label="dimension"
            ),
            # All must match the empty value too, or the teams would not sum to the allocation.
            Variable("value", "Team", every_team.recorded(_WAITING), "value", "any", ".*"),
        ],
        [DashboardLink(Uid.FLEET), DashboardLink(Uid.QUEUES), DashboardLink(Uid.COST)],
        [
            PanelRow("What does each team hold, use and wait for?", _now(scope, money)),
            PanelRow("Over time", _over_time(scope, money)),
            PanelRow("Hours and cost over the range", _over_the_range(scope, money)),
            PanelRow("Workloads", _workloads(scope, every_team)),
        ],
        since="now-7d",
        refresh="15m",
    )


def _named(expr: str) -> str:
    """Grafana would show the empty value as a blank."""
    return f'label_replace({expr}, "value", "(unattributed)", "value", "")'


def _team_table(title: str, description: str, columns: list[TableColumn], *more: str) -> Panel:
    named = [replace(column, expr=_named(column.expr)) for column in columns]
    links = {"pool": TO_POOL} if more else {}
    return table(title, description, [*_TEAM, *more], named, links=links, sort=columns[0].title)


def _now(scope: DashboardScope, money: str) -> list[Panel]:
    cost = _USE["allocated_cost_per_hour"]
    return [
        stat("Allocated", "Cards held by bound pods.", scope.total(_GPUS)),
        stat("Busy", ledger.BUSY_DESCRIPTION, scope.total(_USE["busy_gpus"])),
        ledger.state_stat(scope, _GPUS, State.IDLE),
        stat("Waiting", "Cards that workloads wait for.", scope.total(_WAITING)),
        stat("Cost per hour", "Of the held cards that have a price.", scope.total(cost), money),
        stat("Priced", "The held cards that have a price.", scope.total(_USE["priced_gpus"])),
        _team_table(
            "By team",
            "In cards. Values past the dimension's limit are summed as (other).",
            [
                TableColumn("Allocated", scope.total(_GPUS, by=_TEAM)),
                *ledger.state_columns(scope, _GPUS, ledger.HELD_STATES, by=_TEAM),
                TableColumn("Busy", scope.total(_USE["busy_gpus"], by=_TEAM)),
                TableColumn("Waiting", scope.total(_WAITING, by=_TEAM)),
                TableColumn("Priced", scope.total(_USE["priced_gpus"], by=_TEAM)),
                TableColumn("Cost per hour", scope.total(cost, by=_TEAM), money),
            ],
        ),
    ]


def _over_time(scope: DashboardScope, money: str) -> list[Panel]:
    def panel(title: str, series: str, unit: str = styles.NUMBER) -> Panel:
        largest = scope.top_lines(_MAX_LINES, scope.sum(series, by=_TEAM), by=_TEAM)
        description = f"The {_MAX_LINES} teams with the most over the range."
        return graph(title, description, [Line(_named(largest), "{{value}}")], unit)

    return [
        panel("GPUs held", scope.rollup(rollups.TEAM_GPUS)),
        panel("GPUs idle", scope.rollup(rollups.TEAM_GPUS, equal("state", State.IDLE))),
        panel("GPUs waited for", scope.recorded(_WAITING)),
        panel("Cost per hour of held GPUs", scope.rollup(rollups.TEAM_COST), money),
    ]


def _over_the_range(scope: DashboardScope, money: str) -> list[Panel]:
    gpus, cost, priced = rollups.TEAM_GPUS, rollups.TEAM_COST, rollups.TEAM_PRICED
    pools = [*_TEAM, "pool"]
    return [
        stat("GPU-hours", "Cards held, over the range.", hours.total(scope, gpus), width=8),
        stat(
            "Cost",
            "Of the priced GPU-hours only, at the price of their time.",
            hours.cost(scope, cost, priced),
            money,
            width=8,
        ),
        stat(
            "Range recorded",
            "The part of the range that has this dimension. The rest is in no figure here.",
            hours.recorded_part(scope, rollups.TEAMS_KEPT),
            styles.RATIO,
            width=8,
        ),
        _team_table(
            "Hours by team",
            "Cost covers the priced hours only. To bill from, use `gputally statement`.",
            [
                TableColumn("GPU-hours", hours.total(scope, gpus, _TEAM)),
                *hours.state_columns(scope, gpus, ledger.HELD_STATES[1:], _TEAM),
                TableColumn("Priced hours", hours.total(scope, priced, _TEAM)),
                TableColumn("Cost", hours.cost(scope, cost, priced, _TEAM), money),
            ],
        ),
        _team_table(
            "Hours by team and pool",
            "The same hours, by where they were held.",
            [
                TableColumn("GPU-hours", hours.total(scope, gpus, pools)),
                *hours.state_columns(scope, gpus, [State.IDLE], pools),
            ],
            "pool",
        ),
    ]


def _workloads(scope: DashboardScope, every_team: DashboardScope) -> list[Panel]:
    def largest(title: str, description: str, members: str) -> Panel:
        held = scope.matching(scope.total(fleet.WORKLOAD_GPUS, by=WORKLOAD), members, on=WORKLOAD)
        return ledger.workload_table(
            scope, title, description, scope.top(_MAX_WORKLOADS, held), sort="Held"
        )

    info = attribution.WORKLOAD_ATTRIBUTION
    return [
        largest(
            "Largest workloads",
            f"The {_MAX_WORKLOADS} of the chosen teams that hold the most.",
            scope.recorded(info),
        ),
        largest(
            "Largest unattributed workloads",
            f"The {_MAX_WORKLOADS} largest with a pod that has no value for this dimension.",
            every_team.recorded(info, equal("value", "")),
        ),
    ]
