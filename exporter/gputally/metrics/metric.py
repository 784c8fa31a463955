"""What a metric's declaration is."""

from typing import Literal

from msgspec import Struct

PREFIX = "gputally_"

_UNITS = {
    "_bytes_per_second": "bytes/s",
    "_timestamp_seconds": "Unix time",
    "_seconds": "seconds",
    "_bytes": "bytes",
    "_ratio": "ratio",
    "_celsius": "°C",
    "_watts": "watts",
    "_joules": "joules",
    "_hertz": "hertz",
    "_gpus": "cards",
}


class Metric(Struct, frozen=True):
    name: str
    type: Literal["gauge", "counter", "unknown"]
    labels: tuple[str, ...]
    help: str

    @property
    def unit(self) -> str:
        stem = self.name.removesuffix("_total")
        return next((unit for suffix, unit in _UNITS.items() if stem.endswith(suffix)), "")

    def __call__(self, value: float | None, *labels: str | None) -> "Sample":
        """A value of None yields no series, and a label of None is left out."""
        return Sample(self, value, labels)


class Sample(Struct, frozen=True, gc=False):
    metric: Metric
    value: float | None
    labels: tuple[str | None, ...]


class Section:
    """Metrics that have their first labels in common, and one table of the reference."""

    def __init__(self, title: str, *labels: str) -> None:
        self.title = title
        self.labels = labels
        self.metrics: list[Metric] = []

    def declare(self, name: str, help: str, *labels: str) -> Metric:
        kind: Literal["gauge", "counter"] = "counter" if name.endswith("_total") else "gauge"
        self.metrics.append(Metric(PREFIX + name, kind, (*self.labels, *labels), help))
        return self.metrics[-1]
