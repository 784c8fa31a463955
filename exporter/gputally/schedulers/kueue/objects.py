"""Kueue's queues and flavors. One shape reads both v1beta1 and v1beta2."""

from msgspec import Struct

from gputally.kube.kinds import Condition, Kind, Metadata, Shape, reading
from gputally.kube.quantity import parse_quantity
from gputally.model.objects import Key
from gputally.model.placement import Taint, Toleration

GROUP = "kueue.x-k8s.io"
VERSIONS = ("v1beta2", "v1beta1")

_STOPPED = {"Hold": "held", "HoldAndDrain": "draining"}

Quantity = str | int | float


class FlavorQuota(Struct, frozen=True):
    """A quota of one resource in one flavor. A limit of None is no limit."""

    nominal: float = 0.0
    borrowing_limit: float | None = None
    lending_limit: float | None = None


class ResourceGroup(Struct, frozen=True):
    """Resources that a pod set takes from one and the same flavor."""

    resources: frozenset[str]
    flavors: tuple[str, ...]


class QuotaHolder(Struct, frozen=True):
    """A ClusterQueue or a Cohort."""

    name: str
    cohort: str = ""
    quotas: dict[tuple[str, str], FlavorQuota] = {}  # by flavor and resource
    groups: tuple[ResourceGroup, ...] = ()
    state: str = "open"
    strategy: str = ""
    weight: float | None = None
    uid: str = ""
    labels: dict[str, str] = {}
    unevaluated: tuple[str, ...] = ()


class Flavor(Struct, frozen=True):
    name: str
    node_labels: dict[str, str] = {}
    taints: tuple[Taint, ...] = ()
    tolerations: tuple[Toleration, ...] = ()


class LocalQueue(Struct, frozen=True):
    key: Key
    cluster_queue: str
    open: bool


class _FlavorResourceShape(Shape, frozen=True):
    name: str
    nominal_quota: Quantity = 0
    borrowing_limit: Quantity | None = None
    lending_limit: Quantity | None = None


class _FlavorShape(Shape, frozen=True):
    name: str
    resources: tuple[_FlavorResourceShape, ...] = ()


class _ResourceGroupShape(Shape, frozen=True):
    flavors: tuple[_FlavorShape, ...] = ()


class _FairSharing(Shape, frozen=True):
    weight: Quantity = 1


class _KueueSpec(Shape, frozen=True):
    cohort: str = ""  # v1beta1
    cohort_name: str = ""
    parent: str = ""  # v1alpha1
    parent_name: str = ""
    resource_groups: tuple[_ResourceGroupShape, ...] = ()
    stop_policy: str | None = None
    queueing_strategy: str = "BestEffortFIFO"
    fair_sharing: _FairSharing | None = None
    namespace_selector: dict[str, object] | None = None
    admission_scope: dict[str, object] | None = None
    cluster_queue: str = ""
    node_labels: dict[str, str] | None = None
    node_taints: tuple[Taint, ...] = ()
    tolerations: tuple[Toleration, ...] = ()


class _KueueStatus(Shape, frozen=True):
    conditions: list[Condition] | None = None


class _KueueObject(Shape, frozen=True):
    metadata: Metadata
    spec: _KueueSpec = _KueueSpec()
    status: _KueueStatus = _KueueStatus()


def _limit(quantity: Quantity | None) -> float | None:
    return None if quantity is None else parse_quantity(quantity)


def _to_quota_holder(shape: _KueueObject) -> QuotaHolder:
    spec = shape.spec
    quotas = {
        (flavor.name, resource.name): FlavorQuota(
            nominal=parse_quantity(resource.nominal_quota),
            borrowing_limit=_limit(resource.borrowing_limit),
            lending_limit=_limit(resource.lending_limit),
        )
        for group in spec.resource_groups
        for flavor in group.flavors
        for resource in flavor.resources
    }
    groups = tuple(
        ResourceGroup(
            frozenset(resource.name for flavor in group.flavors for resource in flavor.resources),
            tuple(flavor.name for flavor in group.flavors),
        )
        for group in spec.resource_groups
    )
    conditions = shape.status.conditions or ()
    inactive = any(
        condition.type == "Active" and condition.status == "False" for condition in conditions
    )
    unevaluated = {
        "the ClusterQueue's namespace selector": spec.namespace_selector,
        "the ClusterQueue's namespace selector, which is unset and so admits nothing": (
            spec.namespace_selector is None
        ),
        "admission fair sharing, which can change its place in the queue": spec.admission_scope,
    }
    return QuotaHolder(
        name=shape.metadata.name,
        cohort=spec.cohort_name or spec.cohort or spec.parent_name or spec.parent,
        quotas=quotas,
        groups=groups,
        state=_STOPPED.get(spec.stop_policy or "", "inactive" if inactive else "open"),
        strategy=spec.queueing_strategy,
        weight=_limit(spec.fair_sharing.weight if spec.fair_sharing else None),
        uid=shape.metadata.uid,
        labels=shape.metadata.labels or {},
        unevaluated=tuple(name for name, present in unevaluated.items() if present),
    )


def _to_flavor(shape: _KueueObject) -> Flavor:
    spec = shape.spec
    return Flavor(
        name=shape.metadata.name,
        node_labels=spec.node_labels or {},
        taints=spec.node_taints,
        tolerations=spec.tolerations,
    )


def _to_local_queue(shape: _KueueObject) -> LocalQueue:
    spec = shape.spec
    return LocalQueue(shape.metadata.key, spec.cluster_queue, spec.stop_policy not in _STOPPED)


CLUSTER_QUEUES = Kind(
    "ClusterQueue",
    GROUP,
    VERSIONS,
    "clusterqueues",
    reading(_KueueObject, _to_quota_holder),
    optional=True,
)
COHORTS = Kind(
    "Cohort",
    GROUP,
    (*VERSIONS, "v1alpha1"),
    "cohorts",
    reading(_KueueObject, _to_quota_holder),
    optional=True,
)
FLAVORS = Kind(
    "ResourceFlavor",
    GROUP,
    VERSIONS,
    "resourceflavors",
    reading(_KueueObject, _to_flavor),
    optional=True,
)
LOCAL_QUEUES = Kind(
    "LocalQueue",
    GROUP,
    VERSIONS,
    "localqueues",
    reading(_KueueObject, _to_local_queue),
    optional=True,
)
