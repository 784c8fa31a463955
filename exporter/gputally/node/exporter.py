"""Runs the collection loop, which leaves a snapshot for the HTTP server."""

import logging
import threading
import time
from collections.abc import Sequence

from msgspec import Struct

from gputally.metrics.exposition import Exposition
from gputally.metrics.node_samples import Table, node_samples, stale_samples
from gputally.model.report import NodeReport, stale_seconds
from gputally.model.sources import changes
from gputally.node.collector import Collector
from gputally.node.maintenance import AccessLostError

log = logging.getLogger(__name__)

_RELEASE_FILE_POLL_SECONDS = 0.2


class NodeSnapshot(Struct, frozen=True):
    report: NodeReport
    metrics: Exposition
    published: float  # on the monotonic clock


class Exporter:
    def __init__(self, collector: Collector, compat: Sequence[Table]) -> None:
        self._collector = collector
        self._compat = compat
        self._latest: NodeSnapshot | None = None
        self._started = time.monotonic()

    def current(self) -> NodeSnapshot | None:
        """Returns None before the first cycle, and when the last one is too old to be true."""
        return None if self.stalled else self._latest

    @property
    def stalled(self) -> bool:
        last = self._latest.published if self._latest else self._started
        return time.monotonic() - last > stale_seconds(self._collector.settings.interval)

    def metrics(self) -> Exposition:
        if snapshot := self.current():
            return snapshot.metrics
        last = self._latest.report if self._latest else None
        return Exposition(stale_samples(self._collector.settings.node, last))

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.is_set():
                began = time.monotonic()
                file_existed = self._collector.release_file_exists()
                try:
                    self._cycle(began)
                except AccessLostError:
                    raise
                except Exception:  # the snapshot then goes stale, and is withdrawn
                    log.exception("a collection failed")
                self._rest(stop, began + self._collector.settings.interval, file_existed)
        finally:
            self._collector.close()

    def _rest(self, stop: threading.Event, until: float, file_existed: bool | None) -> None:
        """Ends early when the release file comes or goes, since its writer does not wait for us."""
        longest_wait = float("inf") if file_existed is None else _RELEASE_FILE_POLL_SECONDS
        while (left := until - time.monotonic()) > 0 and not stop.wait(min(left, longest_wait)):
            if self._collector.release_file_exists() != file_existed:
                return

    def _cycle(self, began: float) -> None:
        report = self._collector.collect()
        last = self._latest
        for message in changes(last.report.sources if last else (), report.sources):
            log.info("%s", message)
        samples = node_samples(report, time.monotonic() - began, self._compat)
        metrics = Exposition(samples, like=last.metrics if last else None)
        self._latest = NodeSnapshot(report, metrics, time.monotonic())
