"""The `gputally` command."""

import io
import os
import sys
from typing import Annotated

import typer

from gputally import __version__
from gputally.cli.commands import checkups, completion, generate, report, servers, views
from gputally.cli.exits import Exit
from gputally.model.errors import UserError
from gputally.model.text import printable

app = typer.Typer(
    help="GPU monitoring for Kubernetes: who holds each GPU, who uses it, and who waits for it.",
    no_args_is_help=True,
    add_completion=False,  # `gputally completion` names the shell, and edits no start-up file
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (servers, views, report, generate, checkups, completion):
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="replace"
        )  # The terminal's encoding may lack a name's characters.
    try:
        try:
            app(prog_name="gputally")
        finally:
            sys.stdout.flush()
    except UserError as error:
        sys.exit(f"gputally: {printable(str(error))}")
    except (BrokenPipeError, SystemExit) as error:
        # typer and rich each turn a closed pipe into status 1, which would read as a failure.
        if not any(isinstance(cause, BrokenPipeError) for cause in (error, error.__context__)):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(Exit.CLOSED_PIPE)
