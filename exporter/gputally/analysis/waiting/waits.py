"""Work that is pending or has unplaced pods, with every reason that holds it back."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from gputally.analysis.ledger.totals import rounded
from gputally.analysis.placement.node_sets import NodeSet, union
from gputally.analysis.waiting.diagnosis import Diagnoser, PlacementDiagnosis
from gputally.analysis.waiting.scheduler_words import unjudged_refusals
from gputally.model.cluster import Cluster, Demand, PodSet, Submission
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.placement import DEFAULT_SCHEDULER
from gputally.model.reasons import RANK, Reason
from gputally.sharing.request_sizes import RequestSizer

_STRANDING = (Reason.FRAGMENTED, Reason.HOST_RESOURCES)
_STRANDED_AFTER_SECONDS = 60
_NO_NODE_FITS = (Reason.NO_MATCHING_NODE, Reason.EXCEEDS_CAPACITY, Reason.VOLUME_UNAVAILABLE)


class Wait(Struct, frozen=True):
    """A Submission that waits, with its queue's reasons and those that lie with the nodes."""

    submission: Submission
    reasons: tuple[Reason, ...]  # never empty, and in their order of rank
    gpus: float | None
    seconds: float | None
    diagnosis: PlacementDiagnosis
    with_quota: (
        PlacementDiagnosis  # on the nodes that the quota which it waits for would open to it
    )
    unevaluated: tuple[str, ...]

    @property
    def reason(self) -> Reason:
        return self.reasons[0]

    @property
    def certain(self) -> bool:
        return not self.unevaluated and self.reason is not Reason.UNKNOWN


def find_waits(cluster: Cluster, diagnoser: Diagnoser) -> list[Wait]:
    submissions = (found for schedule in cluster.schedules for found in schedule.submissions)
    return [wait_of(found, diagnoser, cluster.now) for found in submissions if found.waiting]


def wait_of(submission: Submission, diagnoser: Diagnoser, now: float) -> Wait:
    diagnosis = diagnoser.diagnose(submission.demand)
    reasons = {cause.reason for cause in submission.causes}
    reasons.update(blocker.reason for blocker in diagnosis.blockers)
    unevaluated = (*submission.unevaluated, *diagnosis.unevaluated)
    if not reasons.isdisjoint(_NO_NODE_FITS):
        unevaluated += submission.unevaluated_if_no_node_fits
    if any(fit.pod.placement.scheduler_name == DEFAULT_SCHEDULER for fit, _ in diagnosis.step):
        unevaluated += unjudged_refusals(submission.message)
    step = submission.demand.step_with_quota
    return Wait(
        submission=submission,
        reasons=tuple(sorted(reasons, key=RANK.__getitem__)) or (Reason.UNKNOWN,),
        gpus=gpus_of(submission.demand.wanted, diagnoser.facts.sizer),
        seconds=None if submission.since is None else max(0.0, now - submission.since),
        diagnosis=diagnosis,
        with_quota=diagnoser.diagnose(Demand(step, step, step)) if step else diagnosis,
        unevaluated=unevaluated,
    )


def gpus_of(pod_sets: Iterable[PodSet], sizer: RequestSizer) -> float | None:
    return total(times(sizer.demand(pod_set.template), pod_set.count) for pod_set in pod_sets)


def waiting_gpus(waits: Iterable[Wait]) -> float | None:
    amount = total(wait.gpus for wait in waits)
    return None if amount is None else rounded(amount)


def once_per_workload(waits: Iterable[Wait]) -> list[Wait]:
    """Work in queues of two schedulers is counted under the first, which admits it to the other."""
    return [
        wait
        for own in group_by(waits, lambda wait: wait.submission.workload).values()
        for wait in own
        if wait.submission.queue.scheduler == own[0].submission.queue.scheduler
    ]


def stranded_nodes(waits: Sequence[Wait]) -> NodeSet:
    """The nodes whose unallocated cards are of no use to the work that waits for them."""
    return union(
        wait.diagnosis.matching_nodes
        for wait in waits
        if wait.reason in _STRANDING
        and wait.certain
        and (wait.seconds or 0) > _STRANDED_AFTER_SECONDS
    )
