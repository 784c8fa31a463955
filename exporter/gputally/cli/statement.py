"""A statement in the terminal."""

from rich.console import Console

from gputally.cli.history_text import (
    coverage_lines,
    figures_table,
    print_heading,
    print_remarks,
    warn_of_gaps,
    write,
)
from gputally.cli.messages import warn
from gputally.cli.streams import write_data
from gputally.history.statement import Amounts, Charge, PoolCost, Statement, StatementLine
from gputally.presentation.exports import as_csv, as_json
from gputally.presentation.focus import as_focus
from gputally.presentation.reports import row_name, title_of
from gputally.presentation.statements import (
    amount_columns,
    labelled_lines,
    line_columns,
    pool_columns,
)

_LEGEND = """\
Idle hours are a part of the GPU-hours. Unmeas.: use unknown, so perhaps idle.
A total's hours are those allocated. Totals are summed before they are rounded.
- is not known, or has no price. + is at least."""


def show(statement: Statement, output: str, provider: str) -> None:
    if output == "table":
        _print_tables(statement)
        return
    lines = labelled_lines(statement)
    if output == "focus":
        write_data(as_focus(statement, provider))
        if left_out := sum(row.line.cost is None for row in lines):
            warn(f"FOCUS has no place for hours without a price. Lines left out: {left_out}")
    elif output == "csv":
        write_data(as_csv(line_columns(statement), lines))
    else:
        write_data(as_json(statement))
    warn_of_gaps(statement)


def _print_tables(statement: Statement) -> None:
    console = Console(highlight=False)
    print_heading(console, f"Statement for {statement.month}", statement)
    for cluster, coverage in statement.coverage.items():
        write(console)
        if cluster:
            write(console, f"Cluster {cluster}", "bold")
        for text in coverage_lines(statement, cluster):
            write(console, text, "yellow" if coverage < 1 else "")
    columns = amount_columns(statement.currency)
    totals: list[tuple[str, Amounts]] = []
    for account in statement.accounts:
        name = row_name(statement.by, account.labels)
        totals.append((name, account.total))
        write(console)
        write(console, f"{title_of(statement.by)}: {name}", "bold")
        lines = [(_line_name(line), line) for line in account.lines]
        console.print(figures_table("Pool", columns, lines, account.total))
    if len(totals) > 1:
        write(console)
        console.print(figures_table(title_of(statement.by), columns, totals, statement.total))
    if not totals and any(statement.coverage.values()):
        write(console, "Nothing that matches held a GPU in the time that has data.")
    if pools := [(_pool_name(pool), pool) for pool in statement.pools]:
        write(console)
        console.print(figures_table("Whole pool", pool_columns(statement.currency), pools))
        if not statement.spread and any(pool.unallocated_cost for pool in statement.pools):
            write(console, "The unallocated cost is charged to nobody. --spread shares it out.")
    print_remarks(console, statement)
    if totals:
        write(console)
        for text in _LEGEND.splitlines():
            write(console, text, "dim")


def _pool_name(row: StatementLine | PoolCost) -> str:
    return f"{row.cluster}/{row.pool}".removeprefix("/")


def _line_name(line: StatementLine) -> str:
    return _pool_name(line) + (", unallocated" if line.charge is Charge.UNALLOCATED else "")
