"""AMD's device-metrics-exporter. Its metrics' names can take any prefix."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from gputally.aggregator.other_exporters.exporter_format import (
    ExporterFormat,
    Gauge,
    ScrapedCard,
    ScrapedDevice,
    ScrapedNode,
    ScrapeError,
    Series,
    index_of,
    readings_of,
    whole_bytes,
    without_old_values,
)
from gputally.config.health_rules import EXPORTER_FAILURE
from gputally.config.settings import OtherExporter
from gputally.model.allocations import Holder
from gputally.model.devices import MIB, Card, CardState, Reading, Use
from gputally.model.grouping import group_by
from gputally.model.objects import Node
from gputally.vendors import amd

# Only a card's first partition has these. The others leave them out, or give 0.
_CARD_GAUGES = {
    "gfx_activity": Gauge(Reading.UTILIZATION, 0.01, 1),
    "power_usage": Gauge(Reading.POWER, 1, 10_000),
    "package_power": Gauge(Reading.POWER, 1, 10_000),
    "average_package_power": Gauge(Reading.POWER, 1, 10_000),
    "energy_consumed": Gauge(Reading.ENERGY, 1e-6),
    "junction_temperature": Gauge(Reading.TEMPERATURE, 1, 200),
    "edge_temperature": Gauge(Reading.TEMPERATURE, 1, 200),
    "ecc_uncorrect_total": Gauge(Reading.ECC_UNCORRECTED),
}
# Whether a partition gives its own memory or its card's is not documented, so it is not read.
_WHOLE_CARD_GAUGES = {
    "used_vram": Gauge(Reading.MEMORY_USED, MIB),
    "total_vram": Gauge(Reading.MEMORY_TOTAL, MIB),
}
_DIE_ACTIVITY, _HEALTH = "gfx_busy_instantaneous", "health"
# The driver's ways of saying "not supported", which older releases of the exporter pass on.
_BLANKS = frozenset(map(float, (2**16 - 1, 2**31 - 1, 2**32 - 1, 2**64 - 1)))

_PARTITIONS = {"dpx": 2, "tpx": 3, "qpx": 4}
_DIE_COUNTS = (4, 6, 8)  # CPX makes a partition of each die.
_MEMORY_AT_REST_BYTES = 512 * MIB

_Partition = Sequence[Series]  # all that has one `gpu_id`


def _read(series: Sequence[Series], node: Node, now: float) -> ScrapedNode:
    if any("GPU_UUID" in one.labels or "SERIAL_NUMBER" in one.labels for one in series):
        raise ScrapeError(
            "it is an early build of AMD's device-metrics-exporter, with obsolete names such as"
            " gpu_usage and GPU_UUID that gputally does not read"
        )
    of_cards = [one for one in without_old_values(series, now) if "gpu_id" in one.labels]
    if not any(map(_is_amds, of_cards)) and any(one.labels for one in series):
        raise ScrapeError("its series are not those of any exporter that gputally reads")
    by_id = group_by(of_cards, lambda one: index_of(one.labels["gpu_id"]))
    cards = _by_card([by_id[gpu_id] for gpu_id in sorted(by_id)])
    serials = Counter(_label(partitions[0], "serial_number") for partitions in cards)
    partitioned = any(_partition_count(partitions) > 1 for partitions in cards)
    scraped = []
    for position, partitions in enumerate(cards):
        first = partitions[0]
        index = position if partitioned else index_of(_label(first, "gpu_id"))
        serial = _label(first, "serial_number")
        # A virtual function can have no serial number, and a UUID of zeros.
        uuid = serial if serial and serials[serial] == 1 else f"{node.name}-gpu-{index}"
        scraped.append(_card(index, uuid, partitions, node))
    return ScrapedNode(scraped, _label(series, "driver_version"))


def _is_amds(series: Series) -> bool:
    """Other exporters have `gpu_id` and `gpu_power_usage` too."""
    labels = ("serial_number", "card_model", "gpu_partition_id")
    return series.family.startswith("gfx_") or any(name in series.labels for name in labels)


def _label(series: Sequence[Series], name: str) -> str:
    return series[0].labels.get(name, "") if series else ""


def _by_card(partitions: Sequence[_Partition]) -> list[list[_Partition]]:
    """A card's partitions have its serial number or, without one, follow its partition 0."""
    cards: list[list[_Partition]] = []
    by_serial: dict[str, list[_Partition]] = {}
    for partition in partitions:
        serial = _label(partition, "serial_number")
        if _label(partition, "gpu_partition_id") in ("", "0", "NA") or serial not in by_serial:
            cards.append([])
            by_serial[serial] = cards[-1]
        by_serial[serial].append(partition)
    return cards


def _partition_count(partitions: Sequence[_Partition]) -> int:
    """Some nodes list only each card's first partition."""
    kind = _label(partitions[0], "gpu_compute_partition_type").lower()
    if kind == "cpx":
        return len(partitions) if len(partitions) in _DIE_COUNTS else max(_DIE_COUNTS)
    return _PARTITIONS.get(kind, len(partitions))


def _card(index: int, uuid: str, partitions: Sequence[_Partition], node: Node) -> ScrapedCard:
    first, count = partitions[0], _partition_count(partitions)
    gauges = _CARD_GAUGES if count > 1 else _CARD_GAUGES | _WHOLE_CARD_GAUGES
    has_sensors = _label(first, "gpu_partition_id") in ("", "0", "NA")
    readings = readings_of((s for s in first if has_sensors and s.value not in _BLANKS), gauges)
    if count == 1:
        compute = readings.get(Reading.UTILIZATION, _activity(first))
        use = Use(whole_bytes(readings.get(Reading.MEMORY_USED)), compute)
        devices = [ScrapedDevice("", 1.0, use, _MEMORY_AT_REST_BYTES, _holders(first))]
    else:
        devices = [
            ScrapedDevice(
                _label(own, "gpu_id"), 1 / count, Use(compute=_activity(own)), 0, _holders(own)
            )
            for own in partitions
        ]
    activities = [device.use.compute for device in devices if device.use.compute is not None]
    if len(activities) == count:  # Before v1.3.1, gfx_activity was not the whole card's.
        readings[Reading.UTILIZATION] = fmean(activities)
    health = [
        s.value for own in partitions for s in own if s.family == _HEALTH and s.value in (0, 1)
    ]
    card = Card(
        index=index,
        uuid=uuid,
        state=CardState.UP if readings or health else CardState.UNKNOWN,
        # `card_model` is a part number. The labels' name keeps the model that pools already have.
        name="" if amd.VENDOR.product(node) != amd.VENDOR.model else _label(first, "card_series"),
        readings=readings,
        serial_number=_label(first, "serial_number"),
        board_part_number=_label(first, "card_model"),
    )
    return ScrapedCard(
        card=card,
        devices=tuple(devices),
        sample_marker=readings.get(Reading.ENERGY) or None,
        alarms=frozenset(() if all(health) else (EXPORTER_FAILURE,)) if health else None,
    )


def _activity(partition: _Partition) -> float | None:
    dies = [one.value for one in partition if one.family == _DIE_ACTIVITY and 0 <= one.value <= 100]
    return fmean(dies) / 100 if dies else None


def _holders(partition: _Partition) -> frozenset[Holder]:
    names = ("namespace", "pod", "container")
    holders = {Holder(*(one.labels.get(name, "") for name in names)) for one in partition}
    return frozenset(holder for holder in holders if holder.pod)


FORMAT = ExporterFormat(
    name="device-metrics-exporter",
    card_resource=amd.GPU,
    metric_name=re.compile(r"(?!gputally_)\w*gpu_(\w+)"),
    families=frozenset((*_CARD_GAUGES, *_WHOLE_CARD_GAUGES, _DIE_ACTIVITY, _HEALTH)),
    labels=frozenset(
        (
            *("gpu_id", "serial_number", "card_model", "card_series", "driver_version"),
            *("gpu_partition_id", "gpu_compute_partition_type", "namespace", "pod", "container"),
            *("GPU_UUID", "SERIAL_NUMBER"),
        )
    ),
    read=_read,
    usually_found_by=(
        OtherExporter(services="kubernetes.io/service-name=default-metrics-exporter"),
        OtherExporter(pods="app.kubernetes.io/name=metrics-exporter", port=5000),
    ),
    usual_namespaces=("kube-amd-gpu",),
    usual_obstacle=(
        "AMD's operator can put its exporter behind kube-rbac-proxy, to which gputally sends no"
        " token: switch that off in the DeviceConfig."
    ),
)
