"""The share rule: how much of a card each holder is charged for."""

from collections.abc import Iterable

from msgspec.structs import replace

from gputally.model.allocations import Allocation
from gputally.model.grouping import group_by
from gputally.model.maybe import total


def vgpu_share(memory: float, card_memory: float | None, core_limit: float | None) -> float:
    """The larger of the two fractions. A slice of a card of unknown size counts as all of it."""
    memory_fraction = memory / card_memory if card_memory else float(memory > 0)
    return min(1.0, max(memory_fraction, core_limit or 0.0))


def settle(allocations: Iterable[Allocation]) -> list[Allocation]:
    """Gives one allocation per container and card, and no card's shares a sum above 1."""
    settled = []
    for uuid, on_card in group_by(allocations, lambda each: each.uuid).items():
        if not uuid:
            settled += on_card
            continue
        merged = [_merge(parts) for parts in group_by(on_card, lambda each: each.holder).values()]
        excess = sum(each.share for each in merged)
        if excess > 1:
            merged = [replace(each, share=each.share / excess) for each in merged]
        settled += merged
    return settled


def _merge(parts: list[Allocation]) -> Allocation:
    if len(parts) == 1:
        return parts[0]
    return replace(
        parts[0],
        share=sum(part.share for part in parts),
        memory_limit_bytes=total(part.memory_limit_bytes for part in parts),
        core_limit=total(part.core_limit for part in parts),
        slots=sum(part.slots for part in parts),
        gpu_instances=tuple(sorted({each for part in parts for each in part.gpu_instances})),
    )
