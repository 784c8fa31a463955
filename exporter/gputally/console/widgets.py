"""Small pieces of HTML. `Markup.format` escapes all that goes into them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

from markupsafe import Markup

from gputally.console import links
from gputally.model import text as wording
from gputally.model.cluster import QueueId, Scheduler
from gputally.model.fleet import Capacity, FlavorRow, Held, QueueRow, State, shown_amount
from gputally.model.peers import ClusterSummary
from gputally.sharing.known_modes import MODE_SPELLINGS

UNKNOWN = Markup('<span class="unknown" title="Not known, or not set">&ndash;</span>')

# In the order of the bars: what is held first. Each has a letter, so that colour is never alone.
STATES: dict[str, tuple[str, str]] = {
    State.ACTIVE: ("A", "Allocated, and in use"),
    State.IDLE: ("I", "Allocated, and not used for the whole idle window"),
    State.UNMEASURED: ("?", "Allocated, and its use is not known"),
    State.UNHEALTHY: ("!", "Lost, in need of a reset or replacement, or withheld"),
    State.UNAVAILABLE: ("U", "Unallocated, on a cordoned or not-ready node"),
    State.STRANDED: ("S", "Unallocated, and of no use to the work that waits"),
    State.FREE: ("F", "Unallocated, and usable"),
}
_TONES = {
    **dict.fromkeys(("ready", "healthy", "open", "holds", "running", "admitted"), "good"),
    **dict.fromkeys(("failed", "fails", "down", "not ready", "missing"), "bad"),
    **dict.fromkeys(("unknown", "preparing", "finished"), "plain"),
}
_SPELLINGS = {"gpus": "GPUs", "vgpu": "vGPU"} | MODE_SPELLINGS
_LONGEST_CELL = 300


def text(value: str | float | None) -> Markup | str:
    whole = "" if value is None else str(value)
    return whole[:_LONGEST_CELL] + "…" * (len(whole) > _LONGEST_CELL) or UNKNOWN


def words(code: str | None) -> Markup | str:
    spaced = (code or "").replace("_", " ")
    return text(re.sub(r"\w+", lambda word: _SPELLINGS.get(word[0], word[0]), spaced))


def number(value: float | None) -> Markup | str:
    if value is None:
        return UNKNOWN
    return "<0.01" if 0 < value < 0.005 else f"{value:,.2f}".rstrip("0").rstrip(".")


def percent(ratio: float | None) -> Markup | str:
    return UNKNOWN if ratio is None else "<1%" if 0 < ratio <= 0.005 else f"{ratio:.0%}"


def size(value: float | None) -> Markup | str:
    if value is None:
        return UNKNOWN
    units = (("TiB", 2**40), ("GiB", 2**30), ("MiB", 2**20))
    name, unit = next((each for each in units if value >= each[1]), units[-1])
    return f"{number(round(value / unit, 1))}\xa0{name}" if value else "0"


def in_unit(value: float | None, unit: str) -> Markup | str:
    return UNKNOWN if value is None else f"{value:,.0f}\xa0{unit}"


def money(value: float | None, currency: str) -> Markup | str:
    return UNKNOWN if value is None else f"{value:,.2f}\xa0{currency}".strip()


def duration(seconds: float | None, at_least: bool = False) -> Markup | str:
    return UNKNOWN if seconds is None else wording.duration(seconds, at_least).replace(" ", "\xa0")


def stamp(moment: float | None) -> str | None:
    try:
        return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S} UTC" if moment else None
    except (OverflowError, ValueError, OSError):  # a peer or an exporter can send any number
        return None


def ago(moment: float | None, now: float, or_earlier: bool = False) -> Markup:
    if not moment:
        return UNKNOWN
    age = duration(now - moment, or_earlier)
    return Markup('<span title="{}">{}\xa0ago</span>').format(stamp(moment) or "", age)


def link(href: str, label: str) -> Markup:
    return Markup('<a href="{}">{}</a>').format(href, text(label))


def listed(parts: Sequence[Markup], most: int = 4) -> Markup:
    more = f" and {len(parts) - most} more" if len(parts) > most else ""
    return Markup(", ").join(parts[:most]) + more if parts else UNKNOWN


def queue_name(queue: QueueId) -> str:
    if queue.scheduler == Scheduler.NONE:
        return f"{queue.name} (no queue)"
    return queue.name or "(missing queue)"


def queue_links(queues: Iterable[QueueId], cluster: ClusterSummary | None = None) -> Markup:
    return listed([link(links.queue(each, cluster), queue_name(each)) for each in queues])


def workload_link(row: links.Named, cluster: ClusterSummary | None = None) -> Markup:
    return link(links.workload(row, cluster), f"{row.namespace}/{row.name}")


def badge(status: str | None) -> Markup:
    if status is None:
        return UNKNOWN
    return Markup('<span class="badge {}">{}</span>').format(
        _TONES.get(status, "warn"), words(status)
    )


def busy(held: Held, of: float | None = None) -> Markup | str:
    """With some cards unmeasured, it is a lower bound."""
    partly = held.partly_measured(held.allocated_gpus if of is None else of)
    return f"≥\xa0{number(held.busy_gpus)}" if partly else number(held.busy_gpus)


def in_state(held: Held, state: str) -> float | None:
    return shown_amount(held.states, held.measured_gpus, state)


def _present(states: Mapping[str, float]) -> list[tuple[str, float]]:
    return [(state, states[state]) for state in STATES if states.get(state, 0) > 0]


def described(states: Mapping[str, float]) -> str:
    return ", ".join(f"{number(gpus)} {state}" for state, gpus in _present(states)) or "no GPUs"


def _segments(states: Mapping[str, float]) -> Markup:
    segment = Markup('<i class="{}" style="flex:{:.5g}"></i>')
    whole = sum(gpus for _, gpus in _present(states))
    return Markup().join(segment.format(s, 100 * gpus / whole) for s, gpus in _present(states))


def bar(states: Mapping[str, float]) -> Markup:
    return Markup('<span class="bar" role="img" aria-label="{0}" title="{0}">{1}</span>').format(
        described(states), _segments(states)
    )


def cell(states: Mapping[str, float], name: str) -> Markup:
    """One card: its state's letter, or a small bar of its parts."""
    present = _present(states)
    if len(present) == 1:
        state = present[0][0]
        whole = Markup('<span class="cell {0}" title="{1}: {0}"><b>{2}</b></span>')
        return whole.format(state, name, STATES[state][0])
    parts = Markup('<span class="cell parts" role="img" aria-label="{0}" title="{0}">{1}</span>')
    return parts.format(f"{name}: {described(states)}", _segments(states))


def strip(cards: Sequence[Mapping[str, float]], certain: bool, most: int = 32) -> Markup:
    """A node's cards. If it is not certain which card is which, they have no numbers."""
    cells = (cell(c, f"Card {n}" if certain else "A card") for n, c in enumerate(cards[:most]))
    return Markup('<span class="strip">{}{}</span>').format(
        Markup().join(cells), "…" * (len(cards) > most)
    )


def meter(part: float | None, whole: float | None, label: Markup | str) -> Markup:
    if part is None or not whole:
        return Markup("{}").format(label)
    return Markup('<span class="meter">{}<span><i style="width:{:.1f}%"></i></span></span>').format(
        label, min(100, 100 * part / whole)
    )


def fullness(capacity: Capacity) -> float | None:
    known = capacity.allocated is not None and capacity.total
    return (capacity.allocated or 0) / (capacity.total or 1) if known else None


def capacity(amounts: Capacity, as_bytes: bool = False) -> Markup:
    form = size if as_bytes else number
    label = Markup("{}\xa0/\xa0{}").format(form(amounts.allocated), form(amounts.total))
    return meter(amounts.allocated, amounts.total, label)


def quota_bar(row: QueueRow | FlavorRow) -> Markup:
    """Allocated by state, busy as a line under it, and marks for guarantee and limit."""
    marks = {"guarantee": row.guaranteed_gpus, "limit": row.limit_gpus, "busy": row.busy_gpus}
    scale = max(row.allocated_gpus, *(each or 0 for each in marks.values())) or 1
    said = [f"allocated: {described(row.states)}"]
    said += [f"{name} {number(value)}" for name, value in marks.items() if value is not None]
    parts = (
        Markup('<span class="{}" style="width:{:.1f}%"></span>').format(name, 100 * value / scale)
        for name, value in marks.items()
        if value is not None
    )
    return Markup(
        '<span class="quota" role="img" aria-label="{0}" title="{0}">'
        '<span class="bar" style="width:{1:.1f}%">{2}</span>{3}</span>'
    ).format(
        "; ".join(said),
        100 * row.allocated_gpus / scale,
        _segments(row.states),
        Markup().join(parts),
    )
