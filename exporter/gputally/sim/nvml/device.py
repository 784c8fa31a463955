"""What a simulated card's sensors show at this moment, in the fixture's units."""

import math

import pynvml as nvml

from gputally.sim.fixture import FaultKind, ProcessSpec
from gputally.sim.machine import Partition, SimCard, SimMachine, SimProcess
from gputally.sim.script import Script

ENGINES = ("sm", "memory_bandwidth", "encoder", "decoder")

_FROM_PROCESSES = dict(zip(("utilization", *ENGINES[1:]), ENGINES, strict=True))
_UNSUPPORTED_UNDER_MIG = ("nvlink", "remap", "process_utilization", *_FROM_PROCESSES)


class NvmlCallError(Exception):
    """Ends a call with this NVML return code."""

    def __init__(self, code: int = nvml.NVML_ERROR_NOT_SUPPORTED) -> None:
        self.code = code


class Device:
    """What a handle stands for: a card, or one of its MIG devices."""

    def __init__(
        self, script: Script, machine: SimMachine, card: SimCard, partition: Partition | None
    ) -> None:
        self.machine = machine  # It is kept because the fixture can change during a call.
        self.card = card
        self.partition = partition
        self.clock = script.clock
        self._overrides = dict(card.spec.values)
        for fault in script.faults(machine.spec.name, FaultKind.VALUES):
            if fault.card in (None, card.index):
                self._overrides |= fault.values

    def processes(self, instance: int | None = None) -> list[SimProcess]:
        """Returns the processes of the card, or of one GPU instance."""
        return [
            process
            for process in self.machine.processes
            if process.spec.card == self.card.index
            and (instance is None or self.partition_of(process).instance == instance)
        ]

    def partition_of(self, process: SimProcess) -> Partition:
        return self.card.partitions[process.spec.instance or 0]

    def engine(self, process: ProcessSpec, name: str, seconds_ago: float = 0) -> int:
        level: int = getattr(process, name)
        if process.burst and not process.burst[0] <= self.clock - seconds_ago < process.burst[1]:
            return 0
        if not process.wave_seconds:
            return level
        return round(level * (0.75 + math.cos(self.clock * math.tau / process.wave_seconds) / 4))

    def activity(self, name: str, instance: int | None = None, seconds_ago: float = 0) -> int:
        levels = (
            self.engine(process.spec, name, seconds_ago) for process in self.processes(instance)
        )
        return min(100, sum(level for level in levels if level <= 100))

    def used_mib(self, instance: int | None = None) -> int:
        per_slice = int(self._overrides.get("mig_idle_mib_per_slice") or 0)
        idle = {
            part.instance: per_slice * part.slices or self.card.profile.mig[part.profile].idle_mib
            for part in self.card.partitions
            if instance in (None, part.instance)
        }.values()
        held = (process.spec.memory_mib or 0 for process in self.processes(instance))
        return sum(idle) + sum(held)

    def has(self, name: str) -> bool:
        try:
            self.value(name)
        except NvmlCallError:
            return False
        return True

    def value(self, name: str) -> float:
        if name in self.card.spec.errors:
            raise NvmlCallError(self.card.spec.errors[name])
        if self.card.spec.mig is not None and name.startswith(_UNSUPPORTED_UNDER_MIG):
            raise NvmlCallError
        if name in self._overrides:
            given: float | tuple[float, float] | None = self._overrides[name]
        elif name in _FROM_PROCESSES:
            given = self.activity(_FROM_PROCESSES[name])
        elif name == "memory_used_mib":
            given = self.used_mib()
        else:
            given = self.card.profile.values.get(name)
        if given is None:
            raise NvmlCallError
        if isinstance(given, tuple):
            idle, loaded = given
            load = self.activity("sm") / 100
            # Clocks and links leave their power-saving state at the first sign of work.
            stepwise = name.endswith(("_mhz", "_state", "_generation", "_reasons"))
            return idle + (loaded - idle) * (math.ceil(load) if stepwise else load)
        return given

    def integer(self, name: str, factor: float = 1) -> int:
        return round(self.value(name) * factor)


class RisingCounters:
    """These grow at a sensor's rate, and never fall when the NVML worker is replaced."""

    _HEAD_START_SECONDS = 3600

    def __init__(self) -> None:
        self._totals: dict[tuple[str, str], tuple[float, float]] = {}

    def read(self, device: Device, rate: str) -> float:
        now, current = device.clock, device.value(rate)
        given = device.card.profile.values.get(rate) or current
        highest = max(given) if isinstance(given, tuple) else given
        key = (device.card.uuid, rate)
        read_at, amount = self._totals.get(key, (now, highest * (self._HEAD_START_SECONDS + now)))
        self._totals[key] = (now, amount + current * max(0, now - read_at))
        return self._totals[key][1]
