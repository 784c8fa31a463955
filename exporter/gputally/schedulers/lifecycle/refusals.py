"""Work whose controller cannot create its pods, so that no pod shows its demand."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from gputally.kube.controllers import Controller
from gputally.kube.events import CREATION_REASONS, ClusterEvent
from gputally.model.cluster import Demand, Phase, PodSet, Schedule, Submission, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Owner, Pod
from gputally.model.reasons import Cause
from gputally.schedulers import gangs
from gputally.schedulers.lifecycle.refusal_causes import causes_from_words, live_quota_causes
from gputally.schedulers.slice_quotas import SliceQuotas, is_slice_quota_refusal
from gputally.schedulers.unqueued.resource_quotas import ResourceQuota
from gputally.schedulers.workloads import Ancestry, BatchJob, workload_id

_QUOTAS_UNREAD = "the quota that refused its pods, since resourcequotas cannot be read"
_RETRY = "whether its controller's next try succeeds, now that the ResourceQuota has room"
# Timestamps are in whole seconds, and one pass of a controller can both create pods and fail.
_SAME_PASS_SECONDS = 2
# A pod's generated name keeps at least this much of a long name of its controller.
_NAME_KEPT = 40


class Refusal(Struct, frozen=True):
    workload: WorkloadId
    uncreated: PodSet
    causes: tuple[Cause, ...]
    since: float | None
    message: str  # the API server's own
    unevaluated: tuple[str, ...]
    owner: Owner | None = None  # of the controller
    wanted_pods: int = 0  # all that the controller should have


class RefusalFinder:
    def __init__(
        self,
        events: Sequence[ClusterEvent],
        quotas: Sequence[ResourceQuota] | None,
        pods: Sequence[Pod],
        ancestry: Ancestry,
        slice_quotas: SliceQuotas,
    ) -> None:
        """`quotas` is None when they cannot be read."""
        self._quotas = group_by(quotas or (), lambda quota: quota.key[0])
        self._doubt = _QUOTAS_UNREAD if quotas is None else _RETRY
        self._pods, self._ancestry = pods, ancestry
        self._slice_quotas = slice_quotas
        self._events: defaultdict[WorkloadId, list[ClusterEvent]] = defaultdict(list)
        for event in (event for event in events if event.reason in CREATION_REASONS):
            about = event.about
            self._events[WorkloadId(event.namespace, about.kind, about.name)].append(event)
            if about.kind == "ReplicaSet":
                deployment = about.name.rpartition("-")[0]
                self._events[WorkloadId(event.namespace, "Deployment", deployment)].append(event)

    def _pods_of(self, controller: WorkloadId) -> list[Pod]:
        """Pods are in the order of their keys, and their names begin with their controller's."""
        prefix = (controller.namespace, controller.name[:_NAME_KEPT])
        start = bisect_left(self._pods, prefix, key=attrgetter("key"))
        end = bisect_left(self._pods, (prefix[0], f"{prefix[1]}~"), key=attrgetter("key"))
        owned = ((pod, pod.owner) for pod in self._pods[start:end])
        wanted = (controller.kind, controller.name)
        return [pod for pod, owner in owned if owner and (owner.kind, owner.name) == wanted]

    def _last_words(self, controller: WorkloadId, uid: str = "") -> str:
        """Its newest complaint, unless it has created a pod since."""
        own = (event for event in self._events.get(controller, ()) if event.is_about(uid))
        latest = max(own, key=lambda event: event.last_seen, default=None)
        if latest is None:
            return ""
        since = latest.last_seen + _SAME_PASS_SECONDS
        has_recovered = any((pod.created or 0) > since for pod in self._pods_of(controller))
        return "" if has_recovered else latest.message

    def of_controllers(
        self, jobs: Sequence[BatchJob], controllers: Sequence[Controller]
    ) -> Iterator[Refusal]:
        active = (job.as_controller() for job in jobs if job.creates_pods)
        for controller in (*active, *controllers):
            if controller.uncreated and (refusal := self._judge(controller, controller.uncreated)):
                yield refusal

    def _judge(self, controller: Controller, uncreated: PodSet) -> Refusal | None:
        namespace, name = controller.key
        own_id, quotas = WorkloadId(namespace, controller.kind, name), self._quotas[namespace]
        if controller.failure:
            # The condition keeps the words of the first failure, so an event can be newer.
            newer = [
                event
                for event in self._events.get(own_id, ())
                if event.last_seen >= (controller.failed_at or 0)
            ]
            latest = max(newer, key=lambda event: event.last_seen, default=None)
            words = latest.message if latest else controller.failure
        else:
            words = self._last_words(own_id, controller.uid)
        of_slices = list(self._slice_quotas.of_one_more(uncreated.template))
        is_explained = not words or (bool(of_slices) and is_slice_quota_refusal(words))
        causes = of_slices if is_explained else causes_from_words(words, quotas)
        stated = {(cause.reason, cause.resource) for cause in causes}
        live = live_quota_causes(uncreated.template, quotas)
        causes += [cause for cause in live if (cause.reason, cause.resource) not in stated]
        if not causes and not words:
            return None
        if not controller.failure:  # A controller's count of its pods can lag behind them.
            present = sum(not pod.finished for pod in self._pods_of(own_id))
            count = min(uncreated.count, controller.wanted_pods - present)
            uncreated = PodSet(count, uncreated.template)
        if uncreated.count <= 0:
            return None
        chain = self._ancestry.of_owner(namespace, Owner(controller.kind, name))
        since = controller.failed_at or controller.created
        workload, doubts = workload_id(namespace, chain), () if causes else (self._doubt,)
        refusal = Refusal(workload, uncreated, tuple(causes), since, words, doubts)
        return replace(refusal, owner=controller.owner, wanted_pods=controller.wanted_pods)

    def of_submission(self, submission: Submission) -> Refusal | None:
        """For a kind of job that is not watched, the quota that it holds tells its pods."""
        if submission.workload not in self._events or submission.phase is not Phase.ADMITTED:
            return None
        present = submission.placed_pods + sum(part.count for part in submission.demand.wanted)
        missing = sum(part.count for part in submission.reserved) - present
        words = self._last_words(submission.workload) if missing > 0 else ""
        if not words:
            return None
        # Nothing shows which of its pods are missing, and most are of its most numerous set.
        usual = max(submission.reserved, key=lambda part: part.count)
        causes = causes_from_words(words, self._quotas[submission.workload.namespace])
        since = submission.admitted_at or submission.since
        doubts = () if causes else (self._doubt,)
        uncreated = PodSet(min(missing, usual.count), usual.template)
        return Refusal(submission.workload, uncreated, tuple(causes), since, words, doubts)


def with_refusals(submission: Submission, refusals: Sequence[Refusal]) -> Submission:
    """Adds the uncreated pods to its demand, and what refuses them to its causes."""
    if not refusals:
        return submission
    uncreated = tuple(refusal.uncreated for refusal in refusals if refusal.uncreated.count)
    demand = submission.demand
    if demand.wanted:
        demand, since = replace(demand, wanted=demand.wanted + uncreated), submission.since
    else:
        demand = gangs.demand_of(uncreated, (), min_member=1)
        since = refusals[0].since or submission.since
    return replace(
        submission,
        demand=demand,
        since=since,
        uncreated_pods=sum(part.count for part in uncreated),
        causes=(*submission.causes, *(c for refusal in refusals for c in refusal.causes)),
        unevaluated=(*submission.unevaluated, *(u for r in refusals for u in r.unevaluated)),
        message=refusals[0].message or submission.message,
    )


def add_to_queues(
    schedules: Sequence[Schedule],
    refusals: Sequence[Refusal],
    finder: RefusalFinder,
    batch_jobs: Collection[Key],
) -> tuple[list[Schedule], list[Refusal]]:
    """Gives each refusal to the queue that has its workload, and returns the others."""
    left = group_by(refusals, lambda refusal: refusal.workload)
    by_owner = {
        WorkloadId(refusal.workload.namespace, refusal.owner.kind, refusal.owner.name): workload
        for workload, own in left.items()
        for refusal in own
        if refusal.owner
    }
    told: set[WorkloadId] = set()

    def completed(submission: Submission) -> Submission:
        workload = submission.workload
        if not (submission.phase is Phase.ADMITTED or submission.pending) or workload in told:
            return submission
        own = left.pop(workload, None) or left.pop(by_owner.get(workload, workload), [])
        is_watched = workload.kind == "Job" and (workload.namespace, workload.name) in batch_jobs
        if not own and not is_watched and (refusal := finder.of_submission(submission)):
            own = [refusal]
        if own:
            told.add(workload)
        return with_refusals(submission, [_in_queue(refusal, submission) for refusal in own])

    def reopened(submission: Submission) -> Submission:
        """A group whose pods have all ended is still the place of those that are to follow."""
        if submission.phase is not Phase.FINISHED or submission.workload not in left:
            return submission
        return completed(replace(submission, phase=Phase.PENDING, causes=(), demand=Demand()))

    updated = [replace(s, submissions=tuple(map(completed, s.submissions))) for s in schedules]
    if left:
        updated = [replace(s, submissions=tuple(map(reopened, s.submissions))) for s in updated]
    return updated, [refusal for own in left.values() for refusal in own]


def _in_queue(refusal: Refusal, submission: Submission) -> Refusal:
    # A queue that happens to have the namespace's name gives no ResourceQuota back.
    causes = tuple(replace(cause, relieved_by=frozenset()) for cause in refusal.causes)
    count = refusal.uncreated.count
    if submission.pending:  # Its demand can already have pods that do not exist.
        known = submission.placed_pods + sum(part.count for part in submission.demand.wanted)
        count = max(0, min(count, refusal.wanted_pods - known))
    return replace(refusal, causes=causes, uncreated=PodSet(count, refusal.uncreated.template))
