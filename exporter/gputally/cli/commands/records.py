"""`gputally job`, `admissions`, `faults` and `offenders`."""

from typing import Annotated

import typer

from gputally.cli.commands.flags import Format, Output, flag
from gputally.cli.commands.history_source import HistorySource, with_history_source
from gputally.model.errors import UserError

app = typer.Typer()

EXITS = """\b
Exit status:
  0 answered    2 wrong usage
  1 error       3 answered, with gaps or warnings"""

Since = Annotated[str, flag("--since", "Start: 7d, 2026-03-01, 2026-03-01T09:00.", "TIME")]
Until = Annotated[str, flag("--until", "End, not included. Written likewise.", "TIME")]
Timezone = Annotated[str, flag("--timezone", "Of times read and shown.", "ZONE")]
Cluster = Annotated[str | None, flag("--cluster", "Only this cluster.", "NAME")]


@app.command(epilog=EXITS)
@with_history_source
def job(
    source: HistorySource,
    workload: Annotated[
        str,
        typer.Argument(
            metavar="NAMESPACE/NAME", help="Also NAME, KIND/NAME or NAMESPACE/KIND/NAME."
        ),
    ],
    namespace: Annotated[
        str | None, flag("--namespace", "For a NAME that has none.", "NAMESPACE", "-n")
    ] = None,
    at: Annotated[
        str | None,
        flag("--at", "If its name was used again: the one of that time, not the latest.", "TIME"),
    ] = None,
    since: Since = "90d",
    until: Until = "now",
    timezone: Timezone = "UTC",
    cluster: Cluster = None,
    output: Format = Output.TABLE,
) -> None:
    """Show a job's record, also once it has finished or been deleted.

    It says how long the job waited and why, where it ran, what it used and cost, and which faults
    its cards had. --since and --until say where to look for it.

    \b
    Examples:
      gputally job research/pretrain --server http://localhost:9421
      gputally job research/job/pretrain --at 2026-03-02T09:00 --prometheus http://prometheus:9090
    """
    from gputally.cli import records, why
    from gputally.cli.asking_history import ask_for_record
    from gputally.history.records.questions import JOB

    try:
        name = str(why.parse_name(workload, namespace))
    except UserError as error:
        raise typer.BadParameter(str(error)) from None
    period = {"since": since, "until": until, "timezone": timezone, "cluster": cluster}
    records.show_job(ask_for_record(source, JOB, workload=name, at=at, **period), output)


@app.command(epilog=EXITS)
@with_history_source
def admissions(
    source: HistorySource,
    queue: Annotated[str | None, flag("--queue", "Only this queue.", "NAME")] = None,
    scheduler: Annotated[str | None, flag("--scheduler", "Only this scheduler.", "NAME")] = None,
    since: Since = "7d",
    until: Until = "now",
    timezone: Timezone = "UTC",
    cluster: Cluster = None,
    output: Format = Output.TABLE,
) -> None:
    """Show each queue's time to admission: the median and the 95th percentile.

    \b
    Examples:
      gputally admissions --server http://localhost:9421
      gputally admissions --queue research --since 30d --prometheus http://prometheus:9090
    """
    from gputally.cli import records
    from gputally.cli.asking_history import ask_for_record
    from gputally.history.records.questions import ADMISSIONS

    period = {"since": since, "until": until, "timezone": timezone, "cluster": cluster}
    answer = ask_for_record(source, ADMISSIONS, queue=queue, scheduler=scheduler, **period)
    records.show_admissions(answer, output)


@app.command(epilog=EXITS)
@with_history_source
def faults(
    source: HistorySource,
    node: Annotated[str | None, flag("--node", "Only this node.", "NAME")] = None,
    since: Since = "30d",
    until: Until = "now",
    timezone: Timezone = "UTC",
    cluster: Cluster = None,
    output: Format = Output.TABLE,
) -> None:
    """List past faults of cards and nodes, with the jobs that they hit.

    \b
    Examples:
      gputally faults --node h100-2 --server http://localhost:9421
      gputally faults --since 2026-03 --prometheus http://prometheus:9090 -o csv
    """
    from gputally.cli import records
    from gputally.cli.asking_history import ask_for_record
    from gputally.history.records.questions import FAULTS

    period = {"since": since, "until": until, "timezone": timezone, "cluster": cluster}
    records.show_faults(ask_for_record(source, FAULTS, node=node, **period), output)


@app.command(epilog=EXITS)
@with_history_source
def offenders(
    source: HistorySource,
    by: Annotated[str, flag("--by", "What a row is.", "card|node")] = "card",
    min_faults: Annotated[str, flag("--min-faults", "Leave out those with fewer.", "COUNT")] = "2",
    since: Since = "30d",
    until: Until = "now",
    timezone: Timezone = "UTC",
    cluster: Cluster = None,
    output: Format = Output.TABLE,
) -> None:
    """Rank the cards or nodes that keep failing, with their serial numbers.

    \b
    Examples:
      gputally offenders --server http://localhost:9421
      gputally offenders --by node --prometheus http://prometheus:9090
      gputally offenders --since 90d --server http://localhost:9421 -o csv > for-the-vendor.csv
    """
    from gputally.cli import records
    from gputally.cli.asking_history import ask_for_record
    from gputally.history.records.questions import OFFENDERS

    period = {"since": since, "until": until, "timezone": timezone, "cluster": cluster}
    answer = ask_for_record(source, OFFENDERS, by=by, min_faults=min_faults, **period)
    records.show_offenders(answer, output)
