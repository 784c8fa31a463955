"""The tables of one frame."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from rich.text import Text

from gputally.cli import bars, grid
from gputally.cli.grid import Cell, safe
from gputally.cli.top.rows import MOST_NODES, Frame, PodUse, ProcessRow, TopCard
from gputally.model.fleet import NodeRow, State
from gputally.model.health import Verdict
from gputally.model.text import duration, join_names
from gputally.presentation import cards as card_columns
from gputally.presentation import nodes as node_columns
from gputally.presentation.columns import Column, amount, drawn, swapped, text
from gputally.presentation.ledger import present_states
from gputally.presentation.ordering import Order
from gputally.presentation.units import TERMINAL, Notation

_STATE_WIDTH = 10
_NODE_BAR_WIDTH = 8
_MOST_WORKLOADS = 3


def blocks(frame: Frame, order: Order, width: int) -> list[list[Text]]:
    """Gives the main table, then any other tables and notes."""
    if frame.nodes:
        return [node_table(frame, order, width, slice(None))]
    if not frame.cards:
        return [[Text("No GPU to show.")]]
    cards = order.sort(frame.cards, card_columns.SORTS)
    tables: list[tuple[Sequence[Column], Sequence[Any]]] = [(_ACROSS_NODES, cards)]
    if one_node(frame):
        tables = [
            (_ONE_NODE if cards[0].states is None else _ONE_NODE_WITH_LEDGER, cards),
            (_SLICES, [(card, instance) for card in cards for instance in card.slices]),
            (_PODS, [(card, holder) for card in cards for holder in card.holders]),
            (_PROCESSES, [(card, process) for card in cards for process in card.processes or ()]),
        ]
    laid = [grid.lay_out(columns, rows, width, shorten=True) for columns, rows in tables if rows]
    notes = [line for note in _notes(cards) for line in grid.wrapped(note, width, indent="  ")]
    return [*laid, notes] if notes else laid


def node_table(frame: Frame, order: Order, width: int, part: slice) -> list[Text]:
    columns = _node_columns(frame.workloads_by_node, one_line=len(frame.nodes) > MOST_NODES)
    return grid.lay_out(
        columns, order.sort(frame.nodes, node_columns.SORTS)[part], width, shorten=True
    )


def one_node(frame: Frame) -> str:
    """Gives the node's name if every card is on one node, and else nothing."""
    nodes = {card.node for card in frame.cards}
    return nodes.pop() if len(nodes) == 1 else ""


def _notes(cards: Sequence[TopCard]) -> list[str]:
    notes = [
        f"{card.node} GPU {_index(card)}: {finding.message}"
        for card in cards
        for finding in card.findings
    ]
    if not all(card.certain for card in cards):
        notes.append("~ The node has this state, but perhaps on another of its cards.")
    if any(card.processes is not None for card in cards) or cards[0].states is None:
        unlisted = [_index(card) for card in cards if card.processes is None]
        if unlisted:
            notes.append(f"Processes are not listed for GPU {', '.join(unlisted)}.")
    return notes


def _index(card: TopCard) -> str:
    return TERMINAL.unknown if card.gpu is None else str(card.gpu)


def _state(card: TopCard) -> Text:
    """A card in one state gets that state's name, and a divided card gets a bar."""
    parts = present_states(card.states or {})
    cell = bars.state_bar(parts, _STATE_WIDTH)
    if len(parts) == 1:
        cell = safe(state := next(iter(parts)), bars.colour(state))
    return cell if card.certain else Text.assemble("~", cell)


def _health(card: TopCard) -> Text:
    styles: dict[str | None, str] = {
        Verdict.FAILED: bars.BAD,
        Verdict.DEGRADED: bars.DOUBTFUL,
    }
    word = "ok" if card.verdict == Verdict.HEALTHY else card.verdict
    return safe(word or TERMINAL.unknown, styles.get(card.verdict, ""))


def _memory(row: Any) -> str:
    used = TERMINAL.gibibytes(row.memory_used_bytes)
    return f"{used}/{TERMINAL.whole_gibibytes(row.memory_total_bytes)}"


def _pod(row: PodUse | ProcessRow) -> str:
    return f"{row.namespace}/{row.pod}" if row.pod else ""


def _holders(card: TopCard) -> list[Cell]:
    if not card.holders and (card.states or {}).get(State.UNMEASURED):
        return [Text("(not known)", "dim")]
    return [_pod(holder) for holder in card.holders]


def _idle_for(pod: PodUse) -> Cell:
    if pod.idle_seconds is None:
        return ""
    return Text(f"idle {duration(pod.idle_seconds, pod.at_least)}", bars.colour(State.IDLE))


def _on_a_card(*columns: Column) -> list[Column]:
    """The rows of the lower tables are pairs of a card and something on it."""
    index = card_columns.COLUMNS["gpu"].of(itemgetter(0))
    return [index, *(column.of(itemgetter(1)) for column in columns)]


_ACROSS_NODES = drawn(
    card_columns.COLUMNS.terminal,
    ledger=_state,
    verdict=_health,
    memory_used_bytes=_memory,
    holders=_holders,
)
_ONE_NODE_WITH_LEDGER = [
    column.changed(if_room=0)
    for column in _ACROSS_NODES
    if column.key not in ("node", "pool", "holders")
]
_ONE_NODE = [column for column in _ONE_NODE_WITH_LEDGER if column.key != "ledger"]

_USE = (
    amount("utilization", "Busy", unit=Notation.percent),
    amount("memory_used_bytes", "GiB", unit=Notation.gibibytes),
)
_SLICES = _on_a_card(
    amount("gpu_instance", "MIG instance"),
    text("profile", "Profile"),
    amount("activity", "Busy", unit=Notation.percent),
    amount("memory_used_bytes", "GiB", draw=_memory),
)
_PODS = _on_a_card(
    text("pod", "Pod", _pod),
    amount("allocated_gpus", "Holds"),
    *_USE,
    text("idle_seconds", "", draw=_idle_for, bounded=True),
)
_PROCESSES = _on_a_card(
    amount("pid", "PID"),
    text("command", "Command", lambda process: process.command or None),
    *_USE,
    text("pod", "", _pod),
)


def _node_columns(
    workloads_by_node: Mapping[str, Sequence[str]] | None, one_line: bool
) -> list[Column]:
    columns = drawn(
        node_columns.COLUMNS.terminal,
        ledger=lambda node: bars.state_bar(node.states, _NODE_BAR_WIDTH),
    )
    if workloads_by_node is None:
        return columns

    def workloads(node: NodeRow) -> Sequence[Cell]:
        names = workloads_by_node.get(node.name, ())
        if one_line:
            return [join_names(names, most=1)]
        if len(names) <= _MOST_WORKLOADS:
            return names
        shown = names[: _MOST_WORKLOADS - 1]
        return [*shown, Text(f"and {len(names) - len(shown)} more", "dim")]

    # The figures of use make room for the workloads.
    use = node_columns.COLUMNS.pick("idle_gpus", "busy_gpus")
    columns = swapped(columns, *(column.changed(if_room=1) for column in use))
    return [*columns, text("workloads", "Workloads", workloads)]
