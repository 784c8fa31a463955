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
# They say nothing of the node.
UNRECORDED = (
    ALLOCATE,
    WAIT,
    "nvmlGpmSampleFree",
    "nvmlEventSetFree",
    "nvmlShutdown",
    *SYSTEM_EVENTS,
)

_GPM_SAMPLES = ("nvmlGpmSampleGet", "nvmlGpmMigSampleGet")
# Where the call says from when it wants samples.
_SINCE_AT = {
    "nvmlDeviceGetSamples": 2,
    "nvmlDeviceGetProcessUtilization": 3,
    "nvmlDeviceGetVgpuUtilization": 1,
}
_REFERENCE = type(ctypes.byref(ctypes.c_int()))


class Question(Struct, frozen=True):
    text: str
    outputs: tuple[Any, ...]  # where the library writes its answer
    since: int = 0  # samples' times are kept as offsets from this
    batched: bool = False  # its output has a return code of its own


class Questions:
    def __init__(self, name_handle: Callable[[int], int]) -> None:
        self._name_handle = name_handle
        self._sampled: dict[int, str] = {}  # what each GPM buffer holds a sample of

    def of(self, symbol: str, arguments: tuple[Any, ...]) -> list[Question]:
        """A batch is taken apart, so that a release that asks for other entries can still play."""
        if symbol == FIELD_VALUES:
            device, entries = self._inputs(arguments[:1]), target(arguments[2])
            return [
                Question(f"{symbol}({device}, {e.fieldId}, {e.scopeId})", (e,), batched=True)
                for e in entries[: number(arguments[1])]
            ]
        if symbol == "nvmlGpmMetricsGet":
            request = target(arguments[0])
            device = self._sampled.get(address(request.sample2), "")
            return [
                Question(f"{symbol}({device}, {each.metricId})", (each,), batched=True)
                for each in request.metrics[: request.numMetrics]
            ]
        if symbol in _GPM_SAMPLES:
            device = self._sampled[address(arguments[-1])] = self._inputs(arguments[:-1])
            return [Question(f"{symbol}({device})", ())]
        rest = list(arguments)
        since = number(rest.pop(_SINCE_AT[symbol])) if symbol in _SINCE_AT else 0
        outputs = tuple(target(each) for each in rest if _is_output(each))
        return [Question(f"{symbol}({self._inputs(tuple(rest))})", outputs, since)]

    def _inputs(self, arguments: tuple[Any, ...]) -> str:
        words = []
        for before, each in zip((None, *arguments), arguments, strict=False):
            if is_handle(each):
                words.append(f"@{self._name_handle(address(each))}")
            elif each is None:
                words.append("null")
            elif not _is_output(each):
                words += [] if is_text(target(before)) else [str(number(each))]  # not its size
            elif version := getattr(target(each), "version", 0):
                words.append(f"version {version >> 24}")
        return ", ".join(words)


def _is_output(argument: Any) -> bool:
    return isinstance(argument, _REFERENCE | ctypes.Array)


def shifted(outputs: Any, microseconds: int) -> Any:
    """With each sample's time moved."""
    if isinstance(outputs, list):
        return [shifted(each, microseconds) for each in outputs]
    if isinstance(outputs, dict) and "timeStamp" in outputs:
        return outputs | {"timeStamp": outputs["timeStamp"] + microseconds}
    return outputs
