"""Lists the processes on a card, with their memory and their use of its engines."""

import ctypes
import struct
from collections.abc import Callable, Iterable
from functools import cache, partial
from operator import itemgetter
from typing import Any

import pynvml as nvml

from gputally.model.devices import Absence, Process, Use
from gputally.model.grouping import group_by
from gputally.node.nvml.calls import NOT_AVAILABLE, absence, call

_PID_LIMIT = 2**22
_LARGEST_CARD_BYTES = 2**42
_SAMPLE = struct.Struct("=I12x4I")  # the PID, and then its levels

Levels = tuple[float, ...]  # from 0 to 1: compute, memory, encoder and decoder
IDLE: Levels = (0.0, 0.0, 0.0, 0.0)


class _Process(ctypes.Structure):
    """pynvml's own takes several times as long to read."""

    _fields_ = (
        ("pid", ctypes.c_uint),
        ("usedGpuMemory", ctypes.c_ulonglong),
        ("gpuInstanceId", ctypes.c_uint),
        ("computeInstanceId", ctypes.c_uint),
    )


class _WideProcess(ctypes.Structure):
    """Early R535 drivers return this from the _v3 calls, which garbles the shorter one."""

    _fields_ = (*_Process._fields_, ("usedGpuCcProtectedMemory", ctypes.c_ulonglong))


def _list(symbol: str, layout: type[ctypes.Structure], handle: Any) -> list[Any] | Absence:
    function = getattr(nvml.nvmlLib, symbol, None)
    if function is None:
        return Absence.OLD_DRIVER
    count = ctypes.c_uint(0)
    code = function(handle, ctypes.byref(count), None)
    if code != nvml.NVML_ERROR_INSUFFICIENT_SIZE:
        return absence(code) if code else []
    entries = (layout * (count.value * 2 + 5))()  # More may have started meanwhile.
    count.value = len(entries)
    code = function(handle, ctypes.byref(count), entries)
    return absence(code) if code else list(entries[: count.value])


@cache
def _lister(kind: str) -> Callable[[Any], list[Any] | Absence]:
    has = partial(hasattr, nvml.nvmlLib)
    symbol = f"nvmlDeviceGet{kind}RunningProcesses"
    if not has(f"{symbol}_v3"):
        return partial(_list, f"{symbol}_v2", _Process)
    wide = has("nvmlDeviceGetConfComputeMemSizeInfo") and not has(
        "nvmlDeviceGetRunningProcessDetailList"
    )
    return partial(_list, f"{symbol}_v3", _WideProcess if wide else _Process)


def list_processes(
    handle: Any, memory_total: float | None, gpu_instance: int | None = None
) -> list[Process] | None:
    """Returns None if any list fails or cannot be true, since a part would understate use."""
    found: dict[int, Process] = {}
    for kind in ("Compute", "Graphics", "MPSCompute"):
        entries = _lister(kind)(handle)
        if isinstance(entries, Absence):
            if kind != "Compute" and entries in (Absence.NOT_SUPPORTED, Absence.OLD_DRIVER):
                continue
            return None
        for entry in entries:
            memory = None if entry.usedGpuMemory in NOT_AVAILABLE else entry.usedGpuMemory
            too_large = (memory or 0) > (memory_total or _LARGEST_CARD_BYTES)
            if too_large or not 0 < entry.pid <= _PID_LIMIT:
                return None
            if earlier := found.get(entry.pid):  # one process, in several lists
                sizes = (size for size in (memory, earlier.use.memory_bytes) if size is not None)
                memory = max(sizes, default=None)
            found[entry.pid] = Process(entry.pid, Use(memory), gpu_instance, kind == "MPSCompute")
    return list(found.values())


def levels_by_pid(handle: Any, since_us: int) -> dict[int, Levels | None] | None:
    """Returns None if the driver will not say. A process that did no work is left out."""
    rows = call(nvml.nvmlDeviceGetProcessUtilization, handle, since_us)
    if rows is Absence.NO_DATA:
        return {}
    if isinstance(rows, Absence):
        return None
    # The driver pads its reply with empty rows, which have no pid that is listed.
    by_pid = group_by(map(_SAMPLE.unpack, rows), itemgetter(0))
    return {pid: _levels(own) for pid, own in by_pid.items()}


def _levels(rows: Iterable[Any]) -> Levels | None:
    """A process with only impossible rows is unknown."""
    samples = [row[1:] for row in rows]
    valid = [sample for sample in samples if max(sample) <= 100]
    return tuple(sum(column) / len(column) / 100 for column in zip(*valid, strict=True)) or None


def with_levels(use: Use, levels: Levels | None) -> Use:
    return use if levels is None else Use(use.memory_bytes, *levels)
