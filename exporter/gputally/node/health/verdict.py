"""Tracks one card's findings, which appear and clear with their causes."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.config.health_rules import UNKNOWN_XID, Rule
from gputally.model.allocations import Holder
from gputally.model.devices import Card, CardState, Reading
from gputally.model.health import OUT_OF_SERVICE, Action, Fault, Finding, Verdict
from gputally.model.moments import Moment
from gputally.node.health import conditions
from gputally.node.health.conditions import INTERMITTENT, Baseline

Span = tuple[Moment, Moment]

# Throttling comes and goes, so it counts at 6 minutes in 10 and not only when unbroken.
_INTERMITTENT_SHARE = 0.6
# The driver may take a while after an Xid to name its recovery action.
_RECOVERY_GRACE_SECONDS = 180
_MOST_OCCURRENCES = 64
_NEEDS_A_RESET_TO_RETURN = (CardState.LOST, CardState.RESET_REQUIRED, CardState.FAILING)


class Occurrence(Struct, frozen=True):
    """An occurrence happens at one moment, as an Xid does, whereas a condition lasts."""

    reason: str
    holder: Holder | None = None


class CardHistory(Struct, frozen=True):
    at: Moment = 0.0
    state: str = CardState.UP
    readings: Mapping[str, float] = {}  # the last that it gave
    baseline: Baseline = Baseline()
    spans: Mapping[str, tuple[Span, ...]] = {}  # when each condition held
    holding: frozenset[str] = frozenset()  # those that held in the last cycle
    occurrences: Mapping[Occurrence, Span] = {}  # the first and the last time of each
    unloaded: bool = False  # the driver has been unloaded since it last answered


def rule_for(reason: str, rules: Mapping[str, Rule]) -> Rule:
    return rules.get(reason, rules[UNKNOWN_XID])


def step(
    before: CardHistory,
    card: Card,
    happened: Sequence[tuple[Occurrence, float]],
    unloaded: bool,
    rules: Mapping[str, Rule],
    now: float,
    neighbours: Sequence[Card] = (),
) -> CardHistory:
    up = card.state == CardState.UP
    returned = before.unloaded or before.state in _NEEDS_A_RESET_TO_RETURN
    if up and (returned or conditions.was_reset(before.readings, card.readings)):
        # Its best links are kept: a link that a reset did not bring back is still down.
        before = CardHistory(baseline=replace(before.baseline, counters={}))
    judged = conditions.states(card, before.baseline, neighbours)
    baseline, risen = conditions.rising_counters(card, before.baseline, now)
    occurrences = dict(before.occurrences)
    for occurrence, at in (*happened, *((Occurrence(reason), now) for reason in sorted(risen))):
        first, last = occurrences.get(occurrence, (at, at))
        occurrences[occurrence] = (min(first, at), max(last, at))
    driver_wants_no_recovery = card.readings.get(Reading.RECOVERY_ACTION) == 0
    current = [
        (occurrence, span)
        for occurrence, span in occurrences.items()
        if _still_counts(
            rule_for(occurrence.reason, rules), now - span[1], driver_wants_no_recovery
        )
    ]
    current.sort(key=lambda entry: (_severity(rule_for(entry[0].reason, rules)), entry[1][1]))
    return CardHistory(
        at=now,
        state=before.state if card.state == CardState.UNKNOWN else card.state,
        readings=card.readings or before.readings,
        baseline=baseline,
        spans=_spans(before, judged, rules, now),
        holding=frozenset(reason for reason, holds in judged.items() if holds),
        occurrences=dict(current[-_MOST_OCCURRENCES:]),
        unloaded=unloaded or (before.unloaded and not up),
    )


def _still_counts(rule: Rule, age: float, driver_wants_no_recovery: bool) -> bool:
    driver_decides = rule.hold_seconds is None and rule.action in (Action.RESET, Action.REBOOT)
    if driver_decides and driver_wants_no_recovery and age > _RECOVERY_GRACE_SECONDS:
        return False
    return age <= rule.hold


def _spans(
    before: CardHistory, judged: Mapping[str, bool], rules: Mapping[str, Rule], now: float
) -> dict[str, tuple[Span, ...]]:
    spans = dict(before.spans)
    for reason, holds in judged.items():
        earlier = spans.pop(reason, ())
        if holds and reason in before.holding and earlier:
            earlier = (*earlier[:-1], (earlier[-1][0], now))
        elif holds and earlier and reason not in INTERMITTENT:
            # Time in which it could not be judged does not count.
            earlier = ((now - (earlier[0][1] - earlier[0][0]), now),)
        elif holds:
            earlier = (*earlier, (now, now))
        if reason in INTERMITTENT:
            window = rules[reason].after_seconds / _INTERMITTENT_SHARE
            earlier = tuple(span for span in earlier if span[1] >= now - window)
        elif not holds:
            earlier = ()
        if earlier:
            spans[reason] = earlier
    return spans


def _has_lasted(reason: str, spans: Sequence[Span], rule: Rule, now: float) -> bool:
    start = now - rule.after_seconds / _INTERMITTENT_SHARE if reason in INTERMITTENT else 0
    return sum(max(0, last - max(first, start)) for first, last in spans) >= rule.after_seconds


def _severity(rule: Rule) -> tuple[int, int, bool]:
    verdict, action = list(Verdict).index(rule.verdict), list(Action).index(rule.action)
    return verdict, action, rule.fault is not Fault.NONE


def findings(history: CardHistory, rules: Mapping[str, Rule]) -> tuple[Finding, ...]:
    """Lists the worst first. Of equals the earliest leads, since it tends to cause the rest."""
    found = {occurrence: first for occurrence, (first, _) in history.occurrences.items()}
    for reason, spans in history.spans.items():
        if _has_lasted(reason, spans, rules[reason], history.at):
            found[Occurrence(reason)] = min(spans[0][0], found.get(Occurrence(reason), history.at))
    ranked = sorted(
        (
            (rule_for(occurrence.reason, rules), occurrence, since)
            for occurrence, since in found.items()
        ),
        key=lambda entry: (_severity(entry[0]), -entry[2]),
        reverse=True,
    )
    return tuple(
        Finding(
            occurrence.reason,
            rule.verdict,
            rule.fault,
            rule.action,
            rule.meaning,
            since,
            occurrence.holder,
        )
        for rule, occurrence, since in ranked
        if rule.verdict is not Verdict.HEALTHY
        or rule.action in OUT_OF_SERVICE
        or rule.fault is not Fault.NONE
    )
