"""Columns and tabs that several pages share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct

from gputally.console import widgets
from gputally.console.tables import Column, amount, text
from gputally.console.view import ConsoleView, Tab
from gputally.model.fleet import Held
from gputally.model.peers import ClusterSummary

Row = TypeVar("Row")


class InCluster(Struct, Generic[Row], frozen=True):
    cluster: ClusterSummary
    row: Row


def by_cluster(
    view: ConsoleView, rows_of: Callable[[ClusterSummary], Sequence[Row]]
) -> tuple[list[Tab], list[InCluster[Row]], list[ClusterSummary]]:
    """A tab for each cluster, the rows of the chosen ones, and those of them that are down."""
    chosen, clusters = view.address.get("cluster"), view.clusters

    def tab(title: str, name: str | None, note: str | int) -> Tab:
        href = view.address.changed({"cluster": name, "page": None})
        return Tab(title, href, chosen == (name or ""), note)

    tabs = [tab("All clusters", None, sum(len(rows_of(each)) for each in clusters))]
    tabs += [tab(e.name, e.name, "down" if e.problem else len(rows_of(e))) for e in clusters]
    shown = [each for each in clusters if chosen in ("", each.name)]
    rows = [InCluster(cluster, row) for cluster in shown for row in rows_of(cluster)]
    return tabs, rows, [each for each in shown if each.problem]


def _itself(row: Any) -> Held:
    held: Held = row
    return held


def state_columns(
    states: Iterable[str], held: Callable[[Any], Held] = _itself, shown: Sequence[str] = ()
) -> list[Column]:
    def column(state: str) -> Column:
        def value(row: Any) -> float | None:
            return widgets.in_state(held(row), state)

        return amount(f"{state}_gpus", state.capitalize(), value, hidden=state not in shown)

    return [column(state) for state in states]


def ledger_bar(held: Callable[[Any], Held] = _itself) -> Column:
    return text(
        "ledger",
        "Ledger",
        lambda row: widgets.described(held(row).states),
        lambda row: widgets.bar(held(row).states),
    )


def busy(held: Callable[[Any], Held] = _itself, of_all_cards: bool = False) -> list[Column]:
    def show(row: Any) -> str:
        own = held(row)
        return widgets.busy(own, sum(own.states.values()) if of_all_cards else None)

    return [
        amount("busy_gpus", "Busy", lambda row: held(row).busy_gpus, show=show),
        amount("measured_gpus", "Measured", lambda row: held(row).measured_gpus, hidden=True),
    ]


def labels_of(labels: dict[str, str]) -> list[str]:
    return [f"{key}={value}" for key, value in sorted(labels.items())]


WORKLOAD = text(
    "workload", "Workload", lambda row: f"{row.namespace}/{row.name}", widgets.workload_link
)
QUEUES = text(
    "queues",
    "Queue",
    lambda row: map(widgets.queue_name, row.queues),
    lambda row: widgets.queue_links(row.queues),
)
