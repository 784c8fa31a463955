"""The list of teams, or of another dimension's values, and one of them."""

from collections.abc import Sequence
from functools import partial
from http import HTTPStatus

from markupsafe import Markup

from gputally.analysis.tenants.visible import VisibleCluster
from gputally.console import cells, links, widgets
from gputally.console.chart_range import chart_range
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, PageError, Tab, not_found
from gputally.model.cluster import WorkloadId
from gputally.model.fleet import UsagePart
from gputally.model.usage import UNATTRIBUTED
from gputally.model.usage_rows import UsageRow, gaps_in, usage_row, usage_rows, value_reader
from gputally.presentation import usage
from gputally.presentation.columns import swapped, text

_FIGURES = swapped(usage.COLUMNS.console, cells.LEDGER)
_SUMMARY = (
    *("allocated_gpus", "busy_gpus", "workloads", "waiting_workloads", "waiting_gpus"),
    *("oldest_wait_seconds", "allocated_cost_per_hour", "idle_cost_per_hour"),
)


def team_link(dimension: str, value: str) -> Markup:
    return widgets.link(links.team(dimension, value), usage.shown_value(dimension, value))


def _pool_link(row: UsageRow) -> Markup:
    name = row.dimensions["pool"]
    return widgets.link(links.pool(name) if name else "", usage.shown(row, "pool"))


def _workload(row: UsageRow) -> WorkloadId:
    return WorkloadId(*(row.dimensions[key] for key in ("namespace", "workload_kind", "workload")))


_POOLS = TableSpec(
    columns=(usage.dimension_column("pool").changed(draw=_pool_link), *_FIGURES),
    empty="It holds no GPU, and waits for none.",
    sort="-allocated_gpus",
)
_WORKLOADS = TableSpec(
    columns=(
        cells.WORKLOAD.of(_workload),
        text("kind", "Kind", lambda row: _workload(row).kind),
        *(column for column in _FIGURES if column.key != "workloads"),
    ),
    empty="No workload holds or waits for a GPU.",
    search="Namespace or name",
    sort="-allocated_gpus",
)


def _dimension(view: ConsoleView, parameter: str) -> str:
    configured = [dimension.name for dimension in view.joined.fleet.dimensions]
    if not configured:
        advice = "Add one under `attribution` in the configuration."
        raise PageError(HTTPStatus.NOT_FOUND, "No teams", "No dimension is configured.", advice)
    name = view.address.get(parameter) or configured[0]
    if name not in configured:
        advice = f"The configuration has these under `attribution`: {', '.join(configured)}."
        raise PageError(HTTPStatus.NOT_FOUND, "Not found", f"There is no dimension {name}.", advice)
    return name


def _parts_with(view: ConsoleView, dimension: str, value: str) -> Sequence[UsagePart]:
    read = value_reader(dimension)
    return [part for part in view.accounts.usage if read(part) == value]


def _how_to_attribute(view: ConsoleView, name: str) -> str:
    sources = (
        f"the {kind} {key}"
        for dimension in view.config.attribution
        if dimension.name == name
        for kind, keys in (("label", dimension.labels), ("annotation", dimension.annotations))
        for key in keys
    )
    return (
        f"To attribute work, give its pods, its workload or its namespace {' or '.join(sources)}."
    )


def _split(visible: VisibleCluster, name: str, currency: str) -> tuple[list[UsageRow], list[str]]:
    """Gives the rows and their gaps. A reloaded configuration can have dropped the dimension."""
    fleet = visible.fleet
    is_configured = any(dimension.name == name for dimension in fleet.dimensions)
    parts = fleet.accounts.usage if fleet.accounts and is_configured else ()
    return usage_rows(parts, [name], currency), gaps_in(parts, [name], fleet)


def teams(view: ConsoleView) -> ConsolePage:
    name = _dimension(view, "by")
    first = usage.dimension_column(name).changed(
        draw=lambda row: team_link(name, row.dimensions[name])
    )
    spec = TableSpec(
        columns=(first, *_FIGURES),
        empty=_WORKLOADS.empty,
        search=usage.title(name),
        sort="-allocated_gpus",
        shown_as={name: partial(usage.shown, name=name)},
    )
    rows, gaps = view.joined.once_per_cycle(_split, name, view.config.currency)
    dimensions = [dimension.name for dimension in view.joined.fleet.dimensions]
    context = {
        "dimension": name,
        "tabs": [Tab(usage.title(d), links.to("teams", by=d), d == name) for d in dimensions],
        "gaps": gaps,
        "table": Table(spec, rows, view.address),
        "unattributed": next((row for row in rows if row.dimensions[name] == UNATTRIBUTED), None),
        "describe": usage.describe_workload,
        "advice": _how_to_attribute(view, name),
    }
    return ConsolePage("teams.html", "Teams", context)


def team(view: ConsoleView) -> ConsolePage:
    name, value = _dimension(view, "dimension"), view.address.get("value")
    parts, currency = _parts_with(view, name, value), view.config.currency
    if not parts:
        whose = f"the {name} {value}" if value else f"no {name}"
        raise not_found(f"work with {whose} that holds or waits for a GPU")
    row = usage_row(parts, {name: value}, currency)
    context = {
        "dimension": name,
        "value": value,
        "history": chart_range(view, {"of": "team", "dimension": name, "value": value}),
        "row": row,
        "figures": [
            (column.title, column.written(widgets.NOTATION, row))
            for column in usage.COLUMNS.pick(*_SUMMARY)
        ],
        "gaps": view.joined.once_per_cycle(_split, name, currency)[1],
        "advice": "" if value else _how_to_attribute(view, name),
        "pools": Table(_POOLS, usage_rows(parts, ["pool"], currency), view.address, "pools"),
        "workloads": Table(_WORKLOADS, usage_rows(parts, ["workload"], currency), view.address),
    }
    return ConsolePage("team.html", usage.shown_value(name, value), context)
