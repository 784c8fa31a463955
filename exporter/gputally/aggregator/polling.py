"""Asks every exporter for its report, all at once. Each can fail only for itself."""

import asyncio
import resource
import time
from collections.abc import Sequence
from typing import Self

import aiohttp

from gputally.access.client import Credentials
from gputally.aggregator.discovery import Target
from gputally.aggregator.fetching import FetchError, fetch, open_session
from gputally.model.grouping import group_by
from gputally.model.polls import Polls
from gputally.model.report import (
    FOR_FLEET,
    BadReportError,
    NodeReport,
    decode_report,
    stale_seconds,
)
from gputally.model.sources import Source

MAX_REPORT_BYTES = 4 * 2**20
_AT_ONCE = 200
_TURN_SECONDS = 0.5  # after this a slow exporter no longer holds up the next, and may still answer
_KEEP_SECONDS = 75  # the exporter closes an unused connection after 90
_OTHER_DESCRIPTORS = 400


class Poller:
    """A context manager, which keeps its connections from one poll to the next."""

    def __init__(self, timeout: float, credentials: Credentials) -> None:
        self._timeout, self._credentials = timeout, credentials
        self._nodes: dict[str, str] = {}  # that each URL which the user named last reported for
        self._first_seen: dict[tuple[str, float], float] = {}
        self._descriptors = max(_AT_ONCE, _most_descriptors() - _OTHER_DESCRIPTORS)

    async def __aenter__(self) -> Self:
        self._keeping, self._closing = open_session(_KEEP_SECONDS), open_session()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._keeping.close()
        await self._closing.close()

    async def _ask_all(self, targets: Sequence[Target]) -> list[NodeReport | str]:
        room = 2 * len(targets) <= self._descriptors
        waiting, asking = iter(targets), asyncio.Semaphore(self._descriptors)
        tasks: dict[Target, asyncio.Task[NodeReport | str]] = {}

        async def take_turns() -> None:
            for target in waiting:
                # asyncio holds a buffer of 256 KiB for each TLS connection.
                keep = room and target.url.startswith("http:")
                session = self._keeping if keep else self._closing
                await asking.acquire()
                task = asyncio.create_task(_ask(session, target, self._credentials, self._timeout))
                task.add_done_callback(lambda _: asking.release())
                tasks[target] = task
                await asyncio.wait([task], timeout=_TURN_SECONDS)

        await asyncio.gather(*(take_turns() for _ in targets[:_AT_ONCE]))
        return [await tasks[each] for each in targets]

    async def poll(self, targets: Sequence[Target]) -> Polls:
        answers = list(zip(targets, await self._ask_all(targets), strict=True))
        self._nodes |= {
            t.url: a.node for t, a in answers if isinstance(a, NodeReport) and not t.node
        }
        failures = {
            t.node or self._nodes.get(t.url, t.url): a for t, a in answers if isinstance(a, str)
        }
        received = [answer for _, answer in answers if isinstance(answer, NodeReport)]
        # Age goes by our own clock, since a node's may be wrong.
        now = time.monotonic()
        stamps = ((each.node, each.taken_at) for each in received)
        self._first_seen = {stamp: self._first_seen.get(stamp, now) for stamp in stamps}
        reports = {}
        for node, (report, *rivals) in group_by(received, lambda each: each.node).items():
            if rivals:
                failures[node] = f"{len(rivals) + 1} exporters report for this node"
            elif now - self._first_seen[node, report.taken_at] > stale_seconds(
                report.interval_seconds
            ):
                failures[node] = "it keeps sending the same old report"
            else:
                reports[node] = report
        return Polls(reports, failures, (_summary(len(targets), failures),))


def _most_descriptors() -> int:
    """The soft limit is often 1,024, and a process may raise it to the hard one."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2**16 if hard == resource.RLIM_INFINITY else min(hard, 2**16)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted


def _summary(asked: int, failures: dict[str, str]) -> Source:
    if not asked:
        return Source("exporters", False, "no exporter was found")
    if not failures:
        return Source("exporters", True)
    name = min(failures)
    return Source(
        "exporters", False, f"{len(failures)} of {asked} failed; {name}: {failures[name]}"
    )


async def _ask(
    session: aiohttp.ClientSession, target: Target, credentials: Credentials, timeout: float
) -> NodeReport | str:
    try:
        body = await fetch(
            session, f"{target.url}/api/v1/node?{FOR_FLEET}", credentials, timeout, MAX_REPORT_BYTES
        )
        report = decode_report(body)
    except (FetchError, BadReportError) as error:
        return str(error)
    if target.node and report.node != target.node:
        return f"it reports for node {report.node[:253]!r}, and runs on {target.node!r}"
    return report
