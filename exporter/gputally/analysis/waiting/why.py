"""`gputally why`: what holds one workload back, how sure that is, and what would start it."""

from collections.abc import Sequence

from msgspec.structs import replace

from gputally.analysis.waiting import remedies
from gputally.analysis.waiting.lookup import Found, find
from gputally.analysis.waiting.not_waiting import cause_without_a_wait
from gputally.analysis.waiting.options import Option, OptionFinder
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import Cluster
from gputally.model.explanation import CauseRow, Explanation, OptionRow
from gputally.model.objects import Key
from gputally.model.reasons import RANK, Cause, Reason


def explain(cluster: Cluster, waiting: WaitingWork, name: Key, measured: bool) -> Explanation:
    found = find(cluster, name)
    waits = _waits_of(found, waiting)
    causes = _causes(waits, waiting) or [cause_without_a_wait(cluster, found)]
    unevaluated = tuple(dict.fromkeys(text for wait in waits for text in wait.unevaluated))
    certain = not unevaluated and causes[0].reason is not Reason.UNKNOWN
    options = _options(waits, waiting) if certain else []
    if options:
        remedy = remedies.promise(options, waits, waiting)
    else:
        remedy = remedies.advice(causes[0], unevaluated)
    causes[0] = replace(causes[0], remedy=remedy)

    first, wait = causes[0], min(waits, key=lambda wait: RANK[wait.reason], default=None)
    submission = wait.submission if wait else next(iter(found.submissions), None)
    position = submission.position if submission else None
    in_line = (
        other
        for schedule in cluster.schedules
        for other in schedule.submissions
        if submission and other.queue == submission.queue and other.position
    )
    return Explanation(
        namespace=found.workload.namespace,
        name=found.workload.name,
        kind=found.workload.kind,
        reason=first.reason,
        message=first.message,
        remedy=first.remedy,
        resource=first.resource,
        numbers=first.numbers,
        also=tuple(dict.fromkeys(c.reason for c in causes if c.reason != first.reason)),
        causes=tuple(
            CauseRow(c.reason, c.message, c.remedy, c.resource, c.numbers) for c in causes
        ),
        scheduler=submission.queue.scheduler if submission else None,
        queue=submission.queue.name if submission else None,
        priority=submission.priority if submission else None,
        position=position,
        queue_length=sum(1 for _ in in_line) if position else None,
        waiting_gpus=wait.gpus if wait else 0,
        waiting_seconds=wait.seconds if wait else None,
        unevaluated=unevaluated,
        scheduler_message=wait.submission.message if wait else "",
        use_measured=measured,
        certain=certain,
        options=tuple(map(OptionRow, options)),
    )


def _waits_of(found: Found, waiting: WaitingWork) -> list[Wait]:
    """One workload can wait under two schedulers, as when Kueue admits it to Volcano."""
    keys = {(submission.queue.scheduler, submission.key) for submission in found.submissions}
    waits = [w for w in waiting.waits if (w.submission.queue.scheduler, w.submission.key) in keys]
    return [waiting.of_one_pod(wait, found.pod) for wait in waits] if found.pod else waits


def _causes(waits: Sequence[Wait], waiting: WaitingWork) -> list[Cause]:
    causes = [cause for wait in waits for cause in waiting.causes(wait)]
    causes.sort(key=lambda cause: RANK[cause.reason])
    return [cause for cause in causes if cause.reason is not Reason.UNKNOWN] or causes[:1]


def _options(waits: Sequence[Wait], waiting: WaitingWork) -> list[Option]:
    """Room on the nodes starts nothing that its queue still holds back."""
    blocked = [wait for wait in waits if wait.diagnosis.blockers]
    if not blocked or any(wait.submission.causes or wait.submission.behind_head for wait in waits):
        return []
    finder = OptionFinder(waiting.facts, blocked[0].submission.workload)
    return finder.options(blocked[0].diagnosis.step)
