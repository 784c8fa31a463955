"""The limits that keep plans from starving the cycle."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from fastapi import Request

Result = TypeVar("Result")

_MOST_WAITING = 4


class TooManyPlansError(Exception):
    def __str__(self) -> str:
        return "too many plans are waiting: try again in a moment"


class PlanTurns:
    """Plans run one at a time, and each is followed by a pause as long as it took.

    So they get at most half of the time, and share even that with the cycle.
    """

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._waiting = 0
        self._paused_until = 0.0

    async def run(self, work: Callable[[], Result], most_wait_seconds: float) -> Result:
        if self._waiting >= _MOST_WAITING:
            raise TooManyPlansError
        self._waiting += 1
        try:
            async with asyncio.timeout(most_wait_seconds) as waiting, self._lock:
                await asyncio.sleep(max(0.0, self._paused_until - time.monotonic()))
                waiting.reschedule(None)
                # This is not one of FastAPI's threads, so that pages do not queue behind plans.
                return await asyncio.to_thread(self._timed, work)
        except TimeoutError:
            raise TooManyPlansError from None
        finally:
            self._waiting -= 1

    def _timed(self, work: Callable[[], Result]) -> Result:
        began = time.monotonic()
        try:
            return work()
        finally:
            self._paused_until = 2 * time.monotonic() - began


def plan_turns(request: Request) -> PlanTurns:
    turns: PlanTurns = request.app.state.plan_turns
    return turns
