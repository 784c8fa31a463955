"""The latest start that follows from the deadlines of the work in front.

Holders can end early and in any order, and other waiting work can take what they give up. So a plan
in which they all end at once is not enough: each rival that could get in between must have a limit
on its run, and those limits are added up.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache

from gputally.analysis.placement.node_sets import has
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import PodSet, Scheduler, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.outlooks import OUTLOOKS, Outlook
from gputally.model.prospects import LatestStart
from gputally.model.text import join_names, plural
from gputally.planning.prospects.deadlines import Deadlines
from gputally.planning.prospects.searching import least_number
from gputally.planning.prospects.trials import Waiter, nodes_of, removal

_SECONDS_TO_ACT = 30  # for the controllers to stop one workload, and the scheduler to start another
_MOST_ENDING = 256
_WILL_NOT_START = (Outlook.NEEDS_A_CHANGE, Outlook.NOT_WAITING)


def latest_start(waiter: Waiter) -> LatestStart | None:
    deadlines, now = Deadlines(waiter.trials.joined.cluster), waiter.trials.joined.cluster.now
    ending = sorted(_ending(waiter, deadlines))[:_MOST_ENDING]
    if not ending:
        return None

    @cache
    def rivals_after(count: int) -> dict[WorkloadId, float] | None:
        return _runs_between(waiter, deadlines, {workload for _, workload in ending[:count]})

    def time_of(count: int) -> float:
        runs = rivals_after(count)
        return math.inf if runs is None else ending[count - 1][0] + sum(runs.values())

    fewest = least_number(lambda count: rivals_after(count) is not None, 1, len(ending))
    if fewest is None:
        return None
    # Waiting for more holders can leave room for the rivals too, and so give an earlier time.
    count = min(fewest, len(ending), key=time_of) if rivals_after(fewest) else fewest
    at = math.ceil((time_of(count) + _SECONDS_TO_ACT) / 60) * 60
    if (deadlines.end_of(waiter.workload, ()) or math.inf) <= at:
        return None  # Its own deadline may come first.
    last, runs = ending[count - 1][1], rivals_after(count) or {}
    others = f", the last of {count} with one" if count > 1 else ""
    between = f", and then the longest runs of {join_names(map(_name, runs))}" if runs else ""
    message = (
        f"By {datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC, within {_rounded_up(at - now)},"
        " if nothing new comes first."
        f" That follows from the deadline of {_name(last)}{others}{between}."
    )
    return LatestStart(at, message)


def _name(workload: WorkloadId) -> str:
    return f"{workload.namespace}/{workload.name}"


def _rounded_up(seconds: float) -> str:
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    if hours >= 48:
        return plural(math.ceil(seconds / 86400), "day")
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)


def _ending(waiter: Waiter, deadlines: Deadlines) -> Iterator[tuple[float, WorkloadId]]:
    """The work with a deadline that is on its nodes or shares its quota."""
    joined, nodes = waiter.trials.joined, waiter.trials.model.nodes
    assert joined.fleet.accounts is not None
    for row in joined.fleet.accounts.workloads:
        workload = WorkloadId(row.namespace, row.kind, row.name)
        places = [(nodes.numbers[pod.node], pod) for pod in row.pods if pod.node in nodes.numbers]
        held = (nodes.ledgers[node].pods[row.namespace, pod.name] for node, pod in places)
        # A pod that has yet to start has no deadline of its own.
        end = deadlines.end_of(workload, [] if row.waiting else [*held])
        if end is None or workload == waiter.workload:
            continue
        is_on_its_nodes = row.waiting or any(has(waiter.nodes, node) for node, _ in places)
        if is_on_its_nodes or waiter.shares_quota_with(row.namespace, row.queues):
            yield end, workload


def _runs_between(
    waiter: Waiter, deadlines: Deadlines, gone: Collection[WorkloadId]
) -> dict[WorkloadId, float] | None:
    """Gives the rivals that may run after those have gone and before it, with their longest runs.

    It is None if the work is not sure to start even then.
    """
    rivals, runs = _rivals(waiter, gone), dict[WorkloadId, float]()
    while True:
        starts = waiter.trials.outcome(removal([*gone, *runs])).starts
        left = {name: waits for name, waits in rivals.items() if name not in runs}
        if waiter.workload in starts:
            # The plan has left room for those that it starts before the work.
            going = [n for n in left if not (n in starts and _is_ahead(left[n], waiter))]
            if not going:
                return runs
        else:
            # In a queue, a rival that cannot start can hold the others up, and never end.
            going = [n for n in left if n in starts or _is_in_no_queue(left[n])]
            going = [n for n in going if deadlines.longest_run(left[n][0].submission)]
        limits = [deadlines.longest_run(left[name][0].submission) for name in going]
        # Behind an admission check, a rival holds quota while its clock has yet to start.
        may_be_checked = (n not in starts and _is_in_another_queue(left[n], waiter) for n in going)
        if not going or not all(limits) or any(may_be_checked):
            return None
        runs |= {n: (limit or 0) + _SECONDS_TO_ACT for n, limit in zip(going, limits, strict=True)}


def _rivals(waiter: Waiter, gone: Collection[WorkloadId]) -> dict[WorkloadId, list[Wait]]:
    """The waiting work that could take its room or its quota while those holders end."""
    trials, joined = waiter.trials, waiter.trials.joined
    records = (own for schedule in joined.cluster.schedules for own in schedule.submissions)
    relieved = {trials.quota_group(own.queue) for own in records if own.workload in gone}
    namespaces = {workload.namespace for workload in gone}

    def is_rival(workload: WorkloadId, waits: Sequence[Wait]) -> bool:
        if workload == waiter.workload or workload in gone or _cannot_overtake(waits, waiter):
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
    return {workload: waits for workload, waits in every.items() if is_rival(workload, waits)}


def _is_in_no_queue(waits: Sequence[Wait]) -> bool:
    return all(wait.submission.queue.scheduler == Scheduler.NONE for wait in waits)


def _is_in_another_queue(waits: Sequence[Wait], waiter: Waiter) -> bool:
    own = {wait.submission.queue for wait in waiter.waits}
    return not _is_in_no_queue(waits) and any(wait.submission.queue not in own for wait in waits)


def _priority(waits: Sequence[Wait]) -> int:
    return max((p.template.priority for w in waits for p in w.submission.demand.wanted), default=0)


def _places(waits: Sequence[Wait], waiter: Waiter) -> tuple[int, int] | None:
    """Gives its place and then the work's, if both are in the line of one queue."""
    theirs, ours = waits[0].submission, waiter.waits[0].submission
    is_one_line = len(waits) == len(waiter.waits) == 1 and theirs.queue == ours.queue
    if is_one_line and theirs.position and ours.position:
        return theirs.position, ours.position
    return None


def _is_ahead(waits: Sequence[Wait], waiter: Waiter) -> bool:
    if places := _places(waits, waiter):
        return places[0] < places[1]
    if not _is_in_no_queue([*waits, *waiter.waits]):
        return False
    theirs, ours = ((_priority(own), own[0].seconds or 0) for own in (waits, waiter.waits))
    return theirs >= ours


def _cannot_overtake(waits: Sequence[Wait], waiter: Waiter) -> bool:
    """It is behind the work, and either its queue is strict or it fits only where the work does."""
    if places := _places(waits, waiter):
        is_behind = places[0] > places[1]
    else:
        is_behind = _is_in_no_queue([*waits, *waiter.waits])
        is_behind &= _priority(waits) < _priority(waiter.waits)
    ours = waiter.waits[0].submission
    queues = (queue for own in waiter.trials.joined.cluster.schedules for queue in own.queues)
    if is_behind and any(q.id == ours.queue and q.strategy == "StrictFIFO" for q in queues):
        return True
    theirs = waits[0].submission.demand
    is_alike = _shape(theirs.step) == _shape(theirs.wanted) == _shape(ours.demand.wanted)
    return is_behind and is_alike and not any(fit.has_rules for fit, _ in waits[0].diagnosis.step)


def _shape(pod_sets: Sequence[PodSet]) -> list[object]:
    return [(own.count, own.template.needs.sizes, own.template.placement) for own in pod_sets]
