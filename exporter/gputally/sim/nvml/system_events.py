"""The event for a card that is being unbound. One from before the registration is lost."""

import time
from typing import Any

import pynvml as nvml

from gputally.sim.fixture import FaultKind
from gputally.sim.nvml.device import NvmlCallError
from gputally.sim.nvml.pointers import target
from gputally.sim.nvml.sensors import Function
from gputally.sim.script import Script

_POLL_SECONDS = 0.1


class SystemEvents:
    def __init__(self, script: Script, node: str) -> None:
        self._script = script
        self._node = node
        self._delivered: int | None = None  # It is None until the event is asked for.

    @property
    def functions(self) -> dict[str, Function]:
        return {
            "nvmlSystemEventSetCreate": self._create,
            "nvmlSystemRegisterEvents": self._register,
            "nvmlSystemEventSetWait": self._wait,
            "nvmlSystemEventSetFree": lambda _: None,
        }

    def _unbinds(self) -> int:
        return len(self._script.faults(self._node, FaultKind.UNBIND, include_ended=True))

    def _create(self, request: Any) -> None:
        target(request).set = nvml.cast(1, nvml.c_nvmlSystemEventSet_t)

    def _register(self, request: Any) -> None:
        if target(request).eventTypes & nvml.nvmlSystemEventTypeGpuDriverUnbind:
            self._delivered = self._unbinds()

    def _wait(self, reference: Any) -> None:
        request = target(reference)
        deadline = time.monotonic() + request.timeoutms / 1000
        while time.monotonic() < deadline:
            if self._delivered is not None and self._unbinds() > self._delivered:
                self._delivered += 1
                request.data[0].eventType = nvml.nvmlSystemEventTypeGpuDriverUnbind
                request.numEvent = 1
                return
            time.sleep(_POLL_SECONDS)
        raise NvmlCallError(nvml.NVML_ERROR_TIMEOUT)
