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
from gputally.cli.top import screen
from gputally.cli.top.feeds import FrameFeed
from gputally.cli.top.rows import Frame
from gputally.cli.top.screen import Layout, Title
from gputally.model.errors import UserError
from gputally.presentation import cards
from gputally.presentation.ordering import Order

_TICK_SECONDS = 0.2
_PATIENCE_SECONDS = 10
_KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Za-z~]|.", re.DOTALL)
_LINES = {"j": 1, "k": -1, "\x1b[B": 1, "\x1b[A": -1, "\x1bOB": 1, "\x1bOA": -1}
_PAGES = {" ": 1, "b": -1, "\x1b[6~": 1, "\x1b[5~": -1}
_ENDS = dict.fromkeys(("G", "\x1b[F", "\x1bOF", "\x1b[4~"), 1)
_ENDS |= dict.fromkeys(("g", "\x1b[H", "\x1bOH", "\x1b[1~"), -1)


class _FeedThread(threading.Thread):
    def __init__(
        self, feed: FrameFeed, first: Frame, interval: float, stop: threading.Event
    ) -> None:
        super().__init__(daemon=True)
        self._feed, self._interval, self._stopping = feed, interval, stop
        self._latest = first, "", time.monotonic()
        self.crash: Exception | None = None

    def latest(self) -> tuple[Frame, str]:
        """Gives the last frame, and the reason if it can no longer be believed."""
        frame, problem, answered = self._latest
        silent = time.monotonic() - answered > self._interval + _PATIENCE_SECONDS
        if silent and not problem:
            problem = "there is no answer"
        return frame, problem

    def run(self) -> None:
        while not self._stopping.wait(self._interval):
            try:
                self._latest = self._feed(), "", time.monotonic()
            except UserError as error:
                self._latest = self._latest[0], str(error), time.monotonic()
            except Exception as error:  # It is raised again once the terminal is restored.
                self.crash = error
                self._stopping.set()


def run(
    feed: FrameFeed, first: Frame, title: Title, order: Order, interval: float, console: Console
) -> None:
    stop = serving.stop_on_signals()
    reader = _FeedThread(feed, first, interval, stop)
    reader.start()
    offset, layout_inputs, layout = 0, None, Layout()
    drawn = None
    with _keyboard() as keyboard, Live(console=console, screen=True, auto_refresh=False) as live:
        while not stop.is_set():
            (frame, problem), (width, height) = reader.latest(), console.size
            if layout_inputs != (frame, order, offset, width, height):
                layout_inputs = frame, order, offset, width, height
                layout = screen.layout(*layout_inputs)
            offset, now = layout.offset, time.time()
            if problem:
                lines = screen.withdrawn(frame, title, problem, width, now)
            else:
                lines = screen.fitted(frame, layout, title, order, width, now)
            if drawn != (lines, width, height):
                drawn = lines, width, height
                page = Text("\n", no_wrap=True, overflow="ellipsis").join(lines)
                live.update(page, refresh=True)
            for key in _keys(keyboard):
                if key in ("q", "Q"):
                    stop.set()
                order, offset = _after_key(key, order, offset, layout)
    if reader.crash:
        raise reader.crash


def _after_key(key: str, order: Order, offset: int, layout: Layout) -> tuple[Order, int]:
    if key == "s":
        keys = list(cards.SORTS)
        return Order(keys[(keys.index(order.key or keys[0]) + 1) % len(keys)]), 0
    if key == "r":
        return Order(order.key, not order.reverse), 0
    step = _LINES.get(key, 0) + _PAGES.get(key, 0) * layout.room + _ENDS.get(key, 0) * layout.length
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
        with suppress(termios.error):  # The terminal may have gone.
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)


def _keys(keyboard: int | None) -> list[str]:
    ready, _, _ = select.select([] if keyboard is None else [keyboard], [], [], _TICK_SECONDS)
    try:
        typed = (os.read(ready[0], 1024) or b"q") if ready else b""
    except OSError:
        typed = b"q"  # The terminal has gone, as at the end of input.
    return _KEY.findall(typed.decode(errors="ignore"))
