"""How long each sample stands for, worked out from the times of the samples themselves.

One rule evaluation, or one scrape, gives all its series the same timestamp: a beat. A series with
no sample at a beat did not exist then. Where there is no beat, nothing was recorded.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low

from msgspec import Struct

from gputally.history.spans import MINUTE, SECOND, Span, merged

LOOKBACK = 5 * MINUTE
LONGEST_INTERVAL = LOOKBACK + 10 * SECOND
_NEIGHBOURS = 5
_ENOUGH = 3
MARGIN = (_NEIGHBOURS + 1) * LONGEST_INTERVAL  # of beats that bear on a span from outside it
_LATE = 1.5  # intervals, after which a beat was missed
_ALIKE = 0.02  # beats that differ in length by less can share one weight
_MOST_BEATS = 1440  # in one query


class Run(Struct, frozen=True):
    """Consecutive beats that each stand for about the same time."""

    beats: tuple[Span, ...]
    covers: Span  # less than its one beat, where an edge cuts that

    @property
    def weight(self) -> float:
        return self.covers.length / len(self.beats)

    @property
    def window(self) -> Span:
        """Holds just these samples. Its ends are clear of any, so whether a server counts a sample
        on the left end (Prometheus 2) or not (3) makes no difference."""
        first, last = self.beats[0], self.beats[-1]
        return Span(first.start - 1, last.start + last.length // 2)

    def halves(self) -> tuple["Run", ...]:
        middle = len(self.beats) // 2
        return (_whole(self.beats[:middle]), _whole(self.beats[middle:])) if middle else ()


def _whole(beats: Sequence[Span]) -> Run:
    return Run(tuple(beats), Span(beats[0].start, beats[-1].end))


def beats_of(times: Sequence[int]) -> list[Span]:
    """Each lasts until the next. Before a silence, it lasts as long as its neighbours did."""
    steps = [later - earlier for earlier, later in pairwise(times)]

    def usual(near: Sequence[int]) -> int:
        plausible = [each for each in near if each <= LONGEST_INTERVAL]
        # Two stray samples in an outage set no pace, unless there is little else to go by.
        enough = len(plausible) >= (_ENOUGH if len(steps) > 2 * _ENOUGH else 1)
        return median_low(plausible) if enough else 0

    beats = []
    for index, at in enumerate(times):
        before = usual(steps[max(0, index - _NEIGHBOURS) : index])
        after = usual(steps[index + 1 : index + 1 + _NEIGHBOURS])
        # Either side will do, so that a change of interval is no outage.
        on_time = index < len(steps) and steps[index] <= _LATE * max(before, after)
        if length := steps[index] if on_time else min([before or after, *steps[index : index + 1]]):
            beats.append(Span(at, at + length))
    return beats


def without_echoes(recorded: Sequence[Span], scraped: Sequence[Span]) -> list[Span]:
    """When scraping stops without a word, rules repeat the last values for the whole lookback."""
    fresh = merged(Span(each.start, each.end + each.length) for each in scraped)
    starts = [each.start for each in fresh]

    def echoes(beat: Span) -> bool:
        index = bisect_right(starts, beat.start)
        return bool(index) and 0 <= beat.start - fresh[index - 1].end < LOOKBACK

    return [each for each in recorded if not echoes(each)]


def runs_within(beats: Sequence[Span], span: Span) -> Iterator[Run]:
    run: list[Span] = []
    for index in range(bisect_right(beats, span.start, key=lambda each: each.end), len(beats)):
        beat = beats[index]
        if beat.start >= span.end:
            break
        cut = beat.overlap(span) < beat.length
        if run and (cut or not _continues(run, beat)):
            yield _whole(run)
            run = []
        if cut:
            yield Run((beat,), Span(max(beat.start, span.start), min(beat.end, span.end)))
        else:
            run.append(beat)
    if run:
        yield _whole(run)


def _continues(run: Sequence[Span], beat: Span) -> bool:
    alike = abs(beat.length - run[0].length) <= _ALIKE * run[0].length
    return alike and beat.start == run[-1].end and len(run) < _MOST_BEATS
