"""Work that is in no queue: counted by namespace, with a ResourceQuota as its limit."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.cluster import (
    Membership,
    Phase,
    PodSet,
    Queue,
    QueueId,
    Quota,
    Schedule,
    Scheduler,
    Submission,
    WorkloadId,
)
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod, Resources
from gputally.model.placement import ANYWHERE
from gputally.model.reasons import Cause
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.workloads import BatchJob
from gputally.sharing.resources import is_gpu_resource


class ResourceQuota(Struct, frozen=True):
    key: Key
    hard: Resources
    used: Resources


class _Amounts(Shape, frozen=True):
    hard: Quantities | None = None
    used: Quantities | None = None
    scopes: list[str] | None = None
    scope_selector: dict[str, object] | None = None


class _ResourceQuota(Shape, frozen=True):
    metadata: Metadata
    spec: _Amounts = _Amounts()
    status: _Amounts = _Amounts()


def _on_requests(amounts: Quantities | None) -> Resources:
    return {
        name.removeprefix("requests."): amount
        for name, amount in parse_resources(amounts).items()
        if name.startswith("requests.") or name in ("cpu", "memory")
    }


def _to_quota(shape: _ResourceQuota) -> ResourceQuota | None:
    if shape.spec.scopes or shape.spec.scope_selector:  # it limits only some of the pods
        return None
    hard, used = _on_requests(shape.spec.hard), _on_requests(shape.status.used)
    return ResourceQuota(shape.metadata.key, hard, used)


RESOURCE_QUOTAS: Kind[ResourceQuota] = Kind(
    "ResourceQuota", "", ("v1",), "resourcequotas", reading(_ResourceQuota, _to_quota)
)


def read(
    inputs: SchedulerInputs,
    pods: Sequence[Pod],
    jobs: Sequence[BatchJob],
    workloads: Mapping[Key, WorkloadId],
    queued: Collection[WorkloadId],
) -> Schedule:
    """`pods` are in no queue, and some scheduler has a record of each of `queued`."""
    sizer = inputs.sizer
    quotas = group_by(inputs.view.items(RESOURCE_QUOTAS), lambda each: each.key[0])
    with_gpus = {pod.key for pod in pods if sizer.wants_gpus(pod)}
    # A claim that cannot be read may be for GPUs, and its queue must know of that doubt.
    with_gpus.update(pod.key for pod in pods if any(each.claims for each in pod.containers))
    of_interest = (pod for pod in pods if pod.key in with_gpus or not pod.node)
    pods_of = group_by(of_interest, lambda pod: workloads[pod.key])
    jobs_of = group_by(
        (job for job in jobs if not job.finished),
        inputs.ancestry.of_job,
    )
    members: dict[Key, Membership] = {}
    submissions = []
    for workload in sorted({*pods_of, *(each for each in jobs_of if each not in queued)}):
        own_jobs = () if workload in queued else jobs_of[workload]
        own = _submission(workload, pods_of[workload], own_jobs, quotas[workload.namespace], inputs)
        submissions.append(own)
        members |= {pod.key: Membership(own.queue, "", own.key) for pod in pods_of[workload]}
    in_use = {e.queue.name for e in submissions if e.counted and (e.placed_pods or e.waiting)}
    limited = {name for name, own in quotas.items() if _gpu_limits(own)}
    queues = tuple(_queue(name, quotas[name], inputs) for name in sorted(in_use | limited))
    return Schedule(queues, tuple(submissions), members)


def _gpu_limits(quotas: Sequence[ResourceQuota]) -> Resources:
    bounds = sorted((n, r) for each in quotas for r, n in each.hard.items() if is_gpu_resource(r))
    return {resource: amount for amount, resource in reversed(bounds)}  # the lowest of each


def _queue(namespace: str, quotas: Sequence[ResourceQuota], inputs: SchedulerInputs) -> Queue:
    bounds = _gpu_limits(quotas)
    limit = inputs.sizer.quota(bounds, ANYWHERE) if bounds else None
    return Queue(QueueId(Scheduler.NONE, namespace), quotas=(Quota("", None, limit),))


def _submission(
    workload: WorkloadId,
    pods: Sequence[Pod],
    jobs: Sequence[BatchJob],
    quotas: Sequence[ResourceQuota],
    inputs: SchedulerInputs,
) -> Submission:
    running, wanted = gangs.placed(pods), gangs.as_sets(gangs.unplaced(pods))
    causes: list[Cause] = []
    for job in jobs:
        # A quota stops pods from being made at all, so only the Job shows that demand.
        if not job.suspended and (refusals := list(_refusals(job.unmade, quotas))):
            causes += refusals
            wanted += (job.unmade,)
    suspended = bool(jobs) and all(job.suspended for job in jobs)
    phase = Phase.PENDING if causes and not pods else Phase.ADMITTED
    templates = (*pods, *(job.unmade.template for job in jobs))
    return Submission(
        key=(workload.namespace, f"{workload.kind}/{workload.name}"),
        queue=QueueId(Scheduler.NONE, workload.namespace),
        workload=workload,
        phase=Phase.SUSPENDED if suspended else phase,
        since=gangs.waiting_since(pods, next((job.created for job in jobs), None)),
        demand=gangs.demand_of(wanted, running, 1),
        placed_pods=len(running),
        causes=tuple(causes),
        message=gangs.scheduler_message(pods),
        counted=any(map(inputs.sizer.wants_gpus, templates)),
    )


def _refusals(unmade: PodSet, quotas: Sequence[ResourceQuota]) -> Iterator[Cause]:
    one = unmade.template.requests
    for each in quotas if unmade.count else ():
        namespace, name = each.key
        holder = f"ResourceQuota {name}"
        yield from quota_causes.against_limit(one, one, each.hard, each.used, holder, [namespace])
