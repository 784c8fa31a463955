"""Kueue's Workload. One shape reads both v1beta1 and v1beta2."""

from datetime import datetime

from msgspec import Struct, field

from gputally.kube.kinds import Condition, Kind, Metadata, Shape, reading
from gputally.kube.pods import PodShape, to_template
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.cluster import Eviction
from gputally.model.objects import Key, ObjectMeta, Owner, Pod, Resources
from gputally.model.placement import Toleration
from gputally.model.time_limits import TimeLimit
from gputally.schedulers.kueue.objects import GROUP, VERSIONS

SLICE_NAME = f"{GROUP}/workload-slice-name"

# After these, a Workload queues again from the time of its eviction.
_REQUEUED_AT_THE_BACK = ("AdmissionCheck", "PodsReadyTimeout")


class TopologyRequest(Struct, frozen=True):
    levels: frozenset[str]  # the node labels that it names, which a flavor's Topology must have
    required: str  # the level of which one domain must hold all of its pods
    has_slices: bool


class WorkloadPodSet(Struct, frozen=True):
    name: str
    count: int
    min_count: int  # the fewest that it can be admitted with
    template: Pod
    tolerations: tuple[Toleration, ...]  # as written, without those that a cluster can add to a pod
    topology: TopologyRequest | None
    group: str  # the pod sets of a group share their flavor and their topology domain
    evaluated: Resources | None  # Kueue's own figures for one pod, after it has failed to admit it
    charged: Resources | None  # for one pod, as its admission records it
    flavors: dict[str, str]  # by resource, once quota is reserved
    usage: Resources


class Workload(Struct, frozen=True):
    key: Key
    uid: str
    owner: Owner | None
    owner_uids: frozenset[str]
    meta: ObjectMeta
    local_queue: str
    cluster_queue: str  # empty until quota is reserved
    active: bool
    admitted: bool
    finished: bool
    succeeded: bool
    failure: str | None  # what Kueue says of a job that has failed
    pod_sets: tuple[WorkloadPodSet, ...]
    priority: int
    priority_class: str
    created: float | None
    admitted_at: float | None
    eviction: Eviction | None  # while it stands evicted
    queued_at: float | None
    preempted_for: str | None  # None unless it stands evicted by a preemption
    open_checks: dict[str, str]  # with their messages
    evictions: dict[tuple[str, str], int]
    code: str  # the reason for which it has no quota
    message: str
    deactivation: Condition | None  # the condition that says who deactivated it
    not_requeued: Condition | None  # Requeued, while that is false
    requeue_at: float | None
    admission_gates: tuple[str, ...]
    lacks_replacement_pods: bool
    is_dispatched: bool  # MultiKueue has offered it to worker clusters
    worker_cluster: str
    slice_name: str  # of the first slice of an elastic job, or else its own name
    replaces: Key | None  # the slice before it
    allowed_flavors: frozenset[str] | None  # of a variant, under concurrent admission
    is_parent: bool  # of such variants
    time_limit: TimeLimit | None  # what is left of its maximum execution time at its admission


class _SliceConstraint(Shape, frozen=True):
    topology: str = ""


class _TopologyRequestShape(Shape, frozen=True):
    required: str | None = None
    preferred: str | None = None
    unconstrained: bool | None = None
    pod_set_group_name: str | None = None
    pod_set_slice_required_topology: str | None = None
    pod_set_slice_size: int | None = None
    podset_slice_required_topology_constraints: tuple[_SliceConstraint, ...] | None = None


class _PodSetShape(Shape, frozen=True):
    """One shape reads a pod set in the spec, its assignment, and its entries in the status."""

    name: str = "main"
    count: int | None = None
    min_count: int | None = None
    template: PodShape = field(default_factory=PodShape)
    topology_request: _TopologyRequestShape | None = None
    flavors: dict[str, str] | None = None
    resource_usage: Quantities | None = None
    resources: Quantities | None = None


class _AdmissionShape(Shape, frozen=True):
    cluster_queue: str = ""
    pod_set_assignments: tuple[_PodSetShape, ...] = ()


class _ClassName(Shape, frozen=True):
    name: str = ""


class _WorkloadSpec(Shape, frozen=True):
    queue_name: str = ""
    active: bool = True
    priority: int = 0
    priority_class_name: str = ""  # v1beta1
    priority_class_ref: _ClassName | None = None
    maximum_execution_time_seconds: int | None = None
    pod_sets: tuple[_PodSetShape, ...] = ()


class _AdmissionCheck(Shape, frozen=True):
    name: str
    state: str = ""
    message: str = ""


class _EvictionCount(Shape, frozen=True):
    reason: str
    underlying_cause: str = ""
    count: int = 0


class _SchedulingStats(Shape, frozen=True):
    evictions: tuple[_EvictionCount, ...] = ()


class _Requeue(Shape, frozen=True):
    requeue_at: datetime | None = None


class _WorkloadStatus(Shape, frozen=True):
    conditions: list[Condition] | None = None
    admission: _AdmissionShape | None = None
    reclaimable_pods: tuple[_PodSetShape, ...] = ()
    resource_requests: tuple[_PodSetShape, ...] = ()
    admission_checks: tuple[_AdmissionCheck, ...] = ()
    scheduling_stats: _SchedulingStats | None = None
    requeue_state: _Requeue | None = None
    accumulated_past_execution_time_seconds: int | None = None
    # v1beta1 spells that field so.
    accumulated_past_exexcution_time_seconds: int | None = None
    cluster_name: str | None = None
    nominated_cluster_names: tuple[str, ...] | None = None


class _WorkloadShape(Shape, frozen=True):
    metadata: Metadata
    spec: _WorkloadSpec = _WorkloadSpec()
    status: _WorkloadStatus = _WorkloadStatus()


def _topology(request: _TopologyRequestShape) -> TopologyRequest | None:
    """A request that only names index labels or a group asks for no topology."""
    layers = request.podset_slice_required_topology_constraints or ()
    of_slices = {request.pod_set_slice_required_topology, *(layer.topology for layer in layers)}
    levels = frozenset(filter(None, (request.required, request.preferred, *of_slices)))
    if not levels and request.unconstrained is None and request.pod_set_slice_size is None:
        return None
    return TopologyRequest(levels, request.required or "", has_slices=any(of_slices))


def _per_pod(sums: Quantities | None, count: int) -> Resources | None:
    if sums is None or not count:
        return None
    return {name: amount / count for name, amount in parse_resources(sums).items()}


def _pod_set(declared: _PodSetShape, status: _WorkloadStatus, namespace: str) -> WorkloadPodSet:
    def own_entry(entries: tuple[_PodSetShape, ...]) -> _PodSetShape:
        return next((entry for entry in entries if entry.name == declared.name), _PodSetShape())

    assigned = own_entry((status.admission or _AdmissionShape()).pod_set_assignments)
    asked = 1 if declared.count is None else declared.count
    granted = asked if assigned.count is None else assigned.count
    # Pods that have finished give their quota back, though the assignment still lists them.
    unfinished = max(0, asked - (own_entry(status.reclaimable_pods).count or 0))
    count = max(0, min(granted, unfinished))
    template = to_template(declared.template, namespace)
    charged = _per_pod(assigned.resource_usage or None, granted)
    usage_per_pod = charged or template.requests | {"pods": 1}
    topology = declared.topology_request or _TopologyRequestShape()
    return WorkloadPodSet(
        name=declared.name,
        count=count,
        min_count=min(count, declared.min_count or count),
        template=template,
        tolerations=declared.template.spec.tolerations or (),
        topology=_topology(topology),
        group=topology.pod_set_group_name or f"pod set {declared.name}",
        evaluated=_per_pod(own_entry(status.resource_requests).resources, unfinished),
        charged=charged,
        flavors=assigned.flavors or {},
        usage={name: amount * count for name, amount in usage_per_pod.items()},
    )


def _owner(metadata: Metadata) -> Owner | None:
    """The Workload of a LeaderWorkerSet's group is owned by the set and by each of its pods."""
    if metadata.owner and metadata.owner.kind != "Pod":
        return metadata.owner
    annotations = metadata.annotations or {}
    kind = annotations.get(f"{GROUP}/job-owner-gvk", "").partition("Kind=")[2]
    if kind and (name := annotations.get(f"{GROUP}/job-owner-name")):
        return Owner(kind, name)
    others = [owner for owner in metadata.owner_references or () if owner.kind != "Pod"]
    return Owner(others[0].kind, others[0].name, others[0].uid) if others else metadata.owner


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _time_limit(shape: _WorkloadShape, admitted_at: float | None) -> TimeLimit | None:
    """Time from before an eviction counts against the maximum too."""
    spec, status = shape.spec, shape.status
    if spec.maximum_execution_time_seconds is None:
        return None
    used = (
        status.accumulated_past_execution_time_seconds
        or status.accumulated_past_exexcution_time_seconds
        or 0
    )
    grace = max((pod_set.template.grace_seconds for pod_set in spec.pod_sets), default=0)
    return TimeLimit(max(0, spec.maximum_execution_time_seconds - used), admitted_at, grace)


def _to_workload(shape: _WorkloadShape) -> Workload:
    metadata, spec, status = shape.metadata, shape.spec, shape.status
    labels, annotations = metadata.labels or {}, metadata.annotations or {}
    true, false = (
        {found.type: found for found in status.conditions or () if found.status == wanted}
        for wanted in ("True", "False")
    )
    evicted, preempted = true.get("Evicted", Condition()), true.get("Preempted", Condition())
    evicted_at = evicted.changed_at
    end = true.get("Finished", Condition())
    stats = status.scheduling_stats or _SchedulingStats()
    evictions = {(entry.reason, entry.underlying_cause): entry.count for entry in stats.evictions}
    if evicted.reason and not evictions:  # an older Kueue keeps no count
        evictions = {(evicted.reason, preempted.reason): 1}
    uids = {owner.uid for owner in metadata.owner_references or ()}
    uids.add(labels.get(f"{GROUP}/job-uid", ""))
    refusal = false.get("QuotaReserved", Condition())
    requeue_at = (status.requeue_state or _Requeue()).requeue_at
    replaced = annotations.get(f"{GROUP}/workload-slice-replacement-for", "").rpartition("/")[2]
    allowed = annotations.get(f"{GROUP}/workload-allowed-resource-flavors")
    return Workload(
        key=metadata.key,
        uid=metadata.uid,
        owner=_owner(metadata),
        owner_uids=frozenset(uids - {""}),
        meta=metadata.meta,
        local_queue=spec.queue_name,
        cluster_queue=status.admission.cluster_queue if status.admission else "",
        active=spec.active,
        admitted="Admitted" in true,
        finished="Finished" in true,
        succeeded=end.reason == "Succeeded",
        failure=end.message if end.reason == "Failed" else None,
        pod_sets=tuple(_pod_set(pod_set, status, metadata.namespace) for pod_set in spec.pod_sets),
        priority=spec.priority,
        priority_class=(spec.priority_class_ref or _ClassName(spec.priority_class_name)).name,
        created=metadata.created,
        admitted_at=true.get("Admitted", Condition()).changed_at,
        eviction=Eviction(evicted_at, evicted.reason, preempted.reason) if evicted_at else None,
        queued_at=evicted_at if evicted.reason in _REQUEUED_AT_THE_BACK else metadata.created,
        preempted_for=preempted.reason if evicted.reason == "Preempted" or preempted.type else None,
        open_checks={
            check.name: check.message for check in status.admission_checks if check.state != "Ready"
        },
        evictions=evictions,
        code=refusal.reason,
        message=refusal.message,
        deactivation=None if spec.active else true.get("DeactivationTarget") or evicted,
        not_requeued=false.get("Requeued"),
        requeue_at=requeue_at.timestamp() if requeue_at else None,
        admission_gates=_names(annotations.get(f"{GROUP}/admission-gated-by", "")),
        lacks_replacement_pods="WaitingForReplacementPods" in true,
        is_dispatched=bool(status.cluster_name or status.nominated_cluster_names),
        worker_cluster=status.cluster_name or "",
        slice_name=annotations.get(SLICE_NAME, metadata.name),
        replaces=(metadata.namespace, replaced) if replaced else None,
        allowed_flavors=None if allowed is None else frozenset(_names(allowed)),
        is_parent=labels.get(f"{GROUP}/concurrent-admission-parent") == "true",
        time_limit=_time_limit(shape, true.get("Admitted", Condition()).changed_at),
    )


WORKLOADS = Kind(
    "Workload",
    GROUP,
    VERSIONS,
    "workloads",
    reading(_WorkloadShape, _to_workload),
    optional=True,
    namespaced=True,
)
