"""Kueue's objects as a plan changes them: a new quota, and the Workload of a manifest."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from gputally.kube.manifests import Manifest, PodRole
from gputally.kube.views import ApiView
from gputally.model.errors import UserError
from gputally.model.objects import Owner, Pod
from gputally.model.text import join_names
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kueue.objects import CLUSTER_QUEUES, GROUP, LOCAL_QUEUES
from gputally.schedulers.kueue.pod_links import QUEUE_NAME
from gputally.schedulers.kueue.workloads import WORKLOADS, Workload
from gputally.schedulers.planning import NewQuota, NewRecords, QuotaPart
from gputally.sharing.resources import is_gpu_resource
from gputally.vendors.cluster_vendors import Vendors

_DEFAULT_QUEUE = "default"
_DEFAULTED = "whether Kueue puts it in the LocalQueue default, since it names no queue"
_MISPLACED_LABEL = f"whether Kueue holds its pods, since {QUEUE_NAME} is no label of the job itself"
_NO_KUEUE = f"whether Kueue acts on its label {QUEUE_NAME}, as no LocalQueue is known"
_VOLCANO_JOBS = "batch.volcano.sh"  # Kueue does not manage these.
_TOPOLOGY_FIELDS = {
    "required": "podset-required-topology",
    "preferred": "podset-preferred-topology",
    "podSetGroupName": "podset-group-name",
    "podSetSliceRequiredTopology": "podset-slice-required-topology",
}


def quota_parts(view: ApiView, name: str, vendors: Vendors) -> list[QuotaPart]:
    quotas = next((queue.quotas for queue in view.items(CLUSTER_QUEUES) if queue.name == name), {})
    keys = [key for key in quotas if is_gpu_resource(key[1], vendors)]
    return [
        QuotaPart("nominal quota", ":".join(key) if keys[1:] else "", key[1], quotas[key].nominal)
        for key in keys
    ]


def with_quota(inputs: SchedulerInputs, name: str, part: str, amount: float) -> NewQuota:
    """`part` is a flavor, a resource, or both with a colon between them."""
    queue = next(queue for queue in inputs.view.items(CLUSTER_QUEUES) if queue.name == name)
    every = [key for key in queue.quotas if is_gpu_resource(key[1], inputs.sizer.vendors)]
    chosen = [key for key in every if part in ("", *key, ":".join(key))]
    if not every:
        raise UserError(f"ClusterQueue {name} covers no GPU resource, so it has no quota to change")
    if len(chosen) != 1:
        has_one_resource = len({resource for _, resource in every}) == 1
        parts = (key[0] if has_one_resource else ":".join(key) for key in every)
        examples = join_names((f"{name}:{own}" for own in parts), 6)
        raise UserError(f"say which quota of {name} is meant: there is {examples}")
    if amount < (lent := queue.quotas[chosen[0]].lending_limit or 0):
        raise UserError(f"Kueue allows {name} no nominal quota below its lendingLimit of {lent:g}")
    quotas = queue.quotas | {chosen[0]: replace(queue.quotas[chosen[0]], nominal=amount)}
    return NewQuota(CLUSTER_QUEUES, replace(queue, quotas=quotas))


def records(inputs: SchedulerInputs, manifest: Manifest, pods: Sequence[Pod]) -> NewRecords | None:
    namespace, name = manifest.key
    queue, doubts = manifest.mark(QUEUE_NAME), []
    if manifest.api_group == _VOLCANO_JOBS and not _marks_its_pods(manifest):
        return None
    if queue and not inputs.view.listing(LOCAL_QUEUES).served:
        return NewRecords((), pods, (_NO_KUEUE,))
    if queue and manifest.kind not in ("Pod", "Deployment"):
        if QUEUE_NAME not in (manifest.metadata.labels or {}):
            return NewRecords((), pods, (_MISPLACED_LABEL,))
        if manifest.outlives_its_work:
            raise UserError(
                f"--submit: Kueue refuses {manifest.kind} {namespace}/{name},"
                " since it lacks shutdownAfterJobFinishes: true"
            )
    if not queue:
        if all(own.key != (namespace, _DEFAULT_QUEUE) for own in inputs.view.items(LOCAL_QUEUES)):
            return None
        queue, doubts = _DEFAULT_QUEUE, [_DEFAULTED]
    priority: int | None = next((pod.priority for pod in pods if pod.priority), 0)
    if priority_class := manifest.mark(f"{GROUP}/priority-class"):
        known = (w for w in inputs.view.items(WORKLOADS) if w.priority_class == priority_class)
        priority = next((workload.priority for workload in known), None)
        if priority is None:
            doubts.append(f"the WorkloadPriorityClass {priority_class}, which no Workload shows")
    if manifest.mark(f"{GROUP}/pod-group-name"):
        doubts.append("the other pods of its pod group")
    if prebuilt := manifest.mark(f"{GROUP}/prebuilt-workload-name"):
        doubts.append(f"its prebuilt Workload {prebuilt}")
    if manifest.autoscales:
        doubts.append("whether Kueue takes a Ray cluster that autoscales, as most releases do not")
    spec = {"queueName": queue, "priority": priority or 0}
    # Kueue admits each pod of a Deployment by itself.
    if manifest.kind == "Deployment":
        one = _workload(manifest, spec, [replace(manifest.roles[0], count=1)], inputs.view.now)
        made = [
            replace(one, key=(namespace, f"planned-{pod.name}"), uid=f"~{number:06}")
            for number, pod in enumerate(pods)
        ]
    else:
        made = [_workload(manifest, spec, manifest.roles, inputs.view.now)]
    owner = Owner(manifest.kind, name, manifest.owner.uid)
    made = [_with_templates(replace(own, owner=owner), manifest, pods) for own in made]
    return NewRecords([(WORKLOADS, workload) for workload in made], unevaluated=tuple(doubts))


def _marks_its_pods(manifest: Manifest) -> bool:
    return any(QUEUE_NAME in (role.template.metadata.labels or {}) for role in manifest.roles)


def _workload(
    manifest: Manifest, spec: dict[str, Any], roles: Sequence[PodRole], now: float
) -> Workload:
    namespace, name = manifest.key
    fewest = manifest.mark(f"{GROUP}/job-min-parallelism")
    pod_sets = [
        {"name": role.name, "count": role.count, "template": role.template}
        | {"minCount": int(fewest) if fewest.isdecimal() else None}
        | {"topologyRequest": _topology_request(role.template.metadata.annotations or {})}
        for role in roles
    ]
    metadata = {"name": f"planned-{manifest.kind.lower()}-{name}", "namespace": namespace}
    written = {"metadata": metadata, "spec": spec | {"podSets": pod_sets}}
    workload = WORKLOADS.decode(msgspec.Raw(msgspec.json.encode(written)))
    assert workload is not None
    return replace(workload, created=now, queued_at=now, uid="~")


def _with_templates(workload: Workload, manifest: Manifest, pods: Sequence[Pod]) -> Workload:
    """The pods have what the API server would add to them, such as their priority."""
    pod_sets, first = [], 0
    for pod_set, role in zip(workload.pod_sets, manifest.roles, strict=True):
        pod_sets.append(replace(pod_set, template=pods[first]))
        first += role.count
    return replace(workload, pod_sets=tuple(pod_sets))


def _topology_request(annotations: dict[str, str]) -> dict[str, object]:
    marks = {name: annotations.get(f"{GROUP}/{key}") for name, key in _TOPOLOGY_FIELDS.items()}
    is_unconstrained = annotations.get(f"{GROUP}/podset-unconstrained-topology") == "true"
    return {**marks, "unconstrained": is_unconstrained or None}
