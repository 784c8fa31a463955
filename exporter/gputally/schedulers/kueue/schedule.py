"""Kueue's queues and work, in the common model."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from msgspec.structs import replace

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
from gputally.model.placement import Placement, term_of
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kueue.admission import Admission, in_order
from gputally.schedulers.kueue.cohorts import Cohorts, FlavorResource
from gputally.schedulers.kueue.objects import (
    CLUSTER_QUEUES,
    COHORTS,
    FLAVORS,
    LOCAL_QUEUES,
    Flavor,
    QuotaHolder,
)
from gputally.schedulers.kueue.pod_links import CLUSTER_QUEUE, Links, flavor_of
from gputally.schedulers.kueue.queues import Quotas
from gputally.schedulers.kueue.workloads import WORKLOADS, Workload, WorkloadPodSet


def read(inputs: SchedulerInputs) -> Schedule:
    return _Kueue(inputs).schedule()


def _phase(workload: Workload) -> Phase:
    if workload.finished:
        return Phase.FINISHED
    if not workload.active:
        return Phase.SUSPENDED
    if workload.admitted:
        return Phase.ADMITTED
    return Phase.RESERVED if workload.cluster_queue else Phase.PENDING


def _usage(workloads: Sequence[Workload]) -> dict[tuple[str, FlavorResource], float]:
    """From the Workloads, since a ClusterQueue's status can lag behind them."""
    usage: defaultdict[tuple[str, FlavorResource], float] = defaultdict(float)
    for workload in workloads:
        for each in () if workload.finished else workload.pod_sets:
            for resource, flavor in each.flavors.items():
                usage[workload.cluster_queue, (flavor, resource)] += each.usage.get(resource, 0)
    return dict(usage)


class _Kueue:
    def __init__(self, inputs: SchedulerInputs) -> None:
        view = inputs.view
        self._inputs = inputs
        self._workloads = view.items(WORKLOADS)
        self._queues = {each.name: each for each in view.items(CLUSTER_QUEUES)}
        self._local = {each.key: each for each in view.items(LOCAL_QUEUES)}
        self._flavors = {each.name: each for each in view.items(FLAVORS)}
        usage = _usage(self._workloads)
        self._cohorts = Cohorts(view.items(CLUSTER_QUEUES), view.items(COHORTS), usage)
        self._admission = Admission(self._cohorts, self._flavors)
        self._placements: dict[Hashable, Placement] = {}
        self._links = Links(self._workloads, inputs.ancestry)
        lined_up = in_order([each for each in self._workloads if self._stands_in_line(each)])
        self._lines = group_by(lined_up, lambda each: self._queue_id(each).name)
        self._positions = {
            each.key: n for line in self._lines.values() for n, each in enumerate(line, start=1)
        }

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
        quotas = Quotas(self._cohorts, self._flavors, self._inputs.sizer)
        local = group_by(self._local.values(), lambda each: each.cluster_queue)
        return Schedule(
            queues=tuple(
                quotas.queue(queue, ["/".join(each.key) for each in local[name]])
                for name, queue in self._queues.items()
            ),
            submissions=tuple(self._submission(w, pods_of[w.key]) for w in self._workloads),
            members=members,
            common_gpus=quotas.common_gpus(self._inputs.view.items(COHORTS)),
        )

    def _queue_id(self, workload: Workload) -> QueueId:
        local = self._local.get((workload.key[0], workload.local_queue))
        through = local.cluster_queue if local and local.cluster_queue in self._queues else ""
        return QueueId(Scheduler.KUEUE, workload.cluster_queue or through)

    def _stands_in_line(self, workload: Workload) -> bool:
        local = self._local.get((workload.key[0], workload.local_queue))
        known = local is not None and local.open and local.cluster_queue in self._queues
        return known and _phase(workload) is Phase.PENDING

    def _submission(self, workload: Workload, pods: Sequence[Pod]) -> Submission:
        phase, queue_id = _phase(workload), self._queue_id(workload)
        queue = self._queues.get(queue_id.name)
        live = phase not in (Phase.FINISHED, Phase.SUSPENDED)
        running = gangs.placed(pods)
        since = max(workload.created or 0, workload.eviction.at if workload.eviction else 0) or None
        declared = [PodSet(each.count, each.template) for each in workload.pod_sets]
        demand = Demand()
        if phase is Phase.ADMITTED:
            if missing := gangs.unplaced(pods):
                size = len(running) + len(missing)
                demand = gangs.demand_of(gangs.as_sets(missing), running, size)
                since = gangs.waiting_since(missing, since)
        elif live:
            sets = [(each, self._flavored(each, queue)) for each in workload.pod_sets]
            least = tuple(PodSet(each.least, pod) for each, pod in sets if each.least)
            demand = Demand(tuple(PodSet(each.count, pod) for each, pod in sets), least, least)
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
            causes=tuple(self._causes(workload, phase, queue)),
            priority=workload.priority,
            position=self._positions.get(workload.key),
            behind_head=self._behind_head(workload, queue),
            message=gangs.scheduler_message(pods) or workload.message,
            unevaluated=(*unevaluated, *workload.unevaluated),
            evictions=workload.evictions,
            admitted_at=workload.admitted_at,
            eviction=workload.eviction,
            quota_follows_nodes=True,
        )

    def _behind_head(self, workload: Workload, queue: QuotaHolder | None) -> bool:
        strict = queue is not None and queue.strategy == "StrictFIFO"
        return strict and self._positions.get(workload.key, 1) > 1

    def _flavored(self, pod_set: WorkloadPodSet, queue: QuotaHolder | None) -> Pod:
        """Its template, held to the nodes of the flavors that it has or could be given."""
        choices = [[self._flavors.get(name, Flavor(name))] for name in {*pod_set.flavors.values()}]
        if not choices and queue:
            wanted = (group for group in queue.groups if pod_set.needed.keys() & group.resources)
            choices = [self._admission.candidates(group, pod_set) for group in wanted]
        template = pod_set.template
        key = (template.placement, *(tuple(each.name for each in flavors) for flavors in choices))
        if key not in self._placements:
            placement = template.placement
            for flavors in filter(None, choices):
                terms = tuple(term_of(each.node_labels) for each in flavors)
                added = tuple(t for each in flavors for t in each.tolerations)
                placement = gangs.narrowed(placement, terms, added)
            self._placements[key] = placement
        return replace(template, placement=self._placements[key])

    def _causes(
        self, workload: Workload, phase: Phase, queue: QuotaHolder | None
    ) -> Iterator[Cause]:
        if phase is Phase.RESERVED:
            checks = join_names(workload.open_checks) or "a delayed topology assignment"
            message = f"It has its quota, and waits for the admission check {checks}."
            yield Cause(Reason.ADMISSION_CHECK, message, "See that check's controller.")
        if phase is not Phase.PENDING:
            return
        local = self._local.get((workload.key[0], workload.local_queue))
        if local is None:
            yield quota_causes.queue_missing("LocalQueue", workload.local_queue)
            return
        if queue is None:
            yield quota_causes.queue_missing("ClusterQueue", local.cluster_queue)
            return
        state = "inactive" if self._cohorts.path(queue) is None else queue.state
        if state != "open":
            yield quota_causes.queue_stopped("ClusterQueue", queue.name, state)
        if not local.open:
            yield quota_causes.queue_stopped("LocalQueue", workload.local_queue, "held")
        quota = self._admission.causes(workload, queue)
        yield from quota
        if workload.preempted_for is not None:
            why = f" ({workload.preempted_for})" if workload.preempted_for else ""
            message = f"It was evicted for other work{why}, and waits for quota again."
            yield Cause(Reason.PREEMPTED, message, "It restarts when that work gives quota back.")
        if not quota and self._behind_head(workload, queue):
            head = self._links.submitted_as(self._lines[queue.name][0], ())
            yield Cause(
                Reason.BEHIND_HEAD_OF_LINE,
                f"It would fit, but ClusterQueue {queue.name} is StrictFIFO, and"
                f" {head.namespace}/{head.name} is at its head.",
                "It starts after those ahead of it, or with a higher priority than theirs.",
                numbers={"ahead": self._positions[workload.key] - 1},
            )
