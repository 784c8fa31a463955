"""Lays rows out in a given width. A figure is never cut, and never folded.

rich's own tables shrink every column alike, which breaks names and drops digits.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len, chop_cells
from rich.text import Text

from gputally.cli import bars
from gputally.model.text import printable
from gputally.presentation.columns import Column
from gputally.presentation.units import TERMINAL

Cell = str | Text

SIGNS = "- is not known, or not set. + is at least: some cards are not measured."

_GAP = 2
_FAIR_NAME_WIDTH = 28  # An `if_room` column may take room from names that are longer than this.
_LEAST_NAME_WIDTH = 10


def safe(cell: Cell, style: str = "") -> Text:
    return cell if isinstance(cell, Text) else Text(printable(cell), style)


def lay_out(
    columns: Sequence[Column], rows: Sequence[Any], width: int, shorten: bool = False
) -> list[Text]:
    """Gives a heading, a rule and the rows. A long name is shortened, or else gets its own line."""
    table = [[_cell_lines(column, row) for column in columns] for row in rows]
    lengths = [
        {cell_len(column.terminal_title), *(line.cell_len for row in table for line in row[index])}
        for index, column in enumerate(columns)
    ]
    widths, gap = _fit(columns, list(map(max, lengths)), width)
    if not shorten:  # A name that gets its own line needs no room in its column.
        for index, room in widths.items():
            fitting = (length for length in lengths[index] if length <= room)
            widths[index] = max(fitting, default=room)

    def lines_of(cells: Sequence[Text]) -> list[Text]:
        lines, column_start = [Text()], 0
        for index, room in widths.items():
            cell = _shortened(cells[index], room) if shorten else cells[index]
            start = column_start + room - cell.cell_len if columns[index].numeric else column_start
            if cell.plain:
                room_before = start - 1 if start else 0  # A space must part two cells.
                if lines[-1].cell_len > room_before:
                    lines.append(Text())
                lines[-1].append(" " * (start - lines[-1].cell_len)).append_text(cell)
                if cell.cell_len > room:
                    lines[-1:] = [*_chopped(lines[-1], width), Text()]
            column_start += room + gap
        return [line for line in lines if line.plain]

    heading = lines_of([Text(column.terminal_title, "bold") for column in columns])
    rule = Text("─" * min(width, sum(widths.values()) + gap * (len(widths) - 1)), "dim")
    body = (cells for row in table for cells in zip_longest(*row, fillvalue=Text()))
    return [*heading, rule, *(line for cells in body for line in lines_of(cells))]


def _cell_lines(column: Column, row: Any) -> list[Text]:
    """A cell that has several texts gets a line for each."""
    if column.numeric and not column.draw:
        coloured = column.state and column.read(row)
        return [safe(column.written(TERMINAL, row), bars.colour(column.state) if coloured else "")]
    cell = (column.draw or column.read)(row)
    if cell is None:
        return [Text(TERMINAL.unknown)]
    return [safe(cell)] if isinstance(cell, Cell) else list(map(safe, cell))


def _fit(
    columns: Sequence[Column], natural_widths: Sequence[int], width: int
) -> tuple[dict[int, int], int]:
    """Gives the width of each column that is shown, by its index, and the gap between them."""

    def width_of(index: int, name_width: int) -> int:
        if columns[index].numeric or columns[index].bounded:
            return natural_widths[index]
        return min(natural_widths[index], name_width)

    def fits(indexes: Sequence[int], name_width: int, gap: int) -> bool:
        cells = sum(width_of(index, name_width) for index in indexes)
        return cells + gap * (len(indexes) - 1) <= width

    shown = [index for index, column in enumerate(columns) if not column.if_room]
    while len(shown) > 2 and not fits(shown, _LEAST_NAME_WIDTH, 1):
        shown.pop()
    optional = (index for index, column in enumerate(columns) if column.if_room)
    for index in sorted(optional, key=lambda index: columns[index].if_room):
        if not fits([*shown, index], _FAIR_NAME_WIDTH, _GAP):
            break
        shown.append(index)
    gap = _GAP if fits(shown, 2 * _LEAST_NAME_WIDTH, _GAP) else 1
    candidates = range(width, _LEAST_NAME_WIDTH, -1)
    name_width = next((room for room in candidates if fits(shown, room, gap)), _LEAST_NAME_WIDTH)
    return {index: width_of(index, name_width) for index in sorted(shown)}, gap


def _shortened(cell: Text, room: int) -> Text:
    """It cuts in the middle, since the names of nodes and pods differ at the end."""
    if cell.cell_len <= room:
        return cell
    tail = chop_cells(cell.plain[::-1], room // 2)[0][::-1]
    head = chop_cells(cell.plain, room - 1 - cell_len(tail))[0]
    return Text(f"{head}…{tail}", cell.style)


def _chopped(line: Text, width: int) -> list[Text]:
    return [line] if line.cell_len <= width else list(map(Text, chop_cells(line.plain, width)))


def wrapped(text: str, width: int, style: str = "", indent: str = "") -> list[Text]:
    """Wraps prose. Unlike textwrap, this counts a Chinese character as two cells."""
    lines, room = [""], max(2, width - len(indent))
    for word in printable(text).split():
        if cell_len(f"{lines[-1]} {word}") <= room:
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        else:
            lines += chop_cells(word, room)
    filled = filter(None, lines)
    return [Text(indent + line if index else line, style) for index, line in enumerate(filled)]
