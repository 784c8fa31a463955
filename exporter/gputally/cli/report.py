"""A report in the terminal."""

from collections.abc import Iterator

from rich.console import Console
from rich.table import Table

from gputally.cli.history_text import (
    coverage_lines,
    figures_table,
    print_heading,
    print_remarks,
    warn_of_gaps,
    write,
)
from gputally.cli.streams import write_data
from gputally.history.report import Report, Total
from gputally.history.request import Grouping
from gputally.presentation.exports import as_csv, as_json
from gputally.presentation.ledger import STATES
from gputally.presentation.reports import columns_of, row_name, shown_value, state_column, title_of

_LEGEND = """\
In GPU-hours, except kWh and cost. Unmeas.: use unknown.
Busy is measured use, over the Measured hours: two cards at 50% are one.
- is not known, or has no price. + is at least: some hours were left out."""
_POOL_LEGEND = """Unav.: node cordoned, down, or tainted for pressure or a fault.
Cost is of allocated hours, Full cost of all."""


def show(report: Report, output: str) -> None:
    if output == "table":
        _print_tables(report)
        return
    data = as_json(report) if output == "json" else as_csv(columns_of(report).csv, report.rows)
    write_data(data)
    warn_of_gaps(report)


def _print_tables(report: Report) -> None:
    console = Console(highlight=False)
    by = report.by.replace(",", " and ")
    print_heading(console, f"GPU-hours by {by}", report)
    for cluster, coverage in report.coverage.items():
        write(console)
        if cluster:
            write(console, f"Cluster {cluster}", "bold")
        for line in coverage_lines(report, cluster):
            write(console, line, "yellow" if coverage < 1 else "")
        totals = [total for total in report.totals if total.cluster == cluster]
        for total in totals:
            for table in _tables(report, total):
                write(console)
                console.print(table)
        if coverage and not totals and not report.warnings:
            matching = "matching " if report.filters.keys() - {"cluster"} else ""
            write(console, f"No {matching}{by} had GPUs in the time that has data.")
    print_remarks(console, report)
    if report.rows:
        write(console)
        legend = f"{_LEGEND}\n{_POOL_LEGEND}" if report.grouping is Grouping.POOL else _LEGEND
        for line in legend.splitlines():
            write(console, line, "dim")


def _tables(report: Report, total: Total) -> Iterator[Table]:
    """There are two, since one would leave no room for names at 80 columns."""
    rows = report.rows_of(total)
    if total.scheduler:
        heading = f"Queue ({total.scheduler})"
        named = [(shown_value("queue", row.labels["queue"]), row) for row in rows]
    else:
        heading = title_of(report.by)
        named = [(row_name(report.by, row.labels), row) for row in rows]
    states = [state_column(state) for state in STATES if state in total.gpu_hours]
    for columns in (states, columns_of(report).terminal):
        yield figures_table(heading, columns, named, total)
