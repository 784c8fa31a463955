"""The routes of `gputally plan` and `gputally why`."""

from http import HTTPStatus
from typing import Annotated, Any

import msgspec
from fastapi import HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from msgspec.structs import asdict, replace

from gputally.aggregator.caller_view import view_for
from gputally.aggregator.plan_turns import TooManyPlansError, plan_turns
from gputally.analysis.waiting.lookup import AmbiguousNameError, NoSuchWorkloadError
from gputally.model.errors import UserError
from gputally.model.explanation import Explanation
from gputally.model.fleet import Page, page_of
from gputally.model.plan import Changes, Plan
from gputally.model.viewer import NotAllowedError
from gputally.model.workload_name import WorkloadName
from gputally.planning.planner import PlanTooSlowError
from gputally.planning.prospects.finding import has_prospects

# Together they stay under the 15 s for which a terminal command waits.
MOST_SECONDS, MOST_WAIT_SECONDS = 6, 8
_MOST_SECONDS_FOR_WHY = 4
_STATUS_OF_ERROR = {
    NoSuchWorkloadError: HTTPStatus.NOT_FOUND,
    AmbiguousNameError: HTTPStatus.CONFLICT,
    PlanTooSlowError: HTTPStatus.UNPROCESSABLE_ENTITY,
    NotAllowedError: HTTPStatus.FORBIDDEN,
}

Texts = Annotated[tuple[str, ...], Query()]
Fixes = Annotated[bool, Query(description="Also try plans, for `fixes` and `latest_start`")]


def status_of(error: UserError) -> HTTPStatus:
    return _STATUS_OF_ERROR.get(type(error), HTTPStatus.BAD_REQUEST)


def _reply(page: Page[Any]) -> Response:
    return Response(msgspec.json.encode(page), media_type="application/json")


async def plan(
    request: Request,
    remove: Texts = (),
    drain: Texts = (),
    uncordon: Texts = (),
    add_node: Texts = (),
    quota: Texts = (),
    submit: Texts = (),
) -> Response:
    """What would start after these changes, each written as for its flag. `items` has one entry.

    `submit` is the text of manifests. Nothing in the cluster is changed.
    """
    changes = Changes(
        remove=remove, drain=drain, uncordon=uncordon, add_node=add_node, quota=quota, submit=submit
    )
    view_for(request)
    if unknown := sorted(request.query_params.keys() - set(Changes.__struct_fields__)):
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"a plan has no parameter {unknown[0]}")

    def planned() -> Page[Plan]:
        view = view_for(request)
        return page_of(view.ready().fleet, (view.planner().plan(changes, MOST_SECONDS),))

    try:
        return _reply(await plan_turns(request).run(planned, MOST_WAIT_SECONDS))
    except TooManyPlansError as busy:
        raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, str(busy), {"Retry-After": "2"}) from None
    except UserError as error:
        raise HTTPException(status_of(error), str(error)) from None


async def why(request: Request, namespace: str, name: str, fixes: Fixes = False) -> Response:
    """Why a job, workload, pod group or pod waits. `items` has one entry."""
    return await _explain(request, WorkloadName(namespace, name), fixes)


async def why_of_kind(
    request: Request, namespace: str, kind: str, name: str, fixes: Fixes = False
) -> Response:
    """The same, for a name that workloads of two kinds have."""
    return await _explain(request, WorkloadName(namespace, name, kind), fixes)


async def why_anywhere(request: Request, name: str, fixes: Fixes = False) -> Response:
    """The same, in the one namespace that has this name. With several, the status is 409."""
    return await _explain(request, WorkloadName("", name), fixes)


async def _explain(request: Request, name: WorkloadName, with_fixes: bool) -> Response:
    def explained(plans: bool) -> Page[Explanation]:
        view = view_for(request)
        found = view.ready().explain(name)
        if plans:
            found = replace(found, **asdict(view.planner().prospects(found, _MOST_SECONDS_FOR_WHY)))
        return page_of(view.ready().fleet, (found,))

    try:
        page = await run_in_threadpool(explained, False)
        if with_fixes and has_prospects(page.items[0]):
            page = await plan_turns(request).run(lambda: explained(True), _MOST_SECONDS_FOR_WHY)
    except TooManyPlansError as busy:
        note = f"No fixes were looked for, since {busy}."
        page = replace(page, items=(replace(page.items[0], notes=(note,)),))
    except (NoSuchWorkloadError, AmbiguousNameError) as error:
        raise HTTPException(status_of(error), str(error)) from None
    return _reply(page)
