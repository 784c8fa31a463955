"""Where the aggregator's view of the cluster comes from."""

import time
from typing import Any, Protocol

from gputally.aggregator import discovery
from gputally.config.settings import Discovery
from gputally.kube.client import ApiClient
from gputally.kube.kinds import Kind
from gputally.kube.views import ApiView
from gputally.kube.watch import EVERYWHERE, Watcher, WatchScope
from gputally.schedulers.assembly import KINDS


class Feed(Protocol):
    def view(self) -> ApiView: ...


class DumpFeed:
    def __init__(self, view: ApiView) -> None:
        self._view = view

    def view(self) -> ApiView:
        return self._view


class WatchFeed:
    def __init__(self, client: ApiClient, exporters: Discovery | None, interval: float) -> None:
        scopes: dict[Kind[Any], WatchScope] = dict.fromkeys(KINDS, EVERYWHERE)
        if exporters:
            scopes[discovery.ENDPOINT_SLICES] = discovery.scope(exporters)
        # A CRD that is not installed is looked for again every few cycles.
        self._watchers = {
            kind: Watcher(client, kind, scope, 4 * interval).start()
            for kind, scope in scopes.items()
        }

    def view(self) -> ApiView:
        # The time is taken first, so that a watched kind has an age of exactly 0.
        now = time.time()
        return ApiView(now, {kind: watcher.listing() for kind, watcher in self._watchers.items()})
