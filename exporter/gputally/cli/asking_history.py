"""Puts a question about history to Prometheus, or to an aggregator, as the flags say."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Protocol, TypeVar
from urllib.parse import quote

import msgspec
import typer

from gputally.cli.commands.history_source import HistorySource
from gputally.cli.history_text import progress
from gputally.cli.server_history import ask_for_history
from gputally.config.settings import Config
from gputally.history.building import Progress
from gputally.history.period import BadRequestError
from gputally.history.records.questions import Question
from gputally.model.text import printable

Answer = TypeVar("Answer")
Answer_co = TypeVar("Answer_co", covariant=True)


class SumsQuestion(Protocol[Answer_co]):
    """A report or a statement. Its fields are its route's parameters."""

    def checked(self, now: float) -> object: ...
    def ask(self, config: Config, now: float, progress: Progress | None) -> Answer_co: ...


@contextmanager
def wrong_usage() -> Iterator[None]:
    """Makes a request that is wrong in itself end with status 2."""
    try:
        yield
    except BadRequestError as error:
        raise typer.BadParameter(printable(str(error))) from None


def ask_for_record(
    source: HistorySource, question: Question[Answer], **given: str | None
) -> Answer:
    asked = {name: value for name, value in given.items() if value}
    with wrong_usage():
        question.checked(asked, time.time())
        if server := source.aggregator():
            name = asked.pop("workload", "")
            path = f"{question.name}/{quote(name)}" if name else question.name
            return ask_for_history(server, path, question.answer_type, **asked)
        return _from_prometheus(source, partial(question.ask, asked), sys.stderr.isatty())


def ask_for_sums(
    source: HistorySource, route: str, answer_type: type[Answer], question: SumsQuestion[Answer]
) -> Answer:
    with wrong_usage():
        question.checked(time.time())
        if server := source.aggregator():
            return ask_for_history(server, route, answer_type, **msgspec.to_builtins(question))
        return _from_prometheus(source, question.ask, shows_progress=True)


def _from_prometheus(
    source: HistorySource,
    ask: Callable[[Config, float, Progress | None], Answer],
    shows_progress: bool,
) -> Answer:
    config = source.loaded_config()
    with progress() as advance:
        return ask(config, time.time(), advance if shows_progress else None)
