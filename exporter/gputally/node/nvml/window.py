"""Fetches the driver's utilisation samples since the last cycle, before it overwrites them.

The kernel module keeps 72 samples of each card, taken up to six times a second, and asks its
clients to come for them every 10 s (ctrl2080perf.h in NVIDIA's open kernel modules).
"""

import math
import time
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.devices import Process
from gputally.node.nvml.gauges import mean_utilization
from gputally.node.nvml.processes import IDLE, Levels, levels_by_pid, with_levels

_FETCH_EVERY_SECONDS = 10
_KEPT_SECONDS = 12
# The driver samples every 1/6 to 1 s. A shorter window could hold no sample, and read as idle.
SHORTEST_SECONDS = 1.0


def fetches_per_cycle(interval: float) -> int:
    return math.ceil(interval / _FETCH_EVERY_SECONDS)


def microseconds_ago(seconds: float) -> int:
    """Returns the time from which to ask for samples."""
    return int((time.time() - max(seconds, SHORTEST_SECONDS)) * 1e6)


class UtilizationSamples(Struct, frozen=True):
    """Holds the mean utilisation that one fetch found, and the seconds that it covers."""

    seconds: float
    card_percent: float | None
    by_pid: dict[int, Levels | None] | None  # None if the driver would not say


def fetch(handle: Any, seconds: float) -> UtilizationSamples:
    since_us = microseconds_ago(seconds)
    return UtilizationSamples(
        seconds, mean_utilization(handle, since_us), levels_by_pid(handle, since_us)
    )


def is_covered(seconds_between_fetches: Iterable[float]) -> bool:
    """Says whether every sample was fetched before it was overwritten."""
    return max(seconds_between_fetches) <= _KEPT_SECONDS


def card_percent(batches: list[UtilizationSamples]) -> float:
    """Returns the mean over the batches, at least one of which must have a value."""
    known = [batch for batch in batches if batch.card_percent is not None]
    return fmean((batch.card_percent or 0 for batch in known), [batch.seconds for batch in known])


def with_utilization(processes: list[Process], batches: list[UtilizationSamples]) -> list[Process]:
    return [
        replace(process, use=with_levels(process.use, _mean_levels(process.pid, batches)))
        for process in processes
    ]


def _mean_levels(pid: int, batches: list[UtilizationSamples]) -> Levels | None:
    """A process with no samples in a batch was idle during it."""
    found = [None if batch.by_pid is None else batch.by_pid.get(pid, IDLE) for batch in batches]
    known = [levels for levels in found if levels is not None]
    if len(known) < len(found):
        return None
    if len(known) == 1:
        return known[0]
    weights = [batch.seconds for batch in batches]
    return tuple(fmean(engine, weights) for engine in zip(*known, strict=True))
