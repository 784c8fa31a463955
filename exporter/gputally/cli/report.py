"""A report in the terminal."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gputally.cli.messages import warn
from gputally.cli.streams import write_data
from gputally.history.building import Progress
from gputally.history.report import Figures, Gap, Report, ReportRow, Total
from gputally.history.request import Grouping
from gputally.model.grouping import group_by
from gputally.model.text import duration, printable
from gputally.presentation.exports import as_csv, as_json
from gputally.presentation.ledger import STATES
from gputally.presentation.reports import columns_of, state_column
from gputally.presentation.units import TERMINAL

_MOST_GAPS = 10
_PROGRESS_LINES = 10
_LEGEND = """\
In GPU-hours, except kWh and cost. Unmeas.: use unknown.
Busy is measured use, over the Measured hours: two cards at 50% are one.
- is not known, or has no price. + is at least: some hours were left out."""
_POOL_LEGEND = """Unav.: node cordoned, down, or tainted for pressure or a fault.
Cost is of allocated hours, Full cost of all."""


@contextmanager
def progress() -> Iterator[Progress]:
    """Progress is one line that is rewritten on a terminal, and a few lines in a log."""
    live = sys.stderr.isatty()
    line = ""

    def advance(done: int, days: int) -> None:
        nonlocal line
        if done == days or (days == 1 and not live):
            return
        line = f"gputally: reading day {done + 1} of {days}"
        if live:
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        elif done % math.ceil(days / _PROGRESS_LINES) == 0:
            print(line, file=sys.stderr)

    try:
        yield advance
    finally:
        if live:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


def show(report: Report, output: str) -> None:
    remarks = [*report.warnings, *report.notes]
    if output == "table":
        _print_tables(report, remarks)
        return
    data = as_json(report) if output == "json" else as_csv(columns_of(report).csv, report.rows)
    write_data(data)
    if report.simulated:
        warn("this data is simulated")
    for message in remarks:
        warn(message)
    for cluster in report.coverage:
        if report.coverage[cluster] < 1:
            for line in _coverage(report, cluster):
                warn(f"cluster {cluster}: {line.strip()}" if cluster else line.strip())


def _print_tables(report: Report, remarks: Sequence[str]) -> None:
    console = Console(highlight=False)

    def write(text: str = "", style: str = "") -> None:
        console.print(Text(printable(text), style))

    period = f"{_time(report.since)} to {_time(report.until)} {report.timezone}"
    write(f"GPU-hours by {report.by}, {period}", "bold")
    for label, values in report.filters.items():
        write(f"Only {label.replace('_', ' ')} {', '.join(values)}")
    if report.simulated:
        write("This data is simulated.", "yellow")
    rows = group_by(report.rows, lambda row: (row.cluster, row.labels.get("scheduler")))
    for cluster, coverage in report.coverage.items():
        write()
        if cluster:
            write(f"Cluster {cluster}", "bold")
        for line in _coverage(report, cluster):
            write(line, "yellow" if coverage < 1 else "")
        totals = [total for total in report.totals if total.cluster == cluster]
        for total in totals:
            for table in _tables(report, rows[cluster, total.scheduler], total):
                write()
                console.print(table)
        if coverage and not totals and not report.warnings:
            matching = "matching " if report.filters.keys() - {"cluster"} else ""
            write(f"No {matching}{report.by} had GPUs in the time that has data.")
    for remark in remarks:
        write()
        write(f"{'Warning' if remark in report.warnings else 'Note'}: {remark}.", "yellow")
    if report.rows:
        write()
        for line in _LEGEND.splitlines():
            write(line, "dim")
        if report.by is Grouping.POOL:
            write(_POOL_LEGEND, "dim")


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00")


def _coverage(report: Report, cluster: str) -> Iterator[str]:
    gaps = [gap for gap in report.gaps if gap.cluster == cluster]
    if not gaps:
        yield "Data covers the whole period."
        return
    percent = math.floor(report.coverage[cluster] * 1000) / 10  # A gap must never read as 100%.
    yield f"Data covers {percent:g}% of the period. The figures leave out these gaps:"
    longest = sorted(gaps, key=lambda gap: -gap.seconds)[:_MOST_GAPS]
    yield from map(_gap, sorted(longest, key=lambda gap: gap.since))
    if len(gaps) > len(longest):
        yield f"  and {len(gaps) - len(longest)} shorter ones, which -o json lists"


def _gap(gap: Gap) -> str:
    minutes = int(gap.seconds % 3600 // 60) if 3600 <= gap.seconds < 2 * 86400 else 0
    length = f"{duration(gap.seconds)} {minutes} min" if minutes else duration(gap.seconds)
    return f"  {_time(gap.since)} to {_time(gap.until)} ({length})"


def _tables(report: Report, rows: Sequence[ReportRow], total: Total) -> Iterator[Table]:
    """There are two, since one would leave no room for names at 80 columns."""
    heading = f"Queue ({total.scheduler})" if total.scheduler else report.by.capitalize()
    lines: list[tuple[str, Figures]] = [(_name(report.by, row), row) for row in rows]
    if len(rows) > 1:
        lines.append(("Total", total))
    states = [state_column(state) for state in STATES if state in total.gpu_hours]
    for columns in (states, columns_of(report).terminal):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        table.add_column(Text(printable(heading)), overflow="fold")
        for column in columns:
            table.add_column(Text(printable(column.terminal_title)), justify="right", no_wrap=True)
        for name, figures in lines:
            cells = (name, *(column.written(TERMINAL, figures) for column in columns))
            style = "bold" if figures is total else ""
            table.add_row(*(Text(printable(cell)) for cell in cells), style=style)
        yield table


def _name(by: Grouping, row: ReportRow) -> str:
    if by is Grouping.WORKLOAD:
        return "{namespace}/{workload} ({workload_kind})".format_map(row.labels)
    return row.labels[by] or "(missing)"
