"""Tells a card that is being read from one whose last values are served again and again."""

from msgspec import Struct

from gputally.model.moments import Moment

_USUAL_PERIOD_SECONDS = 30  # DCGM's default, and the longest of the known exporters
_PERIODS = 4
_LEAST_SECONDS, _MOST_SECONDS = 5, 1200


class Freshness(Struct, frozen=True):
    marker: float | None = None  # None for a card that gives no sign of when it was read
    since: Moment = 0.0  # when the marker was first seen with this value
    has_changed: bool = False
    period: float = _USUAL_PERIOD_SECONDS  # between its last two changes

    @property
    def proven(self) -> bool:
        """Until the marker has changed once, a reading of 0 may be days old."""
        return self.marker is None or self.has_changed

    def frozen(self, now: float) -> bool:
        patience = min(max(_PERIODS * self.period, _LEAST_SECONDS), _MOST_SECONDS)
        return self.marker is not None and now - self.since > patience


def step(before: Freshness, marker: float | None, now: float) -> Freshness:
    if marker is None or before.marker is None:
        return Freshness(marker, now)
    if marker == before.marker:
        return before
    # The first change comes after only a part of a period.
    period = now - before.since if before.has_changed else before.period
    return Freshness(marker, now, has_changed=True, period=period)
