"""Defines the results that the doctor reports."""

from enum import StrEnum, auto

from msgspec import Struct

REPORT_IT = "Report it, with the file that `gputally capture` writes."


class CheckStatus(StrEnum):
    OK = auto()
    WARNING = auto()  # something optional is lost
    FAILED = auto()
    SKIPPED = auto()  # it could not be checked, or does not apply


class Check(Struct, frozen=True):
    name: str
    status: CheckStatus
    detail: str
    fix: str = ""


class MissingMetrics(Struct, frozen=True):
    """Lists the metrics that some cards cannot give for one reason."""

    cards: tuple[str, ...]
    reason: str
    why: str
    metrics: tuple[str, ...]


class Diagnosis(Struct, frozen=True, kw_only=True):
    version: int = 1
    subject: str
    simulated: bool = False
    checks: tuple[Check, ...]
    missing_metrics: tuple[MissingMetrics, ...] = ()

    @property
    def failures(self) -> int:
        return sum(check.status is CheckStatus.FAILED for check in self.checks)
