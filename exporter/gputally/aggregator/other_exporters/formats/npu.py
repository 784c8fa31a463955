"""Huawei's npu-exporter, for Ascend chips."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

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
from gputally.config.health_rules import EXPORTER_WARNING
from gputally.config.settings import OtherExporter
from gputally.model.allocations import Holder
from gputally.model.devices import MIB, Card, CardState, Reading, Use
from gputally.model.grouping import group_by
from gputally.model.objects import Node
from gputally.vendors import ascend
from gputally.vendors.label_values import decimal

_OTHER_ACTIVITY, _HEALTH = "other_activity", "health"
_MOST_MEMORY = 2**40  # A failed reading is 4294967295 MB.

_GAUGES = {
    "npu_chip_info_utilization": Gauge(Reading.UTILIZATION, 0.01, 1),
    "npu_chip_info_overall_utilization": Gauge(_OTHER_ACTIVITY, 0.01, 1),
    "npu_chip_info_vector_utilization": Gauge(_OTHER_ACTIVITY, 0.01, 1),
    "npu_chip_info_power": Gauge(Reading.POWER, 1, 10_000),
    "npu_chip_info_temperature": Gauge(Reading.TEMPERATURE, 1, 200),
    "npu_chip_info_health_status": Gauge(_HEALTH, 1, 1),
}
_HBM_GAUGES = {
    "npu_chip_info_hbm_used_memory": Gauge(Reading.MEMORY_USED, MIB, _MOST_MEMORY),
    "npu_chip_info_hbm_total_memory": Gauge(Reading.MEMORY_TOTAL, MIB, _MOST_MEMORY),
}
_DDR_GAUGES = {
    "npu_chip_info_used_memory": Gauge(Reading.MEMORY_USED, MIB, _MOST_MEMORY),
    "npu_chip_info_total_memory": Gauge(Reading.MEMORY_TOTAL, MIB, _MOST_MEMORY),
}
_VNPU_GAUGES = {
    "vnpu_pod_aicore_utilization": Gauge(Reading.UTILIZATION, 0.01, 1),
    "vnpu_pod_used_memory": Gauge(Reading.MEMORY_USED, 2**10, _MOST_MEMORY),
}
# It copies the chip's figure. It is read for its labels, since early releases name pods only here.
_CONTAINER_FAMILY = "container_npu_utilization"
_CHIP_COUNT, _BOARD_COUNT = "machine_npu_nums", "machine_card_nums"
_SEVERAL_PODS = "not_displayed_for_multi_pod"

_MAX_MEMORY_AGE_SECONDS = 180  # Memory is read only every 60 s.
# The driver keeps some GiB of a chip's memory for itself.
_MEMORY_AT_REST_BYTES = 4096 * MIB
_DUO_LABEL = ("infer-card-type", "card-300i-duo")


def _read(series: Sequence[Series], node: Node, now: float) -> ScrapedNode:
    of_chips = (one for one in series if "id" in one.labels)
    by_index = group_by(of_chips, lambda one: index_of(one.labels["id"]))
    die_ids = Counter(_label(own, "vdie_id") for own in by_index.values())
    chips = []
    for index, own in by_index.items():
        die_id = _label(own, "vdie_id")
        uuid = die_id if die_id and die_ids[die_id] == 1 else f"{node.name}-npu-{index}"
        chips.append(_chip(index, uuid, own, node, now))
    counts = {one.family: one.value for one in series if "id" not in one.labels}
    return ScrapedNode(
        cards=_with_board_power_divided(chips, node, counts.get(_BOARD_COUNT)),
        lists_every_card=counts.get(_CHIP_COUNT) == len(chips),
    )


def _label(series: Sequence[Series], name: str) -> str:
    return next(filter(None, (one.labels.get(name) for one in series)), "")


def _chip(index: int, uuid: str, series: Sequence[Series], node: Node, now: float) -> ScrapedCard:
    name = _label(series, "model_name") or _label(series, "name")
    current = without_old_values(series, now)
    readings = readings_of(current, _GAUGES)
    health = readings.pop(_HEALTH, None)
    compute = either_activity(
        readings.get(Reading.UTILIZATION), readings.pop(_OTHER_ACTIVITY, None)
    )
    if compute is not None:
        readings[Reading.UTILIZATION] = compute
    # A 910A has both kinds of memory, and models run in its HBM.
    has_hbm = "910" in name or any(one.value > 0 for one in series if one.family in _HBM_GAUGES)
    memory = readings_of(
        without_old_values(series, now, _MAX_MEMORY_AGE_SECONDS),
        _HBM_GAUGES if has_hbm else _DDR_GAUGES,
    )
    if memory.get(Reading.MEMORY_TOTAL) != 0:
        readings |= memory
    whole = ScrapedDevice(
        use=Use(whole_bytes(readings.get(Reading.MEMORY_USED)), compute),
        memory_at_rest_bytes=_MEMORY_AT_REST_BYTES,
        labelled=_holders(series),
        labelled_by_runtime=True,
    )
    vnpus = group_by(
        (one for one in series if one.family in _VNPU_GAUGES),
        lambda one: one.labels.get("v_dev_id", ""),
    )
    # A vNPU's timestamps prove nothing, so its figures count only while its chip's do.
    devices = _vnpus(vnpus, node, name, chip_is_read=compute is not None) if vnpus else (whole,)
    stamps = (one.timestamp for one in current if one.family == "npu_chip_info_utilization")
    state = CardState.UP if readings or health is not None else CardState.UNKNOWN
    bus_id = _label(series, "pcie_bus_info")
    return ScrapedCard(
        card=Card(index, uuid, state, name, pci_bus_id=bus_id, readings=readings),
        devices=devices,
        sample_marker=max(filter(None, stamps), default=None),
        alarms=None if health is None else frozenset(() if health else (EXPORTER_WARNING,)),
    )


def _holders(series: Sequence[Series]) -> frozenset[Holder]:
    names = ("namespace", "pod_name", "container_name")
    holders = {Holder(*(one.labels.get(name, "") for name in names)) for one in series}
    return frozenset(holder for holder in holders if holder.pod not in ("", _SEVERAL_PODS))


def _vnpus(
    by_id: Mapping[str, Sequence[Series]], node: Node, model: str, chip_is_read: bool
) -> tuple[ScrapedDevice, ...]:
    chip_cores = ascend.VENDOR.ai_cores(node) or (8 if "310P" in model else None)
    devices = []
    for vnpu_id, series in by_id.items():
        cores = decimal(_label(series, "aicore_count"))
        if vnpu_id and cores and chip_cores:
            readings = readings_of(series, _VNPU_GAUGES) if chip_is_read else {}
            used = whole_bytes(readings.get(Reading.MEMORY_USED))
            use = Use(used, readings.get(Reading.UTILIZATION))
            share, holders = cores / chip_cores, _holders(series)
            devices.append(
                ScrapedDevice(vnpu_id, share, use, labelled=holders, labelled_by_runtime=True)
            )
    return tuple(devices)


def _with_board_power_divided(
    chips: Sequence[ScrapedCard], node: Node, boards: float | None
) -> list[ScrapedCard]:
    """A 310P reports its board's power, and an Atlas 300I Duo has two chips on one board."""
    on_bus = Counter(chip.card.pci_bus_id for chip in chips)
    all_duos = _DUO_LABEL in node.labels.items() or boards == len(chips) / 2
    divided = []
    for chip in chips:
        card, watts = chip.card, chip.card.readings.get(Reading.POWER)
        is_duo = all_duos or (card.pci_bus_id and on_bus[card.pci_bus_id] == 2)
        if watts and is_duo and "310P" in card.name:
            card = replace(card, readings={**card.readings, Reading.POWER: watts / 2})
        divided.append(replace(chip, card=card))
    return divided


FORMAT = ExporterFormat(
    name="npu-exporter",
    card_resource=ascend.VENDOR.card_resource,
    metric_name=re.compile(r"((?:npu_chip_info|vnpu_pod|container_npu)_\w+|machine_\w+_nums)"),
    families=frozenset((*_GAUGES, *_HBM_GAUGES, *_DDR_GAUGES, *_VNPU_GAUGES, _CONTAINER_FAMILY)),
    node_families=frozenset((_CHIP_COUNT, _BOARD_COUNT)),
    labels=frozenset(
        (
            *("id", "vdie_id", "model_name", "name", "pcie_bus_info", "v_dev_id", "aicore_count"),
            *("namespace", "pod_name", "container_name"),
        )
    ),
    read=_read,
    usually_found_by=(
        OtherExporter(services="kubernetes.io/service-name=npu-exporter"),
        OtherExporter(pods="app=npu-exporter", port=8082),
    ),
    usual_namespaces=("npu-exporter",),
    usual_obstacle=(
        "npu-exporter ships with a NetworkPolicy that admits only pods labelled app=prometheus:"
        " add a policy in its namespace that admits the aggregator."
    ),
)
