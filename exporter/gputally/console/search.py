"""A table's search. It reads what the table shows, and says where else a word was found."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gputally.presentation.columns import Column, Read

_SHORTEST_PART_OF_AN_ID = 8
_MOST_WORDS = 20


class Searched(Struct, frozen=True):
    """Text by which a row can be found, whether or not a column shows it."""

    title: str
    read: Read  # It gives text, several texts, or None.

    def values(self, row: Any) -> Sequence[str]:
        found = self.read(row) or ()
        return [str(found)] if isinstance(found, str | int | float) else list(found)

    def has(self, word: str, value: str) -> bool:
        return word in value.casefold()

    def of(self, part: Read) -> "Searched":
        read = self.read
        return replace(self, read=lambda row: read(part(row)))


class Identifiers(Searched, frozen=True):
    """UIDs and serial numbers, in which any short word would turn up by chance."""

    def has(self, word: str, value: str) -> bool:
        value = value.casefold()
        return word == value or (len(word) >= _SHORTEST_PART_OF_AN_ID and word in value)


class Labels(Searched, frozen=True):
    """Each is KEY=VALUE. All nodes have "gpu" in some label, so a key or value must be whole."""

    def has(self, word: str, value: str) -> bool:
        value = value.casefold()
        return word in value if "=" in word else word in value.split("=", 1)


class Search:
    def __init__(self, query: str, columns: Sequence[Column], others: Sequence[Searched]) -> None:
        self._words = list(dict.fromkeys(query.casefold().split()))[:_MOST_WORDS]
        shown = (Searched(column.title, column.read) for column in columns if column.searched)
        self._places = [*shown, *others]

    def matching(self, rows: Sequence[Any]) -> Sequence[Any]:
        """Keeps the rows that have every word."""
        if not self._words:
            return rows
        return [row for row in rows if all(any(self._hits(word, row)) for word in self._words)]

    def unseen_matches(self, row: Any, visible: str) -> list[str]:
        """Says where each word was found that is not in the row's `visible` text."""
        visible = visible.casefold()
        unseen = (w for w in self._words if w not in visible and w.replace("_", " ") not in visible)
        return list(dict.fromkeys(next(self._hits(word, row)) for word in unseen))

    def _hits(self, word: str, row: Any) -> Iterator[str]:
        for place in self._places:
            for value in place.values(row):
                if place.has(word, value):
                    yield f"{place.title}: {value}"
