"""Reads series step by step.

Each query adds up the samples inside a step. A plain selector would look back five minutes, and so
would draw a line across an outage.
"""

import math
from collections.abc import Mapping

from gputally.config.settings import Config
from gputally.history.charts.steps import Steps, Values, is_ever_known
from gputally.history.client import Client, TooLargeError
from gputally.history.sample_intervals import LONGEST_INTERVAL
from gputally.history.time_ranges import SECOND, TimeRange, uncovered
from gputally.metrics.catalogue import fleet
from gputally.metrics.metric import Metric
from gputally.model.errors import UserError
from gputally.model.text import join_names
from gputally.monitoring.queries import Labels, equal
from gputally.monitoring.recording import GROUP_LABEL, GROUP_TOTAL
from gputally.monitoring.scope import Scope

ByLabels = Mapping[tuple[str, ...], Values]

_MOST_STEPS = 400
_MOST_STEPS_FOR_GAPS = 2100
_LEAD_STEPS = 5  # A sample from before the period can stand for its first minutes.


class StepReader:
    def __init__(self, client: Client, config: Config, period: TimeRange, rule_group: str) -> None:
        """`rule_group` is the one that records the gauges which will be read."""
        self.client, self.steps = client, Steps.over(period, _MOST_STEPS)
        self.period, self.window = self.steps.whole, f"{self.steps.size}ms"
        self.notes: list[str] = []
        self._rule_group = rule_group
        self._counts: dict[str, Values] = {}
        self.scope = self._own_cluster(Scope(config.monitoring), config.cluster_name)
        self.gaps = self.times_without(*_markers(self.scope, rule_group))

    def means(
        self,
        metric: Metric,
        *matchers: str,
        by: Labels = (),
        rule_group: str = "",
        adding: str = "sum",
    ) -> ByLabels:
        """Reads an aggregator's gauge as the rules recorded it, or else as it was scraped.

        The sum of a step's samples is divided by how often the rules ran, or a replica was scraped.
        So a series adds nothing while it does not exist, and replicas double nothing. With
        `adding="count"`, each sample counts as 1, which gives the part of the step that had one.
        """
        selectors = (self.scope.recorded(metric, *matchers), self.scope.replicas(metric, *matchers))
        markers = _markers(self.scope, rule_group or self._rule_group)
        wide, unread = self.steps.with_lead(_LEAD_STEPS), set(range(self.steps.count))
        means: dict[tuple[str, ...], list[float | None]] = {}
        for selector, marker in zip(selectors, markers, strict=True):
            counts = self._samples_of(marker) if unread else [None] * wide.count
            sampled_in = wide.sampled_in(counts)[_LEAD_STEPS:]
            wanted = {index: at for index in unread if (at := sampled_in[index]) is not None}
            unread -= wanted.keys()
            sums = f"{adding}_over_time({selector}[{self.window}])"
            for labels, values in self._samples("sum", sums, by, wide).items() if wanted else ():
                for index, at in wanted.items():
                    if (value := values[at]) is not None and (count := counts[at]):
                        means.setdefault(labels, [None] * self.steps.count)[index] = value / count
        return means

    def mean(self, metric: Metric, *matchers: str) -> Values:
        return self.means(metric, *matchers).get((), [None] * self.steps.count)

    def seen(self, metric: Metric, *matchers: str, earlier: bool = False) -> str:
        """Writes a query for an aggregator's series that had a sample in the step."""
        window = f"{self.steps.size + LONGEST_INTERVAL}ms" if earlier else self.window
        selectors = (self.scope.recorded(metric, *matchers), self.scope.replicas(metric, *matchers))
        counts = (f"count_over_time({each}[{window}])" for each in selectors)
        return f"({' or '.join(counts)})"

    def read(self, operator: str, expr: str, by: Labels = (), filled: bool = True) -> ByLabels:
        """`filled` is for a gauge, whose sample stands until the next one."""
        wide = self.steps.with_lead(_LEAD_STEPS)
        return {
            labels: inside
            for labels, values in self._samples(operator, expr, by, wide).items()
            if is_ever_known(inside := (wide.filled(values) if filled else values)[_LEAD_STEPS:])
        }

    def times_without(self, *selectors: str) -> list[TimeRange]:
        """It looks more closely than the chart's steps, so that a short outage shows too."""
        fine = Steps.over(self.period, _MOST_STEPS_FOR_GAPS).with_lead(_LEAD_STEPS)
        counts = " or ".join(f"count_over_time({each}[{fine.size}ms])" for each in selectors)
        found = self._samples("group", counts, (), fine).get((), ())
        return uncovered(self.period, fine.times_with(fine.filled(found)))

    def _samples_of(self, marker: str) -> Values:
        if marker not in self._counts:
            wide = self.steps.with_lead(_LEAD_STEPS)
            found = self._samples("sum", f"count_over_time({marker}[{self.window}])", (), wide)
            self._counts[marker] = found.get((), [None] * wide.count)
        return self._counts[marker]

    def _samples(self, operator: str, expr: str, by: Labels, steps: Steps) -> ByLabels:
        found: dict[tuple[str, ...], list[float | None]] = {}
        grouped = f"{operator} by ({', '.join(by)}) ({expr})"
        self._read_into(found, grouped, by, steps, range(steps.count))
        return found

    def _read_into(
        self,
        found: dict[tuple[str, ...], list[float | None]],
        expr: str,
        by: Labels,
        steps: Steps,
        part: range,
    ) -> None:
        # A step includes its start and not its end, and a range in PromQL ends with its time.
        times = TimeRange(steps.step(part[0]).end - 1, steps.step(part[-1]).end - 1)
        try:
            answer = self.client.query_range(expr, times, steps.size)
        except TooLargeError:
            if len(part) == 1:
                raise
            for half in (part[: len(part) // 2], part[len(part) // 2 :]):
                self._read_into(found, expr, by, steps, half)
            return
        for series in answer:
            labels = tuple(series.metric.get(label, "") for label in by)
            values = found.setdefault(labels, [None] * steps.count)
            for at, text in series.values:
                index = round((at * SECOND - steps.start) / steps.size) - 1
                if 0 <= index < steps.count and math.isfinite(value := _number(text)):
                    values[index] = value

    def _own_cluster(self, scope: Scope, own: str) -> Scope:
        """One server can hold several clusters, whose pools and queues have the same names."""
        label, length = scope.cluster_label, f"{self.period.length}ms"
        markers = _markers(scope, self._rule_group)
        seen = " or ".join(f"last_over_time({each}[{length}])" for each in markers)
        answer = self.client.query(f"group by ({label}) ({seen})", self.period.end)
        names = {series.metric.get(label, "") for series in answer}
        if names and not names & {own, ""}:
            if len(names) > 1:
                raise UserError(
                    f"Prometheus has the clusters {join_names(sorted(names), 10)}, and this one is"
                    f" called {own}. Set `cluster_name` to its value of the label `{label}`"
                )
            [own] = names
            self.notes.append(f"These are of the only cluster that Prometheus has, {own}.")
        return scope.on_targets({label: equal(label, own if own in names else "")})


def _markers(scope: Scope, rule_group: str) -> tuple[str, str]:
    """These have a sample for each run of the rules, and for each scrape of a replica."""
    recorded = scope.series(GROUP_TOTAL, equal(GROUP_LABEL, rule_group))
    return recorded, scope.replicas(fleet.LEDGER_SINCE)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
