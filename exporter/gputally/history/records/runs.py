"""Tells apart the workloads that have had one name, one after another."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from gputally.history.records.reader import Span
from gputally.history.sample_intervals import LONGEST_INTERVAL
from gputally.history.time_ranges import MINUTE, TimeRange, merged, uncovered
from gputally.model.grouping import group_by


class Run(Struct, frozen=True, order=True):
    during: TimeRange
    uid: str = ""
    overlaps: bool = False  # Another of its name existed for part of that time.

    def distance_to(self, at: int) -> int:
        return max(0, self.during.start - at, at + 1 - self.during.end)


def runs_of(spans: Sequence[Span], recorded_time: Callable[[int, int], int]) -> list[Run]:
    """A UID makes one run of all its time. With none, a run ends where it was seen to be absent."""
    by_uid = group_by(spans, lambda span: span.labels.get("workload_uid", ""))
    unnamed = merged(span.during for span in by_uid.pop("", []))
    named = [
        Run(TimeRange(min(s.during.start for s in own), max(s.during.end for s in own)), uid)
        for uid, own in by_uid.items()
    ]
    taken = [run.during for run in named]
    rest = [Run(part) for during in unnamed for part in uncovered(during, taken)]
    runs: list[Run] = []
    for run in sorted([*named, *rest]):
        if runs:
            runs[-1:] = _followed_by(runs[-1], run, recorded_time)
        else:
            runs.append(run)
    return runs


def _followed_by(earlier: Run, later: Run, recorded_time: Callable[[int, int], int]) -> list[Run]:
    first, second = earlier.during, later.during
    if not (earlier.uid and later.uid):
        if recorded_time(first.end, second.start):
            return [earlier, later]
        joined = TimeRange(first.start, max(first.end, second.end))
        return [Run(joined, earlier.uid or later.uid, earlier.overlaps)]
    if first.overlap(second) > LONGEST_INTERVAL or first.start == second.start:
        return [Run(first, earlier.uid, overlaps=True), Run(second, later.uid, overlaps=True)]
    # The pods of a deleted workload can take a while to end.
    ended = TimeRange(first.start, min(first.end, second.start))
    return [Run(ended, earlier.uid, earlier.overlaps), later]


def run_at(runs: Sequence[Run], at: int) -> Run:
    """Returns the run of that time, or else the nearest."""
    # People are shown the minute in which a run began, and type that.
    if at % MINUTE == 0:
        for run in runs:
            if at <= run.during.start < at + MINUTE:
                return run
    return min(reversed(runs), key=lambda run: run.distance_to(at))
