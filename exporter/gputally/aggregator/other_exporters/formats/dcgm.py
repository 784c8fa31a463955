"""NVIDIA's dcgm-exporter, with its default names through 4.8.2 and those that replaced them."""

import math
import re
from collections.abc import Mapping, Sequence

from gputally.aggregator.other_exporters.exporter_format import (
    ExporterFormat,
    Gauge,
    ScrapedCard,
    ScrapedDevice,
    ScrapedNode,
    Series,
    either_activity,
    index_of,
    readings_of,
    whole_bytes,
    without_old_values,
)
from gputally.config.health_rules import EXPORTER_FAILURE, EXPORTER_WARNING
from gputally.config.settings import OtherExporter
from gputally.model.allocations import Holder
from gputally.model.devices import MIB, Card, CardState, MigInstance, Reading, Use
from gputally.model.grouping import group_by
from gputally.model.maybe import total
from gputally.model.objects import Key, Node
from gputally.vendors import nvidia

_MEMORY_FREE = "memory_free"

# Under MIG these are an instance's own.
_DEVICE_GAUGES = {
    "DEV_GPU_UTIL": Gauge(Reading.UTILIZATION, 0.01, 1),
    "DEV_GPU_UTIL_RATIO": Gauge(Reading.UTILIZATION, 1, 1),
    "DEV_ENC_UTIL": Gauge(Reading.ENCODER_UTILIZATION, 0.01, 1),
    "DEV_ENC_UTIL_RATIO": Gauge(Reading.ENCODER_UTILIZATION, 1, 1),
    "DEV_DEC_UTIL": Gauge(Reading.DECODER_UTILIZATION, 0.01, 1),
    "DEV_DEC_UTIL_RATIO": Gauge(Reading.DECODER_UTILIZATION, 1, 1),
    "PROF_GR_ENGINE_ACTIVE": Gauge(Reading.GRAPHICS_ENGINE_ACTIVE, 1, 1),
    "PROF_GR_ENGINE_UTIL_RATIO": Gauge(Reading.GRAPHICS_ENGINE_ACTIVE, 1, 1),
    "PROF_PIPE_TENSOR_ACTIVE": Gauge(Reading.TENSOR_ACTIVE, 1, 1),
    "DEV_FB_USED": Gauge(Reading.MEMORY_USED, MIB),
    "DEV_FB_USED_BYTES": Gauge(Reading.MEMORY_USED),
    "DEV_FB_FREE": Gauge(_MEMORY_FREE, MIB),
    "DEV_FB_FREE_BYTES": Gauge(_MEMORY_FREE),
    "DEV_FB_RESERVED": Gauge(Reading.MEMORY_RESERVED, MIB),
    "DEV_FB_RESERVED_BYTES": Gauge(Reading.MEMORY_RESERVED),
    "DEV_FB_TOTAL": Gauge(Reading.MEMORY_TOTAL, MIB),
    "DEV_FB_CAPACITY_BYTES": Gauge(Reading.MEMORY_TOTAL),
}
# Under MIG every instance repeats these.
_CARD_GAUGES = {
    "DEV_POWER_USAGE": Gauge(Reading.POWER, 1, 10_000),
    "DEV_BOARD_POWER_WATTS": Gauge(Reading.POWER, 1, 10_000),
    "DEV_TOTAL_ENERGY_CONSUMPTION": Gauge(Reading.ENERGY, 0.001),
    "DEV_GPU_ENERGY_JOULES_TOTAL": Gauge(Reading.ENERGY),
    "DEV_GPU_TEMP": Gauge(Reading.TEMPERATURE, 1, 200),
    "DEV_GPU_TEMP_CELSIUS": Gauge(Reading.TEMPERATURE, 1, 200),
    "DEV_ROW_REMAP_FAILURE": Gauge(Reading.ROW_REMAP_FAILED, 1, 1),
    "DEV_ROW_REMAP_FAILED": Gauge(Reading.ROW_REMAP_FAILED, 1, 1),
    # These two are not in the default list.
    "DEV_ROW_REMAP_PENDING": Gauge(Reading.ROW_REMAP_PENDING, 1, 1),
    "DEV_ECC_DBE_VOL_TOTAL": Gauge(Reading.ECC_UNCORRECTED),
}
_XID_FAMILIES = ("DEV_XID_ERRORS", "DEV_XID_ERROR")
_MAX_XID = 999
_HEALTH_FAMILY = "GPU_HEALTH_STATUS"
_ALARMS = {0: (), 10: (EXPORTER_WARNING,), 20: (EXPORTER_FAILURE,)}

# DCGM's ways of writing "no value" in a 32-bit integer, a float and a 64-bit integer.
_BLANKS = ((2**31 - 16, 2**31 - 1), (2**47, 2**47 + 16), (2**63 - 1024, 2**64))

# An empty card holds up to about 20 MiB, and an empty MIG instance 36 MiB for each slice.
_EMPTY_BYTES, _EMPTY_BYTES_PER_SLICE = 64 * MIB, 40 * MIB
# Profiling series can stick at exactly 0. A card that draws this much may then be working.
_WORKING_WATTS = 150


def _read(series: Sequence[Series], node: Node, now: float) -> ScrapedNode:
    # Series of NVLinks, NVSwitches and CPUs have no UUID.
    of_cards = [
        one for one in without_old_values(series, now) if "gpu" in one.labels and _uuid(one.labels)
    ]
    by_uuid = group_by(of_cards, lambda one: _uuid(one.labels))
    cards = [_card(uuid, own) for uuid, own in by_uuid.items()]
    versions = (one.labels.get("DCGM_FI_DRIVER_VERSION", "") for one in of_cards)
    return ScrapedNode(cards, next(filter(None, versions), ""))


def _uuid(labels: Mapping[str, str]) -> str:
    return labels.get("UUID") or labels.get("uuid", "")


def _holder(labels: Mapping[str, str]) -> Holder | None:
    """The longer names are those of `--use-old-namespace`."""
    if labels.get("pod_name") and labels.get("pod_namespace"):
        return Holder(labels["pod_namespace"], labels["pod_name"], labels.get("container_name", ""))
    if labels.get("pod"):
        return Holder(labels.get("namespace", ""), labels["pod"], labels.get("container", ""))
    return None


def _is_blank(value: float) -> bool:
    if value < _BLANKS[0][0]:
        return False
    return math.isnan(value) or any(low <= value <= high for low, high in _BLANKS)


def _card(uuid: str, every: Sequence[Series]) -> ScrapedCard:
    labels = every[0].labels
    name = labels.get("modelName", "")
    series = [one for one in every if not _is_blank(one.value)]
    readings = readings_of(series, _CARD_GAUGES)
    by_instance = group_by(series, lambda one: one.labels.get("GPU_I_ID", ""))
    profiles = {
        one.labels.get("GPU_I_ID", ""): one.labels.get("GPU_I_PROFILE", "") for one in every
    }
    profiles.pop("", None)
    doubt_zero = readings.get(Reading.POWER, 0) >= _WORKING_WATTS and not any(
        one.value for one in series if one.family.startswith("PROF_")
    )
    card_slices = nvidia.mig_slices_per_card((), name)
    instances, devices = [], []
    for instance_id, profile in profiles.items():
        own, by_pod = _device_readings(by_instance.get(instance_id, ()), doubt_zero)
        if size := nvidia.find_mig_profile(profile.rpartition("c.")[2]):
            slices = min(size.slices, card_slices)
            instances.append(MigInstance(index_of(instance_id), profile, slices, (), readings=own))
            at_rest = max(_EMPTY_BYTES, slices * _EMPTY_BYTES_PER_SLICE)
            share = slices / card_slices
            holders = _holders([one for one in every if one.labels.get("GPU_I_ID") == instance_id])
            devices.append(ScrapedDevice(instance_id, share, _use(own), at_rest, holders, by_pod))
    if profiles:
        used = total(instance.readings.get(Reading.MEMORY_USED) for instance in instances)
        if instances and used is not None:
            readings[Reading.MEMORY_USED] = used
    else:
        own, by_pod = _device_readings(series, doubt_zero)
        use = _use(own)
        readings |= own
        if use.compute is not None:
            readings[Reading.UTILIZATION] = use.compute
        devices.append(ScrapedDevice("", 1.0, use, _EMPTY_BYTES, _holders(every), by_pod))
    card = Card(
        index=index_of(labels["gpu"]),
        uuid=uuid,
        state=CardState.UP if series else CardState.UNKNOWN,
        name=name,
        pci_bus_id=labels.get("pci_bus_id", ""),
        readings=readings,
        # An instance of an unknown size leaves the layout unknown.
        missing={"mig_instances": "no_data"} if len(instances) < len(profiles) else {},
        mig_slices=card_slices if profiles else None,
        instances=tuple(instances),
    )
    xids = [one.value for one in series if one.family in _XID_FAMILIES]
    statuses = [one.value for one in series if one.family == _HEALTH_FAMILY]
    alarms = [_ALARMS[int(status)] for status in statuses if status in _ALARMS]
    return ScrapedCard(
        card=card,
        devices=tuple(devices),
        sample_marker=readings.get(Reading.ENERGY) or None,
        last_xid=max((int(xid) for xid in xids if 0 <= xid <= _MAX_XID), default=None),
        alarms=frozenset().union(*alarms) if alarms else None,
    )


def _holders(series: Sequence[Series]) -> frozenset[Holder]:
    distinct = {id(one.labels): one.labels for one in series}
    return frozenset(filter(None, map(_holder, distinct.values())))


def _device_readings(
    series: Sequence[Series], doubt_zero: bool
) -> tuple[dict[str, float], dict[Key, Use]]:
    """A series with a pod is that pod's own only beside one of its family that has no pod."""
    podless = {one.family for one in series if not _names_a_pod(one)}
    of_pods = [one for one in series if one.family in podless and _names_a_pod(one)]
    of_device = (one for one in series if not (one.family in podless and _names_a_pod(one)))
    readings = readings_of(of_device, _DEVICE_GAUGES)
    by_pod = _use_by_pod(of_pods, readings)
    if doubt_zero:
        readings.pop(Reading.GRAPHICS_ENGINE_ACTIVE, None)
    free = readings.pop(_MEMORY_FREE, None)
    if free is not None and Reading.MEMORY_USED in readings:
        taken = readings[Reading.MEMORY_USED] + readings.get(Reading.MEMORY_RESERVED, 0)
        readings.setdefault(Reading.MEMORY_TOTAL, free + taken)
    return readings, by_pod


def _use_by_pod(of_pods: Sequence[Series], of_device: Mapping[str, float]) -> dict[Key, Use]:
    """Figures that two pods both have in common with the device are copies, and not sums."""
    by_pod = {
        holder.pod_key: readings_of(own, _DEVICE_GAUGES)
        for holder, own in group_by(of_pods, lambda one: _holder(one.labels)).items()
        if holder
    }
    if sum(own.items() <= of_device.items() for own in by_pod.values()) > 1:
        return {}
    return {pod: _use(own) for pod, own in by_pod.items()}


def _names_a_pod(series: Series) -> bool:
    return bool(series.labels.get("pod") or series.labels.get("pod_name"))


def _use(readings: Mapping[str, float]) -> Use:
    engine = readings.get(Reading.GRAPHICS_ENGINE_ACTIVE)
    # The first is one short sample, and the second an average. An unused instance reads 0.00004.
    compute = either_activity(readings.get(Reading.UTILIZATION), engine and round(engine, 3))
    return Use(
        memory_bytes=whole_bytes(readings.get(Reading.MEMORY_USED)),
        compute=compute,
        encoder=readings.get(Reading.ENCODER_UTILIZATION),
        decoder=readings.get(Reading.DECODER_UTILIZATION),
    )


FORMAT = ExporterFormat(
    name="dcgm-exporter",
    card_resource=nvidia.GPU,
    metric_name=re.compile(r"DCGM_(?:FI|EXP)_(\w+)"),
    families=frozenset((*_DEVICE_GAUGES, *_CARD_GAUGES, *_XID_FAMILIES, _HEALTH_FAMILY)),
    labels=frozenset(
        (
            *("gpu", "UUID", "uuid", "modelName", "pci_bus_id", "DCGM_FI_DRIVER_VERSION"),
            *("GPU_I_ID", "GPU_I_PROFILE"),
            *("namespace", "pod", "container", "pod_namespace", "pod_name", "container_name"),
        )
    ),
    read=_read,
    usually_found_by=(
        OtherExporter(services="kubernetes.io/service-name=nvidia-dcgm-exporter"),
        OtherExporter(services="app.kubernetes.io/name=dcgm-exporter"),
        OtherExporter(pods="app=nvidia-dcgm-exporter", port=9400),
        OtherExporter(pods="app.kubernetes.io/name=dcgm-exporter", port=9400),
    ),
    usual_namespaces=("gpu-operator", "nvidia-gpu-operator"),
    usual_obstacle="dcgm-exporter must serve plain HTTP, on a port that no NetworkPolicy closes.",
)
