"""Volcano's objects. Their status counters are never read: recent releases leave them at 0."""

from msgspec import Struct, field

from gputally.kube.kinds import Condition, Kind, Metadata, Shape, reading
from gputally.kube.pods import PodShape, to_template
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.cluster import Phase, PodSet
from gputally.model.objects import Key, Owner, Resources

_GROUP = "scheduling.volcano.sh"
_JOB_ENDS = {
    **dict.fromkeys(("Aborting", "Aborted"), Phase.SUSPENDED),
    **dict.fromkeys(
        ("Completing", "Completed", "Terminating", "Terminated", "Failed"), Phase.FINISHED
    ),
}
_DEFAULT_QUEUE = "default"

GROUP_ANNOTATION = "scheduling.k8s.io/group-name"
QUEUE_ANNOTATION = "scheduling.volcano.sh/queue-name"
QUEUE_LABEL = "volcano.sh/queue-name"
NODE_GROUP = "volcano.sh/nodegroup-name"


class VolcanoQueue(Struct, frozen=True):
    name: str
    parent: str
    state: str
    guarantee: Resources
    capability: Resources
    deserved: Resources
    weight: float
    priority: float
    strategy: str
    node_groups: tuple[str, ...]
    barred_node_groups: tuple[str, ...]
    uid: str
    labels: dict[str, str]


class PodGroup(Struct, frozen=True):
    key: Key
    owner: Owner | None
    queue: str
    phase: str
    min_member: int
    min_resources: Resources
    created: float | None
    message: str
    has_priority: bool
    unevaluated: tuple[str, ...]

    @property
    def job(self) -> Key | None:
        """Finds its Volcano Job. The group of a batch Job is told apart by the form of its name."""
        namespace, name = self.key
        owner = self.owner
        own = owner and owner.kind == "Job" and name != f"podgroup-{owner.uid}"
        return (namespace, owner.name) if owner and own else None


class VolcanoJob(Struct, frozen=True):
    key: Key
    queue: str
    ended_as: Phase | None
    unstarted: bool
    min_member: int
    pod_sets: tuple[PodSet, ...]
    created: float | None


class _Guarantee(Shape, frozen=True):
    resource: Quantities | None = None


class _NodeGroups(Shape, frozen=True):
    required: tuple[str, ...] | None = field(
        name="requiredDuringSchedulingIgnoredDuringExecution", default=None
    )


class _VolcanoAffinity(Shape, frozen=True):
    node_group_affinity: _NodeGroups = _NodeGroups()
    node_group_anti_affinity: _NodeGroups = _NodeGroups()


class _VolcanoQueueSpec(Shape, frozen=True):
    parent: str = ""
    guarantee: _Guarantee | None = None
    capability: Quantities | None = None
    deserved: Quantities | None = None
    weight: float = 1
    priority: float = 0
    dequeue_strategy: str = ""
    affinity: _VolcanoAffinity | None = None


class _VolcanoQueueStatus(Shape, frozen=True):
    state: str = ""


class _VolcanoQueue(Shape, frozen=True):
    metadata: Metadata
    spec: _VolcanoQueueSpec = _VolcanoQueueSpec()
    status: _VolcanoQueueStatus = _VolcanoQueueStatus()


def _to_queue(shape: _VolcanoQueue) -> VolcanoQueue:
    spec = shape.spec
    affinity = spec.affinity or _VolcanoAffinity()
    return VolcanoQueue(
        name=shape.metadata.name,
        parent=spec.parent,
        state=shape.status.state.lower() or "open",
        guarantee=parse_resources(spec.guarantee.resource if spec.guarantee else None),
        capability=parse_resources(spec.capability),
        deserved=parse_resources(spec.deserved),
        weight=max(1, spec.weight),
        priority=spec.priority,
        strategy=spec.dequeue_strategy,
        node_groups=affinity.node_group_affinity.required or (),
        barred_node_groups=affinity.node_group_anti_affinity.required or (),
        uid=shape.metadata.uid,
        labels=shape.metadata.labels or {},
    )


class _VolcanoTopology(Shape, frozen=True):
    mode: str = "hard"


class _GroupSpec(Shape, frozen=True):
    priority_class_name: str = ""
    network_topology: _VolcanoTopology | None = None
    queue: str = ""
    min_member: int = 1
    min_resources: Quantities | None = None


class _PhaseStatus(Shape, frozen=True):
    phase: str = ""


class _GroupStatus(_PhaseStatus, frozen=True):
    conditions: list[Condition] | None = None


class _PodGroupShape(Shape, frozen=True):
    metadata: Metadata
    spec: _GroupSpec = _GroupSpec()
    status: _GroupStatus = _GroupStatus()


def _to_group(shape: _PodGroupShape) -> PodGroup:
    spec, conditions = shape.spec, shape.status.conditions or ()
    hard_topology = spec.network_topology == _VolcanoTopology("hard")
    return PodGroup(
        key=shape.metadata.key,
        owner=shape.metadata.owner,
        queue=spec.queue or _DEFAULT_QUEUE,
        phase=shape.status.phase or "Pending",
        min_member=max(1, spec.min_member),
        min_resources=parse_resources(spec.min_resources),
        created=shape.metadata.created,
        message=next(
            (condition.message for condition in conditions if condition.type == "Unschedulable"), ""
        ),
        has_priority=bool(spec.priority_class_name),
        unevaluated=("its network topology",) if hard_topology else (),
    )


class _Task(Shape, frozen=True):
    replicas: int = 0
    template: PodShape = field(default_factory=PodShape)


class _VolcanoJobSpec(Shape, frozen=True):
    queue: str = ""
    min_available: int = 0
    tasks: tuple[_Task, ...] = ()


class _VolcanoJobStatus(Shape, frozen=True):
    state: _PhaseStatus = _PhaseStatus()


class _VolcanoJob(Shape, frozen=True):
    metadata: Metadata
    spec: _VolcanoJobSpec = _VolcanoJobSpec()
    status: _VolcanoJobStatus = _VolcanoJobStatus()


def _to_job(shape: _VolcanoJob) -> VolcanoJob:
    spec, phase = shape.spec, shape.status.state.phase
    namespace = shape.metadata.namespace
    pod_sets = tuple(
        PodSet(max(0, task.replicas), to_template(task.template, namespace)) for task in spec.tasks
    )
    return VolcanoJob(
        key=shape.metadata.key,
        queue=spec.queue or _DEFAULT_QUEUE,
        ended_as=_JOB_ENDS.get(phase),
        unstarted=not phase,
        min_member=spec.min_available or sum(pod_set.count for pod_set in pod_sets),
        pod_sets=pod_sets,
        created=shape.metadata.created,
    )


QUEUES = Kind(
    "Queue", _GROUP, ("v1beta1",), "queues", reading(_VolcanoQueue, _to_queue), optional=True
)
POD_GROUPS = Kind(
    "PodGroup", _GROUP, ("v1beta1",), "podgroups", reading(_PodGroupShape, _to_group), optional=True
)
JOBS = Kind(
    "Job", "batch.volcano.sh", ("v1alpha1",), "jobs", reading(_VolcanoJob, _to_job), optional=True
)
