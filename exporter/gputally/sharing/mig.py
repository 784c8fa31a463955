"""MIG: a holder's share is its compute slices over the card's."""

import re
from functools import lru_cache

from msgspec import Struct

from gputally.model.allocations import Allocation, Holder, Mode
from gputally.model.devices import Card, MigInstance, Reading
from gputally.sharing.device_ids import DeviceLocation
from gputally.sharing.node_context import NodeContext

_PROFILE = re.compile(r"(?:(?P<c>[1-8])c\.)?(?P<g>[1-8])g\.(?P<gb>[1-9][0-9]{0,3})gb")
_FOUR_SLICE_MODELS = re.compile(r"A30\b|RTX.PRO.6000")
_MEMORY_IN_NAME = re.compile(r"([0-9]{1,4})GB")


class MigProfileSize(Struct, frozen=True):
    slices: int
    memory_gb: int


@lru_cache(maxsize=1024)
def find_profile(text: str) -> MigProfileSize | None:
    """Reads `1g.10gb` or `1c.3g.40gb` out of a resource name, label or product name."""
    match = _PROFILE.search(text)
    return MigProfileSize(int(match["c"] or match["g"]), int(match["gb"])) if match else None


def slices_per_card(context: NodeContext, product: str) -> int:
    measured = next((card.mig_slices for card in context.cards if card.mig_slices), None)
    return measured or (4 if _FOUR_SLICE_MODELS.search(product) else 7)


def instances_per_card(profile: MigProfileSize, slices: int, product: str) -> int:
    fits = slices // profile.slices
    if memory := _MEMORY_IN_NAME.search(product):
        fits = min(fits, int(memory[1]) // profile.memory_gb)
    return max(1, fits)


def exclusive(holder: Holder, place: DeviceLocation) -> Allocation:
    """What a holder has when the whole of that place is its own."""
    card, instance = place.card, place.instance
    if instance is None or card.mig_slices is None:
        return Allocation(holder, card.uuid, Mode.WHOLE, 1.0, card.memory_bytes, 1.0)
    share = (place.device or instance).slices / card.mig_slices
    # Compute instances draw on their GPU instance's memory together, so none has a limit.
    memory = instance.readings.get(Reading.MEMORY_TOTAL)
    alone = place.device is None or len(instance.devices) == 1
    limit = int(memory) if memory and alone else None
    return Allocation(holder, card.uuid, Mode.MIG, share, limit, share, 1, (instance.id,))


def observed_instance(holder: Holder, card: Card, context: NodeContext) -> MigInstance | None:
    """The instance in which all of a container's processes on that card run."""
    seen = {
        each.gpu_instance
        for each in context.process_locations.get(holder, ())
        if each.uuid == card.uuid
    }
    return next((each for each in card.instances if {each.id} == seen), None)
