"""Where the aggregator's view of the cluster comes from."""

import time
from typing import Any, Protocol

from gputally.aggregator import discovery
from gputally.cluster.assembly import KINDS
from gputally.config.settings import Discovery
from gputally.kube.client import ApiClient
from gputally.kube.kinds import Kind
from gputally.kube.views import View
from gputally.kube.watch import EVERYWHERE, Scope, Watcher


class Feed(Protocol):
    def view(self) -> View: ...


class DumpFeed:
    def __init__(self, view: View) -> None:
        self._view = view

    def view(self) -> View:
        return self._view


class WatchFeed:
    def __init__(self, client: ApiClient, exporters: Discovery | None, interval: float) -> None:
        scopes: dict[Kind[Any], Scope] = dict.fromkeys(KINDS, EVERYWHERE)
        if exporters:
            scopes[discovery.ENDPOINT_SLICES] = discovery.scope(exporters)
        # A CRD that is not installed is looked for again every few cycles.
        self._watchers = {
            kind: Watcher(client, kind, scope, 4 * interval).start()
            for kind, scope in scopes.items()
        }

    def view(self) -> View:
        now = time.time()  # taken first, so that a watched kind has an age of exactly 0
        return View(now, {kind: each.listing() for kind, each in self._watchers.items()})
