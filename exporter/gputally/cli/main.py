"""The `gputally` command: sets the process up, runs a command, and words how it failed."""

import os
import sys
from collections.abc import Callable

from gputally.cli import memory, streams
from gputally.cli.exits import Exit
from gputally.model.errors import UserError
from gputally.model.text import printable


def main() -> None:
    _guarded(_run_command)


def kubectl_plugin() -> None:
    _guarded(_run_as_plugin)


def _guarded(run: Callable[[], None]) -> None:
    # gRPC would log about its fork handlers whenever an NVML worker is started.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    streams.prepare()
    try:
        try:
            memory.prepare()
            run()
        finally:
            sys.stdout.flush()
    except (BrokenPipeError, SystemExit) as error:
        # typer and rich each turn a closed pipe into status 1, which would read as a failure.
        if not any(isinstance(cause, BrokenPipeError) for cause in (error, error.__context__)):
            raise
        sys.exit(Exit.CLOSED_PIPE)
    except Exception as error:
        if memory.ran_out(error):
            memory.give_up()
        if not isinstance(error, UserError | OSError):
            raise
        sys.exit(f"gputally: {printable(str(error))}")


def _run_as_plugin() -> None:
    from gputally.cli.kubectl_plugin import run

    run()


def _run_command() -> None:
    if sys.argv[1:2] == ["exporter"]:
        from gputally.cli import exporter
        from gputally.cli.exporter_flags import read_flags

        if flags := read_flags(sys.argv[2:], os.environ):
            exporter.main(flags)
            return
    from gputally.cli.commands.app import app

    app(prog_name="gputally")
