"""Kueue's objects. One shape reads both v1beta1 and v1beta2."""

from msgspec import Struct, field

from gputally.kube.kinds import Condition, Kind, Metadata, Shape, holds, reading
from gputally.kube.pods import PodShape, to_pod
from gputally.kube.quantity import parse_quantity
from gputally.model.objects import Key, Owner, Pod

_GROUP = "kueue.x-k8s.io"
_VERSIONS = ("v1beta2", "v1beta1")
_RUNNING_POLICIES = (None, "", "None")

Quantity = str | int | float


class Terms(Struct, frozen=True):
    """A quota of one resource in one flavor. A limit of None is no limit."""

    nominal: float = 0.0
    borrowing_limit: float | None = None
    lending_limit: float | None = None


class QuotaHolder(Struct, frozen=True):
    """A ClusterQueue or a Cohort."""

    name: str
    cohort: str = ""
    terms: dict[tuple[str, str], Terms] = {}  # by flavor and resource
    open: bool = True


class Flavor(Struct, frozen=True):
    name: str
    node_labels: dict[str, str]


class LocalQueue(Struct, frozen=True):
    key: Key
    cluster_queue: str
    open: bool


class WorkloadPodSet(Struct, frozen=True):
    name: str
    count: int
    template: Pod
    flavors: dict[str, str]  # by resource, once quota is reserved


class Workload(Struct, frozen=True):
    key: Key
    owner: Owner | None
    owner_uids: frozenset[str]
    local_queue: str
    cluster_queue: str  # empty until quota is reserved
    active: bool
    admitted: bool
    finished: bool
    pod_sets: tuple[WorkloadPodSet, ...]


class _ResourceQuota(Shape, frozen=True):
    name: str
    nominal_quota: Quantity = 0
    borrowing_limit: Quantity | None = None
    lending_limit: Quantity | None = None


class _FlavorQuotas(Shape, frozen=True):
    name: str
    resources: tuple[_ResourceQuota, ...] = ()


class _ResourceGroup(Shape, frozen=True):
    flavors: tuple[_FlavorQuotas, ...] = ()


class _Spec(Shape, frozen=True):
    cohort: str = ""  # v1beta1
    cohort_name: str = ""
    parent: str = ""  # v1alpha1
    parent_name: str = ""
    resource_groups: tuple[_ResourceGroup, ...] = ()
    stop_policy: str | None = None
    cluster_queue: str = ""
    node_labels: dict[str, str] | None = None


class _Status(Shape, frozen=True):
    conditions: list[Condition] | None = None


class _Object(Shape, frozen=True):
    metadata: Metadata
    spec: _Spec = _Spec()
    status: _Status = _Status()


def _limit(quantity: Quantity | None) -> float | None:
    return None if quantity is None else parse_quantity(quantity)


def _to_quota_holder(shape: _Object) -> QuotaHolder:
    spec = shape.spec
    terms = {
        (flavor.name, each.name): Terms(
            parse_quantity(each.nominal_quota),
            _limit(each.borrowing_limit),
            _limit(each.lending_limit),
        )
        for group in spec.resource_groups
        for flavor in group.flavors
        for each in flavor.resources
    }
    conditions = shape.status.conditions or ()
    inactive = any(each.type == "Active" and each.status == "False" for each in conditions)
    cohort = spec.cohort_name or spec.cohort or spec.parent_name or spec.parent
    is_open = spec.stop_policy in _RUNNING_POLICIES and not inactive
    return QuotaHolder(shape.metadata.name, cohort, terms, is_open)


def _to_flavor(shape: _Object) -> Flavor:
    return Flavor(shape.metadata.name, shape.spec.node_labels or {})


def _to_local_queue(shape: _Object) -> LocalQueue:
    spec = shape.spec
    return LocalQueue(shape.metadata.key, spec.cluster_queue, spec.stop_policy in _RUNNING_POLICIES)


class _PodSet(Shape, frozen=True):
    name: str = "main"
    count: int = 1
    template: PodShape = field(default_factory=PodShape)
    flavors: dict[str, str] | None = None


class _Admission(Shape, frozen=True):
    cluster_queue: str = ""
    pod_set_assignments: tuple[_PodSet, ...] = ()


class _WorkloadSpec(Shape, frozen=True):
    queue_name: str = ""
    active: bool = True
    pod_sets: tuple[_PodSet, ...] = ()


class _WorkloadStatus(_Status, frozen=True):
    admission: _Admission | None = None
    reclaimable_pods: tuple[_PodSet, ...] = ()


class _Workload(Shape, frozen=True):
    metadata: Metadata
    spec: _WorkloadSpec = _WorkloadSpec()
    status: _WorkloadStatus = _WorkloadStatus()


def _to_workload(shape: _Workload) -> Workload:
    metadata, status = shape.metadata, shape.status
    admission = status.admission or _Admission()
    flavors = {each.name: each.flavors or {} for each in admission.pod_set_assignments}
    done = {each.name: each.count for each in status.reclaimable_pods}
    uids = {owner.uid for owner in metadata.owner_references or ()}
    uids.add((metadata.labels or {}).get(f"{_GROUP}/job-uid", ""))
    return Workload(
        key=metadata.key,
        owner=metadata.owner,
        owner_uids=frozenset(uids - {""}),
        local_queue=shape.spec.queue_name,
        cluster_queue=admission.cluster_queue,
        active=shape.spec.active,
        admitted=holds(status.conditions, "Admitted"),
        finished=holds(status.conditions, "Finished"),
        pod_sets=tuple(
            WorkloadPodSet(
                each.name,
                max(0, each.count - done.get(each.name, 0)),
                to_pod(each.template, metadata.namespace),
                flavors.get(each.name, {}),
            )
            for each in shape.spec.pod_sets
        ),
    )


CLUSTER_QUEUES = Kind(
    "ClusterQueue", _GROUP, _VERSIONS, "clusterqueues", reading(_Object, _to_quota_holder), True
)
COHORTS = Kind(
    "Cohort", _GROUP, (*_VERSIONS, "v1alpha1"), "cohorts", reading(_Object, _to_quota_holder), True
)
FLAVORS = Kind(
    "ResourceFlavor", _GROUP, _VERSIONS, "resourceflavors", reading(_Object, _to_flavor), True
)
LOCAL_QUEUES = Kind(
    "LocalQueue", _GROUP, _VERSIONS, "localqueues", reading(_Object, _to_local_queue), True
)
WORKLOADS = Kind("Workload", _GROUP, _VERSIONS, "workloads", reading(_Workload, _to_workload), True)
