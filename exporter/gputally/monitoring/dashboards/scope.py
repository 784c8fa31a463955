"""A scope that follows a dashboard's variables, and the queries that only panels need."""

from collections.abc import Callable
from typing import Literal, Self

from msgspec import Struct

from gputally.config.monitoring import Monitoring
from gputally.metrics.catalogue import attribution, fleet, own
from gputally.metrics.metric import Metric
from gputally.model.fleet import State
from gputally.monitoring.queries import Labels, among, equal
from gputally.monitoring.rollups import Rollup
from gputally.monitoring.scope import Scope

_MEASURED_STATES = (State.ACTIVE, State.IDLE)
# These sums are absent where nothing was measured, but `measured_gpus` is always there.
_MEASURED_GPUS_OF = {
    table[field]: table["measured_gpus"]
    for table in (fleet.POOL_USE, fleet.QUEUE_USE, fleet.NAMESPACE_USE, fleet.WORKLOAD_USE)
    for field in ("busy_gpus", "memory_used_bytes", "power_watts")
} | {attribution.ATTRIBUTED_USE["busy_gpus"]: attribution.ATTRIBUTED_USE["measured_gpus"]}


class Variable(Struct, frozen=True):
    """A Grafana variable, which offers the values that `label` has on `series`."""

    name: str
    title: str
    series: str
    label: str
    # With `any`, All stands for `all_pattern`. With `listed`, it stands for the values on offer,
    # which keeps a query small. With `one`, there is no All.
    choice: Literal["one", "any", "listed"] = "one"
    all_pattern: str = ".+"
    hidden: bool = False


def _variable_matcher(label: str, variable: str) -> str:
    """Uses a raw string, since Grafana does not escape a double quote in a value."""
    return f"{label}=~`${{{variable}:regex}}`"


class DashboardScope(Scope, frozen=True):
    @classmethod
    def of_cluster(cls, settings: Monitoring) -> Self:
        # With no cluster label the variable is empty, which matches series without the label.
        label = settings.cluster_label
        return cls(settings).on_targets({label: _variable_matcher(label, "cluster")})

    def with_variables(self, *labels: str) -> Self:
        """Narrows the scope to the values chosen in the variables that are named after `labels`."""
        return self.where({label: _variable_matcher(label, label) for label in labels})

    def with_target_variables(self, *labels: str) -> Self:
        return self.on_targets({label: _variable_matcher(label, label) for label in labels})

    def cluster_variable(self) -> Variable:
        """Reads a series of both servers, so a cluster stays on offer while one of them is down."""
        return Variable("cluster", "Cluster", own.BUILD_INFO.name, label=self.cluster_label)

    def join(self, left: str, operator: str, right: str, *, on: Labels = ()) -> str:
        """Keeps to one line, since a panel's query is stored in a JSON string."""
        return f"({left}) {operator} on {self.grouping(*on)} ({right})"

    def rollup(self, rollup: Rollup, *matchers: str) -> str:
        return self.series(rollup.name, *matchers, labels=rollup.labels)

    def rate(self, metric: Metric) -> str:
        rates = f"rate({self.exporter(metric)}[$__rate_interval])"
        return self.aggregate("max", rates, by=metric.labels)

    def sum(self, expr: str, *, by: Labels = ()) -> str:
        return self.aggregate("sum", expr, by=by)

    def total(self, metric: Metric, *, by: Labels = ()) -> str:
        """Adds up a recorded gauge."""
        summed = self.sum(self.recorded(metric), by=by)
        if metric not in _MEASURED_GPUS_OF:
            return summed
        # With a part unknown the sum is a lower bound, and a lower bound of 0 says nothing.
        unknown = f"{self.recorded(_MEASURED_GPUS_OF[metric])} unless {self.recorded(metric)}"
        return f"({summed} > 0 or {self.join(summed, 'unless', unknown, on=by)})"

    def unless_unmeasured(
        self, amount_for: Callable[[str], str], state: State, *, by: Labels = ()
    ) -> str:
        """Hides an active or idle amount where no use is measured, as "0 idle" would mislead.

        `amount_for` takes a matcher on the state, and returns the query for that amount.
        """
        amount = amount_for(equal("state", state))
        if state not in _MEASURED_STATES:
            return amount
        unmeasured = amount_for(equal("state", State.UNMEASURED))
        measured = amount_for(among("state", _MEASURED_STATES))
        only_unmeasured = self.join(f"{unmeasured} > 0", "unless", f"{measured} > 0", on=by)
        return f"({self.join(amount, 'unless', only_unmeasured, on=by)})"

    def count(self, expr: str, *, distinct: Labels) -> str:
        return self.aggregate("count", self.aggregate("group", expr, by=distinct))

    def matching(self, expr: str, others: str, *, on: Labels = ()) -> str:
        return self.join(expr, "and", others, on=on)

    def ratio(self, part: str, whole: str, *, on: Labels = ()) -> str:
        return self.join(part, "/", f"({whole}) > 0", on=on)

    def zero_while(self, expr: str, watched: str) -> str:
        """Shows an empty count of faults as 0, but only while `watched` says that we would know."""
        return f"({expr}) or 0 * {self.aggregate('group', watched)}"

    def top(self, count: int, expr: str, operator: str = "topk") -> str:
        return self.aggregate(operator, f"{count}, {expr}")

    def top_over_range(self, count: int, expr: str, operator: str = "topk") -> str:
        """Ranks once for the whole range, since ranking each step would cut gaps into the lines."""
        return self.top(count, f"avg_over_time(({expr})[$__range:$__interval] @ end())", operator)

    def top_lines(self, count: int, expr: str, *, by: Labels, operator: str = "topk") -> str:
        return self.matching(expr, self.top_over_range(count, expr, operator), on=by)
