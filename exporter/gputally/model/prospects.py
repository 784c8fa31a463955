"""What `why` adds from plans and from history: the smallest fixes, and when work will start."""

from enum import StrEnum, auto

from msgspec import Struct

from gputally.model.plan import Changes


class FixAction(StrEnum):
    """Fixes are listed in this order, which puts first what takes least from others."""

    END_IDLE = auto()
    UNCORDON = auto()
    MOVE_PODS = auto()
    RAISE_QUOTA = auto()
    ADD_NODES = auto()
    RAISE_QUOTA_AND_ADD_NODES = auto()
    END_WORK = auto()


class Fix(Struct, frozen=True):
    action: str
    message: str
    changes: Changes | None  # for `gputally plan`. None if they name another tenant's work.
    starts: bool = True  # Only pods that are moved can free a node and yet not start the work.


class LatestStart(Struct, frozen=True):
    at: float
    message: str


class PastWaits(Struct, frozen=True):
    """History of the same queue. It predicts nothing."""

    size: str
    count: int
    median_seconds: float
    p95_seconds: float
    message: str


class Prospects(Struct, frozen=True):
    fixes: tuple[Fix, ...] = ()
    latest_start: LatestStart | None = None
    notes: tuple[str, ...] = ()
