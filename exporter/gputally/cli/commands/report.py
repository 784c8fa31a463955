"""`gputally report`."""

from typing import Annotated, Any

import typer

from gputally.cli.commands.flags import Format, Output, flag
from gputally.cli.commands.history_source import HistorySource, with_history_source
from gputally.cli.commands.records import EXITS, Since, Timezone, Until
from gputally.cli.exits import Exit

app = typer.Typer()


Where = Annotated[
    list[str] | None,
    flag("--where", "Only this: team=vision, or team= for unattributed. Repeatable.", "DIM=VALUE"),
]


def _only(name: str) -> Any:
    return flag(f"--{name}", f"Only this {name.replace('-', ' ')}. Repeatable.", "NAME")


@app.command(epilog=EXITS)
@with_history_source
def report(
    source: HistorySource,
    since: Since = "7d",
    until: Until = "now",
    timezone: Timezone = "UTC",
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
    output: Format = Output.TABLE,
) -> None:
    """Report GPU-hours, energy and cost for a period, from Prometheus.

    Time with no data is listed as a gap, and never counted as zero. A date means its first moment.
    The connection can also be set under `prometheus:` in the configuration file.

    \b
    Examples:
      gputally report --prometheus http://prometheus:9090 --since 7d
      gputally report --server http://localhost:9421 --by workload --namespace ml
      gputally report --config gputally.yaml --by team,pool --where team=vision
      gputally report --config gputally.yaml --by queue -o csv \\
        --since 2026-03-01 --until 2026-04-01 --timezone Asia/Shanghai
    """
    from gputally.cli.asking_history import ask_for_sums
    from gputally.cli.report import show
    from gputally.history.report import Report
    from gputally.history.report_questions import ReportQuestion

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
    question = ReportQuestion(
        since=since,
        until=until,
        timezone=timezone,
        by=by,
        where=[*conditions, *(where or ())],
        timelines=str(output is Output.JSON),
    )
    answer = ask_for_sums(source, "report", Report, question)
    show(answer, output)
    raise typer.Exit(Exit.ANSWERED if answer.complete else Exit.GAPS)
