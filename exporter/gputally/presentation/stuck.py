"""The columns, filters and sort keys of pods that hold GPUs and are stuck."""

from gputally.presentation import names
from gputally.presentation.columns import ColumnSet, amount, text
from gputally.presentation.filters import Filter
from gputally.presentation.names import workload_name

COLUMNS = ColumnSet(
    [
        names.WORKLOAD,
        text("kind", "Kind", bounded=True, if_room=1),
        text("pod", "Pod"),
        text("node", "Node", if_room=2),
        text("pool", "Pool"),
        amount("gpus", "GPUs"),
        text("state", "State", bounded=True),
        text("reason", "Reason"),
        amount("restarts", "Restarts", if_room=3),
        text("detail", "Detail"),
    ],
    terminal=("workload", "kind", "pod", "node", "gpus", "state", "reason", "restarts"),
    csv=(
        "workload", "kind", "pod", "node", "pool", "gpus", "state", "reason", "restarts", "detail",
    ),
    console=("pod", "node", "gpus", "state", "reason", "restarts", "detail"),
)  # fmt: skip

FILTERS = (
    Filter("name", "Name", lambda row: [row.name, row.pod, workload_name(row)]),
    Filter("namespace", "Namespace", lambda row: [row.namespace]),
    Filter("pool", "Pool", lambda row: [row.pool]),
    Filter("queue", "Queue", lambda row: [queue.name for queue in row.queues]),
)
SORTS = {"name": COLUMNS["workload"], "gpus": COLUMNS["gpus"]}
