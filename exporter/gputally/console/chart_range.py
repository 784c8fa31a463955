"""The part of a page that chooses a range of time and fetches the charts for it."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from gputally.console import links
from gputally.console.view import ConsoleView, Tab

_HOUR = 3600
_RANGES = {"1h": _HOUR, "6h": 6 * _HOUR, "24h": 24 * _HOUR, "7d": 168 * _HOUR, "30d": 720 * _HOUR}
DEFAULTS = {"since": "7d", "until": "now", "timezone": "UTC"}


class ChartRange(Struct, frozen=True):
    asked: Mapping[str, str]
    choices: Sequence[Tab]
    kept: Mapping[str, str]  # These are the page's other parameters, which its form passes on.
    href: str


def chart_range(
    view: ConsoleView, subject: Mapping[str, str], defaults: Mapping[str, str] | None = None
) -> ChartRange:
    """`subject` has the parameters of the page `charts` that say what they are of."""
    address = view.address
    asked = {
        key: address.get(key) or value for key, value in {**DEFAULTS, **(defaults or {})}.items()
    }
    ends_now = asked["until"].casefold() == "now"
    back_to_now = "now" if defaults and "until" in defaults else None
    choices = [
        Tab(
            since,
            address.changed({"since": since, "until": back_to_now}),
            ends_now and since == asked["since"].casefold(),
        )
        for since in _RANGES
    ]
    kept = {key: value for key, value in address.parameters.items() if key not in asked}
    return ChartRange(asked, choices, kept, links.to("charts", **subject, **asked))


def range_that_holds(seconds: float) -> str:
    """A job that began an hour ago would be a sliver of a week."""
    short = (since for since, length in _RANGES.items() if seconds < length <= _RANGES["7d"])
    return next(short, "7d")
