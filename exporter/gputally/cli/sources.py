"""Where the terminal commands get their rows: an aggregator, a dump or a kubeconfig."""

import sys
import time
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
import urllib3

from gputally.analysis import fleet
from gputally.cluster.assembly import KINDS, assemble
from gputally.config.settings import Config
from gputally.kube.client import ApiClient
from gputally.kube.dump import read_dump
from gputally.kube.views import View, list_once
from gputally.kube.watch import EVERYWHERE
from gputally.model.errors import UserError
from gputally.model.fleet import COLLECTIONS, Page, page_of, why_no_accounts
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
    return dump.view


def read_page(
    collection: str, server: str | None, dump: Path | None, kubeconfig: Path | None
) -> Page[Any]:
    if server and dump:
        raise UserError("give --server or --from, not both")
    if server:
        return _from_server(checked_url(server, "--server"), collection)
    if dump:
        view = load_dump(dump)
    else:
        listings = list_once(ApiClient(kubeconfig), dict.fromkeys(KINDS, EVERYWHERE))
        view = View(time.time(), listings)
    config = Config()
    _, joined = fleet.step(
        fleet.Memory(), assemble(view, config.max_view_age_seconds), None, config, view.now
    )
    if joined.accounts is None:
        raise UserError(why_no_accounts(joined))
    return page_of(joined, getattr(joined.accounts, collection))


def _from_server(url: str, collection: str) -> Page[Any]:
    try:
        reply = urllib3.request(
            "GET", f"{url}/api/v1/{collection}", timeout=_SERVER_SECONDS, retries=False
        )
    except urllib3.exceptions.HTTPError as error:
        raise UserError(
            f"cannot reach the aggregator at {url}: {error.__cause__ or error}"
        ) from None
    try:
        if reply.status == HTTPStatus.SERVICE_UNAVAILABLE:
            why = msgspec.json.decode(reply.data, type=_Detail).detail
            raise UserError(f"the aggregator at {url} is not ready: {why}")
        page: Page[Any] = msgspec.json.decode(reply.data, type=Page[COLLECTIONS[collection]])  # type: ignore[valid-type]
    except ValueError:
        raise UserError(
            f"{url} does not answer as a gputally aggregator does (status {reply.status})"
        ) from None
    return page
