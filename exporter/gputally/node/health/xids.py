"""Counts each Xid once, whether NVML reports it, or the kernel log, or both."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from gputally.model.health import XidCount
from gputally.model.moments import Moment
from gputally.node.health.log_lines import DriverEvent, EventSource

_UNKNOWN_TO_NVML = 999
_MOST_REMEMBERED = 2000


class _CountedXid(Struct, frozen=True):
    at: Moment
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
    xid_counts: XidCounts, events: Iterable[DriverEvent], window: float, now: float
) -> tuple[XidCounts, list[DriverEvent]]:
    """Returns the new counts, and every event that happened while this exporter ran.

    Reports of one code from two sources within `window` seconds are one Xid. The log replays older
    events, which an earlier exporter has counted, so they set only the time last seen.
    """
    counts = dict(xid_counts.counts)
    recent = {key: list(counted) for key, counted in xid_counts.recent.items()}
    current = []
    # The log comes first, since it has the true code of an Xid that NVML does not know.
    for event in sorted(events, key=lambda event: event.origin is EventSource.NVML):
        key = XidKey(event.device, event.switch, event.code)
        code_unknown = event.origin is EventSource.NVML and event.code == _UNKNOWN_TO_NVML
        related_keys = (
            [other for other in recent if other.device == key.device] if code_unknown else [key]
        )
        repeated = any(
            not event.replayed and _merge_with_counted(recent.get(related_key, []), event, window)
            for related_key in related_keys
        )
        if code_unknown and repeated:
            continue
        live = not event.replayed
        if live and not repeated:
            recent.setdefault(key, []).append(_CountedXid(event.at, frozenset([event.origin])))
            del recent[key][:-_MOST_REMEMBERED]
        before = counts.get(key, XidCount(event.code, 0, event.at))
        count = before.count + 1 if live and not repeated else before.count
        counts[key] = XidCount(event.code, count, max(before.last_seen, event.at))
        if live:
            current.append(event)
    kept = {
        key: tuple(xid for xid in counted if xid.at >= now - window)
        for key, counted in recent.items()
    }
    return XidCounts(counts, {key: counted for key, counted in kept.items() if counted}), current


def _merge_with_counted(counted: list[_CountedXid], event: DriverEvent, window: float) -> bool:
    """Says whether another source has reported this Xid, and if so adds this source to it."""
    for position, xid in enumerate(counted):
        if event.origin not in xid.origins and abs(xid.at - event.at) <= window:
            counted[position] = _CountedXid(xid.at, xid.origins | {event.origin})
            return True
    return False
