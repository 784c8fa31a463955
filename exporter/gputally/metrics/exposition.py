"""One snapshot's samples as bytes, rendered once for each format that is asked for.

prometheus-client chooses the format, and its parsers check ours in the tests. Its writer takes
several times as long, which would be most of an aggregator's cycle.
"""

import math
import re
import threading
import zlib
from collections.abc import Iterable
from functools import lru_cache

from prometheus_client import exposition as text_format
from prometheus_client.utils import floatToGoString

from gputally.metrics.metric import Metric, Sample

_OPENMETRICS = "application/openmetrics-text; version=1.0.0; charset=utf-8"
_GZIP = 16 + zlib.MAX_WBITS
_TEXT = text_format.CONTENT_TYPE_PLAIN_0_0_4

_NEEDS_ESCAPING = re.compile(r'[\\\n"]').search

_Values = tuple[str | None, ...]


def _escaped(text: str) -> str:
    return text.replace("\\", r"\\").replace("\n", r"\n")


class _LabelTexts(dict[_Values, bytes]):
    """For one list of label names. Many metrics repeat a card's or a workload's labels."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names
        self._form = "{" + ",".join(f'{name}="%s"' for name in names) + "}" if names else ""

    def __missing__(self, values: _Values) -> bytes:
        plain = None not in values and not _NEEDS_ESCAPING("".join(values))  # type: ignore[arg-type]
        text = self._form % values if plain else self._with_care(values)
        self[values] = encoded = text.encode("utf-8", "replace")
        return encoded

    def _with_care(self, values: _Values) -> str:
        pairs = [
            '{}="{}"'.format(name, _escaped(value).replace('"', r"\""))
            for name, value in zip(self._names, values, strict=True)
            if value is not None
        ]
        return f"{{{','.join(pairs)}}}" if pairs else ""


def _series(samples: Iterable[Sample]) -> list[tuple[Metric, bytearray]]:
    """Each metric's lines, which are the same in both formats."""
    texts: dict[tuple[str, ...], _LabelTexts] = {}
    families: dict[str, tuple[Metric, bytes, _LabelTexts, bytearray]] = {}
    for sample in samples:
        if (value := sample.value) is None:
            continue
        metric = sample.metric
        if (family := families.get(metric.name)) is None:
            labels = texts.setdefault(metric.labels, _LabelTexts(metric.labels))
            family = families[metric.name] = metric, metric.name.encode(), labels, bytearray()
        _, name, labels, lines = family
        lines += name
        lines += labels[sample.labels]
        lines += _USUAL_ENDINGS.get(value) or _ending(value)
    return [(metric, lines) for metric, _, _, lines in families.values()]


def _ending(value: float) -> bytes:
    text = repr(float(value)) if math.isfinite(value) else floatToGoString(value)  # type: ignore[no-untyped-call]
    return f" {text}\n".encode()


_USUAL_ENDINGS = {float(value): _ending(value) for value in range(257)}


@lru_cache(maxsize=1024)
def _heading(metric: Metric, content_type: str) -> bytes:
    name, kind, help = metric.name, str(metric.type), _escaped(metric.help)
    if content_type == _OPENMETRICS:
        name = name.removesuffix("_total") if kind == "counter" else name
        help = help.replace('"', r"\"")
    elif kind == "unknown":
        kind = "untyped"
    return f"# HELP {name} {help}\n# TYPE {name} {kind}\n".encode()


class Exposition:
    def __init__(self, samples: Iterable[Sample], like: "Exposition | None" = None) -> None:
        """Renders ahead of time the forms in which `like` was scraped."""
        self._series = _series(samples)
        self._lock = threading.Lock()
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
                parts = [p for m, lines in self._series for p in (_heading(m, content_type), lines)]
                if content_type == _OPENMETRICS:
                    parts.append(b"# EOF\n")
                if compressed:
                    packer = zlib.compressobj(1, wbits=_GZIP)
                    parts = [*map(packer.compress, parts), packer.flush()]
                self._bodies[content_type, compressed] = b"".join(parts)
            return self._bodies[content_type, compressed]
