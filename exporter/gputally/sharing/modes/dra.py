"""Dynamic resource allocation: claims name devices, and ResourceSlices say what those are."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import Card, MigInstance
from gputally.model.grouping import group_by
from gputally.model.objects import DeviceRef, DraDevice, Pod, Role
from gputally.model.placement import untolerated
from gputally.sharing.device_ids import DeviceLocation, locate, parse_device_id
from gputally.sharing.mode import SharingMode
from gputally.sharing.modes import mig
from gputally.sharing.node_context import NodeContext
from gputally.vendors.nvidia import find_mig_profile, mig_slices_per_card

MODE = SharingMode(name="dra", compute_mode="whole_card", spelling="DRA", exclusive=True)

# A MIG device is named gpu-<minor>-mig-<profile>-<profile id>-<start>, or by older drivers
# gpu-<minor>-mig-<profile id>-<start>-<size>. A profile can hold dashes of its own: 1g.10gb+me
# is written 1g10gb-me.
_MIG_DEVICE_NAME = re.compile(
    r"gpu-\d+-mig-(?:\d+g[\w-]+-\d+-(?P<new>[0-9]{1,2})|\d+-(?P<old>[0-9]{1,2})-\d+)"
)


class Grant(Struct, frozen=True, order=True):
    """One device of one claim, given to one container."""

    holder: Holder
    claim: str
    ref: DeviceRef


def grants(pod: Pod, context: NodeContext) -> Iterator[Grant]:
    used_after_init = {
        use.claim
        for container in pod.containers
        if container.role is not Role.INIT
        for use in container.claims
    }
    for container in pod.containers:
        for use in container.claims:
            claim = context.claims.get((pod.namespace, use.claim))
            if claim is None or (container.role is Role.INIT and use.claim in used_after_init):
                continue
            for device in claim.devices:
                if use.request in ("", device.request.partition("/")[0]):
                    holder = Holder(pod.namespace, pod.name, container.name)
                    yield Grant(holder, use.claim, device.ref)


def _is_admin_access(grant: Grant, context: NodeContext) -> bool:
    claim = context.claims.get((grant.holder.namespace, grant.claim))
    return claim is not None and any(
        device.admin_access and device.ref == grant.ref for device in claim.devices
    )


def allocations(all_grants: Iterable[Grant], context: NodeContext) -> list[Allocation]:
    """Holders of one device split it equally. The UUID is empty where the card is unknown."""
    held = sorted({grant for grant in all_grants if not _is_admin_access(grant, context)})
    by_holder = group_by(held, lambda grant: grant.holder)
    by_device = group_by(held, lambda grant: (grant.holder.namespace, grant.claim, grant.ref))
    found = []
    for (namespace, claim, ref), sharers in by_device.items():
        device = context.dra_devices.get(ref)
        # A claim that we cannot read may be a monitor's, which holds nothing and runs nothing.
        claimed = device if (namespace, claim) in context.claims else None
        location = _published_location(claimed, context) if claimed else None
        if location is None:
            # Only a container with one device shows, by where it runs, which that device is.
            holders = [grant.holder for grant in sharers if len(by_holder[grant.holder]) == 1]
            location = _observed_location(holders, device, context)
        for grant in sharers:
            if location:
                allocation = mig.exclusive_allocation(grant.holder, location)
            else:
                allocation = _from_slice_alone(grant, claimed, context)
            found.append(_split(allocation, len(sharers)))
    return found


def _split(device: Allocation, sharers: int) -> Allocation:
    if sharers == 1:
        return replace(device, mode=MODE.name)
    share = device.share / sharers
    return replace(device, mode=MODE.name, share=share, memory_limit_bytes=None, core_limit=None)


def _published_location(device: DraDevice, context: NodeContext) -> DeviceLocation | None:
    if device_id := parse_device_id(device.uuid):
        return locate(device_id, context.cards)
    card = context.cards_by_uuid.get(device.parent_uuid)
    instance = card and _dynamic_instance(device, card)
    return DeviceLocation(card, instance) if card and instance else None


def _dynamic_instance(device: DraDevice, card: Card) -> MigInstance | None:
    name = _MIG_DEVICE_NAME.fullmatch(device.ref.name)
    start = int(name["new"] or name["old"]) if name else -1
    # The start tells instances apart, so NVML's name need not repeat a suffix such as +me.
    size = find_mig_profile(device.profile)
    for instance in card.instances:
        if instance.placement == start and find_mig_profile(instance.profile) == size:
            return instance
    return None


def _observed_location(
    holders: list[Holder], device: DraDevice | None, context: NodeContext
) -> DeviceLocation | None:
    locations = {
        location for holder in holders for location in context.process_locations.get(holder, ())
    }
    if len(locations) != 1:
        return None
    used = locations.pop()
    card = context.cards_by_uuid.get(used.uuid)
    if card is None or (device and card.uuid != (device.parent_uuid or device.uuid)):
        return None
    instance = next((found for found in card.instances if found.id == used.gpu_instance), None)
    return DeviceLocation(card, instance) if instance or card.mig_slices is None else None


def tainted_shares(context: NodeContext) -> dict[str, float]:
    """By card, the share that no new claim gets without a toleration, and that no pod holds."""
    devices = context.dra_devices.values()
    tainted = [device for device in devices if device.taints and untolerated(device.taints, ())]
    claiming = (pod for pod in context.pods if pod.needs.of_claims) if tainted else ()
    grantees = (grant for pod in claiming for grant in grants(pod, context))
    held = {grant.ref for grant in grantees if not _is_admin_access(grant, context)}
    unheld = (device for device in tainted if device.ref not in held)
    by_card = group_by(unheld, lambda device: device.parent_uuid or device.uuid)
    return {
        uuid: min(1.0, sum(_share_of(device, context) for device in on_card))
        for uuid, on_card in by_card.items()
        if uuid
    }


def _share_of(device: DraDevice, context: NodeContext) -> float:
    if profile := find_mig_profile(device.profile):
        return min(1.0, profile.slices / mig_slices_per_card(context.cards, device.product))
    return 1.0


def _from_slice_alone(grant: Grant, device: DraDevice | None, context: NodeContext) -> Allocation:
    """For a device that is on no measured card, and of which at most a ResourceSlice tells."""
    if device is None:
        return Allocation(grant.holder, "", MODE.name, share=1.0)
    share = _share_of(device, context)
    return Allocation(grant.holder, device.parent_uuid or device.uuid, MODE.name, share=share)
