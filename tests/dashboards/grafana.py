"""Reads dashboards, and fills in their variables by Grafana's documented rules."""

import json
import re
from functools import cache

import yaml

from gputally.config.settings import Config
from gputally.monitoring import alerts, dashboards

RANGE_SECONDS = 60
BUILT_IN = {
    "__range_s": RANGE_SECONDS,
    "__range": f"{RANGE_SECONDS}s",
    "__interval": "1s",
    "__rate_interval": "20s",
}


def parsed(config):
    files = dashboards.files(config).items()
    boards = (json.loads(text) for name, text in files if name.endswith(".json"))
    return {board["uid"].removeprefix("gputally-"): board for board in boards}


@cache
def defaults():
    return parsed(Config())


def write_rules(path, **rollup_changes):
    """Writes the groups of records and rollups, as they are shipped."""
    shipped = yaml.safe_load(alerts.files(Config())["rules.yaml"])["groups"]
    groups = [group for group in shipped if group["name"].startswith("gputally.records")]
    groups += [g | rollup_changes for g in shipped if g["name"].startswith("gputally.rollups")]
    path.write_text(yaml.safe_dump({"groups": groups}))
    return str(path)


def panels(board):
    for outer in board["panels"]:
        yield from outer["panels"] if outer["type"] == "row" else [outer]


def panel(board, title):
    (found,) = (candidate for candidate in panels(board) if candidate["title"] == title)
    return found


def variables(board):
    return [variable for variable in board["templating"]["list"] if variable["type"] == "query"]


def series_and_label(variable):
    return re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()


def expressions(board):
    yield from (series_and_label(variable)[0] for variable in variables(board))
    yield from (target["expr"] for panel in panels(board) for target in panel["targets"])


def as_regex(*values):
    """Formats the values as Grafana's `regex` format does."""
    escaped = [re.sub(r"[\\^$*+?.()|[\]{}/]", r"\\\g<0>", value) for value in values]
    return escaped[0] if len(escaped) == 1 else f"({'|'.join(escaped)})"


def filled(expr, regexes, **built_in):
    def value(match):
        return regexes[match[1]] if match[1] else str((BUILT_IN | built_in)[match[2]])

    return re.sub(r"\$\{(\w+):regex\}|\$(\w+)", value, expr)


class Viewer:
    """Someone who has one cluster's dashboards open, with the range ending `at`."""

    def __init__(self, prometheus, cluster, at):
        self.prometheus, self.cluster, self.at = prometheus, cluster, at

    def options(self, variable, regexes):
        series, label = series_and_label(variable)
        window = {"start": self.at - RANGE_SECONDS, "end": self.at}
        match = {"match[]": filled(series, regexes)}
        return self.prometheus.api(f"label/{label}/values", **match, **window)

    def views(self, board, **picked):
        """Sets the variables in every way: each value of a single one, and All of the others."""
        picked = {"cluster": self.cluster} | picked
        views = [{}]
        for variable in variables(board):
            views = [
                view | {variable["name"]: regex}
                for view in views
                for regex in self._choices(variable, view, picked)
            ]
        return views

    def _choices(self, variable, view, picked):
        if variable["name"] in picked:
            return [as_regex(picked[variable["name"]])]
        if "allValue" in variable:
            return [variable["allValue"]]
        options = self.options(variable, view) or [""]
        return [as_regex(*options)] if variable["includeAll"] else map(as_regex, options)

    def result(self, target, view):
        expr = filled(target["expr"], view)
        if target["instant"]:
            return self.prometheus.api("query", query=expr, time=self.at)["result"]
        window = {"start": self.at - 2, "end": self.at, "step": 1}
        return self.prometheus.api("query_range", query=expr, **window)["result"]

    def results(self, name, title, **picked):
        board = defaults()[name]
        (view,) = self.views(board, **picked)
        return [(target, self.result(target, view)) for target in panel(board, title)["targets"]]

    def stats(self, name, titles, **picked):
        """Returns each stat by its title, with None for no data."""
        shown = {}
        for title in titles:
            ((_, result),) = self.results(name, title, **picked)
            assert len(result) <= 1, (title, result)
            shown[title] = float(result[0]["value"][1]) if result else None
        return shown

    def lines(self, name, title, **picked):
        """Returns the value at the right edge, by legend."""
        shown = [
            (_legend(target["legendFormat"], series["metric"]), float(series["values"][-1][1]))
            for target, result in self.results(name, title, **picked)
            for series in result
            if series["values"][-1][0] == self.at
        ]
        assert len(dict(shown)) == len(shown), shown
        return dict(shown)


def _legend(template, labels):
    return re.sub(r"\{\{(\w+)\}\}", lambda match: labels.get(match[1], ""), template)
