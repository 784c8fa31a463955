"""GPM's sample buffers and metrics."""

import itertools
import time
from typing import Any, NamedTuple

import pynvml as nvml

from gputally.sim.nvml.device import Device, NvmlCallError
from gputally.sim.nvml.pointers import address, fill, number, target, write_handle

# Each metric ID has this level when the processes' `sm` is 100. These figures are invented.
_ACTIVITY = {1: 1.0, 2: 0.9, 3: 0.4, 5: 0.6, 10: 0.3, 11: 0.0, 12: 0.1, 13: 0.05}
_TRAFFIC = {20: "pcie_transmit_kib_per_second", 21: "pcie_receive_kib_per_second"}
_TENSOR = 5
_MOST_BUFFERS = 1024  # The limit makes a leak of buffers show.


class _FilledBuffer(NamedTuple):
    device: Device
    instance: int | None
    taken_at: float


class GpmBuffers:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._samples: dict[int, _FilledBuffer | None] = {}

    def query(self, device: Device, out: Any) -> None:
        fill(out, isSupportedDevice=device.has("gpm"))

    def allocate(self, out: Any) -> None:
        if len(self._samples) >= _MOST_BUFFERS:
            raise NvmlCallError(nvml.NVML_ERROR_MEMORY)
        self._samples[buffer := next(self._ids)] = None
        write_handle(out, buffer)

    def free(self, buffer: Any) -> None:
        del self._samples[address(buffer)]

    def sample(self, device: Device, buffer: Any) -> None:
        device.value("gpm")
        self._samples[address(buffer)] = _FilledBuffer(device, None, time.monotonic())

    def sample_instance(self, device: Device, instance: Any, buffer: Any) -> None:
        device.value("gpm")
        if all(partition.instance != number(instance) for partition in device.card.partitions):
            raise NvmlCallError(nvml.NVML_ERROR_INVALID_ARGUMENT)
        self._samples[address(buffer)] = _FilledBuffer(device, number(instance), time.monotonic())

    def metrics(self, reference: Any) -> None:
        request = target(reference)
        older, newer = (
            self._samples.get(address(buffer)) for buffer in (request.sample1, request.sample2)
        )
        if request.version != 1 or not older or not newer or newer.taken_at - older.taken_at <= 0.1:
            raise NvmlCallError(nvml.NVML_ERROR_INVALID_ARGUMENT)
        device, instance, _ = newer
        for entry in request.metrics[: request.numMetrics]:
            entry.nvmlReturn = nvml.NVML_SUCCESS
            if entry.metricId == _TENSOR and device.has("tensor"):
                entry.value = device.value("tensor")
            elif entry.metricId in _ACTIVITY:
                level = device.activity("sm", instance) * device.value("gpm")
                entry.value = level * _ACTIVITY[entry.metricId]
            elif entry.metricId in _TRAFFIC and instance is None:
                entry.value = device.value(_TRAFFIC[entry.metricId]) / 1024
            else:
                entry.nvmlReturn = nvml.NVML_ERROR_NOT_SUPPORTED
