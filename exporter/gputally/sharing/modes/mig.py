"""MIG: a holder's share is its compute slices over the card's."""

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import Card, MigInstance, Reading
from gputally.sharing.device_ids import DeviceLocation
from gputally.sharing.mode import SharingMode
from gputally.sharing.modes import whole
from gputally.sharing.node_context import NodeContext
from gputally.vendors import nvidia

MODE = SharingMode(
    name=nvidia.MIG_MODE, compute_mode="mig", spelling="MIG", exclusive=True, partitions=True
)


def exclusive_allocation(holder: Holder, location: DeviceLocation) -> Allocation:
    """What a container holds when it has that card or that instance to itself."""
    card, instance = location.card, location.instance
    if instance is None or card.mig_slices is None:
        return whole.allocation(holder, card)
    share = (location.device or instance).slices / card.mig_slices
    # Compute instances draw on their GPU instance's memory together, so none has a limit.
    memory = instance.readings.get(Reading.MEMORY_TOTAL)
    has_all_memory = location.device is None or len(instance.devices) == 1
    return Allocation(
        holder,
        card.uuid,
        MODE.name,
        share=share,
        memory_limit_bytes=int(memory) if memory and has_all_memory else None,
        core_limit=share,
        gpu_instances=(instance.id,),
    )


def observed_instance(holder: Holder, card: Card, context: NodeContext) -> MigInstance | None:
    """The instance in which all of a container's processes on that card run."""
    used_ids = {
        location.gpu_instance
        for location in context.process_locations.get(holder, ())
        if location.uuid == card.uuid
    }
    return next((instance for instance in card.instances if {instance.id} == used_ids), None)
