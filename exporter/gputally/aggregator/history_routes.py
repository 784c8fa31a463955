"""The routes that answer from Prometheus, for callers who cannot reach it themselves."""

import time
from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import FastAPI, HTTPException, Request, Response

from gputally.aggregator.caller_view import view_for
from gputally.aggregator.slow_routes import Answer, on_own_thread
from gputally.history.advice.question import ADVICE
from gputally.history.period import BadRequestError
from gputally.history.records import questions
from gputally.history.records.job_lookup import NoRecordError, SeveralRecordsError
from gputally.history.records.questions import Question
from gputally.model.errors import UserError
from gputally.model.viewer import NotAllowedError

NO_PROMETHEUS = "this aggregator has no history: set prometheus.url in its configuration file"

_ROUTES: dict[str, tuple[Question[Any], str]] = {
    "job/{workload:path}": (questions.JOB, "The record of a workload, named as NAMESPACE/NAME"),
    "admissions": (questions.ADMISSIONS, "Time to admission, by queue and by size of work"),
    "faults": (questions.FAULTS, "Past faults, with the jobs that they hit"),
    "offenders": (questions.OFFENDERS, "Cards or nodes, ranked by their faults"),
    "advice": (ADVICE, "What to change: workloads, quotas and pools"),
}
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
    types = [question.answer_type for question, _ in _ROUTES.values()]
    reference = "#/components/schemas/{name}"
    schemas, components = msgspec.json.schema_components(types, ref_template=reference)
    for (path, (question, summary)), schema in zip(_ROUTES.items(), schemas, strict=True):
        parameters = [
            {"name": name, "in": "query", "schema": {"type": "string", "default": default}}
            if name != "workload"
            else {"name": name, "in": "path", "schema": {"type": "string"}, "required": True}
            for name, default in question.defaults.items()
        ]
        app.add_api_route(
            f"/api/v1/{path}",
            on_own_thread(_answering(question)),
            name=question.name,
            summary=summary,
            openapi_extra={"parameters": parameters},
            responses={
                200: {"content": {"application/json": {"schema": schema}}},
                501: {"description": "The aggregator has no address for Prometheus"},
                502: {"description": "Prometheus could not answer"},
            },
        )
    return components


def _answering(question: Question[Any]) -> Answer:
    def answer(request: Request) -> Response:
        config = view_for(request).config
        if not config.prometheus.url:
            raise HTTPException(HTTPStatus.NOT_IMPLEMENTED, NO_PROMETHEUS)
        given = {**request.query_params, **request.path_params}
        try:
            found = question.ask(given, config, time.time())
        except UserError as error:
            raise HTTPException(status_of(error), str(error)) from None
        return Response(msgspec.json.encode(found), media_type="application/json")

    return answer
