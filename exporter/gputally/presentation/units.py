"""Writes amounts for people. An unknown amount and a small one never read as 0."""

from datetime import UTC, datetime

from msgspec import Struct

from gputally.model import text

_ROUNDS_TO_ZERO = 0.005
_GIB = 2**30
_SIZES = (("TiB", 2**40), ("GiB", _GIB), ("MiB", 2**20))


class Notation(Struct, frozen=True):
    """The fields are what differs between terminal and console. Each method is a unit."""

    unknown: str
    thousands_separator: str
    space: str
    lower_bound_pattern: str
    narrow: bool

    def number(self, value: float | None) -> str:
        if value is None:
            return self.unknown
        if 0 < value < _ROUNDS_TO_ZERO:
            return "<0.01"
        return self._digits(value, 2).rstrip("0").rstrip(".")

    def percent(self, ratio: float | None) -> str:
        if ratio is None:
            return self.unknown
        return "<1%" if 0 < ratio <= _ROUNDS_TO_ZERO else f"{ratio:.0%}"

    def size(self, size_bytes: float | None) -> str:
        if size_bytes is None:
            return self.unknown
        if not size_bytes:
            return "0"
        name, unit = next((pair for pair in _SIZES if size_bytes >= pair[1]), _SIZES[-1])
        return f"{self.number(round(size_bytes / unit, 1))}{self.space}{name}"

    def gibibytes(self, size_bytes: float | None) -> str:
        """The figure stands alone, for a column whose title is the unit."""
        if size_bytes is None:
            return self.unknown
        return "<0.1" if 0 < size_bytes < 0.05 * _GIB else self._digits(size_bytes / _GIB, 1)

    def whole_gibibytes(self, size_bytes: float | None) -> str:
        return self.unknown if size_bytes is None else self._digits(size_bytes / _GIB, 0)

    def watts(self, value: float | None) -> str:
        return self.unknown if value is None else f"{self._digits(value, 0)}{self.space}W"

    def celsius(self, value: float | None) -> str:
        space = "" if self.narrow else self.space
        return self.unknown if value is None else f"{self._digits(value, 0)}{space}°C"

    def money(self, value: float | None, currency: str, at_least: bool = False) -> str:
        if value is None:
            return self.unknown
        digits = "<0.01" if 0 < value < _ROUNDS_TO_ZERO else self._digits(value, 2)
        if at_least:
            digits = ">0" if 0 < value < _ROUNDS_TO_ZERO else self.lower_bound(digits)
        return f"{digits}{self.space}{currency}".strip()

    def duration(self, seconds: float | None, at_least: bool = False) -> str:
        if seconds is None:
            return self.unknown
        return text.duration(seconds, at_least).replace(" ", self.space)

    def period_total(self, value: float | None, complete: bool = True, places: int = 1) -> str:
        """Writes a report's GPU-hours, energy or cost, as a lower bound if it is not complete."""
        if value is None:
            return self.unknown
        if not self.narrow:
            digits = self._digits(value, places) if value >= 0.05 or not value else f"{value:.2g}"
        elif 0 < value < _ROUNDS_TO_ZERO:
            return "<0.01" if complete else ">0"
        elif 0 < value < 100_000:
            digits = self._digits(value, 2 if value < 10 else places)
        else:
            digits = self._digits(value, 0)
        return digits if complete else self.lower_bound(digits)

    def lower_bound(self, figure: str) -> str:
        return self.lower_bound_pattern.format(figure)

    def _digits(self, value: float, places: int) -> str:
        return f"{value:{self.thousands_separator}.{places}f}"


TERMINAL = Notation(
    unknown="-", thousands_separator="", space=" ", lower_bound_pattern="{}+", narrow=True
)
PAGE = Notation(
    unknown="-", thousands_separator=",", space="\xa0", lower_bound_pattern="≥\xa0{}", narrow=False
)


def timestamp(moment: float | None) -> str | None:
    try:
        return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S} UTC" if moment else None
    except (OverflowError, ValueError, OSError):  # A peer or an exporter can send any number.
        return None
