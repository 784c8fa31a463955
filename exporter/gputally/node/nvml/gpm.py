"""Reads the activity counters (GPM) of Hopper and later, as the change since the last cycle."""

import struct
import time
from collections.abc import Collection, Hashable
from itertools import islice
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
_ANSWER = struct.Struct("=4xId24x")  # return code, value


class _GpmSample(Struct, frozen=True):
    buffer: Any
    at: float


class Gpm:
    """Keeps one card's last samples: its own, or one for each of its GPU instances."""

    def __init__(self) -> None:
        self._previous: dict[Hashable, _GpmSample] = {}
        self._spare_buffer: Any = None
        self._request = nvml.c_nvmlGpmMetricsGet_t()
        self._requested_ids: list[int] = []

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
        newer: _GpmSample | Absence = Absence.SWITCHED_OFF
        if wanted:
            newer = (None if older else _refusal(handle)) or self._take(handle, instance)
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
            self._set_aside(older.buffer)
        for (reading, _, unit), value in zip(metrics, values, strict=True):
            device.put(reading, value, unit)

    def keep_only(self, keys: Collection[Hashable]) -> None:
        for key in self._previous.keys() - keys:
            call(nvml.nvmlGpmSampleFree, self._previous.pop(key).buffer)
        if not keys:
            self._set_aside(None)

    def _set_aside(self, buffer: Any) -> None:
        """Keeps one buffer for the next sample."""
        unwanted, self._spare_buffer = self._spare_buffer, buffer
        if unwanted is not None:
            call(nvml.nvmlGpmSampleFree, unwanted)

    def _take(self, handle: Any, instance: int | None) -> _GpmSample | Absence:
        buffer, self._spare_buffer = self._spare_buffer, None
        if buffer is None:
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
        if ids != self._requested_ids:
            request.version = nvml.NVML_GPM_METRICS_GET_VERSION
            request.numMetrics, self._requested_ids = len(ids), ids
            for entry, metric in zip(request.metrics, ids, strict=False):
                entry.metricId = metric
        request.sample1, request.sample2 = older.buffer, newer.buffer
        result = call(nvml.nvmlGpmMetricsGet, request)
        if isinstance(result, Absence):
            return [result] * len(ids)
        answers = islice(_ANSWER.iter_unpack(request.metrics), len(ids))
        return [calls.absence(code) if code else value for code, value in answers]


def _refusal(handle: Any) -> Absence | None:
    support = calls.field_of(call(nvml.nvmlGpmQueryDeviceSupport, handle), "isSupportedDevice")
    if isinstance(support, Absence):
        return support
    return None if support else Absence.NOT_SUPPORTED
