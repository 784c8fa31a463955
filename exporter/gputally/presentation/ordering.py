"""Sorts rows by a column. Unknown is neither small nor large, so it comes last both ways."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import Struct

from gputally.presentation.columns import Column

Row = TypeVar("Row")

_DIGITS = re.compile(r"[0-9]+")


def sorted_by(
    rows: Sequence[Row], column: Column, descending: bool, natural: bool = False
) -> list[Row]:
    """With `natural`, case is ignored and gpu-9 comes before gpu-10."""
    values: list[Any] = list(map(column.read if column.numeric else column.value, rows))
    if natural and not column.numeric:
        values = [value and _padded(value) for value in values]
    known = [place for place, value in enumerate(values) if value is not None]
    unknown = [place for place, value in enumerate(values) if value is None]
    known.sort(key=values.__getitem__, reverse=descending)
    return [rows[place] for place in known + unknown]


@lru_cache(maxsize=2**14)  # Pages sort the same thousands of names again and again.
def _padded(name: str) -> str:
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold())


class Order(Struct, frozen=True):
    """Holds what `--sort` and `--reverse` ask for."""

    key: str | None  # None keeps the order that the rows came in.
    reverse: bool = False

    def sort(self, rows: Sequence[Row], sorts: Mapping[str, Column]) -> list[Row]:
        """Names run from A, and amounts from the largest."""
        if self.key is None:
            return list(reversed(rows) if self.reverse else rows)
        column = sorts[self.key]
        return sorted_by(rows, column, descending=column.numeric != self.reverse)
