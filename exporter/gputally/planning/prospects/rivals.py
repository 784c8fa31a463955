"""The other waiting work that could take a workload's room or quota while holders end."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import PodSet, Scheduler, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.outlooks import OUTLOOKS, Outlook
from gputally.planning.prospects.deadlines import Deadlines
from gputally.planning.prospects.trials import Waiter, nodes_of

_WILL_NOT_START = (Outlook.NEEDS_A_CHANGE, Outlook.NOT_WAITING)


class Rival(Struct, frozen=True, kw_only=True):
    workload: WorkloadId
    longest_run: float | None
    is_in_no_queue: bool
    is_in_another_queue: bool
    # Whenever it starts, it takes only what a plan that starts it has set aside for it.
    takes_its_planned_share: bool


def rivals_of(waiter: Waiter, deadlines: Deadlines, timed: Collection[WorkloadId]) -> list[Rival]:
    """`timed` are all holders with a deadline. Wherever they run, their end gives quota back."""
    trials, joined = waiter.trials, waiter.trials.joined
    records = (own for schedule in joined.cluster.schedules for own in schedule.submissions)
    relieved = {trials.quota_group(own.queue) for own in records if own.workload in timed}
    namespaces = {workload.namespace for workload in timed}

    def is_rival(workload: WorkloadId, waits: Sequence[Wait]) -> bool:
        if workload == waiter.workload or _cannot_overtake(waits, waiter):
            return False
        if all(wait.certain and OUTLOOKS[wait.reason] in _WILL_NOT_START for wait in waits):
            return False
        queues = [wait.submission.queue for wait in waits]
        if waiter.shares_quota_with(workload.namespace, queues):
            return True
        gets_no_quota = (
            all(wait.certain and wait.submission.causes for wait in waits)
            and relieved.isdisjoint(map(trials.quota_group, queues))
            and workload.namespace not in namespaces
        )
        return bool(nodes_of(waits) & waiter.nodes) and not gets_no_quota

    every = group_by(joined.waiting.waits, lambda wait: wait.submission.workload)
    return [
        _rival(waits, waiter, deadlines) for own, waits in every.items() if is_rival(own, waits)
    ]


def _rival(waits: Sequence[Wait], waiter: Waiter, deadlines: Deadlines) -> Rival:
    our_queues = {wait.submission.queue for wait in waiter.waits}
    is_elsewhere = any(wait.submission.queue not in our_queues for wait in waits)
    has_choice = any(wait.submission.has_choice_of_quota for wait in waits)
    return Rival(
        workload=waits[0].submission.workload,
        longest_run=deadlines.longest_run(waits[0].submission),
        is_in_no_queue=_is_in_no_queue(waits),
        is_in_another_queue=is_elsewhere and not _is_in_no_queue(waits),
        takes_its_planned_share=_is_ahead(waits, waiter) and not has_choice,
    )


def _is_in_no_queue(waits: Sequence[Wait]) -> bool:
    return all(wait.submission.queue.scheduler == Scheduler.NONE for wait in waits)


def _priority(waits: Sequence[Wait]) -> int:
    return max((p.template.priority for w in waits for p in w.submission.demand.wanted), default=0)


def _places_ahead(waits: Sequence[Wait], waiter: Waiter) -> int | None:
    """It is below 0 for work behind, and None unless both are in the line of one queue."""
    theirs, ours = waits[0].submission, waiter.waits[0].submission
    is_one_line = len(waits) == len(waiter.waits) == 1 and theirs.queue == ours.queue
    if is_one_line and theirs.position and ours.position:
        return ours.position - theirs.position
    return None


def _is_ahead(waits: Sequence[Wait], waiter: Waiter) -> bool:
    if (places := _places_ahead(waits, waiter)) is not None:
        return places > 0
    if not _is_in_no_queue([*waits, *waiter.waits]):
        return False
    theirs, ours = ((_priority(own), own[0].seconds or 0) for own in (waits, waiter.waits))
    return theirs >= ours


def _is_behind(waits: Sequence[Wait], waiter: Waiter) -> bool:
    if (places := _places_ahead(waits, waiter)) is not None:
        return places < 0
    return _is_in_no_queue([*waits, *waiter.waits]) and _priority(waits) < _priority(waiter.waits)


def _cannot_overtake(waits: Sequence[Wait], waiter: Waiter) -> bool:
    """It is behind the work, and either its queue is strict or it fits only where the work does."""
    if not _is_behind(waits, waiter):
        return False
    theirs, ours = waits[0].submission.demand, waiter.waits[0].submission
    queues = (queue for own in waiter.trials.joined.cluster.schedules for queue in own.queues)
    if any(queue.id == ours.queue and queue.strategy == "StrictFIFO" for queue in queues):
        return True
    is_alike = _shape(theirs.step) == _shape(theirs.wanted) == _shape(ours.demand.wanted)
    return is_alike and not any(fit.has_rules for fit, _ in waits[0].diagnosis.step)


def _shape(pod_sets: Sequence[PodSet]) -> list[object]:
    return [(own.count, own.template.needs.sizes, own.template.placement) for own in pod_sets]
