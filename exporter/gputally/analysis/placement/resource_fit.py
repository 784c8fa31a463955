"""Which nodes have room for a pod's requests. GPUs and the host's resources are judged apart."""

import math
from collections.abc import Hashable, Mapping
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.ledger.node_ledger import NodeAllocation
from gputally.analysis.placement import node_capacity
from gputally.analysis.placement.assumptions import Assumptions, HostRoom
from gputally.analysis.placement.device_claims import ClaimResolver
from gputally.analysis.placement.device_fit import AllocatedDevices, DeviceRoom, every_device
from gputally.analysis.placement.gpu_request import GpuRequest
from gputally.analysis.placement.node_capacity import Need, Room
from gputally.analysis.placement.node_index import NodeIndex
from gputally.analysis.placement.node_sets import NodeAmounts, NodeSet, has
from gputally.model.amounts import EPSILON
from gputally.model.objects import Key, Pod, ResourceClaim
from gputally.model.placement import DeviceDemand, Placement
from gputally.sharing.request_sizes import device_shape_of, shape_of
from gputally.sharing.resources import gpus_in, is_gpu_resource


class PodRequest(Struct, frozen=True):
    host: Need
    gpus: GpuRequest


class NodeRoom(Struct, frozen=True):
    """What is left of one node."""

    node: int
    host: Room | None  # None is unlimited
    gpus: Room

    def how_many(self, request: PodRequest) -> int:
        by_gpus = node_capacity.how_many(self.gpus, request.gpus.on(self.node))
        if self.host is None or not by_gpus:
            return by_gpus
        return min(by_gpus, node_capacity.how_many(self.host, request.host))

    def has_gpus_for(self, request: PodRequest) -> bool:
        return node_capacity.how_many(self.gpus, request.gpus.on(self.node)) > 0

    def after(self, request: PodRequest, count: int = 1) -> "NodeRoom":
        host = self.host and node_capacity.after(self.host, request.host, count)
        gpus = node_capacity.after(self.gpus, request.gpus.on(self.node), count)
        return NodeRoom(self.node, host, gpus)


class ResourceFit:
    def __init__(
        self, nodes: NodeIndex, resolver: ClaimResolver, claims: Mapping[Key, ResourceClaim]
    ) -> None:
        self._nodes, self._resolver = nodes, resolver
        self._allocated = AllocatedDevices(claims)
        self._requests: dict[Hashable, GpuRequest] = {}
        self._gpu_requests: dict[Hashable, GpuRequest] = {}
        self._gpu_rooms: dict[tuple[bool, bool], list[Room]] = {}
        self._host_amounts: dict[tuple[str, HostRoom], NodeAmounts] = {}
        self._gpu_counts: dict[tuple[GpuRequest, bool, bool], NodeAmounts] = {}

    def request_of(self, pod: Pod) -> PodRequest:
        if (key := (device_shape_of(pod), pod.placement.devices.requests)) not in self._requests:
            self._requests[key] = self._gpu_request_of(pod)
        return PodRequest(self.host_need(pod), self._requests[key])

    def host_need(self, pod: Pod) -> Need:
        vendors = self._nodes.vendors
        host = {name: n for name, n in pod.requests.items() if not is_gpu_resource(name, vendors)}
        return Need(host | {"pods": 1})

    def _gpu_request_of(self, pod: Pod) -> GpuRequest:
        containers = tuple(
            replace(c, requests=gpus_in(c.requests, self._nodes.vendors), claims=())
            for c in pod.containers
        )
        placement = Placement(devices=DeviceDemand(pod.placement.devices.requests))
        gpus_alone = replace(
            pod, containers=containers, overhead={}, pod_requests={}, placement=placement
        )
        if (shape := shape_of(gpus_alone)) not in self._gpu_requests:
            self._gpu_requests[shape] = GpuRequest(gpus_alone, self._nodes, self._resolver)
        return self._gpu_requests[shape]

    def with_room(self, request: PodRequest, count: int, assumed: Assumptions) -> NodeSet:
        """The nodes that hold that many such pods at once. `assumed.freed` is not applied."""
        nodes = self._counts(request.gpus, assumed.gpus_free, False).at_least(count)
        if assumed.restored:
            restored = self._counts(request.gpus, assumed.gpus_free, True).at_least(count)
            nodes |= restored & assumed.restored
        if nodes and assumed.host_room is not HostRoom.UNLIMITED:
            for name, amount in request.host.resources.items():
                amounts = self.host_amounts(name, assumed.host_room)
                nodes &= amounts.at_least(amount * (count - EPSILON))
        return nodes

    def host_amounts(self, resource: str, extent: HostRoom) -> NodeAmounts:
        if (key := (resource, extent)) not in self._host_amounts:
            unlisted = math.inf if resource == "pods" else 0.0
            amounts = (room.resources.get(resource, unlisted) for room in self._host_rooms(extent))
            self._host_amounts[key] = NodeAmounts(amounts)
        return self._host_amounts[key]

    def _counts(self, request: GpuRequest, gpus_free: bool, restored: bool) -> NodeAmounts:
        if (key := (request, gpus_free, restored)) not in self._gpu_counts:
            rooms = self.gpu_rooms(gpus_free, restored)
            self._gpu_counts[key] = NodeAmounts(map(node_capacity.how_many, rooms, request.needs))
        return self._gpu_counts[key]

    def room(self, node: int, assumed: Assumptions, freed: Mapping[Key, float]) -> NodeRoom:
        """`freed` has only pods of that node."""
        restored = has(assumed.restored, node)
        left = self._free_room(node, freed, restored) if freed else None
        gpus = self.gpu_rooms(assumed.gpus_free, restored)[node]
        if left and not assumed.gpus_free:
            gpus = left
        if assumed.host_room is HostRoom.UNLIMITED:
            return NodeRoom(node, None, gpus)
        if left and assumed.host_room is HostRoom.FREE:
            return NodeRoom(node, left, gpus)
        return NodeRoom(node, self._host_rooms(assumed.host_room)[node], gpus)

    def gpu_rooms(self, gpus_free: bool, restored: bool) -> list[Room]:
        if (key := (gpus_free, restored)) not in self._gpu_rooms:
            rooms = self._nodes.for_each(_room, *key, variant=key)
            # Which devices are free depends on all of the cluster's claims.
            for node in () if gpus_free else self._nodes.with_dra_devices:
                rooms[node] = self._free_room(node, {}, restored)
            self._gpu_rooms[key] = rooms
        return self._gpu_rooms[key]

    def _free_room(self, node: int, freed: Mapping[Key, float], restored: bool) -> Room:
        ledger = self._nodes.ledgers[node]
        room = node_capacity.free_room(ledger, freed, restored)
        if not ledger.context.dra_devices:
            return room
        free = self._allocated.free(ledger.context, freed)
        return replace(room, devices=DeviceRoom(free, restored))

    def _host_rooms(self, extent: HostRoom) -> list[Room]:
        if extent is HostRoom.WITHOUT_GPU_PODS:
            return self._rooms_without_gpu_pods
        return self.gpu_rooms(extent is HostRoom.EMPTY, False)

    @cached_property
    def _rooms_without_gpu_pods(self) -> list[Room]:
        return self._nodes.for_each(_room_without_gpu_pods)


def _room(node: NodeAllocation, gpus_free: bool, restored: bool) -> Room:
    if not gpus_free:
        return node_capacity.free_room(node, {}, restored)
    room = node_capacity.empty_room(node.context, restored)
    return replace(room, devices=DeviceRoom(every_device(node.context), restored))


def _room_without_gpu_pods(node: NodeAllocation) -> Room:
    return node_capacity.free_room(node, {entry.pod: 1.0 for entry in node.entries if entry.pod})
