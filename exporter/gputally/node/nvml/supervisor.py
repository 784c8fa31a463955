"""Keeps one NVML worker running, and never waits long for it."""

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import replace

from gputally.model.devices import CardState
from gputally.node.nvml.messages import DriverSample, Options, Problem, Xid

# Without persistence mode, the first client waits while the driver starts each card in turn.
SLOWEST_START_SECONDS = 90
_USUAL_START_SECONDS = 5
_START_SECONDS = 10  # the longest that one cycle waits, so that /healthz keeps passing
_REPLY_GRACE_SECONDS = 1
_EXIT_SECONDS = 3
_LONGEST_RESTART_DELAY_SECONDS = 30
_FIRST_PATIENCE_INTERVALS = 6
_LONGEST_PATIENCE_SECONDS = 3600

# These signals mean a fault inside the library. SIGKILL is left out: that is the OOM killer.
_CRASHES = (-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT, -signal.SIGILL, -signal.SIGFPE)
_NO_ANSWER = "the NVIDIA driver is not answering"
# A fresh process may get through where a call is stuck or a handle has gone bad.
_MAY_CLEAR_ON_RESTART = (
    CardState.UNRESPONSIVE,
    CardState.FAILING,
    CardState.LOST,
    CardState.RESET_REQUIRED,
)


class _Worker:
    def __init__(self, command: Sequence[str], first_wait: float, start_timeout: float) -> None:
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        assert self._process.stdin and self._process.stdout  # noqa: PT018
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._received = b""
        self._late_xids: tuple[Xid, ...] = ()
        self._owes_reply = True  # the first says whether NVML started
        self._patience = first_wait
        self._dismissed_at: float | None = None
        self._start_deadline: float | None = time.monotonic() + start_timeout

    @property
    def starting(self) -> bool:
        """Says whether the worker has yet to report that NVML started, and still has time to."""
        return self._start_deadline is not None and time.monotonic() < self._start_deadline

    def wait_for_start(self, seconds: float) -> bool:
        poller = select.poll()
        poller.register(self._replies, select.POLLIN)
        return bool(poller.poll(max(0, seconds) * 1000))

    def ask(self, options: Options) -> DriverSample | None:
        """Returns None if the worker is silent. Of a late reply only the Xids are still true."""
        timeout = options.card_deadline + _REPLY_GRACE_SECONDS
        if self._owes_reply:
            late, self._patience = self._receive(self._patience), 0
            if late is None or late.problem:
                return late
            self._late_xids += late.xids
        with contextlib.suppress(BrokenPipeError):  # the reply then says how it ended
            self._requests.write(msgspec.json.encode(options) + b"\n")
        if sample := self._receive(timeout):
            sample, self._late_xids = replace(sample, xids=self._late_xids + sample.xids), ()
        return sample

    def _receive(self, timeout: float) -> DriverSample | None:
        deadline = time.monotonic() + timeout
        self._owes_reply = True
        poller = select.poll()
        poller.register(self._replies, select.POLLIN)
        while b"\n" not in self._received:
            if not poller.poll(max(0, deadline - time.monotonic()) * 1000):
                return None
            chunk = os.read(self._replies.fileno(), 2**20)
            if not chunk:
                problem = f"the NVML worker {self._ending()}"
                return DriverSample(problem=problem, crashed=self._process.returncode in _CRASHES)
            self._received += chunk
        line, _, self._received = self._received.partition(b"\n")
        self._owes_reply, self._start_deadline = False, None
        return msgspec.json.decode(line, type=DriverSample)

    def _ending(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        code = self._process.returncode or 0
        return f"crashed ({signal.strsignal(-code)})" if code < 0 else f"ended with status {code}"

    def dismiss(self) -> None:
        """Closes the worker's input, which makes it shut NVML down and exit."""
        self._dismissed_at = time.monotonic()
        self._requests.close()

    def gone(self, wait_seconds: float = 0) -> bool:
        """Kills a dismissed worker that lingers. One stuck in the kernel outlives even that."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(wait_seconds)
        if self._process.poll() is not None:
            self._replies.close()
            return True
        if self._dismissed_at and time.monotonic() - self._dismissed_at >= _EXIT_SECONDS:
            self._process.kill()
        return False


class Supervisor:
    """At most two workers exist: the current one, and its successor or one that is leaving."""

    def __init__(
        self, command: Sequence[str], options: Options, start_timeout: float = SLOWEST_START_SECONDS
    ) -> None:
        self.starts = 0
        self._start_timeout = start_timeout
        self._command = command
        self._options = options
        self._worker: _Worker | None = None
        self._successor: _Worker | None = None
        self._leaving: list[_Worker] = []
        self._failure = DriverSample(problem=_NO_ANSWER)
        self._start_at = 0.0
        self._restart_delay = 0.0
        self._unwell_since: float | None = None
        self._patience = self._first_patience
        self._handed_over_at = 0.0

    @property
    def _first_patience(self) -> float:
        return _FIRST_PATIENCE_INTERVALS * max(self._options.interval, 0.5)

    def wait_for_start(self, say: Callable[[str], None]) -> None:
        """Waits for NVML to start, for a command that reads once and has no later cycle."""
        worker = self._worker = self._start(first_wait=0)
        quietly = min(_USUAL_START_SECONDS, self._start_timeout)
        if not worker.wait_for_start(quietly) and worker.starting:
            say(
                f"waiting up to {self._start_timeout:g} s for the NVIDIA driver to start its cards,"
                " which is slow without persistence mode"
            )
            worker.wait_for_start(self._start_timeout - quietly)

    def read(self) -> DriverSample:
        self._leaving = [worker for worker in self._leaving if not worker.gone()]
        if self._worker is None:
            if time.monotonic() < self._start_at or len(self._leaving) > 1:
                return self._failure
            self._worker = self._start(_START_SECONDS)
        sample = self._ask(self._worker)
        if sample is not None and sample.problem:
            self._give_up(sample)
            return sample
        self._restart_delay = 0
        self._replace_if_stuck(sample)
        if sample is None and self._worker.starting:
            return DriverSample(problem=Problem.STARTING)
        return sample or DriverSample(problem=_NO_ANSWER, silent=True)

    def release(self) -> bool:
        """Lets go of NVML until the next read. Returns False if a worker still holds it."""
        self._dismiss_all()
        self._leaving = [worker for worker in self._leaving if not worker.gone(_EXIT_SECONDS)]
        return not self._leaving

    def _start(self, first_wait: float) -> _Worker:
        self.starts += 1
        return _Worker(self._command, first_wait, self._start_timeout)

    def _ask(self, worker: _Worker) -> DriverSample | None:
        """Starting NVML touches every card, so the old worker serves until the new one answers."""
        fresh = self._successor.ask(self._options) if self._successor else None
        sample = worker.ask(self._options)
        # For a moment both workers listen; what came then is taken from the old one.
        xids = tuple(
            xid for xid in (sample.xids if sample else ()) if xid.at > self._handed_over_at
        )
        if fresh and not fresh.problem:
            self._dismiss(worker)
            self._worker, self._successor, sample = self._successor, None, fresh
            self._handed_over_at = time.time()
        elif fresh:
            self._dismiss(self._successor)
            self._successor = None
            sample = sample or fresh
        return replace(sample, xids=xids) if sample else None

    def _dismiss(self, worker: _Worker | None) -> None:
        if worker:
            worker.dismiss()
            self._leaving.append(worker)

    def _dismiss_all(self) -> None:
        self._dismiss(self._worker)
        self._dismiss(self._successor)
        self._worker = self._successor = self._unwell_since = None

    def _give_up(self, failure: DriverSample) -> None:
        self._dismiss_all()
        self._failure = replace(failure, xids=())
        self._start_at = time.monotonic() + self._restart_delay
        longest = min(_LONGEST_RESTART_DELAY_SECONDS, 10 * self._options.interval)
        self._restart_delay = min(max(2 * self._restart_delay, self._options.interval), longest)

    def _replace_if_stuck(self, sample: DriverSample | None) -> None:
        """Each try waits twice as long as the last, so that a dead card causes no kill loop."""
        now = time.monotonic()
        well = sample and not any(
            card_sample.card.state in _MAY_CLEAR_ON_RESTART for card_sample in sample.cards
        )
        overdue = self._unwell_since is not None and now - self._unwell_since >= self._patience
        if well or overdue:
            self._dismiss(self._successor)
            self._successor = None
        if well:
            self._unwell_since, self._patience = None, self._first_patience
        elif self._unwell_since is None:
            self._unwell_since = now
        elif overdue and not self._leaving:
            self._unwell_since = now
            self._patience = min(2 * self._patience, _LONGEST_PATIENCE_SECONDS)
            self._successor = self._start(first_wait=0)
