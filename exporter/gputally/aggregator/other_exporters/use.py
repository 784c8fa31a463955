"""A holder's use, where it follows from figures that describe a whole device."""

from collections.abc import Sequence
from enum import StrEnum, auto

from gputally.aggregator.other_exporters.exporter_format import BUSY, ScrapedDevice
from gputally.model.allocations import Allocation
from gputally.model.amounts import ROUNDING_ERROR
from gputally.model.devices import MIB, Use
from gputally.model.maybe import times
from gputally.node.measuring import Measured

_SMALLEST_CONTEXT_BYTES = 64 * MIB
# A card and its processes are sampled over different windows.
_SAMPLING_TOLERANCE = 0.2


class ScrapeGap(StrEnum):
    """Says why a holder's compute use does not follow from a scrape."""

    CARD_NOT_READ = auto()
    FROZEN_READINGS = auto()
    NO_ACTIVITY_READING = auto()
    SHARED_CARD = auto()


def use_of(
    allocation: Allocation,
    device: ScrapedDevice,
    on_device: Sequence[Allocation],
    others_unplaced: bool,
) -> Measured:
    """`others_unplaced` says that another pod of the node holds a device that is not known."""
    use, pod = device.use, allocation.holder.pod_key
    if use.compute is None:
        return Measured(unmeasured=ScrapeGap.NO_ACTIVITY_READING)
    fills_it = allocation.share >= device.share - ROUNDING_ERROR
    if len(on_device) == 1 and (fills_it or not others_unplaced):
        compute = use.compute * device.share
        return Measured(Use(_own_memory(device), compute, None, use.encoder, use.decoder))
    # A pod's figure covers all its containers, so it can be charged only to a pod with one.
    containers = sum(other.holder.pod_key == pod for other in on_device)
    own = device.use_by_pod.get(pod, Use()) if containers == 1 else Use()
    video = bool(use.encoder or use.decoder)
    if own.compute or (own.compute == 0 and _pods_explain_activity(device) and not video):
        return Measured(Use(own.memory_bytes, times(own.compute, device.share)))
    if use.compute == 0 and not video:
        return Measured(Use(own.memory_bytes or None, 0.0))  # No part of nothing can be more.
    return Measured(Use(own.memory_bytes or None), ScrapeGap.SHARED_CARD)


def _own_memory(device: ScrapedDevice) -> int | None:
    used = device.use.memory_bytes
    if used is None or used > device.memory_at_rest_bytes:
        return used
    return 0 if used <= _SMALLEST_CONTEXT_BYTES else None


def _pods_explain_activity(device: ScrapedDevice) -> bool:
    """A pod whose processes the exporter failed to match also reads 0."""
    activity = device.use.compute or 0
    unexplained = activity - sum(use.compute or 0 for use in device.use_by_pod.values())
    return unexplained < max(BUSY, activity * _SAMPLING_TOLERANCE)
