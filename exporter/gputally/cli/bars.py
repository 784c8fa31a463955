"""The ledger's states as the terminal's colours, bars and legends."""

from collections.abc import Mapping

from rich.text import Text

from gputally.model.fleet import State
from gputally.presentation.ledger import present_states
from gputally.presentation.units import TERMINAL

# Each state has a mark of its own, so that a bar can be read with no colour.
_MARKS: dict[str, tuple[str, str]] = {
    State.ACTIVE: ("█", "#009E73"),
    State.IDLE: ("▒", "#E69F00"),
    State.UNMEASURED: ("?", "#9AA0A6"),
    State.UNHEALTHY: ("X", "#D5381E"),
    State.UNAVAILABLE: ("=", "#5C6370"),
    State.STRANDED: ("/", "#CC79A7"),
    State.FREE: ("·", "#56B4E9"),
}
BAD, DOUBTFUL = _MARKS[State.UNHEALTHY][1], _MARKS[State.IDLE][1]
_NEWER_STATE = ("*", "")


def colour(state: str) -> str:
    return _MARKS.get(state, _NEWER_STATE)[1]


def state_bar(states: Mapping[str, float], width: int) -> Text:
    """Each state has at least one cell, so that one bad card in thousands still shows."""
    parts = present_states(states)
    total = sum(parts.values())
    cells = {state: max(1, int(part / total * width)) for state, part in parts.items()}
    while cells and (missing := width - sum(cells.values())):
        owed = {state: parts[state] / total * width - cells[state] for state in cells}
        if missing > 0:
            cells[max(owed, key=owed.__getitem__)] += 1
        else:
            cells[max(cells, key=cells.__getitem__)] -= 1
    marks = ((_MARKS.get(state, _NEWER_STATE), count) for state, count in cells.items())
    return Text.assemble(*((mark * count, style) for (mark, style), count in marks))


def legend(states: Mapping[str, float], width: int) -> list[Text]:
    lines: list[Text] = []
    for state, part in present_states(states).items():
        entry = Text.assemble(_MARKS.get(state, _NEWER_STATE), f" {TERMINAL.number(part)} {state}")
        if lines and lines[-1].cell_len + 2 + entry.cell_len <= width:
            lines[-1].append("  ").append_text(entry)
        else:
            lines.append(entry)
    return lines
