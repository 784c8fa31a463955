"""Rows as a table, JSON or CSV."""

import csv
import sys
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gputally.cli.sources import warn
from gputally.model.fleet import ALLOCATED_STATES, Page, State
from gputally.model.text import printable, spreadsheet_text

Cell = str | float | None


class Column(Struct, frozen=True):
    key: str  # its name in CSV
    heading: str  # empty for one that the table has no room for
    read: Callable[[Any], Cell]


def _field(key: str, heading: str = "") -> Column:
    return Column(key, heading, lambda row: getattr(row, key))


def _state(state: State, heading: str = "") -> Column:
    return Column(f"{state}_gpus", heading, lambda row: row.states.get(state))


COLUMNS = {
    "queues": (
        _field("scheduler", "Scheduler"),
        _field("name", "Queue"),
        _field("guaranteed_gpus", "Guar."),
        _field("limit_gpus", "Limit"),
        _field("allocated_gpus", "Alloc."),
        _field("borrowed_gpus"),
        *(_state(each, "Idle" if each is State.IDLE else "") for each in ALLOCATED_STATES),
        _field("busy_gpus", "Busy"),
        _field("measured_gpus"),
        _field("pending_workloads", "Pending"),
        _field("waiting_workloads"),
        _field("waiting_gpus", "Wanted"),
    ),
    "pools": (
        _field("name", "Pool"),
        _field("nodes"),
        _field("gpus", "GPUs"),
        _field("allocated_gpus"),
        _state(State.ACTIVE, "Active"),
        _state(State.IDLE, "Idle"),
        _state(State.UNMEASURED, "Unmeas."),
        _state(State.UNHEALTHY, "Sick"),
        _state(State.UNAVAILABLE, "Unav."),
        _state(State.STRANDED, "Strand."),
        _state(State.FREE, "Free"),
        _field("busy_gpus", "Busy"),
        _field("measured_gpus"),
        _field("waiting_workloads"),
        _field("waiting_gpus"),
    ),
}
_SIGNS = "- is not known, or not set. + is at least: some cards are not measured."
_KEYS = {
    "queues": "In GPUs, except Pending: workloads not yet admitted. Wanted: GPUs waited for.",
    "pools": "In GPUs. Unmeas.: use unknown. Sick: unhealthy. Unav.: node cordoned or down.",
}


def show(page: Page[Any], collection: str, output: str) -> None:
    for source in page.sources:
        if not source.up:
            warn(f"{source.name} is down, so figures may be missing: {source.message}")
    if page.simulated:
        warn("this data is simulated")
    if output == "json":
        print(msgspec.json.format(msgspec.json.encode(page.items)).decode())
    elif output == "csv":
        _write_csv(page.items, COLUMNS[collection])
    elif page.items:
        _print_table(page.items, collection)
    else:
        print("No queues, and no GPU pods." if collection == "queues" else "No GPU nodes.")


def _write_csv(rows: Sequence[Any], columns: Sequence[Column]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(column.key for column in columns)
    for row in rows:
        cells = (column.read(row) for column in columns)
        writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in cells)


def _print_table(rows: Sequence[Any], collection: str) -> None:
    columns = [column for column in COLUMNS[collection] if column.heading]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column in columns:
        if isinstance(column.read(rows[0]), str):
            table.add_column(column.heading, overflow="fold")
        else:
            table.add_column(column.heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(_cell(column, row)) for column in columns))
    console = Console(highlight=False)
    console.print(table)
    console.print(
        f"\n{_KEYS[collection]}\n{_SIGNS}",
        style="dim",
    )


def _cell(column: Column, row: Any) -> str:
    value = column.read(row)
    if isinstance(value, str):
        return printable(value) or "(missing)"
    # Where nothing is measured, "0 idle" would read as good news.
    blind = row.states.get(State.UNMEASURED) and not row.measured_gpus
    if value is None or (blind and not value and column.key in ("idle_gpus", "active_gpus")):
        return "-"
    partial = column.key == "busy_gpus" and row.measured_gpus < getattr(
        row, "gpus", row.allocated_gpus
    )
    return f"{value:.2f}".rstrip("0").rstrip(".") + ("+" if partial else "")
