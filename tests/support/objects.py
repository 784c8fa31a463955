"""Short forms of gputally.sim.manifests: the namespace is ml, and a UID follows from the name."""

import json

from gputally.sim import manifests

GPU = "nvidia.com/gpu"
KUEUE = manifests.KUEUE
VOLCANO = manifests.VOLCANO


def with_uid(item):
    return manifests.with_default_metadata(item, uid=f"uid-{item['metadata']['name']}")


def make(api_version, kind, name, namespace="", metadata=None, **fields):
    return with_uid(manifests.manifest(api_version, kind, name, namespace, metadata, **fields))


def owned_by(kind, name, **reference):
    return manifests.owned_by(kind, name, f"uid-{name}", **reference)


def node(name="n1", gpus=8, labels=None, capacity=None, annotations=None, ready=True, **spec):
    capacity = {"cpu": 64, "memory": "512Gi", "pods": 110} | (capacity or {GPU: str(gpus)})
    metadata = {"labels": labels or {}, "annotations": annotations or {}}
    return with_uid(
        manifests.node(name, capacity=capacity, ready=ready, metadata=metadata, spec=spec)
    )


def template(gpus=1, requests=None, **spec):
    return manifests.pod_template({GPU: gpus} if requests is None else requests, **spec)


def pod(name, gpus=1, on="n1", phase="Running", metadata=None, namespace="ml", **spec):
    spec = template(gpus, nodeName=on, **spec)["spec"]
    return with_uid(manifests.pod(name, namespace, metadata=metadata, spec=spec, phase=phase))


def quota(nominal, flavor="default", resource=GPU, **limits):
    return manifests.resource_groups(flavor, {resource: nominal}, **limits)


def kueue_queue(name, groups, version=KUEUE, **spec):
    """Returns a ClusterQueue, and a LocalQueue of the same name in namespace ml."""
    return [
        with_uid(manifests.cluster_queue(name, groups, version, **spec)),
        with_uid(manifests.local_queue(name, "ml", version)),
    ]


def workload(name, queue, gpus=1, count=1, conditions=(), version=KUEUE, metadata=None, **spec):
    has_quota = "Admitted" in conditions or "QuotaReserved" in conditions
    status = manifests.admitted_status(queue, "default", [GPU]) if has_quota else {}
    built = manifests.workload(
        name,
        "ml",
        queue=queue,
        pods=manifests.pod_set(template(gpus), count),
        status=status | {"conditions": manifests.true_conditions(conditions)},
        metadata=owned_by("Job", name) if metadata is None else metadata,
        version=version,
        **spec,
    )
    return with_uid(built)


def volcano_queue(name, status=None, **spec):
    return with_uid(manifests.volcano_queue(name, status, **spec))


def pod_group(name, queue, phase, **spec):
    return with_uid(manifests.pod_group(name, "ml", phase=phase, queue=queue, **spec))


def in_group(name):
    return {"annotations": {manifests.VOLCANO_GROUP_ANNOTATION: name}}


def write_dump(path, *items):
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    return path
