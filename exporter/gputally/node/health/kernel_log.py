"""Follows /dev/kmsg without blocking."""

import os
import re
import time
from pathlib import Path

from msgspec.structs import replace

from gputally.model.sources import Source
from gputally.node.health.log_lines import DriverEvent, NamedCard, parse_line

_RECORD = re.compile(rb"(?P<priority>\d{1,4}),\d+,(?P<usec>\d{1,20}),[^;]*;(?P<text>.*)")
_KERNEL_PRIORITIES = 8  # those above are of lines that user space wrote
_READS_PER_CYCLE = 20_000
_READ_BYTES = 2**14


class KernelLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None
        self._partial = b""
        self._pending = NamedCard()
        self._backlog = self._read()[0]

    def read(self) -> tuple[list[DriverEvent], Source]:
        """Returns the new events. The first call returns all that the kernel has kept."""
        events, source = self._read()
        backlog, self._backlog = self._backlog, []
        return backlog + events, source

    def _read(self) -> tuple[list[DriverEvent], Source]:
        replayed = self._descriptor is None
        try:
            lines = self._new_lines()
        except OSError as error:
            message = f"cannot read {self._path}: {error.strerror}"
            return [], Source("kernel_log", False, message)
        now = time.time()
        events = []
        for record in filter(None, map(_RECORD.match, lines)):
            if int(record["priority"]) >= _KERNEL_PRIORITIES:
                continue
            # The log's clock drifts from the system's, so it dates only what we did not see come.
            age = max(0, time.monotonic() - int(record["usec"]) / 1e6) if replayed else 0
            for line in record["text"].decode(errors="replace").split("\\x0a"):
                self._pending, event = parse_line(self._pending, line, now - age)
                if event:
                    events.append(replace(event, replayed=replayed))
        return events, Source("kernel_log", True)

    def _new_lines(self) -> list[bytes]:
        if self._descriptor is None:
            self._descriptor = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
        lines = []
        for _ in range(_READS_PER_CYCLE):
            try:
                chunk = os.read(self._descriptor, _READ_BYTES)
            except BrokenPipeError:  # records were overwritten; the next read goes on after them
                continue
            except BlockingIOError:
                break
            if not chunk:
                break
            *whole, partial = (self._partial + chunk).split(b"\n")
            self._partial = partial[-_READ_BYTES:]
            lines += [line for line in whole if b"NVRM" in line or b"SXid" in line]
        return lines
