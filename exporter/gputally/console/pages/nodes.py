"""The list of nodes, which is also the map of every card, and one node."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from markupsafe import Markup

from gputally.analysis.join import Joined
from gputally.analysis.tenants.visible import VisibleCluster
from gputally.console import bars, links, widgets
from gputally.console.chart_range import chart_range
from gputally.console.fleet_map import node_cards
from gputally.console.pages import incidents
from gputally.console.search import Identifiers, Searched
from gputally.console.search_terms import of_nodes
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, not_found
from gputally.console.widgets import NOTATION
from gputally.model.cards import CardRow, HolderRow
from gputally.model.cluster import WorkloadId
from gputally.model.fleet import NodeHolder, NodeRow
from gputally.model.peers import ClusterSummary
from gputally.presentation import cards as card_columns
from gputally.presentation import nodes as node_columns
from gputally.presentation.columns import amount, drawn, swapped, text
from gputally.presentation.units import Notation
from gputally.presentation.unmeasured import why_unmeasured


def strip(view: ConsoleView, name: str) -> Markup:
    return bars.card_strip(view.joined.derive(lambda joined: node_cards(joined, name)))


def holder_links(holders: Sequence[NodeHolder], cluster: ClusterSummary | None = None) -> Markup:
    return widgets.listed(
        [
            widgets.link(links.workload(holder, cluster), node_columns.describe_holder(holder))
            for holder in holders
        ],
        most=8,
    )


def node_table(view: ConsoleView, rows: Sequence[NodeRow], name: str = "") -> Table:
    columns = node_columns.COLUMNS
    spec = TableSpec(
        columns=drawn(
            swapped(
                columns.console,
                columns["domains"].changed(hidden=not any(row.domains for row in rows)),
                columns["held_by"].changed(hidden=not any(row.held_by for row in rows)),
            ),
            held_by=lambda row: holder_links(row.held_by or ()),
            name=lambda row: widgets.node_link(row.name),
            status=lambda row: widgets.badge(node_columns.status(row)),
            pool=lambda row: widgets.link(links.pool(row.pool), row.pool),
            ledger=lambda row: strip(view, row.name),
            exporter=lambda row: widgets.badge(node_columns.exporter_status(row)),
        ),
        empty="No GPU node. Check the node selector, and that the device plugin runs.",
        search="Name, pool, model, label, pod or UID",
        also_searched=of_nodes(view),
        filters=(node_columns.BY_STATUS, node_columns.BY_STATE),
        sort="name",
    )
    return Table(spec, rows, view.address, name)


def holder_link(row: HolderRow) -> Markup:
    return widgets.workload_link(WorkloadId(row.namespace, row.workload_kind, row.workload))


def holder_use(row: HolderRow) -> Markup:
    if row.utilization is None and row.unmeasured:
        return Markup('<span class="unknown why">{}</span>').format(why_unmeasured(row.unmeasured))
    return bars.ratio_meter(row.utilization)


def use_of_share(row: HolderRow) -> float | None:
    """It is over 1 for a pod that uses more of a card than it was given, as sharing may allow."""
    if row.utilization is None or not row.allocated_gpus:
        return None
    return row.utilization / row.allocated_gpus


def holder_state(row: HolderRow) -> Markup:
    if not row.states:
        return widgets.badge("not_allocated")
    idle_for = (
        f" for {NOTATION.duration(row.idle_seconds, row.at_least)}" if row.idle_seconds else ""
    )
    return Markup('<span class="state">{} {}{}</span>').format(
        bars.card_square(row.states, "Its share"), " and ".join(row.states), idle_for
    )


PODS_ON_CARDS = TableSpec(
    columns=(
        text("pod", "Pod"),
        text("node", "Node", draw=lambda row: widgets.node_link(row.node)),
        amount("gpu", "Card"),
        text("uuid", "UUID", hidden=True),
        text("modes", "Mode", draw=lambda row: widgets.words(", ".join(row.modes))),
        amount("allocated_gpus", "Share"),
        text("states", "State", draw=holder_state),
        amount("utilization", "Use of the card", draw=holder_use),
        amount("share_utilization", "Use of its share", use_of_share, Notation.percent),
        amount("memory_used_bytes", "Memory used", unit=Notation.size),
        amount("memory_limit_bytes", "Memory limit", unit=Notation.size),
    ),
    empty="It has no pod on a GPU.",
)


CARDS = TableSpec(
    columns=drawn(
        card_columns.COLUMNS.console,
        node=lambda card: widgets.node_link(card.node),
        ledger=lambda card: bars.state_bar(card.states) if card.certain else widgets.UNKNOWN,
        verdict=lambda card: widgets.badge(card.verdict),
        utilization=lambda card: bars.ratio_meter(card.utilization),
        holders=lambda card: widgets.listed(list(dict.fromkeys(map(holder_link, card.holders)))),
    ),
    empty="It has no cards. Check its node selector.",
    search="Node, UUID, model or pod",
    filters=(card_columns.BY_HEALTH,),
    also_searched=(
        Identifiers("UUID", lambda card: card.uuid),
        Identifiers("Serial number", lambda card: card.serial_number),
        Searched("Workload", lambda card: (f"{h.namespace}/{h.workload}" for h in card.holders)),
    ),
)


class LazyCards(Sequence[CardRow]):
    """The cards are worked out node by node when they are asked for, since a page shows few."""

    def __init__(self, joined: VisibleCluster, rows: Sequence[NodeRow]) -> None:
        self._of_node = cache(lambda index: joined.cards(rows[index]))
        self._places = [(node, card) for node, row in enumerate(rows) for card in range(row.gpus)]

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, slice):
            return [self[index] for index in range(len(self))[which]]
        node, card = self._places[which]
        return self._of_node(node)[card]


def nodes(view: ConsoleView) -> ConsolePage:
    return ConsolePage(
        "list.html", "Nodes", {"table": node_table(view, view.accounts.nodes), "key": "cards"}
    )


def node(view: ConsoleView) -> ConsolePage:
    name = view.address.get("name")
    row = next((row for row in view.accounts.nodes if row.name == name), None)
    if row is None:
        raise not_found(f"GPU node {name}")

    def of_exporter(joined: Joined) -> dict[str, Any]:
        report = joined.ledger.gpu_nodes[name].report
        down = [source for source in report.sources if not source.up] if report else []
        return {"driver": report.driver if report else None, "sources_down": down}

    context = {
        "node": row,
        "held_by": holder_links(row.held_by or ()),
        "status": node_columns.status(row),
        **view.joined.derive(of_exporter),
        "cards": view.joined.cards(row),
        "cardless": [holder for holder in view.joined.holders(name) if not holder.uuid],
        "incidents": incidents.on_nodes(view, {name}),
        "history": chart_range(view, {"of": "node", "name": name}),
        "holder_link": holder_link,
        "holder_state": holder_state,
        "use_of_share": use_of_share,
        "why_unmeasured": why_unmeasured,
    }
    return ConsolePage("node.html", name, context)
