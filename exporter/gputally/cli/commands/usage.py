"""The command that splits the present state by team, and by other dimensions."""

from typing import Annotated, Literal

import typer

from gputally.cli.commands import filters
from gputally.cli.commands.flags import (
    ConfigPath,
    Dump,
    Format,
    Kubeconfig,
    Output,
    Reverse,
    Server,
    ServerAuthority,
    ServerToken,
    Strict,
    flag,
)
from gputally.cli.commands.source_choice import data_source, namespace_choice
from gputally.cli.commands.views import EPILOG, finish, sort_flag
from gputally.model.errors import UserError
from gputally.presentation.ordering import Order

app = typer.Typer()

UsageSort = Literal["name", "allocated", "idle", "busy", "wanted", "cost"]
_BY = (
    "Split by these, with commas between them: team or another configured dimension, pool, model,"
    " queue, namespace or workload. By default, the first that is configured."
)
_WHERE = "Only with this value. `team=` is what is unattributed."


@app.command(epilog=EPILOG)
def usage(
    context: typer.Context,
    server: Server = None,
    token_file: ServerToken = None,
    ca_file: ServerAuthority = None,
    dump: Dump = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
    by: Annotated[list[str] | None, flag("--by", _BY, "DIMENSIONS")] = None,
    where: Annotated[list[str] | None, flag("--where", _WHERE, "DIMENSION=PATTERN")] = None,
    namespace: filters.Namespaces = None,
    all_namespaces: filters.AllNamespaces = False,
    pool: filters.Pools = None,
    queue: filters.Queues = None,
    sort: Annotated[UsageSort | None, sort_flag(UsageSort)] = None,
    reverse: Reverse = False,
    strict: Strict = False,
) -> None:
    """Show each team's GPUs, waiting work and cost.

    \b
    Examples:
      gputally usage --server http://localhost:9421 --by team,pool
      gputally usage --by workload --where team= --sort allocated
      gputally usage --from cluster.json --config gputally.yaml -o json
    """
    from gputally.cli import usage
    from gputally.model.usage_rows import parse_request

    choice = namespace_choice(context, namespace, all_namespaces)
    flags = {"namespace": choice.names, "pool": pool, "queue": queue}
    conditions = [f"{name}={pattern}" for name, given in flags.items() for pattern in given or ()]
    try:
        request = parse_request(",".join(by or ()), [*(where or ()), *conditions])
    except UserError as error:
        raise typer.BadParameter(str(error), context) from None
    source = data_source(context, server, dump, kubeconfig, config, token_file, ca_file)
    page = usage.fetch(source, request, choice)
    finish(usage.show(page, request, Order(sort, reverse), output), strict)
