"""Reads MIG instances. Handles and IDs are reused after a reconfiguration, so none is cached."""

from typing import Any

import pynvml as nvml
from msgspec import Struct

from gputally.model.devices import Absence, MigDevice, MigInstance, Process, Reading
from gputally.model.grouping import group_by
from gputally.node.nvml.calls import DeviceReadings, call, optional
from gputally.node.nvml.gauges import read_memory
from gputally.node.nvml.gpm import Gpm
from gputally.node.nvml.processes import list_processes


class _MigSlot(Struct, frozen=True):
    handle: Any
    instance: int
    instance_slices: int
    profile: str
    device: MigDevice


def mig_slices(handle: Any) -> int | None:
    """Returns the card's number of compute slices, or None while MIG is off."""
    mode = optional(nvml.nvmlDeviceGetMigMode, handle)
    if not mode or mode[0] != nvml.NVML_DEVICE_MIG_ENABLE:
        return None
    return optional(nvml.nvmlDeviceGetMaxMigDeviceCount, handle) or None


def read_instances(
    handle: Any, slices: int, gpm: Gpm, gpm_wanted: bool
) -> tuple[tuple[MigInstance, ...] | None, list[Process] | None]:
    """Returns the instances and their processes. Either is None unless all could be read."""
    slots = [_read_slot(handle, index) for index in range(slices)]
    if any(slot is not Absence.NO_DATA and isinstance(slot, Absence) for slot in slots):
        gpm.keep_only(())
        return None, None
    found = [slot for slot in slots if isinstance(slot, _MigSlot)]
    instances, keys, lists = [], [], []
    for instance, parts in sorted(group_by(found, lambda slot: slot.instance).items()):
        first, devices = parts[0], tuple(slot.device for slot in parts)
        measured = DeviceReadings()
        read_memory(measured, first.handle)
        keys.append((instance, devices))
        gpm.read(measured, handle, gpm_wanted, keys[-1], instance)
        total = measured.readings.get(Reading.MEMORY_TOTAL)
        lists += [list_processes(slot.handle, total, instance) for slot in parts]
        instances.append(
            MigInstance(
                id=instance,
                profile=first.profile,
                slices=first.instance_slices,
                devices=devices,
                placement=_placement(handle, instance),
                readings=measured.readings,
                missing=measured.missing,
            )
        )
    gpm.keep_only(keys)
    processes = {
        (process.pid, process.gpu_instance): process for listed in lists for process in listed or ()
    }
    return tuple(instances), None if None in lists else list(processes.values())


def _read_slot(parent: Any, index: int) -> _MigSlot | Absence:
    handle = call(nvml.nvmlDeviceGetMigDeviceHandleByIndex, parent, index)
    if isinstance(handle, Absence):
        return handle
    answers = [
        call(function, handle)
        for function in (
            nvml.nvmlDeviceGetUUID,
            nvml.nvmlDeviceGetName,
            nvml.nvmlDeviceGetGpuInstanceId,
            nvml.nvmlDeviceGetComputeInstanceId,
            nvml.nvmlDeviceGetAttributes,
        )
    ]
    if any(isinstance(answer, Absence) for answer in answers):
        return Absence.FAILED
    uuid, name, instance, compute_instance, attributes = answers
    own, shared = attributes.computeInstanceSliceCount, attributes.gpuInstanceSliceCount
    if not 0 < own <= shared <= 8:
        return Absence.OUT_OF_RANGE
    # "… MIG 1c.3g.40gb" is one compute instance of a 3g.40gb.
    profile = name.rpartition("MIG ")[2].removeprefix(f"{own}c.")
    return _MigSlot(handle, instance, shared, profile, MigDevice(uuid, compute_instance, own))


def _placement(parent: Any, instance: int) -> int | None:
    """Returns the instance's first slice, which needs the MIG monitor privilege."""
    handle = optional(nvml.nvmlDeviceGetGpuInstanceById, parent, instance)
    info = None if handle is None else optional(nvml.nvmlGpuInstanceGetInfo, handle)
    return None if info is None else int(info.placement.start)
