"""Typed constructors for the four kinds of panel. None of them can hide missing data."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from string import ascii_uppercase
from typing import Any

from grafanalib import core
from msgspec import Struct

from gputally.monitoring.dashboards.navigation import DashboardLink
from gputally.monitoring.dashboards.normalise import Json
from gputally.monitoring.dashboards.styles import NUMBER, PLAIN, TIMESTAMP, ValueNames

DATA_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
NO_DATA = "no data"
_STAT_OPTIONS = {"reduceCalc": "last", "graphMode": "none"}
_LINE_LABELS, _ROW_FIELDS = "__field.labels", "__data.fields"


class Panel(Struct, frozen=True):
    width: int  # Grafana's grid is 24 columns wide.
    height: int
    build: Callable[..., object]  # It takes `id` and `gridPos`, and returns grafanalib's panel.


class Line(Struct, frozen=True):
    expr: str
    legend: str
    colour: str = ""  # This suits only a query that gives a single line.
    reference: bool = False  # A reference line, such as a limit, is dashed and never stacked.


class TableColumn(Struct, frozen=True):
    title: str  # With no title, the query only adds its labels to the table.
    expr: str
    unit: str = NUMBER
    value_names: ValueNames = {}
    colour: str = ""


def stat(
    title: str,
    description: str,
    expr: str,
    unit: str = NUMBER,
    *,
    colour: str = PLAIN,
    alarm: str = "",
    value_names: ValueNames | None = None,
    links: Sequence[DashboardLink] = (),
    width: int = 4,
) -> Panel:
    """Shows the value at the end of the range. Any value above 0 takes the colour `alarm`."""
    steps = [{"color": colour}, *([{"color": alarm, "value": 1e-6}] if alarm else [])]
    defaults = {"thresholds": {"steps": steps}, "color": {"mode": "thresholds"}}
    extra = _fields(defaults, unit, value_names, links)
    targets = _targets([(expr, title)], instant=True)
    return _panel(
        core.Stat, title, description, targets, extra, width=width, height=4, **_STAT_OPTIONS
    )


def name_stat(
    title: str, description: str, expr: str, label: str, colours: Mapping[Any, str], width: int = 4
) -> Panel:
    """Shows a label's value in place of the number."""
    overrides = [_override(name, color=_fixed(colour)) for name, colour in colours.items()]
    extra = _fields({"color": _fixed(PLAIN)}, NUMBER, overrides=overrides)
    targets = _targets([(expr, f"{{{{{label}}}}}")], instant=True)
    return _panel(
        core.Stat,
        title,
        description,
        targets,
        extra,
        width=width,
        height=4,
        textMode="name",
        **_STAT_OPTIONS,
    )


def graph(
    title: str,
    description: str,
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
        description,
        _targets([(line.expr, line.legend) for line in lines], instant=False),
        _fields({}, unit, links=links, overrides=overrides),
        width=width,
        height=8,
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
    title: str, description: str, lines: Sequence[Line], value_names: ValueNames, *, width: int = 12
) -> Panel:
    targets = _targets([(line.expr, line.legend) for line in lines], instant=False)
    extra = _fields({"color": _fixed(PLAIN)}, NUMBER, value_names)
    return _panel(core.StateTimeline, title, description, targets, extra, width=width, height=8)


def table(
    title: str,
    description: str,
    labels: Sequence[str],
    columns: Sequence[TableColumn],
    *,
    links: Mapping[str, DashboardLink] | None = None,
    sort: str = "",
    ascending: bool = False,
    width: int = 24,
) -> Panel:
    """Shows a row for each set of `labels` at the end of the range. Unknown cells stay empty."""
    exprs = [
        f"({column.expr}) * 1000" if column.unit == TIMESTAMP else column.expr for column in columns
    ]
    targets = _targets([(expr, "") for expr in exprs], instant=True, form="table")
    names = [f"Value #{target.refId}" for target in targets] if len(targets) > 1 else ["Value"]
    values = {name: column for name, column in zip(names, columns, strict=True) if column.title}
    shown = [*labels, *values]
    overrides = [_override(name, **_column_properties(column)) for name, column in values.items()]
    overrides += [
        _override(label, links=[link.data_link(_ROW_FIELDS)])
        for label, link in (links or {}).items()
    ]
    # Labels are text: with a numeric unit, Grafana would round a name such as 1.10.
    extra = _fields({"noValue": "-"}, "string", overrides=overrides)
    extra["options"] = {"sortBy": [{"displayName": sort, "desc": not ascending}] if sort else []}
    steps = {
        "merge": {},
        "filterFieldsByName": {"include": {"names": shown}},
        "organize": {"indexByName": {name: index for index, name in enumerate(shown)}},
    }
    extra["transformations"] = [{"id": name, "options": options} for name, options in steps.items()]
    return _panel(
        core.Table, title, description, targets, extra, width=width, height=8, filterable=True
    )


def _column_properties(column: TableColumn) -> Json:
    properties: Json = {"displayName": column.title, "unit": column.unit}
    if column.value_names or column.colour:
        properties["custom.cellOptions"] = {"type": "color-text"}
        properties["color"] = _fixed(column.colour or PLAIN)
    return properties | ({"mappings": _mappings(column.value_names)} if column.value_names else {})


def _panel(
    kind: Any,
    title: str,
    description: str,
    targets: list[Any],
    extra: Json,
    *,
    width: int,
    height: int,
    **options: object,
) -> Panel:
    common = {
        "title": title,
        "description": description,
        "dataSource": DATA_SOURCE,
        "targets": targets,
    }
    build = partial(kind, maxDataPoints=None, extraJson=extra, **common, **options)
    return Panel(width, height, build)


def _targets(
    queries: Sequence[tuple[str, str]], *, instant: bool, form: str = "time_series"
) -> list[Any]:
    return [
        core.Target(
            expr=expr,
            legendFormat=legend,
            refId=ascii_uppercase[index],
            instant=instant,
            format=form,
            datasource=DATA_SOURCE,
        )
        for index, (expr, legend) in enumerate(queries)
    ]


def _fields(
    defaults: Json,
    unit: str,
    value_names: ValueNames | None = None,
    links: Sequence[DashboardLink] = (),
    overrides: Sequence[Json] = (),
) -> Json:
    common = {
        "unit": unit,
        "noValue": NO_DATA,
        "mappings": _mappings(value_names) if value_names else [],
        "links": [link.data_link(_LINE_LABELS) for link in links],
    }
    return {"fieldConfig": {"defaults": common | defaults, "overrides": list(overrides)}}


def _mappings(value_names: ValueNames) -> list[Json]:
    options = {
        str(value): {"text": text, "color": colour} for value, (text, colour) in value_names.items()
    }
    return [{"type": "value", "options": options}]


def _fixed(colour: str) -> Json:
    return {"mode": "fixed", "fixedColor": colour}


def _override(name: str, matcher: str = "byName", /, **properties: object) -> Json:
    return {
        "matcher": {"id": matcher, "options": name},
        "properties": [{"id": key, "value": value} for key, value in properties.items()],
    }
