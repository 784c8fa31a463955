"""Kueue's queues and work, in the common model."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import asdict

from gputally.model.cluster import (
    Membership,
    NamespaceQueue,
    PodSet,
    Queue,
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
from gputally.schedulers.kueue.causes import WorkloadJudge
from gputally.schedulers.kueue.charges import Charges
from gputally.schedulers.kueue.checks import CheckKinds
from gputally.schedulers.kueue.cohorts import Cohorts
from gputally.schedulers.kueue.demands import Demands
from gputally.schedulers.kueue.families import Families
from gputally.schedulers.kueue.flavors import FlavorChoices
from gputally.schedulers.kueue.holds import Holds
from gputally.schedulers.kueue.objects import (
    ADMISSION_CHECKS,
    CLUSTER_QUEUES,
    COHORTS,
    FLAVORS,
    LOCAL_QUEUES,
    TOPOLOGIES,
    LocalQueue,
    QuotaHolder,
)
from gputally.schedulers.kueue.ordering import QueueLines, phase_of
from gputally.schedulers.kueue.own_work import OwnWorkJudge, quota_unread, unread_kinds
from gputally.schedulers.kueue.pod_links import ADMISSION_GATE, CLUSTER_QUEUE, PodLinks, flavor_of
from gputally.schedulers.kueue.queues import KueueQuotas
from gputally.schedulers.kueue.unseen import UnseenWork
from gputally.schedulers.kueue.workloads import WORKLOADS, Workload
from gputally.schedulers.shared_queues import of_unknown_quota, queues_or_names


def read(inputs: SchedulerInputs) -> Schedule:
    return KueueReader(inputs).schedule()


class KueueReader:
    def __init__(self, inputs: SchedulerInputs) -> None:
        view = inputs.view
        self._inputs = inputs
        self.families = Families(view.items(WORKLOADS))
        self._workloads = self.families.workloads
        named: list[LocalQueue | Workload] = [*view.items(LOCAL_QUEUES), *self._workloads]
        queues = queues_or_names(inputs, CLUSTER_QUEUES, (one.cluster_queue for one in named))
        self._queues = {queue.name: queue for queue in queues}
        self._unread = unread_kinds(inputs)
        self._flavors = {flavor.name: flavor for flavor in view.items(FLAVORS)}
        self.usage = self.families.usage()
        self._cohorts = Cohorts(queues, view.items(COHORTS), self.usage)
        self._links = PodLinks(self._workloads, inputs.ancestry)
        self._holds = Holds(inputs.namespaces, view.now)
        self._lines = QueueLines(
            self._workloads, self._queues, view.items(LOCAL_QUEUES), self._holds.is_set_aside
        )

    def _queue_id(self, workload: Workload) -> QueueId:
        return QueueId(Scheduler.KUEUE, self._lines.queue_name(workload))

    def schedule(self) -> Schedule:
        view = self._inputs.view
        members: dict[Key, Membership] = {}
        pods_of: defaultdict[Key, list[Pod]] = defaultdict(list)
        gated = []
        for pod in self._links.candidates(self._inputs.pods):
            if workload := self._links.workload_of(pod):
                flavor = flavor_of(pod, workload, self._inputs.sizer.vendors)
                members[pod.key] = Membership(self._queue_id(workload), flavor, workload.key)
                pods_of[workload.key].append(pod)
            elif ADMISSION_GATE in pod.placement.gates and not pod.terminating:
                gated.append(pod)
            elif pod.labels.get(CLUSTER_QUEUE) in self._queues:
                members[pod.key] = Membership(QueueId(Scheduler.KUEUE, pod.labels[CLUSTER_QUEUE]))
        judge = self.judge(self._unsettled_flavors(pods_of))
        submissions = [self._submission(w, pods_of[w.key], judge) for w in self._workloads]
        unseen = UnseenWork(self._inputs, self._queues)
        submissions += unseen.jobs()
        for submission, pods in unseen.pods(gated):
            submissions.append(submission)
            members |= {pod.key: Membership(submission.queue, "", submission.key) for pod in pods}
        local_queues = group_by(view.items(LOCAL_QUEUES), lambda local: local.cluster_queue)
        quotas = KueueQuotas(self._cohorts, self._flavors, self._inputs.sizer)
        return Schedule(
            queues=tuple(
                self._queue(queue, quotas, local_queues[name])
                for name, queue in self._queues.items()
            ),
            submissions=tuple(submissions),
            members=members,
            common_gpus=quotas.common_gpus(view.items(COHORTS)),
            local_queues=tuple(map(self._local_queue, view.items(LOCAL_QUEUES))),
        )

    def _queue(
        self, holder: QuotaHolder, quotas: KueueQuotas, local: Sequence[LocalQueue]
    ) -> Queue:
        queue = quotas.queue(holder, ["/".join(own.key) for own in local])
        if quota_unread(holder, self._unread):
            return of_unknown_quota(queue, is_read=CLUSTER_QUEUES.plural not in self._unread)
        return queue

    def _local_queue(self, local: LocalQueue) -> NamespaceQueue:
        name = local.cluster_queue if local.cluster_queue in self._queues else ""
        # Kueue marks a LocalQueue whose ClusterQueue is missing or stopped.
        is_inactive = local.open and local.inactive and CLUSTER_QUEUES.plural in self._unread
        state = "inactive" if is_inactive else local.state
        return NamespaceQueue(local.key, QueueId(Scheduler.KUEUE, name), state)

    def _unsettled_flavors(self, pods_of: defaultdict[Key, list[Pod]]) -> set[str]:
        unsettled = (
            workload
            for workload in self._workloads
            if workload.cluster_queue
            and not workload.finished
            and len(gangs.placed(pods_of[workload.key])) < sum(p.count for p in workload.pod_sets)
        )
        pod_sets = (pod_set for workload in unsettled for pod_set in workload.pod_sets)
        return {flavor for pod_set in pod_sets for flavor in pod_set.flavors.values()}

    def judge(self, unsettled_flavors: set[str]) -> WorkloadJudge:
        view = self._inputs.view
        flavors = FlavorChoices(self._flavors, view.items(TOPOLOGIES))
        charges = Charges(view.items(WORKLOADS), self._queues, self._inputs.sizer.vendors)
        judge = WorkloadJudge(
            lines=self._lines,
            cohorts=self._cohorts,
            admission=Admission(self._cohorts, flavors, charges),
            holds=self._holds,
            checks=CheckKinds(view.items(ADMISSION_CHECKS)),
            flavors=flavors,
            demands=Demands(flavors),
            links=self._links,
            running_slices=self.families.running_slices,
            unsettled_flavors=unsettled_flavors,
        )
        return OwnWorkJudge(**asdict(judge), unread=self._unread) if self._inputs.partial else judge

    def _submission(
        self, workload: Workload, pods: Sequence[Pod], judge: WorkloadJudge
    ) -> Submission:
        standing = judge.standing(workload, pods)
        since = max(workload.created or 0, workload.eviction.at if workload.eviction else 0) or None
        reserved: tuple[PodSet, ...] = ()
        if workload.key in self.families.running_slices:
            reserved = standing.demand.wanted if workload.cluster_queue else ()
        elif workload.cluster_queue and not workload.finished and not standing.runs_elsewhere:
            reserved = tuple(PodSet(own.count, own.template) for own in workload.pod_sets)
        # The scheduler's only word on a gated pod is that it is gated.
        ungated = [pod for pod in pods if not pod.placement.gates]
        return Submission(
            key=workload.key,
            queue=self._queue_id(workload),
            workload=self._links.submitted_as(workload, pods),
            phase=phase_of(workload),
            since=gangs.waiting_since(pods, since) if workload.admitted else since,
            demand=standing.demand,
            reserved=reserved,
            placed_pods=len(gangs.placed(pods)),
            causes=standing.causes,
            priority=workload.priority,
            position=self._lines.positions.get(workload.key),
            needs_more_than_room=standing.needs_more_than_room,
            message=gangs.scheduler_message(ungated) or workload.message,
            unevaluated=standing.unevaluated,
            evictions=workload.evictions,
            admitted_at=workload.admitted_at,
            eviction=workload.eviction,
            quota_follows_nodes=True,
            has_choice_of_quota=standing.has_choice_of_flavor,
            owner=workload.owner,
            created=workload.created,
            other_names=self.families.other_names.get(workload.key, ()),
            local_queue=workload.local_queue,
            time_limit=workload.time_limit,
        )
