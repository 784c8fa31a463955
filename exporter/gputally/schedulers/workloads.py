"""A workload is what a person submitted: the top owner of a set of pods."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from operator import attrgetter

from msgspec import Struct, field

from gputally.kube.controllers import Controller
from gputally.kube.kinds import Condition, Kind, Metadata, Shape, holds, reading
from gputally.kube.pod_status import shortened
from gputally.kube.pods import PodShape, to_template
from gputally.model.cluster import PodSet, WorkloadId
from gputally.model.objects import Key, ObjectMeta, Owner, Pod
from gputally.model.pod_life import PodFault
from gputally.model.reasons import Cause, Reason
from gputally.model.time_limits import TimeLimit
from gputally.schedulers.job_failures import FailureLimits, evictions_survived

_JOB_CONTROLLER = "kubernetes.io/job-controller"


class BatchJob(Struct, frozen=True):
    key: Key
    owner: Owner | None
    created: float | None
    labels: dict[str, str]
    suspended: bool
    finished: bool
    uncreated: PodSet  # the pods that it should have now but has not created
    uid: str = ""
    wanted_pods: int = 0  # at once
    failure: PodFault | None = None
    failed_pods: int = 0
    runs_here: bool = True  # False while it is being deleted, or is left to another controller
    meta: ObjectMeta = ObjectMeta()
    time_limit: TimeLimit | None = None
    retries: bool = True
    has_later_pods: bool = False
    evictions_survived: tuple[float, float] = (0, 0)

    @property
    def creates_pods(self) -> bool:
        is_active = self.runs_here and not (self.finished or self.suspended)
        return is_active and self.uncreated.count > 0

    def as_controller(self) -> Controller:
        return Controller(
            "Job", self.key, self.uid, self.owner, self.created, self.wanted_pods, self.uncreated
        )


class _BatchJobSpec(FailureLimits, frozen=True):
    parallelism: int = 1
    completions: int | None = None
    suspend: bool = False
    active_deadline_seconds: int | None = None
    managed_by: str = _JOB_CONTROLLER
    template: PodShape = field(default_factory=PodShape)


class _BatchJobStatus(Shape, frozen=True):
    start_time: datetime | None = None
    active: int = 0
    succeeded: int = 0
    failed: int = 0
    conditions: list[Condition] | None = None


class _BatchJobShape(Shape, frozen=True):
    metadata: Metadata
    spec: _BatchJobSpec = field(default_factory=_BatchJobSpec)
    status: _BatchJobStatus = _BatchJobStatus()


def _to_job(job: _BatchJobShape) -> BatchJob:
    metadata, spec, status = job.metadata, job.spec, job.status
    # With no count of completions, the first success ends the making of pods.
    left = (
        (spec.completions or 0) - status.succeeded
        if spec.completions or status.succeeded
        else spec.parallelism
    )
    uncreated = max(0, min(spec.parallelism, left) - status.active)
    # These two conditions come first, while the Job's last pods are still being stopped.
    failure = _failure_of(status.conditions, "Failed", "FailureTarget")
    succeeded = holds(status.conditions, "Complete") or holds(
        status.conditions, "SuccessCriteriaMet"
    )
    return BatchJob(
        key=metadata.key,
        owner=metadata.owner,
        created=metadata.created,
        labels=metadata.labels or {},
        suspended=spec.suspend,
        finished=succeeded or failure is not None,
        uncreated=PodSet(uncreated, to_template(spec.template, metadata.namespace)),
        uid=metadata.uid,
        wanted_pods=max(0, min(spec.parallelism, left)),
        failure=failure,
        failed_pods=status.failed,
        runs_here=spec.managed_by == _JOB_CONTROLLER and not metadata.deletion_timestamp,
        meta=metadata.meta,
        time_limit=_time_limit(job),
        retries=spec.backoff_limit != 0 or spec.pod_failure_policy is not None,
        has_later_pods=spec.completions is not None and left > status.active,
        evictions_survived=evictions_survived(spec, status.failed),
    )


def _time_limit(job: _BatchJobShape) -> TimeLimit | None:
    """The clock stops while a Job is suspended, and starts anew when it is resumed."""
    spec, started = job.spec, job.status.start_time
    if spec.active_deadline_seconds is None or spec.managed_by != _JOB_CONTROLLER:
        return None
    since = started.timestamp() if started and not spec.suspend else None
    return TimeLimit(spec.active_deadline_seconds, since, spec.template.grace_seconds)


# The queue's word that a job succeeded outweighs the failure of some of its pods.
DECLARED_SUCCESS = Cause(Reason.NOT_WAITING, "It is not waiting: it has finished.")


def declared_failure(words: str) -> Cause:
    """For a submission whose queue has recorded that it failed."""
    message = f"It has failed: {shortened(words).rstrip('. ')}." if words else "It has failed."
    return Cause(Reason.FAILED, message, "See its events. To try again, submit it again.")


def _failure_of(conditions: list[Condition] | None, *types: str) -> PodFault | None:
    true = (c for c in conditions or () if c.type in types and c.status == "True")
    return next((PodFault(c.reason or "Failed", shortened(c.message)) for c in true), None)


JOBS = Kind("Job", "batch", ("v1",), "jobs", reading(_BatchJobShape, _to_job), namespaced=True)


class Ancestry:
    """Follows owner references upwards, through the few kinds that we watch."""

    def __init__(self, jobs: Iterable[BatchJob]) -> None:
        self._job_owners = {job.key: job.owner for job in jobs if job.owner}

    def of_owner(self, namespace: str, owner: Owner) -> list[Owner]:
        """Lists that owner and those above it, with the top one last."""
        above = self._job_owners.get((namespace, owner.name)) if owner.kind == "Job" else None
        return [owner, above] if above else [owner]

    def of_job(self, job: BatchJob) -> WorkloadId:
        namespace, name = job.key
        return workload_id(namespace, self.of_owner(namespace, Owner("Job", name)))

    def of_pod(self, pod: Pod) -> list[Owner]:
        chain = [Owner("Pod", pod.name, pod.uid)]
        if pod.owner is None or pod.owner.kind == "Node":  # a static pod's mirror
            return chain
        chain += self.of_owner(pod.namespace, pod.owner)
        # A Deployment names its ReplicaSets after itself, which spares us watching them.
        suffix = f"-{pod.labels.get('pod-template-hash')}"
        if pod.owner.kind == "ReplicaSet" and pod.owner.name.endswith(suffix):
            chain.append(Owner("Deployment", pod.owner.name.removesuffix(suffix)))
        return chain


def workload_id(namespace: str, chain: list[Owner]) -> WorkloadId:
    return WorkloadId(namespace, chain[-1].kind, chain[-1].name)


class PodWorkloads(Mapping[Key, WorkloadId]):
    """Finds a pod's workload only when asked, since most pods hold no GPU."""

    def __init__(
        self, pods: Sequence[Pod], ancestry: Ancestry, named: Mapping[Key, WorkloadId]
    ) -> None:
        """`pods` are in the order of their keys. A scheduler has `named` some pods' workloads."""
        self._pods, self._ancestry, self._named = pods, ancestry, named

    def __getitem__(self, key: Key) -> WorkloadId:
        if named := self._named.get(key):
            return named
        place = bisect_left(self._pods, key, key=attrgetter("key"))
        if place == len(self._pods) or self._pods[place].key != key:
            raise KeyError(key)
        return workload_id(key[0], self._ancestry.of_pod(self._pods[place]))

    def __iter__(self) -> Iterator[Key]:
        return (pod.key for pod in self._pods)

    def __len__(self) -> int:
        return len(self._pods)


def group_workload(
    key: Key, owner: Owner | None, pods: Sequence[Pod], ancestry: Ancestry
) -> WorkloadId:
    """A PodGroup's workload is its pods' top owner, else its own owner, else the group itself."""
    namespace, name = key
    if pods and pods[0].owner and (owner is None or owner.kind in ("Pod", pods[0].owner.kind)):
        return workload_id(namespace, ancestry.of_pod(pods[0]))
    return workload_id(namespace, ancestry.of_owner(namespace, owner or Owner("PodGroup", name)))
