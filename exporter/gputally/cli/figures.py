"""Pure: amounts and ledger states as the terminal shows them."""

from collections.abc import Mapping

from rich.text import Text

from gputally.model.fleet import Held, State, shown_amount
from gputally.model.text import number

UNKNOWN = "-"
SIGNS = "- is not known, or not set. + is at least: some cards are not measured."

# Each state has a mark of its own, so that a bar can be read with no colour.
_LOOKS: dict[str, tuple[str, str]] = {
    State.ACTIVE: ("█", "#009E73"),
    State.IDLE: ("▒", "#E69F00"),
    State.UNMEASURED: ("?", "#9AA0A6"),
    State.UNHEALTHY: ("X", "#D5381E"),
    State.UNAVAILABLE: ("=", "#5C6370"),
    State.STRANDED: ("/", "#CC79A7"),
    State.FREE: ("·", "#56B4E9"),
}
BAD, DOUBTFUL = _LOOKS[State.UNHEALTHY][1], _LOOKS[State.IDLE][1]
_NEWER_STATE = ("*", "")


def colour(state: str) -> str:
    return _LOOKS.get(state, _NEWER_STATE)[1]


def amount(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return "<0.01" if value > 0 and number(value) == "0" else number(value)


def percent(ratio: float | None) -> str:
    if ratio is None:
        return UNKNOWN
    return "<1%" if 0 < ratio <= 0.005 else f"{ratio:.0%}"


def whole(value: float | None, unit: str) -> str:
    return UNKNOWN if value is None else f"{value:.0f}{unit}"


def gibibytes(size: float | None) -> str:
    if size is None:
        return UNKNOWN
    return "<0.1" if 0 < size < 0.05 * 2**30 else f"{size / 2**30:.1f}"


def known_state(row: Held, state: str) -> float | None:
    return shown_amount(row.states, row.measured_gpus, state)


def in_state(row: Held, state: str) -> Text:
    value = known_state(row, state)
    return Text(amount(value), colour(state) if value else "")


def busy(row: Held, cards: float) -> str:
    return amount(row.busy_gpus) + "+" * row.partly_measured(cards)


def present(states: Mapping[str, float]) -> dict[str, float]:
    """Those above zero, in the order of a bar."""
    return {state: states[state] for state in (*_LOOKS, *states) if states.get(state, 0) > 0}


def bar(states: Mapping[str, float], width: int) -> Text:
    """Each state has at least one cell, so that one bad card in thousands still shows."""
    parts = present(states)
    total = sum(parts.values())
    cells = {state: max(1, int(part / total * width)) for state, part in parts.items()}
    while cells and (missing := width - sum(cells.values())):
        owed = {state: parts[state] / total * width - cells[state] for state in cells}
        if missing > 0:
            cells[max(owed, key=owed.__getitem__)] += 1
        else:
            cells[max(cells, key=cells.__getitem__)] -= 1
    looks = ((_LOOKS.get(state, _NEWER_STATE), n) for state, n in cells.items())
    return Text.assemble(*((mark * n, style) for (mark, style), n in looks))


def legend(states: Mapping[str, float], width: int) -> list[Text]:
    lines: list[Text] = []
    for state, part in present(states).items():
        entry = Text.assemble(_LOOKS.get(state, _NEWER_STATE), f" {amount(part)} {state}")
        if lines and lines[-1].cell_len + 2 + entry.cell_len <= width:
            lines[-1].append("  ").append_text(entry)
        else:
            lines.append(entry)
    return lines
