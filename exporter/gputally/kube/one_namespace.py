"""Lists one namespace, for credentials that may not list the whole cluster."""

from collections.abc import Mapping
from typing import Any

import msgspec

from gputally.kube.client import ApiClient, ApiError
from gputally.kube.kinds import MALFORMED, Kind, Listing
from gputally.kube.placement_objects import NAMESPACES
from gputally.kube.views import list_once
from gputally.kube.watch import WatchScope

_GET_SECONDS = 30


def list_within(
    client: ApiClient, namespace: str, everywhere: Mapping[Kind[Any], Listing[Any]]
) -> dict[Kind[Any], Listing[Any]]:
    """`everywhere` is what listing the whole cluster gave. Kinds with no namespace stay so."""
    namespaced = (kind for kind, found in everywhere.items() if kind.namespaced and found.served)
    listings = {**everywhere, **list_once(client, dict.fromkeys(namespaced, WatchScope(namespace)))}
    if everywhere[NAMESPACES].forbidden:
        listings[NAMESPACES] = _own_namespace(client, namespace) or everywhere[NAMESPACES]
    return listings


def _own_namespace(client: ApiClient, name: str) -> Listing[Any] | None:
    """A RoleBinding can allow `get` on its own namespace, and never a list of namespaces."""
    try:
        body = client.get(f"{NAMESPACES.path('v1', '')}/{name}", {}, _GET_SECONDS)
        return Listing((NAMESPACES.decode(msgspec.Raw(body)),), age=0.0)
    except (ApiError, *MALFORMED):
        return None
