"""Reads directories, links and small files under /sys."""

import errno
import os
from pathlib import Path

_MOST_BYTES = 256


class SysTree:
    """Paths are relative to its root. What cannot be read is absent, and is no error."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._refused: set[str] = set()

    def names(self, directory: str) -> list[str]:
        try:
            return sorted(entry.name for entry in os.scandir(f"{self.root}/{directory}"))
        except OSError:
            return []

    def link(self, path: str) -> str:
        """Returns the last part of the link's target. pathlib would take most of the time."""
        try:
            return os.readlink(f"{self.root}/{path}").rpartition("/")[2]  # noqa: PTH115
        except OSError:
            return ""

    def text(self, path: str) -> str:
        try:
            return self._read(path)
        except OSError:
            return ""

    def counter(self, path: str) -> int | None:
        """A driver writes words, such as `N/A (no PMA)`, for a counter that it lacks."""
        if path in self._refused:
            return None
        try:
            text = self._read(path)
        except OSError as error:
            # Some ConnectX-7 functions refuse this way, and add to the kernel log at every try.
            if error.errno == errno.EINVAL:
                self._refused.add(path)
            return None
        return int(text) if text.isdecimal() else None

    def _read(self, path: str) -> str:
        file = os.open(f"{self.root}/{path}", os.O_RDONLY)
        try:
            return os.read(file, _MOST_BYTES).decode("ascii", "replace").strip()
        finally:
            os.close(file)
