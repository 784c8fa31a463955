"""The charts of a subject over a range. Other pages fetch this one once they have loaded."""

from collections.abc import Sequence
from datetime import UTC, datetime
from http import HTTPStatus

import msgspec
from markupsafe import Markup
from msgspec import Struct

from gputally.console import links, queue_trees, widgets
from gputally.console.chart_range import DEFAULTS
from gputally.console.view import ConsolePage, ConsoleView, PageError
from gputally.console.widgets import NOTATION
from gputally.history.charts import subjects
from gputally.history.charts.chart import Chart, ChartSet, ChartUnit, Line, Mark, mean_of
from gputally.history.charts.steps import is_ever_known
from gputally.history.period import BadRequestError, Period, parse_period
from gputally.history.time_ranges import SECOND, TimeRange
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.errors import UserError
from gputally.model.viewer import NotAllowedError
from gputally.presentation.ledger import STATES

_MOST_MARKS = 200
_PALETTE = (
    "#2f7ed8", "#e07b00", "#16a085", "#c2459c", "#8a6fdf", "#a08a00", "#d5381e", "#6b7f8e",
)  # fmt: skip
_COLOURS = {"busy": "#009e73", "guarantee": "#8a6fdf", "limit": "#d5381e", "all cards": "#6b7f8e"}
_UNITS = {
    ChartUnit.GPUS: NOTATION.number,
    ChartUnit.RATIO: NOTATION.percent,
    ChartUnit.BYTES: NOTATION.size,
    ChartUnit.WATTS: NOTATION.watts,
    ChartUnit.CELSIUS: NOTATION.celsius,
}


class _DrawnLine(Struct, frozen=True):
    name: str
    state: str  # A state of the ledger has its own colour and pattern.
    colour: str
    dashed: bool
    mean: str
    values: Sequence[float | None]


class _DrawnChart(Struct, frozen=True):
    chart: Chart
    lines: Sequence[_DrawnLine]
    data: str  # This is the JSON that static/charts.js reads.


def charts(view: ConsoleView) -> ConsolePage:
    if not view.config.prometheus.url:
        message = "Charts come from Prometheus, and this aggregator has no address for it."
        advice = "Set `prometheus.url` in its configuration file."
        raise PageError(HTTPStatus.OK, "No Prometheus is configured", message, advice)
    since, until, zone = (view.address.get(key) or default for key, default in DEFAULTS.items())
    try:
        period = parse_period(since, until, zone, view.now)
        found = subjects.read_charts(view.config, _subject(view), period.time_range)
    except NotAllowedError:
        raise
    except BadRequestError as error:
        raise PageError(HTTPStatus.BAD_REQUEST, "No charts", f"{error}.", "") from None
    except UserError as error:
        advice = "The rest of the page does not need Prometheus."
        raise PageError(HTTPStatus.BAD_GATEWAY, "No charts", f"{error}.", advice) from None
    shown = [
        chart for chart in found.charts if any(is_ever_known(line.values) for line in chart.lines)
    ]
    marks = found.marks[:_MOST_MARKS]
    context = {
        "found": found,
        "period": period,
        "charts": [_drawn(chart, found, marks, period) for chart in shown],
        "empty": [chart.title for chart in found.charts if chart not in shown],
        "gaps": sorted(found.charts[0].gaps, key=lambda gap: -gap.length),
        "marks": marks,
        "place": _place,
        "when": lambda during: _when(during, period),
    }
    return ConsolePage("charts.html", "Charts", context, simulated=found.simulated)


def _subject(view: ConsoleView) -> subjects.Subject:
    """It need not exist any more, since its history does."""
    get, name = view.address.get, view.address.get("name")
    match get("of") or "fleet":
        case "fleet":
            return subjects.whole_fleet()
        case "pool":
            own = (pool.queues for pool in view.own.pools if pool.name == name)
            return subjects.pool(name, next(own, ()))
        case "queue":
            queues, wanted = view.own.queues, QueueId(get("scheduler"), name)
            tops = (row for row in queues if QueueId(row.scheduler, row.name) == wanted)
            return subjects.queue(
                wanted, [row.name for top in tops for row in queue_trees.family(top, queues)]
            )
        case "team":
            return subjects.team(get("dimension"), get("value"))
        case "node":
            return subjects.node(name)
        case "workload":
            return subjects.workload(WorkloadId(get("namespace"), get("kind"), name))
    raise BadRequestError("charts are of the fleet, or of a pool, queue, team, node or workload")


def _drawn(chart: Chart, found: ChartSet, marks: Sequence[Mark], period: Period) -> _DrawnChart:
    steps = found.steps
    parts = map(steps.step, range(steps.count))
    weights = [part.length - sum(map(part.overlap, chart.gaps)) for part in parts]
    is_ledger = chart.key == "ledger"

    def drawn_line(place: int, line: Line) -> _DrawnLine:
        state = line.name if is_ledger and line.name in STATES else ""
        colour = _COLOURS.get(line.name) if chart.key == "allocation" else None
        if chart.key == "allocation" and line.name == "allocated":
            place = 0
        return _DrawnLine(
            name=str(widgets.words(line.name)) if chart.key == "waiting" else line.name,
            state=state,
            colour=colour or _PALETTE[place % len(_PALETTE)],
            dashed=line.is_bound or (not chart.stacked and place // len(_PALETTE) % 2 == 1),
            mean=_UNITS[chart.unit](mean_of(line, weights)),
            values=[None if value is None else float(f"{value:.5g}") for value in line.values],
        )

    lines = [drawn_line(*pair) for pair in enumerate(chart.lines) if is_ever_known(pair[1].values)]
    if is_ledger:
        lines.sort(key=lambda line: STATES.index(line.state) if line.state else len(STATES))
    data = {
        "start": steps.start / SECOND,
        "step": steps.size / SECOND,
        "range": _seconds(steps.whole),
        "zone": str(period.zone),
        "unit": chart.unit,
        "stacked": chart.stacked,
        "lines": [
            {key: getattr(line, key) for key in ("state", "colour", "dashed", "values")}
            for line in lines
        ],
        "gaps": list(map(_seconds, chart.gaps)),
        "marks": [
            (*_seconds(mark.during), mark.kind, f"{_place(mark).striptags()}: {mark.reason}")
            for mark in marks
        ],
    }
    return _DrawnChart(chart, lines, msgspec.json.encode(data).decode())


def _seconds(during: TimeRange) -> tuple[float, float]:
    return during.start / SECOND, during.end / SECOND


def _place(mark: Mark) -> Markup:
    match mark.labels:
        case {"scheduler": scheduler, "queue": name}:
            return widgets.queue_links([QueueId(scheduler, name)])
        case {"namespace": namespace, "workload_kind": kind, "workload": name}:
            # It may have ended since, and then has only a record.
            at = datetime.fromtimestamp(mark.during.end / SECOND, UTC)
            address = links.job(WorkloadId(namespace, kind, name), at)
            return widgets.link(address, f"{namespace}/{name}")
    node, gpu, device, port = (mark.labels[key] for key in ("node", "gpu", "device", "port"))
    part = f" card {gpu}" if gpu else f" {device} port {port}" if device else ""
    return widgets.link(links.node(node), f"{node}{part}")


def _when(during: TimeRange, period: Period) -> str:
    start, end = period.local_time(during.start), period.local_time(during.end)
    day = "" if start.date() == end.date() else f"{end:%Y-%m-%d} "
    return f"{start:%Y-%m-%d %H:%M} to {day}{end:%H:%M}"
