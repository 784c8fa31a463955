"""The ledger's states and other amounts, drawn as HTML bars and squares."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup
from msgspec import Struct

from gputally.console.widgets import NOTATION
from gputally.model.fleet import Capacity, FlavorRow, QueueRow, State
from gputally.presentation.ledger import describe_states, present_states

# Each state has a letter beside its meaning, so that colour is never the only sign.
LEGEND: dict[str, tuple[str, str]] = {
    State.ACTIVE: ("A", "Allocated, and in use"),
    State.IDLE: ("I", "Allocated, and not used for the whole idle window"),
    State.UNMEASURED: ("?", "Allocated, and its use is not known"),
    State.UNHEALTHY: ("!", "Lost, in need of a reset or replacement, or withheld"),
    State.UNAVAILABLE: ("U", "Unallocated, on a cordoned or not-ready node"),
    State.STRANDED: ("S", "Unallocated, and of no use to the work that waits"),
    State.FREE: ("F", "Unallocated, and usable"),
}
_DARK_ABOVE = 0.6  # Past this use, a square is dark enough to need white figures.


class NodeCards(Struct, frozen=True):
    """A node's cards, in the order of their numbers."""

    states: Sequence[Mapping[str, float]]
    use: Sequence[float | None]
    degraded: Sequence[int]  # The ledger has no state for these, since they still work.
    certain: bool  # If not, the amounts are right, but may lie on other cards.


def _drawable(states: Mapping[str, float]) -> dict[str, float]:
    return {state: gpus for state, gpus in present_states(states).items() if state in LEGEND}


def _segments(states: Mapping[str, float]) -> Markup:
    segment = Markup('<i class="{}" style="flex:{:.5g}"></i>')
    parts = _drawable(states)
    total = sum(parts.values())
    return Markup().join(segment.format(state, 100 * gpus / total) for state, gpus in parts.items())


def state_bar(states: Mapping[str, float]) -> Markup:
    return Markup('<span class="bar" role="img" aria-label="{0}" title="{0}">{1}</span>').format(
        describe_states(states), _segments(states)
    )


def card_square(states: Mapping[str, float], name: str) -> Markup:
    """Draws one card as its state's letter, or as a small bar of its parts."""
    present = list(_drawable(states))
    if len(present) == 1:
        letter, _ = LEGEND[present[0]]
        square = Markup('<span class="cell {0}" title="{1}: {0}"><b>{2}</b></span>')
        return square.format(present[0], name, letter)
    parts = Markup('<span class="cell parts" role="img" aria-label="{0}" title="{0}">{1}</span>')
    return parts.format(f"{name}: {describe_states(states)}", _segments(states))


def use_square(use: float | None, name: str) -> Markup:
    if use is None:
        return Markup(
            '<span class="cell unmeasured" title="{}: not measured"><b>?</b></span>'
        ).format(name)
    square = Markup('<span class="cell use{}" style="--use:{:.0%}" title="{}: {}"><b>{}</b></span>')
    tone = " high" if use > _DARK_ABOVE else ""
    return square.format(tone, min(use, 1), name, NOTATION.percent(use), round(100 * use))


def marked_degraded(square: Markup) -> Markup:
    mark = (
        '<span class="degraded">{}<b role="img" aria-label="degraded" title="Degraded"></b></span>'
    )
    return Markup(mark).format(square)


def card_strip(cards: NodeCards, by_use: bool = False, most: int | None = 32) -> Markup:
    """Draws a node's cards. If it is not certain which card is which, they have no numbers."""

    def square(place: int) -> Markup:
        name = f"Card {place}" if cards.certain else "A card"
        drawn = (
            use_square(cards.use[place], name) if by_use else card_square(cards.states[place], name)
        )
        return marked_degraded(drawn) if place in cards.degraded else drawn

    places = range(len(cards.states))
    squares, more = Markup().join(map(square, places[:most])), places[:most] != places
    return Markup('<span class="strip">{}{}</span>').format(squares, "…" if more else "")


def meter(part: float | None, total: float | None, label: Markup | str) -> Markup:
    if part is None or not total:
        return Markup("{}").format(label)
    return Markup('<span class="meter">{}<span><i style="width:{:.1f}%"></i></span></span>').format(
        label, min(100, 100 * part / total)
    )


def ratio_meter(ratio: float | None) -> Markup:
    return meter(ratio, 1, NOTATION.percent(ratio))


def capacity_meter(capacity: Capacity, as_bytes: bool = False) -> Markup:
    write = NOTATION.size if as_bytes else NOTATION.number
    label = Markup("{}\xa0/\xa0{}").format(write(capacity.allocated), write(capacity.total))
    return meter(capacity.allocated, capacity.total, label)


def quota_bar(row: QueueRow | FlavorRow) -> Markup:
    """Draws the allocation by state, busy as a line under it, and marks for guarantee and limit."""
    figures = {"guarantee": row.guaranteed_gpus, "limit": row.limit_gpus, "busy": row.busy_gpus}
    marks = {name: gpus for name, gpus in figures.items() if gpus is not None}
    scale = max([row.allocated_gpus, *marks.values()]) or 1
    description = [f"allocated: {describe_states(row.states)}"]
    description += [f"{name} {NOTATION.number(gpus)}" for name, gpus in marks.items()]
    mark = Markup('<span class="{}" style="width:{:.1f}%"></span>')
    return Markup(
        '<span class="quota" role="img" aria-label="{0}" title="{0}">'
        '<span class="bar" style="width:{1:.1f}%">{2}</span>{3}</span>'
    ).format(
        "; ".join(description),
        100 * row.allocated_gpus / scale,
        _segments(row.states),
        Markup().join(mark.format(name, 100 * gpus / scale) for name, gpus in marks.items()),
    )
