"""Reads a card's error counters and health states."""

import ctypes
import re
from typing import Any

import pynvml as nvml

from gputally.model.devices import Absence, Reading
from gputally.node.nvml import calls
from gputally.node.nvml.calls import DeviceReadings, FieldTable, Unit, call, field_of

_NANOSECONDS = Unit(1e-9, 0, 2**63)
_CODE = Unit(1, 0, 1000)
_FABRIC_JOINING = (nvml.NVML_GPU_FABRIC_STATE_NOT_STARTED, nvml.NVML_GPU_FABRIC_STATE_IN_PROGRESS)

_FIELDS: FieldTable = (
    (Reading.ECC_CORRECTED, calls.COUNT, nvml.NVML_FI_DEV_ECC_SBE_VOL_TOTAL),
    (Reading.ECC_UNCORRECTED, calls.COUNT, nvml.NVML_FI_DEV_ECC_DBE_VOL_TOTAL),
    (Reading.ECC_LIFETIME_CORRECTED, calls.COUNT, nvml.NVML_FI_DEV_ECC_SBE_AGG_TOTAL),
    (Reading.ECC_LIFETIME_UNCORRECTED, calls.COUNT, nvml.NVML_FI_DEV_ECC_DBE_AGG_TOTAL),
    (Reading.PAGES_RETIRED_SINGLE_BIT, calls.COUNT, nvml.NVML_FI_DEV_RETIRED_SBE),
    (Reading.PAGES_RETIRED_DOUBLE_BIT, calls.COUNT, nvml.NVML_FI_DEV_RETIRED_DBE),
    (Reading.PAGE_RETIREMENT_PENDING, calls.FLAG, nvml.NVML_FI_DEV_RETIRED_PENDING),
    (Reading.PCIE_REPLAYS, calls.COUNT, nvml.NVML_FI_DEV_PCIE_REPLAY_COUNTER),
    (Reading.RECOVERY_ACTION, _CODE, nvml.NVML_FI_DEV_GET_GPU_RECOVERY_ACTION),
    (Reading.THROTTLED_POWER_CAP, _NANOSECONDS, nvml.NVML_FI_DEV_PERF_POLICY_POWER),
    (Reading.THROTTLED_THERMAL, _NANOSECONDS, nvml.NVML_FI_DEV_PERF_POLICY_THERMAL),
    (Reading.THROTTLED_SYNC_BOOST, _NANOSECONDS, nvml.NVML_FI_DEV_PERF_POLICY_SYNC_BOOST),
    (Reading.THROTTLED_BOARD_LIMIT, _NANOSECONDS, nvml.NVML_FI_DEV_PERF_POLICY_BOARD_LIMIT),
    (Reading.THROTTLED_RELIABILITY, _NANOSECONDS, nvml.NVML_FI_DEV_PERF_POLICY_RELIABILITY),
    (Reading.NVSWITCH_LINKS, calls.COUNT, nvml.NVML_FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT),
    (Reading.POWER_LIMIT_REQUESTED, calls.MILLIWATTS, nvml.NVML_FI_DEV_POWER_REQUESTED_LIMIT),
    (Reading.NVLINK_FLIT_ERRORS, calls.COUNT, nvml.NVML_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL),
    (Reading.NVLINK_DATA_ERRORS, calls.COUNT, nvml.NVML_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL),
)
# Earlier drivers give these ids to other fields: in the first R580, to power smoothing settings.
_RENUMBERED_IN = (580, 82)
_RENUMBERED_FIELDS: FieldTable = (
    (Reading.THROTTLED_SW_THERMAL, _NANOSECONDS, 269),
    (Reading.THROTTLED_HW_THERMAL, _NANOSECONDS, 270),
    (Reading.THROTTLED_POWER_BRAKE, _NANOSECONDS, 271),
)
_REMAPPED_ROWS: FieldTable = (
    (Reading.ROWS_REMAPPED_CORRECTABLE, calls.COUNT, nvml.NVML_FI_DEV_REMAPPED_COR),
    (Reading.ROWS_REMAPPED_UNCORRECTABLE, calls.COUNT, nvml.NVML_FI_DEV_REMAPPED_UNC),
    (Reading.ROW_REMAP_PENDING, calls.FLAG, nvml.NVML_FI_DEV_REMAPPED_PENDING),
    (Reading.ROW_REMAP_FAILED, calls.FLAG, nvml.NVML_FI_DEV_REMAPPED_FAILURE),
)


def health_fields(driver_version: str) -> FieldTable:
    release = tuple(map(int, re.findall(r"[0-9]+", driver_version)))
    return _FIELDS + _REMAPPED_ROWS + (_RENUMBERED_FIELDS if release >= _RENUMBERED_IN else ())


def read_health_readings(device: DeviceReadings, handle: Any) -> None:
    """`device` must already hold the `health_fields`."""
    for reading, _, _ in _RENUMBERED_FIELDS:
        if device.lacks(reading):
            device.missing.setdefault(reading, Absence.OLD_DRIVER)
    if any(device.lacks(reading) for reading, _, _ in _REMAPPED_ROWS):
        rows = call(nvml.nvmlDeviceGetRemappedRows, handle)
        for index, (reading, unit, _) in enumerate(_REMAPPED_ROWS):
            device.put(reading, field_of(rows, index), unit)
    reasons = call(nvml.nvmlDeviceGetCurrentClocksEventReasons, handle)
    if reasons is Absence.OLD_DRIVER:
        reasons = call(nvml.nvmlDeviceGetCurrentClocksThrottleReasons, handle)
    device.put(Reading.CLOCK_EVENT_REASONS, reasons, calls.COUNT)
    sram = _filled(
        nvml.nvmlDeviceGetSramEccErrorStatus, handle, nvml.c_nvmlEccSramErrorStatus_v1_t()
    )
    device.put(Reading.SRAM_THRESHOLD_EXCEEDED, field_of(sram, "bThresholdExceeded"), calls.FLAG)
    _read_fabric(device, handle)


def _filled(function: Any, handle: Any, struct: Any) -> Any:
    result = call(function, handle, ctypes.byref(struct))
    return result if isinstance(result, Absence) else struct


def _read_fabric(device: DeviceReadings, handle: Any) -> None:
    """R535 gives the state and the status, R550 adds the health mask, and R580 the summary."""
    info = _filled(nvml.nvmlDeviceGetGpuFabricInfoV, handle, nvml.c_nvmlGpuFabricInfo_v3_t())
    summary = field_of(info, "healthSummary")
    if info is Absence.OLD_DRIVER:
        info = _filled(nvml.nvmlDeviceGetGpuFabricInfoV, handle, nvml.c_nvmlGpuFabricInfo_v2_t())
    mask = field_of(info, "healthMask")
    if info is Absence.OLD_DRIVER:
        info = _filled(nvml.nvmlDeviceGetGpuFabricInfo, handle, nvml.c_nvmlGpuFabricInfo_t())
    state, status = field_of(info, "state"), field_of(info, "status")
    if state == nvml.NVML_GPU_FABRIC_STATE_NOT_SUPPORTED:
        state = status = mask = summary = Absence.NOT_SUPPORTED
    elif state in _FABRIC_JOINING:  # the status is not set yet, and would read as success
        status = Absence.NO_DATA
    device.put(Reading.FABRIC_STATE, state, _CODE)
    device.put(Reading.FABRIC_STATUS, status, _CODE)
    device.put(Reading.FABRIC_HEALTH_MASK, mask, calls.COUNT)
    device.put(Reading.FABRIC_HEALTH, summary or Absence.NOT_SUPPORTED, _CODE)
