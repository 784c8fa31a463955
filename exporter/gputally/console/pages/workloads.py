"""The list of workloads, those that are idle, and one workload."""

from http import HTTPStatus

from markupsafe import Markup

from gputally.analysis.waiting.why import NoSuchWorkloadError
from gputally.console import columns, links, widgets
from gputally.console.pages import nodes
from gputally.console.tables import Filter, Table, TableSpec, amount, text
from gputally.console.view import ConsolePage, ConsoleView, PageError
from gputally.model.fleet import ALLOCATED_STATES, IdleRow, WorkloadRow


def status(row: WorkloadRow) -> str:
    return "waiting" if row.waiting else "running" if row.pods else "no_pods"


_USE = (
    amount("allocated_gpus", "Allocated"),
    columns.ledger_bar(),
    *columns.busy(),
    *columns.state_columns(ALLOCATED_STATES, shown=["idle"]),
    amount("pods", "Pods", lambda row: len(row.pods)),
)
RUNNING = TableSpec(
    columns=(columns.WORKLOAD, text("kind", "Kind"), *_USE),
    empty="No workload of this queue holds a GPU.",
    sort="-allocated_gpus",
)
_WORKLOADS = TableSpec(
    columns=(
        columns.WORKLOAD,
        text("kind", "Kind"),
        text("status", "Status", status, lambda row: widgets.badge(status(row))),
        text("reason", "Reason", show=lambda row: widgets.words(row.reason)),
        columns.QUEUES,
        *_USE,
    ),
    empty="No workload holds or waits for a GPU. One appears here when it asks for one.",
    search="Namespace, name or queue",
    filters=(
        Filter("status", "Status", lambda row: [status(row)]),
        Filter("reason", "Reason", lambda row: [row.reason or ""]),
    ),
    sort="-allocated_gpus",
)


def would_start(row: IdleRow) -> Markup:
    names = [widgets.workload_link(each) for each in row.would_start[:2]]
    more = row.would_start_count - len(names)
    return Markup(" or ").join(names + [f"{more} more"] * bool(more)) or Markup("nothing")


_IDLE = TableSpec(
    columns=(
        columns.WORKLOAD,
        columns.QUEUES,
        text("pools", "Pool"),
        amount("idle_gpus", "Idle GPUs"),
        amount("allocated_gpus", "Allocated"),
        amount(
            "idle_seconds", "Idle for", show=lambda r: widgets.duration(r.idle_seconds, r.at_least)
        ),
        amount(
            "cost_per_hour", "Per hour", show=lambda r: widgets.money(r.cost_per_hour, r.currency)
        ),
        amount("cost", "So far", show=lambda row: widgets.money(row.cost, row.currency)),
        text(
            "would_start",
            "Would let start",
            lambda row: (f"{each.namespace}/{each.name}" for each in row.would_start),
            would_start,
        ),
    ),
    empty="No GPU is known to be idle. One counts after a whole idle window of measurements.",
    search="Namespace, name, queue or pool",
)


def workloads(view: ConsoleView) -> ConsolePage:
    table = Table(_WORKLOADS, view.accounts.workloads, view.address)
    return ConsolePage("list.html", "Workloads", {"table": table, "key": "allocated"})


def idle(view: ConsoleView) -> ConsolePage:
    return ConsolePage(
        "list.html", "Idle GPUs", {"table": Table(_IDLE, view.accounts.idle, view.address)}
    )


def workload(view: ConsoleView) -> ConsolePage:
    namespace, name, kind = map(view.address.get, ("namespace", "name", "kind"))

    def is_it(row: links.Named) -> bool:
        return (row.namespace, row.name) == (namespace, name) and kind in ("", row.kind)

    row = next(filter(is_it, view.accounts.workloads), None)
    why = None
    if row is None or status(row) != "running":
        try:
            why = view.joined.explain((namespace, name))
        except NoSuchWorkloadError as error:
            advice = "It may have been deleted. Search for it under Workloads."
            raise PageError(HTTPStatus.NOT_FOUND, "Not found", str(error), advice) from None
    pods = {pod.name: pod.node for pod in row.pods} if row else {}
    holders = [
        each
        for node in sorted(set(pods.values()))
        for each in view.joined.holders(node)
        if each.namespace == namespace and each.pod in pods
    ]
    context = {
        "workload": row,
        "status": status(row) if row else None,
        "why": why,
        "idle": next(filter(is_it, view.accounts.idle), None),
        "incidents": [e for e in view.accounts.incidents if any(map(is_it, e.workloads))],
        "holders": Table(nodes.PODS_ON_CARDS, holders, view.address),
        "would_start": would_start,
    }
    return ConsolePage("workload.html", f"{namespace}/{name}", context)
