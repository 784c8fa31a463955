"""A dashboard's variables, and the PromQL that they narrow."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from gputally.metrics.catalogue import fleet, own
from gputally.metrics.metric import Metric
from gputally.model.fleet import State
from gputally.monitoring.queries import Queries, among, equal, selector
from gputally.monitoring.rollups import Rollup

_OF_USE = (State.ACTIVE, State.IDLE)
# A measured sum is absent where nothing was measured. Its `measured_gpus` is always there.
_EXPECTED_BESIDE = {
    table[field]: table["measured_gpus"]
    for table in (fleet.POOL_USE, fleet.QUEUE_USE, fleet.NAMESPACE_USE, fleet.WORKLOAD_USE)
    for field in ("busy_gpus", "memory_used_bytes", "power_watts")
}


class Variable(Struct, frozen=True):
    name: str
    title: str
    series: str  # the selector whose values it offers
    label: str
    # `any`: All matches every value. `listed`: All is the values on offer, and so bounds a query.
    choice: Literal["one", "any", "listed"] = "one"
    everything: str = ".+"
    hidden: bool = False


def chosen(label: str, variable: str) -> str:
    """Grafana's escaping leaves a double quote as it is; in a raw string that does no harm."""
    return f"{label}=~`${{{variable}:regex}}`"


class Scope(Struct, frozen=True):
    """Selects the chosen cluster, and the chosen value of each of `names` that a series has."""

    q: Queries
    names: tuple[str, ...] = ()

    def narrowed(self, *names: str) -> "Scope":
        return Scope(self.q, (*self.names, *names))

    def matchers(self, labels: Iterable[str]) -> list[str]:
        # With no cluster label the variable is empty, which matches series without the label.
        narrowing = (chosen(name, name) for name in labels if name in self.names)
        return [chosen(self.q.cluster, "cluster"), *narrowing]

    def cluster_variable(self) -> Variable:
        """From either server, so that a cluster stays on offer while one of them is away."""
        return Variable("cluster", "Cluster", own.BUILD_INFO.name, self.q.cluster)

    def fleet(self, metric: Metric, *matchers: str) -> str:
        return self.q.fleet(metric, *self.matchers(metric.labels), *matchers)

    def rollup(self, rollup: Rollup, *matchers: str) -> str:
        return selector(rollup.name, *self.matchers(rollup.labels), *matchers)

    def targets(self, metric: Metric, *matchers: str) -> str:
        """An exporter's series as scraped."""
        return self.q.exporter(metric, *self.matchers(metric.labels), *matchers)

    def exporter(self, metric: Metric, *matchers: str) -> str:
        """Without target labels, so that a card stays one line when its exporter is replaced."""
        return self.by("max", self.targets(metric, *matchers), *metric.labels)

    def rate(self, metric: Metric) -> str:
        return self.by("max", f"rate({self.targets(metric)}[$__rate_interval])", *metric.labels)

    def by(self, operator: str, expr: str, *labels: str) -> str:
        return f"{operator} by {self.q.labels(*labels)} ({expr})"

    def sum(self, expr: str, *labels: str) -> str:
        return self.by("sum", expr, *labels)

    def total(self, metric: Metric, *labels: str) -> str:
        summed = self.sum(self.fleet(metric), *labels)
        if metric not in _EXPECTED_BESIDE:
            return summed
        # With a part unknown the sum is a lower bound, and a lower bound of 0 says nothing.
        unknown = f"{self.fleet(_EXPECTED_BESIDE[metric])} unless {self.fleet(metric)}"
        return f"({summed} > 0 or {self.join(summed, 'unless', unknown, *labels)})"

    def unless_blind(self, amount: Callable[[str], str], state: State, *labels: str) -> str:
        """`amount` takes a matcher. Where no use is known, "0 idle" would read as good news."""
        own = amount(equal("state", state))
        if state not in _OF_USE:
            return own
        unmeasured, known = (
            amount(equal("state", State.UNMEASURED)),
            amount(among("state", _OF_USE)),
        )
        blind = self.join(f"{unmeasured} > 0", "unless", f"{known} > 0", *labels)
        return f"({self.join(own, 'unless', blind, *labels)})"

    def count(self, expr: str, *distinct: str) -> str:
        return self.by("count", self.by("group", expr, *distinct))

    def join(self, left: str, operator: str, right: str, *labels: str) -> str:
        return f"({left}) {operator} on {self.q.labels(*labels)} ({right})"

    def among(self, expr: str, others: str, *labels: str) -> str:
        return self.join(expr, "and", others, *labels)

    def ratio(self, part: str, whole: str, *labels: str) -> str:
        return self.join(part, "/", f"({whole}) > 0", *labels)

    def zero_while(self, expr: str, watched: str) -> str:
        """For a count of series that exist only in trouble: none is 0 only if someone looks."""
        return f"({expr}) or 0 * {self.by('group', watched)}"

    def top(self, count: int, expr: str, operator: str = "topk") -> str:
        return self.by(operator, f"{count}, {expr}")

    def top_over_range(self, count: int, expr: str, operator: str = "topk") -> str:
        """Ranked once for the whole range. Ranking each step would cut gaps into the lines."""
        return self.top(count, f"avg_over_time(({expr})[$__range:$__interval] @ end())", operator)

    def top_lines(self, count: int, expr: str, *labels: str, operator: str = "topk") -> str:
        return self.among(expr, self.top_over_range(count, expr, operator), *labels)
