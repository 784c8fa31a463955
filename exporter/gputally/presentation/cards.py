"""The columns, filters and sort keys of cards, for the rows of both `top` and the console."""

from typing import Any

from gputally.model.fleet import State
from gputally.model.health import Verdict
from gputally.presentation import ledger
from gputally.presentation.columns import ColumnSet, amount, exported, text
from gputally.presentation.filters import Filter
from gputally.presentation.units import Notation


def _part_in_state(card: Any, state: str) -> float | None:
    """A card that was read from one exporter has no states."""
    return None if card.states is None else ledger.part_in_state(card.states, state)


def _described_states(card: Any) -> str | None:
    return ledger.describe_states(card.states) if card.certain else None


def _pods(card: Any) -> list[str]:
    return ["/".join(filter(None, (holder.namespace, holder.pod))) for holder in card.holders]


def _pids(card: Any) -> str:
    return " ".join(str(process.pid) for process in card.processes or ())


COLUMNS = ColumnSet(
    [
        text("node", "Node"),
        text("pool", "Pool", if_room=3),
        amount("gpu", "Card", short_title="GPU"),
        text("uuid", "UUID", hidden=True),
        text("serial_number", "Serial number", hidden=True),
        text("board_part_number", "Board part number", hidden=True),
        text("model", "Model", if_room=2),
        text(
            "ledger", "Ledger", _described_states, short_title="State", bounded=True, pictured=True
        ),
        text("verdict", "Health", bounded=True),
        amount("utilization", "Use", unit=Notation.percent, short_title="Busy"),
        amount("memory_used_bytes", "Memory used", unit=Notation.size, short_title="GiB"),
        amount("power_watts", "Power", unit=Notation.watts, if_room=1),
        amount(
            "temperature_celsius",
            "Temperature",
            unit=Notation.celsius,
            short_title="Temp.",
            if_room=1,
        ),
        *exported("memory_total_bytes", "certain"),
        *ledger.state_columns(State, read=_part_in_state),
        text("holders", "Held by", _pods, short_title="Pods"),
        text("pods", "Pods", lambda card: " ".join(_pods(card))),
        text("pids", "PIDs", _pids),
    ],
    terminal=(
        "node", "gpu", "model", "pool", "ledger", "verdict", "utilization", "memory_used_bytes",
        "power_watts", "temperature_celsius", "holders",
    ),
    csv=(
        "node", "pool", "gpu", "uuid", "model", "verdict", "utilization", "memory_used_bytes",
        "memory_total_bytes", "power_watts", "temperature_celsius", "certain",
        *ledger.state_keys(State), "pods", "pids",
    ),
    console=(
        "node", "gpu", "uuid", "serial_number", "board_part_number", "model", "ledger", "verdict",
        "utilization", "memory_used_bytes", "power_watts", "temperature_celsius", "holders",
    ),
)  # fmt: skip

BY_HEALTH = Filter("health", "Health", lambda card: [card.verdict], tuple(Verdict))
FILTERS = (
    Filter("node", "Node", lambda card: [card.node]),
    Filter("pool", "Pool", lambda card: [card.pool]),
    Filter("namespace", "Namespace", lambda card: [holder.namespace for holder in card.holders]),
    Filter("state", "State", lambda card: ledger.present_states(card.states or {})),
)
SORTS = {
    "node": COLUMNS["node"],
    "busy": COLUMNS["utilization"],
    "memory": COLUMNS["memory_used_bytes"],
    "power": COLUMNS["power_watts"],
    "idle": COLUMNS["idle_gpus"],
}
