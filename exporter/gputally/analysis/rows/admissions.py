"""How long work waited to be admitted. Each admission is kept until Prometheus has scraped it."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from gputally.analysis.rows.events import is_admitted
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.analysis.waiting.waits import gpus_of
from gputally.model.activity import RecentAdmission
from gputally.model.cluster import Cluster, Scheduler, Submission, WorkloadId
from gputally.model.fleet import WorkloadRow
from gputally.model.moments import Moment
from gputally.model.objects import Key

# This is longer than the longest scrape interval that history can be read from.
_KEPT_SECONDS = 360

SubmissionId = tuple[str, Key]  # The first part is the scheduler.


class Unadmitted(Struct, frozen=True, gc=False):
    since: float
    gpus: float | None


class Admissions(Struct, frozen=True):
    looked_at: Moment | None = None
    schedulers: frozenset[str] = frozenset()  # These could be read at that time.
    unadmitted: Mapping[SubmissionId, Unadmitted] = {}
    admitted: Mapping[SubmissionId, float | None] = {}  # The values are the schedulers' own times.
    recent: tuple[RecentAdmission, ...] = ()


def id_of(submission: Submission) -> SubmissionId:
    return submission.queue.scheduler, submission.key


def step(
    before: Admissions, cluster: Cluster, waiting: WaitingWork, workloads: Sequence[WorkloadRow]
) -> Admissions:
    admitted = {
        id_of(submission): submission
        for schedule in cluster.schedules
        for submission in schedule.submissions
        if submission.counted and (submission.admitted_at is not None or is_admitted(submission))
    }
    new = [
        submission
        for key, submission in admitted.items()
        if key not in before.admitted or before.admitted[key] != submission.admitted_at
    ]
    found = _admissions(new, before, cluster.now, waiting, workloads) if new else ()
    recent = {(a.workload, a.queue, a.submission, a.since): a for a in (*found, *before.recent)}
    return Admissions(
        looked_at=cluster.now,
        schedulers=frozenset(q.id.scheduler for s in cluster.schedules for q in s.queues)
        | ({Scheduler.NONE} if cluster.every_scheduler_read else set()),
        unadmitted={
            key: _unadmitted(before, key, wait.submission.since, wait.gpus)
            for wait in waiting.waits
            if (key := id_of(wait.submission)) not in admitted and wait.submission.since is not None
        },
        admitted={key: submission.admitted_at for key, submission in admitted.items()},
        recent=tuple(
            admission
            for admission in recent.values()
            if cluster.now - admission.since - admission.waited_seconds < _KEPT_SECONDS
        ),
    )


def _unadmitted(
    before: Admissions, key: SubmissionId, since: float, gpus: float | None
) -> Unadmitted:
    """Kueue forgets the time of an eviction once it reserves quota again, so it is kept here."""
    earlier = before.unadmitted.get(key)
    is_same_wait = earlier is not None and since <= (before.looked_at or 0)
    return Unadmitted(earlier.since if earlier and is_same_wait else since, gpus)


def _admissions(
    new: Sequence[Submission],
    before: Admissions,
    now: float,
    waiting: WaitingWork,
    workloads: Sequence[WorkloadRow],
) -> Iterator[RecentAdmission]:
    wanted = {submission.workload.name for submission in new}
    held = {
        WorkloadId(row.namespace, row.kind, row.name): row.allocated_gpus
        for row in workloads
        if row.name in wanted
    }
    for submission in new:
        seen = before.unadmitted.get(id_of(submission))
        if (span := _wait_of(submission, seen, before, now)) is None:
            continue
        if seen:
            gpus = seen.gpus
        elif submission.reserved:
            gpus = gpus_of(submission.reserved, waiting.sizer)
        else:
            gpus = gpus_of(submission.demand.wanted, waiting.sizer)
            gpus = None if gpus is None else gpus + held.get(submission.workload, 0)
        if gpus != 0:
            since, until = int(span[0]), span[1]
            names = (submission.workload, submission.queue, submission.key[1])
            yield RecentAdmission(*names, since, max(0, round(until - since)), gpus)


def _wait_of(
    submission: Submission, seen: Unadmitted | None, before: Admissions, now: float
) -> tuple[float, float] | None:
    """Returns when the wait began and ended, or None if either is not known."""
    if submission.admitted_at is not None:
        since = seen.since if seen else None if submission.evictions else submission.created
        return None if since is None else (since, submission.admitted_at)
    # Without a time from the scheduler, it was admitted at some time since the last cycle.
    looked_at = before.looked_at
    if looked_at is None or now - looked_at > _KEPT_SECONDS:
        return None
    if submission.queue.scheduler not in before.schedulers:
        return None
    return (seen.since if seen else now), now
