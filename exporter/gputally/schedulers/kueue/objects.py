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


class Terms(Struct, frozen=True):
    """A quota of one resource in one flavor. A limit of None is no limit."""

    nominal: float = 0.0
    borrowing_limit: float | None = None
    lending_limit: float | None = None


class Group(Struct, frozen=True):
    """Resources that a pod set takes from one and the same flavor."""

    resources: frozenset[str]
    flavors: tuple[str, ...]


class QuotaHolder(Struct, frozen=True):
    """A ClusterQueue or a Cohort."""

    name: str
    cohort: str = ""
    terms: dict[tuple[str, str], Terms] = {}  # by flavor and resource
    groups: tuple[Group, ...] = ()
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


class _FairSharing(Shape, frozen=True):
    weight: Quantity = 1


class _Spec(Shape, frozen=True):
    cohort: str = ""  # v1beta1
    cohort_name: str = ""
    parent: str = ""  # v1alpha1
    parent_name: str = ""
    resource_groups: tuple[_ResourceGroup, ...] = ()
    stop_policy: str | None = None
    queueing_strategy: str = "BestEffortFIFO"
    fair_sharing: _FairSharing | None = None
    namespace_selector: dict[str, object] | None = None
    admission_scope: dict[str, object] | None = None
    cluster_queue: str = ""
    node_labels: dict[str, str] | None = None
    node_taints: tuple[Taint, ...] = ()
    tolerations: tuple[Toleration, ...] = ()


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
    groups = tuple(
        Group(
            frozenset(each.name for flavor in group.flavors for each in flavor.resources),
            tuple(flavor.name for flavor in group.flavors),
        )
        for group in spec.resource_groups
    )
    conditions = shape.status.conditions or ()
    inactive = any(each.type == "Active" and each.status == "False" for each in conditions)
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
        terms=terms,
        groups=groups,
        state=_STOPPED.get(spec.stop_policy or "", "inactive" if inactive else "open"),
        strategy=spec.queueing_strategy,
        weight=_limit(spec.fair_sharing.weight if spec.fair_sharing else None),
        uid=shape.metadata.uid,
        labels=shape.metadata.labels or {},
        unevaluated=tuple(name for name, present in unevaluated.items() if present),
    )


def _to_flavor(shape: _Object) -> Flavor:
    spec = shape.spec
    return Flavor(shape.metadata.name, spec.node_labels or {}, spec.node_taints, spec.tolerations)


def _to_local_queue(shape: _Object) -> LocalQueue:
    spec = shape.spec
    return LocalQueue(shape.metadata.key, spec.cluster_queue, spec.stop_policy not in _STOPPED)


CLUSTER_QUEUES = Kind(
    "ClusterQueue", GROUP, VERSIONS, "clusterqueues", reading(_Object, _to_quota_holder), True
)
COHORTS = Kind(
    "Cohort", GROUP, (*VERSIONS, "v1alpha1"), "cohorts", reading(_Object, _to_quota_holder), True
)
FLAVORS = Kind(
    "ResourceFlavor", GROUP, VERSIONS, "resourceflavors", reading(_Object, _to_flavor), True
)
LOCAL_QUEUES = Kind(
    "LocalQueue", GROUP, VERSIONS, "localqueues", reading(_Object, _to_local_queue), True
)
