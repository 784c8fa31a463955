"""Asks the kubelet which devices each container was given."""

import time
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from msgspec import Struct

from gputally.model.allocations import Holder
from gputally.model.objects import DeviceRef
from gputally.node.podresources import SERVICE, AllocatableResponse, ListResponse
from gputally.sharing.known_modes import IGNORED_KUBELET_RESOURCES
from gputally.sharing.modes import dra
from gputally.vendors.known_vendors import DRA_DRIVERS

_TIMEOUT_SECONDS = 3
_RATE_LIMIT_RETRIES = (0.05, 0.2)
_CHANNEL_OPTIONS = (
    # Volcano lists one ID for each MiB of GPU memory.
    ("grpc.max_receive_message_length", 128 * 2**20),
    # With a fresh channel of its own, a restarted kubelet is reached at once.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_http_proxy", 0),
    ("grpc.default_authority", "localhost"),
)


class Assignment(Struct, frozen=True, order=True):
    holder: Holder
    resource: str
    device_id: str


class KubeletListing(Struct, frozen=True):
    containers: frozenset[Holder]
    assignments: tuple[Assignment, ...]
    grants: tuple[dra.Grant, ...]
    advertised: frozenset[str] | None  # the healthy device IDs; None if it would not say


class KubeletError(Exception):
    pass


def ask_kubelet(socket: Path) -> tuple[Any, Any | None]:
    """Returns the kubelet's replies to List and, if it gives one, to GetAllocatableResources."""
    try:
        socket.stat()
    except OSError as error:
        raise KubeletError(f"cannot open the kubelet's socket {socket}: {error.strerror}") from None
    with grpc.insecure_channel(f"unix:{socket.absolute()}", _CHANNEL_OPTIONS) as channel:
        listed = _ask(channel, "List", ListResponse)
        try:
            return listed, _ask(channel, "GetAllocatableResources", AllocatableResponse)
        except KubeletError:
            return listed, None


def read_kubelet(socket: Path) -> KubeletListing:
    listed, allocatable = ask_kubelet(socket)
    advertised = None
    if allocatable is not None:
        advertised = frozenset(device_id for _, device_id in _device_ids(allocatable.devices))
    containers = [
        (Holder(pod.namespace, pod.name, container.name), container)
        for pod in listed.pod_resources
        for container in pod.containers
    ]
    # A set, because a device is listed once for each of its NUMA nodes.
    assignments = {
        Assignment(holder, *device)
        for holder, container in containers
        for device in _device_ids(container.devices)
    }
    grants = tuple(
        dra.Grant(holder, claim.claim_name, DeviceRef(device.pool_name, device.device_name))
        for holder, container in containers
        for claim in container.dynamic_resources
        for device in claim.claim_resources
        if device.driver_name in DRA_DRIVERS
    )
    holders = frozenset(holder for holder, _ in containers)
    return KubeletListing(holders, tuple(sorted(assignments)), grants, advertised)


def _device_ids(devices: Any) -> list[tuple[str, str]]:
    return [
        (group.resource_name, device_id)
        for group in devices
        if group.resource_name not in IGNORED_KUBELET_RESOURCES
        for device_id in group.device_ids
    ]


def _ask(channel: grpc.Channel, method: str, reply: Any) -> Any:
    stub: Any = channel.unary_unary(f"/{SERVICE}/{method}")
    pauses = list(_RATE_LIMIT_RETRIES)
    while True:
        try:
            return reply.FromString(stub(b"", timeout=_TIMEOUT_SECONDS))
        except DecodeError:
            raise KubeletError(f"the kubelet's reply to {method} cannot be decoded") from None
        except grpc.RpcError as error:
            # All of the kubelet's clients share one rate limit.
            if error.code() is not grpc.StatusCode.RESOURCE_EXHAUSTED or not pauses:
                raise KubeletError(
                    f"the kubelet did not answer {method}: {error.code().name}: {error.details()}"
                ) from None
            time.sleep(pauses.pop(0))
