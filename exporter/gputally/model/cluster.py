"""The Cluster: what the API server says, with every scheduler in one vocabulary."""

from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from functools import cached_property
from operator import attrgetter, itemgetter

from msgspec import Struct

from gputally.model.grouping import group_by, of_namespace
from gputally.model.host_quotas import HostQuota
from gputally.model.objects import Key, Node, ObjectMeta, Owner, Pod, ResourceClaim, ResourceSlice
from gputally.model.partial_read import PartialRead
from gputally.model.placement import ANYWHERE, Terms
from gputally.model.placement_objects import PlacementObjects
from gputally.model.pod_life import PodFault, StuckPod
from gputally.model.reasons import Cause
from gputally.model.sources import Source
from gputally.model.time_limits import TimeLimit


class Scheduler(StrEnum):
    """The list of schedulers. Each but NONE has a folder of its name in schedulers/.

    One that admits work to other schedulers comes before them.
    """

    KUEUE = auto()
    VOLCANO = auto()
    KAI = auto()
    NONE = auto()  # stands for work that is in no queue


class WorkloadId(Struct, frozen=True, order=True, gc=False):
    namespace: str
    kind: str
    name: str


class QueueId(Struct, frozen=True, order=True, gc=False):
    scheduler: str
    name: str  # empty when work names a queue that does not exist


class Quota(Struct, frozen=True):
    """In cards. None is unlimited, or a resource that cannot be counted in cards."""

    flavor: str
    guarantee: float | None
    limit: float | None
    nodes: Terms = ANYWHERE
    lendable: float | None = 0.0  # of the guarantee
    borrowing_limit: float | None = None
    vendors: tuple[str, ...] = ()  # those whose cards it is for, or none if it is for any

    def covers(self, vendor: str) -> bool:
        return vendor in self.vendors or not self.vendors


class QuotaGroup(Struct, frozen=True):
    """The quotas that can be lent to one another."""

    lending_group: str
    flavor: str
    vendors: tuple[str, ...]


class Queue(Struct, frozen=True):
    id: QueueId
    state: str = "open"  # or closed, closing, held, draining, inactive
    parent: str = ""
    cohort: str = ""
    quotas: tuple[Quota, ...] = ()
    uid: str = ""
    labels: dict[str, str] = {}
    display_name: str = ""
    lending_group: str = ""  # the queues that borrow from one another
    cohort_path: tuple[str, ...] = ()
    local_queues: tuple[str, ...] = ()
    strategy: str = ""
    priority: float | None = None
    weight: float | None = None
    deserved: float | None = None
    deserved_is_estimate: bool = False
    node_groups: tuple[str, ...] = ()
    host_quotas: dict[str, HostQuota] = {}  # for those of CPU and memory that it counts
    quota_known: bool = True  # False if the objects that hold its quota cannot be read

    @property
    def open(self) -> bool:
        return self.state == "open"


class NamespaceQueue(Struct, frozen=True):
    """A queue within one namespace that leads to a shared one, as Kueue's LocalQueue does."""

    key: Key
    queue: QueueId
    state: str


class PodSet(Struct, frozen=True, gc=False):
    count: int
    template: Pod


class Demand(Struct, frozen=True):
    """What of a workload has no node yet."""

    wanted: tuple[PodSet, ...] = ()  # all of it
    step: tuple[PodSet, ...] = ()  # what must be placed at once for it to move on
    gang: tuple[PodSet, ...] = ()  # that, and the placed pods that cannot run without it
    # The step, held to the nodes of the quota that its causes name, if other quota could serve too.
    step_with_quota: tuple[PodSet, ...] = ()


class Phase(StrEnum):
    PENDING = auto()
    RESERVED = auto()  # it holds quota, and is not admitted yet
    ADMITTED = auto()
    SUSPENDED = auto()
    FINISHED = auto()


class Eviction(Struct, frozen=True):
    at: float
    reason: str
    cause: str  # of a preemption


class Submission(Struct, frozen=True):
    """A scheduler's record of work: a Kueue Workload, a PodGroup, or a workload in no queue."""

    key: Key
    queue: QueueId
    workload: WorkloadId
    phase: Phase
    since: float | None = None  # when it began to wait
    demand: Demand = Demand()
    reserved: tuple[PodSet, ...] = ()  # what it holds quota for
    placed_pods: int = 0
    uncreated_pods: int = 0  # of its demand: those that its controller is refused
    # The causes that lie with its queue. If it does not wait, they say what has become of it.
    causes: tuple[Cause, ...] = ()
    priority: float | None = None
    position: int | None = None  # from 1
    # Room and quota alone would not start it, as behind the head of a strict queue.
    needs_more_than_room: bool = False
    message: str = ""  # the scheduler's own
    unevaluated: tuple[str, ...] = ()
    # Its nodes were narrowed on these assumptions, which matter only if none of those can take it.
    unevaluated_if_no_node_fits: tuple[str, ...] = ()
    # These could only delay it, so they do not matter if no node could ever take it.
    unevaluated_if_a_node_fits: tuple[str, ...] = ()
    evictions: dict[tuple[str, str], int] = {}  # by reason and cause
    admitted_at: float | None = None  # where the scheduler records it
    eviction: Eviction | None = None  # while it stands evicted
    # Its quota is for certain nodes, so GPUs that are given up on other nodes are of no use to it.
    quota_follows_nodes: bool = False
    has_choice_of_quota: bool = False  # Which nodes it may use depends on when it is admitted.
    counted: bool = True  # False for CPU work in no queue, which only `why` knows
    other_names: tuple[str, ...] = ()  # of the scheduler's other records for which this one stands
    local_queue: str = ""  # the name of the NamespaceQueue that it was submitted to
    time_limit: TimeLimit | None = None  # the time for which its queue lets it stay admitted
    owner: Owner | None = None  # of the scheduler's record
    created: float | None = None  # of that record, where the scheduler also has `admitted_at`

    @property
    def pending(self) -> bool:
        return self.phase in (Phase.PENDING, Phase.RESERVED)

    @property
    def waiting(self) -> bool:
        return self.pending or (self.phase is Phase.ADMITTED and bool(self.demand.wanted))


class Membership(Struct, frozen=True, gc=False):
    """A pod's place in one scheduler's queue."""

    queue: QueueId
    flavor: str = ""
    submission: Key | None = None


class Schedule(Struct, frozen=True, dict=True):
    """What one scheduler adapter yields."""

    queues: tuple[Queue, ...] = ()
    submissions: tuple[Submission, ...] = ()
    members: dict[Key, Membership] = {}
    # Cards that are no queue's guarantee. Borrowers take them first.
    common_gpus: dict[QuotaGroup, float] = {}
    complete: bool = True  # If not, work or limits may be missing, and its queues are not shown.
    local_queues: tuple[NamespaceQueue, ...] = ()

    @cached_property
    def submissions_by_queue(self) -> Mapping[QueueId, Sequence[Submission]]:
        return dict(group_by(self.submissions, attrgetter("queue")))


class JobState(Struct, frozen=True):
    workload: WorkloadId  # itself, or its top owner
    finished: bool
    paused: bool  # by its owner, and not by a queue
    created: float | None = None
    wanted_pods: int = 0  # at once
    failed_pods: int = 0
    failure: PodFault | None = None
    time_limit: TimeLimit | None = None
    retries: bool = True  # It replaces a pod that fails.
    has_later_pods: bool = False  # It needs more completions than its present pods can give.
    workload_uid: str = ""
    # The fewest and the most evicted pods that it would replace before it fails.
    evictions_survived: tuple[float, float] = (0, 0)


class ControllerState(Struct, frozen=True, gc=False):
    """A Deployment, a ReplicaSet or a StatefulSet."""

    wanted_pods: int
    owner: Owner | None
    uid: str = ""


class Cluster(Struct, frozen=True, weakref=True, dict=True):
    now: float  # of a dump, its newest time
    synced: bool  # if not, it holds only what says why
    view_age_seconds: float | None
    sources: tuple[Source, ...]
    malformed_objects: dict[str, int]
    nodes: tuple[Node, ...] = ()
    pods: tuple[Pod, ...] = ()  # unfinished ones
    workloads: Mapping[Key, WorkloadId] = {}  # by pod, finished ones too
    schedules: tuple[Schedule, ...] = ()
    slices: tuple[ResourceSlice, ...] = ()
    claims: dict[Key, ResourceClaim] = {}
    jobs: dict[Key, JobState] = {}  # finished ones too
    controllers: Mapping[WorkloadId, ControllerState] = {}
    every_pod: Sequence[Pod] = ()  # finished ones too, in the order of their keys
    succeeded_pods: Sequence[Pod] = ()
    failed_pods: Sequence[Pod] = ()
    stuck_pods: Mapping[Key, StuckPod] = {}
    every_scheduler_read: bool = False
    unread_schedulers: tuple[str, ...] = ()  # each in words that can stand in `unevaluated`
    # The resource of each kind of controller or event that cannot be read, by the kind's name.
    unread_kinds: Mapping[str, str] = {}
    # The node label by which a scheduler groups nodes, for each scheduler that has one.
    node_pool_labels: Mapping[str, str] = {}
    placement_objects: PlacementObjects = PlacementObjects()
    # If this is set, some nodes or pods are unseen, so nothing may be called free or promised.
    partial: PartialRead | None = None
    # The labels and annotations of what owns pods, by kind, and of submissions, by scheduler.
    owner_metadata: Mapping[str, Sequence[Mapping[Key, ObjectMeta]]] = {}
    record_metadata: Mapping[str, Sequence[Mapping[Key, ObjectMeta]]] = {}

    @cached_property
    def unplaced_pods(self) -> list[Pod]:
        return [pod for pod in self.pods if not pod.node]

    def pods_in(self, namespace: str) -> Sequence[Pod]:
        """Finished ones too."""
        return of_namespace(self.every_pod, namespace)

    def jobs_in(self, namespace: str) -> dict[Key, JobState]:
        return {key: self.jobs[key] for key in self._job_keys.get(namespace, ())}

    def submissions_in(self, namespace: str) -> Sequence[Submission]:
        return self._submissions.get(namespace, ())

    @cached_property
    def _job_keys(self) -> Mapping[str, Sequence[Key]]:
        return group_by(self.jobs, itemgetter(0))

    @cached_property
    def _submissions(self) -> Mapping[str, Sequence[Submission]]:
        every = (work for schedule in self.schedules for work in schedule.submissions)
        return group_by(every, lambda work: work.workload.namespace)
