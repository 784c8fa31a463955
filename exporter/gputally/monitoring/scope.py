"""The one way to select gputally's series, for rules, dashboards, reports and the doctor."""

from collections.abc import Mapping
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from gputally.config.monitoring import Monitoring
from gputally.metrics.metric import Metric
from gputally.monitoring.queries import Labels, bracketed, enclosed, recorded_name, selector


class Scope(Struct, frozen=True):
    """Writes PromQL with the user's selectors and cluster label, and with its own matchers.

    Every aggregation and join keeps the cluster label, so that two clusters are never mixed.
    """

    settings: Monitoring
    target_matchers: Mapping[str, str] = {}
    label_matchers: Mapping[str, str] = {}

    @property
    def cluster_label(self) -> str:
        return self.settings.cluster_label

    def on_targets(self, matchers: Mapping[str, str]) -> Self:
        """Narrows the scope by labels that Prometheus adds, such as the cluster or `instance`.

        The matchers are keyed by label. A metric that has a label of the same name keeps its own
        value (`honor_labels`), so that matcher is left out for it.
        """
        return replace(self, target_matchers={**self.target_matchers, **matchers})

    def where(self, matchers: Mapping[str, str]) -> Self:
        """Narrows the scope by the metrics' own labels. Metrics without a label are unaffected."""
        return replace(self, label_matchers={**self.label_matchers, **matchers})

    def series(self, name: str, *matchers: str, labels: Labels = ()) -> str:
        """Selects series by name, from any job. `labels` are those that the metric declares."""
        return selector(name, *self._matchers(labels), *matchers)

    def exporter(self, metric: Metric, *matchers: str) -> str:
        """Selects the exporters' series as they were scraped."""
        job = self.settings.exporter_selector
        return selector(metric.name, job, *self._matchers(metric.labels), *matchers)

    def deduplicated(self, metric: Metric, *matchers: str) -> str:
        """Drops the target labels, since a node has two targets while its exporter is replaced."""
        return self.aggregate("max", self.exporter(metric, *matchers), by=metric.labels)

    def replicas(self, metric: Metric, *matchers: str) -> str:
        """Selects every aggregator replica's series. They repeat each other, so never add them."""
        job = self.settings.aggregator_selector
        return selector(metric.name, job, *self._matchers(metric.labels), *matchers)

    def recorded(self, metric: Metric, *matchers: str) -> str:
        """Selects an aggregator's gauge as the rules recorded it, from a single replica."""
        return self.series(recorded_name(metric), *matchers, labels=metric.labels)

    def grouping(self, *labels: str) -> str:
        """Returns the list of labels that follows `by` or `on`."""
        return f"({', '.join((self.cluster_label, *labels))})"

    def aggregate(self, operator: str, expr: str, *, by: Labels = ()) -> str:
        return f"{operator} by {self.grouping(*by)} {enclosed(expr)}"

    def join(self, left: str, operator: str, right: str, *, on: Labels = ()) -> str:
        return f"{bracketed(left)}\n{operator} on {self.grouping(*on)}\n{bracketed(right)}"

    def one_series(self, expr: str, *, by: Labels) -> str:
        """Keeps one series in each group, so that a short-lived duplicate cannot fail a join."""
        return self.aggregate("topk", f"1, {expr}", by=by)

    def add_labels(self, expr: str, added: Labels, *, source: str, on: Labels) -> str:
        """Copies labels from an info series. A series with no match there stays as it is."""
        matching = f"on {self.grouping(*on)} group_left ({', '.join(added)})"
        labelled = f"{bracketed(expr)}\n* {matching}\n{self.one_series(source, by=on)}"
        return f"{bracketed(labelled)}\nor on {self.grouping(*on)}\n{bracketed(expr)}"

    def _matchers(self, labels: Labels) -> list[str]:
        return [
            *(matcher for label, matcher in self.target_matchers.items() if label not in labels),
            *(self.label_matchers[label] for label in labels if label in self.label_matchers),
        ]
