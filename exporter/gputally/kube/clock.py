"""The clock that ages are taken from."""

import time


def steady_time() -> float:
    """Nobody can set it, and unlike `time.monotonic` on Linux it runs while the machine sleeps."""
    if hasattr(time, "CLOCK_BOOTTIME"):
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()
