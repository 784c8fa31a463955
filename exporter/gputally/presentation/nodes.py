"""The columns, filters and sort keys of nodes."""

from collections.abc import Sequence
from itertools import compress

from msgspec.structs import replace

from gputally.model.fleet import NodeHolder, NodeRow
from gputally.model.text import join_names, plural
from gputally.presentation import ledger, names
from gputally.presentation.columns import ColumnSet, amount, text
from gputally.presentation.filters import Filter

_MOST_HOLDERS_NAMED = 5


def status(node: NodeRow) -> str:
    if not node.ready:
        return "not ready"
    return "cordoned" if node.cordoned else "ready"


def exporter_status(node: NodeRow) -> str | None:
    return {True: "ready", False: "down", None: None}[node.exporter_up]


def domains(node: NodeRow) -> list[str]:
    return [f"{kind} {name}" for kind, name in node.domains.items()]


def describe_holder(holder: NodeHolder) -> str:
    gpus = "GPUs not known" if holder.gpus is None else plural(holder.gpus, "GPU")
    return f"{names.workload_name(holder)} ({gpus})"


def describe_drain(node: str, holders: Sequence[NodeHolder]) -> str:
    listed = join_names(map(describe_holder, holders), _MOST_HOLDERS_NAMED)
    held = f"its GPUs are still held by {listed}" if holders else "no pod holds its GPUs"
    return f"{node} is cordoned, and {held}."


COLUMNS = ColumnSet(
    [
        text("name", "Node"),
        text("status", "Status", status),
        text("pool", "Pool", if_room=2),
        text("models", "Model"),
        replace(ledger.LEDGER, title="Cards", short_title="State", bounded=True),
        amount("gpus", "GPUs"),
        ledger.ALLOCATED,
        ledger.BUSY_OF_ALL,
        ledger.MEASURED,
        *ledger.state_columns(ledger.STATES),
        text("exporter", "Exporter", exporter_status),
        text("domains", "Domain", domains, hidden=True, if_room=3),
        text(
            "held_by",
            "Cordoned, held by",
            lambda node: map(describe_holder, node.held_by or ()),
            hidden=True,
        ),
    ],
    terminal=(
        "name", "pool", "gpus", "ledger", "allocated_gpus", "idle_gpus", "unhealthy_gpus",
        "free_gpus", "busy_gpus", "domains",
    ),
    csv=(),  # The CSV of `top` always lists cards.
    console=(
        "name", "status", "pool", "models", "ledger", "gpus", "allocated_gpus", "busy_gpus",
        "measured_gpus", *ledger.state_keys(ledger.STATES), "exporter", "domains", "held_by",
    ),
)  # fmt: skip

BY_STATUS = Filter("status", "Status", lambda node: [status(node)])
BY_STATE = Filter("state", "Has cards", lambda node: compress(node.states, node.states.values()))
SORTS = {
    "node": COLUMNS["name"],
    "busy": COLUMNS["busy_gpus"],
    "memory": amount("memory_used_bytes", "Memory used"),
    "power": amount("power_watts", "Power"),
    "idle": COLUMNS["idle_gpus"],
}
