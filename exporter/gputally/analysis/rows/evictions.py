"""Evictions by queue. A Workload's own counts go when it does, so a running total is kept too."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from gputally.model.cluster import QueueId, Schedule, Scheduler
from gputally.model.fleet import EvictionRow
from gputally.model.grouping import group_by
from gputally.model.objects import Key

Why = tuple[str, str]  # reason and cause


class Evictions(Struct, frozen=True):
    seen: Mapping[tuple[Key, Why], int] | None = None  # None before the first look
    totals: Mapping[tuple[QueueId, Why], int] = {}


def step(
    before: Evictions, schedules: Sequence[Schedule]
) -> tuple[Evictions, dict[QueueId, tuple[EvictionRow, ...]]]:
    submissions = (submission for schedule in schedules for submission in schedule.submissions)
    queues = {queue.id for schedule in schedules for queue in schedule.queues}
    if not any(queue.scheduler == Scheduler.KUEUE for queue in queues):
        return before, {}  # Kueue cannot be read now: what it has counted is not new afterwards
    totals = Counter({key: count for key, count in before.totals.items() if key[0] in queues})
    current: Counter[tuple[QueueId, Why]] = Counter()
    seen = {}
    for each in submissions:
        for why, count in each.evictions.items():
            seen[each.key, why] = count
            current[each.queue, why] += count
            earlier = count if before.seen is None else before.seen.get((each.key, why), 0)
            totals[each.queue, why] += max(0, count - earlier)
    rows = {
        queue: tuple(EvictionRow(*key[1], current[key], totals[key]) for key in keys)
        for queue, keys in group_by(sorted(totals), lambda key: key[0]).items()
    }
    return Evictions(seen, dict(totals)), rows
