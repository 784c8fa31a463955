"""Rows as a table, JSON or CSV."""

import csv
import io
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from rich.console import Console
from rich.text import Text

from gputally.cli import grid
from gputally.cli.listings import LISTINGS, Listing
from gputally.cli.selection import Fields, Order, Selection
from gputally.cli.sources import DUMP, warn
from gputally.model.fleet import Page
from gputally.model.sources import Source
from gputally.model.text import spreadsheet_text


def warn_of(sources: Iterable[Source], simulated: bool) -> bool:
    """Also says whether every source is up."""
    down = [each for each in sources if not each.up]
    for source in (each for each in down if each.name != DUMP):  # which has had its warning
        warn(f"{source.name} is down, so figures may be missing: {source.message}")
    if simulated:
        warn("this data is simulated")
    return not down


def show(page: Page[Any], collection: str, wanted: Selection, order: Order, output: str) -> bool:
    """Also says whether the answer is complete."""
    listing = LISTINGS[collection]
    complete = warn_of(page.sources, page.simulated)
    blind = collection == "idle" and not page.use_measured
    if blind:
        warn("use is unmeasured, so nobody can be called idle: give an aggregator with --server")
    rows = order.of(wanted.of(page.items, listing.facets), listing.sorts)
    if output != "table":
        write_data(rows, listing.csv, output)
    elif rows:
        print_lines(_table(rows, listing, Console().width))
    elif page.items:
        print(f"Nothing matches the filters, out of {len(page.items)}.")
    elif not blind:
        print(listing.nothing)
    return complete and not blind


def write_data(rows: Sequence[Any], fields: Fields, output: str) -> None:
    """JSON or CSV, in UTF-8 whatever the locale."""
    if output == "json":
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(rows)) + b"\n")
        return
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(fields)
    for row in rows:
        cells = (read(row) for read in fields.values())
        writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in cells)
    sys.stdout.buffer.write(text.getvalue().encode(errors="replace"))


def print_lines(lines: Iterable[Text]) -> None:
    console = Console()
    for line in lines:
        if console.is_terminal:
            console.print(line, soft_wrap=True)
        else:
            print(line.plain)


def _table(rows: Sequence[Any], listing: Listing, width: int) -> list[Text]:
    notes = (note for row in rows for note in listing.notes(row))
    prose = [line for note in notes for line in grid.wrapped(note, width, indent="  ")]
    return [
        *grid.lay_out(listing.columns, rows, width),
        *([Text(), *prose] if prose else []),
        Text(),
        *(line for text in listing.key for line in grid.wrapped(text, width, "dim")),
    ]
