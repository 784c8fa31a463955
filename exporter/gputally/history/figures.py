"""Turns summed hours into a report's rows and totals. What was never measured stays absent.

Nothing is rounded until every sum has been made.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import asdict, replace

from gputally.history.integrals import Hours, RowKey
from gputally.history.measures import Measure, metrics_for
from gputally.history.report import Figures, ReportRow, Total, covers
from gputally.history.request import Grouping, Request, keys_of
from gputally.model.fleet import ALLOCATED_STATES, State
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.text import number

# The rows may lack this fraction of the pools' allocated hours without a warning.
_ALLOWED_SHORTFALL = 0.001

Amounts = Mapping[tuple[str, str], float]  # These are one row's hours, by measure and state.
SomeFigures = TypeVar("SomeFigures", bound=Figures)


def rounded(amount: float) -> float:
    return round(amount, 6)


def with_rounding(figures: SomeFigures) -> SomeFigures:
    amounts = {
        name: rounded(value) for name, value in asdict(figures).items() if isinstance(value, float)
    }
    states = {state: rounded(amount) for state, amount in figures.gpu_hours.items()}
    return replace(figures, gpu_hours=states, **amounts)


def states_of(by: Grouping | None) -> Sequence[State]:
    return tuple(State) if by is Grouping.POOL else ALLOCATED_STATES


def rows_of(cluster: str, request: Request, hours: Hours) -> list[ReportRow]:
    amounts: defaultdict[RowKey, dict[tuple[str, str], float]] = defaultdict(dict)
    for (key, measure, state), amount in hours.items():
        if measure != Measure.ALL_ALLOCATED:
            amounts[key][measure, state] = amount
    rows = [
        ReportRow(
            **asdict(_figures(request.grouping, row_amounts)),
            cluster=cluster,
            labels=dict(zip(keys_of(request.by), key, strict=True)),
        )
        for key, row_amounts in sorted(amounts.items())
        if any(measure == Measure.GPUS for measure, _ in row_amounts)
    ]
    return sorted(
        rows,
        key=lambda row: (
            _scheduler_apart(request.grouping, row) or "",
            -rounded(row.allocated_gpu_hours or 0),
        ),
    )


def _scheduler_apart(by: Grouping | None, row: ReportRow) -> str | None:
    """The queues' own series count a pod for each of its schedulers, so those are never added."""
    return row.labels["scheduler"] if by is Grouping.QUEUE else None


def _figures(by: Grouping | None, amounts: Amounts) -> Figures:
    def hours_of(measure: Measure, factor: float = 1) -> float | None:
        return times(amounts.get((measure, "")), factor)

    states = {
        state: amount for (measure, state), amount in amounts.items() if measure == Measure.GPUS
    }
    return _without_false_zeros(
        Figures(
            gpu_hours={str(state): states.get(state, 0.0) for state in (*states_of(by), *states)},
            allocated_gpu_hours=hours_of(Measure.ALLOCATED)
            if by is Grouping.POOL
            else sum(states.values()),
            busy_gpu_hours=hours_of(Measure.BUSY),
            measured_gpu_hours=hours_of(Measure.MEASURED),
            energy_kwh=hours_of(Measure.WATTS, 1 / 1000),
            cost=hours_of(Measure.COST),
            priced_gpu_hours=hours_of(Measure.PRICED) or 0.0,
            capacity_cost=hours_of(Measure.CAPACITY_COST),
            capacity_priced=by is Grouping.POOL
            and covers(hours_of(Measure.TIME_PRICED), hours_of(Measure.TIME)),
        )
    )


def _without_false_zeros(figures: Figures) -> Figures:
    """A gauge is 0 while nothing is held, which says nothing of the hours when it was absent."""
    held = any(figures.gpu_hours.values())
    if figures.busy_gpu_hours == 0 and not figures.all_measured:
        figures = replace(figures, busy_gpu_hours=None)
    if figures.energy_kwh == 0 and held:
        figures = replace(figures, energy_kwh=None)
    if not figures.priced_gpu_hours and not figures.all_priced:
        figures = replace(figures, cost=None)
    return figures


def totals_of(by: Grouping | None, rows: Sequence[ReportRow]) -> Iterator[Total]:
    groups = group_by(rows, lambda row: (row.cluster, _scheduler_apart(by, row)))
    for (cluster, scheduler), group in groups.items():
        states = dict.fromkeys(state for row in group for state in row.gpu_hours)
        figures = Figures(
            gpu_hours={
                state: sum(row.gpu_hours.get(state, 0.0) for row in group) for state in states
            },
            allocated_gpu_hours=total(row.allocated_gpu_hours for row in group),
            busy_gpu_hours=sum_of_known([row.busy_gpu_hours for row in group]),
            measured_gpu_hours=sum_of_known([row.measured_gpu_hours for row in group]),
            energy_kwh=sum_of_known([row.energy_kwh for row in group]),
            cost=sum_of_known([row.cost for row in group]),
            priced_gpu_hours=sum(row.priced_gpu_hours for row in group),
            capacity_cost=sum_of_known([row.capacity_cost for row in group]),
            capacity_priced=all(row.capacity_priced for row in group),
        )
        yield Total(**asdict(_without_false_zeros(figures)), cluster=cluster, scheduler=scheduler)


def sum_of_known(amounts: Sequence[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known) if known else None


def missing_series_warnings(request: Request, hours: Hours) -> Iterator[str]:
    """Warns if the ledger was recorded, but not all the series that this report reads."""
    sums: defaultdict[str, float] = defaultdict(float)
    for (_, measure, _), amount in hours.items():
        sums[measure] += amount
    metrics = metrics_for(request)
    never_absent = (Measure.GPUS, Measure.MEASURED, Measure.ALLOCATED)
    expected = [measure for measure in never_absent if measure in metrics]
    missing = [metrics[measure].name for measure in expected if measure not in sums]
    advice = "Check that all the rules of `gputally generate alerts` are loaded and succeed"
    if missing and any(sums.get(measure) for measure in expected):
        yield f"{' and '.join(missing)} had no samples. {advice}"
    shown, held = sums[Measure.GPUS], sums[Measure.ALL_ALLOCATED]
    if not covers(shown, held * (1 - _ALLOWED_SHORTFALL)):
        yield (
            f"pools had {number(held)} GPU-hours allocated, but only {number(shown)} were"
            f" recorded by {request.by}. {advice}"
        )
