"""KAI's objects. Their amounts are plain numbers, in which -1 is unlimited and unset is 0."""

from msgspec import Struct

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.model.objects import Key, ObjectMeta, Owner, Resources

GPU = "nvidia.com/gpu"
GROUP_ANNOTATION = "pod-group-name"
QUEUE_LABEL = "kai.scheduler/queue"
NODE_POOL = "kai.scheduler/node-pool"
SUB_GROUP_LABEL = "kai.scheduler/subgroup-name"

_GROUP = "scheduling.run.ai"
# For each of KAI's names, this gives the resource's name and the size of KAI's unit.
_UNITS = {"gpu": (GPU, 1), "cpu": ("cpu", 1e-3), "memory": ("memory", 1e6)}
_DEFAULT_PRIORITY = 100
_PREEMPTIBLE = {"preemptible": True, "non-preemptible": False}
_NO_BACKOFF = -1
_DEFAULT_POOL = "default"  # as a scheduling condition names it


class KaiQueue(Struct, frozen=True):
    name: str
    parent: str
    pool: str
    quota: Resources  # an unlimited resource is left out
    limit: Resources
    display_name: str
    priority: float
    weight: float
    uid: str
    labels: dict[str, str]


class KaiGroup(Struct, frozen=True):
    key: Key
    owner: Owner | None
    queue: str
    pool: str
    min_member: int
    sub_groups: dict[str, int]  # the minimum of each that has none below it
    priority_class: str
    preemptible: bool | None  # None where its priority decides
    created: float | None
    message: str
    given_up: bool  # its shard has tried it, and will not again
    unevaluated: tuple[str, ...]
    meta: ObjectMeta


class _KaiAmounts(Shape, frozen=True):
    quota: float = 0
    limit: float = 0
    over_quota_weight: float = 0


class _KaiTopology(Shape, frozen=True):
    required_topology_level: str = ""


class _SubGroup(Shape, frozen=True):
    name: str = ""
    parent: str | None = None
    min_member: int | None = None
    min_sub_group: int | None = None
    topology_constraint: _KaiTopology | None = None


class _KaiSpec(Shape, frozen=True):
    display_name: str = ""
    parent_queue: str = ""
    priority: float | None = None
    resources: dict[str, _KaiAmounts] | None = None
    queue: str = ""
    min_member: int | None = None
    preemptibility: str = ""
    priority_class_name: str = ""
    scheduling_backoff: int | None = None
    sub_groups: tuple[_SubGroup, ...] | None = None
    min_sub_group: int | None = None
    topology_constraint: _KaiTopology | None = None


class _SchedulingCondition(Shape, frozen=True):
    message: str = ""
    node_pool: str = ""


class _KaiStatus(Shape, frozen=True):
    scheduling_conditions: tuple[_SchedulingCondition, ...] | None = None


class _KaiObject(Shape, frozen=True):
    metadata: Metadata
    spec: _KaiSpec = _KaiSpec()
    status: _KaiStatus = _KaiStatus()


def _pool(metadata: Metadata) -> str:
    return (metadata.labels or {}).get(NODE_POOL, "")


def _to_queue(shape: _KaiObject) -> KaiQueue:
    spec = shape.spec
    amounts = {key: (spec.resources or {}).get(key, _KaiAmounts()) for key in _UNITS}
    scaled = [(*_UNITS[key], amount) for key, amount in amounts.items()]
    return KaiQueue(
        name=shape.metadata.name,
        parent=spec.parent_queue,
        pool=_pool(shape.metadata),
        quota={name: amount.quota * unit for name, unit, amount in scaled if amount.quota >= 0},
        limit={name: amount.limit * unit for name, unit, amount in scaled if amount.limit >= 0},
        display_name=spec.display_name,
        priority=_DEFAULT_PRIORITY if spec.priority is None else spec.priority,
        weight=amounts["gpu"].over_quota_weight,
        uid=shape.metadata.uid,
        labels=shape.metadata.labels or {},
    )


def _unevaluated(spec: _KaiSpec) -> tuple[str, ...]:
    parts: list[_KaiSpec | _SubGroup] = [spec, *(spec.sub_groups or ())]
    topologies = filter(None, (part.topology_constraint for part in parts))
    unjudged = {
        "its required topology": any(found.required_topology_level for found in topologies),
        "its minSubGroup": any(part.min_sub_group is not None for part in parts),
    }
    return tuple(text for text, applies in unjudged.items() if applies)


def _to_group(shape: _KaiObject) -> KaiGroup:
    spec, conditions = shape.spec, shape.status.scheduling_conditions
    pool, sub_groups = _pool(shape.metadata), spec.sub_groups or ()
    parents = {(sub_group.parent or "").lower() for sub_group in sub_groups}
    was_tried = bool(conditions and conditions[-1].node_pool == (pool or _DEFAULT_POOL))
    return KaiGroup(
        key=shape.metadata.key,
        owner=shape.metadata.owner,
        queue=spec.queue,
        pool=pool,
        min_member=max(1, spec.min_member or 1),
        sub_groups={
            sub_group.name: max(1, sub_group.min_member or 1)
            for sub_group in sub_groups
            if sub_group.name not in parents
        },
        priority_class=spec.priority_class_name,
        preemptible=_PREEMPTIBLE.get(spec.preemptibility),
        created=shape.metadata.created,
        message=conditions[-1].message if conditions else "",
        given_up=was_tried and spec.scheduling_backoff not in (None, _NO_BACKOFF),
        unevaluated=_unevaluated(spec),
        meta=shape.metadata.meta,
    )


QUEUES = Kind("Queue", _GROUP, ("v2",), "queues", reading(_KaiObject, _to_queue), optional=True)
POD_GROUPS = Kind(
    "PodGroup",
    _GROUP,
    ("v2alpha2",),
    "podgroups",
    reading(_KaiObject, _to_group),
    optional=True,
    namespaced=True,
)
