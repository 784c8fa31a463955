"""What a call asks, as text that is the same when it is recorded and when it is played."""

import ctypes
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from gputally.sim.nvml.pointers import address, number, target
from gputally.sim.nvml_recording.values import is_handle, is_text

FIELD_VALUES = "nvmlDeviceGetFieldValues"
ALLOCATE = "nvmlGpmSampleAlloc"
WAIT = "nvmlEventSetWait_v2"
SYSTEM_EVENTS = (
    "nvmlSystemEventSetCreate",
    "nvmlSystemRegisterEvents",
    "nvmlSystemEventSetWait",
    "nvmlSystemEventSetFree",
)
# These calls say nothing about the node.
UNRECORDED = (
    ALLOCATE,
    WAIT,
    "nvmlGpmSampleFree",
    "nvmlEventSetFree",
    "nvmlShutdown",
    *SYSTEM_EVENTS,
)

_GPM_SAMPLES = ("nvmlGpmSampleGet", "nvmlGpmMigSampleGet")
# The argument at this position says from when the caller wants samples.
_SINCE_AT = {
    "nvmlDeviceGetSamples": 2,
    "nvmlDeviceGetProcessUtilization": 3,
    "nvmlDeviceGetVgpuUtilization": 1,
}
_REFERENCE = type(ctypes.byref(ctypes.c_int()))


class Question(Struct, frozen=True):
    text: str
    outputs: tuple[Any, ...]  # The library writes its answer to these.
    since: int = 0  # The times of samples are kept as offsets from this.
    batched: bool = False  # If true, its output has a return code of its own.


class Questions:
    def __init__(self, name_handle: Callable[[int], int]) -> None:
        self._name_handle = name_handle
        self._sampled: dict[int, str] = {}  # It names the device that each GPM buffer sampled.

    def of(self, symbol: str, arguments: tuple[Any, ...]) -> list[Question]:
        """A batch is taken apart, so that a release that asks for other entries can still play."""
        if symbol == FIELD_VALUES:
            device, entries = self._inputs(arguments[:1]), target(arguments[2])
            return [
                Question(
                    f"{symbol}({device}, {entry.fieldId}, {entry.scopeId})", (entry,), batched=True
                )
                for entry in entries[: number(arguments[1])]
            ]
        if symbol == "nvmlGpmMetricsGet":
            request = target(arguments[0])
            device = self._sampled.get(address(request.sample2), "")
            return [
                Question(f"{symbol}({device}, {entry.metricId})", (entry,), batched=True)
                for entry in request.metrics[: request.numMetrics]
            ]
        if symbol in _GPM_SAMPLES:
            device = self._sampled[address(arguments[-1])] = self._inputs(arguments[:-1])
            return [Question(f"{symbol}({device})", ())]
        rest = list(arguments)
        since = number(rest.pop(_SINCE_AT[symbol])) if symbol in _SINCE_AT else 0
        outputs = tuple(target(argument) for argument in rest if _is_output(argument))
        return [Question(f"{symbol}({self._inputs(tuple(rest))})", outputs, since)]

    def _inputs(self, arguments: tuple[Any, ...]) -> str:
        words = []
        for before, argument in zip((None, *arguments), arguments, strict=False):
            if is_handle(argument):
                words.append(f"@{self._name_handle(address(argument))}")
            elif argument is None:
                words.append("null")
            elif not _is_output(argument):
                if not is_text(target(before)):  # A number after a text buffer is only its size.
                    words.append(str(number(argument)))
            elif version := getattr(target(argument), "version", 0):
                words.append(f"version {version >> 24}")
        return ", ".join(words)


def _is_output(argument: Any) -> bool:
    return isinstance(argument, _REFERENCE | ctypes.Array)


def shifted(outputs: Any, microseconds: int) -> Any:
    """Returns the outputs with each sample's time moved."""
    if isinstance(outputs, list):
        return [shifted(output, microseconds) for output in outputs]
    if isinstance(outputs, dict) and "timeStamp" in outputs:
        return outputs | {"timeStamp": outputs["timeStamp"] + microseconds}
    return outputs
