"""The Plan page, and the fixes that a workload's or a pool's page shows within itself."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any

from markupsafe import Markup
from msgspec.structs import asdict, replace

from gputally.aggregator.plans import MOST_SECONDS, status_of
from gputally.console import cells, links, widgets
from gputally.console.mentions import Mentions
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, PageError
from gputally.model.errors import UserError
from gputally.model.outlooks import OUTLOOKS
from gputally.model.plan import Changes, Plan, PlannedWork
from gputally.model.prospects import Prospects
from gputally.model.workload_name import WorkloadName
from gputally.presentation import plans
from gputally.presentation.columns import Column, amount, drawn, text

# Each has a label and an example. A field can hold several, with spaces or commas between them.
_FIELDS = {
    "remove": ("End workloads", "research/sweep"),
    "drain": ("Drain nodes", "node-1 node-2"),
    "uncordon": ("Uncordon nodes", "node-3"),
    "add_node": ("Add nodes like", "node-1:2"),
    "quota": ("Set quotas", "team-a=16"),
}


def address_of(changes: Changes) -> str:
    return links.to("plan", **{key: " ".join(own) or None for key, own in asdict(changes).items()})


def joined(parameter: str, values: list[str]) -> str:
    if parameter == "submit":
        return "\n---\n".join(values)
    return " ".join(values) if parameter in _FIELDS else values[-1]


def busy(_: ConsoleView) -> ConsolePage:
    message, advice = "Too many plans are waiting.", "Try again in a moment."
    raise PageError(HTTPStatus.TOO_MANY_REQUESTS, "Busy", message, advice)


def _changes(view: ConsoleView) -> Changes:
    lists = {key: tuple(view.address.get(key).replace(",", " ").split()) for key in _FIELDS}
    manifests = view.address.get("submit")
    return Changes(**lists, submit=(manifests,) if manifests.strip() else ())


def plan(view: ConsoleView) -> ConsolePage:
    context: dict[str, Any] = {"fields": _FIELDS, "error": None, "tables": {}}
    changes, linked = _changes(view), Mentions(view.accounts).linked
    try:
        found = view.planner().plan(changes, MOST_SECONDS)
    except UserError as error:
        return ConsolePage("plan.html", "Plan", context | {"error": error}, status_of(error))
    tables = _tables(view, found, linked)
    context |= tables | {
        "tables": {title: tables[name] for name, title in plans.TITLES.items()},
        "notes": found.notes,
        "has_changes": changes != Changes(),
    }
    return ConsolePage("plan.html", "Plan", context)


def _tables(view: ConsoleView, found: Plan, linked: Callable[..., Markup]) -> dict[str, Table]:
    def name(row: PlannedWork) -> Markup:
        """Submitted work does not exist, so it has no page."""
        if row.submitted:
            return Markup("{}/{}<small>submitted</small>").format(row.namespace, row.name)
        return widgets.workload_link(row)

    def said(row: PlannedWork) -> Markup:
        return linked(" ".join(plans.details(row)), row.namespace, row.scheduler)

    size = (cells.WORKLOAD.changed(draw=name), amount("pods", "Pods"), amount("gpus", "GPUs"))
    place = text(
        "nodes", "Where", draw=partial(_where, {node.name for node in view.accounts.nodes})
    )
    reason = text("reason", "Outlook", draw=_reason)
    message = text("message", "Details", draw=said)
    columns: dict[str, tuple[Column, ...]] = {
        "starts": (*size, place, message),
        "displaced": (*size, reason, place, message),
        "uncertain": (*size, replace(reason, title="Depends on"), message),
        "still_waiting": (*size, replace(reason, title="Reason"), message),
    }
    empty = "Nothing starts for certain."
    tables = {
        key: Table(TableSpec(own, empty), getattr(found, key), view.address, key)
        for key, own in columns.items()
    }
    pools = drawn(plans.LEDGER, pool=lambda row: widgets.link(links.pool(row.pool), row.pool))
    changed = [pool for pool in found.ledger if pool.before != pool.after]
    spec = TableSpec(pools, "No pool's GPUs change.")
    return tables | {"pools": Table(spec, changed, view.address, "pools")}


def _where(with_pages: set[str], row: PlannedWork) -> Markup:
    nodes = widgets.listed(
        [widgets.link(links.node(n) if n in with_pages else "", n) for n in row.nodes]
    )
    return nodes if row.nodes_certain or not row.nodes else Markup("for example ") + nodes


def _reason(row: PlannedWork) -> Markup:
    return widgets.reason(row.reason, True) if row.reason in OUTLOOKS else widgets.badge(row.reason)


def fixes(view: ConsoleView) -> ConsolePage:
    namespace, name, kind, pool = map(view.address.get, ("namespace", "name", "kind", "pool"))
    linked, scheduler = Mentions(view.accounts).linked, ""
    status, found = HTTPStatus.OK, Prospects()
    try:
        if pool:
            found = view.planner().freeing_a_node(pool, MOST_SECONDS)
        else:
            why = view.joined.explain(WorkloadName(namespace, name, kind))
            found, scheduler = view.planner().prospects(why, MOST_SECONDS), why.scheduler or ""
    except UserError as error:
        status, found = status_of(error), Prospects(notes=(f"No plan can be made: {error}.",))
    context = {
        "found": found,
        "pool": pool,
        "address_of": address_of,
        "linked": partial(linked, namespace=namespace, scheduler=scheduler),
    }
    title = f"Freeing a node of {pool}" if pool else f"What would start {namespace}/{name}"
    return ConsolePage("fixes.html", title, context, status)
