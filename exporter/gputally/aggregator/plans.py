"""The route of `gputally plan`, and the limits that keep plans from starving the cycle."""

import asyncio
import time
from http import HTTPStatus
from typing import Annotated

import msgspec
from fastapi import HTTPException, Query, Request, Response

from gputally.aggregator.caller_view import view_for
from gputally.analysis.waiting.lookup import AmbiguousNameError, NoSuchWorkloadError
from gputally.model.errors import UserError
from gputally.model.fleet import Page, page_of
from gputally.model.plan import Changes, Plan
from gputally.model.viewer import NotAllowedError
from gputally.planning.planner import PlanTooSlowError

MOST_SECONDS = 6
_MOST_WAITING = 4
_STATUS_OF_ERROR = {
    NoSuchWorkloadError: HTTPStatus.NOT_FOUND,
    AmbiguousNameError: HTTPStatus.CONFLICT,
    PlanTooSlowError: HTTPStatus.UNPROCESSABLE_ENTITY,
}

Texts = Annotated[tuple[str, ...], Query()]


class PlanTurns:
    """Plans run one at a time, and each is followed by a pause as long as it took.

    So they get at most half of the time, and share even that with the cycle.
    """

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._waiting = 0
        self._paused_until = 0.0

    async def plan(self, request: Request, changes: Changes) -> Page[Plan]:
        """Raises UserError for changes that cannot be made."""
        view_for(request).ready()
        if self._waiting >= _MOST_WAITING:
            why = "too many plans are waiting: try again in a moment"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, why, {"Retry-After": "2"})
        self._waiting += 1
        try:
            async with self._lock:
                await asyncio.sleep(max(0.0, self._paused_until - time.monotonic()))
                # This is not one of FastAPI's threads, so that pages do not queue behind plans.
                return await asyncio.to_thread(self._timed, request, changes)
        finally:
            self._waiting -= 1

    def _timed(self, request: Request, changes: Changes) -> Page[Plan]:
        began, view = time.monotonic(), view_for(request)
        try:
            return page_of(view.ready().fleet, (view.planner().plan(changes, MOST_SECONDS),))
        finally:
            self._paused_until = 2 * time.monotonic() - began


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
    if unknown := sorted(request.query_params.keys() - set(Changes.__struct_fields__)):
        view_for(request)
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"a plan has no parameter {unknown[0]}")
    turns: PlanTurns = request.app.state.plan_turns
    try:
        page = await turns.plan(request, changes)
    except NotAllowedError:
        raise
    except UserError as error:
        status = _STATUS_OF_ERROR.get(type(error), HTTPStatus.BAD_REQUEST)
        raise HTTPException(status, str(error)) from None
    return Response(msgspec.json.encode(page), media_type="application/json")
