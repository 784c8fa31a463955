"""Turns summed hours into a report's rows and totals. What was never measured stays absent."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from gputally.history.integrals import METRICS, Hours, Measure, RowKey
from gputally.history.report import Figures, ReportRow, Total, covers
from gputally.history.request import KEYS, Grouping
from gputally.model.fleet import ALLOCATED_STATES, State
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.text import number

# The rows may lack this fraction of the pools' allocated hours without a warning.
_ALLOWED_SHORTFALL = 0.001

Amounts = Mapping[tuple[str, str], float]  # These are one row's hours, by measure and state.


def rounded(amount: float) -> float:
    return round(amount, 6)


def states_of(by: Grouping) -> Sequence[State]:
    return tuple(State) if by is Grouping.POOL else ALLOCATED_STATES


def rows_of(cluster: str, by: Grouping, hours: Hours) -> list[ReportRow]:
    amounts: defaultdict[RowKey, dict[tuple[str, str], float]] = defaultdict(dict)
    for (key, measure, state), amount in hours.items():
        if measure != Measure.ALL_ALLOCATED:
            amounts[key][measure, state] = amount
    rows = [
        ReportRow(
            **asdict(_figures(by, row_amounts)),
            cluster=cluster,
            labels=dict(zip(KEYS[by], key, strict=True)),
        )
        for key, row_amounts in sorted(amounts.items())
        if any(measure == Measure.GPUS for measure, _ in row_amounts)
    ]
    return sorted(
        rows, key=lambda row: (row.labels.get("scheduler", ""), -(row.allocated_gpu_hours or 0))
    )


def _figures(by: Grouping, amounts: Amounts) -> Figures:
    def hours_of(measure: Measure, factor: float = 1) -> float | None:
        return _rounded_if_known(times(amounts.get((measure, "")), factor))

    states = {
        state: amount for (measure, state), amount in amounts.items() if measure == Measure.GPUS
    }
    return _without_false_zeros(
        Figures(
            gpu_hours={
                str(state): rounded(states.get(state, 0.0)) for state in (*states_of(by), *states)
            },
            allocated_gpu_hours=hours_of(Measure.ALLOCATED)
            if by is Grouping.POOL
            else rounded(sum(states.values())),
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


def _rounded_if_known(amount: float | None) -> float | None:
    return None if amount is None else rounded(amount)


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


def totals_of(rows: Sequence[ReportRow]) -> Iterator[Total]:
    """A pod can be in queues of two schedulers, so their rows are never added."""
    groups = group_by(rows, lambda row: (row.cluster, row.labels.get("scheduler")))
    for (cluster, scheduler), group in groups.items():
        states = dict.fromkeys(state for row in group for state in row.gpu_hours)
        figures = Figures(
            gpu_hours={
                state: rounded(sum(row.gpu_hours.get(state, 0.0) for row in group))
                for state in states
            },
            allocated_gpu_hours=_rounded_if_known(total(row.allocated_gpu_hours for row in group)),
            busy_gpu_hours=_sum_of_known([row.busy_gpu_hours for row in group]),
            measured_gpu_hours=_sum_of_known([row.measured_gpu_hours for row in group]),
            energy_kwh=_sum_of_known([row.energy_kwh for row in group]),
            cost=_sum_of_known([row.cost for row in group]),
            priced_gpu_hours=rounded(sum(row.priced_gpu_hours for row in group)),
            capacity_cost=_sum_of_known([row.capacity_cost for row in group]),
            capacity_priced=all(row.capacity_priced for row in group),
        )
        yield Total(**asdict(_without_false_zeros(figures)), cluster=cluster, scheduler=scheduler)


def _sum_of_known(amounts: Sequence[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return rounded(sum(known)) if known else None


def missing_series_warnings(by: Grouping, hours: Hours) -> Iterator[str]:
    """Warns if the ledger was recorded, but not all the series that this report reads."""
    sums: defaultdict[str, float] = defaultdict(float)
    for (_, measure, _), amount in hours.items():
        sums[measure] += amount
    never_absent = (Measure.GPUS, Measure.MEASURED, Measure.ALLOCATED)
    expected = [measure for measure in never_absent if measure in METRICS[by]]
    missing = [METRICS[by][measure].name for measure in expected if measure not in sums]
    advice = "Check that all the rules of `gputally generate alerts` are loaded and succeed"
    if missing and any(sums.get(measure) for measure in expected):
        yield f"{' and '.join(missing)} had no samples. {advice}"
    shown, held = sums[Measure.GPUS], sums[Measure.ALL_ALLOCATED]
    if not covers(shown, held * (1 - _ALLOWED_SHORTFALL)):
        yield (
            f"pools had {number(held)} GPU-hours allocated, but only {number(shown)} were"
            f" recorded by {by}. {advice}"
        )
