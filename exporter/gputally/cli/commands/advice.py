"""`gputally advise`."""

from enum import StrEnum
from typing import Annotated

import typer

from gputally.cli.commands.flags import Format, Output, flag
from gputally.cli.commands.history_source import HistorySource, with_history_source
from gputally.cli.commands.records import EXITS, Cluster, Since, Timezone, Until

app = typer.Typer()


class Rank(StrEnum):
    GPU_HOURS = "gpu-hours"
    COST = "cost"


@app.command(epilog=EXITS)
@with_history_source
def advise(
    source: HistorySource,
    namespace: Annotated[
        str | None, flag("--namespace", "Only its workloads.", "NAMESPACE", "-n")
    ] = None,
    rank: Annotated[Rank, flag("--rank", "By what is saved.", "gpu-hours|cost")] = Rank.GPU_HOURS,
    since: Since = "7d",
    until: Until = "now",
    timezone: Timezone = "UTC",
    cluster: Cluster = None,
    output: Format = Output.TABLE,
) -> None:
    """Say what to change, from history: workloads, quotas and pools.

    It finds workloads that would fit a part of a card or fewer cards, queues that leave their
    guarantee unused while others wait, and pools to grow or shrink. It changes nothing.

    \b
    Examples:
      gputally advise --server http://localhost:9421
      gputally advise --since 30d --rank cost --prometheus http://prometheus:9090
    """
    from gputally.cli import advice
    from gputally.cli.asking_history import ask_for_record
    from gputally.history.advice.question import ADVICE

    period = {"since": since, "until": until, "timezone": timezone, "cluster": cluster}
    advice.show(ask_for_record(source, ADVICE, namespace=namespace, rank=rank, **period), output)
