"""Builds Kubernetes objects, for the simulation, captures, tests and benchmarks.

Nothing here adds what an API server would, such as a UID: see `with_default_metadata`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

Object = dict[str, Any]

KUEUE = "kueue.x-k8s.io/v1beta2"
KUEUE_QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
VOLCANO = "scheduling.volcano.sh/v1beta1"
VOLCANO_JOBS = "batch.volcano.sh/v1alpha1"
VOLCANO_GROUP_ANNOTATION = "scheduling.k8s.io/group-name"
DRA = "resource.k8s.io/v1"


def manifest(
    api_version: str,
    kind: str,
    name: str,
    namespace: str = "",
    metadata: Object | None = None,
    **fields: Any,
) -> Object:
    """Builds an object of any kind. A field that is None is left out."""
    identity = {"name": name, "namespace": namespace} if namespace else {"name": name}
    header = {"apiVersion": api_version, "kind": kind, "metadata": identity | (metadata or {})}
    return header | {key: value for key, value in fields.items() if value is not None}


def with_default_metadata(item: Object, **defaults: Any) -> Object:
    return item | {"metadata": defaults | item.get("metadata", {})}


def owned_by(kind: str, name: str, uid: str, **reference: Any) -> Object:
    """Returns the metadata that gives an object this owner."""
    return {"ownerReferences": [{"kind": kind, "name": name, "uid": uid} | reference]}


def node(
    name: str,
    *,
    capacity: Mapping[str, Any],
    allocatable: Mapping[str, Any] | None = None,
    ready: bool = True,
    metadata: Object | None = None,
    spec: Object | None = None,
    **more_status: Any,
) -> Object:
    status = {
        "capacity": capacity,
        "allocatable": capacity if allocatable is None else allocatable,
        "conditions": [{"type": "Ready", "status": str(ready)}],
    }
    return manifest("v1", "Node", name, metadata=metadata, spec=spec, status=status | more_status)


def container(name: str, resources: Object, **fields: Any) -> Object:
    return {"name": name, "resources": resources} | fields


def pod_template(limits: Mapping[str, Any], **spec: Any) -> Object:
    """Builds the template of a pod that has one container."""
    return {"spec": {"containers": [container("main", {"limits": limits})]} | spec}


def pod(
    name: str, namespace: str, *, spec: Object, metadata: Object | None = None, **status: Any
) -> Object:
    return manifest("v1", "Pod", name, namespace, metadata, spec=spec, status=status or None)


def job(
    name: str,
    namespace: str,
    *,
    template: Object,
    count: int,
    metadata: Object | None = None,
    status: Object | None = None,
    **spec: Any,
) -> Object:
    spec = {"parallelism": count, "template": template} | spec
    return manifest("batch/v1", "Job", name, namespace, metadata, spec=spec, status=status)


def resource_flavor(name: str, **spec: Any) -> Object:
    return manifest(KUEUE, "ResourceFlavor", name, spec=spec)


def resource_groups(flavor: str, quotas: Mapping[str, Any], **limits: Any) -> list[Object]:
    """Builds a ClusterQueue's quota on one flavor. The `limits` apply to every resource."""
    resources = [{"name": name, "nominalQuota": quota} | limits for name, quota in quotas.items()]
    return [{"flavors": [{"name": flavor, "resources": resources}]}]


def cluster_queue(name: str, groups: list[Object], version: str = KUEUE, **spec: Any) -> Object:
    """Builds a ClusterQueue for every namespace. One with no selector would admit nothing."""
    defaults = {"namespaceSelector": {}, "resourceGroups": groups}
    return manifest(version, "ClusterQueue", name, spec=defaults | spec)


def local_queue(name: str, namespace: str, version: str = KUEUE) -> Object:
    """Builds a LocalQueue that leads to the ClusterQueue of the same name."""
    return manifest(version, "LocalQueue", name, namespace, spec={"clusterQueue": name})


def pod_set(template: Object, count: int, **fields: Any) -> Object:
    return {"name": "main", "count": count, "template": template} | fields


def workload(
    job_name: str,
    namespace: str,
    *,
    queue: str,
    pods: Object,
    status: Object,
    metadata: Object | None = None,
    version: str = KUEUE,
    **spec: Any,
) -> Object:
    """Builds the Workload that Kueue keeps for a job. `pods` comes from `pod_set`."""
    spec = {"queueName": queue, "podSets": [pods]} | spec
    name = f"job-{job_name}"
    return manifest(version, "Workload", name, namespace, metadata, spec=spec, status=status)


def true_conditions(types: Iterable[str]) -> list[Object]:
    return [{"type": condition, "status": "True"} for condition in types]


def admitted_status(queue: str, flavor: str, resources: Iterable[str]) -> Object:
    """Builds the status of a Workload that has all these resources from one flavor."""
    assignment = {"name": "main", "flavors": dict.fromkeys(resources, flavor)}
    return {
        "admission": {"clusterQueue": queue, "podSetAssignments": [assignment]},
        "conditions": true_conditions(("QuotaReserved", "Admitted")),
    }


def volcano_queue(name: str, status: Object | None = None, **spec: Any) -> Object:
    return manifest(VOLCANO, "Queue", name, spec=spec, status=status or {"state": "Open"})


def volcano_job(
    name: str,
    namespace: str,
    *,
    queue: str,
    template: Object,
    count: int,
    metadata: Object | None = None,
    status: Object | None = None,
    **spec: Any,
) -> Object:
    spec = {"queue": queue, "tasks": [{"replicas": count, "template": template}]} | spec
    return manifest(VOLCANO_JOBS, "Job", name, namespace, metadata, spec=spec, status=status)


def pod_group(
    name: str, namespace: str, *, phase: str, metadata: Object | None = None, **spec: Any
) -> Object:
    status = {"phase": phase}
    return manifest(VOLCANO, "PodGroup", name, namespace, metadata, spec=spec, status=status)
