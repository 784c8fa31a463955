"""Measured use, by card and by pod."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from gputally.model.devices import Card, CardState, Reading
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.objects import Key
from gputally.model.report import Holding


class Usage(Struct, frozen=True):
    """Of so many cards. None is not measured."""

    gpus: float
    busy: float | None = None
    memory_bytes: float | None = None
    watts: float | None = None


def of_card(card: Card | None) -> Usage:
    if card is None:
        return Usage(1)
    readings = card.readings
    return Usage(1, _busy(card), readings.get(Reading.MEMORY_USED), readings.get(Reading.POWER))


def _busy(card: Card) -> float | None:
    if not card.mig_slices:
        return card.readings.get(Reading.UTILIZATION)
    if card.state != CardState.UP or "mig_instances" in card.missing:
        return None
    activity = [(i.readings.get(Reading.GRAPHICS_ENGINE_ACTIVE), i.slices) for i in card.instances]
    return times(total(times(ratio, size) for ratio, size in activity), 1 / card.mig_slices)


def of_pods(
    shares: Mapping[tuple[Key, str], float], holdings: Sequence[Holding], cards: Mapping[str, Card]
) -> dict[Key, list[Usage]]:
    """Use follows the process, on whichever card it runs. A card's power goes by its shares."""
    seen = group_by(holdings, lambda each: (each.holder.pod_key, each.uuid))
    on_card = group_by(holdings, lambda each: each.uuid)
    usage: defaultdict[Key, list[Usage]] = defaultdict(list)
    for pod, uuid in dict.fromkeys([*shares, *seen]):
        share, uses = shares.get((pod, uuid), 0.0), [each.use for each in seen[pod, uuid]]
        # Samples can overlap, and one card is never more than one busy GPU.
        excess = max(1.0, sum(each.use.compute or 0 for each in on_card[uuid]))
        busy = times(total(each.compute for each in uses), 1 / excess) if uses else None
        memory = total(each.memory_bytes for each in uses) if uses else None
        power = cards[uuid].readings.get(Reading.POWER) if uuid in cards else None
        usage[pod].append(Usage(share, busy, memory, times(power, share) if share else 0.0))
    return dict(usage)
