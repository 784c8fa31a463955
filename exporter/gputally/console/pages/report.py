"""Where the GPU-hours went. This page alone asks another server."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from http import HTTPStatus

import msgspec
from msgspec import Struct

from gputally.config.settings import Config
from gputally.console import bars
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, PageError
from gputally.history.building import build_report
from gputally.history.period import BadRequestError, parse_period
from gputally.history.report import Bucket, Report
from gputally.history.request import Grouping, Request
from gputally.model.errors import UserError
from gputally.model.viewer import NotAllowedError
from gputally.presentation.columns import drawn
from gputally.presentation.reports import columns_of, hours_in_state

_DEFAULTS = {"since": "7d", "until": "now", "timezone": "UTC", "by": "pool"}
_KEPT_SECONDS = 120  # A report is kept, so that sorting and paging ask Prometheus nothing.
_MOST_CHARTS = 8
MOST_AT_ONCE = 2
_report_slots = threading.Semaphore(MOST_AT_ONCE)


class _ChartBar(Struct, frozen=True):
    bucket: Bucket
    gpus: dict[str, float]  # These are means over the time that has data.

    @property
    def height(self) -> float:
        return sum(self.gpus.values())


class _HashableConfig(Struct, frozen=True):
    """A tenant's configuration holds their namespaces, so each has reports of their own."""

    config: Config

    def __hash__(self) -> int:
        return hash(msgspec.json.encode(self.config))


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
        config = _HashableConfig(view.config)
        found = _cached_report(config, **asked, now=view.now // _KEPT_SECONDS * _KEPT_SECONDS)
    except NotAllowedError:
        raise
    except UserError as error:
        status = (
            HTTPStatus.BAD_REQUEST if isinstance(error, BadRequestError) else HTTPStatus.BAD_GATEWAY
        )
        return ConsolePage("report.html", "GPU-hours", context | {"problem": str(error)}, status)
    timelines = {
        (timeline.cluster, timeline.scheduler): timeline.buckets for timeline in found.timelines
    }
    context |= {
        "report": found,
        "table": Table(_spec(found), found.rows, view.address),
        "charts": [
            (total, _chart_bars(timelines.get((total.cluster, total.scheduler), ())))
            for total in found.totals[:_MOST_CHARTS]
        ],
        "hours_in_state": hours_in_state,
    }
    return ConsolePage("report.html", "GPU-hours", context, simulated=found.simulated)


@lru_cache(maxsize=4)
def _cached_report(
    config: _HashableConfig, since: str, until: str, timezone: str, by: str, now: float
) -> Report:
    if by not in set(Grouping):
        raise BadRequestError(f"a report is by {', '.join(Grouping)}, not by {by!r}")
    request = Request(parse_period(since, until, timezone, now), Grouping(by))
    settings = config.config
    if not _report_slots.acquire(blocking=False):
        raise UserError("two other reports are being made: try again in a moment")
    try:
        return build_report(settings.prometheus, request, settings)
    finally:
        _report_slots.release()


def _chart_bars(buckets: Sequence[Bucket]) -> list[_ChartBar]:
    def chart_bar(bucket: Bucket) -> _ChartBar:
        covered = (bucket.until - bucket.since).total_seconds() / 3600 * bucket.coverage
        hours = bucket.gpu_hours if bucket.gpu_hours and covered else {}
        return _ChartBar(bucket, {state: value / covered for state, value in hours.items()})

    return list(map(chart_bar, buckets))


def _spec(report: Report) -> TableSpec:
    return TableSpec(
        columns=drawn(columns_of(report).console, ledger=lambda row: bars.state_bar(row.gpu_hours)),
        empty="Nothing held a GPU in the time that has data. Try a longer period.",
        search="Name",
    )
