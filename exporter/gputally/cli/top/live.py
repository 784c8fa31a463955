"""Keeps `top` on the screen. Reading is on another thread, so a silent server blocks no key."""

import os
import re
import select
import sys
import termios
import threading
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.live import Live
from rich.text import Text

from gputally.cli import serving
from gputally.cli.selection import Order
from gputally.cli.top import screen
from gputally.cli.top.feeds import Feed
from gputally.cli.top.rows import CARD_SORTS, Frame
from gputally.cli.top.screen import Layout, Title
from gputally.model.errors import UserError

_TICK_SECONDS = 0.2
_PATIENCE_SECONDS = 10
_KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Za-z~]|.", re.DOTALL)
_LINES = {"j": 1, "k": -1, "\x1b[B": 1, "\x1b[A": -1, "\x1bOB": 1, "\x1bOA": -1}
_PAGES = {" ": 1, "b": -1, "\x1b[6~": 1, "\x1b[5~": -1}
_ENDS = dict.fromkeys(("G", "\x1b[F", "\x1bOF", "\x1b[4~"), 1)
_ENDS |= dict.fromkeys(("g", "\x1b[H", "\x1bOH", "\x1b[1~"), -1)


class _Reader(threading.Thread):
    def __init__(self, feed: Feed, first: Frame, interval: float, stop: threading.Event) -> None:
        super().__init__(daemon=True)
        self._feed, self._interval, self._stopping = feed, interval, stop
        self._latest = first, "", time.monotonic()
        self.crash: Exception | None = None

    def latest(self) -> tuple[Frame, str]:
        """The last frame, and why it is no longer to be believed, if so."""
        frame, problem, answered = self._latest
        silent = time.monotonic() - answered > self._interval + _PATIENCE_SECONDS
        return frame, problem or "there is no answer" * silent

    def run(self) -> None:
        while not self._stopping.wait(self._interval):
            try:
                self._latest = self._feed(), "", time.monotonic()
            except UserError as error:
                self._latest = self._latest[0], str(error), time.monotonic()
            except Exception as error:  # raised again once the terminal is restored
                self.crash = error
                self._stopping.set()


def run(
    feed: Feed, first: Frame, title: Title, order: Order, interval: float, console: Console
) -> None:
    stop = serving.stop_on_signals()
    reader = _Reader(feed, first, interval, stop)
    reader.start()
    offset, laid_for, laid = 0, None, Layout()
    drawn = None
    with _keyboard() as keyboard, Live(console=console, screen=True, auto_refresh=False) as live:
        while not stop.is_set():
            (frame, problem), (width, height) = reader.latest(), console.size
            if laid_for != (frame, order, offset, width, height):
                laid_for = frame, order, offset, width, height
                laid = screen.layout(*laid_for)
            offset, now = laid.offset, time.time()
            if problem:
                lines = screen.withdrawn(frame, title, problem, width, now)
            else:
                lines = screen.fitted(frame, laid, title, order, width, now)
            if drawn != (lines, width, height):
                drawn = lines, width, height
                page = Text("\n", no_wrap=True, overflow="ellipsis").join(lines)
                live.update(page, refresh=True)
            for key in _keys(keyboard):
                if key in ("q", "Q"):
                    stop.set()
                order, offset = _after(key, order, offset, laid)
    if reader.crash:
        raise reader.crash


def _after(key: str, order: Order, offset: int, laid: Layout) -> tuple[Order, int]:
    if key == "s":
        keys = list(CARD_SORTS)
        return Order(keys[(keys.index(order.key or keys[0]) + 1) % len(keys)]), 0
    if key == "r":
        return Order(order.key, not order.reverse), 0
    step = _LINES.get(key, 0) + _PAGES.get(key, 0) * laid.room + _ENDS.get(key, 0) * laid.length
    return order, max(0, offset + step)


@contextmanager
def _keyboard() -> Iterator[int | None]:
    """Gives keys as they are typed. With input from elsewhere, only Ctrl-C ends the command."""
    if not (sys.stdin and sys.stdin.isatty()):
        yield None
        return
    descriptor = sys.stdin.fileno()
    before = termios.tcgetattr(descriptor)
    try:
        tty.setcbreak(descriptor)
        # Ctrl-Z would leave the shell on our screen, with no cursor.
        settings = termios.tcgetattr(descriptor)
        settings[tty.CC][termios.VSUSP] = bytes([os.fpathconf(descriptor, "PC_VDISABLE")])
        termios.tcsetattr(descriptor, termios.TCSANOW, settings)
        yield descriptor
    finally:
        with suppress(termios.error):  # the terminal may have gone
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)


def _keys(keyboard: int | None) -> list[str]:
    ready, _, _ = select.select([] if keyboard is None else [keyboard], [], [], _TICK_SECONDS)
    try:
        typed = (os.read(ready[0], 1024) or b"q") if ready else b""
    except OSError:
        typed = b"q"  # as at the end of input, the terminal has gone
    return _KEY.findall(typed.decode(errors="ignore"))
