"""Pure: which rows a command shows, and in what order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from operator import attrgetter
from typing import Any, TypeVar

from msgspec import Struct

from gputally.config.pools import parse_selector

Row = TypeVar("Row")
Value = str | float | None
Fields = Mapping[str, Callable[[Any], Value]]
Facets = Mapping[str, Callable[[Any], Iterable[str | None]]]  # a row's values for each filter


def fields(*keys: str) -> Fields:
    return {key: attrgetter(key) for key in keys}


class Selection(Struct, frozen=True):
    patterns: Mapping[str, Sequence[str] | None] = {}
    labels: Sequence[str] | None = None  # selectors, which must all hold
    at_least: Mapping[str, float] = {}

    def asks(self, facet: str) -> bool:
        return bool(self.patterns.get(facet))

    def allows(self, facet: str, values: Iterable[str | None]) -> bool:
        patterns = self.patterns.get(facet)
        return not patterns or any(
            value == pattern or fnmatchcase(value, pattern)
            for value in filter(None, values)
            for pattern in patterns
        )

    def of(self, rows: Iterable[Row], facets: Facets) -> list[Row]:
        term = parse_selector(",".join(self.labels or ()))
        asked = list(filter(self.asks, self.patterns))

        def wanted(row: Any) -> bool:
            return (
                all(self.allows(facet, facets[facet](row)) for facet in asked)
                and all(each.holds(row.labels) for each in term)
                and all(getattr(row, name) >= least for name, least in self.at_least.items())
            )

        return list(filter(wanted, rows))


class Order(Struct, frozen=True):
    key: str | None  # None keeps the order that the rows came in
    reverse: bool = False

    def of(self, rows: Sequence[Row], keys: Fields) -> list[Row]:
        """Names from A and amounts from the largest. Unknown is last either way: it is not 0."""
        if self.key is None:
            return list(reversed(rows) if self.reverse else rows)
        values: list[tuple[Any, Row]] = [(keys[self.key](row), row) for row in rows]
        known = [pair for pair in values if pair[0] is not None]
        amounts = bool(known) and not isinstance(known[0][0], str)
        known.sort(key=lambda pair: pair[0], reverse=amounts != self.reverse)
        return [row for _, row in known] + [row for value, row in values if value is None]
