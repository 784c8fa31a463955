"""Listens for NVML's Xid events in a thread of its own."""

import ctypes
import threading
import time
from collections import deque
from typing import Any

import pynvml as nvml

from gputally.model.devices import Absence
from gputally.node.nvml.calls import NOT_AVAILABLE, call
from gputally.node.nvml.messages import Xid

# An event ends a wait at once. A shutdown does not, so a wait is long only where cycles are.
_WAIT_MILLISECONDS = (250, 1000)
_PAUSE_AFTER_ERROR_SECONDS = 1
_MOST_QUEUED = 2000


def _address(handle: Any) -> int | None:
    """Two handles to one card compare unequal, but point to the same place."""
    return ctypes.cast(handle, ctypes.c_void_p).value


class XidListener:
    def __init__(self) -> None:
        self._set = call(nvml.nvmlEventSetCreate)
        self._uuids: dict[int | None, str] = {}
        self._queue: deque[Xid] = deque(maxlen=_MOST_QUEUED)
        self._stopping = threading.Event()
        self._wait_milliseconds = min(_WAIT_MILLISECONDS)
        self._thread = threading.Thread(target=self._listen, name="events", daemon=True)
        self._thread.start()

    def watch(self, handle: Any, uuid: str) -> Absence | None:
        """Registers for the card's events. Returns the reason if NVML refuses."""
        if isinstance(self._set, Absence):
            return self._set
        if self._uuids.get(_address(handle)) == uuid:
            return None
        refusal: Absence | None = call(
            nvml.nvmlDeviceRegisterEvents, handle, nvml.nvmlEventTypeXidCriticalError, self._set
        )
        if refusal is None:
            self._uuids[_address(handle)] = uuid
        return refusal

    def pace(self, interval: float) -> None:
        shortest, longest = _WAIT_MILLISECONDS
        self._wait_milliseconds = min(max(shortest, int(100 * interval)), longest)

    def take(self) -> tuple[Xid, ...]:
        return tuple(self._queue.popleft() for _ in range(len(self._queue)))

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()
        if not isinstance(self._set, Absence):
            call(nvml.nvmlEventSetFree, self._set)

    def _listen(self) -> None:
        while not self._stopping.is_set() and not isinstance(self._set, Absence):
            try:
                event = nvml.nvmlEventSetWait_v2(self._set, self._wait_milliseconds)
            except nvml.NVMLError as error:
                if error.value != nvml.NVML_ERROR_TIMEOUT:  # with a lost card it returns at once
                    self._stopping.wait(_PAUSE_AFTER_ERROR_SECONDS)
                continue
            if uuid := self._uuids.get(_address(event.device)):
                instance = None if event.gpuInstanceId in NOT_AVAILABLE else event.gpuInstanceId
                self._queue.append(Xid(uuid, event.eventData, time.time(), instance))
