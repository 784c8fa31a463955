"""A period cut into equal steps, each of which is one point of a chart."""

import math
from collections.abc import Sequence

from msgspec import Struct

from gputally.history.sample_intervals import LOOKBACK, sample_intervals
from gputally.history.time_ranges import DAY, HOUR, MINUTE, TimeRange, merged

Values = Sequence[float | None]  # There is one for each step. None is not known.

# Samples may be five minutes apart, so each size is a whole number of those, or a part of one.
_SIZES = (
    *(minutes * MINUTE for minutes in (1, 5, 10, 15, 30)),
    *(hours * HOUR for hours in (1, 2, 3, 6, 12)),
    *(days * DAY for days in (1, 2, 7)),
)


class Steps(Struct, frozen=True):
    start: int
    size: int
    count: int

    @classmethod
    def over(cls, period: TimeRange, most: int) -> "Steps":
        """None reaches past the period's end, where samples may still be arriving."""
        size = next(size for size in _SIZES if period.length <= size * most)
        count, rounding = math.ceil(period.length / size), min(size, LOOKBACK)
        return cls(period.end // rounding * rounding - count * size, size, count)

    @property
    def whole(self) -> TimeRange:
        return TimeRange(self.start, self.start + self.count * self.size)

    def step(self, index: int) -> TimeRange:
        start = self.start + index * self.size
        return TimeRange(start, start + self.size)

    def start_of(self, at: int) -> int:
        return at - (at - self.start) % self.size

    def with_lead(self, count: int) -> "Steps":
        return Steps(self.start - count * self.size, self.size, self.count + count)

    def times_with(self, values: Values) -> list[TimeRange]:
        """Gives the stretches in which the value is above 0."""
        return merged(self.step(index) for index, value in enumerate(values) if value)

    def sampled_in(self, values: Values) -> list[int | None]:
        """Gives, for each step, the step whose samples stand for it.

        A step that is shorter than the time between samples has none of its own, and is no gap.
        """
        found = [None if value is None else index for index, value in enumerate(values)]
        if self.size < LOOKBACK:
            for interval in sample_intervals([at * self.size for at in found if at is not None]):
                first, end = interval.start // self.size, min(interval.end // self.size, self.count)
                found[first:end] = [first] * (end - first)
        return found

    def filled(self, values: Values) -> Values:
        return [None if at is None else values[at] for at in self.sampled_in(values)]


def is_ever_known(values: Values) -> bool:
    return any(value is not None for value in values)
