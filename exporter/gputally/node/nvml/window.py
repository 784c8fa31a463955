"""The driver's utilisation samples since the last cycle, fetched before it overwrites them.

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
    """The time from which to ask for samples."""
    return int((time.time() - max(seconds, SHORTEST_SECONDS)) * 1e6)


class SampleBatch(Struct, frozen=True):
    """What one fetch found."""

    seconds: float
    card_percent: float | None
    by_pid: dict[int, Levels | None] | None  # None if the driver would not say


def fetch(handle: Any, seconds: float) -> SampleBatch:
    since_us = microseconds_ago(seconds)
    return SampleBatch(seconds, mean_utilization(handle, since_us), levels_by_pid(handle, since_us))


def is_covered(seconds_between_fetches: Iterable[float]) -> bool:
    """Whether no sample was overwritten before it was fetched."""
    return max(seconds_between_fetches) <= _KEPT_SECONDS


def card_percent(stretches: list[SampleBatch]) -> float:
    """At least one of the stretches must have it."""
    known = [stretch for stretch in stretches if stretch.card_percent is not None]
    return fmean((s.card_percent or 0 for s in known), [s.seconds for s in known])


def with_utilization(processes: list[Process], stretches: list[SampleBatch]) -> list[Process]:
    return [
        replace(process, use=with_levels(process.use, _mean_levels(process.pid, stretches)))
        for process in processes
    ]


def _mean_levels(pid: int, stretches: list[SampleBatch]) -> Levels | None:
    """A process with no samples in a stretch was idle in it."""
    found = [None if s.by_pid is None else s.by_pid.get(pid, IDLE) for s in stretches]
    known = [levels for levels in found if levels is not None]
    if len(known) < len(found):
        return None
    if len(known) == 1:
        return known[0]
    weights = [stretch.seconds for stretch in stretches]
    return tuple(fmean(engine, weights) for engine in zip(*known, strict=True))
