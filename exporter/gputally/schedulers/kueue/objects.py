"""Kueue's queues and flavors. One shape reads both v1beta1 and v1beta2."""

from msgspec import Struct

from gputally.kube.kinds import Condition, Kind, Metadata, Shape, reading
from gputally.kube.selectors import LabelSelector, label_terms
from gputally.model.objects import Key
from gputally.model.placement import ANYWHERE, Taint, Terms, Toleration
from gputally.model.quantities import parse_quantity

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
    namespaces: Terms = ANYWHERE  # selects the namespaces whose work it admits
    checks: dict[str, tuple[str, ...]] = {}  # the flavors of each admission check; none means all
    orders_by_usage: bool = False  # admission fair sharing
    shares_fairly: bool = False  # fair sharing is on, as its status shows
    preempts_within: str = "Never"
    reclaims: str = "Never"
    preempts_to_borrow: bool = False
    tries_next_flavor: bool = False  # rather than borrow


class Flavor(Struct, frozen=True):
    name: str
    node_labels: dict[str, str] = {}
    taints: tuple[Taint, ...] = ()
    tolerations: tuple[Toleration, ...] = ()
    topology: str = ""


class AdmissionCheck(Struct, frozen=True):
    name: str
    controller: str


class Topology(Struct, frozen=True):
    name: str
    levels: tuple[str, ...]  # node labels


class LocalQueue(Struct, frozen=True):
    key: Key
    cluster_queue: str
    state: str = "open"
    inactive: Condition | None = None  # Active, while Kueue says that it is false

    @property
    def open(self) -> bool:
        return self.state == "open"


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


class _CheckRule(Shape, frozen=True):
    name: str
    on_flavors: tuple[str, ...] | None = None


class _CheckStrategy(Shape, frozen=True):
    admission_checks: tuple[_CheckRule, ...] | None = None


class _AdmissionScope(Shape, frozen=True):
    admission_mode: str = ""


class _BorrowingPolicy(Shape, frozen=True):
    policy: str = "Never"


class _Preemption(Shape, frozen=True):
    within_cluster_queue: str = "Never"
    reclaim_within_cohort: str = "Never"
    borrow_within_cohort: _BorrowingPolicy | None = None


class _Fungibility(Shape, frozen=True):
    when_can_borrow: str = ""


class _TopologyLevel(Shape, frozen=True):
    node_label: str


class _KueueSpec(Shape, frozen=True):
    cohort: str = ""  # v1beta1
    cohort_name: str = ""
    parent: str = ""  # v1alpha1
    parent_name: str = ""
    resource_groups: tuple[_ResourceGroupShape, ...] = ()
    stop_policy: str | None = None
    queueing_strategy: str = "BestEffortFIFO"
    fair_sharing: _FairSharing | None = None
    namespace_selector: LabelSelector | None = None
    admission_scope: _AdmissionScope | None = None
    preemption: _Preemption | None = None
    flavor_fungibility: _Fungibility | None = None
    admission_checks: tuple[str, ...] | None = None  # v1beta1
    admission_checks_strategy: _CheckStrategy | None = None
    controller_name: str = ""
    topology_name: str | None = None
    levels: tuple[_TopologyLevel, ...] = ()
    cluster_queue: str = ""
    node_labels: dict[str, str] | None = None
    node_taints: tuple[Taint, ...] = ()
    tolerations: tuple[Toleration, ...] = ()


class _KueueStatus(Shape, frozen=True):
    fair_sharing: Shape | None = None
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
    checks: dict[str, tuple[str, ...]] = dict.fromkeys(spec.admission_checks or (), ())
    rules = (spec.admission_checks_strategy or _CheckStrategy()).admission_checks or ()
    scope = spec.admission_scope or _AdmissionScope()
    preemption = spec.preemption or _Preemption()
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
        namespaces=label_terms(spec.namespace_selector),
        checks=checks | {rule.name: rule.on_flavors or () for rule in rules},
        orders_by_usage=scope.admission_mode == "UsageBasedAdmissionFairSharing",
        shares_fairly=shape.status.fair_sharing is not None,
        preempts_within=preemption.within_cluster_queue,
        reclaims=preemption.reclaim_within_cohort,
        preempts_to_borrow=(preemption.borrow_within_cohort or _BorrowingPolicy()).policy
        != "Never",
        tries_next_flavor=spec.flavor_fungibility == _Fungibility("TryNextFlavor"),
    )


def _to_flavor(shape: _KueueObject) -> Flavor:
    spec = shape.spec
    return Flavor(
        name=shape.metadata.name,
        node_labels=spec.node_labels or {},
        taints=spec.node_taints,
        tolerations=spec.tolerations,
        topology=spec.topology_name or "",
    )


def _to_admission_check(shape: _KueueObject) -> AdmissionCheck:
    return AdmissionCheck(shape.metadata.name, shape.spec.controller_name)


def _to_topology(shape: _KueueObject) -> Topology:
    return Topology(shape.metadata.name, tuple(level.node_label for level in shape.spec.levels))


def _to_local_queue(shape: _KueueObject) -> LocalQueue:
    spec = shape.spec
    conditions = shape.status.conditions or ()
    inactive = next((c for c in conditions if (c.type, c.status) == ("Active", "False")), None)
    state = _STOPPED.get(spec.stop_policy or "", "open")
    return LocalQueue(shape.metadata.key, spec.cluster_queue, state, inactive)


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
    namespaced=True,
)
ADMISSION_CHECKS = Kind(
    "AdmissionCheck",
    GROUP,
    VERSIONS,
    "admissionchecks",
    reading(_KueueObject, _to_admission_check),
    optional=True,
    supplementary=True,
)
TOPOLOGIES = Kind(
    "Topology",
    GROUP,
    (*VERSIONS, "v1alpha1"),
    "topologies",
    reading(_KueueObject, _to_topology),
    optional=True,
    supplementary=True,
)
