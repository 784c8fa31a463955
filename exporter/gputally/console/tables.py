"""Tables that search, filter, sort, page, hide columns and export, all by the address."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from gputally.console import widgets
from gputally.console.view import PageAddress
from gputally.model.text import spreadsheet_text

PAGE_SIZE = 50

_DIGITS = re.compile(r"[0-9]+")

Value = str | float | None
Read = Callable[[Any], Any]


class Column(Struct, frozen=True):
    key: str  # its name in the address and in CSV
    title: str
    value: Read  # what is sorted, searched and exported
    show: Callable[[Any], Markup | str]
    numeric: bool = False
    hidden: bool = False


def _reader(path: str, value: Read | None) -> tuple[str, Read]:
    return path.rpartition(".")[2], value or attrgetter(path)


def text(
    path: str, title: str, value: Read | None = None, show: Read | None = None, hidden: bool = False
) -> Column:
    key, read = _reader(path, value)

    def joined(row: Any) -> Value:
        found = read(row)
        return found if found is None or isinstance(found, str) else ", ".join(found)

    return Column(
        key, title, joined, show or (lambda row: widgets.text(joined(row))), False, hidden
    )


def amount(
    path: str,
    title: str,
    value: Read | None = None,
    form: Read = widgets.number,
    show: Read | None = None,
    hidden: bool = False,
) -> Column:
    key, read = _reader(path, value)
    return Column(key, title, read, show or (lambda row: form(read(row))), True, hidden)


class Filter(Struct, frozen=True):
    key: str
    title: str
    values: Callable[[Any], Iterable[str]]
    options: Sequence[str] = ()  # with none, the values that the rows have


class TableSpec(Struct, frozen=True):
    columns: Sequence[Column]
    empty: str  # what to do about a table with no rows
    search: str = ""  # what the search box offers; with none there is no box
    filters: Sequence[Filter] = ()
    sort: str = ""  # a column's key, after `-` for descending; with none, the rows' own order


class Table:
    def __init__(
        self, spec: TableSpec, rows: Sequence[Any], address: PageAddress, name: str = ""
    ) -> None:
        """On a page with several tables, each has a `name` that prefixes its parameters."""
        self.spec, self.name, self._address, self._all = spec, name, address, rows
        self.total = len(rows)
        self.sort = self.setting("sort") or spec.sort
        default = ",".join(each.key for each in spec.columns if each.hidden)
        self._hidden = set(address.parameters.get(self.key("hide"), default).split(",")) - {""}
        first, *others = spec.columns  # the first names the row, so it always shows
        self.columns = [first, *(each for each in others if each.key not in self._hidden)]
        self.rows = self._sorted(self._matching(rows))
        self.pages = max(1, -(-len(self.rows) // PAGE_SIZE))
        asked = re.fullmatch(r"[0-9]{1,9}", self.setting("page"))
        self.page = min(max(1, int(asked[0]) if asked else 1), self.pages)
        self.first = (self.page - 1) * PAGE_SIZE
        self.shown = self.rows[self.first : self.first + PAGE_SIZE]

    def key(self, setting: str) -> str:
        return f"{self.name}.{setting}" if self.name else setting

    def setting(self, name: str) -> str:
        return self._address.get(self.key(name))

    def link(self, **settings: str | None) -> str:
        return self._address.changed({self.key(name): value for name, value in settings.items()})

    def sort_link(self, column: Column) -> str:
        up, down = column.key, f"-{column.key}"
        first, second = (down, up) if column.numeric else (up, down)
        return self.link(sort=second if self.sort == first else first, page=None)

    def toggle_link(self, column: Column) -> str:
        return self.link(hide=",".join(sorted(self._hidden ^ {column.key})))

    def clear_link(self) -> str:
        return self.link(**dict.fromkeys(self._form_settings()))

    def kept_by_form(self) -> dict[str, str]:
        own = set(map(self.key, self._form_settings()))
        return {key: value for key, value in self._address.parameters.items() if key not in own}

    def _form_settings(self) -> list[str]:
        return ["q", "page", *(each.key for each in self.spec.filters)]

    def options(self, by: Filter) -> list[str]:
        present = by.options or {value for row in self._all for value in by.values(row)}
        return sorted({*present, self.setting(by.key)} - {""})

    def _matching(self, rows: Sequence[Any]) -> Sequence[Any]:
        for each in self.spec.filters:
            if wanted := self.setting(each.key):
                rows = [row for row in rows if wanted in each.values(row)]
        if words := self.setting("q").casefold().split():
            reads = [each.value for each in self.spec.columns if not each.numeric]
            texts = (" ".join(read(row) or "" for read in reads).casefold() for row in rows)
            rows = [r for r, t in zip(rows, texts, strict=True) if all(w in t for w in words)]
        return rows

    def _sorted(self, rows: Sequence[Any]) -> Sequence[Any]:
        column = next((c for c in self.spec.columns if c.key == self.sort.lstrip("-")), None)
        if column is None:
            return rows
        pairs = [(column.value(row), row) for row in rows]
        known = [(v if column.numeric else _natural(v), row) for v, row in pairs if v is not None]
        known.sort(key=lambda pair: pair[0], reverse=self.sort.startswith("-"))
        # Unknown is neither small nor large, so it comes last both ways.
        return [row for _, row in known] + [row for value, row in pairs if value is None]

    def csv(self) -> bytes:
        """Every matching row and every column. Excel needs the BOM to read UTF-8."""
        file = io.StringIO()
        writer = csv.writer(file)
        writer.writerow(each.key for each in self.spec.columns)
        for row in self.rows:
            values = (each.value(row) for each in self.spec.columns)
            writer.writerow(spreadsheet_text(v) if isinstance(v, str) else v for v in values)
        return file.getvalue().encode("utf-8-sig")


def _natural(name: str) -> str:
    """So that gpu-9 comes before gpu-10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold())
