"""What a report and a statement both print: progress, period, gaps, remarks and tables."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from msgspec.structs import asdict
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gputally.cli.messages import warn
from gputally.history.building import Progress
from gputally.history.records.reader import PeriodRead
from gputally.history.report import Gap, Report
from gputally.history.request import Grouping
from gputally.history.statement import Statement
from gputally.model.text import duration, printable
from gputally.presentation.columns import Column, amount
from gputally.presentation.reports import filter_sentences, row_name, unattributed_heading
from gputally.presentation.units import TERMINAL, Notation

_MOST_GAPS = 10
_PROGRESS_LINES = 10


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


def write(console: Console, text: str = "", style: str = "") -> None:
    console.print(Text(printable(text), style))


def print_heading(console: Console, title: str, answer: Report | Statement) -> None:
    period = f"{_time(answer.since)} to {_time(answer.until)} {answer.timezone}"
    write(console, f"{title}, {period}", "bold")
    for sentence in filter_sentences(answer.filters):
        write(console, sentence)
    if answer.simulated:
        write(console, "This data is simulated.", "yellow")


def print_remarks(console: Console, answer: Report | Statement) -> None:
    hours = [amount("allocated_gpu_hours", "GPU-hours", unit=Notation.period_total)]
    for work in answer.unattributed:
        rows = [(row_name(Grouping.WORKLOAD, asdict(row)), row) for row in work.largest]
        write(console)
        console.print(figures_table(unattributed_heading(work), hours, rows))
    for kind, remarks in (("Warning", answer.warnings), ("Note", answer.notes)):
        for remark in remarks:
            write(console)
            write(console, f"{kind}: {remark}.", "yellow")


def warn_of_gaps(answer: Report | Statement | PeriodRead) -> None:
    """Says on stderr what a table would have said, when the output is data."""
    if answer.simulated:
        warn("this data is simulated")
    for message in (*answer.warnings, *answer.notes):
        warn(message)
    for cluster, coverage in answer.coverage.items():
        if coverage < 1:
            for line in coverage_lines(answer, cluster):
                warn(f"cluster {cluster}: {line.strip()}" if cluster else line.strip())


def figures_table(
    heading: str,
    columns: Sequence[Column],
    rows: Sequence[tuple[str, object]],
    total: object | None = None,
) -> Table:
    """Each row has a name. One row alone needs no total."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column(Text(printable(heading)), overflow="fold")
    for column in columns:
        table.add_column(Text(printable(column.terminal_title)), justify="right", no_wrap=True)
    for name, figures in [*rows, *([("Total", total)] if total and len(rows) > 1 else [])]:
        cells = (name, *(column.written(TERMINAL, figures) for column in columns))
        style = "bold" if figures is total else ""
        table.add_row(*(Text(printable(cell)) for cell in cells), style=style)
    return table


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00")


def coverage_lines(report: Report | Statement | PeriodRead, cluster: str) -> Iterator[str]:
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
