"""Sorts rows by a column. Unknown is neither small nor large, so it comes last both ways."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, TypeVar

from msgspec import Struct

from gputally.presentation.columns import Column

Row = TypeVar("Row")

_DIGITS = re.compile(r"[0-9]+")


def sorted_by(
    rows: Sequence[Row], column: Column, descending: bool, natural: bool = False
) -> list[Row]:
    """With `natural`, case is ignored and gpu-9 comes before gpu-10."""
    pairs: list[tuple[Any, Row]] = [(column.value(row), row) for row in rows]
    known = [
        (_padded(value) if natural and not column.numeric else value, row)
        for value, row in pairs
        if value is not None
    ]
    known.sort(key=itemgetter(0), reverse=descending)
    return [row for _, row in known] + [row for value, row in pairs if value is None]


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
