"""Volcano's objects. Their status counters are never read: recent releases leave them at 0."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct, field

from gputally.kube.kinds import MALFORMED, Condition, Kind, Metadata, Shape, reading
from gputally.kube.pods import PodShape, to_template
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.cluster import Phase, PodSet, QueueId, Scheduler
from gputally.model.objects import Key, ObjectMeta, Owner, Resources
from gputally.schedulers.quota_causes import with_ancestors

_GROUP = "scheduling.volcano.sh"
_JOB_ENDS = {
    **dict.fromkeys(("Aborting", "Aborted"), Phase.SUSPENDED),
    **dict.fromkeys(
        ("Completing", "Completed", "Terminating", "Terminated", "Failed"), Phase.FINISHED
    ),
}
_DEFAULT_QUEUE = "default"
# These are in minResources for ResourceQuotas to read. The scheduler ignores them.
_NOT_RESOURCES = ("count/", "requests.", "limits.", "pods")

GROUP_ANNOTATION = "scheduling.k8s.io/group-name"
QUEUE_ANNOTATION = "scheduling.volcano.sh/queue-name"
QUEUE_LABEL = "volcano.sh/queue-name"
TASK_KEY = "volcano.sh/task-spec"  # a label or an annotation
NODE_GROUP = "volcano.sh/nodegroup-name"
NODE_GROUP_LIMITS = "volcano.sh/nodegroup-resource-limits"
ROOT = "root"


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
    reclaimable: bool
    node_groups: tuple[str, ...] | None  # all that it may use, or None if it names none
    node_group_limits: dict[str, Resources] | None  # None if the annotation is malformed
    uid: str
    labels: dict[str, str]


def queue_id(name: str, queues: Mapping[str, VolcanoQueue]) -> QueueId:
    return QueueId(Scheduler.VOLCANO, name if name in queues else "")


def path_to_root(name: str, queues: Mapping[str, VolcanoQueue]) -> list[VolcanoQueue]:
    """Lists that queue, then those above it. A queue that names no parent is under the root."""
    path = with_ancestors(name, queues)
    is_under_root = path and not path[-1].parent and path[-1].name != ROOT
    return [*path, queues[ROOT]] if is_under_root and ROOT in queues else path


class PodGroup(Struct, frozen=True):
    key: Key
    owner: Owner | None
    queue: str
    phase: str
    min_member: int
    min_task_members: dict[str, int]
    min_resources: Resources
    created: float | None
    message: str
    priority_class: str
    unevaluated: tuple[str, ...]
    meta: ObjectMeta

    @property
    def job(self) -> Key | None:
        """Finds its Volcano Job. The group of a batch Job is told apart by the form of its name."""
        namespace, name = self.key
        owner = self.owner
        own = owner and owner.kind == "Job" and name != f"podgroup-{owner.uid}"
        return (namespace, owner.name) if owner and own else None


class JobTask(Struct, frozen=True):
    name: str
    pods: PodSet


class VolcanoJob(Struct, frozen=True):
    key: Key
    queue: str
    ended_as: Phase | None
    failed: bool
    succeeded: bool
    unstarted: bool
    min_member: int
    tasks: tuple[JobTask, ...]
    meta: ObjectMeta
    created: float | None
    on_eviction: tuple[str, ...] = ()  # the actions that its policies may take


class _Guarantee(Shape, frozen=True):
    resource: Quantities | None = None


class _NodeGroups(Shape, frozen=True):
    required: tuple[str, ...] | None = field(
        name="requiredDuringSchedulingIgnoredDuringExecution", default=None
    )
    preferred: tuple[str, ...] | None = field(
        name="preferredDuringSchedulingIgnoredDuringExecution", default=None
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
    reclaimable: bool | None = None
    affinity: _VolcanoAffinity | None = None


class _VolcanoQueueStatus(Shape, frozen=True):
    state: str = ""


class _VolcanoQueue(Shape, frozen=True):
    metadata: Metadata
    spec: _VolcanoQueueSpec = _VolcanoQueueSpec()
    status: _VolcanoQueueStatus = _VolcanoQueueStatus()


def _node_groups(affinity: _VolcanoAffinity) -> tuple[str, ...] | None:
    """A group that it would rather avoid is still allowed, even one that it must avoid too."""
    sought, avoided = affinity.node_group_affinity, affinity.node_group_anti_affinity
    named = (*(sought.required or ()), *(sought.preferred or ()))
    if not (named or avoided.required or avoided.preferred):
        return None
    allowed = (group for group in named if group not in (avoided.required or ()))
    return tuple(dict.fromkeys((*allowed, *(avoided.preferred or ()))))


def _node_group_limits(metadata: Metadata) -> dict[str, Resources] | None:
    text = (metadata.annotations or {}).get(NODE_GROUP_LIMITS) or "{}"
    try:
        limits = msgspec.json.decode(text, type=dict[str, Quantities | None] | None) or {}
        return {group: parse_resources(amounts) for group, amounts in limits.items()}
    except MALFORMED:
        return None


def _capability(quantities: Quantities | None) -> Resources:
    """A capability of 0 is no limit for CPU and memory, and a real 0 for anything else."""
    amounts = parse_resources(quantities).items()
    return {name: amount for name, amount in amounts if amount or name not in ("cpu", "memory")}


def _to_queue(shape: _VolcanoQueue) -> VolcanoQueue:
    spec = shape.spec
    return VolcanoQueue(
        name=shape.metadata.name,
        parent=spec.parent,
        state=shape.status.state.lower() or "open",
        guarantee=parse_resources(spec.guarantee.resource if spec.guarantee else None),
        capability=_capability(spec.capability),
        deserved=parse_resources(spec.deserved),
        weight=max(1, spec.weight),
        priority=spec.priority,
        strategy=spec.dequeue_strategy,
        reclaimable=spec.reclaimable is not False,
        node_groups=_node_groups(spec.affinity or _VolcanoAffinity()),
        node_group_limits=_node_group_limits(shape.metadata),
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
    min_task_member: dict[str, int] | None = None
    min_resources: Quantities | None = None
    sub_group_policy: tuple[Shape, ...] | None = None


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
    unjudged = {
        "its network topology": spec.network_topology == _VolcanoTopology("hard"),
        "its subGroupPolicy": bool(spec.sub_group_policy),
    }
    min_member, by_task = max(1, spec.min_member), spec.min_task_member or {}
    return PodGroup(
        key=shape.metadata.key,
        owner=shape.metadata.owner,
        queue=spec.queue or _DEFAULT_QUEUE,
        phase=shape.status.phase or "Pending",
        min_member=min_member,
        # The scheduler ignores the tasks' minimums if they add up to more than the gang's.
        min_task_members=by_task if sum(by_task.values()) <= min_member else {},
        min_resources={
            name: amount
            for name, amount in parse_resources(spec.min_resources).items()
            if not name.startswith(_NOT_RESOURCES)
        },
        created=shape.metadata.created,
        message=next(
            (condition.message for condition in conditions if condition.type == "Unschedulable"), ""
        ),
        priority_class=spec.priority_class_name,
        meta=shape.metadata.meta,
        unevaluated=tuple(text for text, applies in unjudged.items() if applies),
    )


class _Policy(Shape, frozen=True):
    action: str = ""
    event: str = ""
    events: tuple[str, ...] | None = None

    @property
    def follows_eviction(self) -> bool:
        return not {"*", "PodEvicted", "PodFailed"}.isdisjoint((self.event, *(self.events or ())))


class _Task(Shape, frozen=True):
    name: str = ""
    policies: tuple[_Policy, ...] | None = None
    replicas: int = 0
    template: PodShape = field(default_factory=PodShape)


class _VolcanoJobSpec(Shape, frozen=True):
    queue: str = ""
    min_available: int = 0
    tasks: tuple[_Task, ...] = ()
    policies: tuple[_Policy, ...] | None = None


class _VolcanoJobStatus(Shape, frozen=True):
    state: _PhaseStatus = _PhaseStatus()


class _VolcanoJob(Shape, frozen=True):
    metadata: Metadata
    spec: _VolcanoJobSpec = _VolcanoJobSpec()
    status: _VolcanoJobStatus = _VolcanoJobStatus()


def _to_job(shape: _VolcanoJob) -> VolcanoJob:
    spec, phase = shape.spec, shape.status.state.phase
    namespace = shape.metadata.namespace
    tasks = tuple(
        JobTask(task.name, PodSet(max(0, task.replicas), to_template(task.template, namespace)))
        for task in spec.tasks
    )
    policies = (*(spec.policies or ()), *(p for task in spec.tasks for p in task.policies or ()))
    return VolcanoJob(
        key=shape.metadata.key,
        queue=spec.queue or _DEFAULT_QUEUE,
        ended_as=_JOB_ENDS.get(phase),
        failed=phase == "Failed",
        succeeded=phase == "Completed",
        unstarted=not phase,
        min_member=spec.min_available or sum(task.pods.count for task in tasks),
        tasks=tasks,
        meta=shape.metadata.meta,
        created=shape.metadata.created,
        on_eviction=tuple(sorted({one.action for one in policies if one.follows_eviction})),
    )


QUEUES = Kind(
    "Queue", _GROUP, ("v1beta1",), "queues", reading(_VolcanoQueue, _to_queue), optional=True
)
POD_GROUPS = Kind(
    "PodGroup",
    _GROUP,
    ("v1beta1",),
    "podgroups",
    reading(_PodGroupShape, _to_group),
    optional=True,
    namespaced=True,
)
JOBS = Kind(
    "Job",
    "batch.volcano.sh",
    ("v1alpha1",),
    "jobs",
    reading(_VolcanoJob, _to_job),
    optional=True,
    namespaced=True,
)
