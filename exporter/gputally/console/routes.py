"""The console's routes. Each answers with a page, or with one of its tables as CSV."""

import threading
import time
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from pathlib import Path

import jinja2
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exception_handlers import http_exception_handler
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from gputally import __version__
from gputally.aggregator.caller_view import view_for
from gputally.aggregator.plan_turns import TooManyPlansError, plan_turns
from gputally.aggregator.plans import MOST_WAIT_SECONDS
from gputally.aggregator.slow_routes import on_own_thread
from gputally.console import bars, links, widgets
from gputally.console.pages import (
    advice,
    charts,
    incidents,
    nodes,
    overview,
    plan,
    pools,
    queues,
    records,
    report,
    statement,
    teams,
    workloads,
)
from gputally.console.tables import Table
from gputally.console.view import ConsolePage, ConsoleView, PageAddress, PageError, not_found
from gputally.model.cluster import QueueId
from gputally.model.viewer import NotAllowedError
from gputally.presentation import ledger

Draw = Callable[[ConsoleView], ConsolePage]

_HERE = Path(__file__).parent
# Each path has the function that draws it, and the entry of the menu that it lies under.
_PAGES: dict[str, tuple[Draw, str]] = {
    "": (overview.overview, "Overview"),
    "pools": (pools.pools, "Pools"),
    "pool": (pools.pool, "Pools"),
    "queues": (queues.queues, "Queues"),
    "queue": (queues.queue, "Queues"),
    "teams": (teams.teams, "Teams"),
    "team": (teams.team, "Teams"),
    "admissions": (records.admissions, "Queues"),
    "workloads": (workloads.workloads, "Workloads"),
    "workload": (workloads.workload, "Workloads"),
    "job": (records.job, "Workloads"),
    "nodes": (nodes.nodes, "Nodes"),
    "node": (nodes.node, "Nodes"),
    "incidents": (incidents.incidents, "Incidents"),
    "offenders": (records.offenders, "Faults"),
    "faults": (records.faults, "Faults"),
    "idle": (workloads.idle, "Idle"),
    "plan": (plan.plan, "Plan"),
    "fixes": (plan.fixes, "Plan"),
    "waits": (records.past_waits, "Queues"),
    "advice": (advice.advice, "Advice"),
    "report": (report.report, "Report"),
    "charts": (charts.charts, "Overview"),
    "statement": (statement.statement, "Report"),
}
# These pages wait for Prometheus. The number is how many of each are drawn at once.
_SLOW_PAGES = {
    "job": 2,
    "waits": 2,
    "admissions": 2,
    "faults": 2,
    "offenders": 2,
    "advice": 2,
    "charts": 4,
    "report": 2,
    "statement": 2,
}
# An entry of the menu leads to the first page that lies under it.
_MENU = {
    title: next(path for path, (_, own) in _PAGES.items() if own == title)
    for _, title in _PAGES.values()
}
# These pages make plans, and so wait for their turn.
_PLANNING_PAGES = ("plan", "fixes")
# Compiling the templates would delay the start, or else each page's first visitor.
_COMPILED_AFTER_SECONDS = 30
_HEADERS = {
    # Bars have their widths in style attributes. No script runs but our own file.
    "Content-Security-Policy": (
        "default-src 'self'; style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(
    widgets=widgets,
    units=widgets.NOTATION,
    bars=bars,
    ledger=ledger,
    links=links,
    version=__version__,
    menu=_MENU,
    QueueId=QueueId,
    incident_subject=incidents.subject,
    incident_verdict=incidents.verdict,
)


def add_console(app: FastAPI, interval: float) -> None:
    def route(path: str) -> Callable[[Request], Response]:
        def answer(request: Request) -> Response:
            parameters = dict(request.query_params)
            export = parameters.pop("csv", None)
            return _respond(_view(request, PageAddress(path, parameters)), export, interval)

        return answer

    def in_turn(path: str) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            query = request.query_params
            # A change that is given twice must not be dropped, as the API takes both.
            parameters = {key: plan.joined(key, query.getlist(key)) for key in query}
            export, address = parameters.pop("csv", None), PageAddress(path, parameters)

            def respond(draw: Draw | None = None) -> Response:
                return _respond(_view(request, address), export, interval, draw)

            try:
                return await plan_turns(request).run(respond, MOST_WAIT_SECONDS)
            except TooManyPlansError:
                return await run_in_threadpool(respond, plan.busy)

        return answer

    async def nothing_there(request: Request, error: Exception) -> Response:
        """A person who mistypes an address gets a page. A program that asks the API gets JSON."""
        assert isinstance(error, HTTPException)
        path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
        if "endpoint" in request.scope or path.startswith("/api/"):
            return await http_exception_handler(request, error)
        address = PageAddress(path.removeprefix("/"), {})
        return await run_in_threadpool(lambda: _respond(_view(request, address), None, interval))

    for path in _PAGES:
        at_once = _SLOW_PAGES.get(path)
        endpoint = on_own_thread(route(path), at_once) if at_once else route(path)
        if path in _PLANNING_PAGES:
            endpoint = in_turn(path)
        app.add_api_route(f"/{path}", endpoint, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_HERE / "static"))
    app.add_exception_handler(HTTPStatus.NOT_FOUND, nothing_there)
    later = threading.Timer(_COMPILED_AFTER_SECONDS, _compile_templates)
    later.daemon = True
    later.start()


def _compile_templates() -> None:
    for name in _templates.list_templates():
        _templates.get_template(name)


def _view(request: Request, address: PageAddress) -> ConsoleView:
    caller = view_for(request)
    return ConsoleView(
        address,
        caller.config,
        caller.latest,
        caller.peers,
        time.time(),
        caller.viewer,
        caller.planner,
    )


def _unknown_page(view: ConsoleView) -> ConsolePage:
    message, advice = f"There is no page /{view.address.page}.", "The menu above lists the pages."
    raise PageError(HTTPStatus.NOT_FOUND, "Not found", message, advice)


def _respond(
    view: ConsoleView, export: str | None, interval: float, instead: Draw | None = None
) -> Response:
    draw, section = _PAGES.get(view.address.page, (_unknown_page, ""))
    fleet = view.latest.fleet if view.latest else None
    simulated = bool(fleet and fleet.simulated) or any(peer.simulated for peer in view.peers)
    try:
        page = (instead or draw)(view)
        simulated = simulated or page.simulated
        if export is not None and page.status == HTTPStatus.OK:
            return _export(page, export, view.address.page or "overview", simulated)
    except (PageError, NotAllowedError) as problem:
        error = problem if isinstance(problem, PageError) else _not_allowed(problem)
        page = ConsolePage("error.html", error.title, {"error": error}, error.status)
    html = _templates.get_template(page.template).render(
        page.context,
        title=page.title,
        section=section,
        root="../" * view.address.page.count("/"),
        address=view.address,
        config=view.config,
        viewer=view.viewer,
        now=view.now,
        age=_age(view),
        refresh_seconds=max(1, interval),
        simulated=simulated,
        measured=bool(fleet and fleet.use_measured),
        has_ledger=bool(fleet and fleet.accounts),
        problems=[source for source in (fleet.sources if fleet else ()) if not source.up],
        unknown_resources=fleet.unknown_resources if fleet else (),
    )
    return HTMLResponse(html, page.status, _HEADERS)


def _not_allowed(error: NotAllowedError) -> PageError:
    advice = "The other pages show your own namespaces, and the totals of pools and queues."
    return PageError(HTTPStatus.FORBIDDEN, "Not allowed", f"{error}.", advice)


def _age(view: ConsoleView) -> float | None:
    """Gives the age of the oldest part of the data. A dump is as old as its newest object."""
    own = view.own
    return max(0.0, view.now - own.now) + (own.view_age_seconds or 0) if own.now else None


def _export(page: ConsolePage, name: str, subject: str, simulated: bool) -> Response:
    tables = {table.name: table for table in page.context.values() if isinstance(table, Table)}
    if name not in tables:
        raise not_found(f"table {name} on this page")
    file = "-".join(filter(None, ["gputally", subject, name, "simulated" if simulated else ""]))
    headers = _HEADERS | {"Content-Disposition": f'attachment; filename="{file}.csv"'}
    return Response(tables[name].csv(), headers=headers, media_type="text/csv")
