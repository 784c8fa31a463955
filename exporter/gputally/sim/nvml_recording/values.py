"""ctypes objects as plain values, and back. Zeros are left out, and fields go by name."""

import ctypes
from collections.abc import Callable
from typing import Any

from gputally.sim.nvml.pointers import address, write_handle

# They identify a machine or a licence, or differ in every call, and we read none of them.
_LEFT_OUT = {"clusterUuid", "cliqueId", "licenseInfo", "timestamp", "latencyUsec", "metricInfo"}


def is_handle(value: Any) -> bool:
    return isinstance(value, ctypes._Pointer)


def is_text(value: Any) -> bool:
    return isinstance(value, ctypes.Array) and value._type_ is ctypes.c_char


def to_plain(value: Any, name_handle: Callable[[int], int]) -> Any:
    if is_handle(value):
        return address(value) and name_handle(address(value))
    if isinstance(value, ctypes.Union):
        return int.from_bytes(bytes(value), "little")
    if isinstance(value, ctypes.Structure):
        names = (name for name, *_ in value._fields_ if name not in _LEFT_OUT)
        fields = {name: to_plain(_field(value, name), name_handle) for name in names}
        return {name: field for name, field in fields.items() if field}
    if isinstance(value, ctypes.Array) and not is_text(value):
        items = [to_plain(item, name_handle) for item in value]
        while items and not items[-1]:
            items.pop()
        return items
    plain = getattr(value, "value", value)
    return plain.decode("latin-1") if isinstance(plain, bytes) else plain


def overwrite(target: Any, plain: Any) -> None:
    """Fields that this binding lacks are passed over, and those that it adds stay zero."""
    if is_handle(target):
        write_handle(ctypes.byref(target), plain or 0)
    elif isinstance(target, ctypes.Union):
        size = ctypes.sizeof(target)
        ctypes.memmove(ctypes.byref(target), (plain or 0).to_bytes(size, "little"), size)
    elif isinstance(target, ctypes.Structure):
        for name in {name for name, *_ in target._fields_} - _LEFT_OUT:
            current, given = _field(target, name), (plain or {}).get(name)
            if isinstance(current, bytes | int | float):
                setattr(target, name, _as_type_of(current, given))
            else:
                overwrite(current, given)
    elif isinstance(target, ctypes.Array) and not is_text(target):
        for index, given in enumerate((plain or ())[: len(target)]):
            if isinstance(target[index], int | float):
                target[index] = given
            else:
                overwrite(target[index], given)
    else:
        target.value = _as_type_of(target.value, plain)


def _field(struct: ctypes.Structure, name: str) -> Any:
    """pynvml's own structs would decode text, and fail on what is not UTF-8."""
    return ctypes.Structure.__getattribute__(struct, name)


def _as_type_of(current: Any, given: Any) -> Any:
    return (given or "").encode("latin-1") if isinstance(current, bytes) else given or 0
