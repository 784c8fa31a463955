"""How tables name workloads, queues and labels."""

from typing import Protocol

from gputally.model.cluster import QueueId, Scheduler
from gputally.presentation.columns import text


class NamespacedName(Protocol):
    @property
    def namespace(self) -> str: ...
    @property
    def name(self) -> str: ...


def workload_name(workload: NamespacedName) -> str:
    """Another tenant's workload has no namespace."""
    return f"{workload.namespace}/{workload.name}" if workload.namespace else workload.name


def queue_name(queue: QueueId) -> str:
    if queue.scheduler == Scheduler.NONE:
        return f"{queue.name} (no queue)"
    return queue.name or "(missing queue)"


WORKLOAD = text("workload", "Workload", workload_name)
QUEUES = text("queues", "Queue", lambda row: map(queue_name, row.queues))
LABELS = text(
    "labels",
    "Labels",
    lambda row: [f"{key}={value}" for key, value in sorted(row.labels.items())],
    hidden=True,
)
