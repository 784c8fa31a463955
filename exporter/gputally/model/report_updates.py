"""Most of a report stays the same from one poll to the next, so only its readings are sent again.

The short form of a report names its `layout`, which is a digest of all but those readings. An
aggregator that quotes the present layout gets a `ReportUpdate`, and any other gets the report.
"""

import re
from hashlib import blake2b
from sys import intern
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from gputally.model.devices import Card, Count, Ratio, Use
from gputally.model.report import (
    FOR_FLEET,
    BadReportError,
    NodeReport,
    check_utilisation,
    decode_report,
    for_fleet,
    sharing_parts,
    without_use,
)

_SINCE = f"{FOR_FLEET}&layout="
_is_digest = re.compile(r"[0-9a-f]{1,64}").fullmatch
_MAYBE = Ratio | None


class ReportUpdate(Struct, frozen=True, array_like=True):
    """It is a JSON array, which tells it from a report. Its values are in the report's order."""

    taken_at: float
    cards: list[tuple[list[float], list[list[float]]]]  # a card's readings, and its instances'
    uses: list[tuple[Count | None, _MAYBE, _MAYBE, _MAYBE, _MAYBE]]
    last_active: list[float | None]


_decode_update = msgspec.json.Decoder(ReportUpdate).decode


def query_after(last: NodeReport | None) -> str:
    return _SINCE + last.layout if last and _is_digest(last.layout) else FOR_FLEET


def encode_reply(report: NodeReport, query: str) -> bytes:
    if query != FOR_FLEET and not query.startswith(_SINCE):
        return msgspec.json.encode(report)
    report = for_fleet(report)
    names = [[*card.readings] for card in report.cards]
    names += [[*instance.readings] for card in report.cards for instance in card.instances]
    layout = blake2b(msgspec.json.encode((without_use(report), names)), digest_size=12).hexdigest()
    if query != _SINCE + layout:
        return msgspec.json.encode(replace(report, layout=layout))
    update = ReportUpdate(
        report.taken_at,
        [
            ([*card.readings.values()], [[*part.readings.values()] for part in card.instances])
            for card in report.cards
        ],
        [astuple(holding.use) for holding in report.holdings],
        [holding.last_active for holding in report.holdings],
    )
    return msgspec.json.encode(update)


def decode_reply(body: bytes, last: NodeReport | None) -> NodeReport:
    """`last` is the report for which `query_after` made the query."""
    if not (last and last.layout and body.startswith(b"[")):
        report = decode_report(body)
        shared = sharing_parts(report, last) if last else report
        return _without_copies(report) if shared is report else shared
    try:
        update = _decode_update(body)
        cards = zip(last.cards, update.cards, strict=True)
        holdings = zip(last.holdings, update.uses, update.last_active, strict=True)
        report = replace(
            last,
            taken_at=update.taken_at,
            cards=tuple([_with_readings(card, *values) for card, values in cards]),
            holdings=tuple([replace(h, use=Use(*use), last_active=at) for h, use, at in holdings]),
        )
    except (ValueError, RecursionError) as error:
        raise BadReportError(f"its readings do not fit its last report: {error}") from None
    check_utilisation(report)
    return report


def _without_copies(value: Any) -> Any:
    """A report repeats each card's UUID and each holder's names, which is half of its memory."""
    if isinstance(value, str):
        return intern(value)
    if isinstance(value, tuple):
        return tuple(map(_without_copies, value))
    if isinstance(value, Struct):
        return type(value)(*map(_without_copies, astuple(value)))
    return value


def _with_readings(card: Card, own: list[float], of_instances: list[list[float]]) -> Card:
    card = replace(card, readings=dict(zip(card.readings, own, strict=True)))
    if not card.instances and not of_instances:
        return card
    instances = (
        replace(instance, readings=dict(zip(instance.readings, values, strict=True)))
        for instance, values in zip(card.instances, of_instances, strict=True)
    )
    return replace(card, instances=tuple(instances))
