"""Where the aggregator's view of the cluster comes from."""

import math
import time
from collections.abc import Sequence
from typing import Any, Protocol

from gputally.aggregator import discovery
from gputally.aggregator.other_exporters.discovery import Search, searches
from gputally.config.settings import Discovery
from gputally.kube.client import ApiClient
from gputally.kube.kinds import Kind
from gputally.kube.views import ApiView
from gputally.kube.watch import EVERYWHERE, Watcher, WatchScope
from gputally.schedulers.assembly import KINDS


class Feed(Protocol):
    searches: Sequence[Search]  # for other projects' exporters, each with a listing in the view

    def view(self, max_age: float = math.inf) -> ApiView:
        """From now on, a healthy cluster's kinds are kept younger than `max_age`."""


class DumpFeed:
    def __init__(self, view: ApiView) -> None:
        self._view = view
        self.searches: Sequence[Search] = ()

    def view(self, max_age: float = math.inf) -> ApiView:
        return self._view


class WatchFeed:
    def __init__(self, client: ApiClient, exporters: Discovery | None, interval: float) -> None:
        self._max_age = 0.0
        scopes: dict[Kind[Any], WatchScope] = dict.fromkeys(KINDS, EVERYWHERE)
        self.searches: Sequence[Search] = searches(exporters) if exporters else ()
        scopes |= {search.kind: search.scope for search in self.searches}
        if exporters:
            scopes[discovery.ENDPOINT_SLICES] = discovery.scope(exporters)
        # A CRD that is not installed is looked for again every few cycles.
        self._watchers = {
            kind: Watcher(client, kind, scope, 4 * interval, lambda: self._max_age).start()
            for kind, scope in scopes.items()
        }

    def view(self, max_age: float = math.inf) -> ApiView:
        self._max_age = max_age
        listings = {kind: watcher.listing() for kind, watcher in self._watchers.items()}
        return ApiView(time.time(), listings)
