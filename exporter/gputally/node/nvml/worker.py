"""The process that holds NVML. It answers each request line on stdin with a Sample on stdout.

A stuck call cannot be cancelled, so each card has one thread, and a card whose thread is still
busy is asked nothing more. The library cannot be reloaded, so the process ends when the driver
goes, and the supervisor starts another.
"""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import BinaryIO, NoReturn

import msgspec
import pynvml as nvml

from gputally.model.devices import CardState, Driver
from gputally.node.nvml.calls import DriverGoneError, optional
from gputally.node.nvml.card import CardReader
from gputally.node.nvml.messages import CardSample, Options, Sample

_SHUTDOWN_SECONDS = 2

_PROBLEMS = {
    nvml.NVML_ERROR_LIBRARY_NOT_FOUND: (
        "libnvidia-ml.so.1 was not found: install the NVIDIA driver, or in a container use the"
        " NVIDIA runtime"
    ),
    nvml.NVML_ERROR_DRIVER_NOT_LOADED: "the NVIDIA driver is not loaded",
    nvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH: (
        "the NVML library and the loaded NVIDIA driver have different versions"
    ),
    nvml.NVML_ERROR_NO_PERMISSION: "this process may not open the NVIDIA devices",
    nvml.NVML_ERROR_UNKNOWN: (
        "NVML gives an unknown error; in a container, access to the devices may have been revoked"
    ),
}


class _Lane:
    def __init__(self, index: int) -> None:
        self.reader = CardReader(index)
        self._thread = ThreadPoolExecutor(1, f"card-{index}")
        self._last: Future[CardSample] | None = None

    @property
    def busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def begin(self, options: Options) -> Future[CardSample] | None:
        if self.busy:
            return None
        self._last = self._thread.submit(self.reader.read, options)
        return self._last


class _Session:
    def __init__(self) -> None:
        self._lanes: list[_Lane] = []
        self._driver = Driver()

    def open(self) -> Sample:
        nvml.nvmlInit()
        cuda = optional(nvml.nvmlSystemGetCudaDriverVersion)
        self._driver = Driver(
            optional(nvml.nvmlSystemGetDriverVersion) or "",
            f"{cuda // 1000}.{cuda % 1000 // 10}" if cuda else "",
        )
        return Sample(self._driver)

    def read(self, options: Options) -> Sample:
        count = nvml.nvmlDeviceGetCount()
        self._lanes += [_Lane(index) for index in range(len(self._lanes), count)]
        begun = [(lane, lane.begin(options)) for lane in self._lanes[:count]]
        wait([future for _, future in begun if future], options.card_deadline)
        cards = tuple(
            future.result()
            if future and future.done()
            else lane.reader.down(CardState.UNRESPONSIVE)
            for lane, future in begun
        )
        return Sample(self._driver, cards)

    def close(self) -> None:
        for lane in self._lanes:
            if not lane.busy:
                lane.reader.close()
        if not any(lane.busy for lane in self._lanes):
            nvml.nvmlShutdown()


def run(load_library: Callable[[], None]) -> NoReturn:
    """`load_library` may put a stand-in where pynvml would load the real library."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever the library prints must not reach the supervisor
    # A signal to the whole process group must not cut short the orderly end that follows EOF.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    session = _Session()
    # The main thread makes no NVML call, so that it always notices the end of its input.
    driver = ThreadPoolExecutor(1, "driver")

    def start() -> Sample:
        load_library()
        return session.open()

    driver.submit(_answer, replies, start)
    for line in sys.stdin.buffer:
        options = msgspec.json.decode(line, type=Options)
        driver.submit(_answer, replies, session.read, options)
    closed = threading.Event()
    driver.submit(session.close).add_done_callback(lambda _: closed.set())
    closed.wait(_SHUTDOWN_SECONDS)
    os._exit(0)  # a normal exit would wait for stuck threads


def _answer(replies: BinaryIO, step: Callable[..., Sample], *arguments: Options) -> None:
    try:
        sample = step(*arguments)
    except nvml.NVMLError as error:
        sample = _failure(error.value)
    except DriverGoneError as error:
        sample = _failure(error.code)
    except Exception as error:
        traceback.print_exc()
        sample = Sample(problem=f"reading NVML failed: {error!r}")
    replies.write(msgspec.json.encode(sample) + b"\n")
    replies.flush()


def _failure(code: int) -> Sample:
    return Sample(problem=_PROBLEMS.get(code, f"NVML gives error {code}"), error_code=code)
