"""A node's API objects, written anew from what the exporter kept, so that nothing else leaks."""

from collections.abc import Iterator, Mapping

from gputally.model.grouping import group_by
from gputally.model.objects import Container, DraDevice, Node, Pod, ResourceClaim, Role
from gputally.sharing.known_modes import SCHEDULER_MODES, SLICE_ANNOTATIONS
from gputally.sharing.node_context import NodeContext
from gputally.sim import manifests
from gputally.sim.capture.masks import Masks
from gputally.sim.manifests import DRA, Object, manifest
from gputally.vendors.nvidia import DRA_DRIVER, is_safe_to_capture


def masked_objects(context: NodeContext, masks: Masks) -> Iterator[Object]:
    node = masks.name("node", context.node.name)
    yield _node(context.node, node)
    yield from (_pod(pod, node, masks) for pod in context.pods)
    yield from (_claim(claim, masks) for claim in context.claims.values())
    for pool, devices in group_by(
        context.dra_devices.values(), lambda device: device.ref.pool
    ).items():
        name = masks.name("node", pool)
        spec = {"driver": DRA_DRIVER, "nodeName": node, "pool": {"name": name}}
        listed = {"devices": list(map(_device, devices))}
        yield manifest(DRA, "ResourceSlice", name, spec=spec | listed)


def _amounts(resources: Mapping[str, float]) -> dict[str, str]:
    return {name: f"{amount:.17g}" for name, amount in resources.items()}


def _node(node: Node, name: str) -> Object:
    labels = {key: value for key, value in node.labels.items() if is_safe_to_capture(key)}
    return manifests.node(
        name,
        metadata={"labels": labels, "annotations": node.annotations},
        capacity=_amounts(node.capacity),
        allocatable=_amounts(node.allocatable),
        ready=node.ready,
    )


def _pod(pod: Pod, node: str, masks: Masks) -> Object:
    annotations = {key: text for key, text in pod.annotations.items() if key in SLICE_ANNOTATIONS}
    labels: dict[str, str] = {}
    for mode in SCHEDULER_MODES:
        annotations |= mode.masked_annotations(pod, masks.name)
        labels |= mode.captured_labels(pod, masks.name)
    claims = sorted(
        {masks.name("claim", use.claim) for container in pod.containers for use in container.claims}
    )
    spec = {
        "nodeName": node,
        "containers": [
            _container(container, masks)
            for container in pod.containers
            if container.role is Role.MAIN
        ],
        "initContainers": [
            _container(container, masks)
            for container in pod.containers
            if container.role is not Role.MAIN
        ],
        "resourceClaims": [{"name": name, "resourceClaimName": name} for name in claims],
    }
    phase = "Succeeded" if pod.finished else "Running" if pod.initialized else "Pending"
    metadata = {"labels": labels, "annotations": annotations}
    namespace, name = masks.pod(*pod.key)
    return manifests.pod(name, namespace, metadata=metadata, spec=spec, phase=phase)


def _container(container: Container, masks: Masks) -> Object:
    claims = [
        {"name": masks.name("claim", use.claim), "request": masks.name("request", use.request)}
        for use in container.claims
    ]
    resources = {"requests": _amounts(container.requests), "claims": claims}
    sidecar = {"restartPolicy": "Always"} if container.role is Role.SIDECAR else {}
    return manifests.container(masks.name("container", container.name), resources, **sidecar)


def _claim(claim: ResourceClaim, masks: Masks) -> Object:
    results = [
        {
            "request": masks.name("request", device.request.partition("/")[0]),
            "driver": DRA_DRIVER,
            "pool": masks.name("node", device.ref.pool),
            "device": device.ref.name,
            "adminAccess": device.admin_access,
        }
        for device in claim.devices
    ]
    namespace, name = masks.name("namespace", claim.namespace), masks.name("claim", claim.name)
    status = {"allocation": {"devices": {"results": results}}}
    return manifest(DRA, "ResourceClaim", name, namespace, status=status)


def _device(device: DraDevice) -> Object:
    values = {
        "uuid": device.uuid,
        "parentUUID": device.parent_uuid,
        "profile": device.profile,
        "productName": device.product,
    }
    attributes = {key: {"string": value} for key, value in values.items() if value}
    return {"name": device.ref.name, "attributes": attributes}
