"""Amounts of cards and resources, which are floats and so carry rounding errors."""

from collections.abc import Sequence

# Two amounts that differ by less than this are equal.
EPSILON = 1e-9
# The same for a sum of figures that were each rounded to EPSILON.
ROUNDING_ERROR = 1e-6


def rounded(amount: float) -> float:
    """Without the noise of adding sevenths."""
    return float(amount) if amount % 1 == 0 else round(amount, 9)  # rounding is slow


def at_least(parts: Sequence[float | None]) -> float | None:
    """With a part unknown the sum is a lower bound, and a lower bound of 0 says nothing."""
    known = sum(filter(None, parts))
    return rounded(known) if known or None not in parts else None
