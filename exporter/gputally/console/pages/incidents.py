"""What is broken, and whom it hurts."""

from markupsafe import Markup

from gputally.console import cells, links, widgets
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView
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
    if incident.suspected and incident.workloads:
        return widgets.workload_link(incident.workloads[0])
    return widgets.listed(
        [widgets.link(links.node(node), name) for node, name in _places(incident)]
    )


def verdict(incident: Incident) -> str:
    if incident.verdict == "healthy":  # An application's fault leaves the card healthy.
        return "job_fault"
    return incident.verdict or "suspected"


def _hurt_gpus(incident: Incident) -> float:
    return sum(workload.allocated_gpus for workload in incident.workloads)


def _hurt_links(incident: Incident) -> Markup:
    return widgets.listed([widgets.workload_link(workload) for workload in incident.workloads])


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
            cells.time_column("since", "Since", lambda row: row.since, view.now),
        ),
        empty="No incident is known. Only nodes whose exporter reports are judged: see Nodes.",
        search="Node, reason or workload",
        filters=(Filter("verdict", "Verdict", lambda row: [verdict(row)]),),
    )
    table = Table(spec, sorted(view.accounts.incidents, key=worst_first), view.address)
    return ConsolePage("list.html", "Incidents", {"table": table})
