"""Settles which source a command reads, from its flags and their variables."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from gputally.cli.sources import DataSource, NamespaceChoice


def chosen_source(context: typer.Context) -> str | None:
    """A flag overrides the environment, so that GPUTALLY_SERVER can stay set."""
    flag_of = {"server": "--server", "dump": "--from", "local": "--local", "fixture": "--local"}
    given = [name for name in (*flag_of, "kubeconfig") if context.params.get(name)]
    sources = {name: context.get_parameter_source(name) for name in given}
    typed = [name for name, source in sources.items() if source and source.name == "COMMANDLINE"]
    rivals = list(dict.fromkeys(flag_of[name] for name in typed or given if name in flag_of))
    if len(rivals) > 1:
        raise typer.BadParameter(f"give {rivals[0]} or {rivals[1]}, not both", context)
    return rivals[0] if rivals else None


def data_source(
    context: typer.Context,
    server: str | None,
    dump: Path | None,
    kubeconfig: Path | None,
    config: Path | None,
    token_file: Path | None,
    ca_file: Path | None,
) -> "DataSource":
    from gputally.cli.sources import DataSource

    chosen = chosen_source(context)
    server, dump = server if chosen == "--server" else None, dump if chosen == "--from" else None
    return DataSource(server, dump, kubeconfig, config, token_file, ca_file)


def namespace_choice(
    context: typer.Context, names: list[str] | None, everywhere: bool
) -> "NamespaceChoice":
    """As with kubectl, -A wins over -n."""
    from gputally.cli.sources import NamespaceChoice

    source = context.get_parameter_source("namespace")
    is_typed = everywhere or (source is not None and source.name == "COMMANDLINE")
    return NamespaceChoice(() if everywhere else names or (), everywhere, is_typed)


def refuse_local_flags(context: typer.Context, names: list[str]) -> None:
    """Variables pass, since a pod has those of its exporter."""
    for name in names:
        source = context.get_parameter_source(name)
        if source and source.name == "COMMANDLINE":
            raise typer.BadParameter(f"--{name.replace('_', '-')} is for --local", context)
