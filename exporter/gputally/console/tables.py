"""Tables that search, filter, sort, page, hide columns and export, all by the address."""

import codecs
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup, escape
from msgspec import Struct
from msgspec.structs import replace

from gputally.console import widgets
from gputally.console.search import Search, Searched
from gputally.console.view import PageAddress
from gputally.presentation.columns import Column, Read
from gputally.presentation.exports import as_csv
from gputally.presentation.filters import Filter
from gputally.presentation.ordering import sorted_by

PAGE_SIZE = 50


class TableSpec(Struct, frozen=True):
    columns: Sequence[Column]
    empty: str  # This says what to do about a table with no rows.
    search: str = ""  # This is the hint in the search box. Without it there is no box.
    filters: Sequence[Filter] = ()
    # This is a column's key, after `-` for descending. Without it nothing is sorted.
    sort: str = ""
    also_searched: Sequence[Searched] = ()  # The search reads these besides the columns in view.
    # By a column's key, the text that its cell shows where that is not the exported value.
    shown_as: Mapping[str, Read] = {}


class Table:
    def __init__(
        self,
        spec: TableSpec,
        rows: Sequence[Any],
        address: PageAddress,
        name: str = "",
        pinned: Mapping[str, str] | None = None,
    ) -> None:
        """On a page with several tables, each has a `name` that prefixes its parameters.

        The CSV is fetched later than the page, so `pinned` gives its address exact times in place
        of ones such as `7d`.
        """
        self.csv_link = address.changed({**(pinned or {}), "csv": name})
        self.spec, self.name, self._address, self._all = spec, name, address, rows
        self.total = len(rows)
        self.sort = self.setting("sort") or spec.sort
        default = ",".join(column.key for column in spec.columns if column.hidden)
        self.hidden = set(address.parameters.get(self.key("hide"), default).split(",")) - {""}
        first, *others = spec.columns  # The first names the row, so it always shows.
        self.columns = [first, *(column for column in others if column.key not in self.hidden)]
        in_view = [self._as_shown(column) for column in self.columns]
        self._search = Search(self.setting("q"), in_view, spec.also_searched)
        self.rows = self._sorted(self._matching(rows))
        self.pages = max(1, math.ceil(len(self.rows) / PAGE_SIZE))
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
        return self.link(hide=",".join(sorted(self.hidden ^ {column.key})))

    def clear_link(self) -> str:
        return self.link(**dict.fromkeys(self._form_settings()))

    def kept_by_form(self) -> dict[str, str]:
        own = set(map(self.key, self._form_settings()))
        return {key: value for key, value in self._address.parameters.items() if key not in own}

    def _form_settings(self) -> list[str]:
        return ["q", "page", *(row_filter.key for row_filter in self.spec.filters)]

    def options(self, row_filter: Filter) -> list[str]:
        present = row_filter.options or {
            value for row in self._all for value in row_filter.values(row) if value
        }
        return sorted({*present, self.setting(row_filter.key)} - {""})

    def cells(self, row: Any) -> list[tuple[Column, str]]:
        """If the search found the row by text that is not in view, the first cell gives it."""
        first, *others = cells = [escape(self.cell(column, row)) for column in self.columns]
        if self.setting("q"):
            for match in self._search.unseen_matches(row, Markup(" ").join(cells).striptags()):
                first += Markup('<small class="match">{}</small>').format(widgets.text(match))
        return list(zip(self.columns, [first, *others], strict=True))

    def cell(self, column: Column, row: Any) -> str:
        if column.draw:
            cell: str = column.draw(row)
            return cell
        if column.numeric:
            return column.written(widgets.NOTATION, row)
        return widgets.text(column.value(row))

    def csv(self) -> bytes:
        """It has every matching row and every column. Excel needs the BOM to read UTF-8."""
        return codecs.BOM_UTF8 + as_csv(self.spec.columns, self.rows)

    def _matching(self, rows: Sequence[Any]) -> Sequence[Any]:
        for row_filter in self.spec.filters:
            if wanted := self.setting(row_filter.key):
                rows = [row for row in rows if wanted in row_filter.values(row)]
        return self._search.matching(rows)

    def _as_shown(self, column: Column) -> Column:
        return replace(column, read=self.spec.shown_as.get(column.key, column.read))

    def _sorted(self, rows: Sequence[Any]) -> Sequence[Any]:
        for column in self.spec.columns:
            if column.key == self.sort.lstrip("-"):
                descending = self.sort.startswith("-")
                return sorted_by(rows, self._as_shown(column), descending, natural=True)
        return rows
