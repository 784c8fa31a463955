"""Work that is in no queue: counted by namespace, with a ResourceQuota as its limit."""

from collections.abc import Collection, Mapping, Sequence

from gputally.model.cluster import (
    Membership,
    Phase,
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
from gputally.schedulers import gangs
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.lifecycle.refusals import Refusal, with_refusals
from gputally.schedulers.slice_quotas import slice_limits
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS, ResourceQuota, host_quotas
from gputally.schedulers.workloads import BatchJob
from gputally.sharing.resources import is_gpu_resource
from gputally.vendors.cluster_vendors import Vendors


def read(
    inputs: SchedulerInputs,
    pods: Sequence[Pod],
    jobs: Sequence[BatchJob],
    workloads: Mapping[Key, WorkloadId],
    queued: Collection[WorkloadId],
    refusals: Sequence[Refusal],
) -> Schedule:
    """`pods` and `jobs` name no queue. Some scheduler has a record of each of `queued`."""
    quotas = group_by(inputs.view.items(RESOURCE_QUOTAS), lambda quota: quota.key[0])
    relevant = (pod for pod in pods if _may_want_gpus(pod, inputs) or not pod.node)
    pods_of = group_by(relevant, lambda pod: workloads[pod.key])
    jobs_of = group_by((job for job in jobs if not job.finished), inputs.ancestry.of_job)
    refusals_of = group_by(refusals, lambda refusal: refusal.workload)
    podless = (owner for owner in (*jobs_of, *refusals_of) if owner not in queued)
    members: dict[Key, Membership] = {}
    submissions = []
    for workload in sorted({*pods_of, *podless}):
        submission = _submission(
            workload,
            pods=pods_of[workload],
            jobs=() if workload in queued else jobs_of[workload],
            refusals=() if workload in queued else refusals_of[workload],
            inputs=inputs,
        )
        submissions.append(submission)
        membership = Membership(submission.queue, submission=submission.key)
        members |= {pod.key: membership for pod in pods_of[workload]}
    in_use = {
        submission.queue.name
        for submission in submissions
        if submission.counted and (submission.placed_pods or submission.waiting)
    }
    limited = {
        namespace for namespace in quotas if _gpu_limits(quotas[namespace], inputs.sizer.vendors)
    }
    queues = tuple(_queue(name, quotas[name], inputs) for name in sorted(in_use | limited))
    return Schedule(queues, tuple(submissions), members)


def _may_want_gpus(pod: Pod, inputs: SchedulerInputs) -> bool:
    """A claim that cannot be read may be for GPUs, and the pod's queue must know of that doubt."""
    return inputs.sizer.wants_gpus(pod) or any(container.claims for container in pod.containers)


def _gpu_limits(quotas: Sequence[ResourceQuota], vendors: Vendors) -> Resources:
    """Where several quotas limit one resource, the lowest holds."""
    limits = [
        (amount, resource)
        for quota in quotas
        for resource, amount in (*quota.hard.items(), *slice_limits(quota).items())
        if is_gpu_resource(resource, vendors)
    ]
    return {resource: amount for amount, resource in sorted(limits, reverse=True)}


def _queue(namespace: str, quotas: Sequence[ResourceQuota], inputs: SchedulerInputs) -> Queue:
    bounds = _gpu_limits(quotas, inputs.sizer.vendors)
    by_vendor = (
        Quota("", None, inputs.sizer.quota(own, ANYWHERE) if own else None, vendors=(vendor,))
        for vendor, (own,) in inputs.sizer.by_vendor(bounds).items()
    )
    return Queue(
        QueueId(Scheduler.NONE, namespace), quotas=tuple(by_vendor), host_quotas=host_quotas(quotas)
    )


def _submission(
    workload: WorkloadId,
    pods: Sequence[Pod],
    jobs: Sequence[BatchJob],
    refusals: Sequence[Refusal],
    inputs: SchedulerInputs,
) -> Submission:
    running, wanted = gangs.placed(pods), gangs.as_pod_sets(gangs.unplaced(pods))
    suspended = bool(jobs) and all(job.suspended for job in jobs)
    phase = Phase.PENDING if refusals and not pods else Phase.ADMITTED
    uncreated = (*(job.uncreated for job in jobs), *(refusal.uncreated for refusal in refusals))
    templates = (*pods, *(pod_set.template for pod_set in uncreated))
    submission = Submission(
        key=(workload.namespace, f"{workload.kind}/{workload.name}"),
        queue=QueueId(Scheduler.NONE, workload.namespace),
        workload=workload,
        phase=Phase.SUSPENDED if suspended else phase,
        since=gangs.waiting_since(pods, next((job.created for job in jobs), None)),
        demand=gangs.demand_of(wanted, running, min_member=1),
        placed_pods=len(running),
        message=gangs.scheduler_message(pods),
        counted=any(map(inputs.sizer.wants_gpus, templates)),
    )
    return with_refusals(submission, refusals)
