"""A report. Its JSON is a stored format: docs/guides/reports.md describes it."""

from datetime import datetime

from msgspec import Struct

from gputally.history.request import Grouping, grouping_of

REPORT_VERSION = 1

# Figures are long sums that are rounded to six places, so equal amounts can differ by this much.
_RELATIVE_TOLERANCE = 1e-6
_ROUNDING_TOLERANCE_HOURS = 1e-5


class Figures(Struct, frozen=True, kw_only=True):
    """The figures cover only the time that has data, and None means unknown.

    Busy hours and energy are lower bounds while some hours are not measured. `cost` is that of the
    allocated hours that had a price. `capacity_cost` is that of all a pool's cards, held or not,
    and `capacity_priced` says whether all their hours had a price.
    """

    gpu_hours: dict[str, float]  # The keys are the ledger's states.
    allocated_gpu_hours: float | None
    busy_gpu_hours: float | None
    measured_gpu_hours: float | None
    energy_kwh: float | None
    cost: float | None
    priced_gpu_hours: float
    capacity_cost: float | None
    capacity_priced: bool

    @property
    def all_measured(self) -> bool:
        return covers(self.measured_gpu_hours, sum(self.gpu_hours.values()))

    @property
    def all_priced(self) -> bool:
        return covers(self.priced_gpu_hours, self.allocated_gpu_hours)


def covers(part: float | None, whole: float | None) -> bool:
    if part is None or whole is None:
        return False
    return part >= whole * (1 - _RELATIVE_TOLERANCE) - _ROUNDING_TOLERANCE_HOURS


class ReportRow(Figures, frozen=True, kw_only=True):
    cluster: str
    labels: dict[str, str]  # The keys are those of request.keys_of.


class Total(Figures, frozen=True, kw_only=True):
    cluster: str
    scheduler: str | None  # A report by queue has a total for each scheduler.


class WorkloadHours(Struct, frozen=True, kw_only=True):
    namespace: str
    workload: str
    workload_kind: str
    allocated_gpu_hours: float


class Unattributed(Struct, frozen=True, kw_only=True):
    """The work that had no value for one of the report's dimensions."""

    cluster: str
    dimension: str
    workloads: int
    largest: tuple[WorkloadHours, ...]


class Gap(Struct, frozen=True):
    cluster: str
    since: datetime
    until: datetime
    seconds: float


class Bucket(Struct, frozen=True):
    since: datetime
    until: datetime
    coverage: float
    gpu_hours: dict[str, float] | None  # This is None where nothing was recorded.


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
    by: str
    filters: dict[str, tuple[str, ...]]
    currency: str
    simulated: bool
    coverage: dict[str, float]  # This is the part of the period with data, for each cluster.
    gaps: tuple[Gap, ...]
    warnings: tuple[str, ...]  # Like gaps, these say why figures may be too low.
    notes: tuple[str, ...]
    rows: tuple[ReportRow, ...]  # The order is cluster, scheduler, then most allocated first.
    totals: tuple[Total, ...]
    timelines: tuple[Timeline, ...]
    unattributed: tuple[Unattributed, ...] = ()

    @property
    def grouping(self) -> Grouping | None:
        return grouping_of(self.by, self.filters)

    def rows_of(self, total: Total) -> list[ReportRow]:
        return [
            row
            for row in self.rows
            if row.cluster == total.cluster
            and total.scheduler in (None, row.labels.get("scheduler"))
        ]

    @property
    def complete(self) -> bool:
        return not (self.gaps or self.warnings)
