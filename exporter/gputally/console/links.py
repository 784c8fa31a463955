"""Addresses of pages.

Names go in the query, so that any name is safe and every page is at one depth. Links are then
relative, and work under any path prefix.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Protocol
from urllib.parse import urlencode

from gputally.model.cluster import QueueId
from gputally.model.peers import ClusterSummary


class LinkedWorkload(Protocol):
    @property
    def namespace(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...


def to(page: str, /, **parameters: str | None) -> str:
    query = urlencode({key: value for key, value in parameters.items() if value is not None})
    path = page or "./"
    return f"{path}?{query}" if query else path


def part(page: str, outer: Mapping[str, str], **subject: str) -> str:
    """Gives the address of a page that another shows within itself, for the same period."""
    kept = ("since", "until", "timezone")
    shared = {
        key: value for key, value in outer.items() if key in kept or key.startswith(f"{page}.")
    }
    return to(page, **{**shared, **subject})


def _peer(cluster: ClusterSummary | None) -> str | None:
    return cluster.name if cluster and cluster.console_url else None


def on_own_console(address: str, cluster: ClusterSummary | None) -> str:
    """A peer sends only pools and queues, so its other pages are on its own console."""
    return f"{cluster.console_url}/{address}" if cluster and cluster.console_url else address


def pool(name: str, cluster: ClusterSummary | None = None) -> str:
    return to("pool", name=name, cluster=_peer(cluster))


def queue(queue: QueueId, cluster: ClusterSummary | None = None) -> str:
    return to("queue", scheduler=queue.scheduler, name=queue.name, cluster=_peer(cluster))


def workload(row: LinkedWorkload, cluster: ClusterSummary | None = None) -> str:
    """Another tenant's workload has no namespace, and no page."""
    if not row.namespace:
        return ""
    address = to("workload", namespace=row.namespace, name=row.name, kind=row.kind)
    return on_own_console(address, cluster)


def team(dimension: str, value: str) -> str:
    return to("team", dimension=dimension, value=value)


def job(row: LinkedWorkload, at: datetime | None = None, **more: str | None) -> str:
    """Gives the address of a workload's record. `at` is a time when it was there."""
    name = {"namespace": row.namespace, "name": row.name, "kind": row.kind}
    return to("job", **name, at=at.isoformat() if at else None, **more)


def node(name: str) -> str:
    return to("node", name=name)
