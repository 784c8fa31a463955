"""Volcano's objects. Their status counters are never read: recent releases leave them at 0."""

from msgspec import Struct, field

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.pods import PodShape, to_pod
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.cluster import PodSet
from gputally.model.objects import Key, Owner, Resources

_GROUP = "scheduling.volcano.sh"
_DORMANT_JOB_PHASES = ("Completing", "Completed", "Aborting", "Aborted")
_ENDED_JOB_PHASES = ("Terminating", "Terminated", "Failed")

DEFAULT_QUEUE = "default"


class VolcanoQueue(Struct, frozen=True):
    name: str
    parent: str
    open: bool
    guarantee: Resources
    capability: Resources


class PodGroup(Struct, frozen=True):
    key: Key
    owner: Owner | None
    queue: str
    phase: str
    min_member: int
    min_resources: Resources


class VolcanoJob(Struct, frozen=True):
    key: Key
    dormant: bool
    pod_sets: tuple[PodSet, ...]


class _Guarantee(Shape, frozen=True):
    resource: Quantities | None = None


class _QueueSpec(Shape, frozen=True):
    parent: str = ""
    guarantee: _Guarantee | None = None
    capability: Quantities | None = None


class _QueueStatus(Shape, frozen=True):
    state: str = "Open"


class _Queue(Shape, frozen=True):
    metadata: Metadata
    spec: _QueueSpec = _QueueSpec()
    status: _QueueStatus = _QueueStatus()


def _to_queue(shape: _Queue) -> VolcanoQueue:
    spec = shape.spec
    return VolcanoQueue(
        name=shape.metadata.name,
        parent=spec.parent,
        open=shape.status.state in ("Open", ""),
        guarantee=parse_resources(spec.guarantee.resource if spec.guarantee else None),
        capability=parse_resources(spec.capability),
    )


class _GroupSpec(Shape, frozen=True):
    queue: str = ""
    min_member: int = 1
    min_resources: Quantities | None = None


class _Phase(Shape, frozen=True):
    phase: str = ""


class _Group(Shape, frozen=True):
    metadata: Metadata
    spec: _GroupSpec = _GroupSpec()
    status: _Phase = _Phase()


def _to_group(shape: _Group) -> PodGroup:
    spec = shape.spec
    return PodGroup(
        key=shape.metadata.key,
        owner=shape.metadata.owner,
        queue=spec.queue or DEFAULT_QUEUE,
        phase=shape.status.phase or "Pending",
        min_member=max(1, spec.min_member),
        min_resources=parse_resources(spec.min_resources),
    )


class _Task(Shape, frozen=True):
    replicas: int = 0
    template: PodShape = field(default_factory=PodShape)


class _JobSpec(Shape, frozen=True):
    tasks: tuple[_Task, ...] = ()


class _JobStatus(Shape, frozen=True):
    state: _Phase = _Phase()


class _Job(Shape, frozen=True):
    metadata: Metadata
    spec: _JobSpec = _JobSpec()
    status: _JobStatus = _JobStatus()


def _to_job(shape: _Job) -> VolcanoJob:
    namespace = shape.metadata.namespace
    pod_sets = (PodSet(max(0, t.replicas), to_pod(t.template, namespace)) for t in shape.spec.tasks)
    dormant = shape.status.state.phase in (*_DORMANT_JOB_PHASES, *_ENDED_JOB_PHASES)
    return VolcanoJob(shape.metadata.key, dormant, tuple(pod_sets))


QUEUES = Kind("Queue", _GROUP, ("v1beta1",), "queues", reading(_Queue, _to_queue), True)
POD_GROUPS = Kind("PodGroup", _GROUP, ("v1beta1",), "podgroups", reading(_Group, _to_group), True)
JOBS = Kind("Job", "batch.volcano.sh", ("v1alpha1",), "jobs", reading(_Job, _to_job), True)
