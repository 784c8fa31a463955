"""Routes that wait for Prometheus, and must not hold up the other routes or the exit."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from http import HTTPStatus

from fastapi import Request, Response

from gputally.history.abandoning import CALLER_GONE

Answer = Callable[[Request], Response]

# An abandoned answer gives its turn up at once, but keeps its thread until its query ends.
_THREADS_FOR_EACH_TURN = 8


def on_own_thread(answer: Answer, at_once: int = 2) -> Callable[[Request], Awaitable[Response]]:
    """Callers wait for their turn. One who hangs up loses it, and no more is asked for them."""
    turns = asyncio.Semaphore(at_once)
    threads = asyncio.Semaphore(at_once * _THREADS_FOR_EACH_TURN)

    async def in_turn(request: Request, gone: threading.Event) -> Response:
        async with turns:
            await threads.acquire()
            ended = asyncio.wrap_future(_start(answer, request, gone))
            ended.add_done_callback(lambda _: threads.release())
            return await asyncio.shield(ended)

    async def endpoint(request: Request) -> Response:
        gone = threading.Event()
        answering = asyncio.create_task(in_turn(request, gone))
        hanging_up = asyncio.create_task(_until_hung_up(request))
        try:
            await asyncio.wait((answering, hanging_up), return_when=asyncio.FIRST_COMPLETED)
            unread = Response(status_code=HTTPStatus.REQUEST_TIMEOUT)
            return answering.result() if answering.done() else unread
        finally:
            gone.set()
            answering.cancel()
            hanging_up.cancel()

    return endpoint


def _start(answer: Answer, request: Request, gone: threading.Event) -> Future[Response]:
    result: Future[Response] = Future()

    def run() -> None:
        CALLER_GONE.set(gone)
        try:
            result.set_result(answer(request))
        except Exception as error:
            result.set_exception(error)

    result.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return result


async def _until_hung_up(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
