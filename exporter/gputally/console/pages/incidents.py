"""What is broken, and whom it hurts."""

from markupsafe import Markup

from gputally.console import links, widgets
from gputally.console.tables import Filter, Table, TableSpec, amount, text
from gputally.console.view import ConsolePage, ConsoleView
from gputally.model.fleet import CardRef, Incident


def _card(card: CardRef) -> str:
    return card.node if card.gpu is None else f"{card.node} card {card.gpu}"


def _places(incident: Incident) -> list[tuple[str, str]]:
    """The node and the name of each card or port that it is about."""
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
    if incident.verdict == "healthy":  # an application's fault leaves the card well
        return "job_fault"
    return incident.verdict or "suspected"


def worst_first(incident: Incident) -> tuple[int, float]:
    rank = {"failed": 0, "degraded": 1}.get(verdict(incident), 2)
    return rank, -sum(each.allocated_gpus for each in incident.workloads)


def incidents(view: ConsoleView) -> ConsolePage:
    spec = TableSpec(
        columns=(
            text("cards", "Where", lambda row: (name for _, name in _places(row)), subject),
            text("verdict", "Verdict", verdict, lambda row: widgets.badge(verdict(row))),
            text("reason", "Reason", hidden=True),
            text("message", "What happened"),
            text("fault", "Fault"),
            text("action", "Next action", show=lambda row: widgets.words(row.action)),
            text(
                "workloads",
                "Hurts",
                lambda row: (f"{each.namespace}/{each.name}" for each in row.workloads),
                lambda row: widgets.listed([widgets.workload_link(w) for w in row.workloads]),
            ),
            amount("workload_gpus", "Their GPUs", lambda row: -worst_first(row)[1] + 0),
            text(
                "since",
                "Since",
                lambda row: widgets.stamp(row.since),
                lambda row: widgets.ago(row.since, view.now),
            ),
        ),
        empty="No incident is known. Only nodes whose exporter reports are judged: see Nodes.",
        search="Node, reason or workload",
        filters=(Filter("verdict", "Verdict", lambda row: [verdict(row)]),),
    )
    table = Table(spec, sorted(view.accounts.incidents, key=worst_first), view.address)
    return ConsolePage("list.html", "Incidents", {"table": table})
