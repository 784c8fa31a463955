"""Turns a frame into lines, for a printout or fitted to a screen."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from rich.text import Text

from gputally.cli import bars, grid
from gputally.cli.sources import DUMP
from gputally.cli.top import tables
from gputally.cli.top.rows import MOST_NODES, Frame
from gputally.model.fleet import NodeRow
from gputally.model.text import duration, join_names, plural, printable
from gputally.presentation import nodes as node_columns
from gputally.presentation.ordering import Order
from gputally.presentation.units import TERMINAL

_HEADING_LINES = 2
_LEAST_ROWS = 4
_MOST_FAULTS = 5
_KEYS = "q quit  ↑↓ scroll  s sort: {key}  r reverse  - unknown"


class Title(Struct, frozen=True):
    source: str
    moment: str = ""  # This is the time of a source that never changes.


def printout(frame: Frame, title: Title, order: Order, width: int, now: float) -> list[Text]:
    lines = _spaced(tables.blocks(frame, order, width))
    key = grid.wrapped(grid.SIGNS if frame.nodes else "- is not known.", width, "dim")
    summary = [*_summary(frame, width), *_notices(frame, width)]
    return [_title(frame, title, now, width), *summary, Text(), *lines, Text(), *key]


class Layout(Struct, frozen=True):
    """This is what lies between the title and the keys, which does not change with the time."""

    fixed: Sequence[Text] = ()
    shown: Sequence[Text] = ()
    offset: int = 0  # This is the index of the first row that is shown.
    length: int = 0  # This counts all the rows.
    room: int = 0  # This is how many rows fit.


def layout(frame: Frame, order: Order, offset: int, width: int, height: int) -> Layout:
    # Below the tables of one node are others, which the first one's heading would mislabel.
    pinned = 0 if tables.one_node(frame) else _HEADING_LINES
    inside = height - 2 - pinned  # The title and the keys take a line source.
    # On a short screen the summary goes whole, since half a legend would mislead.
    spare = max(1, inside - _LEAST_ROWS)
    notices, summary = _notices(frame, width), [*_summary(frame, width), Text()]
    above = notices + summary if len(notices + summary) <= spare else notices[:spare]
    room = max(0, inside - len(above))
    # Laying out thousands of nodes takes seconds, so only those on the screen are.
    many = len(frame.nodes) > MOST_NODES
    lines = [] if many else _spaced(tables.blocks(frame, order, width))
    length = len(frame.nodes) if many else max(0, len(lines) - pinned)
    offset = max(0, min(offset, length - room))
    if many:
        lines = tables.node_table(frame, order, width, slice(offset, offset + room))
    shown = lines[pinned:] if many else lines[pinned + offset :][:room]
    return Layout([*above, *lines[:pinned]], shown, offset, length, room)


def fitted(
    frame: Frame, layout: Layout, title: Title, order: Order, width: int, now: float
) -> list[Text]:
    place = f"{layout.offset + 1}-{layout.offset + len(layout.shown)} of {layout.length}"
    hidden = len(layout.shown) < layout.length
    keys = _spread(Text(_KEYS.format(key=order.key), "dim"), Text(place if hidden else ""), width)
    padding = [Text()] * (layout.room - len(layout.shown))
    return [_title(frame, title, now, width), *layout.fixed, *layout.shown, *padding, keys]


def withdrawn(last: Frame, title: Title, problem: str, width: int, now: float) -> list[Text]:
    age = duration(now - last.taken_at)
    return [
        _spread(_name(title), Text("NO DATA", f"bold {bars.BAD}"), width),
        Text(),
        *grid.wrapped(f"{problem[:1].upper()}{problem[1:]}.", width),
        *grid.wrapped(f"The last data is {age} old, so its figures are withdrawn.", width),
        Text(),
        Text("Trying again. q quits.", "dim"),
    ]


def _spaced(blocks: Sequence[Sequence[Text]]) -> list[Text]:
    return [line for block in blocks for line in (Text(), *block)][1:]


def _spread(left: Text, right: Text, width: int) -> Text:
    """Puts two texts at the two ends of a line, and shortens the left one if it must."""
    left.truncate(max(1, width - right.cell_len - 1), overflow="ellipsis")
    gap = " " * (width - left.cell_len - right.cell_len) if right.plain else ""
    return Text.assemble(left, gap, right)


def _name(title: Title, node: str = "") -> Text:
    where = f"{node}, from {title.source}" if node else title.source
    return Text.assemble(("gputally top", "bold"), "  ", printable(where))


def _title(frame: Frame, title: Title, now: float, width: int) -> Text:
    age = title.moment or f"{duration(now - frame.taken_at)} old"
    right = Text.assemble(("SIMULATED  " if frame.simulated else "", "bold"), age)
    return _spread(_name(title, tables.one_node(frame)), right, width)


def _notices(frame: Frame, width: int) -> list[Text]:
    down = (
        f"! {source.message}"
        if source.name == DUMP
        else f"! {source.name} is down: {source.message}"
        for source in frame.sources
        if not source.up
    )
    faults = [f"! {fault}" for fault in frame.node_faults[:_MOST_FAULTS]]
    if more := len(frame.node_faults) - len(faults):
        faults.append(f"! And {more} more: narrow with --node, or see /api/v1/incidents.")
    faults += (f"! {unknown.message}" for unknown in frame.unknown_resources)
    return [
        *(line for text in faults for line in grid.wrapped(text, width, bars.BAD, "  ")),
        *(line for text in down for line in grid.wrapped(text, width, bars.DOUBTFUL, "  ")),
        *grid.wrapped(frame.remark, width, "dim"),
    ]


def _summary(frame: Frame, width: int) -> list[Text]:
    nodes = frame.summed_nodes
    if not nodes:
        return []
    states: Counter[str] = Counter()
    for node in nodes:
        states.update(node.states)
    gpus = sum(node.gpus for node in nodes)
    facts = [
        f"{plural(gpus, 'GPU')} on {plural(len(nodes), 'node')}",
        f"{TERMINAL.number(sum(node.allocated_gpus for node in nodes))} allocated",
    ]
    busy, measured = (
        sum(node.busy_gpus or 0 for node in nodes),
        sum(node.measured_gpus for node in nodes),
    )
    if measured >= gpus:
        facts.append(f"{TERMINAL.number(busy)} busy")
    elif busy:
        facts.append(f"at least {TERMINAL.number(busy)} busy")
    return [
        *grid.wrapped(", ".join(facts), width),
        bars.state_bar(states, width),
        *bars.legend(states, width),
        *(grid.wrapped(_about(nodes[0]), width) if len(nodes) == 1 else ()),
    ]


def _about(node: NodeRow) -> str:
    place = f"It is in {join_names(node_columns.domains(node))}." if node.domains else ""
    drain = "" if node.held_by is None else node_columns.describe_drain(node.name, node.held_by)
    return f"{place} {drain}"
