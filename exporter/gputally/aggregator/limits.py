"""Middleware that bounds the work and the memory that callers can tie up."""

import asyncio
import contextlib
import logging
from http import HTTPStatus

from fastapi.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_PIECE_BYTES = 64 * 2**10
_MOST_HELD_BYTES = 24 * 2**20
_MOST_PAGES_WAITING = 256  # A caller that hangs up leaves its request in the line.
_NEVER_REFUSED = ("/metrics", "/healthz", "/readyz")


class _Sender:
    """Sends large replies in pieces, and cuts the oldest off when they hold too much together."""

    def __init__(self, always_kept: int) -> None:
        self._always_kept = always_kept
        self._sending: dict[asyncio.Timeout, bytes] = {}

    async def send(self, start: Message, body: bytes, send: Send) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(None) as cut_off:
                if len(body) > _PIECE_BYTES:
                    self._sending[cut_off] = body
                    self._make_room()
                try:
                    await send(start)
                    # The server would copy a whole body into each caller's buffer.
                    for at in range(0, len(body) or 1, _PIECE_BYTES):
                        piece, more = body[at : at + _PIECE_BYTES], at + _PIECE_BYTES < len(body)
                        await send({"type": "http.response.body", "body": piece, "more_body": more})
                finally:
                    self._sending.pop(cut_off, None)

    def _make_room(self) -> None:
        while True:
            # Scrapes of one snapshot share their bytes.
            sizes = {id(body): len(body) for body in self._sending.values()}
            if len(sizes) <= self._always_kept or sum(sizes.values()) <= _MOST_HELD_BYTES:
                return
            oldest = next(iter(self._sending))
            del self._sending[oldest]
            oldest.reschedule(0)


def _is_not_about_a_cut(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith("ASGI callable returned without")


class CallerLimits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        # They are apart, so that readers of pages cannot cut a scrape off.
        self._scrapes, self._pages = _Sender(always_kept=4), _Sender(always_kept=6)
        self._pages_waiting = 0
        logging.getLogger("uvicorn.error").addFilter(_is_not_about_a_cut)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        # The server cancels the requests that are left as it ends, and would log each as a fault.
        with contextlib.suppress(asyncio.CancelledError):
            await self._answer(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        if path in _NEVER_REFUSED:
            await self._scrapes.send(*await _whole_reply(self._app, scope, receive), send)
            return
        app = self._app
        if self._pages_waiting >= _MOST_PAGES_WAITING:
            status = HTTPStatus.SERVICE_UNAVAILABLE
            app = PlainTextResponse("too many requests are waiting\n", status, {"Retry-After": "1"})
        self._pages_waiting += 1
        try:
            start, body = await _whole_reply(app, scope, receive)
        finally:
            self._pages_waiting -= 1
        await self._pages.send(start, body, send)


async def _whole_reply(app: ASGIApp, scope: Scope, receive: Receive) -> tuple[Message, bytes]:
    messages: list[Message] = []

    async def keep(message: Message) -> None:
        messages.append(message)

    await app(scope, receive, keep)
    start, *parts = messages
    return start, b"".join([part.get("body", b"") for part in parts])
