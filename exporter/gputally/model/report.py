"""The NodeReport: all that an exporter knows, and the body of /api/v1/node."""

from enum import StrEnum, auto

import msgspec
from msgspec import Struct

from gputally.model.allocations import Allocation, Amount, Holder, Offer, Unresolved
from gputally.model.devices import Card, Count, Driver, Use
from gputally.model.sources import Source

# Raised only for a change that an older reader would misread. Added fields do not count.
REPORT_VERSION = 1


class Standing(StrEnum):
    """Whether a container may use the card."""

    ALLOCATED = auto()
    NO_ALLOCATION = auto()
    OTHER_CARD = auto()  # it was assigned one card and runs on another
    UNKNOWN = auto()


class Holding(Struct, frozen=True, omit_defaults=True):
    """One container on one card, which it was given, or uses, or both."""

    holder: Holder
    uuid: str
    standing: str
    allocation: Allocation | None = None
    use: Use = Use()
    processes: Count = 0
    unmeasured: str = ""  # why compute use is unknown
    observed_since: float | None = None  # start of the unbroken run of full measurements
    last_active: float | None = None


class Taken(Struct, frozen=True, omit_defaults=True):
    """The sum of one card's allocations."""

    share: Amount
    slots: Count
    memory_bytes: Count | None = None
    cores: Amount | None = None


class CardTally(Struct, frozen=True, omit_defaults=True):
    uuid: str
    offer: Offer = Offer()
    taken: Taken | None = None  # None while an unresolved allocation may be on this card
    host: Use = Use()
    unattributed: Use = Use()


class ProcessUse(Struct, frozen=True):
    uuid: str
    pid: int
    command: str
    holder: Holder | None
    use: Use


class NodeReport(Struct, frozen=True):
    version: int
    node: str
    taken_at: float
    interval_seconds: float
    simulated: bool = False
    sources: tuple[Source, ...] = ()
    driver: Driver = Driver()
    cards: tuple[Card, ...] = ()
    tallies: tuple[CardTally, ...] = ()
    holdings: tuple[Holding, ...] = ()
    unresolved: tuple[Unresolved, ...] | None = None  # None when nothing lists allocations
    unreadable_annotations: Count = 0
    processes: tuple[ProcessUse, ...] = ()


class BadReportError(ValueError):
    pass


class _Versioned(Struct):
    version: int


def decode_report(body: bytes) -> NodeReport:
    try:
        version = msgspec.json.decode(body, type=_Versioned).version
        if version != REPORT_VERSION:
            raise BadReportError(
                f"its report has version {version}, and this aggregator reads {REPORT_VERSION}"
            )
        report = msgspec.json.decode(body, type=NodeReport)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadReportError(f"its reply is not a node report: {error}") from None
    if len({card.uuid for card in report.cards}) < len(report.cards):
        raise BadReportError("its report lists a card twice")
    if len({(each.holder, each.uuid) for each in report.holdings}) < len(report.holdings):
        raise BadReportError("its report lists a container twice on one card")
    return report
