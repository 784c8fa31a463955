"""Asks every exporter for its report, all at once. Each can fail only for itself."""

import asyncio
import resource
import time
from collections.abc import Sequence
from itertools import islice
from typing import Self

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
    sharing_parts,
    stale_seconds,
)
from gputally.model.sources import Source

MAX_REPORT_BYTES = 4 * 2**20
_AT_ONCE = 200
_TURN_SECONDS = 0.5  # after this a slow exporter no longer holds up the next, and may still answer
_MOST_OPEN = 1500
_MOST_OPEN_WITH_TLS = 400  # asyncio holds a buffer of 256 KiB for each
_KEEP_SECONDS = 75  # the exporter closes an unused connection after 90
_OTHER_DESCRIPTORS = 400


class Poller:
    """A context manager, which keeps its connections from one poll to the next."""

    def __init__(self, timeout: float, credentials: Credentials) -> None:
        self._timeout, self._credentials = timeout, credentials
        self._nodes: dict[str, str] = {}  # that each URL which the user named last reported for
        self._first_seen: dict[tuple[str, float], float] = {}
        self._last: dict[Target, NodeReport | str] = {}
        self._descriptors = max(_AT_ONCE, _most_descriptors() - _OTHER_DESCRIPTORS)

    async def __aenter__(self) -> Self:
        self._keeping, self._closing = open_session(_KEEP_SECONDS), open_session()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._keeping.close()
        await self._closing.close()

    async def _ask_all(self, targets: Sequence[Target]) -> dict[Target, NodeReport | str]:
        tls = any(each.url.startswith("https:") for each in targets)
        keep = not tls and len(targets) + _MOST_OPEN <= self._descriptors
        most = min(_MOST_OPEN_WITH_TLS if tls else _MOST_OPEN, self._descriptors)
        # Some that failed go first and take no turn, since they may use up the whole timeout.
        failures = (each for each in targets if isinstance(self._last.get(each), str))
        failed = set(islice(failures, most - _AT_ONCE))
        waiting = iter(sorted(targets, key=lambda each: each not in failed))
        asking = asyncio.Semaphore(most)
        tasks: dict[Target, asyncio.Task[NodeReport | str]] = {}

        async def take_turns() -> None:
            for target in waiting:
                await asking.acquire()
                task = asyncio.create_task(self._ask(target, keep))
                task.add_done_callback(lambda _: asking.release())
                tasks[target] = task
                if target not in failed:
                    await asyncio.wait([task], timeout=_TURN_SECONDS)

        await asyncio.gather(*(take_turns() for _ in targets[:_AT_ONCE]))
        return {each: await tasks[each] for each in targets}

    async def _ask(self, target: Target, keep: bool) -> NodeReport | str:
        session = self._keeping if keep else self._closing
        url = f"{target.url}/api/v1/node?{FOR_FLEET}"
        try:
            body = await fetch(session, url, self._credentials, self._timeout, MAX_REPORT_BYTES)
            report = decode_report(body)
        except (FetchError, BadReportError) as error:
            return str(error)
        if target.node and report.node != target.node:
            return f"it reports for node {report.node[:253]!r}, and runs on {target.node!r}"
        last = self._last.get(target)
        return sharing_parts(report, last) if isinstance(last, NodeReport) else report

    async def poll(self, targets: Sequence[Target]) -> Polls:
        self._last = await self._ask_all(targets)
        answers = self._last.items()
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
