"""Kueue's queues and work, in the common model."""

from collections import defaultdict
from collections.abc import Sequence

from gputally.model.cluster import (
    Demand,
    Membership,
    Phase,
    PodSet,
    QueueId,
    Schedule,
    Scheduler,
    Submission,
)
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.schedulers import gangs
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kueue.admission import Admission
from gputally.schedulers.kueue.causes import WorkloadCauses
from gputally.schedulers.kueue.cohorts import Cohorts, FlavorResource
from gputally.schedulers.kueue.flavors import FlavorChoices
from gputally.schedulers.kueue.objects import (
    CLUSTER_QUEUES,
    COHORTS,
    FLAVORS,
    LOCAL_QUEUES,
    QuotaHolder,
)
from gputally.schedulers.kueue.ordering import QueueLines, phase_of
from gputally.schedulers.kueue.pod_links import CLUSTER_QUEUE, PodLinks, flavor_of
from gputally.schedulers.kueue.queues import KueueQuotas
from gputally.schedulers.kueue.workloads import WORKLOADS, Workload


def read(inputs: SchedulerInputs) -> Schedule:
    return _KueueReader(inputs).schedule()


def _usage(workloads: Sequence[Workload]) -> dict[tuple[str, FlavorResource], float]:
    """Usage is summed from the Workloads, since a ClusterQueue's status can lag behind them."""
    usage: defaultdict[tuple[str, FlavorResource], float] = defaultdict(float)
    for workload in workloads:
        for pod_set in () if workload.finished else workload.pod_sets:
            for resource, flavor in pod_set.flavors.items():
                usage[workload.cluster_queue, (flavor, resource)] += pod_set.usage.get(resource, 0)
    return dict(usage)


class _KueueReader:
    def __init__(self, inputs: SchedulerInputs) -> None:
        view = inputs.view
        self._inputs = inputs
        self._workloads = view.items(WORKLOADS)
        self._queues = {queue.name: queue for queue in view.items(CLUSTER_QUEUES)}
        flavors = {flavor.name: flavor for flavor in view.items(FLAVORS)}
        cohorts = Cohorts(view.items(CLUSTER_QUEUES), view.items(COHORTS), _usage(self._workloads))
        self._quotas = KueueQuotas(cohorts, flavors, inputs.sizer)
        self._flavors = FlavorChoices(flavors)
        self._links = PodLinks(self._workloads, inputs.ancestry)
        self._lines = QueueLines(self._workloads, self._queues, view.items(LOCAL_QUEUES))
        admission = Admission(cohorts, self._flavors)
        self._causes = WorkloadCauses(self._lines, cohorts, admission, self._links)

    def _queue_id(self, workload: Workload) -> QueueId:
        return QueueId(Scheduler.KUEUE, self._lines.queue_name(workload))

    def schedule(self) -> Schedule:
        members: dict[Key, Membership] = {}
        pods_of: defaultdict[Key, list[Pod]] = defaultdict(list)
        for pod in self._links.candidates(self._inputs.pods):
            if workload := self._links.workload_of(pod):
                flavor = flavor_of(pod, workload)
                members[pod.key] = Membership(self._queue_id(workload), flavor, workload.key)
                pods_of[workload.key].append(pod)
            elif pod.labels.get(CLUSTER_QUEUE) in self._queues:
                members[pod.key] = Membership(QueueId(Scheduler.KUEUE, pod.labels[CLUSTER_QUEUE]))
        local_queues = group_by(
            self._inputs.view.items(LOCAL_QUEUES), lambda local: local.cluster_queue
        )
        return Schedule(
            queues=tuple(
                self._quotas.queue(queue, ["/".join(local.key) for local in local_queues[name]])
                for name, queue in self._queues.items()
            ),
            submissions=tuple(
                self._submission(workload, pods_of[workload.key]) for workload in self._workloads
            ),
            members=members,
            common_gpus=self._quotas.common_gpus(self._inputs.view.items(COHORTS)),
        )

    def _demand_before_admission(self, workload: Workload, queue: QuotaHolder | None) -> Demand:
        wanted, smallest = [], []
        for pod_set in workload.pod_sets:
            template = self._flavors.narrowed_template(pod_set, queue)
            wanted.append(PodSet(pod_set.count, template))
            if pod_set.min_count:
                smallest.append(PodSet(pod_set.min_count, template))
        return Demand(wanted=tuple(wanted), step=tuple(smallest), gang=tuple(smallest))

    def _submission(self, workload: Workload, pods: Sequence[Pod]) -> Submission:
        phase, queue_id = phase_of(workload), self._queue_id(workload)
        queue = self._queues.get(queue_id.name)
        live = phase not in (Phase.FINISHED, Phase.SUSPENDED)
        running = gangs.placed(pods)
        since = max(workload.created or 0, workload.eviction.at if workload.eviction else 0) or None
        declared = [PodSet(pod_set.count, pod_set.template) for pod_set in workload.pod_sets]
        demand = Demand()
        if phase is Phase.ADMITTED:
            if missing := gangs.unplaced(pods):
                size = len(running) + len(missing)
                demand = gangs.demand_of(gangs.as_pod_sets(missing), running, size)
                since = gangs.waiting_since(missing, since)
        elif live:
            demand = self._demand_before_admission(workload, queue)
        unevaluated = queue.unevaluated if queue and phase is Phase.PENDING else ()
        return Submission(
            key=workload.key,
            queue=queue_id,
            workload=self._links.submitted_as(workload, pods),
            phase=phase,
            since=since,
            demand=demand,
            reserved=tuple(declared) if workload.cluster_queue and not workload.finished else (),
            placed_pods=len(running),
            causes=tuple(self._causes.of(workload)),
            priority=workload.priority,
            position=self._lines.positions.get(workload.key),
            behind_head=self._lines.behind_head(workload),
            message=gangs.scheduler_message(pods) or workload.message,
            unevaluated=(*unevaluated, *workload.unevaluated),
            evictions=workload.evictions,
            admitted_at=workload.admitted_at,
            eviction=workload.eviction,
            quota_follows_nodes=True,
        )
