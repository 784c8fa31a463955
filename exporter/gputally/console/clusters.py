"""Lists that span this cluster and its peers."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Generic, TypeVar

from msgspec import Struct

from gputally.console.view import ConsoleView, Tab
from gputally.model.peers import ClusterSummary
from gputally.presentation.columns import Column, text

Row = TypeVar("Row")


class InCluster(Struct, Generic[Row], frozen=True):
    cluster: ClusterSummary
    row: Row


ROW = attrgetter("row")
_CLUSTER = text("cluster", "Cluster", attrgetter("cluster.name"))


def with_cluster(columns: Sequence[Column], after: str) -> list[Column]:
    """Makes the columns read `InCluster` rows, and adds one that names the cluster."""
    nested = [column.of(ROW) for column in columns]
    nested.insert([column.key for column in columns].index(after) + 1, _CLUSTER)
    return nested


def by_cluster(
    view: ConsoleView, rows_of: Callable[[ClusterSummary], Sequence[Row]]
) -> tuple[list[Tab], list[InCluster[Row]], list[ClusterSummary]]:
    """Gives a tab for each cluster, the rows of the chosen clusters, and those that are down."""
    chosen, clusters = view.address.get("cluster"), view.clusters

    def tab(title: str, name: str | None, note: str | int) -> Tab:
        href = view.address.changed({"cluster": name, "page": None})
        return Tab(title, href, chosen == (name or ""), note)

    tabs = [tab("All clusters", None, sum(len(rows_of(cluster)) for cluster in clusters))]
    tabs += [
        tab(cluster.name, cluster.name, "down" if cluster.problem else len(rows_of(cluster)))
        for cluster in clusters
    ]
    shown = [cluster for cluster in clusters if chosen in ("", cluster.name)]
    rows = [InCluster(cluster, row) for cluster in shown for row in rows_of(cluster)]
    return tabs, rows, [cluster for cluster in shown if cluster.problem]
