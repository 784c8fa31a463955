"""Chooses which rows a command or a page shows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeVar

from msgspec import Struct

from gputally.config.pools import parse_selector
from gputally.presentation.columns import Read

Row = TypeVar("Row")


class Filter(Struct, frozen=True):
    key: str  # This is the name of its flag, and its name in a page's address.
    title: str
    values: Callable[[Any], Iterable[str | None]]  # A row passes if one of these is asked for.
    options: Sequence[str] = ()  # Without these, a page offers the values that the rows have.

    def of(self, part: Read) -> "Filter":
        """Gives the same filter for a table whose rows contain this filter's row."""
        return Filter(self.key, self.title, lambda row: self.values(part(row)), self.options)


class RowSelection(Struct, frozen=True):
    """Holds what a command's flags ask for. A row must meet all of it."""

    patterns: Mapping[str, Sequence[str] | None] = {}  # The keys are those of filters.
    label_selectors: Sequence[str] | None = None
    at_least: Mapping[str, float] = {}  # The keys are attributes of the row.

    def filters_by(self, key: str) -> bool:
        return bool(self.patterns.get(key))

    def allows(self, key: str, values: Iterable[str | None]) -> bool:
        patterns = self.patterns.get(key)
        return not patterns or any(
            value == pattern or fnmatchcase(value, pattern)
            for value in filter(None, values)
            for pattern in patterns
        )

    def matching(self, rows: Iterable[Row], filters: Iterable[Filter]) -> list[Row]:
        requirements = parse_selector(",".join(self.label_selectors or ()))
        values_of = {row_filter.key: row_filter.values for row_filter in filters}
        asked = list(filter(self.filters_by, self.patterns))

        def matches(row: Any) -> bool:
            return (
                all(self.allows(key, values_of[key](row)) for key in asked)
                and all(requirement.holds(row.labels) for requirement in requirements)
                and all(getattr(row, name) >= least for name, least in self.at_least.items())
            )

        return list(filter(matches, rows))
