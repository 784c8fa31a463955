"""A job's record, time to admission, past faults and repeat offenders."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from http import HTTPStatus
from typing import Any

import msgspec
from markupsafe import Markup
from msgspec import Struct

from gputally.aggregator.history_routes import status_of
from gputally.config.settings import Config
from gputally.console import links, widgets
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, PageError, Tab
from gputally.history.records import questions
from gputally.history.records.faults import PastFault
from gputally.history.records.job_lookup import SeveralRecordsError
from gputally.history.records.job_record import JobRecord, PastWait
from gputally.history.records.questions import Parameters, Question
from gputally.history.records.reader import PeriodRead
from gputally.model.errors import UserError
from gputally.model.viewer import NotAllowedError
from gputally.model.workload_name import WorkloadName
from gputally.presentation import names, records
from gputally.presentation.columns import drawn
from gputally.presentation.filters import Filter

_KEPT_SECONDS = 60  # An answer is kept, so that sorting and paging ask Prometheus nothing.
_PERIOD = ("since", "until", "timezone", "cluster")


def job(view: ConsoleView) -> ConsolePage:
    get = view.address.get
    name = str(WorkloadName(get("namespace"), get("name"), get("kind"))) if get("name") else ""
    asked = {**view.address.parameters, "workload": name or get("workload").strip()}
    context = (
        ask(view, questions.JOB, asked) if asked["workload"] else _unasked(view, questions.JOB)
    )
    found: JobRecord | None = context["answer"]
    if found is None:
        return page_of("job.html", "A job's record", context)
    period = _period(view)

    def link_to_run(since: datetime) -> Markup:
        address = links.job(found, since, **period | {"cluster": found.cluster or None})
        return widgets.link(address, records.minute_of(since))

    specs: dict[str, tuple[Sequence[Any], Sequence[Any]]] = {
        "waits": (drawn(records.WAITS, reason=_wait_reason, queue=_queue_link), found.waits),
        "places": (
            drawn(
                records.PLACEMENTS,
                node=lambda row: widgets.node_link(row.node),
                pool=lambda row: widgets.link(row.pool and links.pool(row.pool), row.pool),
            ),
            found.placements,
        ),
        "faults": (drawn(records.FAULTS_OF_JOB, where=_place_link, verdict=_verdict), found.faults),
        "others": (
            drawn(records.OTHER_RUNS, since=lambda row: link_to_run(row.since)),
            found.other_runs,
        ),
    }
    pinned = {"at": found.since.isoformat()}
    context |= {
        key: Table(TableSpec(columns, empty=""), rows, view.address, key, pinned)
        for key, (columns, rows) in specs.items()
    }
    context |= {
        "read": found.period_read(),
        "charts": _charts_of(view, found),
        "figures": list(records.job_figures(widgets.NOTATION, found)),
    }
    return page_of("job.html", names.workload_name(found), context)


def _charts_of(view: ConsoleView, job: JobRecord) -> str:
    """Gives the address of the charts of its life. Charts are only ever of this cluster."""
    if job.cluster not in ("", view.config.cluster_name):
        return ""
    # A chart's steps end at a round time, which would cut off the job's last minutes.
    margin = max(timedelta(minutes=5), (job.until - job.since) / 50)
    return links.to(
        "charts",
        of="workload",
        namespace=job.namespace,
        kind=job.kind,
        name=job.name,
        since=view.address.get("charts.since") or (job.since - margin).isoformat(),
        until=view.address.get("charts.until") or (job.until + margin).isoformat(),
        timezone=job.timezone,
    )


def admissions(view: ConsoleView) -> ConsolePage:
    context = ask(view, questions.ADMISSIONS, view.address.parameters)
    if found := context["answer"]:
        # One queue is shown by size of work. The list of all has a row for each.
        rows = [row for row in found.rows if view.address.get("queue") or not row.size]
        columns = drawn(records.admission_columns(found), queue=_queue_link)
        spec = TableSpec(columns, empty=records.NO_ADMISSIONS)
        context |= _listing(view, "admissions", spec, rows, found, [records.ABOUT_ADMISSIONS])
    return page_of("records.html", "Time to admission", context)


def past_waits(view: ConsoleView) -> ConsolePage:
    context = ask(view, questions.PAST_WAITS, view.address.parameters)
    return page_of("past_waits.html", "Past waits", context)


def faults(view: ConsoleView) -> ConsolePage:
    context = ask(view, questions.FAULTS, view.address.parameters)
    if found := context["answer"]:
        period = _period(view)

        def job_links(fault: PastFault) -> Markup:
            place = {"timezone": period.get("timezone"), "cluster": fault.cluster or None}
            hits = [
                widgets.link(links.job(hit, hit.at, **place), records.hit_name(hit))
                for hit in fault.jobs
            ]
            return widgets.listed(hits)

        spec = TableSpec(
            drawn(
                records.fault_columns(found), where=_place_link, verdict=_verdict, jobs=job_links
            ),
            empty=records.NO_FAULTS,
            search="Node, reason, job or serial number",
            filters=(Filter("fault", "Fault", lambda row: [row.fault]),),
        )
        in_doubt = any(not hit.certain for fault in found.faults for hit in fault.jobs)
        about = [records.ABOUT_FAULTS] if in_doubt else []
        context |= _listing(view, "faults", spec, found.faults, found, about)
    return page_of("records.html", "Past faults", context | {"tabs": _tabs(view, "")})


def offenders(view: ConsoleView) -> ConsolePage:
    context = ask(view, questions.OFFENDERS, view.address.parameters)
    if found := context["answer"]:
        period = _period(view)
        columns = drawn(
            records.offender_columns(found),
            node=lambda row: widgets.node_link(row.node),
            faults=lambda row: widgets.link(
                links.to("faults", node=row.node, **period), str(row.faults)
            ),
        )
        spec = TableSpec(columns, records.no_offenders(found), search="Node or serial number")
        about = [records.ABOUT_OFFENDERS, records.offenders_left_out(found)]
        context |= _listing(view, "offenders", spec, found.rows, found, about)
    tabs = _tabs(view, context["asked"]["by"].lower())
    return page_of("records.html", "Repeat offenders", context | {"tabs": tabs})


def _tabs(view: ConsoleView, by: str) -> list[Tab]:
    period = _period(view)
    return [
        Tab("Offenders by card", links.to("offenders", **period), by == "card"),
        Tab("Offenders by node", links.to("offenders", by="node", **period), by == "node"),
        Tab("Every fault", links.to("faults", **period), not by),
    ]


def _period(view: ConsoleView) -> dict[str, str | None]:
    return {key: view.address.get(key) or None for key in _PERIOD}


def _listing(
    view: ConsoleView,
    name: str,
    spec: TableSpec,
    rows: Sequence[Any],
    read: PeriodRead,
    about: Sequence[str],
) -> dict[str, Any]:
    pinned = {"since": read.since.isoformat(), "until": read.until.isoformat()}
    return {"table": Table(spec, rows, view.address, name, pinned), "read": read, "about": about}


def _queue_link(row: Any) -> Markup:
    return widgets.queue_links([row.queue])


def _place_link(fault: PastFault) -> Markup:
    return widgets.link(links.node(fault.node), records.place_of(fault))


def _verdict(fault: PastFault) -> Markup:
    return widgets.badge("job_fault" if fault.fault == "application" else fault.verdict)


def _wait_reason(wait: PastWait) -> Markup:
    return widgets.reason(wait.reason, wait.certain) if wait.reason else Markup("not recorded")


def page_of(template: str, title: str, context: dict[str, Any]) -> ConsolePage:
    error, answer = context["error"], context["answer"]
    status = status_of(error) if error else HTTPStatus.OK
    shared = {"records": records, "tabs": (), **context}
    return ConsolePage(template, title, shared, status, simulated=bool(answer and answer.simulated))


def _unasked(view: ConsoleView, question: Question[Any]) -> dict[str, Any]:
    if not view.config.prometheus.url:
        message = "This comes from Prometheus's history, and this aggregator has no address for it."
        advice = "Set `prometheus.url` in its configuration file, and load the recording rules."
        raise PageError(HTTPStatus.OK, "No Prometheus is configured", message, advice)
    asked = question.completed(view.address.parameters)
    return {"asked": asked, "answer": None, "error": None, "choices": ()}


def ask(view: ConsoleView, question: Question[Any], given: Parameters) -> dict[str, Any]:
    """Gives the page's context, with the answer or else the error."""
    asked = question.completed(given)
    context = _unasked(view, question) | {"asked": asked}
    now = view.now // _KEPT_SECONDS * _KEPT_SECONDS
    try:
        return context | {"answer": _kept_answer(_Asking(question, asked, view.config, now))}
    except NotAllowedError:
        raise
    except UserError as error:
        choices = error.choices if isinstance(error, SeveralRecordsError) else ()
        return context | {"error": error, "choices": choices}


class _Asking(Struct, frozen=True):
    """A tenant's configuration holds their namespaces, so each has answers of their own."""

    question: Question[Any]
    asked: Parameters
    config: Config
    now: float

    def __hash__(self) -> int:
        return hash(msgspec.json.encode((self.question.name, self.asked, self.config, self.now)))


@lru_cache(maxsize=8)
def _kept_answer(asking: _Asking) -> Any:
    return asking.question.ask(asking.asked, asking.config, asking.now)
