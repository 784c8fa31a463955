"""Settings for a process that holds millions of objects, and replaces a third in each cycle."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
# In cycles. A failed poll counts as half of one: its error can keep a TLS buffer of 256 KiB.
_FULL_COLLECTION_AFTER = 100


def prepare() -> None:
    # A request needs the interpreter many times, and in a cycle waits this long for it each time.
    sys.setswitchinterval(0.001)
    gc.set_threshold(5000, 10, 10**9)  # the Sweeper makes the full collections
    # glibc would keep each freed scrape body, once for each thread.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 2**19)
        mallopt(_M_ARENA_MAX, 1)


class Sweeper:
    def __init__(self) -> None:
        self._since_full = 0.0

    @contextmanager
    def joining(self, failed_polls: int) -> Iterator[None]:
        """The join leaves no garbage that counting references would miss, so none is sought."""
        self._since_full += 1 + failed_polls / 2
        if self._since_full >= _FULL_COLLECTION_AFTER:
            self._since_full = 0
            gc.collect()
        gc.collect(1)
        gc.disable()
        try:
            yield
        finally:
            gc.freeze()
            gc.unfreeze()  # together, they move all objects to the oldest generation unexamined
            gc.enable()
