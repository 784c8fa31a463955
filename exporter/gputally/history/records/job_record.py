"""The record of one job. Its JSON is a stored format: docs/guides/records.md describes it."""

from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct

from gputally.history.records.faults import PastFault
from gputally.history.records.reader import RECORDS_VERSION, PeriodRead
from gputally.history.report import Figures, Gap
from gputally.model.cluster import QueueId


class LastState(StrEnum):
    WAITING = auto()
    RUNNING = auto()
    ENDED = auto()  # It stopped holding and waiting for GPUs. History does not say why.
    UNKNOWN = auto()  # The data stops while it was there.


class PastWait(Struct, frozen=True, kw_only=True):
    since: datetime
    until: datetime
    seconds: float
    reason: str | None  # This is None for a gap, through which it is known to have waited.
    certain: bool
    queue: QueueId
    partly_running: bool  # Some of its pods held GPUs meanwhile.


class Placement(Struct, frozen=True, kw_only=True):
    node: str
    pool: str
    model: str
    cards: tuple[int, ...]
    since: datetime
    until: datetime


class PeakMemory(Struct, frozen=True, kw_only=True):
    """The most that any sample showed on one card."""

    model: str
    used_bytes: float
    card_bytes: float | None
    limit_bytes: float | None  # This is set if it was given only a part of the card.

    @property
    def ratio(self) -> float | None:
        """This is of what it was given."""
        given = self.limit_bytes or self.card_bytes
        return self.used_bytes / given if given else None


class OtherRun(Struct, frozen=True, kw_only=True):
    uid: str
    since: datetime
    until: datetime


class JobRecord(Figures, frozen=True, kw_only=True):
    version: int = RECORDS_VERSION
    cluster: str
    namespace: str
    name: str
    kind: str
    uid: str
    state: LastState
    since: datetime
    or_earlier: bool  # It was already there when the period, or the data, began.
    until: datetime
    timezone: str
    currency: str
    simulated: bool
    queues: tuple[QueueId, ...]
    # These are of the time in which it held no GPU. They are None if waits were not recorded.
    waited_seconds: float | None
    waited_seconds_by_reason: dict[str, float] | None
    waits: tuple[PastWait, ...]
    started: datetime | None
    running_seconds: float
    placements: tuple[Placement, ...]
    busy_ratio: float | None  # This is of the measured hours.
    peak_memory: tuple[PeakMemory, ...]  # There is one for each kind of card, the fullest first.
    faults: tuple[PastFault, ...]
    other_runs: tuple[OtherRun, ...]
    coverage: float
    gaps: tuple[Gap, ...]
    warnings: tuple[str, ...]  # Like gaps, these say why figures may be wrong.
    notes: tuple[str, ...]

    def period_read(self) -> PeriodRead:
        shared = {field: getattr(self, field) for field in PeriodRead.__struct_fields__}
        shared["coverage"] = {self.cluster: self.coverage}
        return PeriodRead(**shared)
