"""What an exporter would read from the driver and the kubelet of a simulated node.

The live demo reads these through NVML and gRPC, which is too slow for a week. So the week has only
the readings that reports, charts and health rules need.
"""

from collections.abc import Sequence

from gputally.model.allocations import Holder
from gputally.model.devices import (
    MIB,
    Card,
    CardState,
    Driver,
    MigDevice,
    MigInstance,
    Process,
    Reading,
    Use,
)
from gputally.model.sources import Source
from gputally.node.kubelet import Assignment, KubeletListing
from gputally.node.nvml.messages import CardSample, DriverSample, Xid
from gputally.node.owners import OwnerKind, ProcessOwner
from gputally.node.reporting import Inputs
from gputally.sharing.node_context import NodeContext
from gputally.sim.machine import SimCard, SimMachine, SimProcess
from gputally.sim.nvml.device import ENGINES, Device
from gputally.sim.script import Script

_MIG_SLICES = 7
# Each reading has the name of a value in a card's profile, and the factor to base units.
_READINGS = {
    Reading.UTILIZATION: ("utilization", 0.01),
    Reading.ENCODER_UTILIZATION: ("encoder", 0.01),
    Reading.DECODER_UTILIZATION: ("decoder", 0.01),
    Reading.MEMORY_USED: ("memory_used_mib", MIB),
    Reading.MEMORY_TOTAL: ("memory_total_mib", MIB),
    Reading.POWER: ("power_watts", 1),
    Reading.TEMPERATURE: ("temperature", 1),
    Reading.ROW_REMAP_FAILED: ("remap_failed", 1),
}
_SOURCES = (Source("kubelet", True), Source("api_server", True))


def node_inputs(script: Script, context: NodeContext, xids: Sequence[Xid]) -> Inputs:
    machine = script.scene.machines[context.node.name]
    cards = tuple(_card(Device(script, machine, card, None)) for card in machine.cards)
    driver = Driver(machine.spec.driver.version, machine.spec.driver.cuda)
    return Inputs(
        sample=DriverSample(driver, cards, tuple(xids)),
        owners={process.pid: _owner(process) for process in machine.processes},
        kubelet=_kubelet_listing(machine),
        api=context,
        sources=_SOURCES,
        log_events=(),
        host_pids=True,
    )


def _card(device: Device) -> CardSample:
    card = device.card
    readings: dict[str, float] = {
        reading: round(device.value(name) * factor, 3)
        for reading, (name, factor) in _READINGS.items()
        if device.has(name)
    }
    read = Card(
        card.index,
        card.uuid,
        CardState.UP,
        name=card.name,
        minor=card.minor,
        pci_bus_id=card.pci_bus_id,
        virtualization="none",
        readings=readings,
        mig_slices=_MIG_SLICES if card.partitions else None,
        instances=_instances(card, device),
        serial_number=card.serial_number,
        board_part_number=card.profile.board_part_number,
    )
    return CardSample(read, tuple(_process(process, device) for process in device.processes()))


def _instances(card: SimCard, device: Device) -> tuple[MigInstance, ...]:
    return tuple(
        MigInstance(
            id=part.instance,
            profile=part.profile,
            slices=part.slices,
            devices=(MigDevice(part.uuid, part.compute_instance, part.own_slices),),
            placement=part.start,
            readings={
                Reading.MEMORY_USED: device.used_mib(part.instance) * MIB,
                Reading.MEMORY_TOTAL: card.profile.mig[part.profile].memory_mib * MIB,
            },
        )
        for part in card.partitions
    )


def _process(process: SimProcess, device: Device) -> Process:
    memory = None if process.spec.memory_mib is None else process.spec.memory_mib * MIB
    if device.card.partitions:  # The driver gives no process's compute use under MIG.
        return Process(process.pid, Use(memory), device.partition_of(process).instance)
    levels = (device.engine(process.spec, engine) / 100 for engine in ENGINES)
    return Process(process.pid, Use(memory, *levels))


def _owner(process: SimProcess) -> ProcessOwner:
    if process.pod is None or process.container is None:
        return ProcessOwner(OwnerKind.HOST)
    holder = Holder(process.pod.namespace, process.pod.name, process.container.name)
    return ProcessOwner(OwnerKind.CONTAINER, holder)


def _kubelet_listing(machine: SimMachine) -> KubeletListing:
    devices = {
        Holder(pod.namespace, pod.name, container.name): map(machine.fill, container.devices)
        for pod in machine.spec.pods
        for container in pod.containers
    }
    assignments = sorted(
        Assignment(holder, machine.resource_of(device), device)
        for holder, given in devices.items()
        for device in given
    )
    return KubeletListing(frozenset(devices), tuple(assignments), (), frozenset(machine.devices))
