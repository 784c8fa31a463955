"""The Cluster: what the API server says, with every scheduler in one vocabulary."""

from enum import StrEnum, auto

from msgspec import Struct

from gputally.model.objects import Key, Node, Pod, ResourceClaim, ResourceSlice
from gputally.model.sources import Source


class Scheduler(StrEnum):
    KUEUE = auto()
    VOLCANO = auto()
    NONE = auto()


class WorkloadId(Struct, frozen=True, order=True):
    namespace: str
    kind: str
    name: str


class QueueId(Struct, frozen=True, order=True):
    scheduler: str
    name: str  # empty when work names a queue that does not exist


class Quota(Struct, frozen=True):
    """In cards. None is unlimited, or a resource that cannot be counted in cards."""

    flavor: str
    guarantee: float | None
    limit: float | None
    node_selector: dict[str, str] = {}


class Queue(Struct, frozen=True):
    id: QueueId
    open: bool = True
    parent: str = ""
    cohort: str = ""
    quotas: tuple[Quota, ...] = ()


class PodSet(Struct, frozen=True):
    count: int
    template: Pod


class Submission(Struct, frozen=True):
    """A scheduler's record of work: a Kueue Workload or a Volcano PodGroup."""

    key: Key
    queue: QueueId
    workload: WorkloadId
    admitted: bool
    dormant: bool = False  # finished, or paused by its owner
    stopped: bool = False  # held by a queue between it and `queue`
    pod_sets: tuple[PodSet, ...] = ()


class Membership(Struct, frozen=True):
    """A pod's place in one scheduler's queue."""

    queue: QueueId
    flavor: str = ""
    submission: Key | None = None


class Schedule(Struct, frozen=True):
    """What one scheduler adapter yields."""

    queues: tuple[Queue, ...] = ()
    submissions: tuple[Submission, ...] = ()
    members: dict[Key, Membership] = {}


class Cluster(Struct, frozen=True):
    synced: bool  # if not, it holds only what says why
    view_age_seconds: float | None
    sources: tuple[Source, ...]
    malformed_objects: dict[str, int]
    nodes: tuple[Node, ...] = ()
    pods: tuple[Pod, ...] = ()  # unfinished ones
    workloads: dict[Key, WorkloadId] = {}  # by pod
    schedules: tuple[Schedule, ...] = ()
    slices: tuple[ResourceSlice, ...] = ()
    claims: dict[Key, ResourceClaim] = {}
