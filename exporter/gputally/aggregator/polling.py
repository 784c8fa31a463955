"""Asks every exporter for its report, all at once. Each can fail only for itself."""

import asyncio
import time
from collections.abc import Sequence
from http import HTTPStatus

import aiohttp

from gputally.aggregator.discovery import Target
from gputally.model.grouping import group_by
from gputally.model.polls import Polls
from gputally.model.report import BadReportError, NodeReport, decode_report, stale_seconds
from gputally.model.sources import Source

MAX_REPORT_BYTES = 4 * 2**20
_IN_FLIGHT = 500


class Poller:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._nodes: dict[str, str] = {}  # that each URL which the user named last reported for
        self._first_seen: dict[tuple[str, float], float] = {}

    async def poll(self, targets: Sequence[Target]) -> Polls:
        slots = asyncio.Semaphore(_IN_FLIGHT)
        # A kept connection for each of thousands of nodes would use up the file descriptors.
        connector = aiohttp.TCPConnector(limit=0, force_close=True)
        async with aiohttp.ClientSession(connector=connector, auto_decompress=False) as session:

            async def ask(target: Target) -> NodeReport | str:
                async with slots:
                    return await _ask(session, target, self._timeout)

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


async def _ask(session: aiohttp.ClientSession, target: Target, timeout: float) -> NodeReport | str:
    try:
        async with asyncio.timeout(timeout):
            report = decode_report(await _fetch(session, target.url))
    except TimeoutError:
        return f"it did not answer within {timeout:g} s"
    except BadReportError as error:
        return str(error)
    except (aiohttp.ClientError, OSError, ValueError) as error:
        return f"it cannot be reached: {error}"
    if target.node and report.node != target.node:
        return f"it reports for node {report.node[:253]!r}, and runs on {target.node!r}"
    return report


async def _fetch(session: aiohttp.ClientSession, url: str) -> bytes:
    async with session.get(
        f"{url}/api/v1/node", allow_redirects=False, headers={"Accept-Encoding": "identity"}
    ) as response:
        if response.status != HTTPStatus.OK:
            raise BadReportError(f"it answered with status {response.status}")
        body = bytearray()
        async for chunk in response.content.iter_any():
            body += chunk
            if len(body) > MAX_REPORT_BYTES:
                raise BadReportError(f"its reply is larger than {MAX_REPORT_BYTES // 2**20} MiB")
        return bytes(body)
