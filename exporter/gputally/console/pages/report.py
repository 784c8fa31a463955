"""Where the GPU-hours went."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import lru_cache
from http import HTTPStatus

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gputally.config.settings import Config
from gputally.console import bars, links, widgets
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, PageError
from gputally.history.building import build_report
from gputally.history.period import BadRequestError, Period, parse_period
from gputally.history.report import Bucket, Figures, Report, ReportRow
from gputally.history.request import KEYS, Request, keys_of, parse_by, parse_filters
from gputally.model.cluster import WorkloadId
from gputally.model.errors import UserError
from gputally.model.fleet import State
from gputally.model.viewer import NotAllowedError
from gputally.presentation.columns import Column, drawn, swapped, text
from gputally.presentation.reports import columns_of, hours_in_state, unattributed_heading
from gputally.presentation.units import Notation

_DEFAULTS = {"since": "7d", "until": "now", "timezone": "UTC", "by": "pool"}
_DEFAULTS |= dict.fromkeys(("across", "where", "also"), "")
KEPT_SECONDS = 120  # A report is kept, so that sorting and paging ask Prometheus nothing.
_MOST_CHARTS = 8


class _ChartBar(Struct, frozen=True):
    bucket: Bucket
    gpus: dict[str, float]  # These are means over the time that has data.

    @property
    def height(self) -> float:
        return sum(self.gpus.values())


class HashableConfig(Struct, frozen=True):
    """A tenant's configuration holds their namespaces, so each has reports of their own."""

    config: Config

    def __hash__(self) -> int:
        return hash(msgspec.json.encode(self.config))


def require_prometheus(view: ConsoleView) -> None:
    if not view.config.prometheus.url:
        message = (
            "Reports come from Prometheus's history, and this aggregator has no address for it."
        )
        advice = "Set `prometheus.url` in its configuration file, and load the recording rules."
        raise PageError(HTTPStatus.OK, "No Prometheus is configured", message, advice)


def conditions_in(asked: Mapping[str, str]) -> tuple[str, ...]:
    """Each box holds one condition, so that a value needs no quoting."""
    return tuple(filter(None, (asked["where"].strip(), asked["also"].strip())))


def failure_status(error: UserError) -> HTTPStatus:
    return HTTPStatus.BAD_REQUEST if isinstance(error, BadRequestError) else HTTPStatus.BAD_GATEWAY


def report(view: ConsoleView) -> ConsolePage:
    require_prometheus(view)
    asked = {key: view.address.get(key) or default for key, default in _DEFAULTS.items()}
    context: dict[str, object] = {
        "asked": asked,
        "dimensions": [*(dimension.name for dimension in view.config.attribution), *KEYS],
        "report": None,
    }
    try:
        now = view.now // KEPT_SECONDS * KEPT_SECONDS
        period = parse_period(asked["since"], asked["until"], asked["timezone"], now)
        by = parse_by(f"{asked['by']},{asked['across']}")
        where = conditions_in(asked)
        found = _cached_report(HashableConfig(view.config), period, by, where, now)
    except NotAllowedError:
        raise
    except UserError as error:
        status = failure_status(error)
        return ConsolePage("report.html", "GPU-hours", context | {"problem": str(error)}, status)
    timelines = {
        (timeline.cluster, timeline.scheduler): timeline.buckets for timeline in found.timelines
    }
    exact_period = {"since": found.since.isoformat(), "until": found.until.isoformat()}
    context |= {
        "report": found,
        "table": Table(_spec(found), found.rows, view.address, pinned=exact_period),
        "charts": [
            (total, _chart_bars(timelines.get((total.cluster, total.scheduler), ())))
            for total in found.totals[:_MOST_CHARTS]
        ],
        "hours_in_state": hours_in_state,
        "use_is_known": _use_is_known,
        "unattributed_heading": unattributed_heading,
    }
    return ConsolePage("report.html", "GPU-hours", context, simulated=found.simulated)


@lru_cache(maxsize=4)
def _cached_report(
    config: HashableConfig, period: Period, by: str, where: tuple[str, ...], kept_from: float
) -> Report:
    """`kept_from` is only there to make a kept report expire."""
    settings = config.config
    return build_report(settings.prometheus, Request(period, by, parse_filters(where)), settings)


def _chart_bars(buckets: Sequence[Bucket]) -> list[_ChartBar]:
    def chart_bar(bucket: Bucket) -> _ChartBar:
        covered = (bucket.until - bucket.since).total_seconds() / 3600 * bucket.coverage
        hours = bucket.gpu_hours if bucket.gpu_hours and covered else {}
        return _ChartBar(bucket, {state: value / covered for state, value in hours.items()})

    return list(map(chart_bar, buckets))


def _use_is_known(figures: Figures) -> bool:
    return not figures.gpu_hours.get(State.UNMEASURED)


def _lower_bounds(figures: Figures) -> list[str]:
    """Gives the keys of the columns that leave some of the row's hours out."""
    complete = {
        **dict.fromkeys(("active_gpu_hours", "idle_gpu_hours"), _use_is_known(figures)),
        **dict.fromkeys(("busy_gpu_hours", "energy_kwh"), figures.all_measured),
        "cost": figures.all_priced or figures.cost is None,
        "capacity_cost": figures.capacity_priced or figures.capacity_cost is None,
    }
    return [key for key, is_complete in complete.items() if not is_complete]


def _with_lower_bound(column: Column) -> Column:
    """Unmeasured hours were active or idle, so each of those may be more than it reads."""

    def write(notation: Notation, row: Figures) -> str:
        return notation.period_total(column.read(row), _use_is_known(row))

    return replace(column, write=write)


def _record_link(report: Report, row: ReportRow) -> str:
    """The record looks further back than the report, since the job may have begun before it."""
    namespace, kind, name = (row.labels[key] for key in ("namespace", "workload_kind", "workload"))
    since = f"{max(report.since.date() - timedelta(days=30), date(1970, 1, 2))}"
    address = links.job(WorkloadId(namespace, kind, name), since=since, cluster=row.cluster or None)
    return widgets.link(address, name)


def _spec(report: Report) -> TableSpec:
    every = columns_of(report)
    columns = swapped(
        drawn(every.console, ledger=lambda row: bars.state_bar(row.gpu_hours)),
        *map(_with_lower_bound, every.pick("active_gpu_hours", "idle_gpu_hours")),
        replace(every["capacity_cost"], title=f"Full cost {report.currency}".strip()),
    )
    if "workload" in keys_of(report.by):
        columns = drawn(columns, workload=lambda row: _record_link(report, row))
    # An exported file must say by itself what it covers.
    about = [column.changed(hidden=True) for column in every.pick("currency", "complete")]
    about.append(text("lower_bounds", "Lower bounds", _lower_bounds, hidden=True))
    return TableSpec(
        columns=[*columns, *about],
        empty="Nothing held a GPU in the time that has data. Try a longer period.",
        search="Name",
    )
