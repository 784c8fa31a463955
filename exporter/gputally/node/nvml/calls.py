"""Turns NVML's errors, sentinels and impossible values into reasons for absence."""

import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

import pynvml
from msgspec import Struct

from gputally.model.devices import Absence, CardState, Reading

NOT_AVAILABLE = (2**32 - 1, 2**64 - 1)

_ABSENCES = {
    pynvml.NVML_ERROR_NOT_SUPPORTED: Absence.NOT_SUPPORTED,
    pynvml.NVML_ERROR_INVALID_ARGUMENT: Absence.NOT_SUPPORTED,
    pynvml.NVML_ERROR_DEPRECATED: Absence.NOT_SUPPORTED,
    pynvml.NVML_ERROR_FUNCTION_NOT_FOUND: Absence.OLD_DRIVER,
    pynvml.NVML_ERROR_ARGUMENT_VERSION_MISMATCH: Absence.OLD_DRIVER,
    pynvml.NVML_ERROR_NO_PERMISSION: Absence.NO_PERMISSION,
    pynvml.NVML_ERROR_NOT_FOUND: Absence.NO_DATA,
    pynvml.NVML_ERROR_NO_DATA: Absence.NO_DATA,
    pynvml.NVML_SUCCESS: Absence.NO_DATA,  # pynvml raises it when a sizing call finds nothing
}
_CARD_DOWN = {
    pynvml.NVML_ERROR_GPU_IS_LOST: CardState.LOST,
    pynvml.NVML_ERROR_RESET_REQUIRED: CardState.RESET_REQUIRED,
}
_DRIVER_GONE = (
    pynvml.NVML_ERROR_UNINITIALIZED,
    pynvml.NVML_ERROR_DRIVER_NOT_LOADED,
    pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH,
)
# pynvml's structs run Python code for each field that is read, so long arrays are read as bytes.
_FIELD_VALUE = struct.Struct("=24xII8s")  # value type, return code, value
_VALUE_TYPES = [struct.Struct(f"={code}") for code in "dIQQqiH"]


class CardDownError(Exception):
    def __init__(self, state: CardState) -> None:
        self.state = state


class DriverGoneError(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


class Unit(Struct, frozen=True):
    """Holds the factor to base units, and the range in which a true raw value lies."""

    factor: float
    low: float
    high: float


PERCENT = Unit(0.01, 0, 100)
FAN_PERCENT = Unit(0.01, 0, 200)  # of the speed at which it gets loud, so it can pass 100
BYTES = Unit(1, 0, 2**50)
SIZE = Unit(1, 1, 2**50)  # a total of 0 is how unified-memory cards say "unknown"
MEGAHERTZ = Unit(1e6, 0, 100_000)
CELSIUS = Unit(1, 1, 200)  # cards with no memory sensor answer 0
MARGIN = Unit(1, -150, 150)
MILLIWATTS = Unit(1e-3, 1, 1e7)
MILLIJOULES = Unit(1e-3, 0, 2**63)
KIBIBYTES = Unit(1024, 0, 2**53)
MEBIBYTES = Unit(2**20, 0, 2**30)
PCIE_LINK = Unit(1, 1, 64)
COUNT = Unit(1, 0, 2**53)
FLAG = Unit(1, 0, 1)


def absence(code: int) -> Absence:
    if code in _CARD_DOWN:
        raise CardDownError(_CARD_DOWN[code])
    if code in _DRIVER_GONE:
        raise DriverGoneError(code)
    return _ABSENCES.get(code, Absence.FAILED)


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Returns the function's result, or the Absence that its error stands for."""
    try:
        return function(*arguments)
    except pynvml.NVMLError as error:
        return absence(error.value)
    except UnicodeDecodeError:
        return Absence.OUT_OF_RANGE


def optional(function: Callable[..., Any], *arguments: Any) -> Any:
    """Returns the function's result, or None if it has none."""
    result = call(function, *arguments)
    return None if isinstance(result, Absence) else result


def field_of(result: Any, name: str | int) -> Any:
    """Returns a struct's field or a list's item, and passes an Absence through."""
    if isinstance(result, Absence):
        return result
    return result[name] if isinstance(name, int) else getattr(result, name)


def union_value(raw: bytes, value_type: int) -> float | Absence:
    if value_type >= len(_VALUE_TYPES):
        return Absence.FAILED
    number: float = _VALUE_TYPES[value_type].unpack_from(raw)[0]
    return number


def field_values(handle: Any, fields: Sequence[int | tuple[int, int]]) -> list[float | Absence]:
    """The call can succeed while each of its entries fails."""
    entries = call(pynvml.nvmlDeviceGetFieldValues, handle, fields)
    if isinstance(entries, Absence):
        return [entries] * len(fields)
    return [
        absence(code) if code else union_value(raw, value_type)
        for value_type, code, raw in _FIELD_VALUE.iter_unpack(entries)
    ]


def in_base_units(raw: float | Absence, unit: Unit) -> float | Absence:
    if isinstance(raw, Absence):
        return raw
    if raw in NOT_AVAILABLE or math.isnan(raw):
        return Absence.NO_DATA
    if not unit.low <= raw <= unit.high:
        return Absence.OUT_OF_RANGE
    # Dividing gives 0.57 for 57%, where multiplying gives 0.5700000000000001.
    return raw / round(1 / unit.factor) if unit.factor < 1 else raw * unit.factor


class DeviceReadings:
    """Collects one device's readings, and the reason for each that is absent."""

    def __init__(self) -> None:
        self.readings: dict[str, float] = {}
        self.missing: dict[str, str] = {}

    def put(self, reading: Reading, raw: float | Absence, unit: Unit) -> None:
        value = in_base_units(raw, unit)
        if not isinstance(value, Absence):
            self.readings[reading] = value
            self.missing.pop(reading, None)
        elif reading not in self.readings:
            self.missing[reading] = value

    def lacks(self, reading: Reading) -> bool:
        return reading not in self.readings
