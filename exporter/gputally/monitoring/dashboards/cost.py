"""Cost: GPU-hours, idle hours, energy and money by team."""

from collections.abc import Sequence

from gputally.config.settings import Config
from gputally.model.fleet import State
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, looks
from gputally.monitoring.dashboards.board import Board, PanelRow
from gputally.monitoring.dashboards.navigation import TO_POOL, TO_QUEUE, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import Scope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, equal
from gputally.monitoring.rollups import INTERVAL_SECONDS, Rollup

_LINES = 10
_WATT_HOURS = "watth"
_IDLE = equal("state", State.IDLE)
_TO_WORKLOADS = DashboardLink(Uid.WORKLOAD, ("namespace",))


def board(config: Config) -> Board:
    cluster = Scope(Queries(config.monitoring))
    s = cluster.narrowed("namespace")
    money = looks.money(config.currency)
    offered = cluster.rollup(rollups.NAMESPACE_GPUS)
    return Board(
        Uid.COST,
        [s.cluster_variable(), Variable("namespace", "Namespace", offered, "namespace", "any")],
        [DashboardLink(Uid.FLEET), DashboardLink(Uid.QUEUES), DashboardLink(Uid.WORKLOAD)],
        [
            PanelRow("What did each team's GPUs cost?", _answer(s, money)),
            PanelRow("Over time", _over_time(s, money)),
            PanelRow("By pool and queue, for every namespace", _others(s, money)),
        ],
        since="now-7d",
        refresh="15m",
    )


def _hours(s: Scope, rollup: Rollup, labels: Sequence[str] = (), *matchers: str) -> str:
    """Each sample is one interval. A mean times the range would bill for gaps."""
    samples = f"sum_over_time({s.rollup(rollup, *matchers)}[$__range])"
    return f"{s.sum(samples, *labels)} * {INTERVAL_SECONDS} / 3600"


def _in_state(s: Scope, rollup: Rollup, state: State, labels: Sequence[str] = ()) -> str:
    return s.unless_blind(lambda matcher: _hours(s, rollup, labels, matcher), state, *labels)


def _cost(s: Scope, cost: Rollup, priced: Rollup, labels: Sequence[str] = ()) -> str:
    """Holding nothing costs 0, which must not pass for the cost of hours that had no price."""
    return s.among(_hours(s, cost, labels), f"{_hours(s, priced, labels)} > 0", *labels)


def _state_columns(
    s: Scope, rollup: Rollup, states: Sequence[State], labels: Sequence[str]
) -> list[TableColumn]:
    return [
        TableColumn(
            f"{state.capitalize()} hours",
            _in_state(s, rollup, state, labels),
            colour=looks.STATE_COLOURS[state],
        )
        for state in states
    ]


def _answer(s: Scope, money: str) -> list[Panel]:
    team = ["namespace"]
    minutes = s.by("max", f"count_over_time({s.rollup(rollups.LEDGER_KEPT)}[$__range])")
    return [
        stat("GPU-hours", "Cards held, over the range.", _hours(s, rollups.NAMESPACE_GPUS)),
        stat(
            "Idle GPU-hours",
            "Held, measured and not used. Unmeasured time is not counted as idle.",
            _in_state(s, rollups.NAMESPACE_GPUS, State.IDLE),
            colour=looks.STATE_COLOURS[State.IDLE],
        ),
        stat(
            "Energy",
            "Of the held cards that report power; a shared card's is split by shares.",
            _hours(s, rollups.NAMESPACE_POWER),
            _WATT_HOURS,
        ),
        stat(
            "Cost",
            "Of the priced GPU-hours only, at the price of their time.",
            _cost(s, rollups.NAMESPACE_COST, rollups.NAMESPACE_PRICED),
            money,
        ),
        stat(
            "Priced GPU-hours",
            "Those in a pool that has a price.",
            _hours(s, rollups.NAMESPACE_PRICED),
        ),
        stat(
            "Range recorded",
            "The part of the range that has a ledger. The rest is in no figure here.",
            f"clamp_max({minutes} * {INTERVAL_SECONDS} / $__range_s, 1)",
            looks.RATIO,
        ),
        table(
            "By namespace",
            "Cost covers the priced hours only, and is empty where there are none.",
            team,
            [
                TableColumn("GPU-hours", _hours(s, rollups.NAMESPACE_GPUS, team)),
                *_state_columns(s, rollups.NAMESPACE_GPUS, ledger.HELD[1:], team),
                TableColumn("Busy hours", _hours(s, rollups.NAMESPACE_BUSY, team)),
                TableColumn("Energy", _hours(s, rollups.NAMESPACE_POWER, team), _WATT_HOURS),
                TableColumn("Priced hours", _hours(s, rollups.NAMESPACE_PRICED, team)),
                TableColumn(
                    "Cost", _cost(s, rollups.NAMESPACE_COST, rollups.NAMESPACE_PRICED, team), money
                ),
            ],
            links={"namespace": _TO_WORKLOADS},
            sort="GPU-hours",
        ),
    ]


def _over_time(s: Scope, money: str) -> list[Panel]:
    def panel(title: str, series: str, unit: str = looks.NUMBER) -> Panel:
        line = Line(s.top_lines(_LINES, s.sum(series, "namespace"), "namespace"), "{{namespace}}")
        about = f"The {_LINES} namespaces with the most over the range."
        return graph(title, about, [line], unit, links=[_TO_WORKLOADS], width=8)

    return [
        panel("GPUs held", s.rollup(rollups.NAMESPACE_GPUS)),
        panel("GPUs idle", s.rollup(rollups.NAMESPACE_GPUS, _IDLE)),
        panel("Cost per hour", s.rollup(rollups.NAMESPACE_COST), money),
    ]


def _others(s: Scope, money: str) -> list[Panel]:
    pool, queue = ["pool"], ["scheduler", "queue"]
    states = (State.ACTIVE, State.IDLE, State.FREE)
    return [
        table(
            "By pool",
            "Every card, held or not. A pool with no price has no cost.",
            pool,
            [
                TableColumn("GPU-hours", _hours(s, rollups.POOL_GPUS, pool)),
                *_state_columns(s, rollups.POOL_GPUS, states, pool),
                TableColumn("Energy", _hours(s, rollups.POOL_POWER, pool), _WATT_HOURS),
                TableColumn("Full cost", _hours(s, rollups.POOL_COST, pool), money),
                TableColumn(
                    "Cost of idle", _in_state(s, rollups.POOL_COST, State.IDLE, pool), money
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
                TableColumn("GPU-hours", _hours(s, rollups.QUEUE_GPUS, queue)),
                *_state_columns(s, rollups.QUEUE_GPUS, ledger.HELD[1:], queue),
                TableColumn("Priced hours", _hours(s, rollups.QUEUE_PRICED, queue)),
                TableColumn(
                    "Cost", _cost(s, rollups.QUEUE_COST, rollups.QUEUE_PRICED, queue), money
                ),
            ],
            links={"queue": TO_QUEUE},
            sort="GPU-hours",
        ),
    ]
