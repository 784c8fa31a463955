"""Where the terminal commands get their rows: an aggregator, a dump or a kubeconfig."""

import sys
import time
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import msgspec
import urllib3
from msgspec.structs import replace

from gputally import __version__
from gputally.access.client import Credentials
from gputally.analysis import join
from gputally.analysis.join import Joined
from gputally.analysis.ledger.cluster_ledger import overlapping_pools
from gputally.config.loading import ConfigFile
from gputally.kube.client import ApiClient
from gputally.kube.dump import read_dump
from gputally.kube.views import ApiView, list_once
from gputally.kube.watch import EVERYWHERE
from gputally.model.cluster import Cluster
from gputally.model.errors import UserError
from gputally.model.explanation import Explanation
from gputally.model.fleet import API_VERSION, COLLECTIONS, Page, page_of, why_no_accounts
from gputally.model.objects import Key
from gputally.model.sources import Source
from gputally.model.text import printable
from gputally.schedulers.assembly import KINDS, assemble
from gputally.schedulers.dump_completeness import missing_kinds

DUMP = "dump"  # a source that is down when the file has gaps

_SERVER_SECONDS = 15


class _Detail(msgspec.Struct):
    detail: str


class _Versioned(msgspec.Struct):
    version: int


class NotAnAggregatorError(UserError):
    pass


def warn(message: str) -> None:
    print(f"gputally: {printable(message)}", file=sys.stderr)


def checked_url(url: str, flag: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if "@" in url:  # the URL goes into logs and pages
        raise UserError(f"{flag} must not hold a user or password: put a token in a file")
    if not usable:
        raise UserError(f"{flag} needs a URL such as http://HOST:PORT, not {url!r}")
    return url.rstrip("/").removesuffix("/metrics").removesuffix("/api/v1/node")


def load_dump(path: Path) -> ApiView:
    return _dump_with_gaps(path)[0]


def _dump_with_gaps(path: Path) -> tuple[ApiView, list[str]]:
    """It warns at once, since a gap may be the cause of an error that follows."""
    dump = read_dump(path, KINDS)
    gaps = list(filter(None, [*dump.warnings, missing_kinds(dump.view)]))
    for gap in gaps:
        warn(gap)
    return dump.view, gaps


def checked_cluster(view: ApiView, config: ConfigFile) -> Cluster:
    cluster = assemble(view, config.config.max_view_age_seconds)
    config.require(config.config, partial(overlapping_pools, cluster))
    return cluster


def joined_alone(view: ApiView, config: ConfigFile) -> Joined:
    """With no exporter, so use is unmeasured."""
    cluster = checked_cluster(view, config)
    _, joined = join.step(join.JoinMemory(), cluster, None, config.config, view.now)
    if joined.fleet.accounts is None:
        raise UserError(why_no_accounts(joined.fleet))
    return joined


class Server(msgspec.Struct, frozen=True):
    url: str
    credentials: Credentials

    def get(self, path: str, **query: str) -> urllib3.BaseHTTPResponse:
        """Every request that a terminal command makes to a gputally server."""
        target = f"{self.url}/api/v1/{path}{'?' * bool(query)}{urlencode(query)}"
        headers = {"User-Agent": f"gputally/{__version__}"} | self.credentials.headers()
        try:
            with urllib3.PoolManager(ssl_context=self.credentials.tls(), retries=False) as pool:
                reply = pool.request("GET", target, headers=headers, timeout=_SERVER_SECONDS)
        except urllib3.exceptions.HTTPError as error:
            cause = error.__cause__ or error
            why = getattr(cause, "strerror", None) or cause
            hint = ". Name its authority with --ca-file" * ("VERIFY_FAILED" in str(why))
            raise UserError(f"cannot reach {self.url}: {why}{hint}") from None
        if reply.status == HTTPStatus.UNAUTHORIZED:
            lack = "refuses the token in" if self.credentials.headers() else "needs a token: give"
            raise UserError(f"{self.url} {lack} --token-file")
        return reply

    def page(self, path: str, row: type, **query: str) -> Page[Any]:
        return self.decode(self.get(path, **query), row)

    def decode(self, reply: urllib3.BaseHTTPResponse, row: type) -> Page[Any]:
        try:
            if reply.status == HTTPStatus.OK:
                self._check_version(reply.data)
                page: Page[Any] = msgspec.json.decode(reply.data, type=Page[row])  # type: ignore[valid-type]
                return page
            why = msgspec.json.decode(reply.data, type=_Detail).detail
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
        if (version := msgspec.json.decode(body, type=_Versioned).version) != API_VERSION:
            raise UserError(
                f"{self.url} answers in version {version}, and this gputally reads {API_VERSION}"
            )


class DataSource(msgspec.Struct, frozen=True):
    """The first that is given of a server, a dump and a kubeconfig; else the current one."""

    url: str | None
    dump: Path | None
    kubeconfig: Path | None
    config: Path | None
    token_file: Path | None
    ca_file: Path | None

    def collection(self, name: str) -> Page[Any]:
        if server := self.server():
            return server.page(name, COLLECTIONS[name])
        joined = self.joined().fleet
        return page_of(joined, getattr(joined.accounts, name))

    def explanation(self, key: Key) -> Page[Explanation]:
        if server := self.server():
            path = "/".join(["why", *(quote(part, safe="") for part in key)])
            return server.page(path, Explanation)
        joined = self.joined()
        return page_of(joined.fleet, (joined.explain(key),))

    def server(self) -> Server | None:
        if self.url and self.config:
            warn("--config is not used with --server, which has its own")
        if not self.url:
            return None
        return Server(checked_url(self.url, "--server"), Credentials(self.token_file, self.ca_file))

    def joined(self) -> Joined:
        config = ConfigFile(self.config)
        if self.dump:
            view, gaps = _dump_with_gaps(self.dump)
            joined = joined_alone(view, config)
            sources = (*joined.fleet.sources, *(Source(DUMP, False, gap) for gap in gaps[-1:]))
            return replace(joined, fleet=replace(joined.fleet, sources=sources))
        listings = list_once(ApiClient(self.kubeconfig), dict.fromkeys(KINDS, EVERYWHERE))
        return joined_alone(ApiView(time.time(), listings), config)
