"""Lines, columns and tables of the ledger that several dashboards have."""

from collections.abc import Sequence

from msgspec.structs import replace

from gputally.metrics.catalogue import fleet
from gputally.metrics.metric import Metric
from gputally.model.fleet import ALLOCATED_STATES, State
from gputally.monitoring.dashboards.navigation import TO_WORKLOAD, WORKLOAD
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, stat, table
from gputally.monitoring.dashboards.scope import DashboardScope
from gputally.monitoring.dashboards.styles import STATE_COLOURS
from gputally.monitoring.queries import Labels

STATES = tuple(STATE_COLOURS)
HELD_STATES = tuple(state for state in STATES if state in ALLOCATED_STATES)

BUSY_DESCRIPTION = (
    "Measured compute use, in cards: two at 50% are one. With some unmeasured, a lower bound."
)

_STATE_DESCRIPTIONS = {
    State.ACTIVE: "Allocated, and used within the idle window.",
    State.IDLE: "Allocated, measured for the whole idle window, and not used in it.",
    State.UNMEASURED: "Allocated, and not known to be either active or idle.",
    State.UNHEALTHY: "Lost, withheld, or in need of a reset or replacement.",
    State.UNAVAILABLE: "Unallocated, on a cordoned or not-ready node.",
    State.STRANDED: "Unallocated where waiting work cannot fit, or outside every MIG instance.",
    State.FREE: "Unallocated, and ready to be given out.",
}


def in_state(scope: DashboardScope, metric: Metric, state: State, *, by: Labels = ()) -> str:
    return scope.unless_unmeasured(
        lambda matcher: scope.sum(scope.recorded(metric, matcher), by=by), state, by=by
    )


def state_stat(scope: DashboardScope, metric: Metric, state: State, width: int = 4) -> Panel:
    expr = in_state(scope, metric, state)
    colour = STATE_COLOURS[state]
    return stat(state.capitalize(), _STATE_DESCRIPTIONS[state], expr, colour=colour, width=width)


def state_lines(
    scope: DashboardScope, metric: Metric, states: Sequence[State] = STATES
) -> list[Line]:
    """Makes one query for each state, so that the order of the stack is fixed."""
    return [Line(in_state(scope, metric, state), state, STATE_COLOURS[state]) for state in states]


def state_columns(
    scope: DashboardScope, metric: Metric, states: Sequence[State], *, by: Labels
) -> list[TableColumn]:
    return [
        TableColumn(
            state.capitalize(), in_state(scope, metric, state, by=by), colour=STATE_COLOURS[state]
        )
        for state in states
    ]


def only_rows(
    scope: DashboardScope, rows: str, columns: Sequence[TableColumn], *, on: Labels
) -> list[TableColumn]:
    return [replace(column, expr=scope.matching(column.expr, rows, on=on)) for column in columns]


def workload_table(
    scope: DashboardScope, title: str, description: str, rows: str, sort: str
) -> Panel:
    columns = [
        TableColumn("Held", scope.total(fleet.WORKLOAD_GPUS, by=WORKLOAD)),
        TableColumn("Busy", scope.total(fleet.WORKLOAD_USE["busy_gpus"], by=WORKLOAD)),
        TableColumn("Measured", scope.total(fleet.WORKLOAD_USE["measured_gpus"], by=WORKLOAD)),
        *state_columns(scope, fleet.WORKLOAD_GPUS, [State.IDLE], by=WORKLOAD),
    ]
    kept = only_rows(scope, rows, columns, on=WORKLOAD)
    return table(title, description, WORKLOAD, kept, links={"workload": TO_WORKLOAD}, sort=sort)
