"""The columns of a report, which depend on what it is grouped by."""

from collections.abc import Callable
from operator import attrgetter

from gputally.history.figures import states_of
from gputally.history.report import Figures, Report
from gputally.history.request import KEYS, Grouping
from gputally.model.fleet import State, shown_amount
from gputally.presentation import ledger
from gputally.presentation.columns import Column, ColumnSet, amount, text
from gputally.presentation.units import Notation

_HOURS = Notation.period_total


def hours_in_state(figures: Figures, state: str) -> float | None:
    return shown_amount(figures.gpu_hours, figures.measured_gpu_hours, state)


def state_column(state: str) -> Column:
    return amount(
        f"{state}_gpu_hours",
        state.capitalize(),
        lambda row: hours_in_state(row, state),
        _HOURS,
        short_title=ledger.SHORT_TITLES[state],
        hidden=state not in (State.ACTIVE, State.IDLE, State.UNMEASURED),
    )


def _label(key: str) -> Column:
    return text(key, key.removeprefix("workload_").capitalize(), lambda row: row.labels[key])


def _total(key: str, title: str, complete: Callable[[Figures], bool], places: int = 1) -> Column:
    """It is written as a lower bound where it is not complete."""
    read = attrgetter(key)
    return Column(
        key,
        title,
        read,
        lambda notation, row: notation.period_total(read(row), complete(row), places),
    )


def columns_of(report: Report) -> ColumnSet:
    labels = KEYS[report.by]
    states = [state_column(state) for state in states_of(report.by)]
    state_keys = [column.key for column in states]
    use = ("busy_gpu_hours", "measured_gpu_hours", "energy_kwh", "cost")
    full_cost = ["capacity_cost"] if report.by is Grouping.POOL else []
    return ColumnSet(
        [
            *map(_label, labels),
            text("cluster", "Cluster", hidden=len(report.coverage) == 1),
            text("ledger", "Ledger", lambda row: ledger.describe_states(row.gpu_hours)),
            amount("allocated_gpu_hours", "Allocated", unit=_HOURS),
            *states,
            _total("busy_gpu_hours", "Busy", attrgetter("all_measured")),
            amount("measured_gpu_hours", "Measured", unit=_HOURS, hidden=True),
            _total("energy_kwh", "kWh", attrgetter("all_measured")),
            _total("cost", f"Cost {report.currency}".strip(), attrgetter("all_priced"), places=2),
            amount("priced_gpu_hours", "Priced", unit=_HOURS, hidden=True),
            _total("capacity_cost", "Full cost", attrgetter("capacity_priced"), places=2),
            # An exported file must say by itself what it covers.
            text("currency", "Currency", lambda _: report.currency),
            text("since", "Since", lambda _: report.since.isoformat(), hidden=True),
            text("until", "Until", lambda _: report.until.isoformat(), hidden=True),
            text("complete", "Complete", lambda _: str(report.complete).lower()),
            text("simulated", "Simulated", lambda _: str(report.simulated).lower()),
            amount("coverage", "Coverage", lambda row: report.coverage[row.cluster], hidden=True),
        ],
        terminal=("allocated_gpu_hours", *use, *full_cost),
        csv=(
            "cluster", *labels, *state_keys, "allocated_gpu_hours", *use, "priced_gpu_hours",
            "capacity_cost", "currency", "since", "until", "complete", "simulated", "coverage",
        ),
        console=(
            *sorted(labels, key=lambda label: label != report.by), "cluster", "ledger",
            "allocated_gpu_hours", *state_keys, *use, "priced_gpu_hours", *full_cost, "coverage",
            "since", "until",
        ),
    )  # fmt: skip
