"""What both sides said of one card during one phase, kept as the text that they printed."""

from dataclasses import dataclass, field
from functools import cached_property

from tests.gpu import smi
from tests.support.scrapes import Scrape


@dataclass(frozen=True)
class Snapshot:
    """One round of nvidia-smi."""

    query: str
    links: str = ""
    link_errors: str = ""
    link_traffic: str = ""

    @cached_property
    def root(self):
        return smi.parse_query(self.query)

    @property
    def card(self):
        return next(iter(smi.cards(self.root)), smi.SmiSection(""))


@dataclass(frozen=True)
class Load:
    """A process that the tier started."""

    name: str
    memory_mib: int
    busy_ratio: float
    pid: int = 0
    problem: str = ""


@dataclass(frozen=True)
class Observation:
    uuid: str
    snapshots: list[Snapshot]  # these were taken before, between and after the exporter's replies
    metrics: list[str]
    reports: list[dict]
    pmon: str = ""
    dmon: str = ""
    loads: list[Load] = field(default_factory=list)

    @cached_property
    def scrapes(self):
        return [Scrape(text) for text in self.metrics]

    @property
    def cards(self):
        """Returns the card as each of the exporter's reports has it."""
        listed = (card for report in self.reports for card in report.get("cards", ()))
        return [card for card in listed if card["uuid"] == self.uuid]

    def served(self, metric, **labels):
        """Returns a value for each scrape, with None where the series was absent."""
        return [scrape.value(metric, uuid=self.uuid, **labels) for scrape in self.scrapes]

    def label(self, metric, name):
        found = self.scrapes[-1].find(metric, uuid=self.uuid)
        return found[0].labels.get(name) if found else None
