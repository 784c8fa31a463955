"""Pure: counts each Xid once, whether NVML reports it, or the kernel log, or both."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from gputally.model.health import XidCount
from gputally.node.health.log_lines import DriverEvent, EventSource

_UNKNOWN_TO_NVML = 999
_MOST_REMEMBERED = 2000


class _CountedXid(Struct, frozen=True):
    at: float
    origins: frozenset[EventSource]


class XidKey(Struct, frozen=True, order=True):
    device: str
    switch: bool
    code: int


class XidCounts(Struct, frozen=True):
    counts: Mapping[XidKey, XidCount] = {}
    recent: Mapping[
        XidKey, tuple[_CountedXid, ...]
    ] = {}  # for which another source may still report


def step(
    book: XidCounts, events: Iterable[DriverEvent], window: float, now: float
) -> tuple[XidCounts, list[DriverEvent]]:
    """Also returns the events of this exporter's life, including each source's word of one.

    Two sources' words of one code within `window` seconds are one Xid.
    The log replays older events, which an earlier exporter has counted: they set only the time.
    """
    counts = dict(book.counts)
    recent = {key: list(each) for key, each in book.recent.items()}
    current = []
    # The log first, since it has the true code of an Xid that NVML does not know.
    for event in sorted(events, key=lambda each: each.origin is EventSource.NVML):
        key = XidKey(event.device, event.switch, event.code)
        vague = event.origin is EventSource.NVML and event.code == _UNKNOWN_TO_NVML
        kin = [other for other in recent if other.device == key.device] if vague else [key]
        repeated = any(
            not event.replayed and _merge_with_counted(recent.get(each, []), event, window)
            for each in kin
        )
        if vague and repeated:
            continue
        live = not event.replayed
        if live and not repeated:
            recent.setdefault(key, []).append(_CountedXid(event.at, frozenset([event.origin])))
            del recent[key][:-_MOST_REMEMBERED]
        before = counts.get(key, XidCount(event.code, 0, event.at))
        count = before.count + (live and not repeated)
        counts[key] = XidCount(event.code, count, max(before.last_seen, event.at))
        current += [event] if live else []
    kept = {key: tuple(c for c in each if c.at >= now - window) for key, each in recent.items()}
    return XidCounts(counts, {key: each for key, each in kept.items() if each}), current


def _merge_with_counted(counted: list[_CountedXid], event: DriverEvent, window: float) -> bool:
    """Marks the counted event that this one is another source's word of, if there is one."""
    for position, each in enumerate(counted):
        if event.origin not in each.origins and abs(each.at - event.at) <= window:
            counted[position] = _CountedXid(each.at, each.origins | {event.origin})
            return True
    return False
