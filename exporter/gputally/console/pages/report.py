"""Where the GPU-hours went. This page alone asks another server."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from http import HTTPStatus

import msgspec
from markupsafe import Markup
from msgspec import Struct

from gputally.config.settings import Config
from gputally.console import widgets
from gputally.console.tables import Column, Table, TableSpec, amount, text
from gputally.console.view import ConsolePage, ConsoleView, PageError
from gputally.history.building import build_report
from gputally.history.figures import states_of
from gputally.history.period import BadRequestError, parse_period
from gputally.history.report import Bucket, Figures, Report, ReportRow
from gputally.history.request import KEYS, Grouping, Request
from gputally.model.errors import UserError
from gputally.model.fleet import State, shown_amount

_DEFAULTS = {"since": "7d", "until": "now", "timezone": "UTC", "by": "pool"}
_KEPT_SECONDS = 120  # so that sorting and paging ask Prometheus nothing
_MOST_CHARTS = 8
_at_once = threading.Semaphore(2)


class _Column(Struct, frozen=True):
    bucket: Bucket
    gpus: dict[str, float]  # the mean over the time that has data

    @property
    def height(self) -> float:
        return sum(self.gpus.values())


def report(view: ConsoleView) -> ConsolePage:
    if not view.config.prometheus.url:
        message = (
            "Reports come from Prometheus's history, and this aggregator has no address for it."
        )
        advice = "Set `prometheus.url` in its configuration file, and load the recording rules."
        raise PageError(HTTPStatus.OK, "No Prometheus is configured", message, advice)
    asked = {key: view.address.get(key) or default for key, default in _DEFAULTS.items()}
    context: dict[str, object] = {"asked": asked, "groupings": list(Grouping), "report": None}
    try:
        config = msgspec.json.encode(view.config)
        found = _built(config, **asked, now=view.now // _KEPT_SECONDS * _KEPT_SECONDS)
    except UserError as error:
        status = (
            HTTPStatus.BAD_REQUEST if isinstance(error, BadRequestError) else HTTPStatus.BAD_GATEWAY
        )
        return ConsolePage("report.html", "GPU-hours", context | {"problem": str(error)}, status)
    timelines = {(e.cluster, e.scheduler): e.buckets for e in found.timelines}
    context |= {
        "report": found,
        "table": Table(_spec(found), found.rows, view.address),
        "charts": [
            (total, _columns(timelines.get((total.cluster, total.scheduler), ())))
            for total in found.totals[:_MOST_CHARTS]
        ],
        "hours": _hours,
        "state_hours": _state_hours,
    }
    return ConsolePage("report.html", "GPU-hours", context, simulated=found.simulated)


@lru_cache(maxsize=4)
def _built(config: bytes, since: str, until: str, timezone: str, by: str, now: float) -> Report:
    if by not in set(Grouping):
        raise BadRequestError(f"a report is by {', '.join(Grouping)}, not by {by!r}")
    request = Request(parse_period(since, until, timezone, now), Grouping(by))
    settings = msgspec.json.decode(config, type=Config)
    if not _at_once.acquire(blocking=False):
        raise UserError("two other reports are being made: try again in a moment")
    try:
        return build_report(settings.prometheus, request, settings)
    finally:
        _at_once.release()


def _columns(buckets: Sequence[Bucket]) -> list[_Column]:
    def column(each: Bucket) -> _Column:
        covered = (each.until - each.since).total_seconds() / 3600 * each.coverage
        hours = each.gpu_hours if each.gpu_hours and covered else {}
        return _Column(each, {state: value / covered for state, value in hours.items()})

    return list(map(column, buckets))


def _hours(value: float | None, whole: bool = True, places: int = 1) -> Markup | str:
    if value is None:
        return widgets.UNKNOWN
    shown = f"{value:,.{places}f}" if value >= 0.05 or not value else f"{value:.2g}"
    return "≥\xa0" * (not whole) + shown


def _state_hours(figures: Figures, state: str) -> float | None:
    return shown_amount(figures.gpu_hours, figures.measured_gpu_hours, state)


def _spec(report: Report) -> TableSpec:
    def label(key: str) -> Column:
        return text(key, key.replace("workload_", "").capitalize(), lambda row: row.labels[key])

    def state(name: str) -> Column:
        hidden = name not in (State.ACTIVE, State.IDLE, State.UNMEASURED)
        key, title = f"{name}_gpu_hours", name.capitalize()
        return amount(key, title, lambda row: _state_hours(row, name), _hours, hidden=hidden)

    def bound(key: str, title: str, whole: Callable[[ReportRow], bool], places: int = 1) -> Column:
        return amount(key, title, show=lambda row: _hours(getattr(row, key), whole(row), places))

    cost = f"Cost {report.currency}".strip()
    first = sorted(KEYS[report.by], key=lambda key: key != report.by)
    full_cost = [bound("capacity_cost", "Full cost", lambda row: row.capacity_priced, 2)]
    return TableSpec(
        columns=(
            *map(label, first),
            text("cluster", "Cluster", hidden=len(report.coverage) == 1),
            text(
                "ledger",
                "Ledger",
                lambda row: widgets.described(row.gpu_hours),
                lambda row: widgets.bar(row.gpu_hours),
            ),
            amount("allocated_gpu_hours", "Allocated", form=_hours),
            *map(state, states_of(report.by)),
            bound("busy_gpu_hours", "Busy", lambda row: row.all_measured),
            amount("measured_gpu_hours", "Measured", form=_hours, hidden=True),
            bound("energy_kwh", "kWh", lambda row: row.all_measured),
            bound("cost", cost, lambda row: row.all_priced, 2),
            amount("priced_gpu_hours", "Priced", form=_hours, hidden=True),
            *full_cost * (report.by is Grouping.POOL),
            # An exported file must say by itself what it covers.
            amount("coverage", "Coverage", lambda row: report.coverage[row.cluster], hidden=True),
            text("since", "Since", lambda _: report.since.isoformat(), hidden=True),
            text("until", "Until", lambda _: report.until.isoformat(), hidden=True),
        ),
        empty="Nothing held a GPU in the time that has data. Try a longer period.",
        search="Name",
    )
