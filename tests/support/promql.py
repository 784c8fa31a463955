"""Checks a query's metrics and labels against the catalogue and the recording rules."""

import re
from functools import cache

import promql_parser as ast
import yaml

from gputally.config.monitoring import TAKEN_LABELS, Monitoring
from gputally.config.selectors import check_selector
from gputally.config.settings import Config
from gputally.metrics.reference import SECTIONS
from gputally.monitoring import alerts

DEFAULTS = Monitoring()
# What Prometheus adds to a series, and the names that it gives ours when they clash with those.
TARGET_LABELS = {"job", "instance"}
RENAMED = {f"exported_{label}" for label in ("node", "namespace", "pod", "container")}

_GRAFANA_DURATIONS = re.compile(r"\$\{?__(rate_interval|interval|range)\b\}?")
_GRAFANA_NUMBERS = re.compile(r"\$\{?__(range_s|range_ms|interval_ms)\b\}?")


def check(expr, settings=DEFAULTS, groups=()):
    """Fails on an unknown metric or label, and on a grouping or join that forgets the cluster.

    Returns the labels that the result can have. `groups` are recording rules beyond the shipped
    ones. Grafana's variables may stand in quotes, and its built-in ones anywhere.
    """
    cluster = settings.cluster_label
    selectors = (settings.exporter_selector, settings.aggregator_selector)
    matched = {label for selector in selectors for label, _, _ in check_selector("", selector)}
    known = _shipped(cluster, frozenset(matched | TARGET_LABELS))
    return _labels_of(expr, _with_records(known, groups, cluster), cluster)


@cache
def _shipped(cluster, of_targets):
    scraped = {cluster, *of_targets}
    known = {"up": scraped, "ALERTS": scraped | TAKEN_LABELS}
    for section in (section for sections in SECTIONS.values() for section in sections):
        for metric in section.metrics:
            renamed = RENAMED & {f"exported_{label}" for label in metric.labels}
            known[metric.name] = {*metric.labels, *scraped, *renamed}
    rules = alerts.files(Config(monitoring=Monitoring(cluster_label=cluster)))["rules.yaml"]
    return _with_records(known, yaml.load(rules, yaml.CSafeLoader)["groups"], cluster)


def _with_records(known, groups, cluster):
    known = dict(known)
    for rule in (rule for group in groups for rule in group["rules"] if "record" in rule):
        if re.search(rf"{rule['record']}(?![\w:])", rule["expr"]):  # new values `or` its own last
            known[rule["record"]] = _Flow(known, cluster).labels(ast.parse(rule["expr"]).lhs)
        labels = _labels_of(rule["expr"], known, cluster) | set(rule.get("labels", ()))
        known[rule["record"]] = labels | known.get(rule["record"], set())
    return known


def _labels_of(expr, known, cluster):
    plain = _GRAFANA_DURATIONS.sub("5m", _GRAFANA_NUMBERS.sub("300", expr))
    try:
        return _Flow(known, cluster).labels(ast.parse(plain))
    except (AssertionError, ValueError) as error:
        raise AssertionError(f"{error}\nin: {expr}") from None


class _Flow:
    """Follows labels up the tree, so that one that was aggregated away cannot be used later."""

    def __init__(self, known, cluster):
        self._known, self._cluster = known, cluster

    def labels(self, node):
        match node:
            case ast.VectorSelector():
                return self._selector(node)
            case ast.MatrixSelector():
                return self._selector(node.vector_selector)
            case ast.AggregateExpr():
                return self._aggregate(node)
            case ast.BinaryExpr():
                return self._binary(node)
            case ast.Call():
                return self._call(node)
            case ast.NumberLiteral() | ast.StringLiteral():
                return set()
        return self.labels(node.expr)

    def _selector(self, node):
        assert node.name, "a selector has no metric name"
        assert not node.matchers.or_matchers, "Prometheus has no `or` inside a selector"
        assert node.name in self._known, f"{node.name} is neither in the catalogue nor recorded"
        labels = self._known[node.name]
        _require((matcher.name for matcher in node.matchers.matchers), labels, node.name)
        return set(labels)

    def _aggregate(self, node):
        inner, operator = self.labels(node.expr), str(node.op)
        named = set(node.modifier.labels) if node.modifier else set()
        _require(named, inner, f"what `{operator}` takes")
        by = node.modifier is None or node.modifier.type == ast.AggModifierType.By
        kept = named if by else inner - named
        assert self._cluster in kept or self._cluster not in inner, f"`{operator}` mixes clusters"
        if operator == "count_values":
            return kept | {node.param.val}
        return inner if operator in ("topk", "bottomk") else kept

    def _binary(self, node):
        left, right, operator = self.labels(node.lhs), self.labels(node.rhs), str(node.op)
        modifier = node.modifier
        matching = modifier and modifier.matching
        if not matching:
            return left | right if operator == "or" else left or right
        named, on = set(matching.labels), matching.type == ast.LabelModifierType.Include
        _require(named, left & right if on else left | right, f"a side of `{operator}`")
        joined = (self._cluster in named) == on
        assert joined or self._cluster not in left & right, f"`{operator}` joins across clusters"
        if operator in ("and", "unless", "or"):
            return left | right if operator == "or" else left
        if modifier.card == ast.VectorMatchCardinality.OneToOne:
            return named if on else left - named
        many_left = modifier.card == ast.VectorMatchCardinality.ManyToOne
        many, one = (left, right) if many_left else (right, left)
        _require(modifier.group_labels or (), one, f"the single side of `{operator}`")
        return many | set(modifier.group_labels or ())

    def _call(self, node):
        name = node.func.name
        assert not node.func.experimental, f"{name} is experimental"
        labels = set().union(*map(self.labels, node.args))
        if name in ("label_replace", "label_join"):
            sources = node.args[3:4] if name == "label_replace" else node.args[3:]
            _require(filter(None, (source.val for source in sources)), labels, f"what {name} takes")
            return labels | {node.args[1].val}
        return set() if name == "scalar" else labels


def _require(wanted, labels, what):
    missing = sorted(set(wanted) - labels)
    assert not missing, f"{what} has no label {', '.join(missing)}"
