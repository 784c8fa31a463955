import contextlib
import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import termios

import pytest
from typer.testing import CliRunner

from gputally.cli.commands.app import app
from gputally.model.errors import UserError
from tests.support.commands import GPUTALLY, environment
from tests.support.scrapes import until


@pytest.fixture
def ask(monkeypatch):
    """Runs a command in this process, which spares the start of an interpreter."""
    wanted = environment()
    for name in set(os.environ) - set(wanted):
        monkeypatch.delenv(name)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def call(*arguments, **env):
        settings = {"KUBECONFIG": os.devnull, "COLUMNS": "80"} | env
        result = CliRunner().invoke(app, [*map(str, arguments)], env=settings, prog_name="gputally")
        if result.exception and not isinstance(result.exception, SystemExit | UserError):
            raise result.exception
        result.words = [" ".join(line.split()) for line in result.stdout.splitlines()]
        return result

    return call


@pytest.fixture
def listed(ask):
    def call(*arguments, **env):
        result = ask(*arguments, "-o", "json", **env)
        assert result.exit_code == 0, (result.stderr, result.exception)
        return json.loads(result.stdout)

    return call


class Terminal:
    """gputally on a pseudo-terminal of its own."""

    def __init__(self, arguments, size, env):
        self.keyboard, self.line = pty.openpty()
        fcntl.ioctl(self.line, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self.settings = termios.tcgetattr(self.line)
        colours = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "NO_COLOR": ""}
        full = environment(**colours | env)
        self.process = subprocess.Popen(
            ["setsid", "--ctty", GPUTALLY, *map(str, arguments)],
            stdin=self.line,
            stdout=self.line,
            stderr=self.line,
            env={key: value for key, value in full.items() if key not in ("COLUMNS", "LINES")},
        )
        self._bytes = b""

    @property
    def output(self):
        while select.select([self.keyboard], [], [], 0.02)[0]:
            self._bytes += os.read(self.keyboard, 2**16)
        return self._bytes.decode(errors="ignore")

    def screen(self):
        """Each frame is drawn whole, from the top left corner."""
        frame = self.output.rpartition("\x1b[H")[2]
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", frame)

    def shows(self, *texts):
        return until(self.screen, lambda screen: all(text in screen for text in texts))

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def status(self):
        until(lambda: (self.output, self.process.poll()), lambda seen: seen[1] is not None)
        assert "Traceback" not in self.output
        return self.process.returncode

    @property
    def restored(self):
        left = "\x1b[?1049l" in self.output and "\x1b[?25h" in self.output
        return left and termios.tcgetattr(self.line) == self.settings


@pytest.fixture
def terminal():
    with contextlib.ExitStack() as stack:

        def start(*arguments, size=(80, 24), **env):
            opened = Terminal(arguments, size, env)
            stack.callback(os.close, opened.keyboard)
            stack.callback(os.close, opened.line)
            stack.callback(opened.process.wait)
            stack.callback(opened.process.kill)
            return opened

        yield start
