"""The list of workloads, those that are idle, and one workload."""

from http import HTTPStatus

from markupsafe import Markup
from msgspec.structs import replace

from gputally.analysis.waiting.lookup import AmbiguousNameError, NoSuchWorkloadError
from gputally.console import cells, links, widgets
from gputally.console.pages import nodes
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, PageError
from gputally.model.fleet import ALLOCATED_STATES, IdleRow, WorkloadRow
from gputally.model.workload_name import WorkloadName
from gputally.presentation import idle as idle_columns
from gputally.presentation import ledger, names
from gputally.presentation import stuck as stuck_columns
from gputally.presentation.columns import amount, swapped, text
from gputally.presentation.filters import Filter


def status(row: WorkloadRow) -> str:
    if row.stuck_gpus:
        return min(row.stuck_gpus)
    if row.waiting:
        return "waiting"
    return "running" if row.pods else "no_pods"


_USE = (
    ledger.ALLOCATED,
    cells.LEDGER,
    ledger.BUSY_OF_ALLOCATED,
    ledger.MEASURED,
    *ledger.state_columns(ALLOCATED_STATES, shown=["idle"]),
    amount("pods", "Pods", lambda row: len(row.pods)),
    amount("failed_pods", "Failed pods"),
    amount("restarts", "Restarts"),
)
RUNNING = TableSpec(
    columns=(cells.WORKLOAD, text("kind", "Kind"), *_USE),
    empty="No workload of this queue holds a GPU.",
    sort="-allocated_gpus",
)
_WORKLOADS = TableSpec(
    columns=(
        cells.WORKLOAD,
        text("kind", "Kind"),
        cells.badge_column("status", "Status", status),
        text("reason", "Reason", draw=lambda row: widgets.reason(row.reason, row.certain)),
        cells.QUEUES,
        *_USE,
        cells.CERTAIN,
    ),
    empty="No workload holds or waits for a GPU. One appears here when it asks for one.",
    search="Namespace, name or queue",
    filters=(
        Filter("status", "Status", lambda row: [status(row)]),
        Filter("reason", "Reason", lambda row: [row.reason]),
    ),
    sort="-allocated_gpus",
)


def would_start(row: IdleRow) -> Markup:
    return Markup(" or ").join(idle_columns.would_start(row, widgets.workload_link))


# The console's CSV lists every workload that the row has, where the terminal's names only two.
_WOULD_START = replace(
    idle_columns.COLUMNS["would_start"],
    read=lambda row: map(names.workload_name, row.would_start),
    draw=would_start,
)
_IDLE = TableSpec(
    columns=swapped(idle_columns.COLUMNS.console, cells.WORKLOAD, cells.QUEUES, _WOULD_START),
    empty="No GPU is known to be idle. One counts after a whole idle window of measurements.",
    search="Namespace, name, queue or pool",
)
_STUCK = TableSpec(columns=stuck_columns.COLUMNS.console, empty="No pod is stuck.")


def workloads(view: ConsoleView) -> ConsolePage:
    table = Table(_WORKLOADS, view.accounts.workloads, view.address)
    return ConsolePage("list.html", "Workloads", {"table": table, "key": "allocated"})


def idle(view: ConsoleView) -> ConsolePage:
    return ConsolePage(
        "list.html", "Idle GPUs", {"table": Table(_IDLE, view.accounts.idle, view.address)}
    )


def workload(view: ConsoleView) -> ConsolePage:
    namespace, name, kind = map(view.address.get, ("namespace", "name", "kind"))

    def is_asked_for(row: links.LinkedWorkload) -> bool:
        return (row.namespace, row.name) == (namespace, name) and kind in ("", row.kind)

    row = next(filter(is_asked_for, view.accounts.workloads), None)
    why = None
    if row is None or status(row) != "running":
        try:
            why = view.joined.explain(WorkloadName(namespace, name, kind))
        except NoSuchWorkloadError as error:
            advice = "It may have been deleted. Search for it under Workloads."
            raise PageError(HTTPStatus.NOT_FOUND, "Not found", str(error), advice) from None
        except AmbiguousNameError as error:
            advice = "Search for it under Workloads."
            raise PageError(HTTPStatus.CONFLICT, "Which one?", str(error), advice) from None
    pods = {pod.name: pod.node for pod in row.pods} if row else {}
    holders = [
        holder
        for node in sorted(set(pods.values()))
        for holder in view.joined.holders(node)
        if holder.namespace == namespace and holder.pod in pods
    ]
    stuck = list(filter(is_asked_for, view.accounts.stuck))
    context = {
        "stuck": Table(_STUCK, stuck, view.address) if stuck else None,
        "workload": row,
        "status": status(row) if row else None,
        "why": why,
        "idle": next(filter(is_asked_for, view.accounts.idle), None),
        "incidents": [
            incident
            for incident in view.accounts.incidents
            if any(map(is_asked_for, incident.workloads))
        ],
        "holders": Table(nodes.PODS_ON_CARDS, holders, view.address),
        "would_start": would_start,
    }
    return ConsolePage("workload.html", f"{namespace}/{name}", context)
