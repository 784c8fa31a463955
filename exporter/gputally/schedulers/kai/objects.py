"""KAI's objects. Their amounts are plain numbers, in which -1 is unlimited and unset is 0."""

from msgspec import Struct

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.model.objects import Key, Owner, Resources

GPU = "nvidia.com/gpu"
GROUP_ANNOTATION = "pod-group-name"
QUEUE_LABEL = "kai.scheduler/queue"
NODE_POOL = "kai.scheduler/node-pool"

_GROUP = "scheduling.run.ai"
# For each of KAI's names, this gives the resource's name and the size of KAI's unit.
_UNITS = {"gpu": (GPU, 1), "cpu": ("cpu", 1e-3), "memory": ("memory", 1e6)}
_DEFAULT_PRIORITY = 100
_NON_PREEMPTIBLE_CLASSES = ("build", "inference")


class KaiQueue(Struct, frozen=True):
    name: str
    parent: str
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
    min_member: int
    preemptible: bool | None  # None where its priority decides
    created: float | None
    message: str


class _KaiAmounts(Shape, frozen=True):
    quota: float = 0
    limit: float = 0
    over_quota_weight: float = 0


class _KaiSpec(Shape, frozen=True):
    display_name: str = ""
    parent_queue: str = ""
    priority: float | None = None
    resources: dict[str, _KaiAmounts] | None = None
    queue: str = ""
    min_member: int | None = None
    preemptibility: str = ""
    priority_class_name: str = ""


class _SchedulingCondition(Shape, frozen=True):
    message: str = ""


class _KaiStatus(Shape, frozen=True):
    scheduling_conditions: tuple[_SchedulingCondition, ...] | None = None


class _KaiObject(Shape, frozen=True):
    metadata: Metadata
    spec: _KaiSpec = _KaiSpec()
    status: _KaiStatus = _KaiStatus()


def _to_queue(shape: _KaiObject) -> KaiQueue:
    spec = shape.spec
    amounts = {key: (spec.resources or {}).get(key, _KaiAmounts()) for key in _UNITS}
    scaled = [(*_UNITS[key], amount) for key, amount in amounts.items()]
    return KaiQueue(
        name=shape.metadata.name,
        parent=spec.parent_queue,
        quota={name: amount.quota * unit for name, unit, amount in scaled if amount.quota >= 0},
        limit={name: amount.limit * unit for name, unit, amount in scaled if amount.limit >= 0},
        display_name=spec.display_name,
        priority=_DEFAULT_PRIORITY if spec.priority is None else spec.priority,
        weight=amounts["gpu"].over_quota_weight,
        uid=shape.metadata.uid,
        labels=shape.metadata.labels or {},
    )


def _to_group(shape: _KaiObject) -> KaiGroup:
    spec, conditions = shape.spec, shape.status.scheduling_conditions
    by_class = False if spec.priority_class_name in _NON_PREEMPTIBLE_CLASSES else None
    return KaiGroup(
        key=shape.metadata.key,
        owner=shape.metadata.owner,
        queue=spec.queue,
        min_member=max(1, spec.min_member or 1),
        preemptible=spec.preemptibility == "preemptible" if spec.preemptibility else by_class,
        created=shape.metadata.created,
        message=conditions[-1].message if conditions else "",
    )


QUEUES = Kind("Queue", _GROUP, ("v2",), "queues", reading(_KaiObject, _to_queue), optional=True)
POD_GROUPS = Kind(
    "PodGroup", _GROUP, ("v2alpha2",), "podgroups", reading(_KaiObject, _to_group), optional=True
)
