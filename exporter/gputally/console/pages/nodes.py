"""The list of nodes, which is also the map of every card, and one node."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from markupsafe import Markup

from gputally.analysis.join import Joined
from gputally.analysis.rows import cards
from gputally.console import columns, links, widgets
from gputally.console.tables import Filter, Table, TableSpec, amount, text
from gputally.console.view import ConsolePage, ConsoleView, not_found
from gputally.model.cards import CardRow, HolderRow
from gputally.model.cluster import WorkloadId
from gputally.model.fleet import NodeRow
from gputally.model.health import Verdict


def status(row: NodeRow) -> str:
    return "not ready" if not row.ready else "cordoned" if row.cordoned else "ready"


def strip(view: ConsoleView, name: str) -> Markup:
    ledger = view.joined.ledger.gpu_nodes[name]
    return widgets.strip(cards.card_states(ledger), cards.placed_for_certain(ledger))


def _exporter(row: NodeRow) -> str | None:
    return {True: "ready", False: "down", None: None}[row.exporter_up]


def node_table(view: ConsoleView, rows: Sequence[NodeRow], name: str = "") -> Table:
    spec = TableSpec(
        columns=(
            text("name", "Node", show=lambda row: widgets.link(links.node(row.name), row.name)),
            text("status", "Status", status, lambda row: widgets.badge(status(row))),
            text("pool", "Pool", show=lambda row: widgets.link(links.pool(row.pool), row.pool)),
            text("models", "Model"),
            text(
                "ledger",
                "Cards",
                lambda row: widgets.described(row.states),
                lambda row: strip(view, row.name),
            ),
            amount("gpus", "GPUs"),
            amount("allocated_gpus", "Allocated"),
            *columns.busy(of_all_cards=True),
            *columns.state_columns(widgets.STATES),
            text("exporter", "Exporter", _exporter, lambda row: widgets.badge(_exporter(row))),
        ),
        empty="No GPU node. Check the node selector, and that the device plugin runs.",
        search="Name, pool or model",
        filters=(
            Filter("status", "Status", lambda row: [status(row)]),
            Filter("state", "Has cards", lambda row: [s for s, n in row.states.items() if n]),
        ),
        sort="name",
    )
    return Table(spec, rows, view.address, name)


def holder_link(row: HolderRow) -> Markup:
    return widgets.workload_link(WorkloadId(row.namespace, row.workload_kind, row.workload))


def holder_use(row: HolderRow) -> Markup:
    if row.utilization is None and row.unmeasured:
        return Markup('<span class="unknown">{}</span>').format(widgets.words(row.unmeasured))
    return widgets.meter(row.utilization, 1, widgets.percent(row.utilization))


def holder_state(row: HolderRow) -> Markup:
    if not row.states:
        return widgets.badge("not_allocated")
    idle_for = f" for {widgets.duration(row.idle_seconds, row.at_least)}" * bool(row.idle_seconds)
    return Markup('<span class="state">{} {}{}</span>').format(
        widgets.cell(row.states, "Its share"), " and ".join(row.states), idle_for
    )


_NODE = text("node", "Node", show=lambda row: widgets.link(links.node(row.node), row.node))
PODS_ON_CARDS = TableSpec(
    columns=(
        text("pod", "Pod"),
        _NODE,
        amount("gpu", "Card"),
        text("uuid", "UUID", hidden=True),
        text("modes", "Mode", show=lambda row: widgets.words(", ".join(row.modes))),
        amount("allocated_gpus", "Share"),
        text("states", "State", show=holder_state),
        amount("utilization", "Use of the card", show=holder_use),
        amount("memory_used_bytes", "Memory used", form=widgets.size),
        amount("memory_limit_bytes", "Memory limit", form=widgets.size),
    ),
    empty="It has no pod on a GPU.",
)


def _card_states(row: CardRow) -> str | None:
    return widgets.described(row.states) if row.certain else None


CARDS = TableSpec(
    columns=(
        _NODE,
        amount("gpu", "Card"),
        text("uuid", "UUID", hidden=True),
        text("serial_number", "Serial number", hidden=True),
        text("board_part_number", "Board part number", hidden=True),
        text("model", "Model"),
        text(
            "ledger",
            "Ledger",
            _card_states,
            lambda row: widgets.bar(row.states) if row.certain else widgets.UNKNOWN,
        ),
        text("verdict", "Health", show=lambda row: widgets.badge(row.verdict)),
        amount("utilization", "Use", form=lambda v: widgets.meter(v, 1, widgets.percent(v))),
        amount("memory_used_bytes", "Memory used", form=widgets.size),
        amount("power_watts", "Power", form=lambda value: widgets.in_unit(value, "W")),
        amount("temperature_celsius", "Temperature", form=lambda v: widgets.in_unit(v, "°C")),
        text(
            "holders",
            "Held by",
            lambda row: (f"{each.namespace}/{each.pod}" for each in row.holders),
            lambda row: widgets.listed(list(dict.fromkeys(map(holder_link, row.holders)))),
        ),
    ),
    empty="It has no cards. Check its node selector.",
    search="Node, UUID, model or pod",
    filters=(Filter("health", "Health", lambda row: [row.verdict or ""], tuple(Verdict)),),
)


class Cards(Sequence[CardRow]):
    """Worked out node by node when asked for, since a page shows 50 of thousands."""

    def __init__(self, joined: Joined, rows: Sequence[NodeRow]) -> None:
        self._of_node = cache(lambda index: joined.cards(rows[index]))
        self._places = [(index, n) for index, row in enumerate(rows) for n in range(row.gpus)]

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, slice):
            return [self[each] for each in range(len(self))[which]]
        node, card = self._places[which]
        return self._of_node(node)[card]


def nodes(view: ConsoleView) -> ConsolePage:
    return ConsolePage(
        "list.html", "Nodes", {"table": node_table(view, view.accounts.nodes), "key": "all"}
    )


def node(view: ConsoleView) -> ConsolePage:
    name = view.address.get("name")
    row = next((each for each in view.accounts.nodes if each.name == name), None)
    if row is None:
        raise not_found(f"GPU node {name}")
    report = view.joined.ledger.gpu_nodes[name].report
    context = {
        "node": row,
        "status": status(row),
        "driver": report.driver if report else None,
        "sources_down": [each for each in report.sources if not each.up] if report else [],
        "cards": view.joined.cards(row),
        "cardless": [each for each in view.joined.holders(name) if not each.uuid],
        "incidents": [e for e in view.accounts.incidents if e.is_on(name)],
        "holder_link": holder_link,
        "holder_state": holder_state,
    }
    return ConsolePage("node.html", name, context)
