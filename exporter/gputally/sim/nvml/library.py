"""The library itself: its symbols, its handles, and the faults that come before any answer."""

import ctypes
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pynvml as nvml

from gputally.model.devices import MIB
from gputally.sim.fixture import FaultKind, VgpuSpec
from gputally.sim.machine import SimCard, SimMachine, stable_uuid
from gputally.sim.nvml import card_users, sensors
from gputally.sim.nvml.device import Device, NvmlCallError
from gputally.sim.nvml.events import EventSet
from gputally.sim.nvml.gpm import GpmBuffers
from gputally.sim.nvml.pointers import (
    address,
    fill,
    number,
    target,
    write,
    write_handle,
    write_text,
)
from gputally.sim.nvml.sensors import Function
from gputally.sim.nvml.system_events import SystemEvents
from gputally.sim.nvml_recording.player import Player
from gputally.sim.script import Script

_HANDLES_PER_CARD = 16

# Each function is first exported by this driver version.
_INTRODUCED = {
    "nvmlDeviceGetMemoryInfo_v2": (510, 0),
    "nvmlDeviceGetComputeRunningProcesses_v3": (510, 0),
    "nvmlDeviceGetGraphicsRunningProcesses_v3": (510, 0),
    "nvmlDeviceGetMPSComputeRunningProcesses_v3": (510, 0),
    "nvmlGpmQueryDeviceSupport": (520, 0),
    "nvmlDeviceGetConfComputeMemSizeInfo": (535, 0),
    "nvmlDeviceGetRunningProcessDetailList": (535, 104),
    "nvmlDeviceGetCurrentClocksEventReasons": (535, 0),
    "nvmlDeviceGetGpuFabricInfoV": (550, 0),
    "nvmlDeviceGetNumaNodeId": (550, 0),
    "nvmlDeviceGetSramEccErrorStatus": (550, 0),
    "nvmlDeviceGetTemperatureV": (570, 0),
    "nvmlDeviceGetMarginTemperature": (570, 0),
    "nvmlSystemEventSetCreate": (575, 0),
}
_DRIVER_FAULTS = {
    FaultKind.NO_LIBRARY: nvml.NVML_ERROR_LIBRARY_NOT_FOUND,
    FaultKind.NO_DRIVER: nvml.NVML_ERROR_DRIVER_NOT_LOADED,
    FaultKind.VERSION_MISMATCH: nvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH,
    FaultKind.ACCESS_REVOKED: nvml.NVML_ERROR_UNKNOWN,
}


def install(script: Script, node: str) -> None:
    recording = script.scene.machines[node].spec.recording
    if recording:
        nvml.nvmlLib = Player(recording.nvml, lambda: script.clock)
    else:
        nvml.nvmlLib = FakeLibrary(script, node)


def _handle_of(card: SimCard) -> int:
    return (card.index + 1) * _HANDLES_PER_CARD


def _unsupported(*_: Any) -> None:
    raise NvmlCallError


class FakeLibrary:
    def __init__(self, script: Script, node: str) -> None:
        self._script = script
        self._node = node
        self._driver = self._machine.spec.driver  # A loaded library never changes.
        self._initialized = False
        path = os.environ.get("SIMULATED_NVML_CALLS")
        self._call_log = io.FileIO(path, "a") if path else None
        gpm = GpmBuffers()
        events = EventSet(script, node)
        self._on_device: dict[str, Function] = {
            f"nvmlDevice{name}": function
            for name, function in (sensors.FUNCTIONS | card_users.FUNCTIONS).items()
        } | {
            "nvmlDeviceGetMigDeviceHandleByIndex": self._mig_handle,
            "nvmlDeviceGetGpuInstanceById": self._instance_handle,
            "nvmlGpuInstanceGetInfo": self._instance_info,
            "nvmlDeviceGetConfComputeMemSizeInfo": _unsupported,
            "nvmlDeviceGetRunningProcessDetailList": _unsupported,
            "nvmlDeviceRegisterEvents": lambda device, types, _: events.register(
                device, _handle_of(device.card), types
            ),
            "nvmlGpmQueryDeviceSupport": gpm.query,
            "nvmlGpmSampleGet": gpm.sample,
            "nvmlGpmMigSampleGet": gpm.sample_instance,
        }
        major, minor = map(int, self._driver.cuda.split("."))
        self._without_device: dict[str, Function] = {
            "nvmlInitWithFlags": self._initialize,
            "nvmlShutdown": self._shut_down,
            "nvmlSystemGetDriverVersion": lambda out, _: write_text(out, self._driver.version),
            "nvmlSystemGetCudaDriverVersion": lambda out: write(out, major * 1000 + minor * 10),
            "nvmlDeviceGetCount_v2": lambda out: write(out, len(self._present())),
            "nvmlDeviceGetHandleByIndex_v2": self._card_handle,
            "nvmlEventSetCreate": lambda out: write_handle(out, 1),
            "nvmlEventSetWait_v2": events.wait,
            "nvmlEventSetFree": lambda _: None,
            "nvmlGpmSampleAlloc": gpm.allocate,
            "nvmlGpmSampleFree": gpm.free,
            "nvmlGpmMetricsGet": gpm.metrics,
            **SystemEvents(script, node).functions,
            **self._vgpu_functions(),
        }

    def __getattr__(self, symbol: str) -> Callable[..., int]:
        release = tuple(int(part) for part in self._driver.version.split(".")[:2] if part.isdigit())
        exported = symbol in self._on_device or symbol in self._without_device
        too_new = release < _INTRODUCED.get(symbol, ())
        if not exported or too_new or symbol in self._driver.missing_symbols:
            raise AttributeError(symbol)
        return partial(self._call, symbol)

    @property
    def _machine(self) -> SimMachine:
        return self._script.scene.machines[self._node]

    def _call(self, symbol: str, *arguments: Any) -> int:
        if self._call_log:
            self._call_log.write(f"{symbol}\n".encode())
        try:
            self._apply_faults(None)
            if not self._initialized and symbol != "nvmlInitWithFlags":
                raise NvmlCallError(nvml.NVML_ERROR_UNINITIALIZED)
            if symbol in self._without_device:
                self._without_device[symbol](*arguments)
            else:
                device = self._device(arguments[0])
                if code := device.card.spec.errors.get(symbol):
                    raise NvmlCallError(code)
                self._on_device[symbol](device, *arguments[1:])
        except NvmlCallError as refusal:
            return refusal.code
        return int(nvml.NVML_SUCCESS)

    def _initialize(self, _flags: Any) -> None:
        """It attaches every card, so a stuck one stalls it."""
        for card in self._machine.cards:
            self._stall(card.index)
        self._initialized = True

    def _shut_down(self) -> None:
        self._initialized = False
        if os.environ.get("SIMULATED_NVML_TRACE"):  # A clean shutdown leaves no other sign.
            print("simulated NVML: shut down", file=sys.stderr, flush=True)

    def _has_fault(self, kind: FaultKind, card: int | None) -> bool:
        return any(fault.card == card for fault in self._script.faults(self._node, kind))

    def _stall(self, card: int | None) -> None:
        if self._has_fault(FaultKind.HANG, card):
            threading.Event().wait()  # This call never returns, even when the fault ends.
        while self._has_fault(FaultKind.SLOW, card):
            time.sleep(0.05)

    def _apply_faults(self, card: int | None) -> None:
        if self._script.scene.faults[self._node]:
            self._apply_scripted_faults(card)
        if card is None and self._machine.spec.driver != self._driver:
            raise NvmlCallError(nvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH)

    def _apply_scripted_faults(self, card: int | None) -> None:
        if self._has_fault(FaultKind.CRASH, card):
            os.kill(os.getpid(), signal.SIGSEGV)
        self._stall(card)
        if card is not None:
            if self._has_fault(FaultKind.LOST, card) or self._has_fault(FaultKind.VANISHED, card):
                raise NvmlCallError(nvml.NVML_ERROR_GPU_IS_LOST)
            return
        for kind, code in _DRIVER_FAULTS.items():
            if self._has_fault(kind, None):
                raise NvmlCallError(code)

    def _present(self) -> list[SimCard]:
        return [
            card
            for card in self._machine.cards
            if not self._has_fault(FaultKind.VANISHED, card.index)
        ]

    def _device(self, handle: Any) -> Device:
        index, slot = divmod(address(handle) - _HANDLES_PER_CARD, _HANDLES_PER_CARD)
        self._apply_faults(index)
        cards = (machine := self._machine).cards
        if not 0 <= index < len(cards) or slot > len(cards[index].partitions):
            raise NvmlCallError(nvml.NVML_ERROR_INVALID_ARGUMENT)
        partition = cards[index].partitions[slot - 1] if slot else None
        return Device(self._script, machine, cards[index], partition)

    def _card_handle(self, index: Any, out: Any) -> None:
        cards = self._present()
        if number(index) >= len(cards):
            raise NvmlCallError(nvml.NVML_ERROR_INVALID_ARGUMENT)
        card = cards[number(index)]
        self._apply_faults(card.index)
        if code := card.spec.errors.get("nvmlDeviceGetHandleByIndex_v2"):
            raise NvmlCallError(code)
        write_handle(out, _handle_of(card))

    def _mig_handle(self, device: Device, slot: Any, out: Any) -> None:
        if number(slot) >= len(device.card.partitions):
            raise NvmlCallError(nvml.NVML_ERROR_NOT_FOUND)
        write_handle(out, _handle_of(device.card) + number(slot) + 1)

    def _instance_handle(self, device: Device, instance: Any, out: Any) -> None:
        ids = [partition.instance for partition in device.card.partitions]
        self._mig_handle(device, ids.index(number(instance)) if instance in ids else len(ids), out)

    def _instance_info(self, device: Device, out: Any) -> None:
        assert device.partition
        fill(out, id=device.partition.instance)
        fill(target(out).placement, start=device.partition.start)

    def _vgpu_functions(self) -> dict[str, Function]:
        def spec(instance: Any) -> VgpuSpec:
            card, position = card_users.vgpu_card_and_position(number(instance))
            vgpus = self._machine.cards[card].spec.vgpus
            if position >= len(vgpus):
                raise NvmlCallError(nvml.NVML_ERROR_NOT_FOUND)
            return vgpus[position]

        def license_info(instance: Any, out: Any) -> None:
            until = spec(instance).licensed_until
            fill(out, isLicensed=bool(until), currentState=5 if until else 3)
            card_users.write_expiry(target(out).licenseExpiry, until)

        return {
            "nvmlVgpuInstanceGetUUID": lambda instance, out, _: write_text(
                out, stable_uuid(spec(instance).vm, instance)
            ),
            "nvmlVgpuInstanceGetVmID": lambda instance, out, *_: write_text(out, spec(instance).vm),
            "nvmlVgpuInstanceGetType": lambda instance, out: write(out, number(instance)),
            "nvmlVgpuInstanceGetFbUsage": lambda instance, out: card_users.write_framebuffer_usage(
                out, spec(instance).used_mib
            ),
            "nvmlVgpuInstanceGetLicenseInfo_v2": license_info,
            "nvmlVgpuTypeGetName": lambda instance, out, _: write_text(out, spec(instance).type),
            "nvmlVgpuTypeGetFramebufferSize": lambda instance, out: write(
                out, spec(instance).memory_mib * MIB, ctypes.c_ulonglong
            ),
        }
