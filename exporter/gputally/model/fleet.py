"""The Fleet: the cluster joined with its exporters. Its rows are the items of /api/v1/."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Generic, TypeVar

from msgspec import Struct

from gputally.model.activity import Activity
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.host_quotas import HostQuota
from gputally.model.sources import Source
from gputally.model.unknown_resources import UnknownResource
from gputally.model.usage import DimensionState, Values

API_VERSION = 1


class State(StrEnum):
    UNHEALTHY = auto()
    ACTIVE = auto()
    IDLE = auto()
    UNMEASURED = auto()
    UNAVAILABLE = auto()
    STRANDED = auto()
    FREE = auto()


ALLOCATED_STATES = (State.UNHEALTHY, State.ACTIVE, State.IDLE, State.UNMEASURED)


class PoolStatus(StrEnum):
    READY = auto()
    PREPARING = auto()
    DEGRADED = auto()


class Held(Struct, frozen=True, kw_only=True):
    """What some pods or nodes hold and use. Measured sums are lower bounds, or None for 0."""

    allocated_gpus: float
    states: dict[str, float]
    busy_gpus: float | None
    measured_gpus: float
    memory_used_bytes: float | None
    power_watts: float | None
    allocated_cost_per_hour: float | None = None  # of the priced cards alone
    priced_gpus: float | None = None

    def partly_measured(self, cards: float) -> bool:
        """Whether `busy_gpus` is only a lower bound for that many cards."""
        return self.busy_gpus is not None and self.measured_gpus < cards - 1e-6


def shown_amount(states: Mapping[str, float], measured: float | None, state: str) -> float | None:
    """Where nothing is measured, "0 idle" would read as good news."""
    blind = states.get(State.UNMEASURED) and not measured
    amount = states.get(state)
    return None if blind and not amount and state in (State.ACTIVE, State.IDLE) else amount


class Waiting(Struct, frozen=True):
    reason: str
    workloads: int
    gpus: float | None
    uncertain_workloads: int | None = None


class WaitingWorkload(Struct, frozen=True):
    namespace: str
    name: str
    kind: str
    reason: str
    pending: bool
    position: int | None
    priority: float | None
    gpus: float | None
    seconds: float | None
    placed_pods: int
    unplaced_pods: int
    certain: bool | None = None  # None from an aggregator of an earlier release
    unevaluated: tuple[str, ...] = ()
    scheduler_message: str = ""  # only where the reason is not certain


class EvictionRow(Struct, frozen=True):
    reason: str
    cause: str
    of_present_workloads: int
    since_start: int


class FlavorRow(Held, frozen=True):
    name: str
    guaranteed_gpus: float | None
    limit_gpus: float | None
    borrowed_gpus: float | None
    lent_gpus: float | None
    lendable_gpus: float | None
    borrowing_limit_gpus: float | None
    node_selector: str
    bound_nodes: int


class QueueRow(Held, frozen=True):
    scheduler: str
    name: str
    uid: str
    display_name: str
    description: str
    job_types: tuple[str, ...]
    workspace: str
    labels: dict[str, str]
    parent: str
    has_children: bool
    cohort: str
    cohort_path: tuple[str, ...]
    local_queues: tuple[str, ...]
    open: bool
    state: str
    strategy: str
    priority: float | None
    weight: float | None
    node_groups: tuple[str, ...]
    bound_nodes: int
    bound_node_names: tuple[str, ...]  # the first 100
    pools: tuple[str, ...]
    guaranteed_gpus: float | None
    limit_gpus: float | None
    deserved_gpus: float | None
    deserved_is_estimate: bool
    borrowed_gpus: float | None
    lent_gpus: float | None
    unplaced_gpus: float | None
    podless_workloads: int
    pending_workloads: int
    waiting_workloads: int
    waiting_gpus: float | None
    oldest_wait_seconds: float | None
    waiting: tuple[Waiting, ...]
    line: tuple[WaitingWorkload, ...]
    evictions: tuple[EvictionRow, ...]
    flavors: tuple[FlavorRow, ...]
    cpu_cores: HostQuota = HostQuota()
    memory_bytes: HostQuota = HostQuota()


class ConditionRow(Struct, frozen=True):
    name: str
    ok: bool | None
    message: str
    changed_at: float
    or_earlier: bool  # it was already so when we first looked


class Capacity(Struct, frozen=True):
    total: float | None
    allocated: float | None


class DomainRow(Struct, frozen=True):
    """The nodes of one pool that share a rack, a supernode or an NVLink domain."""

    kind: str
    name: str
    nodes: int
    gpus: int
    states: dict[str, float]


class NodeHolder(Struct, frozen=True):
    namespace: str
    name: str
    kind: str
    gpus: float | None  # None if a claim of its pods cannot be read
    pods: tuple[str, ...]


class CordonedNode(Struct, frozen=True):
    name: str
    held_by: tuple[NodeHolder, ...]


class PoolRow(Held, frozen=True):
    name: str
    display_name: str
    description: str
    configured: bool
    scheduler: str | None
    business_types: tuple[str, ...]
    sharing: str | None
    workspace: str
    lending: bool | None
    labels: dict[str, str]
    price_per_gpu_hour: float | None
    status: str
    conditions: tuple[ConditionRow, ...]
    nodes: int
    node_names: tuple[str, ...]
    gpus: int
    models: dict[str, dict[str, float]]
    compute_modes: tuple[str, ...]
    flavors: tuple[str, ...]
    queues: tuple[QueueId, ...]
    cpu_cores: Capacity
    memory_bytes: Capacity
    gpu_memory_bytes: Capacity
    largest_fit_gpus: float
    waiting_workloads: int | None
    waiting_gpus: float | None
    vendors: dict[str, str] = {}  # by model
    schedulers: tuple[str, ...] = ()  # those configured, or else those whose queues reach it
    domains: tuple[DomainRow, ...] = ()
    cordoned_nodes: tuple[CordonedNode, ...] = ()


class NodeRow(Held, frozen=True):
    name: str
    pool: str
    models: tuple[str, ...]
    gpus: int
    ready: bool
    cordoned: bool
    advertised_gpus: float | None
    allocatable_gpus: float | None
    withheld_gpus: float | None
    exporter_up: bool | None  # None when no exporter is asked, as with a dump
    exporter_message: str
    domains: dict[str, str] = {}  # by kind
    held_by: tuple[NodeHolder, ...] | None = None  # None unless it is cordoned
    other_exporter: str = ""  # the name of another project's exporter, while one measures it


class NamespaceRow(Held, frozen=True):
    name: str


class UsagePart(Held, frozen=True):
    """The pods of one workload that are alike in every dimension. No share is in two parts."""

    namespace: str
    workload: str
    workload_kind: str
    scheduler: str
    queue: str
    pool: str  # empty for waiting work that no pool, or more than one, could take
    model: str
    values: Values
    price_per_gpu_hour: float | None
    waits: bool
    pending: bool
    wait_seconds: float | None
    waiting_gpus: float | None
    unread: tuple[str, ...]  # what could have changed its values or its amounts, as sentences


class IdleRow(Struct, frozen=True):
    namespace: str
    name: str
    kind: str
    queues: tuple[QueueId, ...]
    pools: tuple[str, ...]
    idle_gpus: float
    allocated_gpus: float
    idle_seconds: float  # of the card that has been idle for the shortest time
    at_least: bool
    cost_per_hour: float | None
    cost: float | None
    currency: str
    would_start: tuple[WorkloadId, ...]  # the ten that have waited longest
    would_start_count: int | None  # None while a scheduler's waiting work cannot be read
    stuck_gpus: float = 0.0  # of the idle ones: those of pods that cannot start, or do not end
    cost_at_least: bool = False  # some card has been idle since before measuring began


class StuckRow(Struct, frozen=True):
    """A pod that holds GPUs although it cannot start, or does not end. It is named in `pod`."""

    namespace: str
    name: str
    kind: str
    pod: str
    node: str
    pool: str
    queues: tuple[QueueId, ...]
    gpus: float
    state: str
    reason: str
    detail: str
    restarts: int


class PodRow(Struct, frozen=True):
    name: str
    node: str
    cards: tuple[str, ...]
    queues: tuple[QueueId, ...]


class WorkloadRow(Held, frozen=True):
    namespace: str
    name: str
    kind: str
    queues: tuple[QueueId, ...]
    pending: bool
    waiting: bool
    reason: str | None
    holds_quota: bool
    pods: tuple[PodRow, ...]
    failed_pods: int = 0
    restarts: int = 0  # of the containers of `pods`
    stuck_gpus: dict[str, float] = {}  # by the state of their pods
    certain: bool | None = None  # whether `reason` is, if it waits


HANG, STRAGGLER = "suspected_hang", "suspected_straggler"


class CardRef(Struct, frozen=True):
    node: str
    gpu: int | None
    uuid: str


class NodePart(Struct, frozen=True):
    """One RDMA port of a node, or with no device, the node as a whole."""

    node: str
    device: str = ""
    port: str = ""


class HurtPod(Struct, frozen=True):
    namespace: str
    name: str
    workload: str
    workload_kind: str


class Incident(Struct, frozen=True):
    id: str
    suspected: bool  # a pattern across a workload, not a fact about a card
    reason: str
    verdict: str | None
    fault: str | None
    action: str
    message: str
    since: float | None  # None if it was so when we first looked
    evidence: tuple[str, ...]
    cards: tuple[CardRef, ...]
    pods: tuple[HurtPod, ...]
    workloads: tuple[WorkloadRow, ...]  # each with all its pods and cards, and its queues
    part: NodePart | None = None  # what it is about, when that is not a card

    def is_on(self, node: str) -> bool:
        return any(place and place.node == node for place in (self.part, *self.cards))


class EventRow(Struct, frozen=True):
    queue: QueueId
    namespace: str
    name: str
    kind: str
    event: str  # admitted, preempted or evicted
    cause: str
    at: float  # the scheduler's own time, or else the cycle that first saw it


class Accounts(Struct, frozen=True):
    pools: tuple[PoolRow, ...]
    queues: tuple[QueueRow, ...]
    nodes: tuple[NodeRow, ...]
    workloads: tuple[WorkloadRow, ...]  # in the order of their namespaces
    namespaces: tuple[NamespaceRow, ...]
    idle: tuple[IdleRow, ...]
    incidents: tuple[Incident, ...]
    events: tuple[EventRow, ...]
    stuck: tuple[StuckRow, ...] = ()
    usage: tuple[UsagePart, ...] = ()


# The fields of Accounts that are routes as they stand.
COLLECTIONS = {
    "pools": PoolRow,
    "queues": QueueRow,
    "nodes": NodeRow,
    "namespaces": NamespaceRow,
    "workloads": WorkloadRow,
    "idle": IdleRow,
    "stuck": StuckRow,
    "incidents": Incident,
    "events": EventRow,
}


class Fleet(Struct, frozen=True):
    taken_at: float
    simulated: bool
    use_measured: bool  # whether any exporter was read
    sources: tuple[Source, ...]
    accounts: Accounts | None  # None until synced, and when the view is too old to trust
    view_age_seconds: float | None = None
    malformed_objects: dict[str, int] = {}
    ledger_since: float | None = None
    activity: Activity = Activity()
    unknown_resources: tuple[UnknownResource, ...] = ()
    dimensions: tuple[DimensionState, ...] = ()


Row = TypeVar("Row")


class Page(Struct, Generic[Row], frozen=True):
    """The body of each of the aggregator's /api/v1/ routes."""

    version: int
    taken_at: float
    view_age_seconds: float | None
    simulated: bool
    use_measured: bool
    sources: tuple[Source, ...]
    items: tuple[Row, ...]
    unknown_resources: tuple[UnknownResource, ...] = ()


def page_of(fleet: Fleet, items: tuple[Row, ...]) -> Page[Row]:
    return Page(
        API_VERSION,
        fleet.taken_at,
        fleet.view_age_seconds,
        fleet.simulated,
        fleet.use_measured,
        fleet.sources,
        items,
        fleet.unknown_resources,
    )


def why_no_accounts(fleet: Fleet | None) -> str:
    down = [source.message for source in fleet.sources if not source.up] if fleet else []
    return f"the cluster cannot be read: {down[0]}" if down else "the cluster has not been read yet"
