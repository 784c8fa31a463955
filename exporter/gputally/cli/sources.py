"""Where the terminal commands get their rows: an aggregator, a dump or a kubeconfig."""

import sys
import time
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec
import urllib3

from gputally.analysis import fleet
from gputally.analysis.fleet import Joined
from gputally.cluster.assembly import KINDS, assemble
from gputally.cluster.gaps import missing_kinds
from gputally.config.loading import ConfigFile
from gputally.kube.client import ApiClient
from gputally.kube.dump import read_dump
from gputally.kube.views import View, list_once
from gputally.kube.watch import EVERYWHERE
from gputally.model.cluster import Cluster
from gputally.model.errors import UserError
from gputally.model.explanation import Explanation
from gputally.model.fleet import COLLECTIONS, Page, page_of, why_no_accounts
from gputally.model.objects import Key
from gputally.model.text import printable

_SERVER_SECONDS = 15


class _Detail(msgspec.Struct):
    detail: str


def warn(message: str) -> None:
    print(f"gputally: {printable(message)}", file=sys.stderr)


def checked_url(url: str, flag: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise UserError(f"{flag} needs a URL such as http://HOST:PORT, not {url!r}")
    return url.rstrip("/").removesuffix("/metrics").removesuffix("/api/v1/node")


def load_dump(path: Path) -> View:
    dump = read_dump(path, KINDS)
    for warning in dump.warnings:
        warn(warning)
    if gap := missing_kinds(dump.view):
        warn(gap)
    return dump.view


def checked_cluster(view: View, config: ConfigFile) -> Cluster:
    cluster = assemble(view, config.config.max_view_age_seconds)
    config.require(config.config, partial(fleet.overlapping_pools, cluster))
    return cluster


class Origin(msgspec.Struct, frozen=True):
    server: str | None
    dump: Path | None
    kubeconfig: Path | None
    config: Path | None

    def collection(self, name: str) -> Page[Any]:
        if url := self._url():
            return _from_server(url, name, COLLECTIONS[name])
        joined = self._joined().fleet
        return page_of(joined, getattr(joined.accounts, name))

    def explanation(self, key: Key) -> Page[Explanation]:
        if url := self._url():
            path = "/".join(["why", *(quote(part, safe="") for part in key)])
            return _from_server(url, path, Explanation)
        joined = self._joined()
        return page_of(joined.fleet, (joined.explain(key),))

    def _url(self) -> str | None:
        if self.server and self.dump:
            raise UserError("give --server or --from, not both")
        if self.server and self.config:
            warn("--config is not used with --server, which has its own")
        return self.server and checked_url(self.server, "--server")

    def _joined(self) -> Joined:
        config = ConfigFile(self.config)
        if self.dump:
            view = load_dump(self.dump)
        else:
            listings = list_once(ApiClient(self.kubeconfig), dict.fromkeys(KINDS, EVERYWHERE))
            view = View(time.time(), listings)
        cluster = checked_cluster(view, config)
        _, joined = fleet.step(fleet.Memory(), cluster, None, config.config, view.now)
        if joined.fleet.accounts is None:
            raise UserError(why_no_accounts(joined.fleet))
        return joined


def _from_server(url: str, path: str, row: type) -> Page[Any]:
    try:
        reply = urllib3.request(
            "GET", f"{url}/api/v1/{path}", timeout=_SERVER_SECONDS, retries=False
        )
    except urllib3.exceptions.HTTPError as error:
        cause = error.__cause__ or error
        raise UserError(f"cannot reach the aggregator at {url}: {cause}") from None
    try:
        if reply.status == HTTPStatus.OK:
            page: Page[Any] = msgspec.json.decode(reply.data, type=Page[row])  # type: ignore[valid-type]
            return page
        why = msgspec.json.decode(reply.data, type=_Detail).detail
    except ValueError:
        why = ""
    if why and reply.status == HTTPStatus.SERVICE_UNAVAILABLE:
        raise UserError(f"the aggregator at {url} is not ready: {why}")
    if why and why != HTTPStatus.NOT_FOUND.phrase:
        raise UserError(why)
    raise UserError(f"{url} does not answer as a gputally aggregator does (status {reply.status})")
