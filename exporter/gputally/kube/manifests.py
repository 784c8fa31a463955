"""Reads the manifests that people submit, and says which pods their controllers would create."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from gputally.kube.kinds import MALFORMED, Metadata, Shape
from gputally.kube.pods import PodShape, to_template
from gputally.kube.quantity import parse_resources
from gputally.model.errors import UserError
from gputally.model.objects import Key, Owner
from gputally.model.text import join_names

MOST_PODS = 10_000
_MOST_DEPTH = 20
_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
# KubeRay's own pod that submits the job, if the RayJob gives no template for it.
_RAY_SUBMITTER = {
    "spec": {"containers": [{"resources": {"requests": {"cpu": "500m", "memory": "200Mi"}}}]}
}


class PodRole(Struct, frozen=True):
    """The pods of one template."""

    name: str
    count: int
    template: PodShape


class Manifest(Struct, frozen=True):
    kind: str
    metadata: Metadata
    roles: tuple[PodRole, ...]
    suspended: bool = False
    # These are for a scheduler of gangs, where the kind has fields for them.
    min_available: int | None = None
    queue: str = ""
    priority_class: str = ""
    unevaluated: tuple[str, ...] = ()

    @property
    def key(self) -> Key:
        return self.metadata.key

    @property
    def owner(self) -> Owner:
        return Owner(self.kind, self.metadata.name, f"planned-{self.kind}-{'/'.join(self.key)}")

    @property
    def pods(self) -> int:
        return sum(role.count for role in self.roles)

    @property
    def scheduler_name(self) -> str:
        return next((role.template.spec.scheduler_name or "" for role in self.roles), "")

    def mark(self, key: str) -> str:
        """A label or an annotation of its own, or else of its first template that has it."""
        places = (self.metadata, *(role.template.metadata for role in self.roles))
        marks = ((place.annotations or {}) | (place.labels or {}) for place in places)
        return next((found[key] for found in marks if key in found), "")


class _Pods(Shape, frozen=True):
    """One shape reads a task, a replica spec, and a group of Ray workers."""

    name: str = ""
    group_name: str = ""
    replicas: int | None = None
    min_replicas: int | None = None
    num_of_hosts: int | None = None
    min_available: int | None = None
    depends_on: Shape | None = None
    template: PodShape | None = None


class _JobSpec(Shape, frozen=True):
    parallelism: int | None = None
    completions: int | None = None
    suspend: bool | None = None
    template: PodShape | None = None


class _JobTemplate(Shape, frozen=True):
    spec: _JobSpec = field(default_factory=_JobSpec)


class _ReplicatedJob(Shape, frozen=True):
    name: str = ""
    replicas: int | None = None
    template: _JobTemplate = field(default_factory=_JobTemplate)


class _GangPolicy(Shape, frozen=True):
    min_available: int | None = None
    queue: str | None = None
    priority_class: str | None = None


class _RunPolicy(Shape, frozen=True):
    suspend: bool | None = None
    scheduling_policy: _GangPolicy | None = None


class _RayCluster(Shape, frozen=True):
    head_group_spec: _Pods | None = None
    worker_group_specs: tuple[_Pods, ...] | None = None


class _WorkSpec(_JobSpec, frozen=True):
    replicas: int | None = None
    paused: bool | None = None
    replicated_jobs: tuple[_ReplicatedJob, ...] | None = None
    tasks: tuple[_Pods, ...] | None = None
    min_available: int | None = None
    queue: str | None = None
    scheduler_name: str | None = None
    priority_class_name: str | None = None
    pytorch_replica_specs: dict[str, _Pods] | None = None
    run_policy: _RunPolicy | None = None
    ray_cluster_spec: _RayCluster | None = None
    submission_mode: str | None = None
    submitter_pod_template: PodShape | None = None


class _WorkShape(Shape, frozen=True):
    metadata: Metadata = field(default_factory=Metadata)
    spec: _WorkSpec = field(default_factory=_WorkSpec)


def _role(name: str, count: int | None, template: PodShape | None) -> PodRole:
    if template is None or not template.spec.containers:
        raise ValueError(f"its pod template {name} has no containers")
    if count is not None and count < 0:
        raise ValueError(f"it asks for {count} pods")
    amounts = to_template(template, "").requests  # This also finds a quantity that is misspelt.
    for container in template.spec.containers:
        asked = parse_resources(container.resources.limits) | amounts
        if odd := [n for n, amount in asked.items() if amount < 0 or ("/" in n and amount % 1)]:
            raise ValueError(f"{odd[0]} must be a whole number, and not below 0")
    return PodRole(name, 1 if count is None else count, template)


def _at_once(spec: _JobSpec) -> int:
    parallelism = 1 if spec.parallelism is None else spec.parallelism
    return parallelism if spec.completions is None else min(parallelism, spec.completions)


def _job(base: Manifest, spec: _WorkSpec) -> Manifest:
    return replace(base, roles=(_role("main", _at_once(spec), spec.template),))


def _deployment(base: Manifest, spec: _WorkSpec) -> Manifest:
    roles = (_role("main", spec.replicas, spec.template),)
    return replace(base, roles=roles, suspended=bool(spec.paused))


def _job_set(base: Manifest, spec: _WorkSpec) -> Manifest:
    roles = []
    for job in spec.replicated_jobs or ():
        jobs, each = 1 if job.replicas is None else job.replicas, job.template.spec
        roles.append(_role(job.name, jobs * _at_once(each), each.template))
    exclusive = base.mark("alpha.jobset.sigs.k8s.io/exclusive-topology")
    doubts = (f"its exclusive placement over {exclusive}",) if exclusive else ()
    return replace(base, roles=tuple(roles), unevaluated=doubts)


def _volcano_job(base: Manifest, spec: _WorkSpec) -> Manifest:
    tasks, roles = spec.tasks or (), []
    for number, task in enumerate(tasks):
        role = _role(task.name or f"default{number}", task.replicas or 0, task.template)
        name = role.template.spec.scheduler_name or spec.scheduler_name or "volcano"
        pod_spec = replace(role.template.spec, scheduler_name=name)
        roles.append(replace(role, template=replace(role.template, spec=pod_spec)))
    minimums = (t.replicas or 0 if t.min_available is None else t.min_available for t in tasks)
    return replace(
        base,
        roles=tuple(roles),
        min_available=spec.min_available or sum(minimums),
        queue=spec.queue or "",
        priority_class=spec.priority_class_name or "",
        unevaluated=("the order of its tasks",) if any(t.depends_on for t in tasks) else (),
    )


def _pytorch_job(base: Manifest, spec: _WorkSpec) -> Manifest:
    replicas = (spec.pytorch_replica_specs or {}).items()
    roles = tuple(_role(name.lower(), pods.replicas, pods.template) for name, pods in replicas)
    run = spec.run_policy or _RunPolicy()
    policy = run.scheduling_policy or _GangPolicy()
    return replace(
        base,
        roles=roles,
        suspended=bool(run.suspend),
        min_available=policy.min_available or sum(role.count for role in roles),
        queue=policy.queue or "",
        priority_class=policy.priority_class or "",
    )


def _ray_job(base: Manifest, spec: _WorkSpec) -> Manifest:
    cluster = spec.ray_cluster_spec
    if cluster is None or cluster.head_group_spec is None:
        raise ValueError("it has no rayClusterSpec with a headGroupSpec, so its pods are not known")
    roles = [_role("head", 1, cluster.head_group_spec.template)]
    for group in cluster.worker_group_specs or ():
        replicas = max(group.replicas or 0, group.min_replicas or 0)
        roles.append(_role(group.group_name, replicas * (group.num_of_hosts or 1), group.template))
    in_cluster = sum(role.count for role in roles)
    if spec.submission_mode in (None, "", "K8sJobMode"):
        template = spec.submitter_pod_template or msgspec.convert(_RAY_SUBMITTER, PodShape)
        roles.append(_role("submitter", 1, template))
    return replace(base, roles=tuple(roles), min_available=in_cluster)


_READERS: dict[tuple[str, str], Callable[[Manifest, _WorkSpec], Manifest]] = {
    ("batch", "Job"): _job,
    ("apps", "Deployment"): _deployment,
    ("jobset.x-k8s.io", "JobSet"): _job_set,
    ("batch.volcano.sh", "Job"): _volcano_job,
    ("kubeflow.org", "PyTorchJob"): _pytorch_job,
    ("ray.io", "RayJob"): _ray_job,
}
_POD = ("", "Pod")
KINDS_IN_WORDS = "a Pod, Job, Deployment, JobSet, Volcano Job, PyTorchJob or RayJob"


def type_of(item: dict[str, Any]) -> tuple[str, str]:
    """Its API group and its kind."""
    return str(item.get("apiVersion")).rpartition("/")[0], str(item.get("kind"))


def objects_in(documents: list[Any], depth: int = 0) -> Iterator[dict[str, Any]]:
    for document in documents:
        items = document.get("items") if isinstance(document, dict) else document
        if isinstance(items, list) and depth < _MOST_DEPTH:
            yield from objects_in(items, depth + 1)
        elif isinstance(document, dict) and {"apiVersion", "kind"} <= document.keys():
            yield document
        else:
            raise UserError("it holds something that has no apiVersion and kind")


def _makes_pods(value: object, depth: int = 0) -> bool:
    if isinstance(value, dict) and "containers" in value:
        return True
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth < _MOST_DEPTH and any(_makes_pods(part, depth + 1) for part in inner)


def _shape(item: dict[str, Any]) -> PodShape | _WorkShape:
    metadata = item.get("metadata") or {}
    if isinstance(metadata, dict) and "name" not in metadata:
        metadata = metadata | {"name": str(metadata.get("generateName", "")).rstrip("-.")}
    written = {"metadata": metadata, "spec": item.get("spec") or {}}
    shape: Any = PodShape if type_of(item) == _POD else _WorkShape
    return msgspec.json.decode(msgspec.json.encode(written), type=shape)  # type: ignore[no-any-return]


def read_manifest(item: dict[str, Any], namespace: str) -> Manifest | None:
    """None for an object that makes no pods. `namespace` is for one that names none."""
    kind, reader = str(item["kind"]), _READERS.get(type_of(item))
    if reader is None and type_of(item) != _POD:
        if _makes_pods(item.get("spec")):
            what = f"{kind} of {item['apiVersion']}"
            raise UserError(f"a plan cannot create a {what}: give {KINDS_IN_WORDS}")
        return None
    metadata = item.get("metadata")
    name = metadata.get("name", "") if isinstance(metadata, dict) else ""
    try:
        shape = _shape(item)
        own = replace(shape.metadata, namespace=shape.metadata.namespace or namespace)
        if not own.name:
            raise ValueError("it has no metadata.name")
        if isinstance(shape, PodShape):
            manifest = Manifest(kind, own, (_role("main", 1, shape),))
        else:
            base = Manifest(kind, own, (), suspended=bool(shape.spec.suspend))
            manifest = reader(base, shape.spec) if reader else base
        if len(names := [role.name for role in manifest.roles]) > len(set(names)):
            raise ValueError(f"its pod templates {join_names(names)} need names that differ")
        if not 0 < manifest.pods <= MOST_PODS:
            raise ValueError(f"it has {manifest.pods} pods, and a plan takes 1 to {MOST_PODS}")
    except (*MALFORMED, TypeError) as error:
        raise UserError(f"{kind} {name}".strip() + f": {error}".replace("`$.", "`")) from None
    return replace(manifest, roles=tuple(role for role in manifest.roles if role.count))


def without_unread_fields(item: dict[str, Any]) -> dict[str, Any]:
    """Leaves out commands, variables and the like, which can hold secrets and bear on no plan."""

    def cut(value: Any) -> Any:
        if isinstance(value, dict):
            return {
                key: cut(inner)
                for key, inner in value.items()
                if key not in ("status", _APPLIED) and inner is not None and inner != ()
            }
        return [cut(inner) for inner in value] if isinstance(value, list | tuple) else value

    read = cut(msgspec.to_builtins(_shape(item)))
    return {"apiVersion": item["apiVersion"], "kind": item["kind"], **read}
