"""Pure: rows laid out in a given width. A figure is never cut, and never folded.

rich's own tables shrink every column alike, which breaks names and drops digits.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from msgspec import Struct
from rich.cells import cell_len, chop_cells
from rich.text import Text

from gputally.model.text import printable

Cell = str | Text

_GAP = 2
_FAIR_NAME = 28  # a spare column may take room from names that are longer
_LEAST_NAME = 10


class Column(Struct, frozen=True):
    heading: str
    read: Callable[[Any], Cell | list[Cell]]  # a list is several lines
    left: bool = False
    name: bool = False  # its text has no bound, so it is what gives way
    spare: int = 0  # if not 0, shown only where there is room: the lowest first


def words(heading: str, read: Callable[[Any], Cell], spare: int = 0) -> Column:
    return Column(heading, read, left=True, spare=spare)


def names(heading: str, read: Callable[[Any], Cell | list[Cell]], spare: int = 0) -> Column:
    return Column(heading, read, left=True, name=True, spare=spare)


def safe(cell: Cell, style: str = "") -> Text:
    return cell if isinstance(cell, Text) else Text(printable(cell), style)


def lay_out(
    columns: Sequence[Column], rows: Sequence[Any], width: int, shorten: bool = False
) -> list[Text]:
    """A heading, a rule and the rows. A long name is shortened, or else gets its own line."""
    table = [[_lines(column.read(row)) for column in columns] for row in rows]
    lengths = [
        {cell_len(column.heading), *(line.cell_len for row in table for line in row[place])}
        for place, column in enumerate(columns)
    ]
    widths, gap = _fit(columns, [max(each) for each in lengths], width)
    if not shorten:  # room that only a name on its own line asked for is not needed
        for place, room in widths.items():
            widths[place] = max((n for n in lengths[place] if n <= room), default=room)

    def line(cells: Sequence[Text]) -> list[Text]:
        lines, start = [Text()], 0
        for place, room in widths.items():
            cell = _shortened(cells[place], room) if shorten else cells[place]
            at = start if columns[place].left else start + room - cell.cell_len
            if cell.plain:
                if lines[-1].cell_len > at - bool(at):
                    lines.append(Text())
                lines[-1].append(" " * (at - lines[-1].cell_len)).append_text(cell)
                if cell.cell_len > room:
                    lines[-1:] = [*_chopped(lines[-1], width), Text()]
            start += room + gap
        return [each for each in lines if each.plain]

    heading = line([Text(column.heading, "bold") for column in columns])
    rule = Text("─" * min(width, sum(widths.values()) + gap * (len(widths) - 1)), "dim")
    body = (cells for row in table for cells in zip_longest(*row, fillvalue=Text()))
    return [*heading, rule, *(each for cells in body for each in line(cells))]


def _lines(cell: Cell | list[Cell]) -> list[Text]:
    return [safe(each) for each in cell] if isinstance(cell, list) else [safe(cell)]


def _fit(
    columns: Sequence[Column], natural: Sequence[int], width: int
) -> tuple[dict[int, int], int]:
    """The width of each column that is shown, by its place, and the gap between them."""

    def needs(places: Sequence[int], name_room: int, gap: int) -> int:
        rooms = (min(natural[p], name_room) if columns[p].name else natural[p] for p in places)
        return sum(rooms) + gap * (len(places) - 1)

    shown = [place for place, column in enumerate(columns) if not column.spare]
    while len(shown) > 2 and needs(shown, _LEAST_NAME, 1) > width:
        shown.pop()
    for _, place in sorted((c.spare, place) for place, c in enumerate(columns) if c.spare):
        if needs([*shown, place], _FAIR_NAME, _GAP) > width:
            break
        shown.append(place)
    gap = _GAP if needs(shown, 2 * _LEAST_NAME, _GAP) <= width else 1
    room = next((n for n in range(width, _LEAST_NAME, -1) if needs(shown, n, gap) <= width), None)
    room = room or _LEAST_NAME
    return {p: min(natural[p], room) if columns[p].name else natural[p] for p in sorted(shown)}, gap


def _shortened(cell: Text, room: int) -> Text:
    """In the middle, since the names of nodes and pods differ at the end."""
    if cell.cell_len <= room:
        return cell
    tail = chop_cells(cell.plain[::-1], room // 2)[0][::-1]
    head = chop_cells(cell.plain, room - 1 - cell_len(tail))[0]
    return Text(f"{head}…{tail}", cell.style)


def _chopped(line: Text, width: int) -> list[Text]:
    return [line] if line.cell_len <= width else [Text(s) for s in chop_cells(line.plain, width)]


def wrapped(text: str, width: int, style: str = "", indent: str = "") -> list[Text]:
    """Prose. Unlike textwrap, this counts a Chinese character as two cells."""
    lines, room = [""], max(2, width - len(indent))
    for word in printable(text).split():
        if cell_len(f"{lines[-1]} {word}") <= room:
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        else:
            lines += chop_cells(word, room)
    filled = filter(None, lines)
    return [Text(indent * bool(n) + line, style) for n, line in enumerate(filled)]
