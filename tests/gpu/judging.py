"""The rule by which the exporter's values agree with nvidia-smi's."""

from dataclasses import dataclass
from enum import StrEnum
from statistics import median

NOT_GIVEN = "nvidia-smi gives none here"


class Outcome(StrEnum):
    AGREES = "ok"
    DIFFERS = "DIFFERS"
    NOT_COMPARABLE = "not comparable"
    ABSENT = "absent in both"


@dataclass(frozen=True)
class Tolerance:
    absolute: float = 0
    relative: float = 0
    moves: bool = False  # whether it can rise and fall between two readers' samples
    counts: bool = False  # whether it only rises

    def around(self, value):
        return self.absolute + self.relative * abs(value) + 1e-9


@dataclass(frozen=True)
class CardCheck:
    name: str
    outcome: Outcome
    exporter: float | str | None = None
    reference: float | str | None = None
    why: str = ""


def not_comparable(name, why):
    return CardCheck(name, Outcome.NOT_COMPARABLE, why=why)


def same_text(name, exporter, reference):
    if not reference:
        return not_comparable(name, NOT_GIVEN) if exporter else CardCheck(name, Outcome.ABSENT)
    return CardCheck(
        name, Outcome.AGREES if exporter == reference else Outcome.DIFFERS, exporter, reference
    )


def judge(name, exporter, reference, tolerance):
    """Compares two lists of samples, in which None is a sample with no value."""
    ours = [value for value in exporter if value is not None]
    theirs = [value for value in reference if value is not None]
    if not theirs:
        if not ours:
            return CardCheck(name, Outcome.ABSENT)
        return CardCheck(name, Outcome.NOT_COMPARABLE, median(ours), why=NOT_GIVEN)
    expected = median(theirs)
    if len(ours) * 2 <= len(exporter):
        if len(theirs) * 2 <= len(reference):
            return not_comparable(name, "both sides gave it only at times")
        return CardCheck(name, Outcome.DIFFERS, None, expected, "the exporter does not serve it")
    served, allowed = median(ours), tolerance.around(expected)
    in_their_range = min(theirs) - allowed <= served <= max(theirs) + allowed
    in_our_range = min(ours) - allowed <= expected <= max(ours) + allowed
    if abs(served - expected) <= allowed or (tolerance.counts and in_their_range):
        return CardCheck(name, Outcome.AGREES, served, expected)
    if tolerance.moves and (in_their_range or in_our_range):
        return CardCheck(
            name, Outcome.NOT_COMPARABLE, served, expected, "it moved while it was read"
        )
    return CardCheck(name, Outcome.DIFFERS, served, expected)
