"""Asks an aggregator or an exporter over HTTP, for the terminal commands."""

from collections.abc import Sequence
from functools import cache
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec
import urllib3

from gputally import __version__
from gputally.access.client import Credentials
from gputally.cli.messages import warn
from gputally.model.errors import UserError
from gputally.model.fleet import API_VERSION, Page
from gputally.model.older_readers import READS_NULL_COUNTS
from gputally.model.viewer import LIMITED_TO

_TIMEOUT_SECONDS = 15


class _ErrorBody(msgspec.Struct):
    detail: str


class _PageVersion(msgspec.Struct):
    version: int


class NotAnAggregatorError(UserError):
    pass


@cache
def _say_once(message: str) -> None:
    """A command can make many requests, as `top` does."""
    warn(message)


def checked_url(url: str, flag: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if "@" in url:  # The URL goes into logs and pages.
        raise UserError(f"{flag} must not hold a user or password: put a token in a file")
    if not usable:
        raise UserError(f"{flag} needs a URL such as http://HOST:PORT, not {url!r}")
    return url.rstrip("/").removesuffix("/metrics").removesuffix("/api/v1/node")


class ServerClient(msgspec.Struct, frozen=True):
    url: str
    credentials: Credentials
    read_seconds: float = _TIMEOUT_SECONDS

    def get(self, path: str, **query: Sequence[str]) -> urllib3.BaseHTTPResponse:
        """Every request that a terminal command makes to a gputally server goes through here."""
        target = f"{self.url}/api/v1/{path}"
        if query:
            target += f"?{urlencode(query, doseq=True)}"
        headers = {"User-Agent": f"gputally/{__version__}", READS_NULL_COUNTS: "1"}
        headers |= self.credentials.headers()
        timeout = urllib3.Timeout(connect=_TIMEOUT_SECONDS, read=self.read_seconds)
        try:
            with urllib3.PoolManager(ssl_context=self.credentials.tls(), retries=False) as pool:
                reply = pool.request("GET", target, headers=headers, timeout=timeout)
        except urllib3.exceptions.HTTPError as error:
            cause = error.__cause__ or error
            why = getattr(cause, "strerror", None) or cause
            hint = ". Name its authority with --ca-file" if "VERIFY_FAILED" in str(why) else ""
            raise UserError(f"cannot reach {self.url}: {why}{hint}") from None
        if reply.status == HTTPStatus.UNAUTHORIZED:
            problem = (
                "refuses the token in" if self.credentials.headers() else "needs a token: give"
            )
            raise UserError(f"{self.url} {problem} --token-file")
        if extent := reply.headers.get(LIMITED_TO):
            _say_once(f"{self.url} shows you only {extent}, and the totals of pools and queues")
        return reply

    def page(self, path: str, row: type, **query: str) -> Page[Any]:
        return self.decode(self.get(path, **query), row)

    def decode(self, reply: urllib3.BaseHTTPResponse, row: type) -> Page[Any]:
        try:
            if reply.status == HTTPStatus.OK:
                self._check_version(reply.data)
                page: Page[Any] = msgspec.json.decode(reply.data, type=Page[row])  # type: ignore[valid-type]
                return page
            why = msgspec.json.decode(reply.data, type=_ErrorBody).detail
        except (ValueError, RecursionError):
            why = ""
        if why and reply.status == HTTPStatus.SERVICE_UNAVAILABLE:
            raise UserError(f"the aggregator at {self.url} is not ready: {why}")
        if why and why != HTTPStatus.NOT_FOUND.phrase:
            raise UserError(why)
        raise NotAnAggregatorError(
            f"{self.url} does not answer as a gputally aggregator does (status {reply.status})"
        )

    def _check_version(self, body: bytes) -> None:
        if (version := msgspec.json.decode(body, type=_PageVersion).version) != API_VERSION:
            raise UserError(
                f"{self.url} answers in version {version}, and this gputally reads {API_VERSION}"
            )
