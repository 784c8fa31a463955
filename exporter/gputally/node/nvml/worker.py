"""This process holds NVML. It answers each request line on stdin with a DriverSample on stdout.

A stuck call cannot be cancelled, so each card has one thread, and a card whose thread is still busy
is asked nothing more. The library cannot be reloaded, so the process ends when the driver goes, and
the supervisor starts another.
"""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import BinaryIO, NoReturn

import msgspec
import pynvml as nvml
from msgspec.structs import replace

from gputally.model.devices import CardState, Driver
from gputally.model.errors import UserError
from gputally.node.nvml.calls import DriverGoneError, optional
from gputally.node.nvml.card import CardReader
from gputally.node.nvml.events import XidListener
from gputally.node.nvml.messages import CardSample, DriverSample, Options, Problem, Xid
from gputally.node.nvml.unbind import UnbindWatch
from gputally.node.nvml.window import fetches_per_cycle

_SHUTDOWN_SECONDS = 2
_HEAD_STARTS_SECONDS = 0.2  # of all cards together

_PROBLEMS: dict[int, str] = {
    nvml.NVML_ERROR_LIBRARY_NOT_FOUND: Problem.NO_LIBRARY,
    nvml.NVML_ERROR_DRIVER_NOT_LOADED: Problem.NO_DRIVER,
    nvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH: Problem.VERSION_MISMATCH,
    nvml.NVML_ERROR_NO_PERMISSION: Problem.NO_PERMISSION,
    nvml.NVML_ERROR_UNKNOWN: Problem.UNKNOWN,
}


class _CardThread:
    def __init__(self, reader: CardReader) -> None:
        self.reader = reader
        self._thread = ThreadPoolExecutor(1, "card")
        self._last: Future[CardSample] | None = None
        self._fetch: Future[None] | None = None

    @property
    def busy(self) -> bool:
        return self._last is not None and not self._last.done()

    @property
    def in_a_call(self) -> bool:
        return self.busy or (self._fetch is not None and not self._fetch.done())

    def fetch_samples(self) -> None:
        """A cycle that begins meanwhile queues behind it, and does not find the card busy."""
        if not self.in_a_call:
            self._fetch = self._thread.submit(self.reader.fetch_samples)

    def begin(self, options: Options, head_start: float) -> Future[CardSample] | None:
        """Gives the read a head start, since threads that run at once waste CPU on taking turns."""
        if self.busy:
            return None
        self._last = self._thread.submit(self.reader.read, options)
        with suppress(TimeoutError):
            self._last.exception(head_start)
        return self._last


class _NvmlSession:
    def __init__(self) -> None:
        self._card_threads: list[_CardThread] = []
        self._driver = Driver()
        self._events: XidListener | None = None
        self._has_worked = False
        self._unbind: UnbindWatch | None = None
        self._next_cycle = threading.Event()

    def open(self, on_unbind: Callable[[], None]) -> DriverSample:
        nvml.nvmlInit()
        cuda = optional(nvml.nvmlSystemGetCudaDriverVersion)
        self._driver = Driver(
            optional(nvml.nvmlSystemGetDriverVersion) or "",
            f"{cuda // 1000}.{cuda % 1000 // 10}" if cuda else "",
        )
        self._events = XidListener()
        self._unbind = UnbindWatch(on_unbind)
        return DriverSample(self._driver)

    def read(self, options: Options) -> DriverSample:
        self._plan_fetches(options.interval)
        count = nvml.nvmlDeviceGetCount()
        assert self._events
        self._events.pace(options.interval)
        version = self._driver.version
        new = range(len(self._card_threads), count)
        self._card_threads += [
            _CardThread(CardReader(index, self._events, version)) for index in new
        ]
        card_threads = self._card_threads[:count]
        begun = [
            (card_thread, card_thread.begin(options, _HEAD_STARTS_SECONDS / count))
            for card_thread in card_threads
        ]
        wait([future for _, future in begun if future], options.card_deadline)
        cards = tuple(
            future.result()
            if future and future.done()
            else card_thread.reader.down(CardState.UNRESPONSIVE)
            for card_thread, future in begun
        )
        failing = [sample.card.state == CardState.FAILING for sample in cards]
        if failing and all(failing) and self._has_worked:
            # Either the cards or our access has failed. Without access, a new worker cannot start.
            raise DriverGoneError(nvml.NVML_ERROR_UNKNOWN)
        self._has_worked = self._has_worked or not all(failing)
        return DriverSample(self._driver, cards)

    def _plan_fetches(self, interval: float) -> None:
        """In a long interval, the driver's samples must be fetched between the cycles too."""
        self._next_cycle.set()
        next_cycle = self._next_cycle = threading.Event()
        fetches = fetches_per_cycle(interval)

        def fetch_until_then() -> None:
            for _ in range(fetches - 1):
                if next_cycle.wait(interval / fetches):
                    return
                for card_thread in self._card_threads:
                    card_thread.fetch_samples()

        if fetches > 1:
            threading.Thread(target=fetch_until_then, name="samples", daemon=True).start()

    def take_xids(self) -> tuple[Xid, ...]:
        return self._events.take() if self._events else ()

    def close(self) -> None:
        self._next_cycle.set()
        if self._unbind:
            self._unbind.stop()
        if self._events:
            self._events.close()
        if self._unbind:
            self._unbind.join()
        for card_thread in self._card_threads:
            if not card_thread.in_a_call:
                card_thread.reader.close()
        if not any(card_thread.in_a_call for card_thread in self._card_threads):
            nvml.nvmlShutdown()


def run(load_library: Callable[[], None]) -> NoReturn:
    """`load_library` may put a stand-in where pynvml would load the real library."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever the library prints must not reach the supervisor
    # A signal to the whole process group must not cut short the orderly end that follows EOF.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2):
        signal.signal(number, signal.SIG_IGN)
    session = _NvmlSession()
    # The main thread makes no NVML call, so that it always notices the end of its input.
    driver = ThreadPoolExecutor(1, "driver")

    def start() -> DriverSample:
        load_library()
        return session.open(let_go)

    def let_go() -> None:
        """Exits at once, since the kernel is waiting. The supervisor finds the reply later."""
        driver.submit(_answer, replies, session, lambda: DriverSample(problem=Problem.UNBINDING))
        end()

    def end() -> NoReturn:
        closed = threading.Event()
        driver.submit(session.close).add_done_callback(lambda _: closed.set())
        closed.wait(_SHUTDOWN_SECONDS)
        os._exit(0)  # a normal exit would wait for stuck threads

    driver.submit(_answer, replies, session, start)
    for line in sys.stdin.buffer:
        options = msgspec.json.decode(line, type=Options)
        driver.submit(_answer, replies, session, session.read, options)
    end()


def _answer(
    replies: BinaryIO, session: _NvmlSession, step: Callable[..., DriverSample], *arguments: Options
) -> None:
    trace = ""
    try:
        sample = step(*arguments)
    except nvml.NVMLError as error:
        sample = _failure(error.value)
    except DriverGoneError as error:
        sample = _failure(error.code)
    except UserError as error:  # The library, or a simulation's fixture, cannot be loaded.
        sample = DriverSample(problem=str(error))
    except Exception as error:
        trace = traceback.format_exc()
        sample = DriverSample(problem=f"reading NVML failed: {error!r}")
    replies.write(msgspec.json.encode(replace(sample, xids=session.take_xids())) + b"\n")
    replies.flush()
    if trace:  # It follows the reply, since a log that nobody reads would block it.
        print(trace, end="", file=sys.stderr)


def _failure(code: int) -> DriverSample:
    return DriverSample(
        problem=_PROBLEMS.get(code, f"NVML gives error {code}"),
        refused=code == nvml.NVML_ERROR_UNKNOWN,
        unloaded=code == nvml.NVML_ERROR_DRIVER_NOT_LOADED,
    )
