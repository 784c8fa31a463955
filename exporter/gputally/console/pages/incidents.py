"""What is broken, and whom it hurts."""

from collections.abc import Collection

from markupsafe import Markup

from gputally.console import cells, links, widgets
from gputally.console.search import Identifiers, Searched
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView
from gputally.model.cluster import QueueId
from gputally.model.fleet import CardRef, Incident
from gputally.presentation import names
from gputally.presentation.columns import amount, text
from gputally.presentation.filters import Filter


def _card(card: CardRef) -> str:
    return card.node if card.gpu is None else f"{card.node} card {card.gpu}"


def _places(incident: Incident) -> list[tuple[str, str]]:
    """Gives the node and the name of each card or port that it is about."""
    if part := incident.part:
        name = f"{part.node} {part.device} port {part.port}" if part.device else part.node
        return [(part.node, name)]
    return [(card.node, _card(card)) for card in incident.cards]


def subject(incident: Incident) -> Markup:
    places = [widgets.link(links.node(node), name) for node, name in _places(incident)]
    if not (incident.suspected and incident.workloads):
        return widgets.listed(places)
    workload = widgets.workload_link(incident.workloads[0])
    return (
        Markup("<span>{} on {}</span>").format(workload, widgets.listed(places))
        if places
        else workload
    )


def verdict(incident: Incident) -> str:
    if incident.verdict == "healthy":  # An application's fault leaves the card healthy.
        return "job_fault"
    return incident.verdict or "suspected"


def _hurt_gpus(incident: Incident) -> float:
    return sum(workload.allocated_gpus for workload in incident.workloads)


def _hurt_links(incident: Incident) -> Markup:
    return widgets.listed([widgets.workload_link(workload) for workload in incident.workloads])


def _queues(incident: Incident) -> list[QueueId]:
    return sorted({queue for workload in incident.workloads for queue in workload.queues})


def on_nodes(view: ConsoleView, nodes: Collection[str]) -> list[Incident]:
    def is_there(incident: Incident) -> bool:
        places = {node for node, _ in _places(incident)}
        # A hang need not point at any card, and is then where the workload is.
        of_pods = (pod.node for workload in incident.workloads for pod in workload.pods)
        return any(node in nodes for node in places or of_pods)

    return sorted(filter(is_there, view.accounts.incidents), key=worst_first)


def in_queues(view: ConsoleView, queues: Collection[QueueId]) -> list[Incident]:
    hurting = (row for row in view.accounts.incidents if any(q in queues for q in _queues(row)))
    return sorted(hurting, key=worst_first)


def worst_first(incident: Incident) -> tuple[int, float]:
    rank = {"failed": 0, "degraded": 1}.get(verdict(incident), 2)
    return rank, -_hurt_gpus(incident)


def incidents(view: ConsoleView) -> ConsolePage:
    spec = TableSpec(
        columns=(
            text("cards", "Where", lambda row: (name for _, name in _places(row)), draw=subject),
            cells.badge_column("verdict", "Verdict", verdict),
            text("reason", "Reason", hidden=True),
            text("message", "What happened"),
            text("fault", "Fault"),
            text("action", "Next action", draw=lambda row: widgets.words(row.action)),
            text(
                "workloads",
                "Hurts",
                lambda row: map(names.workload_name, row.workloads),
                draw=_hurt_links,
            ),
            amount("workload_gpus", "Their GPUs", _hurt_gpus),
            text(
                "queues",
                "Queue",
                lambda row: map(names.queue_name, _queues(row)),
                draw=lambda row: widgets.queue_links(_queues(row)),
            ),
            cells.time_column("since", "Since", lambda row: row.since, view.now),
        ),
        empty="No incident is known. Only nodes whose exporter reports are judged: see Nodes.",
        search="Node, reason, workload or queue",
        filters=(Filter("verdict", "Verdict", lambda row: [verdict(row)]),),
        also_searched=(
            Searched("Reason", lambda row: row.reason),
            Searched("Pod", lambda row: (pod.name for pod in row.pods)),
            Identifiers("UUID", lambda row: (card.uuid for card in row.cards)),
        ),
    )
    table = Table(spec, sorted(view.accounts.incidents, key=worst_first), view.address)
    return ConsolePage("list.html", "Incidents", {"table": table})
