"""`gputally statement`."""

import time
from enum import StrEnum, auto
from typing import Annotated

import typer

from gputally.cli.commands import flags
from gputally.cli.commands.flags import ConfigPath, flag
from gputally.cli.commands.report import Where
from gputally.cli.exits import Exit

app = typer.Typer()


class Output(StrEnum):
    TABLE = auto()
    JSON = auto()
    CSV = auto()
    FOCUS = auto()


@app.command()
def statement(
    prometheus: flags.PrometheusUrl = None,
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
    token_file: flags.PrometheusToken = None,
    username: flags.PrometheusUser = None,
    password_file: flags.PrometheusPassword = None,
    ca_file: flags.PrometheusAuthority = None,
    tenant: flags.Tenant = None,
    config: ConfigPath = None,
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
      gputally statement --config gputally.yaml --where team=vision
      gputally statement --config gputally.yaml --spread -o focus

    \b
    Exit status:
      0 answered    2 wrong usage
      1 error       3 answered, with gaps or warnings
    """
    from gputally.cli.history_text import progress
    from gputally.cli.statement import show
    from gputally.config.loading import ConfigFile
    from gputally.history.billing import build_statement
    from gputally.history.period import BadRequestError
    from gputally.history.request import parse_by, parse_filters
    from gputally.history.statement_request import StatementRequest, parse_month
    from gputally.model.text import printable
    from gputally.presentation.focus import check_for_focus

    try:
        request = StatementRequest(
            parse_month(month, timezone, time.time()),
            parse_by(by),
            parse_filters(where or ()),
            spread,
        )
        loaded = ConfigFile(config).config
        settings = loaded.prometheus.overridden(
            url=prometheus,
            token_file=token_file,
            username=username,
            password_file=password_file,
            ca_file=ca_file,
            tenant=tenant,
        )
        if not settings.url:
            raise BadRequestError("give --prometheus URL, or prometheus.url in the --config file")
        if output is Output.FOCUS:
            check_for_focus(loaded.currency, provider)
        with progress() as advance:
            answer = build_statement(settings, request, loaded, advance)
    except BadRequestError as error:
        raise typer.BadParameter(printable(str(error))) from None
    show(answer, output, provider)
    raise typer.Exit(Exit.ANSWERED if answer.complete else Exit.GAPS)
