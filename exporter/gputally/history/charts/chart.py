"""What a page's charts show."""

from collections.abc import Iterable, Sequence
from enum import StrEnum, auto

from msgspec import Struct

from gputally.history.charts.steps import Steps, Values
from gputally.history.time_ranges import TimeRange


class ChartUnit(StrEnum):
    GPUS = auto()
    RATIO = auto()
    BYTES = auto()
    WATTS = auto()
    CELSIUS = auto()


class Line(Struct, frozen=True):
    name: str
    values: Values
    is_bound: bool = False  # It is a quota or a capacity, against which the others are read.


class Chart(Struct, frozen=True, kw_only=True):
    key: str
    title: str
    unit: ChartUnit = ChartUnit.GPUS
    stacked: bool = False
    lines: Sequence[Line]
    gaps: Sequence[TimeRange]  # Nothing was recorded at these times.
    note: str = ""


class MarkKind(StrEnum):
    FAULT = auto()
    EVICTION = auto()


class Mark(Struct, frozen=True):
    during: TimeRange  # It is rounded out to whole steps.
    kind: MarkKind
    reason: str
    labels: dict[str, str]  # These name the card, port, queue or workload.


class ChartSet(Struct, frozen=True):
    steps: Steps
    charts: Sequence[Chart]
    marks: Sequence[Mark]
    simulated: bool
    notes: Sequence[str]


def stack(parts: Iterable[tuple[str, Values]]) -> list[Line]:
    """Where one part has a value, the others are 0. Parts that are never more are left out."""
    named = list(parts)
    known = [any(v is not None for v in step) for step in zip(*(v for _, v in named), strict=True)]
    lines = [
        Line(
            name, [(v or 0.0) if is_known else None for v, is_known in zip(own, known, strict=True)]
        )
        for name, own in named
    ]
    return [line for line in lines if any(line.values)] or [
        Line("none", line.values) for line in lines[:1]
    ]


def added(parts: Iterable[Values]) -> Values:
    """A step is unknown only where every part is."""
    return [
        None if all(value is None for value in step) else sum(filter(None, step))
        for step in zip(*parts, strict=True)
    ]


def mean_of(line: Line, weights: Sequence[int]) -> float | None:
    """`weights` has the time with data in each step."""
    known = [(v, w) for v, w in zip(line.values, weights, strict=True) if v is not None and w]
    return sum(v * w for v, w in known) / sum(w for _, w in known) if known else None
