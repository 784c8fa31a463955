"""The list of queues, and one queue."""

from collections.abc import Callable, Sequence
from typing import Any

from gputally.console import columns, links, widgets
from gputally.console.columns import InCluster
from gputally.console.pages import nodes, workloads
from gputally.console.tables import Column, Filter, Table, TableSpec, amount, text
from gputally.console.view import ConsolePage, ConsoleView, not_found
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.fleet import ALLOCATED_STATES, FlavorRow, QueueRow
from gputally.model.peers import ClusterSummary
from gputally.schedulers.registry import ADAPTERS


def _id(row: QueueRow) -> QueueId:
    return QueueId(row.scheduler, row.name)


def _title(row: QueueRow) -> str:
    return widgets.queue_name(_id(row)) if row.display_name == row.name else row.display_name


def _quota_columns(held: Callable[[Any], QueueRow | FlavorRow]) -> list[Column]:
    return [
        text(
            "quota",
            "Against quota",
            lambda row: widgets.described(held(row).states),
            lambda row: widgets.quota_bar(held(row)),
        ),
        amount("guaranteed_gpus", "Guarantee", lambda row: held(row).guaranteed_gpus),
        amount("limit_gpus", "Limit", lambda row: held(row).limit_gpus),
        amount("allocated_gpus", "Allocated", lambda row: held(row).allocated_gpus),
        *columns.busy(held),
        *columns.state_columns(ALLOCATED_STATES, held),
        amount("borrowed_gpus", "Borrowed", lambda row: held(row).borrowed_gpus, hidden=True),
        amount("lent_gpus", "Lent (estimate)", lambda row: held(row).lent_gpus, hidden=True),
    ]


def _link(each: InCluster[QueueRow]) -> str:
    return widgets.link(links.queue(_id(each.row), each.cluster), _title(each.row))


QUEUES = TableSpec(
    columns=(
        text("row.name", "Queue", show=_link),
        text("row.display_name", "Display name", hidden=True),
        text("row.uid", "ID", hidden=True),
        text("row.state", "Status", show=lambda each: widgets.badge(each.row.state)),
        text("cluster", "Cluster", lambda each: each.cluster.name),
        text("row.scheduler", "Scheduler"),
        *_quota_columns(lambda each: each.row),
        amount("row.waiting_workloads", "Waiting"),
        amount("row.waiting_gpus", "Waiting GPUs", hidden=True),
        amount("row.oldest_wait_seconds", "Longest wait", form=widgets.duration),
        text("row.workspace", "Workspace", hidden=True),
        text("labels", "Labels", lambda each: columns.labels_of(each.row.labels), hidden=True),
    ),
    empty="There are no queues here. Kueue's, Volcano's and KAI's appear once they are created.",
    search="Name, ID, status or label",
    filters=(
        Filter("scheduler", "Scheduler", lambda each: [each.row.scheduler]),
        Filter("status", "Status", lambda each: [each.row.state]),
    ),
)


def queues(view: ConsoleView) -> ConsolePage:
    tabs, rows, down = columns.by_cluster(view, lambda each: each.queues)
    context = {
        "tabs": tabs,
        "down": down,
        "table": Table(QUEUES, rows, view.address),
        "key": "quota",
    }
    return ConsolePage("list.html", "Queues", context)


def flavor_table(
    view: ConsoleView,
    cluster: ClusterSummary,
    pairs: Sequence[tuple[QueueRow, FlavorRow]],
    name: str = "",
) -> Table:
    spec = TableSpec(
        columns=(
            text("flavor", "Flavor", lambda pair: pair[1].name),
            text("queue", "Queue", lambda p: p[0].name, lambda p: _link(InCluster(cluster, p[0]))),
            *_quota_columns(lambda pair: pair[1]),
            text("node_selector", "Node selector", lambda pair: pair[1].node_selector),
            amount("bound_nodes", "Nodes", lambda pair: pair[1].bound_nodes),
        ),
        empty="No flavors. Only Kueue's queues have them.",
    )
    return Table(spec, pairs, view.address, name)


def queue(view: ConsoleView) -> ConsolePage:
    cluster = view.cluster()
    wanted = QueueId(view.address.get("scheduler"), view.address.get("name"))
    row = next((each for each in cluster.queues if _id(each) == wanted), None)
    if row is None:
        raise not_found(f"{wanted.scheduler} queue {wanted.name}")
    flavors = [(row, each) for each in row.flavors if each.name]
    context = {
        "queue": row,
        "cluster": cluster,
        "waiting": _waiting(view, cluster, row),
        "flavors": flavor_table(view, cluster, flavors, "flavors"),
        "elsewhere": links.on_own_console(links.queue(wanted), cluster),
    }
    if not cluster.console_url:
        running = [each for each in view.accounts.workloads if each.pods and wanted in each.queues]
        bound = view.joined.bound_nodes(wanted)
        context |= {
            "running": Table(workloads.RUNNING, running, view.address, "running"),
            "events": _events(view, wanted),
            "nodes": nodes.node_table(
                view, [each for each in view.accounts.nodes if each.name in bound], "nodes"
            ),
        }
    adapter = ADAPTERS.get(row.scheduler)
    context["records_evictions"] = adapter is not None and adapter.records_evictions
    return ConsolePage("queue.html", _title(row), context)


def _waiting(view: ConsoleView, cluster: ClusterSummary, row: QueueRow) -> Table:
    own = _id(row)
    waits = () if cluster.console_url else view.joined.waiting.waits
    said = {
        w.submission.workload: view.joined.waiting.causes(w)[0].message
        for w in waits
        if w.submission.queue == own
    }
    spec = TableSpec(
        columns=(
            text(
                "workload",
                "Workload",
                columns.WORKLOAD.value,
                lambda each: widgets.workload_link(each, cluster),
            ),
            amount("position", "Place"),
            amount("priority", "Priority"),
            amount("gpus", "GPUs"),
            amount("seconds", "Waiting for", form=widgets.duration),
            text("reason", "Reason", show=lambda each: widgets.badge(each.reason)),
            text(
                "message",
                "Why",
                lambda e: said.get(WorkloadId(e.namespace, e.kind, e.name)),
                hidden=bool(cluster.console_url),
            ),
            amount("placed_pods", "Placed pods", hidden=True),
            amount("unplaced_pods", "Unplaced pods", hidden=True),
        ),
        empty="Nothing waits in this queue.",
    )
    return Table(spec, row.line, view.address, "waiting")


def _events(view: ConsoleView, queue: QueueId) -> Table:
    now = view.joined.cluster.now
    spec = TableSpec(
        columns=(
            columns.WORKLOAD,
            text("event", "Event", show=lambda each: widgets.badge(each.event)),
            text("cause", "Cause"),
            text("at", "When", lambda e: widgets.stamp(e.at), lambda e: widgets.ago(e.at, now)),
        ),
        empty="None so far. One is listed when this aggregator sees it happen.",
    )
    own = [each for each in view.accounts.events if each.queue == queue]
    return Table(spec, own, view.address, "events")
