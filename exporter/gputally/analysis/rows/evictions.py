"""Evictions by queue. A workload's own counts go when it does, so a running total is kept too."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from gputally.model.cluster import QueueId, Schedule
from gputally.model.fleet import EvictionRow
from gputally.model.grouping import group_by
from gputally.model.objects import Key

ReasonAndCause = tuple[str, str]
RowsByQueue = dict[QueueId, tuple[EvictionRow, ...]]


class _SchedulerEvictions(Struct, frozen=True):
    seen: Mapping[tuple[Key, ReasonAndCause], int]  # each workload's counts at the last look
    totals: Mapping[tuple[QueueId, ReasonAndCause], int]


class Evictions(Struct, frozen=True):
    by_scheduler: Mapping[str, _SchedulerEvictions] = {}


def step(before: Evictions, schedules: Sequence[Schedule]) -> tuple[Evictions, RowsByQueue]:
    # A scheduler that cannot be read now keeps its counts, so that they are not new afterwards.
    by_scheduler = dict(before.by_scheduler)
    rows: RowsByQueue = {}
    for schedule in schedules:
        if schedule.queues:
            name = schedule.queues[0].id.scheduler
            by_scheduler[name], own_rows = _step_scheduler(by_scheduler.get(name), schedule)
            rows |= own_rows
    return Evictions(by_scheduler), rows


def _step_scheduler(
    before: _SchedulerEvictions | None, schedule: Schedule
) -> tuple[_SchedulerEvictions, RowsByQueue]:
    """At the first look `before` is None, and the evictions that are found add nothing."""
    queues = {queue.id for queue in schedule.queues}
    old_totals = before.totals if before else {}
    totals = Counter({key: count for key, count in old_totals.items() if key[0] in queues})
    current: Counter[tuple[QueueId, ReasonAndCause]] = Counter()
    seen = {}
    for submission in schedule.submissions:
        for why, count in submission.evictions.items():
            seen[submission.key, why] = count
            current[submission.queue, why] += count
            earlier = before.seen.get((submission.key, why), 0) if before else count
            totals[submission.queue, why] += max(0, count - earlier)
    rows = {
        queue: tuple(EvictionRow(*key[1], current[key], totals[key]) for key in keys)
        for queue, keys in group_by(sorted(totals), lambda key: key[0]).items()
    }
    return _SchedulerEvictions(seen, dict(totals)), rows
