"""Lists the processes on a card, with their memory and their use of its engines."""

import ctypes
from collections.abc import Callable, Iterable
from functools import cache, partial
from statistics import fmean
from typing import Any

import pynvml as nvml

from gputally.model.devices import Absence, Process, Use
from gputally.model.grouping import group_by
from gputally.node.nvml.calls import NOT_AVAILABLE, call

_PID_LIMIT = 2**22
_LARGEST_CARD_BYTES = 2**42
_ENGINES = ("smUtil", "memUtil", "encUtil", "decUtil")

Levels = tuple[float, ...]  # from 0 to 1, in the order of _ENGINES
IDLE: Levels = (0.0, 0.0, 0.0, 0.0)


class _WideProcess(ctypes.Structure):
    """Early R535 drivers return this from the _v3 calls, which garbles pynvml's shorter one."""

    _fields_ = (
        ("pid", ctypes.c_uint),
        ("usedGpuMemory", ctypes.c_ulonglong),
        ("gpuInstanceId", ctypes.c_uint),
        ("computeInstanceId", ctypes.c_uint),
        ("usedGpuCcProtectedMemory", ctypes.c_ulonglong),
    )


def _list_wide(symbol: str, handle: Any) -> list[Any]:
    function = getattr(nvml.nvmlLib, symbol)
    count = ctypes.c_uint(0)
    code = function(handle, ctypes.byref(count), None)
    entries = (_WideProcess * (count.value * 2 + 5))()
    if code == nvml.NVML_ERROR_INSUFFICIENT_SIZE:
        count.value = len(entries)
        code = function(handle, ctypes.byref(count), entries)
    if code:
        raise nvml.NVMLError(code)
    return list(entries[: count.value])


@cache
def _lister(kind: str) -> Callable[[Any], list[Any]]:
    has = partial(hasattr, nvml.nvmlLib)
    symbol = f"nvmlDeviceGet{kind}RunningProcesses"
    if not has(f"{symbol}_v3"):
        older: Callable[[Any], list[Any]] = getattr(nvml, f"{symbol}_v2")
        return older
    if has("nvmlDeviceGetConfComputeMemSizeInfo") and not has(
        "nvmlDeviceGetRunningProcessDetailList"
    ):
        return partial(_list_wide, f"{symbol}_v3")
    current: Callable[[Any], list[Any]] = getattr(nvml, f"{symbol}_v3")
    return current


def list_processes(
    handle: Any, memory_total: float | None, gpu_instance: int | None = None
) -> list[Process] | None:
    """Returns None if any list fails or cannot be true, since a part would understate use."""
    found: dict[int, Process] = {}
    for kind in ("Compute", "Graphics", "MPSCompute"):
        entries = call(_lister(kind), handle)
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
    return {pid: _levels(own) for pid, own in group_by(rows, lambda row: row.pid).items()}


def _levels(rows: Iterable[Any]) -> Levels | None:
    """A process with only impossible rows is unknown."""
    samples = [[getattr(row, engine) for engine in _ENGINES] for row in rows]
    valid = [sample for sample in samples if max(sample) <= 100]
    return tuple(fmean(column) / 100 for column in zip(*valid, strict=True)) or None


def with_levels(use: Use, levels: Levels | None) -> Use:
    return use if levels is None else Use(use.memory_bytes, *levels)
