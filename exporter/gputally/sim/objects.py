"""A fixture as the objects that an API server would hold."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from gputally.sim import manifests
from gputally.sim.fixture import ContainerSpec, FaultKind, JobSpec, PodSpec
from gputally.sim.machine import SimMachine, stable_uuid
from gputally.sim.manifests import Object, manifest
from gputally.sim.script import Script
from gputally.vendors.nvidia import DRA_DRIVER

_AGE_SECONDS = 3600


def cluster_objects(script: Script) -> Iterator[Object]:
    created = datetime.fromtimestamp(script.epoch - _AGE_SECONDS, UTC).strftime(
        "%Y-%m-%dT%H:%M:%SZ"
    )
    for item in _objects(script):
        metadata = item.get("metadata", {})
        uid = stable_uuid(metadata.get("namespace"), metadata.get("name"))
        yield manifests.with_default_metadata(item, uid=uid, creationTimestamp=created)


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


def _node(machine: SimMachine, script: Script) -> Object:
    spec = machine.spec
    withheld = {fault.card for fault in script.faults(spec.name, FaultKind.WITHHELD)}
    capacity = Counter(resource for resource, _ in machine.devices.values())
    healthy = Counter(
        resource for resource, card in machine.devices.values() if not withheld & {card, None}
    )
    host = {"cpu": "96", "memory": "1Ti", "pods": "110"}
    labels = _feature_labels(machine) if spec.feature_discovery and machine.cards else {}
    return manifests.node(
        spec.name,
        metadata={
            "labels": {"kubernetes.io/hostname": spec.name} | labels | spec.labels,
            "annotations": {key: machine.fill(text) for key, text in spec.annotations.items()},
        },
        spec={"unschedulable": spec.cordoned},
        capacity=host | {name: str(count) for name, count in capacity.items()} | spec.capacity,
        allocatable=host | {name: str(healthy[name]) for name in capacity} | spec.capacity,
        ready=spec.ready,
    )


def _feature_labels(machine: SimMachine) -> dict[str, str]:
    """Returns the labels that NVIDIA's GPU feature discovery would give the node."""
    card, plugin = machine.cards[0], machine.spec.plugin
    product, count = card.name.replace(" ", "-"), len(machine.cards)
    memory = card.profile.values.get("memory_total_mib", 0)
    if plugin.mig_strategy == "single" and card.partitions:
        product += f"-MIG-{card.partitions[0].name}"
        count = sum(len(other.partitions) for other in machine.cards)
        memory = card.profile.mig[card.partitions[0].profile].memory_mib
    replicas = 1 if plugin.ids == "tokens" else plugin.replicas
    if replicas > 1 and not plugin.resource.endswith(".shared"):
        product += "-SHARED"
    values = {"product": product, "count": count, "memory": f"{memory:.0f}", "replicas": replicas}
    return {f"nvidia.com/gpu.{key}": str(value) for key, value in values.items()} | {
        f"nvidia.com/mig-{partition.name}.replicas": str(replicas)
        for partition in card.partitions
        if plugin.mig_strategy == "mixed"
    }


def _container(container: ContainerSpec, machine: SimMachine) -> Object:
    devices = Counter(machine.resource_of(machine.fill(device)) for device in container.devices)
    amounts = {name: str(amount) for name, amount in (dict(devices) | container.requests).items()}
    claims = [{"name": claim.name} for claim in container.claims]
    sidecar = {"restartPolicy": "Always"} if container.role == "sidecar" else {}
    resources = {"limits": amounts, "requests": amounts, "claims": claims}
    return manifests.container(container.name, resources, **sidecar)


def _pod(pod: PodSpec, machine: SimMachine, job: JobSpec | None) -> Object:
    metadata = _metadata_of_job_pods(job) if job else {"annotations": {}}
    metadata["annotations"] |= {key: machine.fill(text) for key, text in pod.annotations.items()}
    claims = sorted({claim.name for container in pod.containers for claim in container.claims})
    main = [container for container in pod.containers if container.role == "main"]
    init = [container for container in pod.containers if container.role != "main"]
    spec = {
        "nodeName": machine.spec.name,
        "nodeSelector": job.node_selector if job else {},
        "containers": [_container(container, machine) for container in main],
        "initContainers": [_container(container, machine) for container in init],
        "resourceClaims": [{"name": name, "resourceClaimName": name} for name in claims],
    }
    metadata["labels"] = pod.labels
    return manifests.pod(pod.name, pod.namespace, metadata=metadata, spec=spec, phase=pod.phase)


def _claims(pod: PodSpec, machine: SimMachine) -> Iterator[Object]:
    for claim in (claim for container in pod.containers for claim in container.claims):
        access = {"adminAccess": True} if claim.admin_access else {}
        request = {"deviceClassName": DRA_DRIVER, "count": len(claim.devices), **access}
        results = [
            {
                "request": "gpu",
                "driver": DRA_DRIVER,
                "pool": machine.spec.name,
                "device": name,
                **access,
            }
            for name in claim.devices
        ]
        yield manifest(
            manifests.DRA,
            "ResourceClaim",
            claim.name,
            pod.namespace,
            spec={"devices": {"requests": [{"name": "gpu", "exactly": request}]}},
            status={"allocation": {"devices": {"results": results}}},
        )


def _owned_by(job: JobSpec) -> Object:
    version = manifests.VOLCANO_JOBS if job.scheduler == "volcano" else "batch/v1"
    uid = stable_uuid(job.namespace, job.name)
    return manifests.owned_by("Job", job.name, uid, apiVersion=version, controller=True)


def _pod_group_name(job: JobSpec) -> str:
    return f"{job.name}-{stable_uuid(job.namespace, job.name)}"


def _metadata_of_job_pods(job: JobSpec) -> Object:
    in_group = {manifests.VOLCANO_GROUP_ANNOTATION: _pod_group_name(job)}
    return _owned_by(job) | {"annotations": in_group if job.scheduler == "volcano" else {}}


def _job(job: JobSpec, count: int) -> Iterator[Object]:
    amounts = {name: str(amount) for name, amount in job.requests.items()}
    template = manifests.pod_template(amounts, nodeSelector=job.node_selector)
    if job.scheduler == "volcano":
        yield from _volcano_objects(job, count, template)
    else:
        if job.scheduler == "kueue":
            yield from _kueue_objects(job, count, template)
        yield manifests.job(job.name, job.namespace, template=template, count=count)
    for number in range(job.unplaced_pods if job.admitted else 0):
        yield manifests.pod(
            f"{job.name}-unplaced-{number}",
            job.namespace,
            metadata=_metadata_of_job_pods(job),
            spec=template["spec"],
            phase="Pending",
        )


def _volcano_objects(job: JobSpec, count: int, template: Object) -> Iterator[Object]:
    phase = "Pending" if not job.admitted else "Inqueue" if job.unplaced_pods else "Running"
    yield manifests.pod_group(
        _pod_group_name(job),
        job.namespace,
        metadata=_owned_by(job),
        phase=phase,
        queue=job.queue,
        minMember=count,
    )
    yield manifests.volcano_job(
        job.name, job.namespace, queue=job.queue, template=template, count=count
    )


def _kueue_objects(job: JobSpec, count: int, template: Object) -> Iterator[Object]:
    """Each namespace reaches a ClusterQueue through a LocalQueue of the same name."""
    yield manifests.local_queue(job.queue, job.namespace)
    yield manifests.workload(
        job.name,
        job.namespace,
        metadata=_owned_by(job),
        queue=job.queue,
        pods=manifests.pod_set(template, count),
        status=manifests.admitted_status(job.queue, job.flavor, job.requests)
        if job.admitted
        else {},
    )


def endpoint_slice(
    node: str, port: int, namespace: str = "gputally", service: str = "gputally-exporter"
) -> Object:
    """Each exporter has its own slice, since simulated ones differ only in their port."""
    return manifest(
        "discovery.k8s.io/v1",
        "EndpointSlice",
        f"{service}-{node}",
        namespace=namespace,
        metadata={"labels": {"kubernetes.io/service-name": service}},
        addressType="IPv4",
        endpoints=[{"addresses": ["127.0.0.1"], "nodeName": node, "conditions": {"ready": True}}],
        ports=[{"name": "metrics", "port": port}],
    )
