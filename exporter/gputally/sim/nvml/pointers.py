"""Reading and writing the ctypes arguments that pynvml passes."""

import ctypes
from collections.abc import Sequence
from typing import Any

import pynvml as nvml

from gputally.sim.nvml.device import NvmlCallError


def target(reference: Any) -> Any:
    """Returns what byref() points to."""
    return getattr(reference, "_obj", reference)


def number(argument: Any) -> int:
    return int(getattr(argument, "value", argument))


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def write(reference: Any, value: Any, as_type: Any = ctypes.c_uint) -> None:
    """Writes the C type's full width, whatever the caller made room for."""
    ctypes.cast(reference, ctypes.POINTER(as_type))[0] = value


def write_handle(reference: Any, value: int) -> None:
    write(reference, value, ctypes.c_void_p)


def write_text(buffer: Any, text: str) -> None:
    target(buffer).value = text.encode()


def fill(struct: Any, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(target(struct), name, value)


def report_length(items: Sequence[Any], count: Any, array: Any) -> None:
    """NVML reports the length of a list, and fails if the caller's array is too short for it."""
    room = 0 if array is None else target(count).value
    write(count, len(items))
    if len(items) > room:
        raise NvmlCallError(nvml.NVML_ERROR_INSUFFICIENT_SIZE)
