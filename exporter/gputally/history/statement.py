"""A month's statement. Its JSON is a stored format: docs/guides/billing.md describes it.

No amount in it is rounded.
"""

from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct

from gputally.history.report import Gap, Unattributed

STATEMENT_VERSION = 1


class Charge(StrEnum):
    ALLOCATED = auto()
    UNALLOCATED = auto()  # This is a share of the cards that nobody held.


class Amounts(Struct, frozen=True, kw_only=True):
    """None means unknown. The idle amounts are a part of the others, and are not to be added."""

    gpu_hours: float
    idle_gpu_hours: float | None
    unmeasured_gpu_hours: float | None
    cost: float | None
    idle_cost: float | None
    all_priced: bool


class StatementLine(Amounts, frozen=True, kw_only=True):
    cluster: str
    pool: str
    charge: Charge
    priced_gpu_hours: float | None = None  # Only allocated hours have this.


class Account(Struct, frozen=True, kw_only=True):
    """What one team owes, in all clusters."""

    labels: dict[str, str]
    lines: tuple[StatementLine, ...]
    total: Amounts  # Its hours are the allocated ones alone, and its cost is that of every line.


class PoolCost(Struct, frozen=True, kw_only=True):
    """A whole pool, whatever the filters, to check the accounts against."""

    cluster: str
    pool: str
    allocated_gpu_hours: float
    unallocated_gpu_hours: float
    allocated_cost: float | None
    unallocated_cost: float | None
    capacity_cost: float | None
    all_priced: bool


class Statement(Struct, frozen=True, kw_only=True):
    version: int = STATEMENT_VERSION
    month: str
    since: datetime
    until: datetime  # This is before `month_end` while the month is not over.
    month_end: datetime
    timezone: str
    by: str
    filters: dict[str, tuple[str, ...]]
    spread: bool
    currency: str
    simulated: bool
    coverage: dict[str, float]
    gaps: tuple[Gap, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    accounts: tuple[Account, ...]  # The most costly comes first.
    total: Amounts
    pools: tuple[PoolCost, ...]
    unattributed: tuple[Unattributed, ...]

    @property
    def complete(self) -> bool:
        return not (self.gaps or self.warnings)
