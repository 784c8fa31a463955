"""Tunes garbage collection for a process that replaces a third of its objects in each cycle."""

import ctypes
import gc
import sys
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
# A failed poll counts as half a cycle, since its error can keep a TLS buffer of 256 KiB.
_CYCLES_BETWEEN_FULL_COLLECTIONS = 100
_CYCLES_IN_USE = 2  # A request may still be reading the cluster of the cycle before the last.


def prepare() -> None:
    # A request needs the interpreter many times, and in a cycle waits this long for it each time.
    sys.setswitchinterval(0.001)
    gc.set_threshold(5000, 10, 10**9)  # GarbageCollector makes the full collections.
    # glibc would keep each freed scrape body, once for each thread.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 2**19)
        mallopt(_M_ARENA_MAX, 1)


class GarbageCollector:
    def __init__(self) -> None:
        self._cycles_since_full = 0.0
        self._watched: deque[weakref.ref[object]] = deque(maxlen=_CYCLES_IN_USE + 1)

    def watch(self, cluster: object) -> None:
        """If a request leaves a reference cycle, that can hold a whole old cluster in memory."""
        self._watched.append(weakref.ref(cluster))

    @contextmanager
    def paused(self, failed_polls: int) -> Iterator[None]:
        """Stops collection during the join, which leaves no reference cycles to be found."""
        self._cycles_since_full += 1 + failed_polls / 2
        lingers = len(self._watched) > _CYCLES_IN_USE and self._watched.popleft()() is not None
        if lingers or self._cycles_since_full >= _CYCLES_BETWEEN_FULL_COLLECTIONS:
            self._cycles_since_full = 0
            gc.collect()
        gc.collect(1)
        gc.disable()
        try:
            yield
        finally:
            gc.freeze()
            # These two calls move all objects to the oldest generation without examining them.
            gc.unfreeze()
            gc.enable()
