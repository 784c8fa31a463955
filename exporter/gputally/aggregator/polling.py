"""Asks every exporter for its report, all at once. Each can fail only for itself."""

import asyncio
import resource
import time
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Self

import aiohttp
from msgspec import Struct

from gputally.access.client import Credentials
from gputally.aggregator.discovery import Target
from gputally.aggregator.fetching import FetchError, fetch, fetch_in_pieces, open_session
from gputally.aggregator.other_exporters.exporter_format import ScrapeError
from gputally.aggregator.other_exporters.parsing import MAX_SCRAPE_BYTES, LineFilter, Scrape
from gputally.model.grouping import group_by
from gputally.model.report import BadReportError, NodeReport, stale_seconds
from gputally.model.report_updates import decode_reply, query_after

MAX_REPORT_BYTES = 4 * 2**20
_WORKERS = 200
# After this long a worker moves on to the next exporter, though the slow one may still answer.
_WORKER_PATIENCE_SECONDS = 0.5
LEAST_TIMEOUT_SECONDS = 2.0
_MAX_CONNECTIONS = 1500
_MAX_TLS_CONNECTIONS = 400  # asyncio holds a buffer of 256 KiB for each.
_MAX_KEPT_TLS_CONNECTIONS = 100
_KEEP_ALIVE_SECONDS = 75  # The exporter closes an unused connection after 90 seconds.
_OTHER_DESCRIPTORS = 400

_NO_CREDENTIALS = Credentials()

_Answer = NodeReport | Scrape | str  # A string says why there is nothing else.


class Answers(Struct, frozen=True):
    """By node. A node is in only one of the three."""

    reports: Mapping[str, NodeReport]
    scrapes: Mapping[str, Scrape]
    failures: Mapping[str, str]
    asked: int


class Poller:
    """A context manager, which keeps its connections from one poll to the next."""

    def __init__(self, timeout: float, credentials: Credentials) -> None:
        self._timeout, self._credentials = timeout, credentials
        # A URL that the user named has no node until it has reported for one.
        self._node_by_url: dict[str, str] = {}
        self._first_seen: dict[tuple[str, float], float] = {}
        self._last_answers: dict[Target, _Answer] = {}
        self._slow: set[Target] = set()  # These failed or were slow in the last poll.
        self._descriptors = max(_WORKERS, _raise_descriptor_limit() - _OTHER_DESCRIPTORS)

    async def __aenter__(self) -> Self:
        self._keep_alive_session, self._one_use_session = (
            open_session(_KEEP_ALIVE_SECONDS),
            open_session(),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._keep_alive_session.close()
        await self._one_use_session.close()

    async def _ask_all(self, targets: Sequence[Target]) -> dict[Target, _Answer]:
        tls = any(target.url.startswith("https:") for target in targets)
        max_connections = min(_MAX_TLS_CONNECTIONS if tls else _MAX_CONNECTIONS, self._descriptors)
        spare = self._descriptors - max_connections
        kept_open = set(targets[: min(spare, _MAX_KEPT_TLS_CONNECTIONS) if tls else spare])
        # Exporters that failed or were slow go first, and no worker waits for them, since they may
        # use up the whole timeout.
        slow = set(islice(filter(self._slow.__contains__, targets), max_connections - _WORKERS))
        waiting = iter([*slow, *(target for target in targets if target not in slow)])
        began, self._slow = time.monotonic(), set()
        connections = asyncio.Semaphore(max_connections)
        tasks: dict[Target, asyncio.Task[_Answer]] = {}

        async def ask(target: Target) -> _Answer:
            asked, is_kept, seconds = time.monotonic(), target in kept_open, self._timeout
            # Hanging exporters that are asked late would make the cycle late. A handshake or a
            # scrape can be slow through our own backlog, so those keep the whole timeout.
            if is_kept and not target.is_other and target not in slow:
                seconds = max(LEAST_TIMEOUT_SECONDS, seconds - int(2 * (asked - began)) / 2)
            try:
                answer = await self._ask(target, is_kept, seconds)
            finally:
                connections.release()
            was_slow = not target.is_other and time.monotonic() - asked > LEAST_TIMEOUT_SECONDS
            if was_slow or isinstance(answer, str):
                self._slow.add(target)
            return answer

        async def worker() -> None:
            for target in waiting:
                await connections.acquire()
                tasks[target] = task = asyncio.create_task(ask(target))
                if target not in slow:
                    await asyncio.wait([task], timeout=_WORKER_PATIENCE_SECONDS)

        await asyncio.gather(*(worker() for _ in targets[:_WORKERS]))
        return {target: await tasks[target] for target in targets}

    async def _ask(self, target: Target, keep_alive: bool, seconds: float) -> _Answer:
        session = self._keep_alive_session if keep_alive else self._one_use_session
        if target.is_other:
            return await self._scrape(target, session, seconds)
        answer = self._last_answers.get(target)
        last = answer if isinstance(answer, NodeReport) else None
        url = f"{target.url}/api/v1/node?{query_after(last)}"
        try:
            body = await fetch(session, url, self._credentials, seconds, MAX_REPORT_BYTES)
            report = decode_reply(body, last)
        except (FetchError, BadReportError) as error:
            return str(error)
        if target.node and report.node != target.node:
            return f"it reports for node {report.node[:253]!r}, and runs on {target.node!r}"
        return report

    async def _scrape(
        self, target: Target, session: aiohttp.ClientSession, seconds: float
    ) -> Scrape | str:
        url, lines = f"{target.url}/metrics", LineFilter()
        try:
            await fetch_in_pieces(
                session, url, _NO_CREDENTIALS, seconds, MAX_SCRAPE_BYTES, lines.take
            )
            return lines.scrape(time.time())
        except (FetchError, ScrapeError) as error:
            return str(error)

    async def poll(self, targets: Sequence[Target]) -> Answers:
        answers = await self._ask_all(targets)
        # Scrapes are large, and nothing is learnt from the last one.
        self._last_answers = {t: a for t, a in answers.items() if not isinstance(a, Scrape)}
        received = []
        failures = {}
        for target, answer in answers.items():
            if target.is_other or isinstance(answer, Scrape):
                continue
            if isinstance(answer, str):
                failures[target.node or self._node_by_url.get(target.url, target.url)] = answer
                continue
            received.append(answer)
            if not target.node:
                self._node_by_url[target.url] = answer.node
        reports, refused = self._trustworthy(received)
        failures |= refused
        with_ours = {*reports, *failures}
        scrapes = {}
        asked = len(targets)
        for target in (target for target in targets if target.is_other):
            answer = answers[target]
            if target.node in with_ours:
                asked -= 1
            elif isinstance(answer, Scrape):
                scrapes[target.node] = answer
            else:
                failures[target.node] = str(answer)
        return Answers(reports, scrapes, failures, asked)

    def _trustworthy(
        self, received: Sequence[NodeReport]
    ) -> tuple[dict[str, NodeReport], dict[str, str]]:
        """Returns by node the reports that can be used, and why each of the others cannot."""
        # Age goes by our own clock, since a node's may be wrong.
        now = time.monotonic()
        stamps = ((report.node, report.taken_at) for report in received)
        self._first_seen = {stamp: self._first_seen.get(stamp, now) for stamp in stamps}
        reports, refused = {}, {}
        for node, (report, *others) in group_by(received, lambda report: report.node).items():
            age = now - self._first_seen[node, report.taken_at]
            if others:
                refused[node] = f"{len(others) + 1} exporters report for this node"
            elif age > stale_seconds(report.interval_seconds):
                refused[node] = "it keeps sending the same old report"
            else:
                reports[node] = report
        return reports, refused


def _raise_descriptor_limit() -> int:
    """The soft limit is often 1,024, and a process may raise it to the hard one."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2**16 if hard == resource.RLIM_INFINITY else min(hard, 2**16)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted
