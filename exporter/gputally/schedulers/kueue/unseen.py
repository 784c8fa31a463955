"""Jobs and pods that wait for Kueue, which has made no Workload for them."""

from collections.abc import Collection, Iterator, Sequence

from gputally.model.cluster import Demand, Phase, PodSet, QueueId, Scheduler, Submission, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.reasons import Cause, Reason
from gputally.model.text import plural
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kueue.demands import without_own_gates
from gputally.schedulers.kueue.objects import GROUP, LOCAL_QUEUES
from gputally.schedulers.kueue.pod_links import QUEUE_NAME, group_name
from gputally.schedulers.kueue.workloads import WORKLOADS
from gputally.schedulers.workloads import JOBS, BatchJob, workload_id

_PREBUILT = f"{GROUP}/prebuilt-workload-name"
_PRIORITY_CLASS = f"{GROUP}/priority-class"
_GROUP_SIZE = f"{GROUP}/pod-group-total-count"


class UnseenWork:
    def __init__(self, inputs: SchedulerInputs, cluster_queues: Collection[str]) -> None:
        self._view, self._ancestry = inputs.view, inputs.ancestry
        self._local_queues = {local.key: local for local in self._view.items(LOCAL_QUEUES)}
        self._cluster_queues = cluster_queues
        workloads = self._view.items(WORKLOADS)
        self._keys = {workload.key for workload in workloads}
        self._owners = {
            (workload.key[0], workload.owner.kind, workload.owner.name)
            for workload in workloads
            if workload.owner
        }

    def jobs(self) -> Iterator[Submission]:
        for job in self._view.items(JOBS):
            is_queued = job.suspended and not job.finished and QUEUE_NAME in job.labels
            if is_queued and not self._has_workload(job):
                workload, wanted = self._ancestry.of_job(job), (job.uncreated,)
                yield self._submission(job.key, workload, job.labels, job.created, wanted)

    def pods(self, gated: Sequence[Pod]) -> Iterator[tuple[Submission, Sequence[Pod]]]:
        """`gated` are behind Kueue's admission gate, and belong to no Workload."""
        groups = group_by(gated, lambda pod: (pod.namespace, group_name(pod) or pod.name))
        for key, pods in groups.items():
            first = pods[0]
            size = first.annotations.get(_GROUP_SIZE, "")
            advice = ""
            if size.isdecimal() and len(pods) < int(size):
                advice = (
                    f"Its group has {len(pods)} of {plural(int(size), 'pod')}: create the rest."
                )
            workload = workload_id(first.namespace, self._ancestry.of_pod(first))
            if group_name(first) and not first.owner:
                workload = WorkloadId(first.namespace, "Workload", group_name(first))
            wanted = gangs.as_pod_sets(map(without_own_gates, pods))
            since, marks = gangs.waiting_since(pods, None), first.labels | first.annotations
            yield self._submission(key, workload, marks, since, wanted, advice), pods

    def _has_workload(self, job: BatchJob) -> bool:
        """A child Job is covered by the Workload of its owner, and a JobSet by its TrainJob's."""
        namespace, name = job.key
        owners = [("Job", name)]
        if job.owner:
            owners += [(job.owner.kind, job.owner.name), ("TrainJob", job.owner.name)]
        is_prebuilt = (namespace, job.labels.get(_PREBUILT)) in self._keys
        return is_prebuilt or any((namespace, *owner) in self._owners for owner in owners)

    def _submission(
        self,
        key: Key,
        workload: WorkloadId,
        labels: dict[str, str],
        since: float | None,
        wanted: tuple[PodSet, ...],
        advice: str = "",
    ) -> Submission:
        local = self._local_queues.get((key[0], labels.get(QUEUE_NAME, "")))
        message = "It waits for Kueue, which has made no Workload for it."
        causes = [Cause(Reason.NOT_PICKED_UP, message, advice or _advice(labels))]
        if local is None and self._view.listing(LOCAL_QUEUES).served:
            causes.append(quota_causes.queue_missing("LocalQueue", labels.get(QUEUE_NAME, "")))
        queue = local.cluster_queue if local and local.cluster_queue in self._cluster_queues else ""
        is_read = self._view.listing(WORKLOADS).served
        return Submission(
            key=key,
            queue=QueueId(Scheduler.KUEUE, queue),
            workload=workload,
            phase=Phase.PENDING,
            since=since,
            demand=Demand(wanted),
            causes=tuple(causes),
            unevaluated=() if is_read else (f"{WORKLOADS.resource}, of which none was read",),
            quota_follows_nodes=True,
            local_queue=labels.get(QUEUE_NAME, ""),
        )


def _advice(labels: dict[str, str]) -> str:
    if name := labels.get(_PREBUILT):
        return f"Create the prebuilt Workload {name} that it names."
    advice = "Check that Kueue runs, and that its managedJobsNamespaceSelector has this namespace."
    if name := labels.get(_PRIORITY_CLASS):
        return f"Check that the WorkloadPriorityClass {name} exists. {advice}"
    return advice
