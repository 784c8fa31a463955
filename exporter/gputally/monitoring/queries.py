"""PromQL selectors, written from the catalogue and the user's settings."""

import json

from msgspec import Struct

from gputally.config.monitoring import Monitoring
from gputally.metrics.metric import Metric


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def equal(label: str, value: str) -> str:
    return f"{label}={quoted(value)}"


def selector(name: str, *matchers: str) -> str:
    inside = ", ".join(filter(None, matchers))
    return f"{name}{{{inside}}}" if inside else name


def recorded_name(metric: Metric) -> str:
    return f"cluster:{metric.name}:chosen"


class Queries(Struct, frozen=True):
    settings: Monitoring

    @property
    def cluster(self) -> str:
        return self.settings.cluster_label

    def labels(self, *names: str) -> str:
        """For `by` and `on`, which always take in the cluster."""
        return f"({', '.join((self.cluster, *names))})"

    def exporter(self, metric: Metric, *matchers: str) -> str:
        return selector(metric.name, self.settings.exporter_selector, *matchers)

    def replicas(self, metric: Metric, *matchers: str) -> str:
        """Each aggregator's own series. Never add these up."""
        return selector(metric.name, self.settings.aggregator_selector, *matchers)

    def fleet(self, metric: Metric, *matchers: str) -> str:
        """An aggregator's gauge as recorded from one replica, with no target labels."""
        return selector(recorded_name(metric), *matchers)
