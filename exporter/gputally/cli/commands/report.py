"""`gputally report`."""

import time
from typing import Annotated, Any

import typer

from gputally.cli.commands import flags
from gputally.cli.commands.flags import ConfigPath, Format, Output, flag
from gputally.cli.exits import Exit

app = typer.Typer()


Where = Annotated[
    list[str] | None,
    flag("--where", "Only this: team=vision, or team= for unattributed. Repeatable.", "DIM=VALUE"),
]


def _only(name: str) -> Any:
    return flag(f"--{name}", f"Only this {name.replace('-', ' ')}. Repeatable.", "NAME")


@app.command()
def report(
    prometheus: flags.PrometheusUrl = None,
    since: Annotated[
        str, flag("--since", "Start: 7d, 2026-03-01, 2026-03-01T09:00.", "TIME")
    ] = "7d",
    until: Annotated[str, flag("--until", "End, not included. Written likewise.", "TIME")] = "now",
    timezone: Annotated[str, flag("--timezone", "Of times read and shown.", "ZONE")] = "UTC",
    by: Annotated[
        str,
        flag(
            "--by",
            "What a row is: pool, model, queue, namespace, workload, team, or"
            " another dimension under `attribution`. Commas cross them.",
            "DIMENSIONS",
        ),
    ] = "pool",
    where: Where = None,
    cluster: Annotated[list[str] | None, _only("cluster")] = None,
    pool: Annotated[list[str] | None, _only("pool")] = None,
    scheduler: Annotated[list[str] | None, _only("scheduler")] = None,
    queue: Annotated[list[str] | None, _only("queue")] = None,
    namespace: Annotated[list[str] | None, _only("namespace")] = None,
    workload: Annotated[list[str] | None, _only("workload")] = None,
    workload_kind: Annotated[list[str] | None, _only("workload-kind")] = None,
    token_file: flags.PrometheusToken = None,
    username: flags.PrometheusUser = None,
    password_file: flags.PrometheusPassword = None,
    ca_file: flags.PrometheusAuthority = None,
    tenant: flags.Tenant = None,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
) -> None:
    """Report GPU-hours, energy and cost for a period, from Prometheus.

    Time with no data is listed as a gap, and never counted as zero. A date means its first moment.
    The connection can also be set under `prometheus:` in the configuration file.

    \b
    Examples:
      gputally report --prometheus http://prometheus:9090 --since 7d
      gputally report --config gputally.yaml --by workload --namespace ml
      gputally report --config gputally.yaml --by team,pool --where team=vision
      gputally report --config gputally.yaml --by queue -o csv \\
        --since 2026-03-01 --until 2026-04-01 --timezone Asia/Shanghai

    \b
    Exit status:
      0 answered    2 wrong usage
      1 error       3 answered, with gaps or warnings
    """
    from gputally.cli.history_text import progress
    from gputally.cli.report import show
    from gputally.config.loading import ConfigFile
    from gputally.history.building import build_report
    from gputally.history.period import BadRequestError, parse_period
    from gputally.history.request import Request, parse_by, parse_filters
    from gputally.model.text import printable

    flagged = {
        "cluster": cluster,
        "pool": pool,
        "scheduler": scheduler,
        "queue": queue,
        "namespace": namespace,
        "workload": workload,
        "workload_kind": workload_kind,
    }
    conditions = [f"{label}={value}" for label, values in flagged.items() for value in values or ()]
    try:
        request = Request(
            parse_period(since, until, timezone, time.time()),
            parse_by(by),
            parse_filters([*conditions, *(where or ())]),
            timelines=output is Output.JSON,
        )
    except BadRequestError as error:
        raise typer.BadParameter(printable(str(error))) from None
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
        raise typer.BadParameter("give --prometheus URL, or prometheus.url in the --config file")
    try:
        with progress() as advance:
            answer = build_report(settings, request, loaded, advance)
    except BadRequestError as error:
        raise typer.BadParameter(printable(str(error))) from None
    show(answer, output)
    raise typer.Exit(Exit.ANSWERED if answer.complete else Exit.GAPS)
