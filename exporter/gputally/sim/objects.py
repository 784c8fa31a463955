"""A fixture as the objects that an API server would hold."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from gputally.sharing.dra import DRIVER
from gputally.sim.fixture import ContainerSpec, FaultKind, JobSpec, PodSpec
from gputally.sim.machine import Machine, stable_uuid
from gputally.sim.script import Script

Object = dict[str, Any]

_KUEUE = "kueue.x-k8s.io/v1beta2"
_VOLCANO = "scheduling.volcano.sh/v1beta1"
_AGE_SECONDS = 3600


def cluster_objects(script: Script) -> Iterator[Object]:
    created = datetime.fromtimestamp(script.epoch - _AGE_SECONDS, UTC).strftime(
        "%Y-%m-%dT%H:%M:%SZ"
    )
    for each in _objects(script):
        metadata = each.get("metadata", {})
        uid = stable_uuid(metadata.get("namespace"), metadata.get("name"))
        yield each | {"metadata": {"uid": uid, "creationTimestamp": created} | metadata}


def _objects(script: Script) -> Iterator[Object]:
    scene = script.scene
    jobs = {(job.namespace, job.name): job for job in scene.fixture.jobs}
    placed: Counter[tuple[str, str]] = Counter()
    yield from scene.fixture.objects
    for machine in scene.machines.values():
        if not machine.spec.recording:
            yield _node(machine, script)
        yield from json.loads(machine.fill(json.dumps(machine.spec.objects, default=str)))
        for pod in machine.spec.pods:
            placed[pod.namespace, pod.job] += 1
            yield _pod(pod, machine, jobs.get((pod.namespace, pod.job)))
            yield from _claims(pod, machine)
    for key, job in jobs.items():
        yield from _job(job, placed[key] + job.unplaced_pods)


def api_object(api_version: str, kind: str, namespace: str, name: str, **rest: Any) -> Object:
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return rest | {
        "apiVersion": api_version,
        "kind": kind,
        "metadata": metadata | rest.get("metadata", {}),
    }


def _node(machine: Machine, script: Script) -> Object:
    spec = machine.spec
    withheld = {each.card for each in script.faults(spec.name, FaultKind.WITHHELD)}
    capacity = Counter(resource for resource, _ in machine.devices.values())
    healthy = Counter(r for r, card in machine.devices.values() if not withheld & {card, None})
    host = {"cpu": "96", "memory": "1Ti", "pods": "110"}
    labels = _discovered(machine) if spec.feature_discovery and machine.cards else {}
    return api_object(
        "v1",
        "Node",
        "",
        spec.name,
        metadata={
            "labels": {"kubernetes.io/hostname": spec.name} | labels | spec.labels,
            "annotations": {key: machine.fill(text) for key, text in spec.annotations.items()},
        },
        spec={"unschedulable": spec.cordoned},
        status={
            "capacity": host | {name: str(n) for name, n in capacity.items()} | spec.capacity,
            "allocatable": host | {name: str(healthy[name]) for name in capacity} | spec.capacity,
            "conditions": [{"type": "Ready", "status": str(spec.ready)}],
        },
    )


def _discovered(machine: Machine) -> dict[str, str]:
    """The labels of NVIDIA's GPU feature discovery."""
    card, plugin = machine.cards[0], machine.spec.plugin
    product, count = card.name.replace(" ", "-"), len(machine.cards)
    memory = card.profile.values.get("memory_total_mib", 0)
    if plugin.mig_strategy == "single" and card.partitions:
        product += f"-MIG-{card.partitions[0].name}"
        count = sum(len(each.partitions) for each in machine.cards)
        memory = card.profile.mig[card.partitions[0].profile].memory_mib
    replicas = 1 if plugin.ids == "tokens" else plugin.replicas
    if replicas > 1 and not plugin.resource.endswith(".shared"):
        product += "-SHARED"
    values = {"product": product, "count": count, "memory": f"{memory:.0f}", "replicas": replicas}
    return {f"nvidia.com/gpu.{key}": str(value) for key, value in values.items()} | {
        f"nvidia.com/mig-{each.name}.replicas": str(replicas)
        for each in card.partitions
        if plugin.mig_strategy == "mixed"
    }


def _container(container: ContainerSpec, machine: Machine) -> Object:
    devices = Counter(machine.resource_of(machine.fill(each)) for each in container.devices)
    amounts = {name: str(n) for name, n in (dict(devices) | container.requests).items()}
    claims = [{"name": claim.name} for claim in container.claims]
    sidecar = {"restartPolicy": "Always"} if container.role == "sidecar" else {}
    resources = {"limits": amounts, "requests": amounts, "claims": claims}
    return {"name": container.name, "resources": resources, **sidecar}


def _pod(pod: PodSpec, machine: Machine, job: JobSpec | None) -> Object:
    metadata = _of_job(job) if job else {"annotations": {}}
    metadata["annotations"] |= {key: machine.fill(text) for key, text in pod.annotations.items()}
    claims = sorted({claim.name for each in pod.containers for claim in each.claims})
    spec = {
        "nodeName": machine.spec.name,
        "containers": [_container(c, machine) for c in pod.containers if c.role == "main"],
        "initContainers": [_container(c, machine) for c in pod.containers if c.role != "main"],
        "resourceClaims": [{"name": name, "resourceClaimName": name} for name in claims],
    }
    metadata["labels"] = pod.labels
    status = {"phase": pod.phase}
    return api_object(
        "v1", "Pod", pod.namespace, pod.name, metadata=metadata, spec=spec, status=status
    )


def _claims(pod: PodSpec, machine: Machine) -> Iterator[Object]:
    for claim in (claim for each in pod.containers for claim in each.claims):
        access = {"adminAccess": True} if claim.admin_access else {}
        request = {"deviceClassName": DRIVER, "count": len(claim.devices), **access}
        results = [
            {
                "request": "gpu",
                "driver": DRIVER,
                "pool": machine.spec.name,
                "device": name,
                **access,
            }
            for name in claim.devices
        ]
        yield api_object(
            "resource.k8s.io/v1",
            "ResourceClaim",
            pod.namespace,
            claim.name,
            spec={"devices": {"requests": [{"name": "gpu", "exactly": request}]}},
            status={"allocation": {"devices": {"results": results}}},
        )


def _job_version(job: JobSpec) -> str:
    return "batch.volcano.sh/v1alpha1" if job.scheduler == "volcano" else "batch/v1"


def _of_job(job: JobSpec) -> Object:
    """The metadata of what a job owns."""
    uid = stable_uuid(job.namespace, job.name)
    owner = {"apiVersion": _job_version(job), "kind": "Job", "name": job.name, "uid": uid}
    group = {"scheduling.k8s.io/group-name": f"{job.name}-{uid}"}
    return {
        "ownerReferences": [owner | {"controller": True}],
        "annotations": group if job.scheduler == "volcano" else {},
    }


def _job(job: JobSpec, count: int) -> Iterator[Object]:
    amounts = {name: str(amount) for name, amount in job.requests.items()}
    containers = [{"name": "main", "resources": {"limits": amounts}}]
    template = {"spec": {"containers": containers, "nodeSelector": job.node_selector}}
    owned = {"ownerReferences": _of_job(job)["ownerReferences"]}
    spec: Object = {"parallelism": count, "template": template}
    if job.scheduler == "volcano":
        spec = {"queue": job.queue, "tasks": [{"replicas": count, "template": template}]}
        phase = "Pending" if not job.admitted else "Inqueue" if job.unplaced_pods else "Running"
        name = f"{job.name}-{stable_uuid(job.namespace, job.name)}"
        group = {"spec": {"queue": job.queue, "minMember": count}, "status": {"phase": phase}}
        yield api_object(_VOLCANO, "PodGroup", job.namespace, name, metadata=owned, **group)
    elif job.scheduler == "kueue":
        yield from _kueue_objects(job, count, template, owned)
    yield api_object(_job_version(job), "Job", job.namespace, job.name, spec=spec)
    for n in range(job.unplaced_pods if job.admitted else 0):
        pod = {"metadata": _of_job(job), "status": {"phase": "Pending"}, **template}
        yield api_object("v1", "Pod", job.namespace, f"{job.name}-unplaced-{n}", **pod)


def _kueue_objects(job: JobSpec, count: int, template: Object, owned: Object) -> Iterator[Object]:
    """Each namespace reaches a ClusterQueue through a LocalQueue of the same name."""
    yield api_object(
        _KUEUE, "LocalQueue", job.namespace, job.queue, spec={"clusterQueue": job.queue}
    )
    status: Object = {}
    if job.admitted:
        assignment = {"name": "main", "flavors": dict.fromkeys(job.requests, job.flavor)}
        status = {
            "admission": {"clusterQueue": job.queue, "podSetAssignments": [assignment]},
            "conditions": [{"type": t, "status": "True"} for t in ("QuotaReserved", "Admitted")],
        }
    pod_sets = [{"name": "main", "count": count, "template": template}]
    spec = {"queueName": job.queue, "podSets": pod_sets}
    name = f"job-{job.name}"
    yield api_object(
        _KUEUE, "Workload", job.namespace, name, metadata=owned, spec=spec, status=status
    )


def endpoint_slice(node: str, port: int) -> Object:
    """One for each exporter, since here they share an address and differ in port."""
    return api_object(
        "discovery.k8s.io/v1",
        "EndpointSlice",
        "gputally",
        f"gputally-exporter-{node}",
        metadata={"labels": {"kubernetes.io/service-name": "gputally-exporter"}},
        addressType="IPv4",
        endpoints=[{"addresses": ["127.0.0.1"], "nodeName": node, "conditions": {"ready": True}}],
        ports=[{"name": "metrics", "port": port}],
    )
