"""Work that is pending, or has pods that are not placed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from gputally.analysis.sums import tidy
from gputally.model.cluster import Cluster, PodSet, Queue, Schedule, Submission
from gputally.model.fleet import Reason
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.objects import Key, Pod
from gputally.sharing.demand import Scale


class Wait(Struct, frozen=True):
    submission: Submission
    reason: Reason
    gpus: float | None
    selectors: tuple[dict[str, str], ...]  # a node that matches any of these could help it


def waits(cluster: Cluster, scale: Scale) -> Iterator[Wait]:
    unbound = [pod for pod in cluster.pods if not pod.node and not pod.terminating]
    for schedule in cluster.schedules:
        queues = {queue.id: queue for queue in schedule.queues}
        unplaced = _by_submission(unbound, schedule)
        for submission in schedule.submissions:
            pods = [PodSet(1, pod) for pod in unplaced[submission.key]]
            if submission.dormant or (submission.admitted and not pods):
                continue
            queue = queues.get(submission.queue)
            # Before admission its pods may not exist yet, or only some of them.
            options = [pods] if submission.admitted else [submission.pod_sets, pods]
            sized = [(_gpus(each, scale), each) for each in options]
            gpus, wanted = max(sized, key=lambda each: float("inf") if each[0] is None else each[0])
            flavors = [] if submission.admitted or not queue else queue.quotas
            selectors = {
                frozenset(own.items() | flavor.items()): own | flavor
                for own in (
                    s.template.node_selector for s in wanted if scale.demand(s.template) != 0
                )
                for flavor in [each.node_selector for each in flavors] or [{}]
                if all(own.get(key, value) == value for key, value in flavor.items())
            }
            yield Wait(submission, _reason(submission, queue), gpus, tuple(selectors.values()))


def waiting_gpus(group: Sequence[Wait]) -> float | None:
    amount = total(each.gpus for each in group)
    return None if amount is None else tidy(amount)


def _by_submission(pods: Sequence[Pod], schedule: Schedule) -> defaultdict[Key | None, list[Pod]]:
    members = schedule.members
    return group_by((p for p in pods if p.key in members), lambda p: members[p.key].submission)


def _gpus(pod_sets: Sequence[PodSet], scale: Scale) -> float | None:
    return total(times(scale.demand(each.template), each.count) for each in pod_sets)


def _reason(submission: Submission, queue: Queue | None) -> Reason:
    if submission.admitted:
        return Reason.UNKNOWN
    if queue is None:
        return Reason.QUEUE_MISSING
    return Reason.QUEUE_STOPPED if submission.stopped or not queue.open else Reason.UNKNOWN
