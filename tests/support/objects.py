"""Kubernetes objects, as short as a test can write them."""

import json

GPU = "nvidia.com/gpu"
KUEUE = "kueue.x-k8s.io/v1beta2"
VOLCANO = "scheduling.volcano.sh/v1beta1"


def make(api_version, kind, name, namespace="", metadata=None, **fields):
    identity = {"name": name, "uid": f"uid-{name}"} | (
        {"namespace": namespace} if namespace else {}
    )
    return {
        "apiVersion": api_version,
        "kind": kind,
        "metadata": identity | (metadata or {}),
    } | fields


def owned_by(kind, name):
    return {"ownerReferences": [{"kind": kind, "name": name, "uid": f"uid-{name}"}]}


def node(name="n1", gpus=8, labels=None, capacity=None, annotations=None, ready=True, **spec):
    resources = {"cpu": 64, "memory": "512Gi", "pods": 110} | (capacity or {GPU: str(gpus)})
    status = {
        "capacity": resources,
        "allocatable": resources,
        "conditions": [{"type": "Ready", "status": str(ready)}],
    }
    metadata = {"labels": labels or {}, "annotations": annotations or {}}
    return make("v1", "Node", name, metadata=metadata, spec=spec, status=status)


def template(gpus=1, requests=None, **spec):
    resources = {"limits": {GPU: gpus} if requests is None else requests}
    return {"spec": {"containers": [{"name": "main", "resources": resources}], **spec}}


def pod(name, gpus=1, on="n1", phase="Running", metadata=None, namespace="ml", **spec):
    body = template(gpus, nodeName=on, **spec)
    return make("v1", "Pod", name, namespace, metadata, status={"phase": phase}, **body)


def quota(nominal, flavor="default", resource=GPU, **limits):
    resources = [{"name": resource, "nominalQuota": nominal, **limits}]
    return [{"flavors": [{"name": flavor, "resources": resources}]}]


def kueue_queue(name, groups, version=KUEUE, **spec):
    """A ClusterQueue, and a LocalQueue of the same name in namespace ml."""
    return [
        make(version, "ClusterQueue", name, spec={"resourceGroups": groups, **spec}),
        make(version, "LocalQueue", name, "ml", spec={"clusterQueue": name}),
    ]


def workload(name, queue, gpus=1, count=1, conditions=(), version=KUEUE, metadata=None, **spec):
    status = {"conditions": [{"type": each, "status": "True"} for each in conditions]}
    if "Admitted" in conditions or "QuotaReserved" in conditions:
        assignment = {"name": "main", "flavors": {GPU: "default"}}
        status["admission"] = {"clusterQueue": queue, "podSetAssignments": [assignment]}
    pod_sets = [{"name": "main", "count": count, "template": template(gpus)}]
    spec = {"queueName": queue, "podSets": pod_sets, **spec}
    metadata = owned_by("Job", name) if metadata is None else metadata
    return make(version, "Workload", f"job-{name}", "ml", metadata, spec=spec, status=status)


def volcano_queue(name, status=None, **spec):
    return make(VOLCANO, "Queue", name, spec=spec, status=status or {"state": "Open"})


def pod_group(name, queue, phase, **spec):
    spec = {"queue": queue, **spec}
    return make(VOLCANO, "PodGroup", name, "ml", spec=spec, status={"phase": phase})


def in_group(name):
    return {"annotations": {"scheduling.k8s.io/group-name": name}}


def write_dump(path, *items):
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    return path
