"""`gputally why`: what holds one workload back, how sure that is, and what would start it."""

from collections.abc import Sequence

from msgspec.structs import replace

from gputally.analysis.waiting import failures, remedies
from gputally.analysis.waiting.lookup import Found, NoSuchWorkloadError, find, full_name
from gputally.analysis.waiting.not_waiting import cause_without_a_wait, doubts_without_a_wait
from gputally.analysis.waiting.options import Option, OptionFinder
from gputally.analysis.waiting.own_objects import own_objects
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import Cluster, WorkloadId
from gputally.model.explanation import CauseRow, Explanation, OptionRow
from gputally.model.reasons import RANK, Cause, Reason
from gputally.model.text import join_names
from gputally.model.workload_name import WorkloadName, means_kind

# These are seen and not predicted, so doubts about its placing do not touch them.
_OBSERVED = (Reason.FAILED, Reason.CANNOT_START, Reason.REFUSED)


def explain(
    cluster: Cluster,
    waiting: WaitingWork,
    name: WorkloadName,
    measured: bool,
    searched: Cluster | None = None,
) -> Explanation:
    """With `searched`, the name is looked for only in that part of the cluster."""
    found = _find(searched or cluster, name)
    waits = _waits_of(found, waiting) if found else []
    if found:
        causes, unevaluated = _judge(cluster, found, waits, waiting)
    else:
        found = Found(WorkloadId(name.namespace, name.kind, name.name))
        message = "It is not among the objects that gputally can read, and may be among the others."
        causes = [Cause(Reason.UNKNOWN, message, "See what `gputally doctor cluster` says.")]
        unevaluated = _unread_sources(cluster, name)
    certain = not unevaluated and causes[0].reason is not Reason.UNKNOWN
    may_promise = certain and causes[0].reason not in _OBSERVED
    options = _options(waits, waiting) if may_promise else []
    if options:
        remedy = remedies.promise(options, waits, waiting, cluster.stuck_pods)
    else:
        remedy = remedies.advice(causes[0], unevaluated, waits)
    causes[0] = replace(causes[0], remedy=remedy)

    first, wait = causes[0], min(waits, key=lambda wait: RANK[wait.reason], default=None)
    submission = wait.submission if wait else next(iter(found.submissions), None)
    position = submission.position if submission else None
    in_line = (
        other
        for schedule in cluster.schedules
        if submission
        for other in schedule.submissions_by_queue.get(submission.queue, ())
        if other.position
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
        namesakes=tuple(map(full_name, found.namesakes)),
    )


def _unread_sources(cluster: Cluster, name: WorkloadName) -> tuple[str, ...]:
    """What cannot be read at present, and could hold a workload of this name that has no pods."""
    unread = (
        f"{kind}s, since {resource} cannot be read"
        for kind, resource in cluster.unread_kinds.items()
        if (means_kind(name.kind, kind) if name.kind else kind == "Job")
    )
    return (*cluster.unread_schedulers, *unread)


def _find(cluster: Cluster, name: WorkloadName) -> Found | None:
    """It is None for a name that is not found while a source that could have it is down."""
    try:
        return find(cluster, name)
    except NoSuchWorkloadError as error:
        if _unread_sources(cluster, name):
            return None
        unread = [plural for kind, plural in cluster.unread_kinds.items() if kind != "Event"]
        if not unread:
            raise
        caveat = f"{join_names(unread)} cannot be read, so one with no pods would not show"
        raise NoSuchWorkloadError(f"{error} ({caveat})") from None


def _judge(
    cluster: Cluster, found: Found, waits: Sequence[Wait], waiting: WaitingWork
) -> tuple[list[Cause], tuple[str, ...]]:
    """Returns its causes, of which there is at least one, and what was not judged."""
    own = own_objects(cluster, found)
    has_ended = own.verdict or (found.pod and found.pod.finished)
    stuck = None if has_ended else failures.cannot_start(cluster, own)
    if not stuck and (has_ended or not waits):
        cause = cause_without_a_wait(cluster, own)
        return [cause], tuple(doubts_without_a_wait(cluster, found.workload, own, cause))
    causes = _causes(waits, waiting)
    if stuck:
        causes = [stuck, *(cause for cause in causes if cause.reason is not Reason.UNKNOWN)]
    if causes[0].reason in _OBSERVED:
        return causes, ()
    return causes, tuple(dict.fromkeys(text for wait in waits for text in wait.unevaluated))


def _waits_of(found: Found, waiting: WaitingWork) -> list[Wait]:
    """One workload can wait under two schedulers, as when Kueue admits it to Volcano."""
    if found.pod and found.pod.finished:
        return []
    keys = {(submission.queue, submission.key) for submission in found.submissions}
    queues = dict.fromkeys(submission.queue for submission in found.submissions)
    in_line = (wait for queue in queues for wait in waiting.by_queue.get(queue, ()))
    waits = [wait for wait in in_line if (wait.submission.queue, wait.submission.key) in keys]
    return [waiting.of_one_pod(wait, found.pod) for wait in waits] if found.pod else waits


def _causes(waits: Sequence[Wait], waiting: WaitingWork) -> list[Cause]:
    # Work under two schedulers, or in several groups, can have the same cause more than once.
    by_message = {cause.message: cause for wait in waits for cause in waiting.causes(wait)}
    causes = sorted(by_message.values(), key=lambda cause: RANK[cause.reason])
    return [cause for cause in causes if cause.reason is not Reason.UNKNOWN] or causes[:1]


def _options(waits: Sequence[Wait], waiting: WaitingWork) -> list[Option]:
    """Room on the nodes starts nothing that its queue still holds back."""
    blocked = [wait for wait in waits if wait.diagnosis.blockers]
    submissions = (wait.submission for wait in waits)
    if not blocked or any(found.causes or found.needs_more_than_room for found in submissions):
        return []
    if not all(wait.diagnosis.in_model for wait in blocked):
        return []
    # Of two schedulers the later one places the pods, and it may allow them fewer nodes.
    placer = blocked[-1].submission.queue.scheduler
    placed = next(wait for wait in blocked if wait.submission.queue.scheduler == placer)
    return OptionFinder(waiting.facts, placed.submission.workload).options(placed.diagnosis.step)
