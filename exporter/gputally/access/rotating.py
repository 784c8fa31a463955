"""A value read from files that may be replaced while the program runs, as a Secret's are."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from gputally.config.files import stamp
from gputally.model.errors import UserError

log = logging.getLogger(__name__)

Value = TypeVar("Value")

_CHECK_EVERY_SECONDS = 1


class Rotating(Generic[Value]):
    """Calls `load` again when a file changes.

    A UserError from the first call ends the program. After a later one, the old value stays.
    """

    def __init__(self, load: Callable[[], Value], *paths: Path) -> None:
        self._load, self._paths = load, paths
        self._stamps = list(map(stamp, paths))
        self._value = load()
        self._checked_at = time.monotonic()

    def current(self) -> Value:
        if time.monotonic() - self._checked_at >= _CHECK_EVERY_SECONDS:
            self._checked_at = time.monotonic()
            if (stamps := list(map(stamp, self._paths))) != self._stamps:
                self._stamps = stamps
                try:
                    self._value = self._load()
                    log.info("read %s again", self._paths[0])
                except UserError as error:
                    log.warning("%s. The last good one stays in use", error)
        return self._value
