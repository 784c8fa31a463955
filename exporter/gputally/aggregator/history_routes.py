"""The routes that answer from Prometheus, for callers who cannot reach it themselves."""

import time
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from itertools import starmap
from typing import Any

import msgspec
from fastapi import FastAPI, HTTPException, Request, Response
from msgspec import Struct
from msgspec.structs import asdict

from gputally.aggregator.caller_view import view_for
from gputally.aggregator.slow_routes import Answer, on_own_thread
from gputally.config.settings import Config
from gputally.history.advice.question import ADVICE
from gputally.history.period import BadRequestError
from gputally.history.records import questions
from gputally.history.records.job_lookup import NoRecordError, SeveralRecordsError
from gputally.history.records.questions import Question
from gputally.history.report import Report
from gputally.history.report_questions import ReportQuestion, StatementQuestion
from gputally.history.statement import Statement
from gputally.model.errors import UserError
from gputally.model.viewer import NotAllowedError

NO_PROMETHEUS = "this aggregator has no history: set prometheus.url in its configuration file"


class _Route(Struct, frozen=True):
    path: str
    summary: str
    answer_type: type
    defaults: Mapping[str, Sequence[str]]  # A parameter whose default is a list can be repeated.
    ask: Callable[[dict[str, Any], Config, float], Any]


def _record(path: str, summary: str, question: Question[Any]) -> _Route:
    return _Route(path, summary, question.answer_type, question.defaults, question.ask)


def _sums(
    path: str, summary: str, answer_type: type, question: type[ReportQuestion | StatementQuestion]
) -> _Route:
    def ask(given: dict[str, Any], config: Config, now: float) -> Report | Statement:
        return question(**given).ask(config, now)

    return _Route(path, summary, answer_type, asdict(question()), ask)


_ROUTES = (
    _sums("report", "GPU-hours, energy and cost for a period", Report, ReportQuestion),
    _sums("statement", "What each team owes for a month", Statement, StatementQuestion),
    _record("job/{workload:path}", "A workload's record, by NAMESPACE/NAME", questions.JOB),
    _record("admissions", "Time to admission, by queue and by size of work", questions.ADMISSIONS),
    _record("waits", "How long work of one size waited in a queue", questions.PAST_WAITS),
    _record("faults", "Past faults, with the jobs that they hit", questions.FAULTS),
    _record("offenders", "Cards or nodes, ranked by their faults", questions.OFFENDERS),
    _record("advice", "What to change: workloads, quotas and pools", ADVICE),
)
_STATUSES = {
    BadRequestError: HTTPStatus.BAD_REQUEST,
    NotAllowedError: HTTPStatus.FORBIDDEN,
    NoRecordError: HTTPStatus.NOT_FOUND,
    SeveralRecordsError: HTTPStatus.CONFLICT,
}


def status_of(error: UserError) -> HTTPStatus:
    """Any other error lies with Prometheus, or with the way to it."""
    found = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return next(found, HTTPStatus.BAD_GATEWAY)


def add_history_routes(app: FastAPI) -> dict[str, Any]:
    """Returns the schemas that the routes refer to."""
    types = [route.answer_type for route in _ROUTES]
    reference = "#/components/schemas/{name}"
    schemas, components = msgspec.json.schema_components(types, ref_template=reference)
    for route, schema in zip(_ROUTES, schemas, strict=True):
        app.add_api_route(
            f"/api/v1/{route.path}",
            on_own_thread(_answering(route)),
            name=route.path.partition("/")[0],
            summary=route.summary,
            openapi_extra={"parameters": list(starmap(_parameter, route.defaults.items()))},
            responses={
                200: {"content": {"application/json": {"schema": schema}}},
                501: {"description": "The aggregator has no address for Prometheus"},
                502: {"description": "Prometheus could not answer"},
            },
        )
    return components


def _parameter(name: str, default: Sequence[str]) -> dict[str, Any]:
    if name == "workload":
        return {"name": name, "in": "path", "schema": {"type": "string"}, "required": True}
    if isinstance(default, str):
        return {"name": name, "in": "query", "schema": {"type": "string", "default": default}}
    return {"name": name, "in": "query", "schema": {"type": "array", "items": {"type": "string"}}}


def _answering(route: _Route) -> Answer:
    def answer(request: Request) -> Response:
        config = view_for(request).config
        if not config.prometheus.url:
            raise HTTPException(HTTPStatus.NOT_IMPLEMENTED, NO_PROMETHEUS)
        query = request.query_params
        given = {
            name: query[name] if isinstance(default, str) else query.getlist(name)
            for name, default in route.defaults.items()
            if (query.get(name) if isinstance(default, str) else name in query)
        }
        try:
            found = route.ask(given | request.path_params, config, time.time())
        except UserError as error:
            raise HTTPException(status_of(error), str(error)) from None
        return Response(msgspec.json.encode(found), media_type="application/json")

    return answer
