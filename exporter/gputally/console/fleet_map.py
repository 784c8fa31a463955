"""The map of the fleet: a cell for each card, coloured by its state or by its use."""

import heapq
import math
from collections.abc import Mapping, Sequence
from operator import attrgetter

from markupsafe import Markup
from msgspec import Struct

from gputally.analysis.join import Joined
from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.ledger.totals import rounded
from gputally.analysis.rows import cards
from gputally.analysis.tenants.visible import VisibleCluster
from gputally.console import bars, widgets
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsoleView, Tab
from gputally.model.fleet import NodeRow, State
from gputally.model.grouping import group_by
from gputally.model.health import Verdict
from gputally.model.text import printable
from gputally.presentation import ledger
from gputally.presentation import nodes as node_columns
from gputally.presentation.filters import Filter

_MOST_CARDS_AS_ELEMENTS = 1024  # A script draws more than this on a canvas.
_MOST_POOLS = 30
_MOST_SQUARES = 800
_LETTERS = {state: letter for state, (letter, _) in bars.LEGEND.items()}
_PERCENT = [f"{percent:02x}" for percent in range(101)]


class MappedPool(Struct, frozen=True):
    name: str | None  # None stands for the smaller pools together.
    title: str
    strips: Sequence[tuple[str | None, Markup]]  # Each has its node's name, if it is one node's.
    encoded: str = ""  # This is for the canvas, whose strips are only a summary.


class FleetMap(Struct, frozen=True):
    choice: Table  # It chooses the nodes, by the address.
    colours: Sequence[Tab]
    by_use: bool
    gpus: int
    per_square: int  # This is how many cards one square of the summary stands for.
    pools: Sequence[MappedPool]


def node_cards(joined: Joined, name: str) -> bars.NodeCards:
    node = joined.ledger.gpu_nodes[name]
    return bars.NodeCards(
        states=cards.card_states(node),
        use=[used.busy for used in node.card_usage],
        degraded=_degraded(node),
        certain=cards.placed_for_certain(node),
    )


def _degraded(node: NodeLedger) -> list[int]:
    judged = node.report.health if node.report else ()
    uuids = {own.uuid for own in judged if own.findings and own.verdict == Verdict.DEGRADED}
    return [place for place, card in enumerate(node.cards) if card.uuid in uuids] if uuids else []


def fleet_map(view: ConsoleView) -> FleetMap:
    by_use = view.address.get("map.colour") == "use"
    choice = Table(_choice(view), view.accounts.nodes, view.address, "map")
    gpus = sum(node.gpus for node in choice.rows)
    on_canvas = gpus > _MOST_CARDS_AS_ELEMENTS
    per_square = math.ceil(gpus / _MOST_SQUARES) if on_canvas else 1
    titles = {pool.name: pool.display_name for pool in view.accounts.pools}

    def mapped(name: str | None, nodes: Sequence[NodeRow]) -> MappedPool:
        title = "Smaller pools" if name is None else titles[name]
        if on_canvas:
            lines = view.joined.once_per_cycle(_lines)
            encoded = "\n".join([lines[node.name] for node in nodes])
            return MappedPool(name, title, [(None, _summary(nodes, per_square))], encoded)
        each = view.joined.derive(
            lambda joined: {n.name: node_cards(joined, n.name) for n in nodes}
        )
        strips = [(node, bars.card_strip(own, by_use, most=None)) for node, own in each.items()]
        return MappedPool(name, title, strips)

    colours = [
        Tab(title, view.address.changed({"map.colour": value}), by_use == bool(value))
        for title, value in (("State", None), ("Use", "use"))
    ]
    pools = [mapped(name, nodes) for name, nodes in _by_pool(choice.rows).items()]
    return FleetMap(choice, colours, by_use, gpus, per_square, pools)


def _choice(view: ConsoleView) -> TableSpec:
    in_trouble = {
        card.node
        for incident in view.accounts.incidents
        if incident.verdict == Verdict.DEGRADED
        for card in incident.cards
    }

    def kinds_of_card(node: NodeRow) -> list[str | None]:
        present = list(node_columns.BY_STATE.values(node))
        return [*present, Verdict.DEGRADED] if node.name in in_trouble else present

    return TableSpec(
        columns=[
            *node_columns.COLUMNS.pick("name", "models"),
            node_columns.COLUMNS["domains"].changed(hidden=False),
        ],
        empty="",
        search="Node, model or rack",
        filters=(
            Filter("pool", "Pool", lambda node: [node.pool]),
            Filter("state", "Has cards", kinds_of_card),
        ),
        sort="name",
    )


def _by_pool(nodes: Sequence[NodeRow]) -> Mapping[str | None, Sequence[NodeRow]]:
    every = group_by((node for node in nodes if node.gpus), attrgetter("pool"))
    largest = heapq.nlargest(_MOST_POOLS, every, key=lambda pool: sum(n.gpus for n in every[pool]))
    groups: dict[str | None, Sequence[NodeRow]] = {pool: every.pop(pool) for pool in largest}
    if every:
        groups[None] = [node for own in every.values() for node in own]
    return groups


def _lines(visible: VisibleCluster) -> Mapping[str, str]:
    def by_node(joined: Joined) -> dict[str, str]:
        return {name: _encoded(name, node) for name, node in joined.ledger.gpu_nodes.items()}

    return visible.derive(by_node)


def _encoded(name: str, node: NodeLedger) -> str:
    """Writes the line that static/fleet_map.js reads. As elements, 40,000 cards are megabytes.

    Its fields are the name, each card's main state, each card's use as two hexadecimal digits of a
    percentage, the places of degraded cards and of shared ones, and whether the places are certain.
    """
    if whole := cards.whole_card_states(node):
        main, shared = whole, []
    else:
        each = cards.card_states(node)
        main = list(map(_main_state, each))
        shared = [place for place, states in enumerate(each) if len(states) > 1]
    uses = [used.busy for used in node.card_usage]
    fields = (
        printable(name),
        "".join(map(_LETTERS.__getitem__, main)),
        "".join(["--" if n is None else _PERCENT[round(100 * n) if n < 1 else 100] for n in uses]),
        ",".join(map(str, _degraded(node))),
        ",".join(map(str, shared)),
        "" if (whole and not node.supply.withheld) or cards.placed_for_certain(node) else "?",
    )
    return "\t".join(fields)


def _main_state(states: Mapping[str, float]) -> str:
    if State.UNHEALTHY in states:
        return State.UNHEALTHY
    return max(states, key=states.__getitem__, default=State.UNMEASURED)


def _summary(nodes: Sequence[NodeRow], per_square: int) -> Markup:
    # The count is rounded up, so that one broken card among thousands still shows.
    squares = (
        bars.card_square({state: 1}, f"{widgets.NOTATION.number(gpus)} cards")
        * math.ceil(rounded(gpus / per_square))
        for state in ledger.STATES
        if (gpus := sum(node.states[state] for node in nodes))
    )
    return Markup('<span class="strip">{}</span>').format(Markup().join(squares))
