"""Asks every exporter for its report, all at once. Each can fail only for itself."""

import asyncio
import time
from collections.abc import Sequence

import aiohttp

from gputally.access.client import Credentials
from gputally.aggregator.discovery import Target
from gputally.aggregator.fetching import FetchError, fetch, open_session
from gputally.model.grouping import group_by
from gputally.model.polls import Polls
from gputally.model.report import BadReportError, NodeReport, decode_report, stale_seconds
from gputally.model.sources import Source

MAX_REPORT_BYTES = 4 * 2**20
_IN_FLIGHT = 500


class Poller:
    def __init__(self, timeout: float, credentials: Credentials) -> None:
        self._timeout, self._credentials = timeout, credentials
        self._nodes: dict[str, str] = {}  # that each URL which the user named last reported for
        self._first_seen: dict[tuple[str, float], float] = {}

    async def poll(self, targets: Sequence[Target]) -> Polls:
        slots = asyncio.Semaphore(_IN_FLIGHT)
        async with open_session() as session:

            async def ask(target: Target) -> NodeReport | str:
                async with slots:
                    return await _ask(session, target, self._credentials, self._timeout)

            answers = list(zip(targets, await asyncio.gather(*map(ask, targets)), strict=True))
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
            session, f"{target.url}/api/v1/node", credentials, timeout, MAX_REPORT_BYTES
        )
        report = decode_report(body)
    except (FetchError, BadReportError) as error:
        return str(error)
    if target.node and report.node != target.node:
        return f"it reports for node {report.node[:253]!r}, and runs on {target.node!r}"
    return report
