"""A card that is not shared: its holder has all of it."""

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import Card
from gputally.sharing.mode import SharingMode

MODE = SharingMode(name="whole", compute_mode="whole_card", exclusive=True, whole_cards=True)


def allocation(holder: Holder, card: Card) -> Allocation:
    return Allocation(
        holder,
        card.uuid,
        MODE.name,
        share=1.0,
        memory_limit_bytes=card.memory_bytes,
        core_limit=1.0,
    )
