"""A report. Its JSON is a stored format: docs/guides/reports.md describes it."""

from datetime import datetime

from msgspec import Struct

from gputally.history.request import Grouping

REPORT_VERSION = 1


class Figures(Struct, frozen=True, kw_only=True):
    """Over the time that has data. None is not known."""

    gpu_hours: dict[str, float]  # by ledger state
    allocated_gpu_hours: float | None
    busy_gpu_hours: float | None  # a lower bound while some hours are not measured
    measured_gpu_hours: float | None
    energy_kwh: float | None  # likewise
    cost: float | None  # of the allocated hours that had a price
    priced_gpu_hours: float
    capacity_cost: float | None  # of all a pool's cards, held or not
    capacity_priced: bool  # whether that covers all their hours

    @property
    def all_measured(self) -> bool:
        return covers(self.measured_gpu_hours, sum(self.gpu_hours.values()))

    @property
    def all_priced(self) -> bool:
        return covers(self.priced_gpu_hours, self.allocated_gpu_hours)


def covers(part: float | None, whole: float | None) -> bool:
    return part is not None and whole is not None and part >= whole * (1 - 1e-6) - 1e-5


class ReportRow(Figures, frozen=True, kw_only=True):
    cluster: str
    labels: dict[str, str]  # those of request.KEYS


class Total(Figures, frozen=True, kw_only=True):
    cluster: str
    scheduler: str | None  # by queue, there is a total for each


class Gap(Struct, frozen=True):
    cluster: str
    since: datetime
    until: datetime
    seconds: float


class Bucket(Struct, frozen=True):
    since: datetime
    until: datetime
    coverage: float
    gpu_hours: dict[str, float] | None  # None where nothing was recorded


class Timeline(Struct, frozen=True):
    """One total over time."""

    cluster: str
    scheduler: str | None
    buckets: tuple[Bucket, ...]


class Report(Struct, frozen=True, kw_only=True):
    version: int = REPORT_VERSION
    since: datetime
    until: datetime
    timezone: str
    by: Grouping
    filters: dict[str, tuple[str, ...]]
    currency: str
    simulated: bool
    coverage: dict[str, float]  # by cluster, the part of the period that has data
    gaps: tuple[Gap, ...]
    warnings: tuple[str, ...]  # other reasons why figures may be too low
    notes: tuple[str, ...]
    rows: tuple[ReportRow, ...]  # by cluster and scheduler, then most allocated first
    totals: tuple[Total, ...]
    timelines: tuple[Timeline, ...]

    @property
    def complete(self) -> bool:
        return not (self.gaps or self.warnings)
