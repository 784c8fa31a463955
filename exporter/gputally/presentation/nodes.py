"""The columns, filters and sort keys of nodes."""

from gputally.model.fleet import NodeRow
from gputally.presentation import ledger
from gputally.presentation.columns import ColumnSet, amount, text
from gputally.presentation.filters import Filter


def status(node: NodeRow) -> str:
    if not node.ready:
        return "not ready"
    return "cordoned" if node.cordoned else "ready"


def exporter_status(node: NodeRow) -> str | None:
    return {True: "ready", False: "down", None: None}[node.exporter_up]


COLUMNS = ColumnSet(
    [
        text("name", "Node"),
        text("status", "Status", status),
        text("pool", "Pool", if_room=2),
        text("models", "Model"),
        text("ledger", "Cards", ledger.LEDGER.read, short_title="State", bounded=True),
        amount("gpus", "GPUs"),
        ledger.ALLOCATED,
        ledger.BUSY_OF_ALL,
        ledger.MEASURED,
        *ledger.state_columns(ledger.STATES),
        text("exporter", "Exporter", exporter_status),
    ],
    terminal=(
        "name", "pool", "gpus", "ledger", "allocated_gpus", "idle_gpus", "unhealthy_gpus",
        "free_gpus", "busy_gpus",
    ),
    csv=(),  # The CSV of `top` always lists cards.
    console=(
        "name", "status", "pool", "models", "ledger", "gpus", "allocated_gpus", "busy_gpus",
        "measured_gpus", *ledger.state_keys(ledger.STATES), "exporter",
    ),
)  # fmt: skip

BY_STATUS = Filter("status", "Status", lambda node: [status(node)])
BY_STATE = Filter("state", "Has cards", lambda node: ledger.present_states(node.states))
SORTS = {
    "node": COLUMNS["name"],
    "busy": COLUMNS["busy_gpus"],
    "memory": amount("memory_used_bytes", "Memory used"),
    "power": amount("power_watts", "Power"),
    "idle": COLUMNS["idle_gpus"],
}
