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
    submissions = [s for schedule in cluster.schedules for s in schedule.submissions if s.counted]
    running = group_by(
        filter(is_admitted, submissions), lambda submission: submission.queue.scheduler
    )
    new = (
        event for submission in submissions for event in _events(submission, before, cluster.now)
    )
    by_queue = group_by(dict.fromkeys((*before.rows, *new)), lambda event: event.queue)
    schedulers = {queue.scheduler for queue in queues}
    # A scheduler that cannot be read now has not lost its queues.
    kept = (q for q in by_queue if q in queues or q.scheduler not in schedulers)
    return RecentEvents(
        {name: frozenset(submission.key for submission in running[name]) for name in schedulers},
        tuple(row for queue in sorted(kept) for row in _latest(by_queue[queue])),
    )


def is_admitted(submission: Submission) -> bool:
    started = submission.placed_pods or submission.queue.scheduler != Scheduler.NONE
    return submission.phase is Phase.ADMITTED and bool(started)


def _latest(rows: Sequence[EventRow]) -> list[EventRow]:
    return sorted(rows, key=lambda event: (-event.at, event.name))[:_KEPT_PER_QUEUE]


def _events(submission: Submission, before: RecentEvents, now: float) -> Iterator[EventRow]:
    def row(event: str, at: float, cause: str = "") -> EventRow:
        names = (submission.workload.namespace, submission.workload.name, submission.workload.kind)
        return EventRow(submission.queue, *names, event, cause, at)

    known = before.admitted.get(submission.queue.scheduler)
    if submission.admitted_at is not None:
        yield row("admitted", submission.admitted_at)
    elif known is not None and submission.key not in known and is_admitted(submission):
        yield row("admitted", now)
    if submission.eviction and submission.eviction.reason == "Preempted":
        yield row("preempted", submission.eviction.at, submission.eviction.cause)
    elif submission.eviction:
        yield row("evicted", submission.eviction.at, submission.eviction.reason)
