"""Reads the state and the error counters of each of a card's NVLinks."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pynvml as nvml

from gputally.model.devices import Absence, Reading
from gputally.node.nvml import calls
from gputally.node.nvml.calls import DeviceReadings, call, field_values

_LinkFields = tuple[tuple[Reading, tuple[int, ...]], ...]

_STATE_AND_ERRORS: _LinkFields = (
    (Reading.NVLINKS_ACTIVE, (nvml.NVML_FI_DEV_NVLINK_GET_STATE,)),
    (Reading.NVLINK_REPLAYS, (nvml.NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY,)),
    (Reading.NVLINK_RECOVERIES, (nvml.NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY,)),
    (Reading.NVLINK_CRC_ERRORS, (nvml.NVML_FI_DEV_NVLINK_ERROR_DL_CRC,)),
)
# Blackwell has these counters in place of the others.
_BLACKWELL_ERRORS: _LinkFields = (
    (Reading.NVLINK_RECOVERIES, (nvml.NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS,)),
    (
        Reading.NVLINK_PACKET_ERRORS,
        (
            nvml.NVML_FI_DEV_NVLINK_COUNT_MALFORMED_PACKET_ERRORS,
            nvml.NVML_FI_DEV_NVLINK_COUNT_BUFFER_OVERRUN_ERRORS,
            nvml.NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS,
            nvml.NVML_FI_DEV_NVLINK_COUNT_LOCAL_LINK_INTEGRITY_ERRORS,
        ),
    ),
)
_UP = (nvml.NVML_NVLINK_STATE_ACTIVE, nvml.NVML_NVLINK_STATE_SLEEP)


def read_links(device: DeviceReadings, handle: Any) -> None:
    """`device` must already hold the number of links."""
    links = int(device.readings.get(Reading.NVLINKS, 0))
    device.missing[Reading.NVLINK_PACKET_ERRORS] = Absence.NOT_SUPPORTED
    if not links:
        device.readings.pop(Reading.NVLINKS, None)
        device.missing |= {reading: Absence.NOT_SUPPORTED for reading, _ in _STATE_AND_ERRORS}
        reason = device.missing.setdefault(Reading.NVLINKS, Absence.NOT_SUPPORTED)
        device.missing[Reading.NVLINKS_ACTIVE] = reason
        return
    found = _ask(handle, _STATE_AND_ERRORS, links)
    # Older cards lack the field, and it has states whose meaning is not documented.
    found[Reading.NVLINKS_ACTIVE] = [
        1 if state in _UP else _is_up(handle, link)
        for link, state in enumerate(found[Reading.NVLINKS_ACTIVE])
    ]
    if _total(found[Reading.NVLINK_REPLAYS]) is Absence.NOT_SUPPORTED:
        for reading, values in _ask(handle, _BLACKWELL_ERRORS, links).items():
            device.put(reading, _total(values), calls.COUNT)
    for reading, values in found.items():
        if device.lacks(reading):
            device.put(reading, _total(values), calls.COUNT)


def _ask(handle: Any, table: _LinkFields, links: int) -> dict[Reading, list[float | Absence]]:
    values, found = field_values(handle, _for_each_link(table, links)), {}
    for reading, fields in table:
        count = len(fields) * links
        found[reading], values = values[:count], values[count:]
    return found


@cache
def _for_each_link(table: _LinkFields, links: int) -> tuple[tuple[int, int], ...]:
    return tuple((field, link) for _, fields in table for field in fields for link in range(links))


def _is_up(handle: Any, link: int) -> float | Absence:
    state = call(nvml.nvmlDeviceGetNvLinkState, handle, link)
    return state if isinstance(state, Absence) else bool(state)


def _total(values: Sequence[Any]) -> float | Absence:
    """A sum over links is absent unless every link answers, so that it never steps back."""
    for raw in dict.fromkeys(values):
        if isinstance(value := calls.in_base_units(raw, calls.COUNT), Absence):
            return value
    total: float = sum(values)
    return total
