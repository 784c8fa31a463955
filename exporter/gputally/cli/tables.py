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
from gputally.model.fleet import ALLOCATED_STATES, Held, IdleRow, Page, PoolRow, PoolStatus, State
from gputally.model.text import duration, number, printable, spreadsheet_text

Cell = str | float | None


class Column(Struct, frozen=True):
    key: str  # its name in CSV
    heading: str  # empty for one that the table has no room for
    read: Callable[[Any], Cell]


def _field(key: str, heading: str = "") -> Column:
    return Column(key, heading, lambda row: getattr(row, key))


def _state(state: State, heading: str = "") -> Column:
    return Column(f"{state}_gpus", heading, lambda row: row.states.get(state))


def _would_start(row: IdleRow) -> str:
    names = [f"{each.namespace}/{each.name}" for each in row.would_start[:2]]
    more = row.would_start_count - len(names)
    return " or ".join(names + [f"{more} more"] * bool(more)) or "nothing"


COLUMNS = {
    "queues": (
        _field("scheduler", "Scheduler"),
        _field("name", "Queue"),
        _field("guaranteed_gpus", "Guar."),
        _field("limit_gpus", "Limit"),
        _field("allocated_gpus", "Alloc."),
        _field("borrowed_gpus"),
        _field("lent_gpus"),
        _field("unplaced_gpus"),
        *(_state(each, "Idle" if each is State.IDLE else "") for each in ALLOCATED_STATES),
        _field("busy_gpus", "Busy"),
        _field("measured_gpus"),
        _field("pending_workloads", "Pending"),
        _field("waiting_workloads"),
        _field("waiting_gpus", "Wanted"),
        _field("oldest_wait_seconds"),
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
        _field("status"),
        _field("largest_fit_gpus"),
    ),
    "idle": (
        Column("workload", "Workload", lambda row: f"{row.namespace}/{row.name}"),
        _field("kind"),
        _field("idle_gpus", "Idle"),
        _field("allocated_gpus", "Holds"),
        _field("idle_seconds"),
        Column("idle_for", "For", lambda row: duration(row.idle_seconds, row.at_least)),
        _field("cost_per_hour", "Per hour"),
        _field("cost", "So far"),
        _field("currency"),
        Column("would_start", "Would start", _would_start),
    ),
}
_NOTHING = {
    "queues": "No queues, and no GPU pods.",
    "pools": "No GPU nodes.",
    "idle": "No GPU is known to be idle.",
}
_SIGNS = "- is not known, or not set. + is at least: some cards are not measured."
_KEYS = {
    "idle": "Idle and Holds are GPUs. Costs are from the pools' prices.",
    "queues": "In GPUs, except Pending: workloads not yet admitted. Wanted: GPUs waited for.",
    "pools": "In GPUs. Unmeas.: use unknown. Sick: unhealthy. Unav.: node cordoned or down.",
}


def warn_of(page: Page[Any]) -> None:
    for source in page.sources:
        if not source.up:
            warn(f"{source.name} is down, so figures may be missing: {source.message}")
    if page.simulated:
        warn("this data is simulated")


def show(page: Page[Any], collection: str, output: str) -> None:
    warn_of(page)
    blind = collection == "idle" and not page.use_measured
    if blind:
        warn("use is unmeasured, so nobody can be called idle: give an aggregator with --server")
    if output == "json":
        print(msgspec.json.format(msgspec.json.encode(page.items)).decode())
    elif output == "csv":
        _write_csv(page.items, COLUMNS[collection])
    elif page.items:
        _print_table(page.items, collection)
    elif not blind:
        print(_NOTHING[collection])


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
    for pool in (
        row for row in rows if isinstance(row, PoolRow) and row.status != PoolStatus.READY
    ):
        faults = " ".join(each.message for each in pool.conditions if each.ok is False)
        console.print(Text(printable(f"{pool.name} is {pool.status}. {faults}")))
    console.print(
        f"\n{_KEYS[collection]}\n{_SIGNS}",
        style="dim",
    )


def _cell(column: Column, row: Any) -> str:
    value = column.read(row)
    if isinstance(value, str):
        return printable(value) or "(missing)"
    if value is None:
        return "-"
    if not isinstance(row, Held):
        return number(value)
    # Where nothing is measured, "0 idle" would read as good news.
    blind = row.states.get(State.UNMEASURED) and not row.measured_gpus
    if blind and not value and column.key in ("idle_gpus", "active_gpus"):
        return "-"
    cards = row.gpus if isinstance(row, PoolRow) else row.allocated_gpus
    return number(value) + "+" * (column.key == "busy_gpus" and row.measured_gpus < cards)
