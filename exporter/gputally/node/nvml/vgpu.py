"""Reads NVIDIA vGPU: the instances on a host, and the licence in a guest."""

import ctypes
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

import pynvml as nvml

from gputally.model.devices import Absence, Reading, Vgpu
from gputally.node.nvml import calls
from gputally.node.nvml.calls import DeviceReadings, call, field_of, optional

VIRTUALIZATION = ("none", "passthrough", "vgpu_guest", "vgpu_host", "vsga_host")

_EXPIRY_VALID = 2  # pynvml's own constant is a tuple by mistake
_LICENSED = 5
_LICENSE_STATES_KNOWN = range(2, 6)
_ENGINES = (
    (Reading.UTILIZATION, "smUtil"),
    (Reading.ENCODER_UTILIZATION, "encUtil"),
    (Reading.DECODER_UTILIZATION, "decUtil"),
)


def read_guest_license(device: DeviceReadings, handle: Any) -> None:
    answer = call(nvml.nvmlDeviceGetGridLicensableFeatures_v4, handle)
    if isinstance(answer, Absence) or not answer.isGridLicenseSupported:
        reason = answer if isinstance(answer, Absence) else Absence.NOT_SUPPORTED
        device.missing |= {Reading.LICENSED: reason, Reading.LICENSE_EXPIRY: reason}
        return
    features = answer.gridLicensableFeatures[: answer.licensableFeaturesCount]
    licensed = [feature for feature in features if feature.featureEnabled and feature.featureState]
    device.put(Reading.LICENSED, bool(licensed), calls.FLAG)
    expiry = _expiry(licensed[0].licenseExpiry) if licensed else Absence.NO_DATA
    device.put(Reading.LICENSE_EXPIRY, expiry, calls.COUNT)


def read_vgpus(handle: Any, since_us: int) -> tuple[Vgpu, ...]:
    rows = call(nvml.nvmlDeviceGetVgpuUtilization, handle, since_us)
    found = (
        _read_vgpu(instance, rows)
        for instance in optional(nvml.nvmlDeviceGetActiveVgpus, handle) or ()
    )
    return tuple({vgpu.uuid: vgpu for vgpu in found if vgpu}.values())


def _ask(function: Any, *arguments: Any) -> Any:
    """For these calls "driver not loaded" is about the guest's driver, not ours."""
    try:
        return call(function, *arguments)
    except calls.DriverGoneError:
        return Absence.NO_DATA


def _text(answer: Any) -> str:
    if isinstance(answer, Absence):
        return ""
    return answer.decode(errors="replace") if isinstance(answer, bytes) else str(answer)


def _read_vgpu(instance: int, rows: Any) -> Vgpu | None:
    uuid = _text(_ask(nvml.nvmlVgpuInstanceGetUUID, instance))
    type_id = _ask(nvml.nvmlVgpuInstanceGetType, instance)
    if not uuid or isinstance(type_id, Absence):
        return None  # its VM has just gone
    device = DeviceReadings()
    device.put(Reading.MEMORY_TOTAL, _ask(nvml.nvmlVgpuTypeGetFramebufferSize, type_id), calls.SIZE)
    device.put(Reading.MEMORY_USED, _ask(_framebuffer_usage, instance), calls.BYTES)
    own = [] if isinstance(rows, Absence) else [row for row in rows if row.vgpuInstance == instance]
    for reading, engine in _ENGINES:
        values = [getattr(row, engine).uiVal for row in own]
        reason = rows if isinstance(rows, Absence) else Absence.NO_DATA
        device.put(reading, fmean(values) if values else reason, calls.PERCENT)
    info = _ask(nvml.nvmlVgpuInstanceGetLicenseInfo_v2, instance)
    state = field_of(info, "currentState")
    known = state in _LICENSE_STATES_KNOWN
    device.put(Reading.LICENSED, state == _LICENSED if known else Absence.NO_DATA, calls.FLAG)
    expiry = _expiry(info.licenseExpiry) if state == _LICENSED else Absence.NO_DATA
    device.put(Reading.LICENSE_EXPIRY, expiry, calls.COUNT)
    name = _text(_ask(nvml.nvmlVgpuTypeGetName, type_id))
    vm = _text(field_of(_ask(nvml.nvmlVgpuInstanceGetVmID, instance), 0))
    return Vgpu(uuid, name, vm, device.readings, device.missing)


def _framebuffer_usage(instance: int) -> int:
    """pynvml gives this 64-bit result a 32-bit buffer, so its own wrapper wraps at 4 GiB."""
    function = getattr(nvml.nvmlLib, "nvmlVgpuInstanceGetFbUsage", None)
    used = ctypes.c_ulonglong()
    code = (
        function(instance, ctypes.byref(used)) if function else nvml.NVML_ERROR_FUNCTION_NOT_FOUND
    )
    if code:
        raise nvml.NVMLError(code)
    return used.value


def _expiry(when: Any) -> float | Absence:
    if when.status != _EXPIRY_VALID:
        return Absence.NO_DATA
    try:
        day, clock = (when.year, when.month, when.day), (when.hour, when.min, when.sec)
        return datetime(*day, *clock, tzinfo=UTC).timestamp()
    except ValueError:
        return Absence.OUT_OF_RANGE
