"""Adds to an answer of `why` how long such work has waited before. History never holds it up."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from msgspec.structs import replace

from gputally.cli.server_client import ServerClient
from gputally.cli.server_history import NoHistoryError, ask_for_history
from gputally.config.settings import Config
from gputally.history.records.past_waits import QueueHistory, parameters_for
from gputally.history.records.questions import PAST_WAITS
from gputally.model.errors import UserError
from gputally.model.explanation import Explanation

_MOST_SECONDS = 5


def with_past_waits(why: Explanation, source: ServerClient | Config) -> Explanation:
    asked = parameters_for(why)

    def ask() -> QueueHistory:
        if isinstance(source, ServerClient):
            return ask_for_history(source, PAST_WAITS.name, QueueHistory, **asked)
        return PAST_WAITS.ask(asked, source, time.time())

    try:
        found = _in_background(ask).result(_MOST_SECONDS).past_waits if asked else None
        return replace(why, past_waits=found)
    except NoHistoryError:
        return why
    except TimeoutError:
        problem = f"Prometheus gave no answer in {_MOST_SECONDS} s"
    except UserError as error:
        problem = str(error)
    return replace(why, notes=(*why.notes, f"Past waits could not be read: {problem}."))


def _in_background(ask: Callable[[], QueueHistory]) -> Future[QueueHistory]:
    """An executor's thread would keep the command from exiting."""
    result: Future[QueueHistory] = Future()

    def run() -> None:
        try:
            result.set_result(ask())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result
