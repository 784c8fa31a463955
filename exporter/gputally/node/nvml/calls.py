"""Turns NVML's errors, sentinels and impossible values into reasons for absence."""

import ctypes
import math
import struct
from collections.abc import Callable
from functools import cache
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
_FIELD_QUESTION = struct.Struct("=II32x")  # field, scope
_FIELD_ANSWER = struct.Struct("=24xIIQ")  # value type, return code, value
_VALUE_TYPES = [struct.Struct(f"={code}") for code in "dIQQqiH"]
_UNSIGNED_MASKS = {1: 2**32 - 1, 2: 2**64 - 1, 3: 2**64 - 1}  # by value type

Field = int | tuple[int, int]  # an ID, or an ID and its scope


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

CallTable = tuple[tuple[Reading, Unit, Callable[..., Any], tuple[int, ...]], ...]
FieldTable = tuple[tuple[Reading, Unit, Field], ...]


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


def call_symbol(symbol: str, *arguments: Any) -> Absence | None:
    """Calls the library itself, where pynvml's wrapper would cost more than the call."""
    function = getattr(pynvml.nvmlLib, symbol, None)
    code = function(*arguments) if function else pynvml.NVML_ERROR_FUNCTION_NOT_FOUND
    return absence(code) if code else None


def union_value(bits: int, value_type: int) -> float | Absence:
    """`bits` is the whole of NVML's union, read as one unsigned number."""
    if value_type in _UNSIGNED_MASKS:
        return bits & _UNSIGNED_MASKS[value_type]
    if value_type >= len(_VALUE_TYPES):
        return Absence.FAILED
    number: float = _VALUE_TYPES[value_type].unpack_from(bits.to_bytes(8, "little"))[0]
    return number


def field_values(handle: Any, fields: tuple[Field, ...]) -> list[float | Absence]:
    """The call can succeed while each of its entries fails."""
    array_type, questions = _field_request(fields)
    entries = array_type.from_buffer_copy(questions)
    count = ctypes.c_int(len(fields))
    if refusal := call_symbol("nvmlDeviceGetFieldValues", handle, count, ctypes.byref(entries)):
        return [refusal] * len(fields)
    return [
        absence(code) if code else union_value(bits, value_type)
        for value_type, code, bits in _FIELD_ANSWER.iter_unpack(entries)
    ]


@cache
def _field_request(fields: tuple[Field, ...]) -> tuple[Any, bytes]:
    pairs = (field if isinstance(field, tuple) else (field, 0) for field in fields)
    questions = b"".join(_FIELD_QUESTION.pack(*pair) for pair in pairs)
    return pynvml.c_nvmlFieldValue_t * len(fields), questions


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

    def read_calls(self, handle: Any, table: CallTable) -> None:
        """Skips each reading that is already there."""
        for reading, unit, function, arguments in table:
            if reading not in self.readings:
                self.put(reading, call(function, handle, *arguments), unit)

    def read_fields(self, handle: Any, table: FieldTable) -> None:
        values = field_values(handle, tuple([field for _, _, field in table]))
        for (reading, unit, _), value in zip(table, values, strict=True):
            self.put(reading, value, unit)

    def lacks(self, reading: Reading) -> bool:
        return reading not in self.readings
