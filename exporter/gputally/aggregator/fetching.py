"""A GET request with limits on time and size, for exporters and peers alike."""

import asyncio
from collections.abc import Callable
from http import HTTPStatus

import aiohttp

from gputally.access.client import Credentials


class FetchError(Exception):
    """A failed request. Its text is written to follow the name of the server that was asked."""


def open_session(keep_seconds: float | None = None) -> aiohttp.ClientSession:
    """With `keep_seconds`, a connection stays open that long for the next request."""
    if keep_seconds:
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=keep_seconds)
    else:
        connector = aiohttp.TCPConnector(limit=0, force_close=True)
    return aiohttp.ClientSession(
        connector=connector,
        auto_decompress=False,
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),  # `fetch` sets its own time limit.
    )


async def fetch(
    session: aiohttp.ClientSession,
    url: str,
    credentials: Credentials,
    seconds: float,
    max_bytes: int,
) -> bytes:
    body = bytearray()
    await fetch_in_pieces(session, url, credentials, seconds, max_bytes, body.extend)
    return bytes(body)


async def fetch_in_pieces(
    session: aiohttp.ClientSession,
    url: str,
    credentials: Credentials,
    seconds: float,
    max_bytes: int,
    take: Callable[[bytes], None],
) -> None:
    request = session.get(
        url,
        allow_redirects=False,  # A redirect could take the token to another host.
        headers={"Accept-Encoding": "identity"} | credentials.headers(),
        ssl=credentials.tls() or True,
        server_hostname=credentials.server_name or None if url.startswith("https:") else None,
    )
    try:
        async with asyncio.timeout(seconds), request as response:
            if response.status == HTTPStatus.UNAUTHORIZED:
                raise FetchError(
                    "it refuses our token" if credentials.headers() else "it needs a token"
                )
            if response.status != HTTPStatus.OK:
                raise FetchError(f"it answered with status {response.status}")
            received = 0
            async for chunk in response.content.iter_any():
                received += len(chunk)
                if received > max_bytes:
                    raise FetchError(f"its reply is larger than {max_bytes // 2**20} MiB")
                take(chunk)
    except TimeoutError:
        raise FetchError(f"it did not answer within {seconds:g} s") from None
    # This error's text quotes the reply, which may repeat our token.
    except aiohttp.ClientResponseError:
        raise FetchError("its reply is not HTTP") from None
    except aiohttp.ClientPayloadError:
        raise FetchError("its reply was cut short") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise FetchError(f"it cannot be reached: {error}") from None
