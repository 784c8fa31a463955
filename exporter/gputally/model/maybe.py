"""Arithmetic in which unknown stays unknown."""

from collections.abc import Iterable
from typing import TypeVar

Number = TypeVar("Number", int, float)


def total(values: Iterable[Number | None]) -> Number | None:
    """The sum, or None if any part is None."""
    result: Number = 0
    for value in values:
        if value is None:
            return None
        result += value
    return result


def times(value: float | None, factor: float | None) -> float | None:
    return None if value is None or factor is None else value * factor
