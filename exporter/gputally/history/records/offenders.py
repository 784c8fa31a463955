"""Ranks cards and nodes by how often they have failed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct

from gputally.history.records.faults import SAME_FAULT_WITHIN, FaultHistory, PastFault
from gputally.history.records.reader import PeriodRead
from gputally.history.time_ranges import HOUR, SECOND, TimeRange, merged
from gputally.model.grouping import group_by
from gputally.model.health import Fault, Verdict


class RankedBy(StrEnum):
    CARD = auto()
    NODE = auto()


class Offender(Struct, frozen=True, kw_only=True):
    """A card, where it last failed, or a node, with all its cards that failed."""

    cluster: str
    node: str
    gpus: tuple[int, ...]
    uuids: tuple[str, ...]
    models: tuple[str, ...]
    serial_numbers: tuple[str, ...]
    board_part_numbers: tuple[str, ...]
    faults: int
    failures: int  # These are the faults whose verdict was `failed`.
    faulty_hours: float
    jobs_hit: int
    reasons: dict[str, int]  # Each maps to the number of faults that had it, the most first.
    first: datetime
    last: datetime


class Offenders(PeriodRead, frozen=True, kw_only=True):
    """Its JSON is a stored format: docs/guides/records.md describes it."""

    by: RankedBy
    min_faults: int
    left_out: int  # These had a fault, but fewer than `min_faults`.
    rows: tuple[Offender, ...]


def rank_offenders(history: FaultHistory, by: RankedBy, min_faults: int) -> Offenders:
    """An application's own errors say nothing about the card, and do not count."""
    faults = sorted(
        (fault for fault in history.faults if fault.fault != Fault.APPLICATION),
        key=lambda fault: fault.since,
    )
    groups: Iterable[list[PastFault]]
    if by is RankedBy.CARD:
        groups = group_by((fault for fault in faults if fault.uuid), _card).values()
    else:
        groups = group_by(faults, lambda fault: (fault.cluster, fault.node)).values()
    every = sorted(
        (_offender(own, by) for own in groups),
        key=lambda row: (-row.faults, -row.failures, -row.faulty_hours, row.node, row.uuids),
    )
    rows = tuple(row for row in every if row.faults >= min_faults)
    return Offenders(
        **history.about_period(),
        by=by,
        min_faults=min_faults,
        left_out=len(every) - len(rows),
        rows=rows,
    )


def _card(fault: PastFault) -> tuple[str, ...]:
    """A card keeps its record when it moves, if its name is its own and not that of its slot."""
    if fault.uuid.startswith("GPU-"):
        return (fault.uuid,)
    if fault.serial_number:
        return (fault.uuid, fault.serial_number)
    return fault.cluster, fault.node, fault.uuid


def _offender(faults: Sequence[PastFault], by: RankedBy) -> Offender:
    occasions = _occasions(faults)
    shown = faults if by is RankedBy.NODE else faults[-1:]
    reasons = Counter(
        reason
        for occasion in occasions
        for reason in _distinct(reason for fault in occasion for reason in fault.reasons)
    )
    faulty = merged(TimeRange(_milliseconds(f.since), _milliseconds(f.until)) for f in faults)
    return Offender(
        cluster=faults[-1].cluster,
        node=faults[-1].node,
        gpus=tuple(sorted({fault.gpu for fault in shown if fault.gpu is not None})),
        uuids=_distinct(fault.uuid for fault in faults),
        models=_distinct(fault.model for fault in faults),
        serial_numbers=_distinct(fault.serial_number for fault in faults),
        board_part_numbers=_distinct(fault.board_part_number for fault in faults),
        faults=len(occasions),
        failures=sum(any(f.verdict == Verdict.FAILED for f in own) for own in occasions),
        faulty_hours=round(sum(part.length for part in faulty) / HOUR, 6),
        jobs_hit=sum(
            len({(job.namespace, job.kind, job.name) for fault in own for job in fault.jobs})
            for own in occasions
        ),
        reasons=dict(reasons.most_common()),
        first=faults[0].since,
        last=faults[-1].since,
    )


def _occasions(faults: Sequence[PastFault]) -> list[list[PastFault]]:
    """One failure of a switch or a driver shows on all of a node's cards, and counts once."""
    occasions: list[list[PastFault]] = []
    for fault in faults:
        began = _milliseconds(occasions[-1][0].since) if occasions else None
        if began is None or _milliseconds(fault.since) - began > SAME_FAULT_WITHIN:
            occasions.append([])
        occasions[-1].append(fault)
    return occasions


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(values)))


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * SECOND)
