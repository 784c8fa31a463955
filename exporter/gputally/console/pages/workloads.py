"""The list of workloads, those that are idle, and one workload."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from http import HTTPStatus
from operator import attrgetter

from markupsafe import Markup
from msgspec.structs import asdict, replace

from gputally.analysis.join import Joined
from gputally.analysis.waiting.lookup import AmbiguousNameError, NoSuchWorkloadError
from gputally.console import cells, links, search_terms, widgets
from gputally.console.chart_range import chart_range, range_that_holds
from gputally.console.mentions import Mentions
from gputally.console.pages import nodes
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, PageError
from gputally.history.records.past_waits import parameters_for
from gputally.model.cluster import Phase, Submission, WorkloadId
from gputally.model.explanation import Explanation
from gputally.model.fleet import ALLOCATED_STATES, IdleRow, WorkloadRow
from gputally.model.grouping import group_by, of_namespace
from gputally.model.reasons import Reason
from gputally.model.workload_name import WorkloadName
from gputally.planning.prospects.finding import has_prospects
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
    if row.reason == Reason.SUSPENDED:
        return "paused"
    return "running" if row.pods else "no_pods"


def _paused(submissions: Iterable[Submission]) -> list[WorkloadRow]:
    """These hold nothing and wait for nothing, so the ledger has no row for them."""
    paused = (work for work in submissions if work.phase is Phase.SUSPENDED and work.counted)
    return [
        WorkloadRow(
            **asdict(workload),
            queues=tuple(sorted({work.queue for work in own})),
            pending=False,
            waiting=False,
            reason=Reason.SUSPENDED,
            holds_quota=False,
            pods=(),
            allocated_gpus=0,
            states=dict.fromkeys(ALLOCATED_STATES, 0),
            busy_gpus=0,
            measured_gpus=0,
            memory_used_bytes=0,
            power_watts=0,
        )
        for workload, own in group_by(paused, lambda work: work.workload).items()
    ]


def _every_workload(view: ConsoleView) -> list[WorkloadRow]:
    def paused(joined: Joined) -> list[WorkloadRow]:
        return _paused(work for each in joined.cluster.schedules for work in each.submissions)

    return _with_paused(view.accounts.workloads, view.joined.derive(paused))


def _workloads_in(view: ConsoleView, namespace: str) -> list[WorkloadRow]:
    rows = of_namespace(view.accounts.workloads, namespace)
    paused = view.joined.derive(lambda joined: _paused(joined.cluster.submissions_in(namespace)))
    return _with_paused(rows, paused)


def _with_paused(rows: Sequence[WorkloadRow], paused: Sequence[WorkloadRow]) -> list[WorkloadRow]:
    identity = attrgetter("namespace", "kind", "name")
    listed = set(map(identity, rows)) if paused else set()
    return [*rows, *(row for row in paused if identity(row) not in listed)]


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
    search="Name, queue, pod, label or UID",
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
_POOLS = idle_columns.COLUMNS["pools"].changed(
    draw=lambda row: widgets.listed([widgets.link(links.pool(pool), pool) for pool in row.pools])
)
_IDLE = TableSpec(
    columns=swapped(
        idle_columns.COLUMNS.console, cells.WORKLOAD, cells.QUEUES, _POOLS, _WOULD_START
    ),
    empty="No GPU is known to be idle. One counts after a whole idle window of measurements.",
    search="Name, queue, pool, pod, label or UID",
)
_STUCK = TableSpec(columns=stuck_columns.COLUMNS.console, empty="No pod is stuck.")


def workloads(view: ConsoleView) -> ConsolePage:
    rows = _every_workload(view)
    spec = replace(_WORKLOADS, also_searched=search_terms.of_workloads(view, rows))
    table = Table(spec, rows, view.address)
    return ConsolePage("list.html", "Workloads", {"table": table, "key": "allocated"})


def idle(view: ConsoleView) -> ConsolePage:
    rows = view.accounts.idle
    spec = replace(_IDLE, also_searched=search_terms.of_workloads(view, rows))
    return ConsolePage("list.html", "Idle GPUs", {"table": Table(spec, rows, view.address)})


def _explain(view: ConsoleView, name: WorkloadName) -> Explanation:
    try:
        return view.joined.explain(name)
    except NoSuchWorkloadError as error:
        advice = "It may have been deleted. Search for it under Workloads."
        if view.config.prometheus.url and name.name:
            record = widgets.link(links.job(name), "Look for its record")
            advice = Markup("It may have been deleted. {}.").format(record)
        raise PageError(HTTPStatus.NOT_FOUND, "Not found", str(error), advice) from None
    except AmbiguousNameError as error:
        advice = "Search for it under Workloads."
        raise PageError(HTTPStatus.CONFLICT, "Which one?", str(error), advice) from None


def _age(view: ConsoleView, workload: WorkloadId) -> float:
    """Gives the time since the oldest of its objects was made, or infinity if none says."""

    def oldest(joined: Joined) -> float:
        cluster = joined.cluster
        pods = cluster.pods_in(workload.namespace)
        jobs = cluster.jobs_in(workload.namespace).values()
        records = cluster.submissions_in(workload.namespace)
        times = (
            *(pod.created for pod in pods if cluster.workloads[pod.key] == workload),
            *(job.created for job in jobs if job.workload == workload),
            *(work.created for work in records if work.workload == workload),
        )
        return min(filter(None, times), default=-math.inf)

    return view.now - view.joined.derive(oldest)


def _kinds_in(why: Explanation | None) -> list[str]:
    return [why.kind, *(namesake.split("/")[1] for namesake in why.namesakes)] if why else []


def workload(view: ConsoleView) -> ConsolePage:
    namespace, name, kind = map(view.address.get, ("namespace", "name", "kind"))

    named = [row for row in _workloads_in(view, namespace) if row.name == name]
    if not kind and len(named) > 1:
        context: dict[str, object] = {"namesakes": named, "status": status}
        return ConsolePage("namesakes.html", f"{namespace}/{name}", context)
    row = next((row for row in named if kind in ("", row.kind)), None)
    why = as_asked = None
    if row is None or status(row) != "running":
        # A name without a kind also finds workloads that have no row, such as one scaled to zero.
        why = as_asked = _explain(view, WorkloadName(namespace, name, kind))
        if row and why.kind != row.kind:
            why = _explain(view, WorkloadName(namespace, name, row.kind))
    # The name can be that of a pod or a record, and the rest of the page is then its workload's.
    found = row or why
    assert found
    namespace, name, kind = found.namespace, found.name, found.kind

    def is_asked_for(row: links.LinkedWorkload) -> bool:
        return row.name == name and row.namespace == namespace and row.kind == kind

    row = row or next(filter(is_asked_for, _workloads_in(view, namespace)), None)
    pods = {pod.name: pod.node for pod in row.pods} if row else {}
    holders = [
        holder
        for node in sorted(set(pods.values()))
        for holder in view.joined.holders(node)
        if holder.namespace == namespace and holder.pod in pods
    ]
    stuck = list(filter(is_asked_for, view.accounts.stuck))
    context = {
        "stuck": Table(_STUCK, stuck, view.address, "stuck") if stuck else None,
        "workload": row,
        "status": status(row) if row else None,
        "why": why,
        "has_prospects": bool(why and has_prospects(why)),
        "past_waits": parameters_for(why) if why else {},
        "history": chart_range(
            view,
            {"of": "workload", "namespace": namespace, "name": name, "kind": kind},
            {"since": range_that_holds(_age(view, WorkloadId(namespace, kind, name)))},
        ),
        "linked": partial(
            Mentions(view.accounts).linked,
            namespace=namespace,
            scheduler=(why and why.scheduler) or "",
        ),
        "other_kinds": sorted({*(other.kind for other in named), *_kinds_in(as_asked)} - {kind}),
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
