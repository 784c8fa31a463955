"""The share rule: how much of a card each holder is charged for."""

from collections.abc import Iterable

from msgspec.structs import replace

from gputally.model.allocations import Allocation
from gputally.model.grouping import group_by
from gputally.model.maybe import total


def vgpu_share(memory: float, card_memory: float | None, core_limit: float | None) -> float:
    """A slice's share is the larger of its fractions of the card's memory and cores."""
    if not card_memory and memory > 0:
        return 1.0  # Any memory on a card of unknown size counts as all of the card.
    memory_fraction = memory / card_memory if card_memory else 0.0
    return min(1.0, max(memory_fraction, core_limit or 0.0))


def merge_and_cap(allocations: Iterable[Allocation]) -> list[Allocation]:
    """Gives one allocation per container and card, scaled so that no card's sum is above 1."""
    found = []
    for uuid, on_card in group_by(allocations, lambda held: held.uuid).items():
        if not uuid:
            found += on_card
            continue
        merged = [_merge(parts) for parts in group_by(on_card, lambda held: held.holder).values()]
        total_share = sum(held.share for held in merged)
        if total_share > 1:
            merged = [replace(held, share=held.share / total_share) for held in merged]
        found += merged
    return found


def _merge(parts: list[Allocation]) -> Allocation:
    if len(parts) == 1:
        return parts[0]
    instances = {instance for part in parts for instance in part.gpu_instances}
    return replace(
        parts[0],
        share=sum(part.share for part in parts),
        memory_limit_bytes=total(part.memory_limit_bytes for part in parts),
        core_limit=total(part.core_limit for part in parts),
        slots=sum(part.slots for part in parts),
        gpu_instances=tuple(sorted(instances)),
    )
