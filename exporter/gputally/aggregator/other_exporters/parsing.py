"""Turns a reply into series, at a cost that is bounded whatever the reply holds.

prometheus-client's parser spends nearly all its time on labels. A card has the same labels in every
family and in every scrape, so each set of them is given to the parser only once.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec import Struct
from prometheus_client.parser import parse_labels

from gputally.aggregator.other_exporters.exporter_format import ExporterFormat, ScrapeError, Series
from gputally.aggregator.other_exporters.known_formats import FORMATS
from gputally.metrics.catalogue import own
from gputally.model.text import join_names

MAX_SCRAPE_BYTES = 16 * 2**20  # AMD's exporter repeats every family for up to 64 partitions.
_MAX_LINES = 100_000
_MAX_LINE_BYTES = 16 * 2**10
_MAX_KEPT_BYTES = 2 * 2**20
_MAX_DISTINCT_LABEL_BYTES = 2**19
_MAX_LABEL_LENGTH = 253
_MAX_UNREAD_LINES = 256

_NAME = re.compile(rb"[ \t]*([a-zA-Z_:][a-zA-Z0-9_:]{0,200})[{ \t]")
# The parser never returns from labels with a `}` outside their quotes, so their form is checked.
_LABELS = re.compile(r'(?:\s*\{((?:\s*\w+\s*=\s*"(?:[^"\\]++|\\.)*+"\s*(?:,|\Z))*+)\s*)?')
_OUR_NAME, _SIMULATED = own.BUILD_INFO.name.encode(), own.SIMULATED.name.encode()
_NOT_METRICS = "its reply is not in Prometheus's text format"

ParsedLabels = Mapping[bytes, Mapping[str, str]]  # by their text
_Line = tuple[str, bytes]  # the family, and all that follows the metric's name


class Scrape(Struct, frozen=True):
    """The lines of one reply that are worth parsing."""

    format: ExporterFormat
    lines: Sequence[_Line]
    taken_at: float
    simulated: bool


class LineFilter:
    """Takes a reply piece by piece, so that what is not read is never held."""

    def __init__(self) -> None:
        self._wanted: dict[ExporterFormat, list[_Line]] = {known: [] for known in FORMATS}
        self._unread: dict[ExporterFormat, list[_Line]] = {known: [] for known in FORMATS}
        self._of_node: dict[ExporterFormat, list[_Line]] = {known: [] for known in FORMATS}
        self._unfinished = b""
        self._lines = self._kept_bytes = 0
        self._simulated = False

    def take(self, piece: bytes) -> None:
        self._lines += piece.count(b"\n")
        if self._lines > _MAX_LINES:
            raise ScrapeError(f"its reply has more than {_MAX_LINES:,} lines")
        *lines, self._unfinished = (self._unfinished + piece).split(b"\n")
        if max(map(len, (*lines, self._unfinished))) > _MAX_LINE_BYTES:
            raise ScrapeError(f"{_NOT_METRICS}: a line is over {_MAX_LINE_BYTES // 2**10} KiB long")
        for line in lines:
            self._take_line(line)

    def _take_line(self, line: bytes) -> None:
        match = _NAME.match(line)
        if match is None:
            if line.strip()[:1] not in (b"", b"#"):
                raise ScrapeError(_NOT_METRICS)
        elif known := _format_and_family(match[1]):
            self._keep(*known, line[match.end(1) :])
        elif match[1] == _SIMULATED:
            self._simulated = line.split()[-1] != b"0"
        elif match[1] == _OUR_NAME:
            raise ScrapeError("it is gputally's own exporter, which `--exporter URL` reads")

    def _keep(self, known: ExporterFormat, family: str, rest: bytes) -> None:
        if family in known.families:
            self._wanted[known].append((family, rest))
        elif family in known.node_families:
            self._of_node[known].append((family, rest))
        elif not self._wanted[known] and len(self._unread[known]) < _MAX_UNREAD_LINES:
            self._unread[known].append((family, rest))
        else:
            return
        self._kept_bytes += len(rest)
        if self._kept_bytes > _MAX_KEPT_BYTES:
            raise ScrapeError(f"its cards' series are over {_MAX_KEPT_BYTES // 2**20} MiB")

    def scrape(self, now: float) -> Scrape:
        """A scrape with no family that we read may still name its cards in the others."""
        self.take(b"\n")
        for lines in (self._wanted, self._unread):
            commonest = max(lines, key=lambda known: len(lines[known]))
            if lines[commonest]:
                kept = [*lines[commonest], *self._of_node[commonest]]
                return Scrape(commonest, kept, now, self._simulated)
        names = join_names((known.name for known in FORMATS), len(FORMATS))
        raise ScrapeError(f"it answers with no series of a card (gputally reads {names})")


@lru_cache(maxsize=2048)
def _format_and_family(name: bytes) -> tuple[ExporterFormat, str] | None:
    for known in FORMATS:
        if match := known.metric_name.fullmatch(name.decode()):
            return known, match[1]
    return None


def parse(scrape: Scrape, earlier: ParsedLabels) -> tuple[ParsedLabels, list[Series]]:
    """Also returns this scrape's labels, to be passed in with the next one."""
    split = [(family, *rest.rpartition(b"}")[::2]) for family, rest in scrape.lines]
    texts = {text for _, text, _ in split}
    if sum(map(len, texts)) > _MAX_DISTINCT_LABEL_BYTES:
        raise ScrapeError("it has far more series than a node has cards")
    try:
        labels = {text: earlier.get(text) or _labels(text, scrape.format) for text in texts}
        series = [_series(family, labels[text], numbers) for family, text, numbers in split]
    except ValueError:
        raise ScrapeError(f"{_NOT_METRICS}: a line cannot be parsed") from None
    return labels, series


def _labels(text: bytes, known: ExporterFormat) -> dict[str, str]:
    match = _LABELS.fullmatch(text.decode())
    if match is None:
        raise ValueError(text)
    pairs = parse_labels(match[1] or "").items()
    return {key: value[:_MAX_LABEL_LENGTH] for key, value in pairs if key in known.labels}


def _series(family: str, labels: Mapping[str, str], numbers: bytes) -> Series:
    value, *milliseconds = map(float, numbers.split())
    if len(milliseconds) > 1 or not all(map(math.isfinite, milliseconds)):
        raise ValueError(numbers)
    return Series(family, labels, value, milliseconds[0] / 1000 if milliseconds else None)
