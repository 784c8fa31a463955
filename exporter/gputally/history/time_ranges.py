"""Ranges of time, in whole milliseconds as Prometheus keeps them."""

from collections.abc import Iterable
from itertools import pairwise

from msgspec import Struct

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR


class TimeRange(Struct, frozen=True, order=True):
    """Includes its start, and not its end."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def overlap(self, other: "TimeRange") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))

    def clipped_to(self, other: "TimeRange") -> "TimeRange":
        return TimeRange(max(self.start, other.start), min(self.end, other.end))

    def split_at(self, times: Iterable[int]) -> list["TimeRange"]:
        inside = sorted({time for time in times if self.start < time < self.end})
        return [TimeRange(start, end) for start, end in pairwise([self.start, *inside, self.end])]


def merged(ranges: Iterable[TimeRange]) -> list[TimeRange]:
    """Sorts the ranges, and joins those that touch or overlap."""
    result: list[TimeRange] = []
    for current in sorted(ranges):
        if result and current.start <= result[-1].end:
            result[-1] = TimeRange(result[-1].start, max(result[-1].end, current.end))
        else:
            result.append(current)
    return result


def uncovered(whole: TimeRange, covered: Iterable[TimeRange]) -> list[TimeRange]:
    """Returns the parts of `whole` that are in none of the covered ranges."""
    inside = merged(part for part in covered if part.overlap(whole))
    starts = [whole.start, *(part.end for part in inside)]
    ends = [*(part.start for part in inside), whole.end]
    return [TimeRange(start, end) for start, end in zip(starts, ends, strict=True) if start < end]
