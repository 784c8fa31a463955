"""Recent admissions and evictions. They are kept, as a finished workload's record is deleted."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from gputally.model.cluster import Cluster, Phase, Scheduler, Submission
from gputally.model.fleet import EventRow
from gputally.model.grouping import group_by
from gputally.model.objects import Key

_KEPT_PER_QUEUE = 20


class RecentEvents(Struct, frozen=True):
    admitted: Mapping[str, frozenset[Key]] = {}  # by scheduler, at the last look
    rows: tuple[EventRow, ...] = ()  # the latest first


def step(before: RecentEvents, cluster: Cluster) -> RecentEvents:
    queues = {queue.id for schedule in cluster.schedules for queue in schedule.queues}
    submissions = [s for each in cluster.schedules for s in each.submissions if s.counted]
    running = group_by(filter(_is_admitted, submissions), lambda each: each.queue.scheduler)
    new = (event for each in submissions for event in _events(each, before, cluster.now))
    by_queue = group_by(dict.fromkeys((*before.rows, *new)), lambda each: each.queue)
    schedulers = {each.scheduler for each in queues}
    # A scheduler that cannot be read now has not lost its queues.
    kept = (q for q in by_queue if q in queues or q.scheduler not in schedulers)
    return RecentEvents(
        {name: frozenset(each.key for each in running[name]) for name in schedulers},
        tuple(row for queue in sorted(kept) for row in _latest(by_queue[queue])),
    )


def _is_admitted(submission: Submission) -> bool:
    started = submission.placed_pods or submission.queue.scheduler != Scheduler.NONE
    return submission.phase is Phase.ADMITTED and bool(started)


def _latest(rows: Sequence[EventRow]) -> list[EventRow]:
    return sorted(rows, key=lambda each: (-each.at, each.name))[:_KEPT_PER_QUEUE]


def _events(each: Submission, before: RecentEvents, now: float) -> Iterator[EventRow]:
    def row(event: str, at: float, cause: str = "") -> EventRow:
        names = (each.workload.namespace, each.workload.name, each.workload.kind)
        return EventRow(each.queue, *names, event, cause, at)

    known = before.admitted.get(each.queue.scheduler)
    if each.admitted_at is not None:
        yield row("admitted", each.admitted_at)
    elif known is not None and each.key not in known and _is_admitted(each):
        yield row("admitted", now)
    if each.eviction and each.eviction.reason == "Preempted":
        yield row("preempted", each.eviction.at, each.eviction.cause)
    elif each.eviction:
        yield row("evicted", each.eviction.at, each.eviction.reason)
