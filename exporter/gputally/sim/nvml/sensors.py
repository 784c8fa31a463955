"""The exported functions that read one card. Each takes a Device in place of the handle."""

import ctypes
import time
from collections.abc import Callable
from typing import Any

import pynvml as nvml

from gputally.model.devices import MIB
from gputally.sim.nvml.device import Device, NvmlCallError, RisingCounters
from gputally.sim.nvml.pointers import fill, number, target, write, write_text

Function = Callable[..., None]

_counters = RisingCounters()

_SAMPLES_PER_SECOND = 6
_SAMPLES_KEPT = 100
_PCIE_SAMPLE_SECONDS = 0.02
_MEMORY_V2 = 0x02000028

# Each field ID has a fixture value and a factor. Only the margins are signed.
_FIELDS: dict[int, tuple[str, float]] = {
    3: ("ecc_corrected", 1),
    4: ("ecc_uncorrected", 1),
    5: ("ecc_lifetime_corrected", 1),
    6: ("ecc_lifetime_uncorrected", 1),
    29: ("retired_single_bit", 1),
    30: ("retired_double_bit", 1),
    31: ("retirement_pending", 1),
    38: ("nvlink_flit_crc_errors", 1),
    45: ("nvlink_data_crc_errors", 1),
    74: ("throttled_power_seconds", 1e9),
    75: ("throttled_thermal_seconds", 1e9),
    76: ("throttled_sync_boost_seconds", 1e9),
    82: ("memory_temperature", 1),
    90: ("nvlink_speed_mbps", 1),
    91: ("nvlinks", 1),
    94: ("pcie_replays", 1),
    193: ("shutdown_margin", 1),
    194: ("slowdown_margin", 1),
    230: ("recovery_action", 1),
    269: ("throttled_sw_thermal_seconds", 1e9),
    270: ("throttled_hw_thermal_seconds", 1e9),
    271: ("throttled_power_brake_seconds", 1e9),
}
_LINK_STATE_FIELD, _MEAN_POWER_FIELD, _POWER_LIMIT_FIELD, _ENERGY_FIELD = 165, 185, 190, 83
_REMAPPED_ROWS = ("remapped_correctable", "remapped_uncorrectable", "remap_pending", "remap_failed")
_FIELDS |= {142 + position: (name, 1) for position, name in enumerate(_REMAPPED_ROWS)}
_FIELDS |= {
    _MEAN_POWER_FIELD: ("power_watts", 1000),
    _POWER_LIMIT_FIELD: ("power_limit_watts", 1000),
}
# A fixture that breaks one of these functions breaks the field that has the same source.
_FUNCTION_OF_FIELD = {
    _LINK_STATE_FIELD: "nvmlDeviceGetNvLinkState",
    _MEAN_POWER_FIELD: "nvmlDeviceGetPowerUsage",
    _POWER_LIMIT_FIELD: "nvmlDeviceGetEnforcedPowerLimit",
    _ENERGY_FIELD: "nvmlDeviceGetTotalEnergyConsumption",
} | dict.fromkeys(range(142, 146), "nvmlDeviceGetRemappedRows")
_SWITCH_LINKS_FIELD, _REQUESTED_POWER_LIMIT_FIELD = 147, 192
# In the first R580 drivers these three ids are power smoothing settings.
_RENUMBERED_FIELDS, _RENUMBERED_IN = range(269, 272), (580, 82)
_POWER_SMOOTHING_SETTING = 90
_TRAFFIC_FIELDS = {138: "nvlink_transmit_kib_per_second", 139: "nvlink_receive_kib_per_second"}
_LINK_FIELDS = {
    161: "nvlink_replays",
    162: "nvlink_recoveries",
    163: "nvlink_crc_errors",
    215: "nvlink5_recoveries",
} | dict.fromkeys((206, 207, 208, 211), "nvlink5_errors")


def _reading(name: str, factor: float = 1) -> Function:
    return lambda device, out: write(out, device.integer(name, factor))


def _reading_by_index(*names: str) -> Function:
    return lambda device, which, out: write(out, device.integer(names[number(which)]))


def _codec(name: str) -> Function:
    def read(device: Device, out: Any, period: Any) -> None:
        write(out, device.integer(name))
        write(period, 167_000)

    return read


def _name(device: Device, buffer: Any, _size: Any) -> None:
    suffix = f" MIG {device.partition.name}" if device.partition else ""
    write_text(buffer, device.card.name + suffix)


def _memory_mib(device: Device) -> tuple[int, int, int]:
    if partition := device.partition:
        total = device.card.profile.mig[partition.profile].memory_mib
        return total, 0, device.used_mib(partition.instance)
    names = ("memory_total_mib", "memory_reserved_mib", "memory_used_mib")
    total, reserved, used = map(device.integer, names)
    return total, reserved, used


def _memory_v2(device: Device, out: Any) -> None:
    if target(out).version != _MEMORY_V2:
        raise NvmlCallError(nvml.NVML_ERROR_ARGUMENT_VERSION_MISMATCH)
    total, reserved, used = (mib * MIB for mib in _memory_mib(device))
    fill(out, total=total, reserved=reserved, used=used, free=max(0, total - reserved - used))


def _memory_v1(device: Device, out: Any) -> None:
    """From R510 on, this `used` includes the reservation."""
    total, reserved, used = (mib * MIB for mib in _memory_mib(device))
    used += reserved if driver_branch(device) >= 510 else 0
    fill(out, total=total, used=used, free=max(0, total - used))


def driver_branch(device: Device) -> int:
    return _release(device)[0]


def _release(device: Device) -> tuple[int, ...]:
    parts = device.machine.spec.driver.version.split(".")
    return tuple(int(part) for part in parts if part.isdigit())


def _board_part_number(device: Device, buffer: Any, _size: Any) -> None:
    if not device.card.profile.board_part_number:
        raise NvmlCallError
    write_text(buffer, device.card.profile.board_part_number)


def _serial_number(device: Device, buffer: Any, _size: Any) -> None:
    if not device.card.serial_number:
        raise NvmlCallError
    write_text(buffer, device.card.serial_number)


def _bar1(device: Device, out: Any) -> None:
    total, used = device.integer("bar1_total_mib", MIB), device.integer("bar1_used_mib", MIB)
    fill(out, bar1Total=total, bar1Used=used, bar1Free=total - used)


def _samples(device: Device, _kind: Any, since: Any, value_type: Any, count: Any, out: Any) -> None:
    level = device.integer("utilization")
    device.value("utilization_history")
    now = int(time.time() * 1e6)
    given = device.card.spec.utilization_samples
    step = 1000 if given else 10**6 // _SAMPLES_PER_SECOND
    levels = list(given) or [level] * _SAMPLES_KEPT
    if any(process.spec.burst for process in device.processes()):
        levels = [
            device.activity("sm", seconds_ago=position * step / 1e6)
            for position in range(len(levels))
        ]
    history = [(now - position * step, level) for position, level in enumerate(levels)]
    newer = [sample for sample in reversed(history) if sample[0] > number(since)]
    if not newer:
        raise NvmlCallError(nvml.NVML_ERROR_NOT_FOUND)
    write(value_type, nvml.NVML_VALUE_TYPE_UNSIGNED_INT)
    write(count, _SAMPLES_KEPT if out is None else min(len(newer), len(out)))
    for entry, (stamp, value) in zip(out or (), newer, strict=False):
        entry.timeStamp, entry.sampleValue.uiVal = stamp, value


def _field(device: Device, field: int, scope: int) -> tuple[str, int]:
    if code := device.card.spec.errors.get(_FUNCTION_OF_FIELD.get(field, "")):
        raise NvmlCallError(code)
    if field in (_LINK_STATE_FIELD, _MEAN_POWER_FIELD) and not device.has("gpm"):
        raise NvmlCallError  # Here only Hopper and later have these, so that both ways are used.
    if field == _LINK_STATE_FIELD:
        up = _link_is_up(device, scope)
        asleep = device.has("nvlinks_asleep") and scope < device.integer("nvlinks_asleep")
        return "", nvml.NVML_NVLINK_STATE_SLEEP if up and asleep else up
    if field == _ENERGY_FIELD:
        return "", _millijoules(device)
    if field in _TRAFFIC_FIELDS:
        links = 1 if scope == 0xFFFFFFFF else device.integer("nvlinks")
        return "", round(_counters.read(device, _TRAFFIC_FIELDS[field]) / links)
    if field in _LINK_FIELDS:  # All errors are on the first link.
        if scope >= device.integer("nvlinks"):
            raise NvmlCallError(nvml.NVML_ERROR_INVALID_ARGUMENT)
        errors = device.integer(_LINK_FIELDS[field])
        return "", errors if scope == 0 else 0
    if field == _SWITCH_LINKS_FIELD:
        return "", min(device.integer("nvswitch_links"), device.integer("nvlinks_active"))
    if field == _REQUESTED_POWER_LIMIT_FIELD:
        requested = "requested_power_limit_watts"
        return "", device.integer(requested if device.has(requested) else "power_limit_watts", 1000)
    if field in _RENUMBERED_FIELDS and _release(device) < _RENUMBERED_IN:
        if driver_branch(device) < 580:
            raise NvmlCallError
        return "", _POWER_SMOOTHING_SETTING
    if field not in _FIELDS:
        raise NvmlCallError
    name, factor = _FIELDS[field]
    return name, device.integer(name, factor)


def _field_values(device: Device, count: Any, values: Any) -> None:
    for entry in target(values)[: number(count)]:
        try:
            name, value = _field(device, entry.fieldId, entry.scopeId)
        except NvmlCallError as refusal:
            entry.nvmlReturn = refusal.code
            continue
        entry.nvmlReturn = nvml.NVML_SUCCESS
        if name.endswith("margin"):
            entry.valueType, entry.value.siVal = nvml.NVML_VALUE_TYPE_SIGNED_INT, value
        else:
            entry.valueType, entry.value.ullVal = nvml.NVML_VALUE_TYPE_UNSIGNED_LONG_LONG, value


def _pcie_throughput(device: Device, direction: Any, out: Any) -> None:
    time.sleep(_PCIE_SAMPLE_SECONDS)
    names = ("pcie_transmit_kib_per_second", "pcie_receive_kib_per_second")
    write(out, device.integer(names[number(direction)]))


def _link_is_up(device: Device, link: int) -> bool:
    if link >= device.integer("nvlinks"):
        raise NvmlCallError(nvml.NVML_ERROR_INVALID_ARGUMENT)
    return link < device.integer("nvlinks_active")


def _millijoules(device: Device) -> int:
    return round(_counters.read(device, "power_watts") * 1000)


def _remapped_rows(device: Device, *outs: Any) -> None:
    for out, name in zip(outs, _REMAPPED_ROWS, strict=True):
        write(out, device.integer(name))


def _clock_event_reasons(device: Device, out: Any) -> None:
    write(out, device.integer("clock_event_reasons"), ctypes.c_ulonglong)


def _fabric_state(device: Device, out: Any) -> None:
    if device.has("fabric_state"):
        fill(out, state=device.integer("fabric_state"), status=device.integer("fabric_status"))


def _fabric(device: Device, out: Any) -> None:
    third_version = target(out).version == nvml.nvmlGpuFabricInfo_v3
    if third_version and driver_branch(device) < 580:
        raise NvmlCallError(nvml.NVML_ERROR_ARGUMENT_VERSION_MISMATCH)
    _fabric_state(device, out)
    if device.has("fabric_health_mask"):
        fill(out, healthMask=device.integer("fabric_health_mask"))
    if third_version and device.has("fabric_health"):
        fill(out, healthSummary=device.integer("fabric_health"))


FUNCTIONS: dict[str, Function] = {
    "GetUUID": lambda device, buffer, _: write_text(buffer, (device.partition or device.card).uuid),
    "GetName": _name,
    "GetSerial": _serial_number,
    "GetBoardPartNumber": _board_part_number,
    "GetMinorNumber": lambda device, out: write(out, device.card.minor),
    "GetPciInfo_v3": lambda device, out: fill(
        out, bus=device.card.pci_bus, busId=device.card.pci_bus_id
    ),
    "GetNumaNodeId": _reading("numa_node"),
    "GetVirtualizationMode": _reading("virtualization"),
    "GetUtilizationRates": lambda device, out: fill(
        out, gpu=device.integer("utilization"), memory=device.integer("memory_bandwidth")
    ),
    "GetSamples": _samples,
    "GetEncoderUtilization": _codec("encoder"),
    "GetDecoderUtilization": _codec("decoder"),
    "GetMemoryInfo": _memory_v1,
    "GetMemoryInfo_v2": _memory_v2,
    "GetBAR1MemoryInfo": _bar1,
    "GetClockInfo": _reading_by_index(
        "graphics_clock_mhz", "sm_clock_mhz", "memory_clock_mhz", "video_clock_mhz"
    ),
    "GetPerformanceState": _reading("performance_state"),
    "GetFanSpeed": _reading("fan_percent"),
    "GetTemperature": _reading_by_index("temperature"),
    "GetTemperatureV": lambda device, out: fill(out, temperature=device.integer("temperature")),
    "GetMarginTemperature": lambda device, out: fill(
        out, marginTemperature=device.integer("margin")
    ),
    "GetTemperatureThreshold": _reading_by_index(
        "shutdown_temperature", "slowdown_temperature", "memory_max_temperature", "max_temperature"
    ),
    "GetPowerUsage": _reading("power_watts", 1000),
    "GetEnforcedPowerLimit": _reading("power_limit_watts", 1000),
    "GetTotalEnergyConsumption": lambda device, out: write(
        out, _millijoules(device), ctypes.c_ulonglong
    ),
    "GetCurrPcieLinkGeneration": _reading("pcie_generation"),
    "GetMaxPcieLinkGeneration": _reading("pcie_max_generation"),
    "GetCurrPcieLinkWidth": _reading("pcie_lanes"),
    "GetMaxPcieLinkWidth": _reading("pcie_max_lanes"),
    "GetPcieThroughput": _pcie_throughput,
    "GetNvLinkState": lambda device, link, out: write(out, _link_is_up(device, number(link))),
    "GetFieldValues": _field_values,
    "GetCurrentClocksEventReasons": _clock_event_reasons,
    "GetCurrentClocksThrottleReasons": _clock_event_reasons,
    "GetSramEccErrorStatus": lambda device, out: fill(
        out, bThresholdExceeded=device.integer("sram_threshold_exceeded")
    ),
    "GetGpuFabricInfo": _fabric_state,
    "GetGpuFabricInfoV": _fabric,
    "GetRemappedRows": _remapped_rows,
}
