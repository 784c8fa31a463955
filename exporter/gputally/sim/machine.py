"""One node of a fixture with everything filled in: UUIDs, pids, MIG instances and device IDs."""

import hashlib
import re
from functools import cache
from pathlib import Path
from string import Template
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from gputally.config.files import load_versioned
from gputally.model.errors import UserError
from gputally.sim.fixture import (
    FIXTURE_VERSION,
    CardProfile,
    CardSpec,
    ContainerSpec,
    NodeSpec,
    PodSpec,
    ProcessSpec,
    Profiles,
)

_FIRST_PID = 10_001
_MIG_NAME = re.compile(r"(?:([1-7])c\.)?(([1-7])g\.\d+gb)")
_MEMORY_SLICES = {3: 4, 7: 8}
_IN_NO_PROFILE = {
    "utilization",
    "memory_bandwidth",
    "encoder",
    "decoder",
    "memory_used_mib",
    "tensor",
    "numa_node",
    "mig_idle_mib_per_slice",
    "nvlinks_asleep",
    "nvlink5_errors",
    "nvlink5_recoveries",
}


def shipped(name: str) -> Path:
    """Finds a file of fixtures/ in the installed package, or else in the checkout."""
    here = Path(__file__).parent
    packaged = here / "fixtures" / name
    return packaged if packaged.exists() else here.parents[2] / "fixtures" / name


@cache
def profiles() -> dict[str, CardProfile]:
    return load_versioned(shipped("cards/profiles.yaml"), Profiles, FIXTURE_VERSION).profiles


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def stable_uuid(*parts: object) -> str:
    return str(UUID(digest(*parts)[:32]))


class Partition(Struct, frozen=True):
    """One MIG compute instance. `slices` are its GPU instance's, and `own_slices` its own."""

    uuid: str
    name: str
    profile: str
    instance: int
    compute_instance: int
    slices: int
    own_slices: int
    start: int


class SimCard(Struct, frozen=True):
    index: int
    uuid: str
    minor: int
    spec: CardSpec
    profile: CardProfile
    partitions: tuple[Partition, ...]

    @property
    def name(self) -> str:
        return self.spec.name or self.profile.name

    @property
    def pci_bus(self) -> int:
        return 0x10 + self.index

    @property
    def pci_bus_id(self) -> str:
        return f"00000000:{self.pci_bus:02X}:00.0"

    @property
    def serial_number(self) -> str:
        if not self.profile.board_part_number:
            return ""
        return f"{int(digest(self.uuid), 16) % 10**13:013d}"


class SimProcess(Struct, frozen=True):
    pid: int
    spec: ProcessSpec
    pod: PodSpec | None = None
    container: ContainerSpec | None = None


class SimMachine:
    def __init__(self, spec: NodeSpec) -> None:
        self.spec = spec
        specs = [card for card in spec.cards for _ in range(card.count)]
        self.cards = [_card(spec.name, index, card) for index, card in enumerate(specs)]
        owned: list[tuple[ProcessSpec, PodSpec | None, ContainerSpec | None]] = [
            (process, pod, container)
            for pod in spec.pods
            for container in pod.containers
            for process in container.processes
        ]
        owned += [(process, None, None) for process in spec.processes]
        self.processes = [
            SimProcess(
                _FIRST_PID + position if process.pid is None else process.pid,
                process,
                pod,
                container,
            )
            for position, (process, pod, container) in enumerate(owned)
        ]
        self._check()
        self._names = {f"gpu{card.index}": card.uuid for card in self.cards} | {
            f"mig{card.index}_{position}": partition.uuid
            for card in self.cards
            for position, partition in enumerate(card.partitions)
        }
        self.devices = {
            device_id: (resource, card.index)
            for card in self.cards
            for device_id, resource in self._advertised(card)
        }

    def fill(self, text: str) -> str:
        """Replaces $gpu0 and $mig0_1 with UUIDs."""
        return Template(text).safe_substitute(self._names)

    def resource_of(self, device_id: str) -> str:
        return self.devices.get(device_id, (self.spec.plugin.resource, 0))[0]

    def pod_uid(self, pod: PodSpec) -> str:
        return stable_uuid(pod.namespace, pod.name)

    def container_id(self, pod: PodSpec, container: ContainerSpec) -> str:
        return digest(pod.namespace, pod.name, container.name)

    def _check(self) -> None:
        adapters = [port.device for port in self.spec.rdma]
        if len(set(adapters)) < len(adapters):
            raise UserError("two entries of `rdma` have the same `device`")
        for fault in self.spec.faults:
            if fault.device and fault.device not in adapters:
                raise UserError(f"a fault is on the device `{fault.device}`, which `rdma` lacks")
        for process in (process.spec for process in self.processes):
            if process.card >= len(self.cards):
                raise UserError(f"a process is on card {process.card}, which the node lacks")
            partitions = self.cards[process.card].partitions
            if process.instance not in (range(len(partitions)) or [None]):
                raise UserError(
                    f"a process on card {process.card} needs an `instance` from the card's `mig`"
                )

    def _advertised(self, card: SimCard) -> list[tuple[str, str]]:
        plugin = self.spec.plugin
        if plugin.ids == "none":
            return []
        if plugin.ids == "tokens":
            return [
                (f"{card.uuid}-{replica}", plugin.resource) for replica in range(plugin.replicas)
            ]
        whole = f"nvidia{card.minor}" if plugin.ids == "gke" else card.uuid
        devices = [(whole, plugin.resource)] if card.spec.mig is None else []
        for partition in card.partitions:
            device_id = {
                "uuid": partition.uuid,
                "gke": f"{whole}/gi{partition.instance}",
                "old_mig": f"MIG-{whole}/{partition.instance}/{partition.compute_instance}",
            }[plugin.ids]
            single = plugin.mig_strategy == "single" or plugin.ids == "gke"
            suffix = ".shared" if plugin.resource.endswith(".shared") else ""
            mixed = f"nvidia.com/mig-{partition.name}{suffix}"
            devices.append((device_id, plugin.resource if single else mixed))
        if plugin.replicas == 1:
            return devices
        separator = "/vgpu" if plugin.ids == "gke" else "::"
        return [
            (f"{device_id}{separator}{replica}", name)
            for device_id, name in devices
            for replica in range(plugin.replicas)
        ]


def _card(node: str, index: int, spec: CardSpec) -> SimCard:
    known = profiles()
    if spec.profile not in known:
        raise UserError(f"there is no card profile `{spec.profile}`: use one of {', '.join(known)}")
    names = _IN_NO_PROFILE.union(*(profile.values for profile in known.values()))
    if unknown := sorted(spec.values.keys() - names):
        raise UserError(f"a card has no value `{unknown[0]}`: see fixtures/cards/profiles.yaml")
    uuid = spec.uuid or f"GPU-{digest(node)[:8]}-0000-4000-8000-{index:012d}"
    minor = index if spec.minor is None else spec.minor
    card = SimCard(index, uuid, minor, spec, profile=known[spec.profile], partitions=())
    return replace(card, partitions=tuple(_partitions(card)))


def _partitions(card: SimCard) -> list[Partition]:
    """Names like 1c.3g.40gb that follow one another share a GPU instance until it is full."""
    found: list[Partition] = []
    instance, start, end, free_slices = card.spec.first_instance_id - 1, 0, 0, 0
    for name in card.spec.mig or ():
        match = _MIG_NAME.fullmatch(name)
        if not match or match[2] not in card.profile.mig:
            raise UserError(f"{card.spec.profile} has no MIG profile `{name}`")
        slices, own = int(match[3]), int(match[1] or match[3])
        if own > free_slices or found[-1].profile != match[2]:
            instance, start, free_slices = instance + 1, end, slices
            end += _MEMORY_SLICES.get(slices, slices)
        free_slices -= own
        compute_instance = sum(partition.instance == instance for partition in found)
        uuid = f"MIG-{stable_uuid(card.uuid, name, instance, compute_instance, start)}"
        found.append(
            Partition(
                uuid=uuid,
                name=name,
                profile=match[2],
                instance=instance,
                compute_instance=compute_instance,
                slices=slices,
                own_slices=own,
                start=start,
            )
        )
    return found
