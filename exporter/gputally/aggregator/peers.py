"""Asks other clusters' aggregators for their own pools and queues, and never for their peers'."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import aiohttp
import msgspec

from gputally.access.client import Credentials
from gputally.aggregator.fetching import FetchError, fetch, open_session
from gputally.config.peers import Peer
from gputally.model.errors import UserError
from gputally.model.fleet import API_VERSION, Page, PoolRow, QueueRow
from gputally.model.peers import ClusterSummary

_MAX_REPLY_BYTES = 64 * 2**20


async def poll_peers(peers: Sequence[Peer], timeout: float) -> tuple[ClusterSummary, ...]:
    async with open_session() as session:
        return tuple(await asyncio.gather(*(_ask(session, peer, timeout) for peer in peers)))


async def _ask(session: aiohttp.ClientSession, peer: Peer, timeout: float) -> ClusterSummary:
    async def read(collection: str, shape: Any) -> Page[Any]:
        url = f"{peer.url.rstrip('/')}/api/v1/{collection}"
        body = await fetch(session, url, credentials, timeout, _MAX_REPLY_BYTES)
        try:
            page: Page[Any] = msgspec.json.decode(body, type=shape)
        except (ValueError, RecursionError) as error:
            raise FetchError(f"its reply is not an aggregator's: {error}") from None
        if page.version != API_VERSION:
            raise FetchError(f"its API has version {page.version}, and ours {API_VERSION}")
        return page

    console = (peer.console_url or peer.url).rstrip("/")
    try:
        token, ca = (Path(file) if file else None for file in (peer.token_file, peer.ca_file))
        credentials = Credentials(token, ca)
        pools, queues = await read("pools", Page[PoolRow]), await read("queues", Page[QueueRow])
    except (FetchError, UserError) as error:
        return ClusterSummary(peer.name, console, str(error))
    return ClusterSummary(
        name=peer.name,
        console_url=console,
        now=pools.taken_at,
        view_age_seconds=pools.view_age_seconds,
        simulated=pools.simulated,
        pools=pools.items,
        queues=queues.items,
    )
