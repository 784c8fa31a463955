"""Reads the activity counters (GPM) of Hopper and later, as the change since the last cycle."""

import time
from collections.abc import Collection, Hashable
from typing import Any

import pynvml as nvml
from msgspec import Struct

from gputally.model.devices import Absence, Reading
from gputally.node.nvml import calls
from gputally.node.nvml.calls import DeviceReadings, call

_ACTIVITY = (
    (Reading.GRAPHICS_ENGINE_ACTIVE, nvml.NVML_GPM_METRIC_GRAPHICS_UTIL, calls.PERCENT),
    (Reading.SM_ACTIVE, nvml.NVML_GPM_METRIC_SM_UTIL, calls.PERCENT),
    (Reading.SM_OCCUPANCY, nvml.NVML_GPM_METRIC_SM_OCCUPANCY, calls.PERCENT),
    (Reading.TENSOR_ACTIVE, nvml.NVML_GPM_METRIC_ANY_TENSOR_UTIL, calls.PERCENT),
    (Reading.DRAM_ACTIVE, nvml.NVML_GPM_METRIC_DRAM_BW_UTIL, calls.PERCENT),
    (Reading.FP64_ACTIVE, nvml.NVML_GPM_METRIC_FP64_UTIL, calls.PERCENT),
    (Reading.FP32_ACTIVE, nvml.NVML_GPM_METRIC_FP32_UTIL, calls.PERCENT),
    (Reading.FP16_ACTIVE, nvml.NVML_GPM_METRIC_FP16_UTIL, calls.PERCENT),
)
_TRAFFIC = (
    (Reading.PCIE_TRANSMIT_RATE, nvml.NVML_GPM_METRIC_PCIE_TX_PER_SEC, calls.MEBIBYTES),
    (Reading.PCIE_RECEIVE_RATE, nvml.NVML_GPM_METRIC_PCIE_RX_PER_SEC, calls.MEBIBYTES),
)
_SHORTEST_SPAN_SECONDS = 0.1


class _GpmSample(Struct, frozen=True):
    buffer: Any
    at: float


class Gpm:
    """Keeps one card's last samples: its own, or one for each of its GPU instances."""

    def __init__(self) -> None:
        self._previous: dict[Hashable, _GpmSample] = {}
        self._request = nvml.c_nvmlGpmMetricsGet_t()

    def read(
        self,
        device: DeviceReadings,
        handle: Any,
        wanted: bool,
        key: Hashable,
        instance: int | None = None,
    ) -> None:
        """`key` must change whenever the thing sampled does, as instance ids are reused."""
        metrics = _ACTIVITY + _TRAFFIC if instance is None else _ACTIVITY
        older = self._previous.pop(key, None)
        newer = self._take(handle, instance) if wanted else Absence.SWITCHED_OFF
        values: list[float | Absence]
        if isinstance(newer, Absence):
            values = [newer] * len(metrics)
        else:
            self._previous[key] = newer
            if older is None or newer.at - older.at <= _SHORTEST_SPAN_SECONDS:
                values = [Absence.FIRST_SAMPLE] * len(metrics)
            else:
                values = self._compare(older, newer, [metric for _, metric, _ in metrics])
        if older:
            call(nvml.nvmlGpmSampleFree, older.buffer)
        for (reading, _, unit), value in zip(metrics, values, strict=True):
            device.put(reading, value, unit)

    def keep_only(self, keys: Collection[Hashable]) -> None:
        for key in self._previous.keys() - keys:
            call(nvml.nvmlGpmSampleFree, self._previous.pop(key).buffer)

    def _take(self, handle: Any, instance: int | None) -> _GpmSample | Absence:
        support = calls.field_of(call(nvml.nvmlGpmQueryDeviceSupport, handle), "isSupportedDevice")
        if isinstance(support, Absence) or not support:
            return support or Absence.NOT_SUPPORTED
        buffer = call(nvml.nvmlGpmSampleAlloc)
        if isinstance(buffer, Absence):
            return buffer
        result = Absence.FAILED
        try:
            if instance is None:
                result = call(nvml.nvmlGpmSampleGet, handle, buffer)
            else:
                result = call(nvml.nvmlGpmMigSampleGet, handle, instance, buffer)
        finally:
            if isinstance(result, Absence):
                call(nvml.nvmlGpmSampleFree, buffer)
        return result if isinstance(result, Absence) else _GpmSample(buffer, time.monotonic())

    def _compare(
        self, older: _GpmSample, newer: _GpmSample, ids: list[int]
    ) -> list[float | Absence]:
        request = self._request
        request.version = nvml.NVML_GPM_METRICS_GET_VERSION
        request.numMetrics = len(ids)
        request.sample1, request.sample2 = older.buffer, newer.buffer
        entries = request.metrics[: len(ids)]
        for entry, metric in zip(entries, ids, strict=True):
            entry.metricId = metric
        result = call(nvml.nvmlGpmMetricsGet, request)
        if isinstance(result, Absence):
            return [result] * len(ids)
        return [
            calls.absence(entry.nvmlReturn) if entry.nvmlReturn else entry.value
            for entry in entries
        ]
