"""Which device each pod holds. The API server gives the amounts, and a scrape only the places."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.aggregator.other_exporters.exporter_format import ScrapedCard, ScrapedDevice
from gputally.analysis.ledger.pod_allocations import node_allocations
from gputally.model.allocations import Allocation, Holder
from gputally.model.amounts import ROUNDING_ERROR
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.sharing.known_modes import SCHEDULER_MODES, mode_named
from gputally.sharing.mode import SchedulerMode
from gputally.sharing.node_context import CardShares, NodeContext
from gputally.sharing.resources import requested_shares

DeviceKey = tuple[str, str]  # the card's UUID, and the device's id
# Where the exporter last named each pod, by its key and UID, and with which container.
Sightings = Mapping[tuple[Key, str], Mapping[DeviceKey, str]]

# A pod there only reserves a card for others, whatever its name, so the card's use is not its own.
_PLACEHOLDER_NAMESPACES = {name for mode in SCHEDULER_MODES for name in mode.placeholder_pods}


class NodeHolders(Struct, frozen=True):
    on_device: Mapping[DeviceKey, Sequence[Allocation]]
    # These are on a known card, but on none of the devices that the exporter lists for it.
    on_card_only: Sequence[Allocation]
    unplaced: Sequence[Holder]  # Some of what they hold may be on any card.
    sightings: Sightings


def find_holders(
    context: NodeContext, cards: Sequence[ScrapedCard], earlier: Sightings
) -> NodeHolders:
    pods = {pod.key: pod for pod in context.pods if pod.may_hold_gpus}
    devices = {(card.card.uuid, device.id): device for card in cards for device in card.devices}
    sightings = _sightings(pods.values(), devices, earlier)
    held = node_allocations(context, pods.values(), defaultdict(list), None)
    on_device: defaultdict[DeviceKey, list[Allocation]] = defaultdict(list)
    on_card_only, unplaced = [], []
    for key, allocations in group_by(held, lambda allocation: allocation.holder.pod_key).items():
        seen = sightings.get((key, pods[key].uid)) or _annotated(pods[key], context, devices)
        cardless = []
        for allocation in allocations:
            if allocation.uuid not in context.cards_by_uuid:
                cardless.append(allocation)
            elif device := _device_on_known_card(allocation, seen, devices):
                on_device[device].append(allocation)
            else:
                on_card_only.append(allocation)
        left = sum(allocation.share for allocation in cardless)
        if device := _device_of_only_slice(cardless, seen, devices):
            on_device[device].append(replace(cardless[0], uuid=device[0]))
            continue
        if cardless and all(map(_kubelet_knows_card, cardless)):
            for device, placed in _place(pods[key], context, seen, devices):
                if placed.share <= left + ROUNDING_ERROR:
                    on_device[device].append(placed)
                    left -= placed.share
        if left > ROUNDING_ERROR:
            unplaced.append(cardless[0].holder)
    return NodeHolders(on_device, on_card_only, unplaced, sightings)


def _sightings(
    pods: Iterable[Pod], devices: Mapping[DeviceKey, ScrapedDevice], earlier: Sightings
) -> Sightings:
    """Pod labels vanish when the exporter cannot ask the kubelet, but a pod keeps its devices."""
    labelled: defaultdict[Key, dict[DeviceKey, str]] = defaultdict(dict)
    for key, device in devices.items():
        for holder in sorted(device.labelled):
            if holder.namespace not in _PLACEHOLDER_NAMESPACES:
                labelled[holder.pod_key][key] = holder.container
    found = {}
    for pod in pods:
        remembered = earlier.get((pod.key, pod.uid), {})
        still_plausible = {
            key: container
            for key, container in remembered.items()
            if key not in devices or not devices[key].labelled
        }
        if seen := labelled.get(pod.key) or still_plausible:
            found[pod.key, pod.uid] = seen
    return found


def _annotated(
    pod: Pod, context: NodeContext, devices: Mapping[DeviceKey, ScrapedDevice]
) -> dict[DeviceKey, str]:
    """An exporter that is set to the wrong container runtime names no pod at all."""
    indexes = context.vendor.annotated_cards(pod)
    named = ((card.uuid, "") for card in context.cards if card.index in indexes)
    return {key: "" for key in named if key in devices and not devices[key].labelled}


def _kubelet_knows_card(allocation: Allocation) -> bool:
    """Under a sharing scheduler, the device ID from which an exporter labels can be any card's."""
    return not allocation.uuid and not isinstance(mode_named(allocation.mode), SchedulerMode)


def _device_on_known_card(
    allocation: Allocation,
    seen: Mapping[DeviceKey, str],
    devices: Mapping[DeviceKey, ScrapedDevice],
) -> DeviceKey | None:
    if (allocation.uuid, "") in devices:
        return allocation.uuid, ""
    partitions = [key for key in seen if key[0] == allocation.uuid and key in devices]
    if len(partitions) == 1 and allocation.share <= devices[partitions[0]].share + ROUNDING_ERROR:
        return partitions[0]
    return None


def _device_of_only_slice(
    cardless: Sequence[Allocation],
    seen: Mapping[DeviceKey, str],
    devices: Mapping[DeviceKey, ScrapedDevice],
) -> DeviceKey | None:
    if len(cardless) != 1 or len(seen) != 1:
        return None
    [key] = seen
    device = devices.get(key)
    if device and device.labelled_by_runtime and cardless[0].share <= device.share + ROUNDING_ERROR:
        return key
    return None


def _place(
    pod: Pod,
    context: NodeContext,
    seen: Mapping[DeviceKey, str],
    devices: Mapping[DeviceKey, ScrapedDevice],
) -> list[tuple[DeviceKey, Allocation]]:
    """A label proves one unit of a resource on that device, and not how many replicas of it."""
    asked = requested_shares(pod, context)
    units_left = [shares.count for _, shares in asked]
    placed = []
    for key in sorted(seen.keys() & devices.keys()):
        device = devices[key]
        fitting = [
            (container == seen[key], shares.share, position)
            for position, (container, shares) in enumerate(asked)
            if units_left[position] >= 1 and _fits(shares, device)
        ]
        if fitting:
            *_, position = max(fitting)
            container, shares = asked[position]
            units_left[position] -= 1
            instances = (int(device.id),) if context.cards_by_uuid[key[0]].mig_slices else ()
            holder = Holder(*pod.key, container)
            allocation = Allocation(
                holder, key[0], shares.mode, shares.share, gpu_instances=instances
            )
            placed.append((key, allocation))
    return placed


def _fits(shares: CardShares, device: ScrapedDevice) -> bool:
    return 0 < shares.share <= device.share + ROUNDING_ERROR
