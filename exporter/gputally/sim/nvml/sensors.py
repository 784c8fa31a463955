"""The exported functions that read one card. Each takes a Device in place of the handle."""

import ctypes
import time
from collections.abc import Callable
from typing import Any

import pynvml as nvml

from gputally.model.devices import MIB
from gputally.sim.machine import digest
from gputally.sim.nvml.hardware import Device, Odometers, RefusalError
from gputally.sim.nvml.pointers import fill, number, target, write, write_text

Function = Callable[..., None]

_odometers = Odometers()

_SAMPLES_PER_SECOND = 6
_SAMPLES_KEPT = 100
_PCIE_SAMPLE_SECONDS = 0.02
_MEMORY_V2 = 0x02000028

# field id: (value, factor); a signed one is marked by its name
_FIELDS = {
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


def _plain(name: str, factor: float = 1) -> Function:
    return lambda device, out: write(out, device.whole(name, factor))


def _chosen(*names: str) -> Function:
    return lambda device, which, out: write(out, device.whole(names[number(which)]))


def _codec(name: str) -> Function:
    def read(device: Device, out: Any, period: Any) -> None:
        write(out, device.whole(name))
        write(period, 167_000)

    return read


def _name(device: Device, buffer: Any, _size: Any) -> None:
    write_text(buffer, device.card.name + (f" MIG {p.name}" if (p := device.partition) else ""))


def _memory_mib(device: Device) -> tuple[int, int, int]:
    if partition := device.partition:
        total = device.card.profile.mig[partition.profile].memory_mib
        return total, 0, device.held_mib(partition.instance)
    names = ("memory_total_mib", "memory_reserved_mib", "memory_used_mib")
    total, reserved, used = map(device.whole, names)
    return total, reserved, used


def _memory_v2(device: Device, out: Any) -> None:
    if target(out).version != _MEMORY_V2:
        raise RefusalError(nvml.NVML_ERROR_ARGUMENT_VERSION_MISMATCH)
    total, reserved, used = (each * MIB for each in _memory_mib(device))
    fill(out, total=total, reserved=reserved, used=used, free=max(0, total - reserved - used))


def _memory_v1(device: Device, out: Any) -> None:
    """From R510 on, this `used` includes the reservation."""
    total, reserved, used = (each * MIB for each in _memory_mib(device))
    used += reserved if branch(device) >= 510 else 0
    fill(out, total=total, used=used, free=max(0, total - used))


def branch(device: Device) -> int:
    return _release(device)[0]


def _release(device: Device) -> tuple[int, ...]:
    parts = device.machine.spec.driver.version.split(".")
    return tuple(int(part) for part in parts if part.isdigit())


def _board_part_number(device: Device, buffer: Any, _size: Any) -> None:
    if not device.card.profile.board_part_number:
        raise RefusalError
    write_text(buffer, device.card.profile.board_part_number)


def _serial_number(device: Device, buffer: Any, _size: Any) -> None:
    if not device.card.profile.board_part_number:
        raise RefusalError
    write_text(buffer, f"{int(digest(device.card.uuid), 16) % 10**13:013d}")


def _bar1(device: Device, out: Any) -> None:
    total, used = device.whole("bar1_total_mib", MIB), device.whole("bar1_used_mib", MIB)
    fill(out, bar1Total=total, bar1Used=used, bar1Free=total - used)


def _samples(device: Device, _kind: Any, since: Any, value_type: Any, count: Any, out: Any) -> None:
    level = device.whole("utilization")
    device.value("utilization_history")
    now = int(time.time() * 1e6)
    given = device.card.spec.utilization_samples
    step = 1000 if given else 10**6 // _SAMPLES_PER_SECOND
    levels = list(given) or [level] * _SAMPLES_KEPT
    if any(process.spec.burst for process in device.processes()):
        levels = [device.activity("sm", seconds_ago=n * step / 1e6) for n in range(len(levels))]
    history = [(now - n * step, each) for n, each in enumerate(levels)]
    newer = [each for each in reversed(history) if each[0] > number(since)]
    if not newer:
        raise RefusalError(nvml.NVML_ERROR_NOT_FOUND)
    write(value_type, nvml.NVML_VALUE_TYPE_UNSIGNED_INT)
    write(count, _SAMPLES_KEPT if out is None else min(len(newer), len(out)))
    for entry, (stamp, value) in zip(out or (), newer, strict=False):
        entry.timeStamp, entry.sampleValue.uiVal = stamp, value


def _field(device: Device, field: int, scope: int) -> tuple[str, int]:
    if field in _TRAFFIC_FIELDS:
        links = 1 if scope == 0xFFFFFFFF else device.whole("nvlinks")
        return "", round(_odometers.read(device, _TRAFFIC_FIELDS[field]) / links)
    if field in _LINK_FIELDS:  # all errors are on the first link
        if scope >= device.whole("nvlinks"):
            raise RefusalError(nvml.NVML_ERROR_INVALID_ARGUMENT)
        return "", device.whole(_LINK_FIELDS[field]) * (scope == 0)
    if field == _SWITCH_LINKS_FIELD:
        return "", min(device.whole("nvswitch_links"), device.whole("nvlinks_active"))
    if field == _REQUESTED_POWER_LIMIT_FIELD:
        requested = "requested_power_limit_watts"
        return "", device.whole(requested if device.has(requested) else "power_limit_watts", 1000)
    if field in _RENUMBERED_FIELDS and _release(device) < _RENUMBERED_IN:
        if branch(device) < 580:
            raise RefusalError
        return "", _POWER_SMOOTHING_SETTING
    if field not in _FIELDS:
        raise RefusalError
    name, factor = _FIELDS[field]
    return name, device.whole(name, factor)


def _field_values(device: Device, count: Any, values: Any) -> None:
    for entry in target(values)[: number(count)]:
        try:
            name, value = _field(device, entry.fieldId, entry.scopeId)
        except RefusalError as refusal:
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
    write(out, device.whole(names[number(direction)]))


def _link_state(device: Device, link: Any, out: Any) -> None:
    if number(link) >= device.whole("nvlinks"):
        raise RefusalError(nvml.NVML_ERROR_INVALID_ARGUMENT)
    write(out, number(link) < device.whole("nvlinks_active"))


def _remapped_rows(device: Device, *outs: Any) -> None:
    names = ("remapped_correctable", "remapped_uncorrectable", "remap_pending", "remap_failed")
    for out, name in zip(outs, names, strict=True):
        write(out, device.whole(name))


def _clock_event_reasons(device: Device, out: Any) -> None:
    write(out, device.whole("clock_event_reasons"), ctypes.c_ulonglong)


def _fabric_state(device: Device, out: Any) -> None:
    if device.has("fabric_state"):
        fill(out, state=device.whole("fabric_state"), status=device.whole("fabric_status"))


def _fabric(device: Device, out: Any) -> None:
    third_version = target(out).version == nvml.nvmlGpuFabricInfo_v3
    if third_version and branch(device) < 580:
        raise RefusalError(nvml.NVML_ERROR_ARGUMENT_VERSION_MISMATCH)
    _fabric_state(device, out)
    if device.has("fabric_health_mask"):
        fill(out, healthMask=device.whole("fabric_health_mask"))
    if third_version and device.has("fabric_health"):
        fill(out, healthSummary=device.whole("fabric_health"))


FUNCTIONS: dict[str, Function] = {
    "GetUUID": lambda d, buffer, _: write_text(buffer, (d.partition or d.card).uuid),
    "GetName": _name,
    "GetSerial": _serial_number,
    "GetBoardPartNumber": _board_part_number,
    "GetMinorNumber": lambda d, out: write(out, d.card.minor),
    "GetPciInfo_v3": lambda d, out: fill(
        out, bus=d.card.pci_bus, busId=f"00000000:{d.card.pci_bus:02X}:00.0"
    ),
    "GetNumaNodeId": _plain("numa_node"),
    "GetVirtualizationMode": _plain("virtualization"),
    "GetUtilizationRates": lambda d, out: fill(
        out, gpu=d.whole("utilization"), memory=d.whole("memory_bandwidth")
    ),
    "GetSamples": _samples,
    "GetEncoderUtilization": _codec("encoder"),
    "GetDecoderUtilization": _codec("decoder"),
    "GetMemoryInfo": _memory_v1,
    "GetMemoryInfo_v2": _memory_v2,
    "GetBAR1MemoryInfo": _bar1,
    "GetClockInfo": _chosen(
        "graphics_clock_mhz", "sm_clock_mhz", "memory_clock_mhz", "video_clock_mhz"
    ),
    "GetPerformanceState": _plain("performance_state"),
    "GetFanSpeed": _plain("fan_percent"),
    "GetTemperature": _chosen("temperature"),
    "GetTemperatureV": lambda d, out: fill(out, temperature=d.whole("temperature")),
    "GetMarginTemperature": lambda d, out: fill(out, marginTemperature=d.whole("margin")),
    "GetTemperatureThreshold": _chosen(
        "shutdown_temperature", "slowdown_temperature", "memory_max_temperature", "max_temperature"
    ),
    "GetPowerUsage": _plain("power_watts", 1000),
    "GetEnforcedPowerLimit": _plain("power_limit_watts", 1000),
    "GetTotalEnergyConsumption": lambda d, out: write(
        out, round(_odometers.read(d, "power_watts") * 1000), ctypes.c_ulonglong
    ),
    "GetCurrPcieLinkGeneration": _plain("pcie_generation"),
    "GetMaxPcieLinkGeneration": _plain("pcie_max_generation"),
    "GetCurrPcieLinkWidth": _plain("pcie_lanes"),
    "GetMaxPcieLinkWidth": _plain("pcie_max_lanes"),
    "GetPcieThroughput": _pcie_throughput,
    "GetNvLinkState": _link_state,
    "GetFieldValues": _field_values,
    "GetCurrentClocksEventReasons": _clock_event_reasons,
    "GetCurrentClocksThrottleReasons": _clock_event_reasons,
    "GetSramEccErrorStatus": lambda d, out: fill(
        out, bThresholdExceeded=d.whole("sram_threshold_exceeded")
    ),
    "GetGpuFabricInfo": _fabric_state,
    "GetGpuFabricInfoV": _fabric,
    "GetRemappedRows": _remapped_rows,
}
