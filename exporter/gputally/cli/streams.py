"""Makes standard output and error safe to use when they are closed, full, or a terminal."""

import io
import json
import os
import sys
from typing import Any

from gputally.model.errors import UserError


class _StandardOutput(io.FileIO):
    _failed = False

    def write(self, data: Any) -> int:
        """Fails only once, as Python would complain again when it flushes at exit."""
        if self._failed:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self._failed = True
            if isinstance(error, BrokenPipeError):
                raise
            cause = "it is closed" if sys.__stdout__ is None else error.strerror
            raise UserError(f"cannot write to standard output: {cause}") from None


def prepare() -> None:
    _fill_closed_descriptors()
    if sys.stdin is None:
        sys.stdin = io.TextIOWrapper(io.FileIO(0, closefd=False))
    if sys.stderr is None:  # `print` would then put warnings into the answer.
        sys.stderr = io.TextIOWrapper(io.FileIO(2, "w", closefd=False), errors="replace")
    if sys.stdout is sys.__stdout__:
        # Without a buffer, as under PYTHONUNBUFFERED, a write that is cut short goes unnoticed.
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(_StandardOutput(1, "w", closefd=False)),
            encoding=getattr(sys.stdout, "encoding", None),
            errors="replace",  # The terminal's encoding may lack a name's characters.
            line_buffering=os.isatty(1) or getattr(sys.stdout, "write_through", False),
        )


def _fill_closed_descriptors() -> None:
    """Keeps a socket from taking their numbers. Writing to a closed output still fails."""
    for descriptor, mode in enumerate((os.O_RDONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, mode), True)


def write_data(data: bytes) -> None:
    """Writes CSV or JSON. For a terminal, control characters are spelt out as JSON does it."""
    if sys.stdout.isatty():
        data = "".join(map(_inert, data.decode().replace("\r\n", "\n"))).encode()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _inert(character: str) -> str:
    harmless = character.isprintable() or character == "\n"
    return character if harmless else json.dumps(character)[1:-1]
