"""Puts the commands together."""

from typing import Annotated

import typer

from gputally import __version__
from gputally.cli.commands import (
    advice,
    checkups,
    completion,
    generate,
    plan,
    records,
    report,
    servers,
    statement,
    usage,
    views,
)

app = typer.Typer(
    help="GPU monitoring for Kubernetes: who holds each GPU, who uses it, and who waits for it.",
    no_args_is_help=True,
    add_completion=False,  # `gputally completion` names the shell, and edits no start-up file
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (
    servers,
    views,
    plan,
    usage,
    report,
    statement,
    records,
    advice,
    generate,
    checkups,
    completion,
):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"gputally {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass
