"""Notices that the kernel wants to unbind a card, which waits until every client has closed it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pynvml as nvml

_WAIT_SECONDS = 1


class UnbindWatch:
    """This does nothing on drivers before R575, which lack the event."""

    def __init__(self, on_unbind: Callable[[], None]) -> None:
        self._on_unbind = on_unbind
        self._stopping = threading.Event()
        self._finished = threading.Event()
        try:
            events = nvml.nvmlSystemEventSetCreate(nvml.nvmlSystemEventSetCreateRequest_v1)
            nvml.nvmlSystemRegisterEvents(
                nvml.nvmlSystemRegisterEventRequest_v1,
                nvml.nvmlSystemEventTypeGpuDriverUnbind,
                events,
            )
        except nvml.NVMLError:
            self._finished.set()
            return
        threading.Thread(target=self._listen, args=(events,), name="unbind", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def join(self) -> None:
        self._finished.wait()

    def _listen(self, events: Any) -> None:
        unbound = False
        while not (unbound or self._stopping.is_set()):
            began = time.monotonic()
            unbound = _wait(events)
            if not unbound:  # a wait that fails returns at once
                self._stopping.wait(began + _WAIT_SECONDS - time.monotonic())
        with suppress(nvml.NVMLError):
            nvml.nvmlSystemEventSetFree(nvml.nvmlSystemEventSetFreeRequest_v1, events)
        self._finished.set()
        if unbound:
            self._on_unbind()


def _wait(events: Any) -> bool:
    room = (nvml.c_nvmlSystemEventData_v1_t * 1)()
    try:
        found = nvml.nvmlSystemEventSetWait(
            nvml.nvmlSystemEventSetWaitRequest_v1, events, _WAIT_SECONDS * 1000, room, len(room)
        )
    except nvml.NVMLError:
        return False
    return any(event["eventType"] & nvml.nvmlSystemEventTypeGpuDriverUnbind for event in found)
