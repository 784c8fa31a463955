"""The exported functions that say who is on a card: processes, MIG devices and vGPUs."""

import ctypes
import math
import struct
import time
from datetime import datetime
from statistics import fmean
from typing import Any

import pynvml as nvml

from gputally.model.devices import MIB
from gputally.sim.machine import Partition, SimProcess
from gputally.sim.nvml.device import ENGINES, Device, NvmlCallError
from gputally.sim.nvml.pointers import fill, number, report_length, target, write
from gputally.sim.nvml.sensors import Function

_NONE = 0xFFFFFFFF
_PROCESS = struct.Struct("=I4xQII")
_WIDE_PROCESS = struct.Struct("=I4xQII8x")
_SAMPLE_BUFFER = 72
_SAMPLES_PER_SECOND = 6
_VGPUS_PER_CARD = 64


def _listed(device: Device) -> list[SimProcess]:
    return [
        process
        for process in device.processes()
        if process.spec.visible != "not_listed"
        and (device.partition is None or device.partition_of(process) == device.partition)
    ]


def _process_list(kind: str, version: int) -> Function:
    def read(device: Device, count: Any, out: Any) -> None:
        if device.card.spec.mig is not None and device.partition is None:
            raise NvmlCallError(nvml.NVML_ERROR_NO_PERMISSION)
        processes = [process for process in _listed(device) if kind in process.spec.lists]
        report_length(processes, count, out)
        driver = device.machine.spec.driver
        layout = _WIDE_PROCESS if version == 3 and driver.version.startswith("535.54") else _PROCESS
        place = device.partition
        ids = (place.instance, place.compute_instance) if place else (_NONE, _NONE)
        for position, process in enumerate(processes):
            memory = 2**64 - 1 if process.spec.memory_mib is None else process.spec.memory_mib * MIB
            layout.pack_into(out, position * layout.size, process.pid, memory, *ids)

    return read


def _mean_levels(device: Device, process: SimProcess, since_us: int) -> list[int]:
    """Samples older than the driver's ring are gone, however early a time the caller gives."""
    asked_for = math.ceil((time.time() - since_us / 1e6) * _SAMPLES_PER_SECOND)
    kept = max(1, min(asked_for, _SAMPLE_BUFFER)) if process.spec.burst else 1
    ages = [position / _SAMPLES_PER_SECOND for position in range(kept)]
    return [
        round(fmean(device.engine(process.spec, name, age) for age in ages)) for name in ENGINES
    ]


def _process_utilization(device: Device, out: Any, count: Any, since: Any) -> None:
    device.value("process_utilization")
    # The driver charges an MPS client's work to the server, which the fixture lists too.
    sampled = [process for process in _listed(device) if "mps" not in process.spec.lists]
    rows = [(process.pid, _mean_levels(device, process, number(since))) for process in sampled]
    rows = [(pid, levels) for pid, levels in rows if any(levels)]
    if out is None:
        report_length(range(max(_SAMPLE_BUFFER, len(rows))), count, out)
    if not rows:
        raise NvmlCallError(nvml.NVML_ERROR_NOT_FOUND)
    write(count, len(rows))
    for entry, (pid, (sm, memory, encoder, decoder)) in zip(out, rows, strict=False):
        fill(entry, pid=pid, timeStamp=int(time.time() * 1e6), smUtil=sm, memUtil=memory)
        fill(entry, encUtil=encoder, decUtil=decoder)


def _mig_mode(device: Device, current: Any, pending: Any) -> None:
    if not device.card.profile.mig:
        raise NvmlCallError
    for out in (current, pending):
        write(out, device.card.spec.mig is not None)


def _partition(device: Device) -> Partition:
    if device.partition is None:
        raise NvmlCallError
    return device.partition


def _attributes(device: Device, out: Any) -> None:
    place = _partition(device)
    size = device.card.profile.mig[place.profile].memory_mib
    fill(out, gpuInstanceSliceCount=place.slices, computeInstanceSliceCount=place.own_slices)
    fill(out, memorySizeMB=size)


def vgpu_id(card: int, position: int) -> int:
    return 1 + card * _VGPUS_PER_CARD + position


def vgpu_card_and_position(instance: int) -> tuple[int, int]:
    return divmod(instance - 1, _VGPUS_PER_CARD)


def _active_vgpus(device: Device, count: Any, out: Any) -> None:
    report_length(device.card.spec.vgpus, count, out)
    for position in range(len(device.card.spec.vgpus)):
        out[position] = vgpu_id(device.card.index, position)


def _vgpu_utilization(device: Device, _since: Any, value_type: Any, count: Any, out: Any) -> None:
    rows = [
        (position, vgpu.sm)
        for position, vgpu in enumerate(device.card.spec.vgpus)
        if vgpu.sm is not None
    ]
    write(value_type, nvml.NVML_VALUE_TYPE_UNSIGNED_INT)
    report_length(rows, count, out)
    for entry, (position, level) in zip(out or (), rows, strict=False):
        entry.vgpuInstance, entry.smUtil.uiVal = vgpu_id(device.card.index, position), level


def write_expiry(out: Any, licensed_until: str) -> None:
    if licensed_until in ("", "permanent"):
        out.status = 4 if licensed_until else 0
        return
    when = datetime.fromisoformat(licensed_until)
    fill(out, year=when.year, month=when.month, day=when.day, status=2)
    fill(out, hour=when.hour, min=when.minute, sec=when.second)


def _licensable_features(device: Device, out: Any) -> None:
    if device.value("virtualization") != nvml.NVML_GPU_VIRTUALIZATION_MODE_VGPU:
        return
    until = device.card.spec.licensed_until
    fill(out, isGridLicenseSupported=1, licensableFeaturesCount=1)
    feature = target(out).gridLicensableFeatures[0]
    fill(feature, featureEnabled=1, featureState=bool(until))
    write_expiry(feature.licenseExpiry, until)


def write_framebuffer_usage(out: Any, used_mib: int | None) -> None:
    if used_mib is None:
        raise NvmlCallError(nvml.NVML_ERROR_DRIVER_NOT_LOADED)
    write(out, used_mib * MIB, ctypes.c_ulonglong)


FUNCTIONS: dict[str, Function] = {
    f"Get{name}RunningProcesses_v{version}": _process_list(kind, version)
    for name, kind in (("Compute", "compute"), ("Graphics", "graphics"), ("MPSCompute", "mps"))
    for version in (2, 3)
} | {
    "GetProcessUtilization": _process_utilization,
    "GetMigMode": _mig_mode,
    "GetMaxMigDeviceCount": lambda device, out: write(out, 7 if device.card.profile.mig else 0),
    "GetGpuInstanceId": lambda device, out: write(out, _partition(device).instance),
    "GetComputeInstanceId": lambda device, out: write(out, _partition(device).compute_instance),
    "GetAttributes_v2": _attributes,
    "GetActiveVgpus": _active_vgpus,
    "GetVgpuUtilization": _vgpu_utilization,
    "GetGridLicensableFeatures_v4": _licensable_features,
}
