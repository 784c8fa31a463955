"""What the recording rules would have written during the week.

Most rules copy a gauge from the chosen aggregator replica. The week has one replica, so those are
copied here, which is far quicker. A Prometheus that holds the rest evaluates all other rules.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

import yaml
from msgspec import Struct

from gputally.config.settings import Config
from gputally.model.durations import parse_duration
from gputally.monitoring.groups import Group
from gputally.monitoring.products import PRODUCTS
from gputally.monitoring.queries import recorded_name
from gputally.monitoring.recording import RECORDED
from gputally.sim.week.playing import AGGREGATOR_JOB
from gputally.sim.week.script import SAMPLE_SECONDS
from gputally.sim.week.series import Samples, Series, labels_of

_NAME = re.compile(r"[\w:]+")
_COPIES = {metric.name: recorded_name(metric) for metric in RECORDED}

# It is given an expression, and returns each series' labels and its samples over the week.
Evaluate = Callable[[str], Iterable[tuple[dict[str, str], Sequence[tuple[float, str]]]]]


class Rule(Struct, frozen=True):
    record: str
    expr: str
    labels: dict[str, str]
    step: int


def rule_groups(config: Config) -> list[Group]:
    """The demo has nobody to alert, and an older Prometheus would refuse the alerts."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    groups = yaml.load(PRODUCTS["alerts"](config)["rules.yaml"], loader)["groups"]
    return [group for group in groups if all("record" in rule for rule in group["rules"])]


def copied(scraped: Series) -> Series:
    found = {}
    for labels, runs in scraped.items():
        named = dict(labels)
        if named["job"] == AGGREGATOR_JOB and (name := _COPIES.get(named["__name__"])):
            found[labels_of(named | {"__name__": name, "job": "", "instance": ""})] = runs
    return found


def stages(groups: Sequence[Group]) -> Iterator[list[Rule]]:
    """Groups the rules that are not copies, so that each reads only those of earlier stages."""
    left = [rule for rule in _rules_of(groups) if rule.record not in _COPIES.values()]
    while left:
        names = {rule.record for rule in left}
        ready = [rule for rule in left if names.isdisjoint(_NAME.findall(rule.expr))]
        assert ready, f"these rules read each other: {names}"
        left = [rule for rule in left if rule not in ready]
        yield ready


def evaluated(rules: Sequence[Rule], evaluate: Evaluate, scraped_at: frozenset[int]) -> Series:
    return {
        labels_of(labels | rule.labels | {"__name__": rule.record}): list(
            _runs((sample for sample in samples if sample[0] in scraped_at), rule.step, scraped_at)
        )
        for rule in rules
        for labels, samples in evaluate(rule.expr)
    }


def _rules_of(groups: Sequence[Group]) -> Iterator[Rule]:
    for group in groups:
        # Where a group states its interval, queries count on each sample standing for that long.
        step = int(parse_duration(group.get("interval", "")) or SAMPLE_SECONDS)
        for rule in group["rules"]:
            yield Rule(rule["record"], rule["expr"], rule.get("labels", {}), step)


def _runs(
    samples: Iterable[tuple[float, str]], step: int, scraped_at: frozenset[int]
) -> Iterator[Samples]:
    """Repeats each result at the rule's own step, until the next scrape or the end of the week."""
    last = max(scraped_at)

    def run_key(numbered: tuple[int, tuple[float, str]]) -> tuple[float, str]:
        number, (at, value) = numbered
        return at - number * SAMPLE_SECONDS, value

    for (_, value), alike in groupby(enumerate(samples), run_key):
        times = [int(at) for _, (at, _) in alike]
        end = min(times[-1] + SAMPLE_SECONDS, last + step)
        yield Samples(times[0], (end - times[0]) // step, step, float(value))
