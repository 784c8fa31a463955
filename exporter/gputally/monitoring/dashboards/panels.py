"""Typed constructors for the four kinds of panel. None of them can hide missing data."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from string import ascii_uppercase
from typing import Any

from grafanalib import core
from msgspec import Struct

from gputally.monitoring.dashboards.looks import MOMENT, NUMBER, PLAIN, Words
from gputally.monitoring.dashboards.navigation import DashboardLink
from gputally.monitoring.dashboards.normalise import Json

DATA_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
NO_DATA = "no data"
_OF_LINE, _OF_ROW = "__field.labels", "__data.fields"


class Panel(Struct, frozen=True):
    width: int  # of 24
    height: int
    place: Callable[..., object]  # takes `id` and `gridPos`


class Line(Struct, frozen=True):
    expr: str
    legend: str
    colour: str = ""  # only for a legend that names no label
    reference: bool = False  # a limit: dashed, and left out of a stack


class TableColumn(Struct, frozen=True):
    title: str  # empty for a query that only brings labels
    expr: str
    unit: str = NUMBER
    words: Words = {}
    colour: str = ""


def stat(
    title: str,
    about: str,
    expr: str,
    unit: str = NUMBER,
    *,
    colour: str = PLAIN,
    alarm: str = "",
    words: Words | None = None,
    links: Sequence[DashboardLink] = (),
    width: int = 4,
) -> Panel:
    """The value at the end of the range. Any value above 0 takes the colour `alarm`."""
    steps = [{"color": colour}, *([{"color": alarm, "value": 1e-6}] if alarm else [])]
    defaults = {"thresholds": {"steps": steps}, "color": {"mode": "thresholds"}}
    extra = _fields(defaults, unit, words, links)
    targets = _targets([(expr, title)], instant=True)
    return _panel(core.Stat, title, about, targets, extra, width, 4, **_STAT)


def name_stat(
    title: str, about: str, expr: str, label: str, colours: Mapping[Any, str], width: int = 4
) -> Panel:
    """Shows a label's value in place of the number."""
    overrides = [_override(name, color=_fixed(colour)) for name, colour in colours.items()]
    extra = _fields({"color": _fixed(PLAIN)}, NUMBER, overrides=overrides)
    targets = _targets([(expr, f"{{{{{label}}}}}")], instant=True)
    return _panel(core.Stat, title, about, targets, extra, width, 4, textMode="name", **_STAT)


_STAT = {"reduceCalc": "last", "graphMode": "none"}


def graph(
    title: str,
    about: str,
    lines: Sequence[Line],
    unit: str = NUMBER,
    *,
    stacked: bool = False,
    links: Sequence[DashboardLink] = (),
    width: int = 12,
) -> Panel:
    overrides = [
        _override(ref, "byFrameRefID", **properties)
        for ref, line in zip(ascii_uppercase, lines, strict=False)
        if (properties := _line_properties(line))
    ]
    return _panel(
        core.TimeSeries,
        title,
        about,
        _targets([(each.expr, each.legend) for each in lines], instant=False),
        _fields({}, unit, links=links, overrides=overrides),
        width,
        8,
        axisSoftMin=0,
        fillOpacity=70 if stacked else 0,
        lineInterpolation="stepAfter" if stacked else "linear",
        spanNulls=False,
        stacking={"mode": "normal" if stacked else "none", "group": "A"},
        tooltipMode="multi",
        tooltipSort="desc",
    )


def _line_properties(line: Line) -> Json:
    dashed = {
        "custom.lineStyle": {"fill": "dash", "dash": [10, 10]},
        "custom.fillOpacity": 0,
        "custom.stacking": {"mode": "none", "group": "A"},
    }
    colour = {"color": _fixed(line.colour)} if line.colour else {}
    return colour | (dashed if line.reference else {})


def timeline(
    title: str, about: str, lines: Sequence[Line], words: Words, *, width: int = 12
) -> Panel:
    targets = _targets([(each.expr, each.legend) for each in lines], instant=False)
    extra = _fields({"color": _fixed(PLAIN)}, NUMBER, words)
    return _panel(core.StateTimeline, title, about, targets, extra, width, 8)


def table(
    title: str,
    about: str,
    labels: Sequence[str],
    columns: Sequence[TableColumn],
    *,
    links: Mapping[str, DashboardLink] | None = None,
    sort: str = "",
    ascending: bool = False,
    width: int = 24,
) -> Panel:
    """One row for each set of `labels`, at the end of the range. An unknown cell stays empty."""
    exprs = [f"({each.expr}) * 1000" if each.unit == MOMENT else each.expr for each in columns]
    targets = _targets([(expr, "") for expr in exprs], instant=True, form="table")
    names = [f"Value #{each.refId}" for each in targets] if len(targets) > 1 else ["Value"]
    values = {name: each for name, each in zip(names, columns, strict=True) if each.title}
    shown = [*labels, *values]
    overrides = [_override(name, **_column_properties(each)) for name, each in values.items()]
    overrides += [
        _override(label, links=[link.data_link(_OF_ROW)]) for label, link in (links or {}).items()
    ]
    # Labels are text: with a numeric unit, Grafana would round a name such as 1.10.
    extra = _fields({"noValue": "-"}, "string", overrides=overrides)
    extra["options"] = {"sortBy": [{"displayName": sort, "desc": not ascending}] if sort else []}
    steps = {
        "merge": {},
        "filterFieldsByName": {"include": {"names": shown}},
        "organize": {"indexByName": {name: place for place, name in enumerate(shown)}},
    }
    extra["transformations"] = [{"id": name, "options": each} for name, each in steps.items()]
    return _panel(core.Table, title, about, targets, extra, width, 8, filterable=True)


def _column_properties(column: TableColumn) -> Json:
    properties: Json = {"displayName": column.title, "unit": column.unit}
    if column.words or column.colour:
        properties["custom.cellOptions"] = {"type": "color-text"}
        properties["color"] = _fixed(column.colour or PLAIN)
    return properties | ({"mappings": _mappings(column.words)} if column.words else {})


def _panel(
    kind: Any,
    title: str,
    about: str,
    targets: list[Any],
    extra: Json,
    width: int,
    height: int,
    **options: object,
) -> Panel:
    common = {"title": title, "description": about, "dataSource": DATA_SOURCE, "targets": targets}
    place = partial(kind, maxDataPoints=None, extraJson=extra, **common, **options)
    return Panel(width, height, place)


def _targets(
    queries: Sequence[tuple[str, str]], *, instant: bool, form: str = "time_series"
) -> list[Any]:
    return [
        core.Target(
            expr=expr,
            legendFormat=legend,
            refId=ascii_uppercase[place],
            instant=instant,
            format=form,
            datasource=DATA_SOURCE,
        )
        for place, (expr, legend) in enumerate(queries)
    ]


def _fields(
    defaults: Json,
    unit: str,
    words: Words | None = None,
    links: Sequence[DashboardLink] = (),
    overrides: Sequence[Json] = (),
) -> Json:
    common = {
        "unit": unit,
        "noValue": NO_DATA,
        "mappings": _mappings(words) if words else [],
        "links": [each.data_link(_OF_LINE) for each in links],
    }
    return {"fieldConfig": {"defaults": common | defaults, "overrides": list(overrides)}}


def _mappings(words: Words) -> list[Json]:
    options = {str(value): {"text": text, "color": c} for value, (text, c) in words.items()}
    return [{"type": "value", "options": options}]


def _fixed(colour: str) -> Json:
    return {"mode": "fixed", "fixedColor": colour}


def _override(name: str, matcher: str = "byName", /, **properties: object) -> Json:
    return {
        "matcher": {"id": matcher, "options": name},
        "properties": [{"id": key, "value": value} for key, value in properties.items()],
    }
