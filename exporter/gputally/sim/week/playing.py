"""Plays the week, and returns what Prometheus would have scraped.

Two thousand cycles would take a minute. So the servers are asked only when something happens, soon
after it, and every few hours, and each answer stands until the next.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from msgspec import Struct

from gputally.config.settings import Config
from gputally.metrics.metric import Metric
from gputally.sim.fixture import Fixture
from gputally.sim.week.cycles import AGGREGATOR, Cycles
from gputally.sim.week.script import SAMPLE_SECONDS, WEEK_SECONDS, WeekScript
from gputally.sim.week.series import Samples, Series, append, labels_of

EXPORTER_JOB, AGGREGATOR_JOB = "gputally-exporter", "gputally-aggregator"
AGGREGATOR_INSTANCE = "demo"

# The series that tell of a recent event have gone by then.
_SOON_SECONDS = 2 * SAMPLE_SECONDS
# After a longer pause an exporter would take it that nobody had been watching.
_LONGEST_PAUSE_SECONDS = 3 * 3600
_UP = Metric("up", "gauge", (), "Prometheus's own record of a scrape.")

_SeriesKey = tuple[str, str, tuple[str | None, ...]]  # the server, the metric and its labels


class _Answer(Struct, gc=False):
    """A value that a series kept from `since` until before `until`."""

    since: int
    until: int
    value: float
    repeated: bool = False  # More than one cycle gave it, so it does not follow the clock.


def sample_times(week: WeekScript, start: int) -> frozenset[int]:
    moments = range(0, WEEK_SECONDS + 1, SAMPLE_SECONDS)
    return frozenset(start + moment for moment in moments if not _is_gap(week, moment))


def play(
    live: Fixture, week: WeekScript, config: Config, start: int, check: Callable[[], None]
) -> Series:
    """`start` is the Unix time of the first sample. `check` may raise, to stop early."""
    cycles, changes = Cycles(live, week, config, start), week.changes()
    answers: defaultdict[_SeriesKey, list[_Answer]] = defaultdict(list)
    metrics: dict[str, Metric] = {}
    for moment, following in pairwise(_moments(changes)):
        check()
        if moment in changes:
            cycles.change(moment)
        scrapes = list(cycles.samples(moment))
        if _is_gap(week, moment):
            continue
        since, until = start + moment, start + following
        for server, samples in scrapes:
            for sample in (_UP(1), *samples):
                if sample.value is None:
                    continue
                known = answers[server, sample.metric.name, sample.labels]
                if known and known[-1].until == since and known[-1].value == sample.value:
                    known[-1].until, known[-1].repeated = until, True
                else:
                    metrics[sample.metric.name] = sample.metric
                    known.append(_Answer(since, until, float(sample.value)))
    return {
        labels_of(
            {"__name__": name, **_target(server)}
            | dict(zip(metrics[name].labels, values, strict=True))
        ): _runs(known, name.endswith("_seconds"))
        for (server, name, values), known in answers.items()
    }


def _is_gap(week: WeekScript, moment: int) -> bool:
    return any(gap.includes(moment) for gap in week.gaps)


def _moments(changes: set[int]) -> Iterator[int]:
    end = WEEK_SECONDS + SAMPLE_SECONDS
    for change, following in pairwise([*sorted(changes), end]):
        yield change
        yield from range(change + _SOON_SECONDS, following, _LONGEST_PAUSE_SECONDS)
    yield end


def _target(server: str) -> dict[str, str]:
    if server == AGGREGATOR:
        return {"job": AGGREGATOR_JOB, "instance": AGGREGATOR_INSTANCE}
    return {"job": EXPORTER_JOB, "instance": server}


def _runs(answers: list[_Answer], is_time: bool) -> list[Samples]:
    """An age or a time that kept pace with the clock from one answer to another goes on so."""
    rising = {
        answer.since
        for earlier, later in pairwise(answers)
        if is_time and later.value - earlier.value == later.since - earlier.since
        if earlier.until == later.since and not (earlier.repeated or later.repeated)
        for answer in (earlier, later)
    }
    runs: list[Samples] = []
    for answer in answers:
        count = (answer.until - answer.since) // SAMPLE_SECONDS
        rise = SAMPLE_SECONDS if answer.since in rising else 0
        append(runs, Samples(answer.since, count, SAMPLE_SECONDS, answer.value, rise))
    return runs
