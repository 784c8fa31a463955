"""One snapshot's samples as bytes, rendered once for each format that is asked for."""

import gzip
import threading
from collections.abc import Iterable

from prometheus_client import exposition as text_format
from prometheus_client.metrics_core import Metric as Family
from prometheus_client.openmetrics import exposition as openmetrics

from gputally.metrics.metric import Sample

_OPENMETRICS = "application/openmetrics-text; version=1.0.0; charset=utf-8"
_TEXT = text_format.CONTENT_TYPE_PLAIN_0_0_4


class _Families:
    def __init__(self, samples: Iterable[Sample]) -> None:
        self._families: dict[str, Family] = {}
        for sample in samples:
            if sample.value is None:
                continue
            metric = sample.metric
            if metric.name not in self._families:
                stem = metric.name.removesuffix("_total") if metric.type == "counter" else None
                self._families[metric.name] = Family(stem or metric.name, metric.help, metric.type)
            pairs = zip(metric.labels, sample.labels, strict=True)
            labels = {name: value for name, value in pairs if value is not None}
            self._families[metric.name].add_sample(metric.name, labels, float(sample.value))

    def collect(self) -> Iterable[Family]:
        return self._families.values()


class Exposition:
    def __init__(self, samples: Iterable[Sample], like: "Exposition | None" = None) -> None:
        """Renders ahead of time the forms in which `like` was scraped."""
        self._families = _Families(samples)
        self._lock = threading.RLock()
        self._bodies: dict[tuple[str, bool], bytes] = {}
        self._wanted: frozenset[tuple[str, bool]] = like._wanted if like else frozenset()
        for content_type, compressed in self._wanted:
            self._body(content_type, compressed)

    def negotiate(self, accept: str, accept_encoding: str) -> tuple[dict[str, str], bytes]:
        # The library echoes the client's version into its content type; ours are fixed.
        chosen = text_format.choose_encoder(accept)[1]
        content_type = _OPENMETRICS if chosen.startswith("application/openmetrics") else _TEXT
        compressed = text_format.gzip_accepted(accept_encoding)
        self._wanted |= {(content_type, compressed)}
        headers = {"Content-Type": content_type, "Vary": "Accept, Accept-Encoding"}
        if compressed:
            headers["Content-Encoding"] = "gzip"
        return headers, self._body(content_type, compressed)

    def _body(self, content_type: str, compressed: bool) -> bytes:
        with self._lock:
            if (content_type, compressed) not in self._bodies:
                if compressed:
                    body = gzip.compress(self._body(content_type, False), compresslevel=1)
                elif content_type == _OPENMETRICS:
                    body = openmetrics.generate_latest(self._families)  # type: ignore[no-untyped-call]
                else:
                    body = text_format.generate_latest(self._families)
                self._bodies[content_type, compressed] = body
            return self._bodies[content_type, compressed]
