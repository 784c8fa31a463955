"""The command that says what would start after some changes."""

from pathlib import Path
from typing import Annotated

import typer

from gputally.cli.commands.flags import (
    ConfigPath,
    Dump,
    Format,
    Kubeconfig,
    Output,
    Server,
    ServerAuthority,
    ServerToken,
    Strict,
    flag,
)
from gputally.cli.commands.source_choice import data_source
from gputally.cli.exits import Exit

app = typer.Typer()

_EPILOG = (
    "Reads --server or --from, else the current kubeconfig. It changes nothing in the cluster."
    " Each change can be repeated.\n\n"
    "Exit status: 0 answered, 1 error, 2 wrong usage, 3 gaps (only with --strict)."
)
Texts = list[str] | None


@app.command(epilog=_EPILOG)
def plan(
    context: typer.Context,
    remove: Annotated[
        Texts, flag("--remove", "That workload or pod ends.", "NAMESPACE/NAME")
    ] = None,
    drain: Annotated[Texts, flag("--drain", "That node is cordoned and emptied.", "NODE")] = None,
    uncordon: Annotated[Texts, flag("--uncordon", "That node takes pods again.", "NODE")] = None,
    add_node: Annotated[
        Texts, flag("--add-node", "Empty copies of that node are added.", "NODE[:COUNT]")
    ] = None,
    quota: Annotated[
        Texts,
        flag(
            "--quota", "Kueue's nominal quota, Volcano's capability or KAI's quota.", "QUEUE=GPUS"
        ),
    ] = None,
    submit: Annotated[
        list[Path] | None, flag("--submit", "The manifests in that file are created.", "FILE")
    ] = None,
    namespace: Annotated[
        str | None,
        flag("--namespace", "For names and manifests that have none.", "NAMESPACE", "-n"),
    ] = None,
    server: Server = None,
    token_file: ServerToken = None,
    ca_file: ServerAuthority = None,
    dump: Dump = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
    strict: Strict = False,
) -> None:
    """Say what would start if the cluster changed.

    \b
    Examples:
      gputally plan --server http://localhost:9421 --remove research/sweep
      gputally plan --drain h100-1 --add-node h100-1:2
      gputally plan --quota team-a=16
      gputally plan --from cluster.json --submit job.yaml -o json
    """
    from gputally.cli import plan, why
    from gputally.cli.output import warn_of
    from gputally.model.plan import Changes

    changes = Changes(
        remove=tuple(str(why.parse_name(name, namespace)) for name in remove or ()),
        drain=tuple(drain or ()),
        uncordon=tuple(uncordon or ()),
        add_node=tuple(add_node or ()),
        quota=tuple(quota or ()),
        submit=tuple(plan.manifests_in(path, namespace) for path in submit or ()),
    )
    source = data_source(context, server, dump, kubeconfig, config, token_file, ca_file)
    page = plan.ask(source, changes)
    complete = warn_of(page.sources, page.simulated, page.unknown_resources)
    plan.show(page.items[0], output)
    raise typer.Exit(Exit.GAPS if strict and not complete else Exit.ANSWERED)
