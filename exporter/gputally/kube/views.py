"""Several kinds at once: watched, listed one time, or read from a dump."""

import threading
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gputally.kube.client import ApiClient
from gputally.kube.kinds import Kind, Listing, Value
from gputally.kube.watch import Watcher, WatchScope


class ApiView(Struct, frozen=True):
    now: float
    listings: Mapping[Kind[Any], Listing[Any]]

    def listing(self, kind: Kind[Value]) -> Listing[Value]:
        return self.listings.get(kind, Listing(age=0.0, served=False))

    def items(self, kind: Kind[Value]) -> tuple[Value, ...]:
        return self.listing(kind).items

    @property
    def syncing(self) -> bool:
        """Whether some kind is on its first list, and has not failed yet."""
        return any(
            listing.age is None and not listing.problem for listing in self.listings.values()
        )

    def age(self, *kinds: Kind[Any]) -> float | None:
        """Returns the age of the stalest of those kinds, or None if one has never been listed."""
        ages = [self.listing(kind).age for kind in kinds]
        known = [age for age in ages if age is not None]
        return max(known) if len(known) == len(ages) else None

    def usable(self, max_age: float, *kinds: Kind[Any]) -> bool:
        age = self.age(*kinds)
        return age is not None and age <= max_age

    def readable(self, max_age: float, kind: Kind[Any]) -> bool:
        return self.listing(kind).served and self.usable(max_age, kind)

    def readable_items(self, max_age: float, kind: Kind[Value]) -> tuple[Value, ...]:
        return self.items(kind) if self.readable(max_age, kind) else ()

    def without_stale(self, max_age: float) -> "ApiView":
        """Empties each kind that is too old to trust, so that no reader can forget to ask."""
        listings = {kind: one.unless_stale(max_age) for kind, one in self.listings.items()}
        return ApiView(self.now, listings)

    def problem(self, *kinds: Kind[Any]) -> str:
        for kind in kinds:
            listing = self.listing(kind)
            if listing.problem or listing.age is None:
                return f"{kind.resource}: {listing.problem or 'not listed yet'}"
        return ""


def list_once(
    client: ApiClient, scopes: Mapping[Kind[Any], WatchScope]
) -> dict[Kind[Any], Listing[Any]]:
    watchers = [Watcher(client, kind, scope, 0) for kind, scope in scopes.items()]
    # The threads are daemons, so that Ctrl-C need not wait for a silent server.
    threads = [threading.Thread(target=watcher.list_once, daemon=True) for watcher in watchers]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    listings = zip(scopes, map(Watcher.listing, watchers), strict=True)
    # One slow list does not make the others stale.
    return {kind: one if one.age is None else replace(one, age=0.0) for kind, one in listings}
