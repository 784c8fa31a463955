"""Middleware that handles the path prefix, finds out who calls and refuses request bodies."""

from http import HTTPStatus

from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gputally.access.server import Guard
from gputally.access.tokens import CHALLENGE, OPEN_PATHS, REFUSAL
from gputally.aggregator.caller_view import FILTERED, VIEWER
from gputally.aggregator.tenancy import RefusedError, Tenancy
from gputally.model.viewer import LIMITED_TO, OPERATOR, NotAllowedError, Viewer

_SAME_FOR_ALL = ("/static/", "/openapi.json")
_SWITCH_USER = "/switch-user"


class Gate:
    def __init__(
        self, app: ASGIApp, guard: Guard, prefix: str, tenancy: Tenancy | None = None
    ) -> None:
        self._app, self._guard, self._prefix, self._tenancy = app, guard, prefix, tenancy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = await self._handler_for(scope) if scope["type"] == "http" else self._app
        await handler(scope, receive, send)

    async def _handler_for(self, scope: Scope) -> ASGIApp:
        path, headers = scope["path"], Headers(scope=scope)
        # Routes stay at the root too, so that probes and scrapes need not know the prefix.
        if self._prefix and path.startswith(f"{self._prefix}/"):
            scope["root_path"], path = self._prefix, path.removeprefix(self._prefix)
        if not self._tenancy and not self._guard.admits(path, headers.get("authorization", "")):
            return PlainTextResponse(REFUSAL, HTTPStatus.UNAUTHORIZED, CHALLENGE)
        if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            return PlainTextResponse("no route takes a body\n", status, {"Connection": "close"})
        if scope["path"] == self._prefix:  # The pages' relative links need the slash.
            return RedirectResponse(f"{self._prefix}/")
        try:
            scope[VIEWER] = viewer = await self._viewer(path, headers)
        except RefusedError as refusal:
            return _refusal(path, refusal.status, str(refusal))
        if path == _SWITCH_USER and viewer.user:
            return _switch_user(scope, viewer)
        if viewer.namespaces == frozenset():
            return _without_a_namespace(path, viewer)
        if viewer.sees_everything or path.startswith(_SAME_FOR_ALL):
            return self._app
        return _OnlyIfFiltered(self._app, path)

    async def _viewer(self, path: str, headers: Headers) -> Viewer:
        if self._tenancy is None or path in OPEN_PATHS:
            return OPERATOR
        tokens = self._guard.tokens
        has_own_token = tokens is not None and tokens.admit(headers.get("authorization", ""))
        # If the proxy was given the aggregator's own token, its users must not all see everything.
        if has_own_token and not self._tenancy.is_from_proxy(headers):
            return OPERATOR
        return await self._tenancy.viewer(headers)


class _OnlyIfFiltered:
    """Withholds the reply of any route that did not go through `view_for`, such as /metrics."""

    def __init__(self, app: ASGIApp, path: str) -> None:
        self._app, self._path = app, path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_withheld = False

        async def send_if_filtered(message: Message) -> None:
            nonlocal is_withheld
            if message["type"] == "http.response.start":
                has_bad_parameter = message["status"] == HTTPStatus.UNPROCESSABLE_ENTITY
                route_ran = "endpoint" in scope and not has_bad_parameter
                is_withheld = route_ran and not scope.get(FILTERED)
                headers = MutableHeaders(scope=message)
                headers["Cache-Control"], headers[LIMITED_TO] = "no-store", scope[VIEWER].extent
            if not is_withheld:
                await send(message)

        await self._app(scope, receive, send_if_filtered)
        if is_withheld:
            refusal = _refusal(self._path, HTTPStatus.FORBIDDEN, str(NotAllowedError("this route")))
            await refusal(scope, receive, send)


def _switch_user(scope: Scope, viewer: Viewer) -> Response:
    """A browser keeps a password until it is refused, and then asks for another."""
    if not viewer.by_proxy and QueryParams(scope["query_string"]).get("from") == viewer.user:
        return _refusal(_SWITCH_USER, HTTPStatus.UNAUTHORIZED, "give another user's token")
    return RedirectResponse("./")


def _without_a_namespace(path: str, viewer: Viewer) -> Response:
    """A browser is asked for another token, since it would otherwise keep sending this one."""
    asks_again = path == "/" and not viewer.by_proxy
    status = HTTPStatus.UNAUTHORIZED if asks_again else HTTPStatus.FORBIDDEN
    return _refusal(path, status, f"{viewer.user} may list pods in no namespace, so sees nothing")


def _refusal(path: str, status: HTTPStatus, message: str) -> Response:
    headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
    if status == HTTPStatus.UNAUTHORIZED:
        headers |= CHALLENGE
    if path.startswith("/api/"):
        return JSONResponse({"detail": message}, status, headers)
    return PlainTextResponse(f"{message}\n", status, headers)
