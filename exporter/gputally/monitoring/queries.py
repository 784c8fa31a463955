"""PromQL selectors, written from the catalogue and the user's settings."""

import json
import re
from collections.abc import Iterable

from msgspec import Struct

from gputally.config.monitoring import Monitoring
from gputally.metrics.metric import Metric

Labels = tuple[str, ...]

_PLAIN_SELECTOR = re.compile(r"[\w:]+(\{[^{}]*\})?")


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def equal(label: str, value: str) -> str:
    return f"{label}={quoted(value)}"


def among(label: str, values: Iterable[str], operator: str = "=~") -> str:
    pattern = "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", each) for each in values)
    return f"{label}{operator}{quoted(pattern)}"


def enclosed(expr: str) -> str:
    return "(\n  " + expr.replace("\n", "\n  ") + "\n)" if "\n" in expr else f"({expr})"


def bracketed(expr: str) -> str:
    """Safe to use as an operand."""
    return expr if _PLAIN_SELECTOR.fullmatch(expr) else enclosed(expr)


def either(*exprs: str) -> str:
    return "\nor\n".join(map(bracketed, exprs))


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

    def join(self, left: str, operator: str, labels: Labels, right: str) -> str:
        return f"{bracketed(left)}\n{operator} on {self.labels(*labels)}\n{bracketed(right)}"

    def by(self, operator: str, labels: Labels, inner: str) -> str:
        return f"{operator} by {self.labels(*labels)} {enclosed(inner)}"

    def one(self, labels: Labels, inner: str) -> str:
        """One series for those labels, so that a passing duplicate cannot fail a join."""
        return f"topk by {self.labels(*labels)} {enclosed(f'1, {inner}')}"

    def adding(self, left: str, labels: Labels, added: Labels, info: str) -> str:
        """With more labels from an info series. What has no match there stays as it is."""
        grouping = f"on {self.labels(*labels)} group_left ({', '.join(added)})"
        return self.join(
            f"{bracketed(left)}\n* {grouping}\n{self.one(labels, info)}", "or", labels, left
        )
