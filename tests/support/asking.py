"""The `gputally` command inside the test's process, for tables of many cases."""

import contextlib
import io
import json
import os
import sys
from subprocess import CompletedProcess
from unittest import mock

from gputally.cli.main import main
from tests.support.commands import environment
from tests.support.objects import write_dump


def call(*arguments, **env):
    """Does what `commands.run` does, without the cost of a new process."""
    command, code = ["gputally", *map(str, arguments)], 0
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        mock.patch.object(sys, "argv", command),
        mock.patch.dict(os.environ, environment(**env), clear=True),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as end:
            code = end.code or 0
    stdout, stderr = (stream.buffer.getvalue().decode() for stream in (out, err))
    if isinstance(code, str):
        return CompletedProcess(command, 1, stdout, f"{stderr}{code}\n")
    return CompletedProcess(command, code, stdout, stderr)


def answer(*arguments):
    result = call(*arguments, "-o", "json")
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def by_name(rows):
    return {row["name"]: row for row in rows}


def pick(row, *keys):
    return tuple(row[key] for key in keys)


def nonzero(values):
    return {key: value for key, value in values.items() if value}


class Dump:
    """Objects saved as kubectl would print them, and the commands' answers about them."""

    def __init__(self, folder, items, config=None):
        self.flags = ["--from", write_dump(folder / "dump.json", *items)]
        if config is not None:
            (folder / "config.yaml").write_text(f"version: 1\n{config}", encoding="utf-8")
            self.flags += ["--config", folder / "config.yaml"]

    def why(self, name="job"):
        return answer("why", name if "/" in name else f"ml/{name}", *self.flags)

    def queues(self):
        return by_name(answer("queues", *self.flags))

    def pools(self):
        return by_name(answer("pools", *self.flags))
