"""A column is declared once, and tables, sorting, searching and CSV all read that declaration."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any, TypedDict, Unpack

from msgspec import Struct
from msgspec.structs import replace

from gputally.presentation.units import Notation

Value = str | float | None
Read = Callable[[Any], Any]
Unit = Callable[[Notation, Any], str]


class ColumnOptions(TypedDict, total=False):
    draw: Read | None
    hidden: bool
    short_title: str | None
    if_room: int
    bounded: bool
    state: str
    pictured: bool


class Column(Struct, frozen=True):
    key: str  # This is its name in CSV and in a page's address, so it is public.
    title: str
    read: Read  # It gives a number, text, several texts, or None for unknown.
    write: Callable[[Notation, Any], str] | None = None  # It words a row's amount. Text has none.
    draw: Read | None = None  # A view sets this for a cell of its own, such as a link or a bar.
    hidden: bool = False  # The console leaves it out until the user asks for it.
    short_title: str | None = None  # The terminal prints this in place of the title.
    if_room: int = 0  # Unless this is 0, the terminal adds it only if it fits, the lowest first.
    bounded: bool = False  # Its text is one of a few words, so the terminal never shortens it.
    state: str = ""  # It counts this state of the ledger, whose colour the terminal gives it.
    pictured: bool = False  # The console draws a bar or an age, and so does not search its text.

    @property
    def numeric(self) -> bool:
        return self.write is not None

    @property
    def searched(self) -> bool:
        return not (self.numeric or self.pictured)

    @property
    def terminal_title(self) -> str:
        return self.title if self.short_title is None else self.short_title

    def value(self, row: Any) -> Value:
        """Gives what is sorted, searched and exported. It is never rounded."""
        found = self.read(row)
        return found if found is None or isinstance(found, str | int | float) else ", ".join(found)

    def written(self, notation: Notation, row: Any) -> str:
        """Gives the cell as a person reads it."""
        if self.write:
            return self.write(notation, row)
        return str(self.value(row) or notation.unknown)

    def changed(self, **options: Unpack[ColumnOptions]) -> "Column":
        return replace(self, **options)

    def of(self, part: Read) -> "Column":
        """Gives the same column for a table whose rows contain this column's row."""
        read, write, draw = self.read, self.write, self.draw
        return replace(
            self,
            read=lambda row: read(part(row)),
            write=write and (lambda notation, row: write(notation, part(row))),
            draw=draw and (lambda row: draw(part(row))),
        )


def text(
    key: str, title: str, read: Read | None = None, **options: Unpack[ColumnOptions]
) -> Column:
    """Without `read`, it reads the row's attribute that is named like its key."""
    return Column(key, title, read or attrgetter(key), **options)


def amount(
    key: str,
    title: str,
    read: Read | None = None,
    unit: Unit = Notation.number,
    **options: Unpack[ColumnOptions],
) -> Column:
    value = read or attrgetter(key)
    return Column(key, title, value, lambda notation, row: unit(notation, value(row)), **options)


def exported(*keys: str) -> list[Column]:
    """Declares attributes of the row that only CSV has, and that so need no title or unit."""
    return [text(key, key) for key in keys]


def drawn(columns: Iterable[Column], **draws: Read) -> list[Column]:
    """Gives a view's own cells to the columns with these keys."""
    by_key = {column.key: column for column in columns}
    return swapped(
        by_key.values(), *(by_key[key].changed(draw=draw) for key, draw in draws.items())
    )


def swapped(columns: Iterable[Column], *replacements: Column) -> list[Column]:
    """Puts each replacement in the place of the column that has its key."""
    by_key = {column.key: column for column in replacements}
    return [by_key.get(column.key, column) for column in columns]


class ColumnSet:
    """Holds the columns of one kind of row, and their order in each view.

    A column that no view names comes last in all three: the terminal's table, the terminal's CSV,
    and the console's table with its CSV.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        *,
        terminal: Sequence[str],
        csv: Sequence[str],
        console: Sequence[str],
    ) -> None:
        self._by_key = {column.key: column for column in columns}
        if len(self._by_key) < len(columns):
            raise ValueError("two columns have the same key")
        named = {*terminal, *csv, *console}
        everywhere = [key for key in self._by_key if key not in named]
        self.terminal = self.pick(*terminal, *everywhere)
        self.csv = self.pick(*csv, *everywhere)
        self.console = self.pick(*console, *everywhere)

    def __getitem__(self, key: str) -> Column:
        return self._by_key[key]

    def pick(self, *keys: str) -> list[Column]:
        return [self[key] for key in keys]
