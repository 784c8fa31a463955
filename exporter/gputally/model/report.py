"""The NodeReport: all that an exporter knows, and the body of /api/v1/node."""

import contextlib
from enum import StrEnum, auto
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from gputally.model.allocations import Allocation, Amount, Holder, Offer, Unresolved
from gputally.model.devices import MAX_CARDS_PER_NODE, Card, CardState, Count, Driver, Reading, Use
from gputally.model.hardware import CardCount, NodeFinding, RdmaPort
from gputally.model.health import CardHealth, DeviceErrors
from gputally.model.sources import Source

# Raised only for a change that an older reader would misread. Added fields do not count.
REPORT_VERSION = 1


class Standing(StrEnum):
    """Whether a container may use the card."""

    ALLOCATED = auto()
    NO_ALLOCATION = auto()
    OTHER_CARD = auto()  # it was assigned one card and runs on another
    UNKNOWN = auto()


class Holding(Struct, frozen=True, omit_defaults=True, gc=False):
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


class Taken(Struct, frozen=True, omit_defaults=True, gc=False):
    """The sum of one card's allocations."""

    share: Amount
    slots: Count
    memory_bytes: Count | None = None
    cores: Amount | None = None


class CardTally(Struct, frozen=True, omit_defaults=True, gc=False):
    uuid: str
    offer: Offer = Offer()
    taken: Taken | None = None  # None while an unresolved allocation may be on this card
    host: Use = Use()
    unattributed: Use = Use()
    offered: bool | None = None  # whether the kubelet can give out any device of this card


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
    interval_seconds: Annotated[float, Meta(gt=0, le=3600)]
    simulated: bool = False
    sources: tuple[Source, ...] = ()
    driver: Driver = Driver()
    cards: tuple[Card, ...] = ()
    tallies: tuple[CardTally, ...] = ()
    holdings: tuple[Holding, ...] = ()
    unresolved: tuple[Unresolved, ...] | None = None  # None when nothing lists allocations
    unreadable_annotations: Count = 0
    processes: tuple[ProcessUse, ...] = ()
    health: tuple[CardHealth, ...] = ()
    other_devices: tuple[DeviceErrors, ...] = ()
    nvml_released: bool = False
    worker_starts: Count = 0
    card_count: CardCount | None = None  # None where /sys shows no PCI bus
    rdma_ports: tuple[RdmaPort, ...] = ()
    node_findings: tuple[NodeFinding, ...] = ()
    # The driver is broken for every process on the node, and not just out of the exporter's reach.
    driver_failed: bool = False
    # The name of another project's exporter, if the aggregator made this report of its scrape.
    other_exporter: str = ""
    layout: str = ""  # only in the short form: see report_updates.py

    @property
    def reads_nvml(self) -> bool:
        return any(source.name == "nvml" and source.up for source in self.sources)

    @property
    def reads_cards(self) -> bool:
        if self.other_exporter:
            return any(card.state == CardState.UP for card in self.cards)
        return self.reads_nvml


FOR_FLEET = "for=fleet"  # the query that asks for the short form

# All that the aggregator reads of a card.
_FLEET_READINGS = (
    Reading.UTILIZATION,
    Reading.MEMORY_USED,
    Reading.MEMORY_TOTAL,
    Reading.POWER,
    Reading.TEMPERATURE,
    Reading.SM_CLOCK,
    Reading.CLOCK_EVENT_REASONS,
    Reading.TENSOR_ACTIVE,
    Reading.NVLINK_TRANSMIT_RATE,
    Reading.NVLINK_RECEIVE_RATE,
)


_NO_USE = Use()
_NO_READINGS: dict[str, float] = {}


def for_fleet(report: NodeReport) -> NodeReport:
    """Without what no aggregator reads, which is most of it."""
    cards = tuple(
        replace(
            card,
            readings={key: card.readings[key] for key in _FLEET_READINGS if key in card.readings},
            missing={key: why for key, why in card.missing.items() if key == "mig_instances"},
        )
        for card in report.cards
    )
    tallies = tuple(CardTally(tally.uuid, offered=tally.offered) for tally in report.tallies)
    return replace(report, cards=cards, tallies=tallies, processes=(), rdma_ports=())


def without_use(report: NodeReport) -> NodeReport:
    """Without the time and the moving readings, so it changes only as allocation or health do."""
    cards = [_with_size_alone(card) for card in report.cards]
    holdings = [replace(holding, use=_NO_USE, last_active=None) for holding in report.holdings]
    return replace(report, taken_at=0.0, cards=tuple(cards), holdings=tuple(holdings))


def _with_size_alone(card: Card) -> Card:
    card = replace(card, readings=_NO_READINGS, last_memory_bytes=card.memory_bytes)
    if not card.instances:
        return card
    size = Reading.MEMORY_TOTAL
    instances = (
        replace(part, readings={size: part.readings[size]} if size in part.readings else {})
        for part in card.instances
    )
    return replace(card, instances=tuple(instances))


def sharing_parts(new: NodeReport, old: NodeReport) -> NodeReport:
    """Equal to `new`, and made of `old` where they agree. The aggregator holds both for a while."""
    if (len(new.cards), len(new.holdings)) != (len(old.cards), len(old.holdings)):
        return new
    cards = [replace(o, readings=n.readings) for n, o in zip(new.cards, old.cards, strict=True)]
    holdings = [
        replace(o, use=n.use, last_active=n.last_active)
        for n, o in zip(new.holdings, old.holdings, strict=True)
    ]
    alike = replace(old, taken_at=new.taken_at, cards=tuple(cards), holdings=tuple(holdings))
    return alike if alike == new else new


def stale_seconds(interval: float) -> float:
    """Three intervals, and the time that a cycle takes when its sources time out."""
    return 3 * interval + 15


class BadReportError(ValueError):
    pass


class _ReportVersion(Struct):
    version: int


_decode = msgspec.json.Decoder(NodeReport).decode


def _check_version(version: int) -> None:
    if version != REPORT_VERSION:
        raise BadReportError(
            f"its report has version {version}, and this aggregator reads {REPORT_VERSION}"
        )


def decode_report(body: bytes) -> NodeReport:
    try:
        report = _decode(body)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        with contextlib.suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            _check_version(msgspec.json.decode(body, type=_ReportVersion).version)
        raise BadReportError(f"its reply is not a node report: {error}") from None
    _check_version(report.version)
    if problem := _contradiction(report):
        raise BadReportError(f"its report cannot be true: {problem}")
    check_utilisation(report)
    return report


def _contradiction(report: NodeReport) -> str:
    uuids = {card.uuid for card in report.cards} - {""}
    if not len(report.cards) == len(uuids) <= MAX_CARDS_PER_NODE:
        return "its cards are too many, or not distinct"
    if len({(holding.holder, holding.uuid) for holding in report.holdings}) < len(report.holdings):
        return "it lists a container twice on one card"
    if len({finding.subject for finding in report.node_findings}) < len(report.node_findings):
        return "it lists a fault of the node twice"
    for holding in report.holdings:
        given = holding.allocation or holding
        if holding.uuid not in uuids or (given.holder, given.uuid) != (
            holding.holder,
            holding.uuid,
        ):
            return "a container is on a card that it does not list"
    return ""


def check_utilisation(report: NodeReport) -> None:
    parts = [instance.readings for card in report.cards for instance in card.instances]
    for name in (Reading.UTILIZATION, Reading.GRAPHICS_ENGINE_ACTIVE):
        for readings in (*parts, *[card.readings for card in report.cards]):
            if not 0 <= readings.get(name, 0) <= 1:
                raise BadReportError(
                    "its report cannot be true: a utilisation is not between 0 and 1"
                )
