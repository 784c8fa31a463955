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

from gputally.history.building import Progress
from gputally.history.exports import as_csv, as_json
from gputally.history.report import Figures, Gap, Report, ReportRow, Total
from gputally.history.request import Grouping
from gputally.model.fleet import State, shown_amount
from gputally.model.grouping import group_by
from gputally.model.text import duration, printable

_MOST_GAPS = 10
_PROGRESS_LINES = 10
_HEADINGS = {
    State.ACTIVE: "Active",
    State.IDLE: "Idle",
    State.UNMEASURED: "Unmeas.",
    State.UNHEALTHY: "Sick",
    State.UNAVAILABLE: "Unav.",
    State.STRANDED: "Strand.",
    State.FREE: "Free",
}
_KEY = """\
In GPU-hours, except kWh and cost. Unmeas.: use unknown. Sick: unhealthy.
Busy is measured use, over the Measured hours: two cards at 50% are one.
- is not known, or has no price. + is at least: some hours were left out."""
_POOL_KEY = "Unav.: node cordoned or down. Cost is of allocated hours, Full cost of all."


def _say(message: str) -> None:
    print(f"gputally: {printable(message)}", file=sys.stderr)


@contextmanager
def progress() -> Iterator[Progress]:
    """One line that is rewritten on a terminal, and a few lines in a log."""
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
    sys.stdout.buffer.write((as_json if output == "json" else as_csv)(report).encode())
    for message in ["this data is simulated"] * report.simulated + remarks:
        _say(message)
    for cluster in report.coverage:
        if report.coverage[cluster] < 1:
            for line in _coverage(report, cluster):
                _say(f"cluster {cluster}: " * bool(cluster) + line.strip())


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
        totals = [each for each in report.totals if each.cluster == cluster]
        for total in totals:
            for table in _tables(report, rows[cluster, total.scheduler], total):
                write()
                console.print(table)
        if coverage and not totals and not report.warnings:
            matching = "matching " * bool(report.filters.keys() - {"cluster"})
            write(f"No {matching}{report.by} had GPUs in the time that has data.")
    for remark in remarks:
        write()
        write(f"{'Warning' if remark in report.warnings else 'Note'}: {remark}.", "yellow")
    if report.rows:
        write()
        for line in [*_KEY.splitlines(), *[_POOL_KEY] * (report.by is Grouping.POOL)]:
            write(line, "dim")


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00")


def _coverage(report: Report, cluster: str) -> Iterator[str]:
    gaps = [each for each in report.gaps if each.cluster == cluster]
    if not gaps:
        yield "Data covers the whole period."
        return
    percent = math.floor(report.coverage[cluster] * 1000) / 10  # so that it never reads 100
    yield f"Data covers {percent:g}% of the period. The figures leave out these gaps:"
    longest = sorted(gaps, key=lambda gap: -gap.seconds)[:_MOST_GAPS]
    yield from map(_gap, sorted(longest, key=lambda gap: gap.since))
    if len(gaps) > len(longest):
        yield f"  and {len(gaps) - len(longest)} shorter ones, which -o json lists"


def _gap(gap: Gap) -> str:
    minutes = int(gap.seconds % 3600 // 60) if 3600 <= gap.seconds < 2 * 86400 else 0
    length = duration(gap.seconds) + f" {minutes} min" * bool(minutes)
    return f"  {_time(gap.since)} to {_time(gap.until)} ({length})"


def _tables(report: Report, rows: Sequence[ReportRow], total: Total) -> Iterator[Table]:
    """Two, since one would leave no room for names at 80 columns."""
    heading = f"Queue ({total.scheduler})" if total.scheduler else report.by.capitalize()
    lines: list[tuple[str, Figures]] = [(_name(report.by, row), row) for row in rows]
    lines += [("Total", total)] * (len(rows) > 1)
    for cells in (_states, _use):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        table.add_column(Text(printable(heading)), overflow="fold")
        for name in cells(report, total):
            table.add_column(Text(printable(name)), justify="right", no_wrap=True)
        for name, figures in lines:
            texts = (printable(name), *cells(report, figures).values())
            table.add_row(*map(Text, texts), style="bold" if figures is total else "")
        yield table


def _name(by: Grouping, row: ReportRow) -> str:
    if by is Grouping.WORKLOAD:
        return "{namespace}/{workload} ({workload_kind})".format_map(row.labels)
    return row.labels[by] or "(missing)"


def _states(_: Report, figures: Figures) -> dict[str, str]:
    hours = figures.gpu_hours
    return {
        heading: _amount(shown_amount(hours, figures.measured_gpu_hours, state))
        for state, heading in _HEADINGS.items()
        if state in hours
    }


def _use(report: Report, figures: Figures) -> dict[str, str]:
    cells = {
        "Allocated": _amount(figures.allocated_gpu_hours),
        "Busy": _amount(figures.busy_gpu_hours, figures.all_measured),
        "Measured": _amount(figures.measured_gpu_hours),
        "kWh": _amount(figures.energy_kwh, figures.all_measured),
        f"Cost {report.currency}".strip(): _amount(figures.cost, figures.all_priced, 2),
    }
    if report.by is Grouping.POOL:
        cells["Full cost"] = _amount(figures.capacity_cost, figures.capacity_priced, 2)
    return cells


def _amount(value: float | None, whole: bool = True, places: int = 1) -> str:
    if value is None:
        return "-"
    if 0 < value < 0.005:
        return "<0.01" if whole else ">0"
    places = 2 if value < 10 else places
    return f"{value:.{places if 0 < value < 100_000 else 0}f}" + "+" * (not whole)
