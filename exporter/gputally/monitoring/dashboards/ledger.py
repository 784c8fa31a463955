"""Lines, columns and tables of the ledger that several dashboards have."""

from collections.abc import Sequence

from gputally.metrics.catalogue import fleet
from gputally.metrics.metric import Metric
from gputally.model.fleet import ALLOCATED_STATES, State
from gputally.monitoring.dashboards.looks import STATE_COLOURS
from gputally.monitoring.dashboards.navigation import TO_WORKLOAD, WORKLOAD
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, stat, table
from gputally.monitoring.dashboards.scope import Scope

STATES = tuple(STATE_COLOURS)
HELD = tuple(each for each in STATES if each in ALLOCATED_STATES)

BUSY = "Measured compute use, in cards: two at 50% are one. With some unmeasured, a lower bound."

_MEANINGS = {
    State.ACTIVE: "Allocated, and used within the idle window.",
    State.IDLE: "Allocated, measured for the whole idle window, and not used in it.",
    State.UNMEASURED: "Allocated, and not known to be either active or idle.",
    State.UNHEALTHY: "Lost, withheld, or in need of a reset or replacement.",
    State.UNAVAILABLE: "Unallocated, on a cordoned or not-ready node.",
    State.STRANDED: "Unallocated where waiting work cannot fit, or outside every MIG instance.",
    State.FREE: "Unallocated, and ready to be given out.",
}


def in_state(s: Scope, metric: Metric, state: State, *labels: str) -> str:
    return s.unless_blind(lambda matcher: s.sum(s.fleet(metric, matcher), *labels), state, *labels)


def state_stat(s: Scope, metric: Metric, state: State, width: int = 4) -> Panel:
    expr = in_state(s, metric, state)
    colour = STATE_COLOURS[state]
    return stat(state.capitalize(), _MEANINGS[state], expr, colour=colour, width=width)


def state_lines(s: Scope, metric: Metric, states: Sequence[State] = STATES) -> list[Line]:
    """A query each, so that the stack's order is fixed."""
    return [Line(in_state(s, metric, each), each, STATE_COLOURS[each]) for each in states]


def state_columns(
    s: Scope, metric: Metric, states: Sequence[State], *labels: str
) -> list[TableColumn]:
    return [
        TableColumn(
            each.capitalize(), in_state(s, metric, each, *labels), colour=STATE_COLOURS[each]
        )
        for each in states
    ]


def only_rows(
    s: Scope, rows: str, columns: Sequence[TableColumn], *labels: str
) -> list[TableColumn]:
    return [
        TableColumn(c.title, s.among(c.expr, rows, *labels), c.unit, c.words, c.colour)
        for c in columns
    ]


def workload_table(s: Scope, title: str, about: str, rows: str, sort: str) -> Panel:
    columns = [
        TableColumn("Held", s.total(fleet.WORKLOAD_GPUS, *WORKLOAD)),
        TableColumn("Busy", s.total(fleet.WORKLOAD_USE["busy_gpus"], *WORKLOAD)),
        TableColumn("Measured", s.total(fleet.WORKLOAD_USE["measured_gpus"], *WORKLOAD)),
        *state_columns(s, fleet.WORKLOAD_GPUS, [State.IDLE], *WORKLOAD),
    ]
    kept = only_rows(s, rows, columns, *WORKLOAD)
    return table(title, about, WORKLOAD, kept, links={"workload": TO_WORKLOAD}, sort=sort)
