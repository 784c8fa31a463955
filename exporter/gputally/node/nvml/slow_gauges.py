"""Reads the gauges that cannot change, or that follow others which are read in every cycle."""

import time
from typing import Any

import pynvml as nvml

from gputally.model.devices import Absence, Reading
from gputally.node.nvml import calls
from gputally.node.nvml.calls import CallTable, DeviceReadings, call, field_of

_LONGEST_AGE_SECONDS = 55
_LONGEST_AGE_INTERVALS = 5.5  # It lies between two cycles, so that jitter does not decide.

_clock = nvml.nvmlDeviceGetClockInfo
_threshold = nvml.nvmlDeviceGetTemperatureThreshold
_CALLS: CallTable = (
    (Reading.MEMORY_CLOCK, calls.MEGAHERTZ, _clock, (nvml.NVML_CLOCK_MEM,)),
    (Reading.GRAPHICS_CLOCK, calls.MEGAHERTZ, _clock, (nvml.NVML_CLOCK_GRAPHICS,)),
    (Reading.VIDEO_CLOCK, calls.MEGAHERTZ, _clock, (nvml.NVML_CLOCK_VIDEO,)),
    (Reading.SHUTDOWN_TEMPERATURE, calls.CELSIUS, _threshold, (0,)),
    (Reading.SLOWDOWN_TEMPERATURE, calls.CELSIUS, _threshold, (1,)),
    (Reading.MEMORY_MAX_OPERATING_TEMPERATURE, calls.CELSIUS, _threshold, (2,)),
    (Reading.MAX_OPERATING_TEMPERATURE, calls.CELSIUS, _threshold, (3,)),
    (Reading.PCIE_MAX_GENERATION, calls.PCIE_LINK, nvml.nvmlDeviceGetMaxPcieLinkGeneration, ()),
    (Reading.PCIE_MAX_LANES, calls.PCIE_LINK, nvml.nvmlDeviceGetMaxPcieLinkWidth, ()),
)
_FAN: CallTable = ((Reading.FAN_SPEED, calls.FAN_PERCENT, nvml.nvmlDeviceGetFanSpeed, ()),)
_SIGNS_OF_CHANGE = (
    Reading.SM_CLOCK,
    Reading.PERFORMANCE_STATE,
    Reading.MEMORY_USED,
    Reading.UTILIZATION,
    Reading.ENCODER_UTILIZATION,
    Reading.DECODER_UTILIZATION,
    Reading.PCIE_GENERATION,
    Reading.PCIE_LANES,
)
_LASTING_ABSENCES = {Absence.NOT_SUPPORTED, Absence.OLD_DRIVER}


class SlowGauges:
    """Keeps one card's last values for as long as nothing else about the card moves."""

    def __init__(self) -> None:
        self._kept = DeviceReadings()
        self._read_at = 0.0
        self._signs: list[float | None] | None = None

    def forget(self) -> None:
        self._signs = None

    def read(self, device: DeviceReadings, handle: Any, interval: float) -> None:
        """`device` must already hold this cycle's other gauges."""
        now, signs = time.monotonic(), [device.readings.get(key) for key in _SIGNS_OF_CHANGE]
        longest_age = min(_LONGEST_AGE_SECONDS, _LONGEST_AGE_INTERVALS * interval)
        failed = not _LASTING_ABSENCES.issuperset(self._kept.missing.values())
        if failed or signs != self._signs or now - self._read_at >= longest_age:
            self._kept, self._signs, self._read_at = _read_all(handle), signs, now
        elif not self._kept.lacks(Reading.FAN_SPEED):  # Only the lack of a fan is kept.
            del self._kept.readings[Reading.FAN_SPEED]
            self._kept.read_calls(handle, _FAN)
        device.readings |= self._kept.readings
        device.missing |= self._kept.missing


def _read_all(handle: Any) -> DeviceReadings:
    device = DeviceReadings()
    device.read_calls(handle, _CALLS + _FAN)
    bar1 = call(nvml.nvmlDeviceGetBAR1MemoryInfo, handle)
    device.put(Reading.BAR1_USED, field_of(bar1, "bar1Used"), calls.BYTES)
    device.put(Reading.BAR1_TOTAL, field_of(bar1, "bar1Total"), calls.SIZE)
    return device
