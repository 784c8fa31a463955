"""Kueue's Workload. Reasons are read from their codes, never from messages."""

from msgspec import Struct, field

from gputally.kube.kinds import Condition, Kind, Metadata, Shape, holds, reading
from gputally.kube.pods import PodShape, to_template
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.cluster import Eviction
from gputally.model.objects import Key, Owner, Pod, Resources
from gputally.schedulers.kueue.objects import GROUP, VERSIONS

# After these, a Workload queues again from the time of its eviction.
_REQUEUED_AT_THE_BACK = ("AdmissionCheck", "PodsReadyTimeout")


class WorkloadPodSet(Struct, frozen=True):
    name: str
    count: int
    min_count: int  # the fewest that it can be admitted with
    template: Pod
    evaluated: Resources | None  # Kueue's own sum over the set, while it is pending
    flavors: dict[str, str]  # by resource, once quota is reserved
    usage: Resources
    needed: Resources  # at its smallest admissible size


class Workload(Struct, frozen=True):
    key: Key
    uid: str
    owner: Owner | None
    owner_uids: frozenset[str]
    local_queue: str
    cluster_queue: str  # empty until quota is reserved
    active: bool
    admitted: bool
    finished: bool
    pod_sets: tuple[WorkloadPodSet, ...]
    priority: int
    created: float | None
    admitted_at: float | None
    eviction: Eviction | None  # while it stands evicted
    queued_at: float | None
    preempted_for: str | None  # None unless it stands evicted by a preemption
    open_checks: tuple[str, ...]
    evictions: dict[tuple[str, str], int]
    message: str
    unevaluated: tuple[str, ...]


class _TopologyRequest(Shape, frozen=True):
    required: str | None = None


class _PodSetShape(Shape, frozen=True):
    """One shape reads a pod set in the spec, its assignment, and its entries in the status."""

    name: str = "main"
    count: int | None = None
    min_count: int | None = None
    template: PodShape = field(default_factory=PodShape)
    topology_request: _TopologyRequest | None = None
    flavors: dict[str, str] | None = None
    resource_usage: Quantities | None = None
    resources: Quantities | None = None


class _AdmissionShape(Shape, frozen=True):
    cluster_queue: str = ""
    pod_set_assignments: tuple[_PodSetShape, ...] = ()


class _WorkloadSpec(Shape, frozen=True):
    queue_name: str = ""
    active: bool = True
    priority: int = 0
    pod_sets: tuple[_PodSetShape, ...] = ()


class _AdmissionCheck(Shape, frozen=True):
    name: str
    state: str = ""


class _EvictionCount(Shape, frozen=True):
    reason: str
    underlying_cause: str = ""
    count: int = 0


class _SchedulingStats(Shape, frozen=True):
    evictions: tuple[_EvictionCount, ...] = ()


class _Requeue(Shape, frozen=True):
    requeue_at: str | None = None


class _WorkloadStatus(Shape, frozen=True):
    conditions: list[Condition] | None = None
    admission: _AdmissionShape | None = None
    reclaimable_pods: tuple[_PodSetShape, ...] = ()
    resource_requests: tuple[_PodSetShape, ...] = ()
    admission_checks: tuple[_AdmissionCheck, ...] = ()
    scheduling_stats: _SchedulingStats | None = None
    requeue_state: _Requeue | None = None


class _WorkloadShape(Shape, frozen=True):
    metadata: Metadata
    spec: _WorkloadSpec = _WorkloadSpec()
    status: _WorkloadStatus = _WorkloadStatus()


def _pod_set(declared: _PodSetShape, status: _WorkloadStatus, namespace: str) -> WorkloadPodSet:
    def own_entry(entries: tuple[_PodSetShape, ...]) -> _PodSetShape:
        return next((entry for entry in entries if entry.name == declared.name), _PodSetShape())

    assigned = own_entry((status.admission or _AdmissionShape()).pod_set_assignments)
    asked = 1 if declared.count is None else declared.count
    granted = asked if assigned.count is None else assigned.count
    # Pods that have finished give their quota back, though the assignment still lists them.
    count = max(0, min(granted, asked - (own_entry(status.reclaimable_pods).count or 0)))
    template = to_template(declared.template, namespace)
    usage_per_pod = template.requests | {"pods": 1}
    if assigned.resource_usage:
        whole = parse_resources(assigned.resource_usage)
        usage_per_pod = {name: amount / max(1, granted) for name, amount in whole.items()}
    summed = own_entry(status.resource_requests).resources
    evaluated = None if summed is None else parse_resources(summed)
    min_count = min(count, declared.min_count or count)
    # Kueue's own sum, where it has one, has renamed resources.
    asks, pods = (template.requests, 1) if evaluated is None else (evaluated, max(1, count))
    return WorkloadPodSet(
        name=declared.name,
        count=count,
        min_count=min_count,
        template=template,
        evaluated=evaluated,
        flavors=assigned.flavors or {},
        usage={name: amount * count for name, amount in usage_per_pod.items()},
        needed={name: amount * min_count / pods for name, amount in asks.items() if amount},
    )


def _to_workload(shape: _WorkloadShape) -> Workload:
    metadata, spec, status = shape.metadata, shape.spec, shape.status
    true_conditions = {
        condition.type: condition
        for condition in status.conditions or ()
        if condition.status == "True"
    }
    evicted, preempted = (
        true_conditions.get("Evicted", Condition()),
        true_conditions.get("Preempted", Condition()),
    )
    evicted_at = evicted.changed_at
    stats = status.scheduling_stats or _SchedulingStats()
    evictions = {(entry.reason, entry.underlying_cause): entry.count for entry in stats.evictions}
    if evicted.reason and not evictions:  # an older Kueue keeps no count
        evictions = {(evicted.reason, preempted.reason): 1}
    uids = {owner.uid for owner in metadata.owner_references or ()}
    uids.add((metadata.labels or {}).get(f"{GROUP}/job-uid", ""))
    unevaluated = {
        "its required topology": any(
            pod_set.topology_request and pod_set.topology_request.required
            for pod_set in spec.pod_sets
        ),
        "its back-off after an eviction": status.requeue_state and status.requeue_state.requeue_at,
    }
    refusals = (
        condition
        for condition in status.conditions or ()
        if (condition.type, condition.status) == ("QuotaReserved", "False")
    )
    return Workload(
        key=metadata.key,
        uid=metadata.uid,
        owner=metadata.owner,
        owner_uids=frozenset(uids - {""}),
        local_queue=spec.queue_name,
        cluster_queue=status.admission.cluster_queue if status.admission else "",
        active=spec.active,
        admitted=holds(status.conditions, "Admitted"),
        finished=holds(status.conditions, "Finished"),
        pod_sets=tuple(_pod_set(pod_set, status, metadata.namespace) for pod_set in spec.pod_sets),
        priority=spec.priority,
        created=metadata.created,
        admitted_at=true_conditions.get("Admitted", Condition()).changed_at,
        eviction=Eviction(evicted_at, evicted.reason, preempted.reason) if evicted_at else None,
        queued_at=evicted_at if evicted.reason in _REQUEUED_AT_THE_BACK else metadata.created,
        preempted_for=preempted.reason if evicted.reason == "Preempted" or preempted.type else None,
        open_checks=tuple(
            check.name for check in status.admission_checks if check.state != "Ready"
        ),
        evictions=evictions,
        message=next((refusal.message for refusal in refusals), ""),
        unevaluated=tuple(name for name, present in unevaluated.items() if present),
    )


WORKLOADS = Kind(
    "Workload", GROUP, VERSIONS, "workloads", reading(_WorkloadShape, _to_workload), optional=True
)
