"""Hours and money over a dashboard's time range, from the rollups that are taken each minute."""

from collections.abc import Sequence

from gputally.model.fleet import State
from gputally.monitoring.dashboards import styles
from gputally.monitoring.dashboards.panels import TableColumn
from gputally.monitoring.dashboards.scope import DashboardScope
from gputally.monitoring.queries import Labels
from gputally.monitoring.rollups import INTERVAL_SECONDS, Rollup


def total(scope: DashboardScope, rollup: Rollup, labels: Labels = (), *matchers: str) -> str:
    """Counts each sample as one interval, since a mean times the range would bill for gaps."""
    samples = f"sum_over_time({scope.rollup(rollup, *matchers)}[$__range])"
    return f"{scope.sum(samples, by=labels)} * {INTERVAL_SECONDS} / 3600"


def in_state(scope: DashboardScope, rollup: Rollup, state: State, labels: Labels = ()) -> str:
    return scope.unless_unmeasured(
        lambda matcher: total(scope, rollup, labels, matcher), state, by=labels
    )


def cost(scope: DashboardScope, hourly: Rollup, priced: Rollup, labels: Labels = ()) -> str:
    """Holding nothing costs 0, which must not pass for the cost of hours that had no price."""
    return scope.matching(
        total(scope, hourly, labels), f"{total(scope, priced, labels)} > 0", on=labels
    )


def state_columns(
    scope: DashboardScope, rollup: Rollup, states: Sequence[State], labels: Labels
) -> list[TableColumn]:
    return [
        TableColumn(
            f"{state.capitalize()} hours",
            in_state(scope, rollup, state, labels),
            colour=styles.STATE_COLOURS[state],
        )
        for state in states
    ]


def recorded_part(scope: DashboardScope, marker: Rollup) -> str:
    minutes = scope.aggregate("max", f"count_over_time({scope.rollup(marker)}[$__range])")
    return f"clamp_max({minutes} * {INTERVAL_SECONDS} / $__range_s, 1)"
