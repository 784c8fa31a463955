"""What each exporter would answer for one node of a fixture, with its default settings."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping

from gputally.metrics.catalogue.own import SIMULATED
from gputally.model.allocations import Holder
from gputally.sim.fixture import FaultKind
from gputally.sim.machine import Partition, SimCard, SimMachine, digest
from gputally.sim.nvml.device import Device
from gputally.sim.script import Script

_NOBODY = Holder("", "", "")


class _EnergyMeters:
    """They rise even while the fixture's clock is stopped, or the card would look frozen."""

    def __init__(self) -> None:
        self._totals: dict[str, tuple[float, float]] = {}

    def joules(self, sensors: Device) -> float:
        now, uuid = time.monotonic(), sensors.card.uuid
        read_at, joules = self._totals.get(uuid, (now - 3600, 0.0))
        self._totals[uuid] = (now, joules + sensors.value("power_watts") * (now - read_at))
        return self._totals[uuid][1]


class SimulatedScrapes:
    def __init__(self, script: Script, node: str) -> None:
        self._script, self._node = script, node
        self._energy = _EnergyMeters()
        self._last_text = ""

    def text(self, now: float | None = None) -> str:
        """During the fault `hang`, it repeats its last answer, as an exporter's cache does."""
        if not (self._last_text and self._script.faults(self._node, FaultKind.HANG)):
            machine = self._script.scene.machines[self._node]
            page = _Page(self._script, machine, self._energy, now or time.time())
            for card in machine.cards:
                if not page.is_unreadable(card):
                    _WRITERS[machine.spec.exporter](page, card)
            self._last_text = page.text()
        return self._last_text


class _Page:
    def __init__(
        self, script: Script, machine: SimMachine, energy: _EnergyMeters, now: float
    ) -> None:
        self.script, self.machine, self.energy, self.now = script, machine, energy, now
        self._lines: defaultdict[str, list[str]] = defaultdict(list)
        self.add(SIMULATED.name, {}, 1)

    def add(
        self, name: str, labels: Mapping[str, object], value: float | None, stamp: str = ""
    ) -> None:
        if value is not None:
            escaped = (
                (key, str(text).replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n"))
                for key, text in labels.items()
            )
            inside = ",".join(f'{key}="{text}"' for key, text in escaped)
            line = f"{name}{{{inside}}}" if labels else name
            self._lines[name].append(f"{line} {value:.15g} {stamp}".rstrip())

    def has(self, name: str) -> bool:
        return name in self._lines

    def text(self) -> str:
        lines = []
        for name, samples in self._lines.items():
            kind = "counter" if name == "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION" else "gauge"
            lines += [f"# HELP {name} Simulated.", f"# TYPE {name} {kind}", *samples]
        return "\n".join(lines) + "\n"

    def faults(self, kind: FaultKind, card: SimCard, include_ended: bool = False) -> list[int]:
        """Returns the Xid of each such fault, which is 0 for other kinds."""
        faults = self.script.faults(self.machine.spec.name, kind, include_ended)
        return [fault.xid for fault in faults if fault.card in (None, card.index)]

    def is_unreadable(self, card: SimCard) -> bool:
        kinds = (FaultKind.LOST, FaultKind.VANISHED, FaultKind.NO_DRIVER)
        return any(self.faults(kind, card) for kind in kinds)

    def holder(self, uuid: str, card: SimCard) -> Holder:
        """Each exporter names only one of the containers that share a device."""
        if self.faults(FaultKind.KUBELET_DOWN, card):
            return _NOBODY
        holders = (
            Holder(pod.namespace, pod.name, container.name)
            for pod in self.machine.spec.pods
            for container in pod.containers
            if any(self.machine.fill(device).startswith(uuid) for device in container.devices)
        )
        return next(holders, _NOBODY)

    def sensors(self, card: SimCard) -> Device:
        return Device(self.script, self.machine, card, None)


def _value(sensors: Device, name: str, factor: float = 1) -> float | None:
    return sensors.value(name) * factor if sensors.has(name) else None


_DCGM_SENSORS = {
    "SM_CLOCK": "sm_clock_mhz",
    "MEM_CLOCK": "memory_clock_mhz",
    "MEMORY_TEMP": "memory_temperature",
    "GPU_TEMP": "temperature",
    "POWER_USAGE": "power_watts",
    "PCIE_REPLAY_COUNTER": "pcie_replays",
    "GPU_UTIL": "utilization",
    "MEM_COPY_UTIL": "memory_bandwidth",
    "ENC_UTIL": "encoder",
    "DEC_UTIL": "decoder",
    "UNCORRECTABLE_REMAPPED_ROWS": "remapped_uncorrectable",
    "CORRECTABLE_REMAPPED_ROWS": "remapped_correctable",
    "ROW_REMAP_FAILURE": "remap_failed",
}


def _dcgm(page: _Page, card: SimCard) -> None:
    sensors, spec = page.sensors(card), page.machine.spec
    energy = round(page.energy.joules(sensors) * 1000)
    last_xid = (page.faults(FaultKind.XID, card, include_ended=True) or [0])[-1]
    instances: dict[int, Partition | None] = {part.instance: part for part in card.partitions}
    for partition in instances.values() if instances else [None]:
        labels: dict[str, object] = {
            "gpu": card.index,
            "UUID": card.uuid,
            "pci_bus_id": f"00000000:{card.pci_bus:02X}:00.0",
            "device": f"nvidia{card.index}",
            "modelName": card.name,
        }
        instance = partition.instance if partition else None
        reserved = 0 if partition else _value(sensors, "memory_reserved_mib") or 0
        size = sensors.value("memory_total_mib")
        if partition:
            labels |= {"GPU_I_PROFILE": partition.profile, "GPU_I_ID": instance}
            size = card.profile.mig[partition.profile].memory_mib
        labels |= {"Hostname": spec.name, "DCGM_FI_DRIVER_VERSION": spec.driver.version}
        if (holder := page.holder(partition.uuid if partition else card.uuid, card)).pod:
            labels |= {"container": holder.container, "namespace": holder.namespace}
            labels["pod"] = holder.pod
        used, busy = sensors.used_mib(instance), sensors.activity("sm", instance) / 100
        values = {field: _value(sensors, name) for field, name in _DCGM_SENSORS.items()} | {
            "TOTAL_ENERGY_CONSUMPTION": energy,
            "XID_ERRORS": last_xid,
            "FB_FREE": size - reserved - used,
            "FB_USED": used,
            "FB_RESERVED": reserved,
        }
        for field, value in values.items():
            page.add(f"DCGM_FI_DEV_{field}", labels, value)
        page.add("DCGM_FI_PROF_GR_ENGINE_ACTIVE", labels, busy)
        page.add("DCGM_FI_PROF_PIPE_TENSOR_ACTIVE", labels, round(busy / 2, 6))
        page.add("DCGM_FI_PROF_DRAM_ACTIVE", labels, round(busy / 3, 6))


def _npu(page: _Page, card: SimCard) -> None:
    sensors, holder = page.sensors(card), page.holder(card.uuid, card)
    die_id = digest(card.uuid).upper()
    labels = {
        "container_name": holder.container,
        "id": card.index,
        "model_name": card.name,
        "namespace": holder.namespace,
        "pcie_bus_info": f"0000:{card.pci_bus:02X}:00.0",
        "pod_name": holder.pod,
        "vdie_id": "-".join(die_id[start : start + 8] for start in range(0, 40, 8)),
    }
    values = {
        "utilization": sensors.value("utilization"),
        "hbm_used_memory": sensors.used_mib() + sensors.value("memory_reserved_mib"),
        "hbm_total_memory": sensors.value("memory_total_mib"),
        "power": round(sensors.value("power_watts"), 1),
        "temperature": sensors.integer("temperature"),
        "health_status": 0 if page.faults(FaultKind.WITHHELD, card) else 1,
    }
    stamp = str(round(page.now * 1000))
    if not page.has("machine_npu_nums"):
        page.add("machine_npu_nums", {}, len(page.machine.cards))
    for field, value in values.items():
        page.add(f"npu_chip_info_{field}", labels, value, stamp)
    if holder.pod:
        page.add("container_npu_utilization", labels, values["utilization"], stamp)


def _amd(page: _Page, card: SimCard) -> None:
    sensors, holder = page.sensors(card), page.holder(card.uuid, card)
    labels = {
        "card_model": card.profile.board_part_number,
        "container": holder.container,
        "gpu_compute_partition_type": "spx",
        "gpu_id": card.index,
        "gpu_memory_partition_type": "nps1",
        "gpu_partition_id": 0,
        "hostname": page.machine.spec.name,
        "namespace": holder.namespace,
        "pod": holder.pod,
        "serial_number": f"{int(digest(card.uuid)[:9], 16):012d}",
    }
    values = {
        "gfx_activity": sensors.value("utilization"),
        "used_vram": sensors.used_mib() + sensors.value("memory_reserved_mib"),
        "total_vram": sensors.value("memory_total_mib"),
        "package_power": sensors.integer("power_watts"),
        "energy_consumed": round(page.energy.joules(sensors) * 1e6),
        "junction_temperature": sensors.integer("temperature"),
        "health": 0 if page.faults(FaultKind.WITHHELD, card) else 1,
    }
    for field, value in values.items():
        page.add(f"gpu_{field}", labels, value)


_WRITERS: dict[str, Callable[[_Page, SimCard], None]] = {
    "dcgm-exporter": _dcgm,
    "npu-exporter": _npu,
    "device-metrics-exporter": _amd,
}
