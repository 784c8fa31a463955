"""The Fleet: the cluster joined with its exporters. Its rows are the items of /api/v1/."""

from enum import StrEnum, auto
from typing import Generic, TypeVar

from msgspec import Struct

from gputally.model.cluster import QueueId
from gputally.model.sources import Source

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


class Reason(StrEnum):
    QUEUE_MISSING = auto()
    QUEUE_STOPPED = auto()
    UNKNOWN = auto()


class Waiting(Struct, frozen=True):
    reason: str
    workloads: int
    gpus: float | None


class FlavorRow(Struct, frozen=True):
    name: str
    guaranteed_gpus: float | None
    limit_gpus: float | None
    borrowed_gpus: float | None
    states: dict[str, float]
    busy_gpus: float | None
    measured_gpus: float


class QueueRow(Struct, frozen=True):
    scheduler: str
    name: str
    parent: str
    cohort: str
    open: bool
    guaranteed_gpus: float | None
    limit_gpus: float | None
    allocated_gpus: float
    borrowed_gpus: float | None
    states: dict[str, float]
    busy_gpus: float | None
    measured_gpus: float
    pending_workloads: int
    waiting_workloads: int
    waiting_gpus: float | None
    waiting: tuple[Waiting, ...]
    flavors: tuple[FlavorRow, ...]


class PoolRow(Struct, frozen=True):
    name: str
    nodes: int
    gpus: int
    allocated_gpus: float
    states: dict[str, float]
    models: dict[str, dict[str, float]]
    busy_gpus: float | None
    measured_gpus: float
    waiting_workloads: int
    waiting_gpus: float | None


class NodeRow(Struct, frozen=True):
    name: str
    pool: str
    models: tuple[str, ...]
    gpus: int
    ready: bool
    cordoned: bool
    allocated_gpus: float
    states: dict[str, float]
    busy_gpus: float | None
    measured_gpus: float
    advertised_gpus: float | None
    allocatable_gpus: float | None
    withheld_gpus: float | None
    exporter_up: bool | None  # None when no exporter is asked, as with a dump
    exporter_message: str


class PodRow(Struct, frozen=True):
    name: str
    node: str
    cards: tuple[str, ...]
    queues: tuple[QueueId, ...]


class WorkloadRow(Struct, frozen=True):
    namespace: str
    name: str
    kind: str
    queues: tuple[QueueId, ...]
    pending: bool
    waiting: bool
    allocated_gpus: float
    states: dict[str, float]
    busy_gpus: float | None
    measured_gpus: float
    pods: tuple[PodRow, ...]


HANG, STRAGGLER = "suspected_hang", "suspected_straggler"


class CardRef(Struct, frozen=True):
    node: str
    gpu: int | None
    uuid: str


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


class Accounts(Struct, frozen=True):
    pools: tuple[PoolRow, ...]
    queues: tuple[QueueRow, ...]
    nodes: tuple[NodeRow, ...]
    workloads: tuple[WorkloadRow, ...]
    incidents: tuple[Incident, ...]


# The fields of Accounts, each of which is a route.
COLLECTIONS = {
    "pools": PoolRow,
    "queues": QueueRow,
    "nodes": NodeRow,
    "workloads": WorkloadRow,
    "incidents": Incident,
}


class Fleet(Struct, frozen=True):
    taken_at: float
    simulated: bool
    sources: tuple[Source, ...]
    accounts: Accounts | None  # None until synced, and when the view is too old to trust
    view_age_seconds: float | None = None
    malformed_objects: dict[str, int] = {}


Row = TypeVar("Row")


class Page(Struct, Generic[Row], frozen=True):
    """The body of each of the aggregator's /api/v1/ routes."""

    version: int
    taken_at: float
    view_age_seconds: float | None
    simulated: bool
    sources: tuple[Source, ...]
    items: tuple[Row, ...]


def page_of(fleet: Fleet, items: tuple[Row, ...]) -> Page[Row]:
    return Page(
        API_VERSION, fleet.taken_at, fleet.view_age_seconds, fleet.simulated, fleet.sources, items
    )


def why_no_accounts(fleet: Fleet | None) -> str:
    down = [each.message for each in fleet.sources if not each.up] if fleet else []
    return f"the cluster cannot be read: {down[0]}" if down else "the cluster has not been read yet"
