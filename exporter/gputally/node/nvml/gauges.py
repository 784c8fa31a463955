"""Reads a card's gauges. None of these calls sleeps, unless PCIe throughput is asked for."""

import struct
from collections.abc import Callable
from statistics import fmean
from typing import Any

import pynvml as nvml

from gputally.model.devices import Absence, Reading
from gputally.node.nvml import calls
from gputally.node.nvml.calls import DeviceReadings, Unit, call, field_of, field_values, union_value

ALL_LINKS = 0xFFFFFFFF

_SAMPLE = struct.Struct("=Q8s")  # time, value
_P_STATE = Unit(1, 0, 15)
_clock = nvml.nvmlDeviceGetClockInfo
_threshold = nvml.nvmlDeviceGetTemperatureThreshold

_CALLS: tuple[tuple[Reading, Unit, Callable[..., Any], tuple[int, ...]], ...] = (
    (Reading.SM_CLOCK, calls.MEGAHERTZ, _clock, (nvml.NVML_CLOCK_SM,)),
    (Reading.MEMORY_CLOCK, calls.MEGAHERTZ, _clock, (nvml.NVML_CLOCK_MEM,)),
    (Reading.GRAPHICS_CLOCK, calls.MEGAHERTZ, _clock, (nvml.NVML_CLOCK_GRAPHICS,)),
    (Reading.VIDEO_CLOCK, calls.MEGAHERTZ, _clock, (nvml.NVML_CLOCK_VIDEO,)),
    (Reading.PERFORMANCE_STATE, _P_STATE, nvml.nvmlDeviceGetPerformanceState, ()),
    (Reading.FAN_SPEED, calls.FAN_PERCENT, nvml.nvmlDeviceGetFanSpeed, ()),
    (Reading.SHUTDOWN_TEMPERATURE, calls.CELSIUS, _threshold, (0,)),
    (Reading.SLOWDOWN_TEMPERATURE, calls.CELSIUS, _threshold, (1,)),
    (Reading.MEMORY_MAX_OPERATING_TEMPERATURE, calls.CELSIUS, _threshold, (2,)),
    (Reading.MAX_OPERATING_TEMPERATURE, calls.CELSIUS, _threshold, (3,)),
    (Reading.TEMPERATURE_MARGIN, calls.MARGIN, nvml.nvmlDeviceGetMarginTemperature, ()),
    (Reading.POWER, calls.MILLIWATTS, nvml.nvmlDeviceGetPowerUsage, ()),
    (Reading.POWER_LIMIT, calls.MILLIWATTS, nvml.nvmlDeviceGetEnforcedPowerLimit, ()),
    (Reading.ENERGY, calls.MILLIJOULES, nvml.nvmlDeviceGetTotalEnergyConsumption, ()),
    (Reading.PCIE_GENERATION, calls.PCIE_LINK, nvml.nvmlDeviceGetCurrPcieLinkGeneration, ()),
    (Reading.PCIE_MAX_GENERATION, calls.PCIE_LINK, nvml.nvmlDeviceGetMaxPcieLinkGeneration, ()),
    (Reading.PCIE_LANES, calls.PCIE_LINK, nvml.nvmlDeviceGetCurrPcieLinkWidth, ()),
    (Reading.PCIE_MAX_LANES, calls.PCIE_LINK, nvml.nvmlDeviceGetMaxPcieLinkWidth, ()),
)

_FIELDS: tuple[tuple[Reading, Unit, int | tuple[int, int]], ...] = (
    (Reading.MEMORY_TEMPERATURE, calls.CELSIUS, nvml.NVML_FI_DEV_MEMORY_TEMP),
    (Reading.SHUTDOWN_MARGIN, calls.MARGIN, nvml.NVML_FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT),
    (Reading.SLOWDOWN_MARGIN, calls.MARGIN, nvml.NVML_FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT),
    (Reading.NVLINKS, Unit(1, 0, 72), nvml.NVML_FI_DEV_NVLINK_LINK_COUNT),
    (
        Reading.NVLINK_TRANSMITTED,
        calls.KIBIBYTES,
        (nvml.NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX, ALL_LINKS),
    ),
    (
        Reading.NVLINK_RECEIVED,
        calls.KIBIBYTES,
        (nvml.NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX, ALL_LINKS),
    ),
    (Reading.NVLINK_SPEED, Unit(1e6, 1, 1e7), nvml.NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON),
)


def read_gauges(device: DeviceReadings, handle: Any, since_us: int) -> None:
    for reading, unit, function, arguments in _CALLS:
        device.put(reading, call(function, handle, *arguments), unit)
    values = field_values(handle, [field for _, _, field in _FIELDS])
    for (reading, unit, _), value in zip(_FIELDS, values, strict=True):
        device.put(reading, value, unit)
    read_memory(device, handle)
    bar1 = call(nvml.nvmlDeviceGetBAR1MemoryInfo, handle)
    device.put(Reading.BAR1_USED, field_of(bar1, "bar1Used"), calls.BYTES)
    device.put(Reading.BAR1_TOTAL, field_of(bar1, "bar1Total"), calls.SIZE)
    _read_utilization(device, handle, since_us)
    _read_temperature(device, handle)
    _read_nvlinks(device, handle)


def read_memory(device: DeviceReadings, handle: Any) -> None:
    memory = call(nvml.nvmlDeviceGetMemoryInfo, handle, nvml.nvmlMemory_v2)
    reserved = field_of(memory, "reserved")
    if memory is Absence.OLD_DRIVER:
        memory = call(nvml.nvmlDeviceGetMemoryInfo, handle)
    device.put(Reading.MEMORY_TOTAL, field_of(memory, "total"), calls.SIZE)
    total = device.readings.get(Reading.MEMORY_TOTAL)
    for reading, raw in (
        (Reading.MEMORY_USED, field_of(memory, "used")),
        (Reading.MEMORY_RESERVED, reserved),
    ):
        if total is None:  # the other figures of such a reply are zeros, not measurements
            device.missing[reading] = device.missing[Reading.MEMORY_TOTAL]
        else:
            device.put(reading, raw, Unit(1, 0, total))


def read_pcie_throughput(device: DeviceReadings, handle: Any, wanted: bool) -> None:
    """This is for cards without GPM. The driver sleeps 20 ms in each of these calls."""
    for reading, counter in (
        (Reading.PCIE_TRANSMIT_RATE, nvml.NVML_PCIE_UTIL_TX_BYTES),
        (Reading.PCIE_RECEIVE_RATE, nvml.NVML_PCIE_UTIL_RX_BYTES),
    ):
        if device.lacks(reading) and device.missing.get(reading) != Absence.FIRST_SAMPLE:
            raw = call(nvml.nvmlDeviceGetPcieThroughput, handle, counter) if wanted else None
            device.put(reading, Absence.SWITCHED_OFF if raw is None else raw, calls.KIBIBYTES)


def _read_utilization(device: DeviceReadings, handle: Any, since_us: int) -> None:
    rates = call(nvml.nvmlDeviceGetUtilizationRates, handle)
    mean = mean_utilization(handle, since_us)
    device.put(Reading.UTILIZATION, field_of(rates, "gpu") if mean is None else mean, calls.PERCENT)
    device.put(Reading.MEMORY_BANDWIDTH_UTILIZATION, field_of(rates, "memory"), calls.PERCENT)
    for reading, function in (
        (Reading.ENCODER_UTILIZATION, nvml.nvmlDeviceGetEncoderUtilization),
        (Reading.DECODER_UTILIZATION, nvml.nvmlDeviceGetDecoderUtilization),
    ):
        device.put(reading, field_of(call(function, handle), 0), calls.PERCENT)


def mean_utilization(handle: Any, since_us: int) -> float | None:
    history = call(nvml.nvmlDeviceGetSamples, handle, nvml.NVML_GPU_UTILIZATION_SAMPLES, since_us)
    if isinstance(history, Absence):
        return None
    value_type, samples = history
    rows = map(_SAMPLE.unpack, samples)
    values = (union_value(raw, value_type) for at, raw in rows if at > since_us)
    valid = [value for value in values if not isinstance(value, Absence) and 0 <= value <= 100]
    return fmean(valid) if valid else None


def _read_temperature(device: DeviceReadings, handle: Any) -> None:
    temperature = call(nvml.nvmlDeviceGetTemperatureV, handle, nvml.NVML_TEMPERATURE_GPU)
    if temperature is Absence.OLD_DRIVER:
        temperature = call(nvml.nvmlDeviceGetTemperature, handle, nvml.NVML_TEMPERATURE_GPU)
    device.put(Reading.TEMPERATURE, temperature, calls.CELSIUS)


def _read_nvlinks(device: DeviceReadings, handle: Any) -> None:
    links = int(device.readings.get(Reading.NVLINKS, 0))
    if not links:
        reason = device.missing.get(Reading.NVLINKS, Absence.NOT_SUPPORTED)
        for reading in (Reading.NVLINKS, Reading.NVLINKS_ACTIVE):
            device.readings.pop(reading, None)
            device.missing[reading] = reason
        return
    states = [call(nvml.nvmlDeviceGetNvLinkState, handle, link) for link in range(links)]
    unknown = next((state for state in states if isinstance(state, Absence)), None)
    device.put(Reading.NVLINKS_ACTIVE, unknown or sum(map(bool, states)), calls.COUNT)
