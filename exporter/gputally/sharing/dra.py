"""Dynamic resource allocation: claims name devices, and ResourceSlices say what those are."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.allocations import Allocation, Holder, Mode
from gputally.model.devices import Card, MigInstance
from gputally.model.grouping import group_by
from gputally.model.objects import DeviceRef, DraDevice, Pod, Role
from gputally.sharing import mig
from gputally.sharing.device_ids import DeviceLocation, locate, parse_device_id
from gputally.sharing.node_context import NodeContext

DRIVER = "gpu.nvidia.com"

# gpu-<minor>-mig-<profile>-<profile id>-<start>, or gpu-<minor>-mig-<profile id>-<start>-<size>.
# A profile can hold dashes of its own: 1g.10gb+me is written 1g10gb-me.
_PLACEMENT = re.compile(
    r"gpu-\d+-mig-(?:\d+g[\w-]+-\d+-(?P<new>[0-9]{1,2})|\d+-(?P<old>[0-9]{1,2})-\d+)"
)


class Grant(Struct, frozen=True, order=True):
    """One device of one claim, given to one container."""

    holder: Holder
    claim: str
    ref: DeviceRef


def grants(pod: Pod, context: NodeContext) -> Iterator[Grant]:
    lasting = {
        u.claim for each in pod.containers if each.role is not Role.INIT for u in each.claims
    }
    for container in pod.containers:
        for use in container.claims:
            claim = context.claims.get((pod.namespace, use.claim))
            if claim is None or (container.role is Role.INIT and use.claim in lasting):
                continue
            for device in claim.devices:
                if use.request in ("", device.request.partition("/")[0]):
                    holder = Holder(pod.namespace, pod.name, container.name)
                    yield Grant(holder, use.claim, device.ref)


def is_admin_access(grant: Grant, context: NodeContext) -> bool:
    claim = context.claims.get((grant.holder.namespace, grant.claim))
    return claim is not None and any(d.admin_access and d.ref == grant.ref for d in claim.devices)


def allocations(given: Iterable[Grant], context: NodeContext) -> list[Allocation]:
    """Holders of one device split it equally. The card is empty where it cannot be told."""
    real = sorted({each for each in given if not is_admin_access(each, context)})
    devices_held = group_by(real, lambda each: each.holder)
    found = []
    by_claim = group_by(real, lambda each: (each.holder.namespace, each.claim, each.ref))
    for (namespace, claim, ref), sharers in by_claim.items():
        device = context.dra_devices.get(ref)
        # Only a container with one device shows, by where it runs, which that device is.
        witnesses = [each.holder for each in sharers if len(devices_held[each.holder]) == 1]
        # An unseen claim might be a monitor's, which holds nothing and runs nothing.
        listed = device if (namespace, claim) in context.claims else None
        place = (listed and _listed_place(listed, context)) or _observed_place(
            witnesses, device, context
        )
        for grant in sharers:
            whole = (
                mig.exclusive(grant.holder, place) if place else _unplaced(grant, listed, context)
            )
            found.append(_split(whole, len(sharers)))
    return found


def _split(whole: Allocation, sharers: int) -> Allocation:
    if sharers == 1:
        return replace(whole, mode=Mode.DRA)
    share = whole.share / sharers
    return replace(whole, mode=Mode.DRA, share=share, memory_limit_bytes=None, core_limit=None)


def _listed_place(device: DraDevice, context: NodeContext) -> DeviceLocation | None:
    if device_id := parse_device_id(device.uuid):
        return locate(device_id, context.cards)
    card = context.cards_by_uuid.get(device.parent_uuid)
    instance = card and _dynamic_instance(device, card)
    return DeviceLocation(card, instance) if card and instance else None


def _dynamic_instance(device: DraDevice, card: Card) -> MigInstance | None:
    name = _PLACEMENT.fullmatch(device.ref.name)
    start = int(name["new"] or name["old"]) if name else -1
    # The start tells instances apart, so NVML's name need not repeat a suffix such as +me.
    size = mig.find_profile(device.profile)
    placed = (instance for instance in card.instances if instance.placement == start)
    return next((found for found in placed if mig.find_profile(found.profile) == size), None)


def _observed_place(
    holders: list[Holder], device: DraDevice | None, context: NodeContext
) -> DeviceLocation | None:
    seen = {
        location for holder in holders for location in context.process_locations.get(holder, ())
    }
    if len(seen) != 1:
        return None
    location = seen.pop()
    card = context.cards_by_uuid.get(location.uuid)
    if card is None or (device and card.uuid != (device.parent_uuid or device.uuid)):
        return None
    instance = next((each for each in card.instances if each.id == location.gpu_instance), None)
    return DeviceLocation(card, instance) if instance or card.mig_slices is None else None


def _unplaced(grant: Grant, device: DraDevice | None, context: NodeContext) -> Allocation:
    if device is None:
        return Allocation(grant.holder, "", Mode.DRA, 1.0)
    profile = mig.find_profile(device.profile)
    share = profile.slices / mig.slices_per_card(context, device.product) if profile else 1.0
    return Allocation(grant.holder, device.parent_uuid or device.uuid, Mode.DRA, min(1.0, share))
