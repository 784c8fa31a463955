"""Reads each kind of work that can be submitted."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import field
from msgspec.structs import replace

from gputally.kube.kinds import Metadata, Shape
from gputally.kube.manifests import Manifest, PodRole
from gputally.kube.pods import PodShape, to_template

_OWN_CONTROLLERS = (
    *("kubernetes.io/job-controller", "jobset.sigs.k8s.io/jobset-controller"),
    *("kubeflow.org/training-operator", "ray.io/kuberay-operator"),
)
_JOBS, _SERVICES = "count/jobs.batch", ("services", "count/services")
# What KubeRay's own containers request.
_RAY_SUBMITTER = {"requests": {"cpu": "500m", "memory": "200Mi"}}
_RAY_AUTOSCALER = {"requests": {"cpu": "500m", "memory": "512Mi"}}
# With one of these labels KubeRay names another scheduler in the pods, if it is set up to.
_RAY_GANG_LABELS = (
    "ray.io/scheduler-name",
    "ray.io/gang-scheduling-enabled",
    "volcano.sh/queue-name",
    "kai.scheduler/queue",
)
_OPERATORS_SCHEDULER = "the gang scheduler that its operator may be set up to give its pods to"


class _Pods(Shape, frozen=True):
    """One shape reads a task, a replica spec, and a group of Ray workers."""

    name: str = ""
    group_name: str = ""
    replicas: int | None = None
    min_replicas: int | None = None
    max_replicas: int | None = None
    suspend: bool | None = None
    num_of_hosts: int | None = None
    min_available: int | None = None
    depends_on: Shape | None = None
    partition_policy: Shape | None = None
    template: PodShape | None = None


class _JobSpec(Shape, frozen=True):
    parallelism: int | None = None
    completions: int | None = None
    suspend: bool | None = None
    template: PodShape | None = None


class _JobTemplate(Shape, frozen=True):
    spec: _JobSpec = field(default_factory=_JobSpec)


class _Dependency(Shape, frozen=True):
    condition: str = field(default="", name="status")


class _ReplicatedJob(Shape, frozen=True):
    name: str = ""
    depends_on: tuple[_Dependency, ...] = ()
    replicas: int | None = None
    template: _JobTemplate = field(default_factory=_JobTemplate)


class _GangPolicy(Shape, frozen=True):
    min_available: int | None = None
    queue: str | None = None
    priority_class: str | None = None


class _RunPolicy(Shape, frozen=True):
    suspend: bool | None = None
    managed_by: str | None = None
    scheduling_policy: _GangPolicy | None = None


class _RayAutoscaler(Shape, frozen=True):
    resources: dict[str, Any] | None = None


class _RayCluster(Shape, frozen=True):
    autoscaler_options: _RayAutoscaler | None = None
    head_group_spec: _Pods | None = None
    worker_group_specs: tuple[_Pods, ...] | None = None
    enable_in_tree_autoscaling: bool | None = None


class _NetworkTopology(Shape, frozen=True):
    mode: str = "hard"


class _JobVolume(Shape, frozen=True):
    volume_claim_name: str = ""
    volume_claim: Shape | None = None


class _WorkSpec(_JobSpec, frozen=True):
    replicas: int | None = None
    paused: bool | None = None
    managed_by: str | None = None
    network_topology: _NetworkTopology | None = None
    volumes: tuple[_JobVolume, ...] = ()
    shutdown_after_job_finishes: bool | None = None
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


class WorkShape(Shape, frozen=True):
    metadata: Metadata = field(default_factory=Metadata)
    spec: _WorkSpec = field(default_factory=_WorkSpec)


def pod_role(name: str, count: int | None, template: PodShape | None) -> PodRole:
    if template is None or not template.spec.containers:
        raise ValueError(f"its pod template {name} has no containers")
    if count is not None and count < 0:
        raise ValueError(f"it asks for {count} pods")
    to_template(template, "")  # This raises an error for a value that cannot be read.
    return PodRole(name, 1 if count is None else count, template)


def _at_once(spec: _JobSpec) -> int:
    parallelism = 1 if spec.parallelism is None else spec.parallelism
    return parallelism if spec.completions is None else min(parallelism, spec.completions)


def _job(base: Manifest, spec: _WorkSpec) -> Manifest:
    return replace(
        base,
        roles=(pod_role("main", _at_once(spec), spec.template),),
        name_labels=("job-name", "batch.kubernetes.io/job-name"),
    )


def _deployment(base: Manifest, spec: _WorkSpec) -> Manifest:
    roles = (pod_role("main", spec.replicas, spec.template),)
    return replace(
        base, roles=roles, suspended=bool(spec.paused), also_creates=("count/replicasets.apps",)
    )


def _job_set(base: Manifest, spec: _WorkSpec) -> Manifest:
    roles = []
    for job in spec.replicated_jobs or ():
        jobs, each = 1 if job.replicas is None else job.replicas, job.template.spec
        roles.append(pod_role(job.name, jobs * _at_once(each), each.template))
    exclusive = base.mark("alpha.jobset.sigs.k8s.io/exclusive-topology")
    doubts = [f"its exclusive placement over {exclusive}"] if exclusive else []
    awaited = (own.condition for job in spec.replicated_jobs or () for own in job.depends_on)
    if "Complete" in awaited:
        doubts.append("the order of its Jobs, of which some wait for others to complete")
    labels = ("jobset.sigs.k8s.io/jobset-name",)
    return replace(
        base,
        roles=tuple(roles),
        name_labels=labels,
        also_creates=(_JOBS, *_SERVICES),
        unevaluated=tuple(doubts),
    )


def _volcano_job(base: Manifest, spec: _WorkSpec) -> Manifest:
    tasks, roles = spec.tasks or (), []
    for number, task in enumerate(tasks):
        role = pod_role(task.name or f"default{number}", task.replicas or 0, task.template)
        own = role.template.spec
        own = replace(
            own,
            scheduler_name=own.scheduler_name or spec.scheduler_name or "volcano",
            priority_class_name=own.priority_class_name or spec.priority_class_name,
        )
        least = role.count if task.min_available is None else task.min_available
        if least > role.count:
            raise ValueError(f"the minAvailable of its task {role.name} is above its replicas")
        roles.append(PodRole(role.name, role.count, replace(role.template, spec=own), least))
    if (spec.min_available or 0) > sum(role.count for role in roles):
        raise ValueError("its minAvailable is above the replicas of all its tasks")
    unjudged = {
        "the order of its tasks": any(task.depends_on for task in tasks),
        "the partitions of its tasks": any(task.partition_policy for task in tasks),
        "its network topology": spec.network_topology == _NetworkTopology("hard"),
        "the claims that Volcano creates for it": any(own.volume_claim for own in spec.volumes),
    }
    return replace(
        base,
        roles=tuple(roles),
        name_labels=("volcano.sh/job-name",),
        also_creates=("count/podgroups.scheduling.volcano.sh", *_SERVICES),
        volume_claims=tuple(own.volume_claim_name for own in spec.volumes if not own.volume_claim),
        min_available=spec.min_available or sum(role.min_available for role in roles),
        queue=spec.queue or "",
        priority_class=spec.priority_class_name or "",
        unevaluated=tuple(text for text, applies in unjudged.items() if applies),
    )


def _pytorch_job(base: Manifest, spec: _WorkSpec) -> Manifest:
    replicas = (spec.pytorch_replica_specs or {}).items()
    roles = tuple(pod_role(name.lower(), pods.replicas, pods.template) for name, pods in replicas)
    run = spec.run_policy or _RunPolicy()
    policy = run.scheduling_policy or _GangPolicy()
    return replace(
        base,
        roles=roles,
        suspended=bool(run.suspend),
        min_available=policy.min_available or sum(role.count for role in roles),
        queue=policy.queue or "",
        priority_class=policy.priority_class or "",
        name_labels=("training.kubeflow.org/job-name",),
        also_creates=_SERVICES,
        unevaluated=_scheduler_doubts(roles) if run.scheduling_policy else (),
    )


def _scheduler_doubts(roles: Sequence[PodRole]) -> tuple[str, ...]:
    """For work that asks its operator for a gang. The operator's flags cannot be seen."""
    return () if any(r.template.spec.scheduler_name for r in roles) else (_OPERATORS_SCHEDULER,)


def _with_container(template: PodShape, resources: dict[str, Any]) -> PodShape:
    written = {"spec": {"containers": [{"resources": resources}]}}
    containers = (*template.spec.containers, *msgspec.convert(written, PodShape).spec.containers)
    return replace(template, spec=replace(template.spec, containers=containers))


def _ray_workers(group: _Pods) -> int:
    replicas = max(group.replicas or 0, group.min_replicas or 0)
    if group.max_replicas is not None:
        replicas = min(replicas, group.max_replicas)
    return 0 if group.suspend else replicas * (group.num_of_hosts or 1)


def _ray_job(base: Manifest, spec: _WorkSpec) -> Manifest:
    cluster = spec.ray_cluster_spec
    if cluster is None or cluster.head_group_spec is None:
        raise ValueError("it has no rayClusterSpec with a headGroupSpec, so its pods are not known")
    head = pod_role("head", 1, cluster.head_group_spec.template).template
    if cluster.enable_in_tree_autoscaling:
        options = cluster.autoscaler_options or _RayAutoscaler()
        head = _with_container(head, options.resources or _RAY_AUTOSCALER)
        head = pod_role("head", 1, head).template
    if spec.submission_mode == "SidecarMode":
        head = _with_container(head, _RAY_SUBMITTER)
    roles = [PodRole("head", 1, head)]
    for group in cluster.worker_group_specs or ():
        roles.append(pod_role(group.group_name, _ray_workers(group), group.template))
    in_cluster = sum(role.count for role in roles)
    if spec.submission_mode in (None, "", "K8sJobMode"):
        template = spec.submitter_pod_template or _with_container(PodShape(), _RAY_SUBMITTER)
        roles.append(pod_role("submitter", 1, template))
    return replace(
        base,
        roles=tuple(roles),
        min_available=in_cluster,
        autoscales=bool(cluster.enable_in_tree_autoscaling),
        also_creates=("count/rayclusters.ray.io", _JOBS, *_SERVICES),
        outlives_its_work=not spec.shutdown_after_job_finishes,
        unevaluated=_scheduler_doubts(roles) if any(map(base.mark, _RAY_GANG_LABELS)) else (),
    )


def delegation_doubts(spec: _WorkSpec) -> tuple[str, ...]:
    """With `managedBy`, the usual controller leaves the work to another, such as MultiKueue."""
    name = spec.managed_by or (spec.run_policy or _RunPolicy()).managed_by
    return (f"what its controller {name} does",) if name and name not in _OWN_CONTROLLERS else ()


READERS: dict[tuple[str, str], Callable[[Manifest, _WorkSpec], Manifest]] = {
    ("batch", "Job"): _job,
    ("apps", "Deployment"): _deployment,
    ("jobset.x-k8s.io", "JobSet"): _job_set,
    ("batch.volcano.sh", "Job"): _volcano_job,
    ("kubeflow.org", "PyTorchJob"): _pytorch_job,
    ("ray.io", "RayJob"): _ray_job,
}
