"""Judges whether a workload's peaks fit a part of a card, or fewer cards."""

import math
from collections.abc import Iterator

from msgspec import Struct

from gputally.history.advice.advice import (
    WORKLOAD_HOURS,
    Advice,
    AdviceKind,
    NotJudged,
    Obstacle,
    Outcome,
    Saving,
    Subject,
)
from gputally.history.advice.workload_use import WorkloadUse
from gputally.history.figures import rounded
from gputally.history.period import Period
from gputally.history.report import covers
from gputally.model.text import number, plural
from gputally.vendors.known_vendors import VENDORS
from gputally.vendors.vendor import CardPart

# A peak may fill this much of what is advised, since use between two samples is not seen.
_MOST_FULL = 0.8
# Use is not measured in a pod's first moments, nor while an exporter restarts.
_LEAST_MEASURED = 0.99
# A CUDA context on a card takes less than this, and is no sign that the card is needed.
_CONTEXT_BYTES = 2**30
_TOLERANCE = 0.02
_SLICES = {"a quarter": 0.25, "half": 0.5}
_GIB = 2**30

_SLICE_CAVEAT = (
    "A slice needs a scheduler or device plugin that shares cards, and its neighbours can slow it."
)
_MIG_CAVEAT = (
    "The card must be emptied and put in MIG mode. Instances cannot talk over NVLink, and each"
    " request takes longer on one."
)
_FEWER_CAVEAT = "Its owner must know whether the program can spread its work over fewer cards."
_NO_VIDEO_CAVEAT = "Its use of the video engines was not measured."


class _Peaks(Struct, frozen=True, kw_only=True):
    model: str
    card_bytes: int
    busy_gpus: float
    memory_bytes: float
    card_use: float
    card_memory_bytes: float
    cards_used: int | None  # None unless each of its pods was measured card by card


class _Option(Struct, frozen=True, kw_only=True):
    kind: AdviceKind
    change: str
    gpus: float  # This is its mean over the time that it ran.
    profile: str = ""
    evidence: str
    caveat: str


def judge_workload(cluster: str, subject: Subject, use: WorkloadUse, period: Period) -> Outcome:
    if obstacle := _obstacle(use):
        return NotJudged(cluster, subject, obstacle)
    peaks, held_hours = _peaks(use), use.gpu_hours["held"]
    held = held_hours / use.hours
    per_pod = held_hours / sum(use.pod_hours.values())
    options = [*_fewer_cards(peaks, held, per_pod), *_parts(peaks, held, per_pod)]
    if not options:
        return None
    if any(card.get("encoder") or card.get("decoder") for card in use.cards.values()):
        return NotJudged(cluster, subject, Obstacle.VIDEO_ENGINES)
    best = min(options, key=lambda option: option.gpus)
    saved = held_hours - best.gpus * use.hours
    is_priced = covers(use.gpu_hours["priced"], held_hours * _LEAST_MEASURED)
    has_video = bool(use.cards) and all("encoder" in card for card in use.cards.values())
    return Advice(
        kind=best.kind,
        cluster=cluster,
        subject=subject,
        change=best.change,
        gpus=rounded(held),
        advised_gpus=rounded(best.gpus),
        profile=best.profile,
        gpu_hours_saved=rounded(saved),
        saving=Saving.HELD,
        cost_saved=rounded(saved * use.gpu_hours["cost"] / use.gpu_hours["priced"])
        if is_priced
        else None,
        since=period.local_time(min(use.ran).start),
        until=period.local_time(max(part.end for part in use.ran)),
        recorded_hours=rounded(use.hours),
        figures={
            "peak_busy_gpus": peaks.busy_gpus,
            "peak_memory_bytes": peaks.memory_bytes,
            "peak_card_use_ratio": peaks.card_use,
            "peak_card_memory_bytes": peaks.card_memory_bytes,
            "card_bytes": peaks.card_bytes,
        },
        evidence=(
            f"It held {plural(held, 'card')} ({peaks.model}) for {use.hours:.0f} h.",
            best.evidence,
        ),
        caveats=(best.caveat, *([] if has_video else [_NO_VIDEO_CAVEAT])),
    )


def _obstacle(use: WorkloadUse) -> Obstacle | None:
    if use.hours < WORKLOAD_HOURS:
        return Obstacle.TOO_LITTLE_HISTORY
    held = use.gpu_hours["held"]
    has_peaks = None not in (use.peak_busy_gpus, use.peak_memory_bytes) and use.peak_card_memory
    is_measured = held and use.gpu_hours["measured"] >= held * _LEAST_MEASURED
    if not (is_measured and has_peaks and use.pod_hours and use.ran):
        return Obstacle.UNMEASURED
    sized = {card for card in use.peak_card_memory if card[1]}
    if not sized:
        return Obstacle.UNMEASURED
    models = {model for model, _ in use.peak_card_memory}
    return Obstacle.SEVERAL_MODELS if len(models) > 1 else None


def _peaks(use: WorkloadUse) -> _Peaks:
    """Where no card's own use is known, that of all its cards together is a safe bound."""
    busy, cards = use.peak_busy_gpus or 0, use.cards.values()
    by_card = {pod for pod, _ in use.cards} >= use.pod_hours.keys() and all(
        "compute" in card and "memory" in card for card in cards
    )
    model, card_bytes = min(card for card in use.peak_card_memory if card[1])
    return _Peaks(
        model=model,
        card_bytes=card_bytes,
        busy_gpus=busy,
        memory_bytes=use.peak_memory_bytes or 0,
        card_use=min(1, busy, *([max(card["compute"] for card in cards)] if by_card else [])),
        card_memory_bytes=max(use.peak_card_memory.values()),
        cards_used=sum(bool(card["compute"]) or card["memory"] > _CONTEXT_BYTES for card in cards)
        if by_card
        else None,
    )


def _fewer_cards(peaks: _Peaks, held: float, per_pod: float) -> Iterator[_Option]:
    filled = max(peaks.busy_gpus, peaks.memory_bytes / peaks.card_bytes)
    pods = max(1, round(held / per_pod))  # Separate pods cannot pool the room on their cards.
    needed = pods * math.ceil(filled / pods / _MOST_FULL)
    memory = f"{number(peaks.memory_bytes / _GIB)} GiB"
    evidence = f"At its peaks it kept {plural(peaks.busy_gpus, 'card')} busy, and used {memory}."
    if peaks.cards_used is not None and peaks.cards_used <= needed:
        needed = peaks.cards_used
        evidence += f" It worked on {plural(needed, 'card') if needed else 'no card'}."
    if needed and (per_pod < 1 - _TOLERANCE or held - needed < 1 - _TOLERANCE):
        return
    yield _Option(
        kind=AdviceKind.FEWER_CARDS,
        change=f"Give it {plural(needed, 'card')} in place of {number(held)}"
        if needed
        else "End it, or run it with no GPU",
        gpus=needed,
        evidence=evidence,
        caveat=_FEWER_CAVEAT if needed else "It may be standing by for work that is rare.",
    )


def _parts(peaks: _Peaks, held: float, per_pod: float) -> Iterator[_Option]:
    """A process cannot be given several parts in place of several cards."""
    if per_pod > 1 + _TOLERANCE:
        return
    profiles = [
        part for vendor in VENDORS for part in vendor.partitions(peaks.model, peaks.card_bytes)
    ]
    slices = [
        CardPart(f"{words} of a card", share, int(peaks.card_bytes * share), share)
        for words, share in _SLICES.items()
    ]
    for part in profiles or slices:
        fits = (
            peaks.card_use <= part.compute * _MOST_FULL
            and peaks.card_memory_bytes <= part.memory_bytes * _MOST_FULL
        )
        if fits and part.share < per_pod - _TOLERANCE:
            size = f"{part.memory_bytes / _GIB:.1f} GiB"
            yield _Option(
                kind=AdviceKind.PART_OF_A_CARD,
                change=f"Give each pod {part.name}" + ("" if profiles else f", with {size}"),
                gpus=held / per_pod * part.share,
                profile=part.name.rpartition(" ")[2] if profiles else "",
                evidence=f"On any card it used at most {peaks.card_use:.0%} and"
                f" {peaks.card_memory_bytes / _GIB:.1f} GiB. That part of a card has"
                f" {part.compute:.0%} and at least {size}.",
                caveat=_MIG_CAVEAT if profiles else _SLICE_CAVEAT,
            )
