"""A scraped card's health, by the same rules as our own exporter's."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from gputally.aggregator.other_exporters.exporter_format import ScrapedCard
from gputally.config.health_rules import Rule, xid_reason
from gputally.model.devices import CardState, Reading
from gputally.model.health import CardHealth, Verdict
from gputally.model.moments import Moment
from gputally.node.health import verdict
from gputally.node.health.verdict import CardHistory, Occurrence

_SIGNALS = (Reading.ROW_REMAP_FAILED, Reading.ROW_REMAP_PENDING, Reading.ECC_UNCORRECTED)


class ScrapedHealth(Struct, frozen=True):
    history: CardHistory = CardHistory()
    last_xid: int | None = None  # None until the card has been read, and 0 for no Xid
    alarms_since: Mapping[str, Moment] = {}


def step(
    before: ScrapedHealth, scraped: ScrapedCard, rules: Mapping[str, Rule], now: float
) -> tuple[ScrapedHealth, CardHealth]:
    card, xid = scraped.card, scraped.last_xid
    # The exporter keeps the last Xid long after recovery, so only a change of it is an event.
    is_new = before.last_xid is not None and xid != before.last_xid
    happened = [(Occurrence(xid_reason(xid)), now)] if xid and is_new else []
    history = verdict.step(before.history, card, happened, False, rules, now)
    if xid is None:
        xid = before.last_xid or (0 if card.state == CardState.UP else before.last_xid)
    alarms = before.alarms_since
    if scraped.alarms is not None or card.state == CardState.UP:
        alarms = {alarm: alarms.get(alarm, now) for alarm in sorted(scraped.alarms or ())}
    spans = {alarm: ((since, now),) for alarm, since in alarms.items()}
    findings = verdict.findings(replace(history, spans={**history.spans, **spans}), rules)
    worst: str | None = findings[0].verdict if findings else Verdict.HEALTHY
    has_signal = (
        scraped.alarms is not None
        or scraped.last_xid is not None
        or any(signal in card.readings for signal in _SIGNALS)
    )
    if worst == Verdict.HEALTHY and not has_signal:
        worst = None
    return ScrapedHealth(history, xid, alarms), CardHealth(card.uuid, worst, findings)
