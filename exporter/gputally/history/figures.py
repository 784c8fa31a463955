"""Integrals as rows and totals, with what was never measured left absent."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from gputally.history.integrals import METRICS, Hours, Key, Measure
from gputally.history.report import Figures, ReportRow, Total, covers
from gputally.history.request import KEYS, Grouping
from gputally.model.fleet import ALLOCATED_STATES, State
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.text import number

_SHORTFALL = 0.001  # of the pools' allocated hours, that rows may lack without a warning

Amounts = Mapping[tuple[str, str], float]  # one row's, by measure and state


def tidy(amount: float) -> float:
    return round(amount, 6)


def states_of(by: Grouping) -> Sequence[State]:
    return tuple(State) if by is Grouping.POOL else ALLOCATED_STATES


def rows_of(cluster: str, by: Grouping, hours: Hours) -> list[ReportRow]:
    amounts: defaultdict[Key, dict[tuple[str, str], float]] = defaultdict(dict)
    for (key, measure, state), amount in hours.items():
        if measure != Measure.ALL_ALLOCATED:
            amounts[key][measure, state] = amount
    rows = [
        ReportRow(
            **asdict(_figures(by, own)),
            cluster=cluster,
            labels=dict(zip(KEYS[by], key, strict=True)),
        )
        for key, own in sorted(amounts.items())
        if any(measure == Measure.GPUS for measure, _ in own)
    ]
    return sorted(
        rows, key=lambda r: (r.labels.get("scheduler", ""), -(r.allocated_gpu_hours or 0))
    )


def _figures(by: Grouping, amounts: Amounts) -> Figures:
    def one(measure: Measure, factor: float = 1) -> float | None:
        return _tidy_known(times(amounts.get((measure, "")), factor))

    states = {
        state: amount for (measure, state), amount in amounts.items() if measure == Measure.GPUS
    }
    return _without_false_zeros(
        Figures(
            gpu_hours={str(e): tidy(states.get(e, 0.0)) for e in (*states_of(by), *states)},
            allocated_gpu_hours=one(Measure.ALLOCATED)
            if by is Grouping.POOL
            else tidy(sum(states.values())),
            busy_gpu_hours=one(Measure.BUSY),
            measured_gpu_hours=one(Measure.MEASURED),
            energy_kwh=one(Measure.WATTS, 1 / 1000),
            cost=one(Measure.COST),
            priced_gpu_hours=one(Measure.PRICED) or 0.0,
            capacity_cost=one(Measure.CAPACITY_COST),
            capacity_priced=by is Grouping.POOL
            and covers(one(Measure.TIME_PRICED), one(Measure.TIME)),
        )
    )


def _tidy_known(amount: float | None) -> float | None:
    return None if amount is None else tidy(amount)


def _without_false_zeros(figures: Figures) -> Figures:
    """A gauge is 0 while nothing is held, which says nothing of the hours when it was absent."""
    held = any(figures.gpu_hours.values())
    return replace(
        figures,
        busy_gpu_hours=figures.busy_gpu_hours
        if figures.all_measured
        else figures.busy_gpu_hours or None,
        energy_kwh=figures.energy_kwh or None if held else figures.energy_kwh,
        cost=figures.cost if figures.priced_gpu_hours or figures.all_priced else None,
    )


def totals_of(rows: Sequence[ReportRow]) -> Iterator[Total]:
    """A pod can be in queues of two schedulers, so their rows are never added."""
    groups = group_by(rows, lambda row: (row.cluster, row.labels.get("scheduler")))
    for (cluster, scheduler), own in groups.items():
        states = dict.fromkeys(state for row in own for state in row.gpu_hours)
        figures = Figures(
            gpu_hours={s: tidy(sum(row.gpu_hours.get(s, 0.0) for row in own)) for s in states},
            allocated_gpu_hours=_tidy_known(total(row.allocated_gpu_hours for row in own)),
            busy_gpu_hours=_known_part([row.busy_gpu_hours for row in own]),
            measured_gpu_hours=_known_part([row.measured_gpu_hours for row in own]),
            energy_kwh=_known_part([row.energy_kwh for row in own]),
            cost=_known_part([row.cost for row in own]),
            priced_gpu_hours=tidy(sum(row.priced_gpu_hours for row in own)),
            capacity_cost=_known_part([row.capacity_cost for row in own]),
            capacity_priced=all(row.capacity_priced for row in own),
        )
        yield Total(**asdict(_without_false_zeros(figures)), cluster=cluster, scheduler=scheduler)


def _known_part(amounts: Sequence[float | None]) -> float | None:
    known = [each for each in amounts if each is not None]
    return tidy(sum(known)) if known else None


def doubts(by: Grouping, hours: Hours) -> Iterator[str]:
    """Signs that the ledger was recorded, but not all the series that this report reads."""
    sums: defaultdict[str, float] = defaultdict(float)
    for (_, measure, _), amount in hours.items():
        sums[measure] += amount
    always = (Measure.GPUS, Measure.MEASURED, Measure.ALLOCATED)
    expected = [each for each in always if each in METRICS[by]]
    missing = [METRICS[by][each].name for each in expected if each not in sums]
    advice = "Check that all the rules of `gputally generate alerts` are loaded and succeed"
    if missing and any(sums.get(each) for each in expected):
        yield f"{' and '.join(missing)} had no samples. {advice}"
    shown, held = sums[Measure.GPUS], sums[Measure.ALL_ALLOCATED]
    if not covers(shown, held * (1 - _SHORTFALL)):
        yield (
            f"pools had {number(held)} GPU-hours allocated, but only {number(shown)} were"
            f" recorded by {by}. {advice}"
        )
