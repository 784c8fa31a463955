"""Settings for a process that holds millions of objects, and replaces a third in each cycle."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_CYCLES_PER_FULL_COLLECTION = 100
_cycles = count(1)


def prepare() -> None:
    # A request needs the interpreter many times, and in a cycle waits this long for it each time.
    sys.setswitchinterval(0.001)
    gc.set_threshold(5000, 10, 10**9)  # `cycle` makes the full collections
    # glibc would keep each freed scrape body, once for each thread.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 2**19)
        mallopt(_M_ARENA_MAX, 1)


@contextmanager
def cycle() -> Iterator[None]:
    """The join leaves no garbage that counting references would miss, so none is looked for."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # together, they move all objects to the oldest generation unexamined
        gc.enable()
        if next(_cycles) % _CYCLES_PER_FULL_COLLECTION == 0:
            gc.collect()
