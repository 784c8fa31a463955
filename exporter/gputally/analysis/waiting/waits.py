"""Work that is pending or has unplaced pods, with every cause that holds it back."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from gputally.analysis.ledger.totals import rounded
from gputally.analysis.waiting.node_causes import PlacementExplainer, PlacementVerdict
from gputally.model.cluster import Cluster, PodSet, Submission
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.reasons import RANK, Cause, Reason
from gputally.sharing.request_sizes import RequestSizer

_STRANDING = (Reason.FRAGMENTED, Reason.HOST_RESOURCES)
_STRANDED_AFTER_SECONDS = 60


class Wait(Struct, frozen=True):
    submission: Submission
    causes: tuple[Cause, ...]  # never empty; the first gives the reason
    gpus: float | None
    seconds: float | None
    nodes: PlacementVerdict

    @property
    def reason(self) -> Reason:
        return self.causes[0].reason


def find_waits(cluster: Cluster, judge: PlacementExplainer, sizer: RequestSizer) -> list[Wait]:
    found = []
    for each in (s for schedule in cluster.schedules for s in schedule.submissions if s.waiting):
        nodes = judge.judge(each.demand)
        causes = sorted((*each.causes, *nodes.causes), key=lambda cause: RANK[cause.reason])
        seconds = None if each.since is None else max(0.0, cluster.now - each.since)
        gpus = gpus_of(each.demand.wanted, sizer)
        found.append(Wait(each, tuple(causes) or (_unknown(each),), gpus, seconds, nodes))
    return found


def _unknown(submission: Submission) -> Cause:
    said = f"The scheduler says: {submission.message}" if submission.message else ""
    message = f"Nothing that gputally evaluates holds it back. {said}".strip()
    return Cause(Reason.UNKNOWN, message, "See its events, and the constraints not evaluated.")


def gpus_of(pod_sets: Iterable[PodSet], sizer: RequestSizer) -> float | None:
    return total(times(sizer.demand(each.template), each.count) for each in pod_sets)


def waiting_gpus(group: Iterable[Wait]) -> float | None:
    amount = total(each.gpus for each in group)
    return None if amount is None else rounded(amount)


def once_per_workload(group: Iterable[Wait]) -> list[Wait]:
    """Work in queues of two schedulers is counted under the first, which admits it to the other."""
    return [
        each
        for alike in group_by(group, lambda each: each.submission.workload).values()
        for each in alike
        if each.submission.queue.scheduler == alike[0].submission.queue.scheduler
    ]


def stranded_nodes(group: Sequence[Wait]) -> set[str]:
    long = (
        w for w in group if w.reason in _STRANDING and (w.seconds or 0) > _STRANDED_AFTER_SECONDS
    )
    return set().union(*{each.nodes.hosts for each in long})
