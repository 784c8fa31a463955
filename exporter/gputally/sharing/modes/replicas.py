"""Time-slicing and MPS: a holder's share is its replicas over those advertised."""

from msgspec.structs import replace

from gputally.model.allocations import Allocation
from gputally.model.objects import Node
from gputally.sharing.mode import SharingMode
from gputally.vendors import nvidia

TIME_SLICING = SharingMode(name="time_slicing", compute_mode="time_sliced")
MPS = SharingMode(name="mps", compute_mode="time_sliced", spelling="MPS")


def part_of_device(
    device: Allocation, *, held: int, advertised: int, node: Node, mps_server_seen: bool
) -> Allocation:
    """Scales the allocation of a whole device down to the replicas of it that are held."""
    fraction = min(1.0, held / advertised)
    share = device.share * fraction
    # Only the device plugin's own MPS gives each replica an equal part, and enforces it.
    enforced = nvidia.is_labelled_mps(node)
    memory = device.memory_limit_bytes
    return replace(
        device,
        mode=MPS.name if enforced or mps_server_seen else TIME_SLICING.name,
        share=share,
        memory_limit_bytes=int(memory * fraction) if enforced and memory else None,
        core_limit=share if enforced else None,
        slots=held,
    )
