"""The latest start that follows from the deadlines of the work in front.

Holders can end early and in any order, and other waiting work can take what they give up. So a plan
in which they all end at once is not enough: each rival that could get in between must have a limit
on its run, and those limits are added up.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache

from msgspec import Struct

from gputally.analysis.placement.node_sets import has
from gputally.model.cluster import WorkloadId
from gputally.model.prospects import LatestStart
from gputally.model.text import join_names, plural
from gputally.planning.prospects.deadlines import Deadlines
from gputally.planning.prospects.rivals import Rival, rivals_of
from gputally.planning.prospects.searching import least_number
from gputally.planning.prospects.trials import Waiter, removal

_SECONDS_TO_ACT = 30  # for the controllers to stop one workload, and the scheduler to start another
_MOST_ENDING = 256


class _TimedHolder(Struct, frozen=True, order=True):
    end: float
    workload: WorkloadId
    is_in_its_way: bool  # It is on the waiting work's nodes, or shares its quota.


def latest_start(waiter: Waiter) -> LatestStart | None:
    deadlines, now = Deadlines(waiter.trials.joined.cluster), waiter.trials.joined.cluster.now
    timed = list(_timed_holders(waiter, deadlines))
    ending = sorted(holder for holder in timed if holder.is_in_its_way)[:_MOST_ENDING]
    # Kueue gives it the first flavor to have quota, and it stays there even if the nodes are full.
    if not ending or any(wait.submission.has_choice_of_quota for wait in waiter.waits):
        return None
    rivals = rivals_of(waiter, deadlines, {holder.workload for holder in timed})

    @cache
    def rivals_after(count: int) -> dict[WorkloadId, float] | None:
        return _runs_between(waiter, rivals, {holder.workload for holder in ending[:count]})

    def time_of(count: int) -> float:
        runs = rivals_after(count)
        return math.inf if runs is None else ending[count - 1].end + sum(runs.values())

    fewest = least_number(lambda count: rivals_after(count) is not None, 1, len(ending))
    if fewest is None:
        return None
    # Waiting for more holders can leave room for the rivals too, and so give an earlier time.
    count = min(fewest, len(ending), key=time_of) if rivals_after(fewest) else fewest
    at = math.ceil((time_of(count) + _SECONDS_TO_ACT) / 60) * 60
    if (deadlines.end_of(waiter.workload, ()) or math.inf) <= at:
        return None  # Its own deadline may come first.
    last, runs = ending[count - 1].workload, rivals_after(count) or {}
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


def _timed_holders(waiter: Waiter, deadlines: Deadlines) -> Iterator[_TimedHolder]:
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
        has_its_quota = waiter.shares_quota_with(row.namespace, row.queues)
        yield _TimedHolder(end, workload, bool(is_on_its_nodes or has_its_quota))


def _runs_between(
    waiter: Waiter, rivals: Sequence[Rival], gone: Collection[WorkloadId]
) -> dict[WorkloadId, float] | None:
    """Gives the rivals that may run after those have gone and before it, with their longest runs.

    It is None if the work is not sure to start even then. Each round lets some more rivals run to
    their limits, and plans again without them.
    """
    runs: dict[WorkloadId, float] = {}
    while True:
        starts = waiter.trials.outcome(removal([*gone, *runs])).starts
        left = [
            rival for rival in rivals if rival.workload not in runs and rival.workload not in gone
        ]
        if waiter.workload in starts:
            going = [r for r in left if not (r.workload in starts and r.takes_its_planned_share)]
            if not going:
                return runs
        else:
            # In a queue, a rival that cannot start can hold the others up, and never end.
            going = [
                r for r in left if r.longest_run and (r.workload in starts or r.is_in_no_queue)
            ]
        if not going:
            return None
        for rival in going:
            # Behind an admission check, a rival holds quota while its clock has yet to start.
            may_be_checked = rival.workload not in starts and rival.is_in_another_queue
            if not rival.longest_run or may_be_checked:
                return None
            runs[rival.workload] = rival.longest_run + _SECONDS_TO_ACT
