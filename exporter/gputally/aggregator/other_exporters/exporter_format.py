"""What a file in `formats/` provides, and the values that it makes of a scrape."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from gputally.config.settings import OtherExporter
from gputally.model.allocations import Holder
from gputally.model.devices import MAX_CARDS_PER_NODE, Card, Use
from gputally.model.objects import Key, Node

BUSY = 0.05
_MAX_AGE_SECONDS = 60


class ScrapeError(Exception):
    """A scrape that cannot be used. Its text is written to follow the name of the node."""


class Series(Struct, frozen=True, gc=False):
    family: str  # the metric's name, without the exporter's prefix
    labels: Mapping[str, str]
    value: float
    timestamp: float | None = None


class ScrapedDevice(Struct, frozen=True):
    """What the exporter measures as one: a whole card, or a hardware partition of one."""

    id: str = ""  # among its card's partitions, and empty for a whole card
    share: float = 1.0  # of the card
    # Ratios are of this device. The exporter cannot tell whose use it is.
    use: Use = Use()
    # It has this much memory in use before any program starts.
    memory_at_rest_bytes: int = 0
    labelled: frozenset[Holder] = frozenset()  # the containers that the exporter names on it
    # Only figures that the exporter adds up from a pod's own processes, and no copies.
    use_by_pod: Mapping[Key, Use] = {}
    # The labels come from the container runtime and not the kubelet, so they hold for any slice.
    labelled_by_runtime: bool = False


class ScrapedCard(Struct, frozen=True):
    card: Card
    devices: tuple[ScrapedDevice, ...]
    # A number that changes whenever the exporter reads the card, such as an energy counter.
    sample_marker: float | None = None
    last_xid: int | None = None
    # The names of the health rules that the exporter's own verdict amounts to. None is no verdict.
    alarms: frozenset[str] | None = None


class ScrapedNode(Struct, frozen=True):
    cards: Sequence[ScrapedCard]
    driver_version: str = ""
    lists_every_card: bool = False  # The exporter's own count of cards says so.


@dataclass(frozen=True, kw_only=True, eq=False)
class ExporterFormat:
    name: str
    card_resource: str  # a resource of the vendor whose cards it measures
    # It matches the whole name of each of its metrics, and its one group is the family.
    metric_name: re.Pattern[str]
    families: frozenset[str]  # Only these are parsed, unless the scrape has none of them.
    node_families: frozenset[str] = frozenset()  # These are parsed too, and name no card.
    labels: frozenset[str]  # Only these are kept.
    # It takes the series, the node, and the time of the scrape. It raises ScrapeError.
    read: Callable[[Sequence[Series], Node, float], ScrapedNode]
    usually_found_by: tuple[OtherExporter, ...]
    usual_namespaces: tuple[str, ...]
    usual_obstacle: str  # what `doctor` advises when it cannot be reached


class Gauge(Struct, frozen=True):
    """How a family's values become a reading in base units."""

    reading: str
    factor: float = 1.0
    most: float = 1e15  # in base units. A larger value, like a negative one, is not a reading.

    def convert(self, value: float) -> float | None:
        converted = value * self.factor
        return converted if 0 <= converted <= self.most else None


def without_old_values(
    series: Iterable[Series], now: float, max_age: float = _MAX_AGE_SECONDS
) -> list[Series]:
    """An old series has no value, but its labels still name a card and its holder."""
    return [
        Series(one.family, one.labels, math.nan)
        if one.timestamp is not None and now - one.timestamp > max_age
        else one
        for one in series
    ]


def readings_of(series: Iterable[Series], gauges: Mapping[str, Gauge]) -> dict[str, float]:
    """A figure that is repeated for each partition or pod counts once, at its highest."""
    readings: dict[str, float] = {}
    for one in series:
        gauge = gauges.get(one.family)
        if gauge and (value := gauge.convert(one.value)) is not None:
            readings[gauge.reading] = max(value, readings.get(gauge.reading, 0.0))
    return readings


def either_activity(main: float | None, other: float | None) -> float | None:
    """The main gauge's reading, unless it is missing or has missed work that the other shows."""
    if other is not None and (main is None or main < BUSY <= other):
        return other
    return main


def index_of(label: str) -> int:
    if not (label.isascii() and label.isdecimal() and len(label) <= 3):
        raise ScrapeError(f"it numbers a card {label[:40]!r}")
    if int(label) >= MAX_CARDS_PER_NODE:
        raise ScrapeError(f"it lists more than {MAX_CARDS_PER_NODE} cards")
    return int(label)


def whole_bytes(amount: float | None) -> int | None:
    return None if amount is None else int(amount)
