"""The columns of a report, which depend on what it is grouped by."""

from collections.abc import Callable, Mapping
from operator import attrgetter

from gputally.history.figures import states_of
from gputally.history.report import Figures, Report, Unattributed
from gputally.history.request import BUILT_IN_LABELS, Grouping, keys_of
from gputally.history.statement import Statement
from gputally.model.fleet import State, shown_amount
from gputally.presentation import ledger
from gputally.presentation.columns import Column, ColumnSet, amount, text
from gputally.presentation.units import Notation

_HOURS = Notation.period_total
UNATTRIBUTED = "(unattributed)"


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


def shown_value(key: str, value: str) -> str:
    return value or ("(missing)" if key in BUILT_IN_LABELS else UNATTRIBUTED)


def title_of(by: str) -> str:
    return by.replace(",", ", ").replace("_", " ").capitalize()


def row_name(by: str, labels: Mapping[str, str]) -> str:
    def part(dimension: str) -> str:
        if dimension == Grouping.WORKLOAD:
            return "{namespace}/{workload} ({workload_kind})".format_map(labels)
        if dimension == Grouping.QUEUE and labels["queue"]:
            return "{queue} ({scheduler})".format_map(labels)
        return shown_value(dimension, labels[dimension])

    return ", ".join(map(part, by.split(",")))


def filter_sentences(filters: Mapping[str, tuple[str, ...]]) -> list[str]:
    return [
        f"Only {key.replace('_', ' ')} {', '.join(shown_value(key, value) for value in values)}"
        for key, values in filters.items()
    ]


def unattributed_heading(work: Unattributed) -> str:
    count = len(work.largest)
    some = f", the largest {count} of {work.workloads}" if work.workloads > count else ""
    where = f" in {work.cluster}" if work.cluster else ""
    return f"Workloads with no {work.dimension}{where}{some}"


def label_column(key: str) -> Column:
    return text(
        key,
        title_of("kind" if key == "workload_kind" else key),
        lambda row: row.labels[key],
        draw=None if key in BUILT_IN_LABELS else lambda row: shown_value(key, row.labels[key]),
    )


def period_columns(answer: Report | Statement) -> list[Column]:
    """An exported file must say by itself what it covers."""
    return [
        text("currency", "Currency", lambda _: answer.currency),
        text("since", "Since", lambda _: answer.since.isoformat(), hidden=True),
        text("until", "Until", lambda _: answer.until.isoformat(), hidden=True),
        text("complete", "Complete", lambda _: str(answer.complete).lower()),
        text("simulated", "Simulated", lambda _: str(answer.simulated).lower()),
        amount("coverage", "Coverage", lambda row: answer.coverage[row.cluster], hidden=True),
    ]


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
    labels, named = keys_of(report.by), report.by.split(",")
    states = [state_column(state) for state in states_of(report.grouping)]
    state_keys = [column.key for column in states]
    use = ("busy_gpu_hours", "measured_gpu_hours", "energy_kwh", "cost")
    full_cost = ["capacity_cost"] if report.grouping is Grouping.POOL else []
    return ColumnSet(
        [
            *map(label_column, labels),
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
            *period_columns(report),
        ],
        terminal=("allocated_gpu_hours", *use, *full_cost),
        csv=(
            "cluster", *labels, *state_keys, "allocated_gpu_hours", *use, "priced_gpu_hours",
            "capacity_cost", "currency", "since", "until", "complete", "simulated", "coverage",
        ),
        console=(
            *sorted(labels, key=lambda label: label not in named), "cluster", "ledger",
            "allocated_gpu_hours", *state_keys, *use, "priced_gpu_hours", *full_cost, "coverage",
            "since", "until",
        ),
    )  # fmt: skip
