"""Middleware that handles the path prefix, checks the token and refuses request bodies."""

from http import HTTPStatus

from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from gputally.access.server import Guard
from gputally.access.tokens import CHALLENGE, REFUSAL
from gputally.aggregator.caller_view import VIEWER
from gputally.model.viewer import OPERATOR


class Gate:
    def __init__(self, app: ASGIApp, guard: Guard, prefix: str) -> None:
        self._app, self._guard, self._prefix = app, guard, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._handler_for(scope) if scope["type"] == "http" else self._app
        await handler(scope, receive, send)

    def _handler_for(self, scope: Scope) -> ASGIApp:
        path, headers = scope["path"], Headers(scope=scope)
        # Routes stay at the root too, so that probes and scrapes need not know the prefix.
        if self._prefix and path.startswith(f"{self._prefix}/"):
            scope["root_path"], path = self._prefix, path.removeprefix(self._prefix)
        if not self._guard.admits(path, headers.get("authorization", "")):
            return PlainTextResponse(REFUSAL, HTTPStatus.UNAUTHORIZED, CHALLENGE)
        if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            return PlainTextResponse("no route takes a body\n", status, {"Connection": "close"})
        if scope["path"] == self._prefix:  # The pages' relative links need the slash.
            return RedirectResponse(f"{self._prefix}/")
        scope[VIEWER] = OPERATOR
        return self._app
