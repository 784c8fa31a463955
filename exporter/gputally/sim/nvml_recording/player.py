"""A library that answers as the recorded one did."""

import itertools
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pynvml as nvml

from gputally.model.errors import UserError
from gputally.sim.nvml.pointers import number, write_handle
from gputally.sim.nvml_recording.questions import (
    ALLOCATE,
    SYSTEM_EVENTS,
    UNRECORDED,
    WAIT,
    Question,
    Questions,
    shifted,
)
from gputally.sim.nvml_recording.values import overwrite
from gputally.sim.recording import Answer, RecordedNvml

_BUFFERS = range(2**20, 2**20 + 4096)  # These lie above every recorded handle.


class Player:
    def __init__(self, recorded: RecordedNvml, clock: Callable[[], float]) -> None:
        self._recorded = recorded
        self._clock = clock
        self._questions = Questions(lambda handle: handle)
        self._buffers = itertools.cycle(_BUFFERS)

    def __getattr__(self, symbol: str) -> Callable[..., int]:
        if symbol in self._recorded.absent_symbols or symbol in SYSTEM_EVENTS:
            raise AttributeError(symbol)
        return partial(self._call, symbol)

    def _call(self, symbol: str, *arguments: Any) -> int:
        if symbol == WAIT:
            time.sleep(number(arguments[-1]) / 1000)
            return int(nvml.NVML_ERROR_TIMEOUT)
        if symbol == ALLOCATE:
            write_handle(arguments[0], next(self._buffers))
        questions = [] if symbol in UNRECORDED else self._questions.of(symbol, arguments)
        return max(map(self._answer, questions), default=0)

    def _answer(self, question: Question) -> int:
        unknown = int(nvml.NVML_ERROR_NOT_SUPPORTED)
        in_entry = Answer(out=[{"nvmlReturn": unknown}])
        answer = self._recorded.answers.get(question.text) or (
            in_entry if question.batched else Answer(unknown)
        )
        if answer.hangs:
            threading.Event().wait()
        try:
            self._write(question, answer)
        except (TypeError, ValueError, AttributeError, OverflowError, KeyError):
            raise UserError(f"the fixture's answer to {question.text} is damaged") from None
        return answer.code

    def _write(self, question: Question, answer: Answer) -> None:
        outputs = shifted(answer.out, question.since)
        for output, plain in zip(question.outputs, outputs, strict=False):
            if answer.per_second:
                risen = plain.get("value", 0) + int(answer.per_second * self._clock())
                plain = plain | {"value": risen}
            overwrite(output, plain)
