"""Reads a length of time as a user types it, in any flag or query."""

import re

SHORTEST_INTERVAL, LONGEST_INTERVAL = 0.1, 3600

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_PART = r"([0-9]+(?:\.[0-9]+)?)([smhdw])"


def parse_duration(text: str) -> float | None:
    """Return the seconds in text such as `90s`, `1.5h` or `1h30m`, or None for any other text."""
    if not re.fullmatch(f"(?:{_PART})+", text):
        return None
    return sum(float(amount) * _UNIT_SECONDS[unit] for amount, unit in re.findall(_PART, text))


def parse_interval(text: str) -> float | None:
    """A bare number is in seconds. Returns None for other text, and when out of range."""
    try:
        seconds: float | None = float(text)
    except ValueError:
        seconds = parse_duration(text)
    return seconds if seconds and SHORTEST_INTERVAL <= seconds <= LONGEST_INTERVAL else None
