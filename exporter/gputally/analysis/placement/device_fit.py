"""Which of a node's DRA devices can serve a request. A set of devices is the bits of an integer."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.placement.device_selectors import compiled
from gputally.analysis.placement.node_sets import members, only, union
from gputally.model.objects import DeviceRef, DraDevice, Key, Pod, ResourceClaim
from gputally.model.placement import DeviceRequest, untolerated
from gputally.sharing.mode import UNLIMITED
from gputally.sharing.node_context import NodeContext

DeviceSet = int  # bit n stands for the node's nth device


class DeviceRoom(Struct, frozen=True):
    free: DeviceSet = 0
    taints_lifted: bool = False


class DeviceNeed(Struct, frozen=True):
    """One request on one node."""

    resource: str  # its name in an answer
    count: int
    selected: DeviceSet
    tolerated: DeviceSet  # those of the selected that no taint closes to it

    def usable(self, room: DeviceRoom) -> DeviceSet:
        return room.free & (self.selected if room.taints_lifted else self.tolerated)


def device_need(
    request: DeviceRequest, resource: str, context: NodeContext
) -> tuple[DeviceNeed, list[str]]:
    """Also names what about those devices is not judged."""
    selectors = [(text, found) for text in request.selectors if (found := compiled(text))]
    selected = tolerated = 0
    doubts = [f"the device selector {text}" for text in request.selectors if not compiled(text)]
    for number, device in enumerate(context.dra_devices.values()):
        for text, selector in selectors:
            if (verdict := selector(device)) is not True:
                if verdict is not False:
                    doubts.append(f"the device selector {text}, which may fail on some devices")
                break
        else:
            selected |= only(number)
            if not (device.taints and untolerated(device.taints, request.tolerations)):
                tolerated |= only(number)
            if device.divisible:
                doubts.append("devices that overlap others, or that several claims can share")
    count = max(1, selected.bit_count()) if request.count is None else request.count
    return DeviceNeed(resource, max(1, count), selected, tolerated), doubts


def how_many(room: DeviceRoom, needs: Sequence[DeviceNeed]) -> int:
    """Requests can all be served exactly when every group of them has enough devices in all."""
    groups = (group for size in range(len(needs)) for group in combinations(needs, size + 1))
    counts = (
        union(need.usable(room) for need in group).bit_count() // sum(need.count for need in group)
        for group in groups
    )
    return min(counts, default=UNLIMITED)


def after(room: DeviceRoom, needs: Sequence[DeviceNeed], pods: int) -> DeviceRoom:
    """Like the scheduler, it takes the first devices that leave enough for the other requests."""
    wanted = [replace(need, count=need.count * pods) for need in needs]
    while wanted:
        first, *others = wanted
        wanted = [replace(first, count=first.count - 1), *others] if first.count > 1 else others
        rooms = (replace(room, free=room.free ^ only(n)) for n in members(first.usable(room)))
        if (left := next((left for left in rooms if how_many(left, wanted)), None)) is None:
            return replace(room, free=room.free & ~union(need.usable(room) for need in needs))
        room = left
    return room


def every_device(context: NodeContext) -> DeviceSet:
    return only(len(context.dra_devices)) - 1


class AllocatedDevices:
    """A device is taken from the moment that a claim's status names it, with or without a pod."""

    def __init__(self, claims: Mapping[Key, ResourceClaim]) -> None:
        self._claims = claims

    @cached_property
    def _by_device(self) -> dict[DeviceRef, ResourceClaim]:
        return {
            device.ref: claim
            for claim in self._claims.values()
            for device in claim.devices
            if not device.admin_access
        }

    def free(self, context: NodeContext, freed: Mapping[Key, float]) -> DeviceSet:
        """A claim gives up its devices when the last pod that uses it is gone."""

        def is_free(device: DraDevice) -> bool:
            claim = self._by_device.get(device.ref)
            users = set(_users(claim, context.pods)) if claim and freed else ()
            return claim is None or (bool(users) and all(freed.get(u, 0) >= 1 for u in users))

        devices = enumerate(context.dra_devices.values())
        return union(only(number) for number, device in devices if is_free(device))


def _users(claim: ResourceClaim, pods: Sequence[Pod]) -> Iterator[Key]:
    yield from ((claim.namespace, name) for name in claim.reserved_for)
    for pod in pods:
        uses = (use.claim for container in pod.containers for use in container.claims)
        if pod.namespace == claim.namespace and claim.name in uses:
            yield pod.key
