"""Work that is pending or has unplaced pods, with every reason that holds it back."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.ledger.totals import rounded
from gputally.analysis.placement.added_labels import added_label_doubts
from gputally.analysis.placement.node_sets import NodeSet, union
from gputally.analysis.waiting.blockers import ClusterFacts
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
    waits = [wait_of(found, diagnoser, cluster.now) for found in submissions if found.waiting]
    return _with_one_verdict_for_shared_pods(waits, cluster)


def _with_one_verdict_for_shared_pods(waits: list[Wait], cluster: Cluster) -> list[Wait]:
    """Pods that one scheduler has admitted to another start only when both let them."""
    if len({wait.submission.queue.scheduler for wait in waits}) < 2:
        return waits
    by_key = {(wait.submission.queue.scheduler, wait.submission.key): wait for wait in waits}
    for key, wait in by_key.items():
        if wait.submission.pending or not (step := wait.submission.demand.step):
            continue
        places = (schedule.members.get(step[0].template.key) for schedule in cluster.schedules)
        *_, last = key, *((p.queue.scheduler, p.submission) for p in places if p and p.submission)
        if last != key and (placer := by_key.get(last)):
            by_key[key] = _also_held_by(wait, placer, placer)
            by_key[last] = _also_held_by(placer, wait, placer)
    return [*by_key.values()]


def _also_held_by(wait: Wait, other: Wait, placer: Wait) -> Wait:
    """`placer` is whichever of the two chooses the nodes, so its diagnosis holds for both."""
    # Their queues are not this scheduler's, even where one has the same name.
    borrowed = (replace(cause, relieved_by=frozenset()) for cause in other.submission.causes)
    causes = (*wait.submission.causes, *borrowed)
    needs_more = wait.submission.needs_more_than_room or other.submission.needs_more_than_room
    submission = replace(wait.submission, causes=causes, needs_more_than_room=needs_more)
    return replace(
        wait,
        submission=submission,
        reasons=_reasons(submission, placer.diagnosis),
        diagnosis=placer.diagnosis,
        with_quota=placer.with_quota,
        unevaluated=tuple(dict.fromkeys((*wait.unevaluated, *other.unevaluated))),
    )


def wait_of(submission: Submission, diagnoser: Diagnoser, now: float) -> Wait:
    diagnosis = diagnoser.diagnose(submission.demand)
    reasons = _reasons(submission, diagnosis)
    on_nodes = _doubts_about_nodes(submission, diagnosis, reasons, diagnoser.facts)
    step = submission.demand.step_with_quota
    gpus = gpus_of(submission.demand.wanted, diagnoser.facts.sizer)
    return Wait(
        submission=submission,
        reasons=reasons,
        gpus=gpus if diagnoser.can_size(submission.demand) else None,
        seconds=None if submission.since is None else max(0.0, now - submission.since),
        diagnosis=diagnosis,
        with_quota=diagnoser.diagnose(Demand(step, step, step)) if step else diagnosis,
        unevaluated=(*submission.unevaluated, *on_nodes),
    )


def _reasons(submission: Submission, diagnosis: PlacementDiagnosis) -> tuple[Reason, ...]:
    reasons = {cause.reason for cause in submission.causes}
    reasons.update(blocker.reason for blocker in diagnosis.blockers)
    return tuple(sorted(reasons, key=RANK.__getitem__)) or (Reason.UNKNOWN,)


def _doubts_about_nodes(
    submission: Submission,
    diagnosis: PlacementDiagnosis,
    reasons: Sequence[Reason],
    facts: ClusterFacts,
) -> tuple[str, ...]:
    """What is not judged about the nodes, less what could not change the first of the reasons."""
    fits, doubts = [fit for fit, _ in diagnosis.step], diagnosis.unevaluated
    if any(reason in _NO_NODE_FITS for reason in reasons):
        doubts += submission.unevaluated_if_no_node_fits
    else:
        doubts += submission.unevaluated_if_a_node_fits
        if rules := facts.model.bound.rules_on_added_labels:
            pods = (pod_set.template for pod_set in submission.demand.step)
            doubts += tuple(added_label_doubts(submission.workload.kind, pods, rules))
    if any(fit.pod.placement.scheduler_name == DEFAULT_SCHEDULER for fit in fits):
        doubts += unjudged_refusals(submission.message)
    if not doubts or any(name for fit in fits for name in facts.sizer.not_understood(fit.pod)):
        return doubts
    for cause in submission.causes:
        if cause.on_any_nodes or RANK[cause.reason] <= RANK[Reason.EXCEEDS_QUOTA]:
            return ()
    if RANK[reasons[0]] >= RANK[Reason.VOLUME_UNAVAILABLE]:
        return doubts
    of_claims = {claim.unevaluated for fit in fits for claim in fit.claims}
    return tuple(doubt for doubt in doubts if doubt not in of_claims)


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
