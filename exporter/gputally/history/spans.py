"""Stretches of time, in whole milliseconds as Prometheus keeps them."""

from collections.abc import Iterable
from itertools import pairwise

from msgspec import Struct

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR


class Span(Struct, frozen=True, order=True):
    start: int
    end: int  # not included

    @property
    def length(self) -> int:
        return self.end - self.start

    def overlap(self, other: "Span") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))

    def cut(self, edges: Iterable[int]) -> list["Span"]:
        inside = sorted({each for each in edges if self.start < each < self.end})
        return [Span(*pair) for pair in pairwise([self.start, *inside, self.end])]


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start <= result[-1].end:
            result[-1] = Span(result[-1].start, max(result[-1].end, span.end))
        else:
            result.append(span)
    return result


def uncovered(whole: Span, spans: Iterable[Span]) -> list[Span]:
    inside = merged(each for each in spans if each.overlap(whole))
    starts = [whole.start, *(each.end for each in inside)]
    ends = [*(each.start for each in inside), whole.end]
    return [Span(start, end) for start, end in zip(starts, ends, strict=True) if start < end]
