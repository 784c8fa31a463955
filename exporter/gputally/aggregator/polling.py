"""Asks every exporter for its report, all at once. Each can fail only for itself."""

import asyncio
from collections.abc import Sequence
from http import HTTPStatus

import aiohttp

from gputally.aggregator.discovery import Target
from gputally.analysis.fleet import Polls
from gputally.model.grouping import group_by
from gputally.model.report import BadReportError, NodeReport, decode_report
from gputally.model.sources import Source

MAX_REPORT_BYTES = 4 * 2**20
_IN_FLIGHT = 500


def open_session() -> aiohttp.ClientSession:
    # A kept connection for each of thousands of nodes would use up the file descriptors.
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    return aiohttp.ClientSession(connector=connector, auto_decompress=False)


async def poll(session: aiohttp.ClientSession, targets: Sequence[Target], timeout: float) -> Polls:
    slots = asyncio.Semaphore(_IN_FLIGHT)

    async def ask(target: Target) -> NodeReport | str:
        async with slots:
            return await _ask(session, target, timeout)

    answers = list(zip(targets, await asyncio.gather(*map(ask, targets)), strict=True))
    failures = {t.node or t.url: answer for t, answer in answers if isinstance(answer, str)}
    received = (answer for _, answer in answers if isinstance(answer, NodeReport))
    reports = {}
    for node, claims in group_by(received, lambda each: each.node).items():
        if len(claims) == 1:
            reports[node] = claims[0]
        else:
            failures[node] = f"{len(claims)} exporters report for this node"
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
