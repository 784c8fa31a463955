"""Works out how long each sample stands for, from the timestamps of the samples themselves.

One evaluation of a rule group, or one scrape, gives all its series the same timestamp. The sample
interval runs from that timestamp to the next one. A series with no sample at that timestamp did not
exist during the interval. Time that is in no interval was not recorded, and is a gap in the report.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low

from msgspec import Struct

from gputally.history.time_ranges import MINUTE, SECOND, TimeRange, merged

# By default, Prometheus goes on returning a series' last sample for this long.
LOOKBACK = 5 * MINUTE
LONGEST_INTERVAL = LOOKBACK + 10 * SECOND

# The usual step between samples is the median of this many steps before or after a sample.
_NEIGHBOURS = 5
_MIN_NEIGHBOURS = 3
# Samples this far outside a range can still change the intervals inside it.
MARGIN = (_NEIGHBOURS + 1) * LONGEST_INTERVAL
# A step of more than this many usual steps means that a sample was missed.
_MISSED_AFTER_STEPS = 1.5

# The intervals of one batch differ in length by at most this fraction.
_LENGTH_TOLERANCE = 0.02
_MAX_BATCH_SIZE = 1440


class SampleBatch(Struct, frozen=True):
    """Consecutive samples that stand for about the same time, so that one query can add them up.

    `covers` is the time that is counted. It is shorter than the intervals only in a batch of one
    interval, which crosses the edge of the range that was asked for.
    """

    intervals: tuple[TimeRange, ...]
    covers: TimeRange

    @property
    def milliseconds_per_sample(self) -> float:
        return self.covers.length / len(self.intervals)

    @property
    def query_range(self) -> TimeRange:
        """Holds exactly these samples, with none on either end.

        Prometheus 2 counts a sample on the left end of a range and Prometheus 3 does not.
        """
        first, last = self.intervals[0], self.intervals[-1]
        return TimeRange(first.start - 1, last.start + last.length // 2)

    def halves(self) -> tuple["SampleBatch", ...]:
        """Returns nothing for a single sample, which cannot be split."""
        middle = len(self.intervals) // 2
        if middle == 0:
            return ()
        return _batch_of(self.intervals[:middle]), _batch_of(self.intervals[middle:])


def _batch_of(intervals: Sequence[TimeRange]) -> SampleBatch:
    return SampleBatch(tuple(intervals), TimeRange(intervals[0].start, intervals[-1].end))


def sample_intervals(timestamps: Sequence[int]) -> list[TimeRange]:
    """A sample lasts until the next one. The last before an outage lasts for one usual step."""
    steps = [later - earlier for earlier, later in pairwise(timestamps)]
    # Two stray samples in an outage must not set the usual step, unless there are few others.
    needed = _MIN_NEIGHBOURS if len(steps) > 2 * _MIN_NEIGHBOURS else 1
    intervals = []
    for index, timestamp in enumerate(timestamps):
        length = _interval_length(
            step=steps[index] if index < len(steps) else None,
            usual_before=_usual_step(steps[max(0, index - _NEIGHBOURS) : index], needed),
            usual_after=_usual_step(steps[index + 1 : index + 1 + _NEIGHBOURS], needed),
        )
        if length:
            intervals.append(TimeRange(timestamp, timestamp + length))
    return intervals


def _usual_step(steps: Sequence[int], needed: int) -> int:
    """Returns 0 if too few of the steps are short enough to be a scrape or rule interval."""
    plausible = [step for step in steps if step <= LONGEST_INTERVAL]
    return median_low(plausible) if len(plausible) >= needed else 0


def _interval_length(*, step: int | None, usual_before: int, usual_after: int) -> int:
    """`step` is the time until the next sample, if there is one."""
    usual = usual_before or usual_after
    if step is None:
        return usual
    # It may be usual on either side, so that a change of the interval is not taken for an outage.
    if step <= _MISSED_AFTER_STEPS * max(usual_before, usual_after):
        return step
    return min(usual, step)


def without_stale_repeats(
    recorded: Sequence[TimeRange], scraped: Sequence[TimeRange]
) -> list[TimeRange]:
    """Drops the rule evaluations that only repeated an old scrape.

    When scraping stops with no staleness marker, rules see the last values for the whole lookback.
    """
    fresh = merged(TimeRange(scrape.start, scrape.end + scrape.length) for scrape in scraped)
    fresh_starts = [part.start for part in fresh]

    def is_repeat(interval: TimeRange) -> bool:
        index = bisect_right(fresh_starts, interval.start)
        return index > 0 and 0 <= interval.start - fresh[index - 1].end < LOOKBACK

    return [interval for interval in recorded if not is_repeat(interval)]


def batches_within(intervals: Sequence[TimeRange], within: TimeRange) -> Iterator[SampleBatch]:
    batch: list[TimeRange] = []
    first = bisect_right(intervals, within.start, key=lambda interval: interval.end)
    for index in range(first, len(intervals)):
        interval = intervals[index]
        if interval.start >= within.end:
            break
        crosses_edge = interval.overlap(within) < interval.length
        if batch and (crosses_edge or not _can_extend(batch, interval)):
            yield _batch_of(batch)
            batch = []
        if crosses_edge:
            yield SampleBatch((interval,), interval.clipped_to(within))
        else:
            batch.append(interval)
    if batch:
        yield _batch_of(batch)


def _can_extend(batch: Sequence[TimeRange], interval: TimeRange) -> bool:
    same_length = abs(interval.length - batch[0].length) <= _LENGTH_TOLERANCE * batch[0].length
    return same_length and interval.start == batch[-1].end and len(batch) < _MAX_BATCH_SIZE
