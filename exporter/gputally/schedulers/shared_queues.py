"""Queues that namespaces share, as seen with the work of only one namespace."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from gputally.kube.kinds import Kind, Value
from gputally.model.cluster import Queue, Schedule, Submission
from gputally.model.objects import Key
from gputally.model.reasons import Cause, Reason
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs

UNKNOWN_STATE = "unknown"


def is_unread(inputs: SchedulerInputs, kind: Kind[Any]) -> bool:
    return inputs.partial and inputs.view.listing(kind).age is None


def queues_or_names(
    inputs: SchedulerInputs, kind: Kind[Value], named: Iterable[str]
) -> tuple[Value, ...]:
    """A queue that cannot be read is not missing, so one with only a name takes its place."""
    if not is_unread(inputs, kind):
        return inputs.view.items(kind)
    # A ClusterQueue with no selector would admit no namespace.
    bare = (
        {"metadata": {"name": name}, "spec": {"namespaceSelector": {}}}
        for name in sorted(set(named) - {""})
    )
    decoded = (kind.decode(msgspec.Raw(msgspec.json.encode(queue))) for queue in bare)
    return tuple(queue for queue in decoded if queue is not None)


def of_unknown_quota(queue: Queue, is_read: bool) -> Queue:
    state = queue.state if is_read else UNKNOWN_STATE
    return Queue(queue.id, state=state, quota_known=False)


def doubt_about_quota(queue: str, unread: str) -> str:
    """`unread` names the kinds that hold the queue's quota, if they cannot be read."""
    if unread:
        return f"the quota of {queue} and who holds it, since {unread} cannot be read"
    return f"what other namespaces hold and wait for in {queue}, since their work cannot be read"


def without_judging(
    schedule: Schedule, named: Mapping[Key, str], inputs: SchedulerInputs, queue_kind: Kind[Value]
) -> Schedule:
    """Gives waiting groups only the causes that do not rest on the work of other namespaces.

    `named` has the queue that each group names.
    """
    unread = queue_kind.resource if is_unread(inputs, queue_kind) else ""
    states = {queue.id: queue.state for queue in schedule.queues}
    submissions = (
        _in_queue(one, named[one.key], states.get(one.queue, ""), unread)
        if one.waiting and one.key in named
        else one
        for one in schedule.submissions
    )
    queues = (of_unknown_quota(q, is_read=False) if unread else q for q in schedule.queues)
    return replace(schedule, queues=tuple(queues), submissions=tuple(submissions))


def _in_queue(submission: Submission, name: str, state: str, unread: str) -> Submission:
    if not submission.queue.name:
        return gangs.held_back(submission, [quota_causes.queue_missing("queue", name)])
    if state != "open":
        return gangs.held_back(submission, [quota_causes.queue_stopped("queue", name, state)])
    message = f"It waits in queue {name}, where gputally sees only a part of the work."
    causes = [Cause(Reason.UNKNOWN, message, "See its PodGroup's events.")]
    doubts = [doubt_about_quota(f"queue {name}", unread)]
    return gangs.settled(gangs.held_back(submission, causes if submission.pending else (), doubts))
