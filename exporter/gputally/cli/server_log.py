"""A server's log, which never makes the server wait for whoever reads it."""

import atexit
import io
import logging
import os
import queue
import select
import sys
import threading
from typing import Any

from gputally.cli import memory

_MOST_WAITING = 1000  # messages
_LAST_WRITES_SECONDS = 1


def start_logging(level: int = logging.INFO) -> None:
    """Replaces standard error itself, since libraries write to it without `logging`."""
    if sys.stderr is sys.__stderr__:
        sys.stderr = stream = _QueuedStandardError()
        atexit.register(stream.drain)
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=level, handlers=[handler])


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Where the memory happened to run out is of no interest."""
        return memory.shortage() if memory.ran_out(ei[1]) else super().formatException(ei)


class _QueuedStandardError(io.TextIOBase):
    """One thread does the writing. What it cannot write is dropped, and counted in the log."""

    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[str | threading.Event] = queue.SimpleQueue()
        self._dropped_lines = 0
        threading.Thread(target=self._write_forever, name="log", daemon=True).start()

    def write(self, text: str) -> int:
        if self._waiting.qsize() < _MOST_WAITING:
            self._waiting.put(text)
        else:
            self._dropped_lines += text.count("\n")
        return len(text)

    def drain(self) -> None:
        """Gives the last messages a moment to be written. It stays open, as threads may yet log."""
        written = threading.Event()
        self._waiting.put(written)
        written.wait(_LAST_WRITES_SECONDS)

    def _write_forever(self) -> None:
        told = 0
        while True:
            item = self._waiting.get()
            if isinstance(item, threading.Event):
                item.set()
            elif not _write(item):
                self._dropped_lines += item.count("\n")
            elif (dropped := self._dropped_lines - told) and self._waiting.empty():
                notice = f"gputally: {dropped} lines were dropped, as this log took no more\n"
                told += dropped if _write(notice) else 0


def _write(text: str) -> bool:
    """Goes round Python's own stream, whose lock would be held at exit by a write that is stuck."""
    data = text.encode(errors="backslashreplace")
    try:
        while data:
            select.select((), (2,), ())
            data = data[os.write(2, data) :]
    except OSError:
        return False
    return True
