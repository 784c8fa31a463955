"""The `gputally` command."""

import os
import sys
from typing import Annotated

import typer

from gputally import __version__
from gputally.cli.commands import generate, report, servers, views
from gputally.model.errors import UserError
from gputally.model.text import printable

app = typer.Typer(
    help="GPU monitoring for Kubernetes: who holds each GPU, who uses it, and who waits for it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (servers, views, report, generate):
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


def main() -> None:
    # gRPC would log about its fork handlers whenever an NVML worker is started.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    try:
        app(prog_name="gputally")
    except UserError as error:
        sys.exit(f"gputally: {printable(str(error))}")
