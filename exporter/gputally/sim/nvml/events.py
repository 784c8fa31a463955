"""Xid events. As with the real library, one from before a card was registered is lost."""

import time
from typing import Any

import pynvml as nvml

from gputally.sim.fixture import FaultKind, FaultSpec
from gputally.sim.nvml.device import Device, NvmlCallError
from gputally.sim.nvml.pointers import fill, number, target, write_handle
from gputally.sim.script import Script

_NO_INSTANCE = 0xFFFFFFFF
_POLL_SECONDS = 0.05


class EventSet:
    def __init__(self, script: Script, node: str) -> None:
        self._script = script
        self._node = node
        self._handles: dict[int, int] = {}
        self._delivered: dict[int, int] = {}  # It counts the events delivered for each card.

    def register(self, device: Device, handle: int, types: Any) -> None:
        if number(types) != nvml.nvmlEventTypeXidCriticalError:
            raise NvmlCallError
        self._delivered.setdefault(device.card.index, len(self._xids(device.card.index)))
        self._handles[device.card.index] = handle

    def wait(self, _set: Any, out: Any, milliseconds: Any) -> None:
        deadline = time.monotonic() + number(milliseconds) / 1000
        while time.monotonic() < deadline:
            for card, handle in list(self._handles.items()):
                if due := self._xids(card)[self._delivered[card] :]:
                    self._delivered[card] += 1
                    xid, instance = due[0].xid, due[0].gpu_instance
                    fill(out, eventType=nvml.nvmlEventTypeXidCriticalError, eventData=xid)
                    fill(out, gpuInstanceId=_NO_INSTANCE if instance is None else instance)
                    fill(out, computeInstanceId=_NO_INSTANCE)
                    write_handle(nvml.byref(target(out)), handle)  # The first field is the device.
                    return
            time.sleep(_POLL_SECONDS)
        raise NvmlCallError(nvml.NVML_ERROR_TIMEOUT)

    def _xids(self, card: int) -> list[FaultSpec]:
        """A caller without the MIG monitor privilege gets only the events of the whole card."""
        cards = self._script.scene.machines[self._node].cards
        errors = cards[card].spec.errors if card < len(cards) else {}
        privileged = errors.get("nvmlDeviceGetGpuInstanceById") != nvml.NVML_ERROR_NO_PERMISSION
        faults = self._script.faults(self._node, FaultKind.XID, include_ended=True)
        return [
            fault
            for fault in sorted(faults, key=lambda fault: fault.start)
            if fault.card == card and (privileged or fault.gpu_instance is None)
        ]
