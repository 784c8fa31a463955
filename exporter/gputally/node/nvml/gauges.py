"""Reads a card's gauges. None of these calls sleeps, unless PCIe throughput is asked for."""

import ctypes
import struct
from statistics import fmean
from typing import Any

import pynvml as nvml

from gputally.model.devices import Absence, Reading
from gputally.node.nvml import calls
from gputally.node.nvml.calls import (
    CallTable,
    DeviceReadings,
    FieldTable,
    Unit,
    call,
    call_symbol,
    field_of,
    union_value,
)

ALL_LINKS = 0xFFFFFFFF

_SAMPLE = struct.Struct("=QQ")  # time, value
_P_STATE = Unit(1, 0, 15)

_CALLS: CallTable = (
    (Reading.SM_CLOCK, calls.MEGAHERTZ, nvml.nvmlDeviceGetClockInfo, (nvml.NVML_CLOCK_SM,)),
    (Reading.PERFORMANCE_STATE, _P_STATE, nvml.nvmlDeviceGetPerformanceState, ()),
    (Reading.TEMPERATURE_MARGIN, calls.MARGIN, nvml.nvmlDeviceGetMarginTemperature, ()),
    (Reading.PCIE_GENERATION, calls.PCIE_LINK, nvml.nvmlDeviceGetCurrPcieLinkGeneration, ()),
    (Reading.PCIE_LANES, calls.PCIE_LINK, nvml.nvmlDeviceGetCurrPcieLinkWidth, ()),
    # These are called only where the field gave nothing, as on older cards and drivers.
    (Reading.POWER, calls.MILLIWATTS, nvml.nvmlDeviceGetPowerUsage, ()),
    (Reading.POWER_LIMIT, calls.MILLIWATTS, nvml.nvmlDeviceGetEnforcedPowerLimit, ()),
    (Reading.ENERGY, calls.MILLIJOULES, nvml.nvmlDeviceGetTotalEnergyConsumption, ()),
)

_FIELDS: FieldTable = (
    (Reading.POWER, calls.MILLIWATTS, nvml.NVML_FI_DEV_POWER_AVERAGE),
    (Reading.POWER_LIMIT, calls.MILLIWATTS, nvml.NVML_FI_DEV_POWER_CURRENT_LIMIT),
    (Reading.ENERGY, calls.MILLIJOULES, nvml.NVML_FI_DEV_TOTAL_ENERGY_CONSUMPTION),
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


def gauge_fields() -> FieldTable:
    return _FIELDS


def read_gauges(device: DeviceReadings, handle: Any, since_us: int) -> None:
    """`device` must already hold the `gauge_fields`."""
    device.read_calls(handle, _CALLS)
    read_memory(device, handle)
    _read_utilization(device, handle, since_us)
    _read_temperature(device, handle)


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
    value_type, count = ctypes.c_uint(), ctypes.c_uint()
    kind, since = ctypes.c_uint(nvml.NVML_GPU_UTILIZATION_SAMPLES), ctypes.c_ulonglong(since_us)
    arguments = (handle, kind, since, ctypes.byref(value_type), ctypes.byref(count))
    if call_symbol("nvmlDeviceGetSamples", *arguments, None):  # This gives only the count.
        return None
    samples = (nvml.c_nvmlSample_t * count.value)()
    if call_symbol("nvmlDeviceGetSamples", *arguments, samples):
        return None
    rows = _SAMPLE.iter_unpack(bytes(samples)[: count.value * _SAMPLE.size])
    values = [union_value(bits, value_type.value) for at, bits in rows if at > since_us]
    valid = [value for value in values if not isinstance(value, Absence) and 0 <= value <= 100]
    return fmean(valid) if valid else None


def _read_temperature(device: DeviceReadings, handle: Any) -> None:
    temperature = call(nvml.nvmlDeviceGetTemperatureV, handle, nvml.NVML_TEMPERATURE_GPU)
    if temperature is Absence.OLD_DRIVER:
        temperature = call(nvml.nvmlDeviceGetTemperature, handle, nvml.NVML_TEMPERATURE_GPU)
    device.put(Reading.TEMPERATURE, temperature, calls.CELSIUS)
