"""The schedulers that a pool can name."""

from enum import StrEnum
from typing import TYPE_CHECKING

from gputally.model.cluster import Scheduler

# These place pods and have no queues. Each has the name of its sharing mode.
SCHEDULERS_WITHOUT_QUEUES = ("hami",)

if TYPE_CHECKING:  # mypy cannot follow members that are computed
    PoolScheduler = Scheduler
else:
    PoolScheduler = StrEnum("PoolScheduler", [*map(str, Scheduler), *SCHEDULERS_WITHOUT_QUEUES])
