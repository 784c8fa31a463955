"""Tracks since when each holder has been watched, and when it last worked."""

from collections.abc import Mapping

from msgspec import Struct

from gputally.model.allocations import Holder
from gputally.model.amounts import EPSILON
from gputally.model.devices import Use
from gputally.model.moments import Moment


class Activity(Struct, frozen=True):
    observed_since: Moment | None = None
    last_active: Moment | None = None


Activities = Mapping[tuple[Holder, str], Activity]


def step(
    before: Activity, use: Use, share: float, explained: bool, threshold: float, now: float
) -> Activity:
    """Any cycle in which idleness could not be told starts the watch again."""
    working = bool(use.encoder or use.decoder) or (
        bool(use.compute) and (use.compute or 0) >= threshold * share - EPSILON
    )
    observed = use.compute is not None and explained
    return Activity(
        (before.observed_since or now) if observed else None,
        now if working else before.last_active,
    )
