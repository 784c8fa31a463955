"""Stands between pynvml and the library, and writes down each answer."""

import ctypes
import json
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pynvml as nvml

from gputally.sim.nvml_recording.questions import FIELD_VALUES, UNRECORDED, Questions, shifted
from gputally.sim.nvml_recording.values import to_plain
from gputally.sim.recording import Answer, RecordedNvml

_TRAFFIC_COUNTERS = (
    nvml.NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX,
    nvml.NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX,
)


def install(journal: Path) -> None:
    """Wraps the library that pynvml was given, or else the real one."""
    try:
        library = nvml.nvmlLib or ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        library = _NoLibrary()
    nvml.nvmlLib = _Recorder(library, journal)


class _NoLibrary:
    def __getattr__(self, symbol: str) -> Callable[..., int]:
        return lambda *_: int(nvml.NVML_ERROR_LIBRARY_NOT_FOUND)


class _Recorder:
    def __init__(self, library: Any, journal: Path) -> None:
        self._library = library
        self._journal = journal.open("a", buffering=1)
        self._lock = threading.Lock()
        self._handles: dict[int, int] = {}
        self._questions = Questions(self._name_handle)

    def __getattr__(self, symbol: str) -> Any:
        if not hasattr(self._library, symbol):
            self._write(absent=symbol)
        function = getattr(self._library, symbol)
        return function if symbol in UNRECORDED else partial(self._call, symbol, function)

    def _name_handle(self, address: int) -> int:
        with self._lock:
            return self._handles.setdefault(address, len(self._handles) + 1)

    def _call(self, symbol: str, function: Callable[..., int], *arguments: Any) -> int:
        questions = self._questions.of(symbol, arguments)
        for question in questions:  # They are written first, since the call may never return.
            self._write(question=question.text)
        code = function(*arguments)
        for question in questions:
            out = [to_plain(output, self._name_handle) for output in question.outputs]
            out = shifted(out, -question.since)
            self._write(question=question.text, code=code, out=out, at=time.monotonic())
        return code

    def _write(self, **entry: Any) -> None:
        with self._lock:
            self._journal.write(json.dumps(entry) + "\n")


def read_journal(text: str) -> RecordedNvml:
    """Keeps the last answer to each question."""
    answers: dict[str, Answer] = {}
    earlier: dict[str, dict[str, Any]] = {}
    absent = set()
    for entry in map(json.loads, text.split("\n")[:-1]):
        if "absent" in entry:
            absent.add(entry["absent"])
        elif "code" not in entry:
            answers[entry["question"]] = Answer(hangs=True)
        else:
            question = entry["question"]
            rate = _growth(earlier.get(question), entry) if FIELD_VALUES in question else 0
            answers[question] = Answer(entry["code"], entry["out"], per_second=rate)
            earlier[question] = entry
    return RecordedNvml(dict(sorted(answers.items())), tuple(sorted(absent)))


def _growth(before: dict[str, Any] | None, after: dict[str, Any]) -> float:
    """We derive rates from these counters, so a replay must keep them rising."""
    if before is None or after["out"][0].get("fieldId") not in _TRAFFIC_COUNTERS:
        return 0
    old, new = (entry["out"][0].get("value", 0) for entry in (before, after))
    return float(max(0, new - old) / (after["at"] - before["at"]))
