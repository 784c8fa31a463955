"""Stops a long reading of history at its next query, once nobody waits for the answer."""

from contextvars import ContextVar
from threading import Event

from gputally.model.errors import UserError

# A server sets this in the thread that answers one caller. A command has none.
CALLER_GONE: ContextVar[Event | None] = ContextVar("caller_gone", default=None)


def stop_if_abandoned() -> None:
    gone = CALLER_GONE.get()
    if gone and gone.is_set():
        raise UserError("the caller no longer waits for this answer")
