"""Pure: the tables of one frame."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rich.text import Text

from gputally.cli import figures, grid
from gputally.cli.figures import UNKNOWN, amount, gibibytes, percent, whole
from gputally.cli.grid import Cell, Column, names, safe, words
from gputally.cli.listings import state_column
from gputally.cli.selection import Order
from gputally.cli.top.rows import (
    CARD_SORTS,
    MOST_NODES,
    NODE_SORTS,
    Frame,
    PodUse,
    ProcessRow,
    TopCard,
)
from gputally.model.fleet import NodeRow, State
from gputally.model.health import Verdict
from gputally.model.text import duration, join_names

_STATE_WIDTH = 10
_MOST_TENANTS = 3


def blocks(frame: Frame, order: Order, width: int) -> list[list[Text]]:
    """The first is the main table."""
    if frame.nodes:
        return [node_table(frame, order, width, slice(None))]
    if not frame.cards:
        return [[Text("No GPU to show.")]]
    cards = order.of(frame.cards, CARD_SORTS)
    tables: list[tuple[Sequence[Column], Sequence[Any]]] = [(_ACROSS_NODES, cards)]
    if one_node(frame):
        tables = [
            (_ONE_NODE if cards[0].states is None else _ONE_NODE_WITH_LEDGER, cards),
            (_SLICES, [(card, each) for card in cards for each in card.slices]),
            (_PODS, [(card, each) for card in cards for each in card.holders]),
            (_PROCESSES, [(card, each) for card in cards for each in card.processes or ()]),
        ]
    laid = [grid.lay_out(columns, rows, width, shorten=True) for columns, rows in tables if rows]
    notes = [line for note in _notes(cards) for line in grid.wrapped(note, width, indent="  ")]
    return [*laid, notes] if notes else laid


def node_table(frame: Frame, order: Order, width: int, part: slice) -> list[Text]:
    columns = _node_columns(frame.tenants, one_line=len(frame.nodes) > MOST_NODES)
    return grid.lay_out(columns, order.of(frame.nodes, NODE_SORTS)[part], width, shorten=True)


def one_node(frame: Frame) -> str:
    """Its name, if every card is on it."""
    nodes = {each.node for each in frame.cards}
    return nodes.pop() if len(nodes) == 1 else ""


def _notes(cards: Sequence[TopCard]) -> list[str]:
    notes = [
        f"{card.node} GPU {_index(card)}: {each.message}"
        for card in cards
        for each in card.findings
    ]
    if not all(card.certain for card in cards):
        notes.append("~ The node has this state, but perhaps on another of its cards.")
    if any(card.processes is not None for card in cards) or cards[0].states is None:
        unlisted = [_index(card) for card in cards if card.processes is None]
        if unlisted:
            notes.append(f"Processes are not listed for GPU {', '.join(unlisted)}.")
    return notes


def _index(card: TopCard) -> str:
    return UNKNOWN if card.gpu is None else str(card.gpu)


def _state(card: TopCard) -> Text:
    """The word for a whole card, and a bar for a divided one."""
    parts = figures.present(card.states or {})
    text = figures.bar(parts, _STATE_WIDTH)
    if len(parts) == 1:
        text = safe(state := next(iter(parts)), figures.colour(state))
    return text if card.certain else Text.assemble("~", text)


def _health(card: TopCard) -> Text:
    styles: dict[str | None, str] = {
        Verdict.FAILED: figures.BAD,
        Verdict.DEGRADED: figures.DOUBTFUL,
    }
    word = "ok" if card.verdict == Verdict.HEALTHY else card.verdict
    return safe(word or UNKNOWN, styles.get(card.verdict, ""))


def _memory(row: Any) -> str:
    size = row.memory_total_bytes
    return f"{gibibytes(row.memory_used_bytes)}/{whole(size and size / 2**30, '')}"


def _pod(row: PodUse | ProcessRow) -> str:
    return f"{row.namespace}/{row.pod}" if row.pod else ""


def _holders(card: TopCard) -> list[Cell]:
    if not card.holders and (card.states or {}).get(State.UNMEASURED):
        return [Text("(not known)", "dim")]
    return [_pod(each) for each in card.holders]


_GPU = Column("GPU", _index)
_MODEL = names("Model", lambda card: card.model)
_STATE = words("State", _state)
_HEALTH = words("Health", _health)
_BUSY = Column("Busy", lambda card: percent(card.utilization))
_MEMORY = Column("GiB", _memory)


def _sensors(spare: int) -> tuple[Column, Column]:
    return (
        Column("Power", lambda card: whole(card.power_watts, " W"), spare=spare),
        Column("Temp.", lambda card: whole(card.temperature_celsius, "°C"), spare=spare),
    )


_ONE_NODE = (_GPU, _MODEL, _HEALTH, _BUSY, _MEMORY, *_sensors(0))
_ONE_NODE_WITH_LEDGER = (_GPU, _MODEL, _STATE, _HEALTH, _BUSY, _MEMORY, *_sensors(0))
_ACROSS_NODES = (
    names("Node", lambda card: card.node),
    _GPU,
    names("Model", lambda card: card.model, spare=2),
    names("Pool", lambda card: card.pool, spare=3),
    _STATE,
    _HEALTH,
    _BUSY,
    _MEMORY,
    *_sensors(1),
    names("Pods", _holders),
)


def _part(read: Callable[[Any], Cell]) -> Callable[[tuple[TopCard, Any]], Cell]:
    """The rows of the lower tables are pairs of a card and something on it."""
    return lambda pair: read(pair[1])


def _idle_for(pod: PodUse) -> Cell:
    if pod.idle_seconds is None:
        return ""
    return Text(f"idle {duration(pod.idle_seconds, pod.at_least)}", figures.colour(State.IDLE))


_ON_GPU = Column("GPU", lambda pair: _index(pair[0]))
_USE = (
    Column("Busy", _part(lambda row: percent(row.utilization))),
    Column("GiB", _part(lambda row: gibibytes(row.memory_used_bytes))),
)
_SLICES = (
    _ON_GPU,
    Column("MIG instance", _part(lambda row: str(row.gpu_instance))),
    names("Profile", _part(lambda row: row.profile)),
    Column("Busy", _part(lambda row: percent(row.activity))),
    Column("GiB", _part(_memory)),
)
_PODS = (
    _ON_GPU,
    names("Pod", _part(_pod)),
    Column("Holds", _part(lambda row: amount(row.allocated_gpus))),
    *_USE,
    words("", _part(_idle_for)),
)
_PROCESSES = (
    _ON_GPU,
    Column("PID", _part(lambda row: str(row.pid))),
    names("Command", _part(lambda row: row.command or UNKNOWN)),
    *_USE,
    names("", _part(_pod)),
)


def _node_ledger(node: NodeRow) -> Text:
    return figures.bar(node.states, 8)


def _node_columns(tenants: Mapping[str, Sequence[str]] | None, one_line: bool) -> list[Column]:
    def workloads(node: NodeRow) -> list[Cell]:
        every = (tenants or {}).get(node.name, ())
        if one_line:
            return [join_names(every, most=1)]
        shown = every if len(every) <= _MOST_TENANTS else every[: _MOST_TENANTS - 1]
        more = len(every) - len(shown)
        return [*shown, *[Text(f"and {more} more", "dim")] * bool(more)]

    spare = 0 if tenants is None else 1
    return [
        names("Node", lambda node: node.name),
        names("Pool", lambda node: node.pool, spare=2),
        Column("GPUs", lambda node: str(node.gpus)),
        words("State", _node_ledger),
        Column("Alloc.", lambda node: amount(node.allocated_gpus)),
        state_column("Idle", State.IDLE, spare),
        state_column("Sick", State.UNHEALTHY),
        state_column("Free", State.FREE),
        Column("Busy", lambda node: figures.busy(node, node.gpus), spare=spare),
        *([] if tenants is None else [names("Workloads", workloads)]),
    ]
