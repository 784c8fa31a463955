"""Measured use, by card and by pod."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from gputally.model.devices import Card, CardState, Reading
from gputally.model.maybe import times, total
from gputally.model.objects import Key
from gputally.model.report import Holding


class Usage(Struct, frozen=True, gc=False):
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
    measured: dict[tuple[Key, str], tuple[float | None, float | None]] = {}
    loads: dict[str, float] = {}
    for holding in holdings:
        place = (holding.holder.pod_key, holding.uuid)
        use: tuple[float | None, float | None] = (holding.use.compute, holding.use.memory_bytes)
        if earlier := measured.get(place):
            use = total([earlier[0], use[0]]), total([earlier[1], use[1]])
        measured[place] = use
        loads[holding.uuid] = loads.get(holding.uuid, 0) + (holding.use.compute or 0)
    usage: defaultdict[Key, list[Usage]] = defaultdict(list)
    for place in {**shares, **measured}:
        (pod, uuid), share = place, shares.get(place, 0.0)
        busy, memory = measured.get(place, (None, None))
        if busy and loads[uuid] > 1:  # samples can overlap, and one card is at most one busy GPU
            busy /= loads[uuid]
        power = cards[uuid].readings.get(Reading.POWER) if uuid in cards else None
        usage[pod].append(Usage(share, busy, memory, times(power, share) if share else 0.0))
    return dict(usage)
