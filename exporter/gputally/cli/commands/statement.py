"""`gputally statement`."""

from enum import StrEnum, auto
from typing import Annotated

import typer

from gputally.cli.commands.flags import flag
from gputally.cli.commands.history_source import HistorySource, with_history_source
from gputally.cli.commands.records import EXITS
from gputally.cli.commands.report import Where
from gputally.cli.exits import Exit

app = typer.Typer()


class Output(StrEnum):
    TABLE = auto()
    JSON = auto()
    CSV = auto()
    FOCUS = auto()


@app.command(epilog=EXITS)
@with_history_source
def statement(
    source: HistorySource,
    month: Annotated[str, flag("--month", "Such as 2026-03, last or this.", "MONTH")] = "last",
    timezone: Annotated[str, flag("--timezone", "In which the month begins.", "ZONE")] = "UTC",
    by: Annotated[str, flag("--by", "Who is charged. Commas cross them.", "DIMENSIONS")] = "team",
    where: Where = None,
    spread: Annotated[
        bool, flag("--spread", "Share out each pool's unallocated cost, by allocation.")
    ] = False,
    provider: Annotated[
        str, flag("--provider", "The name of your service, for -o focus.", "NAME")
    ] = "GPU platform",
    output: Annotated[
        Output, flag("--output", "How to print.", "table|json|csv|focus", "-o")
    ] = Output.TABLE,
) -> None:
    """Give each team's GPU-hours and cost for a month, by pool, from Prometheus.

    Time with no data is listed as a gap, and is charged to nobody. `-o focus` is CSV in the
    columns of FOCUS 1.2.

    \b
    Examples:
      gputally statement --config gputally.yaml --month 2026-03 --spread
      gputally statement --server http://localhost:9421 --where team=vision
      gputally statement --config gputally.yaml --spread -o focus
    """
    from gputally.cli.asking_history import ask_for_sums, wrong_usage
    from gputally.cli.statement import show
    from gputally.history.report_questions import StatementQuestion
    from gputally.history.statement import Statement
    from gputally.presentation.focus import check_for_focus

    question = StatementQuestion(
        month=month, timezone=timezone, by=by, where=where or (), spread=str(spread)
    )
    with wrong_usage():
        # An aggregator's currency is known only from its answer.
        if output is Output.FOCUS and not source.server:
            check_for_focus(source.loaded_config().currency, provider)
        answer = ask_for_sums(source, "statement", Statement, question)
        show(answer, output, provider)
    raise typer.Exit(Exit.ANSWERED if answer.complete else Exit.GAPS)
