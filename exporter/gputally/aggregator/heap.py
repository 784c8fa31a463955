"""Tunes garbage collection for a process that replaces a third of its objects in each cycle."""

import ctypes
import gc
import sys
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import astuple

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_CYCLES_BETWEEN_FULL_COLLECTIONS = 100
_LEVELS_FREED_APART = 4
_CYCLES_IN_USE = 2  # A request may still be reading the cluster of the cycle before the last.


def prepare() -> None:
    # A request needs the interpreter many times, and in a cycle waits this long for it each time.
    sys.setswitchinterval(0.001)
    gc.set_threshold(5000, 10, 10**9)  # GarbageCollector collects the oldest generation.
    # glibc would keep each freed scrape body, once for each thread.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 2**19)
        mallopt(_M_ARENA_MAX, 1)


class GarbageCollector:
    def __init__(self) -> None:
        self._cycles_since_full = 0
        self._watched: deque[weakref.ref[object]] = deque(maxlen=_CYCLES_IN_USE + 1)

    def watch(self, cluster: object) -> None:
        """If a request leaves a reference cycle, that can hold a whole old cluster in memory."""
        self._watched.append(weakref.ref(cluster))

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stops collection during the join, which leaves no reference cycles to be found.

        Only what is newer than the last join is examined first, such as the errors of failed polls.
        """
        self._cycles_since_full += 1
        lingers = len(self._watched) > _CYCLES_IN_USE and self._watched.popleft()() is not None
        if lingers or self._cycles_since_full >= _CYCLES_BETWEEN_FULL_COLLECTIONS:
            self._cycles_since_full = 0
            gc.unfreeze()
        gc.collect()
        gc.disable()
        try:
            yield
        finally:
            gc.freeze()
            gc.enable()


def parts_of(value: object, depth: int = _LEVELS_FREED_APART) -> list[object]:
    """Lists a value and its fields, each after its own, for the caller to drop from the end.

    No other thread runs while an object is freed with all that it holds, and an old cluster in one
    piece would hold every request up.
    """
    fields = astuple(value) if isinstance(value, Struct) and depth else ()
    return [*(part for field in fields for part in parts_of(field, depth - 1)), value]
