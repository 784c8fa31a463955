"""A dashboard, and its layout as Grafana's JSON."""

from collections.abc import Iterator, Sequence
from itertools import count

from grafanalib import core
from msgspec import Struct

from gputally.monitoring.dashboards.navigation import TITLES, DashboardLink
from gputally.monitoring.dashboards.normalise import Json, normalised
from gputally.monitoring.dashboards.panels import DATA_SOURCE, Panel
from gputally.monitoring.dashboards.scope import Variable
from gputally.monitoring.links import Uid

_COLUMNS = 24
_NATURAL_ORDER = 3  # In Grafana's numerical sort, gpu-2 comes before gpu-10.


class PanelRow(Struct, frozen=True):
    title: str
    panels: Sequence[Panel]
    collapsed: bool = False  # Its queries then run only when it is opened.


class Dashboard(Struct, frozen=True):
    uid: Uid
    variables: Sequence[Variable]
    links: Sequence[DashboardLink]
    rows: Sequence[PanelRow]  # The first row's title is the question that the dashboard answers.
    since: str = "now-6h"
    refresh: str = "1m"


def render(dashboard: Dashboard) -> Json:
    source = core.Template(
        name="datasource", label="Data source", type="datasource", query="prometheus"
    )
    title = TITLES[dashboard.uid]
    return normalised(
        core.Dashboard(
            uid=dashboard.uid,
            title=title if dashboard.uid == Uid.ITSELF else f"gputally / {title}",
            description=dashboard.rows[0].title,
            tags=["gputally"],
            editable=False,
            graphTooltip=core.GRAPH_TOOLTIP_MODE_SHARED_CROSSHAIR,
            timezone="browser",
            time=core.Time(dashboard.since, "now"),
            refresh=dashboard.refresh,
            templating=core.Templating([source, *map(_template, dashboard.variables)]),
            links=[_link(link) for link in dashboard.links],
            panels=list(_laid_out(dashboard.rows)),
        )
    )


def _link(link: DashboardLink) -> object:
    return core.DashboardLink(
        type="link", icon="dashboard", title=link.title, uri=link.url(), keepTime=True
    )


def _template(variable: Variable) -> object:
    multiple = variable.choice != "one"
    return core.Template(
        name=variable.name,
        label=variable.title,
        dataSource=DATA_SOURCE,
        query=f"label_values({variable.series}, {variable.label})",
        regex="/^[^`]*$/",  # A backtick would end a matcher's raw string.
        multi=multiple,
        includeAll=multiple,
        allValue=variable.all_pattern if variable.choice == "any" else None,
        hide=core.HIDE_VARIABLE if variable.hidden else core.SHOW,
        refresh=core.REFRESH_ON_TIME_RANGE_CHANGE,
        sort=_NATURAL_ORDER,
    )


def _laid_out(rows: Sequence[PanelRow]) -> Iterator[object]:
    ids = count(1)
    top = 0
    for row in rows:
        header = {"id": next(ids), "gridPos": core.GridPos(h=1, w=_COLUMNS, x=0, y=top)}
        x, y, bottom = 0, top + 1, top + 1
        placed = []
        for panel in row.panels:
            if x + panel.width > _COLUMNS:
                x, y = 0, bottom
            position = core.GridPos(h=panel.height, w=panel.width, x=x, y=y)
            placed.append(panel.build(id=next(ids), gridPos=position))
            x, bottom = x + panel.width, max(bottom, y + panel.height)
        inside, below = (placed, []) if row.collapsed else ([], placed)
        yield core.RowPanel(title=row.title, collapsed=row.collapsed, panels=inside, **header)
        yield from below
        top = top + 1 if row.collapsed else bottom
