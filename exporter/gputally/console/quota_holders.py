"""Work that counts against a queue's quota although no pod of it is on a GPU."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from gputally.analysis.join import Joined
from gputally.analysis.waiting.waits import gpus_of
from gputally.console import cells
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsoleView
from gputally.model.cluster import PodSet, QueueId, WorkloadId
from gputally.model.fleet import WorkloadRow
from gputally.presentation.columns import amount, text
from gputally.presentation.units import Notation


class _QuotaHolder(Struct, frozen=True):
    namespace: str
    name: str
    kind: str
    phase: str
    placed_pods: int
    gpus: float | None
    cpu_cores: float
    memory_bytes: float


_HOLDERS = TableSpec(
    columns=(
        cells.WORKLOAD,
        text("kind", "Kind"),
        cells.badge_column("phase", "Status"),
        amount("gpus", "GPUs asked for"),
        amount("cpu_cores", "CPU"),
        amount("memory_bytes", "Memory", unit=Notation.size),
        amount("placed_pods", "Placed pods"),
    ),
    empty="",
    sort="-gpus",
)


def table(view: ConsoleView, queues: Collection[QueueId], running: Sequence[WorkloadRow]) -> Table:
    on_gpus = {WorkloadId(row.namespace, row.kind, row.name) for row in running}

    def holders(joined: Joined) -> list[_QuotaHolder]:
        return [
            _QuotaHolder(
                namespace=work.workload.namespace,
                name=work.workload.name,
                kind=work.workload.kind,
                phase=work.phase,
                placed_pods=work.placed_pods,
                gpus=gpus_of(work.reserved, joined.waiting.sizer),
                cpu_cores=_requested(work.reserved, "cpu"),
                memory_bytes=_requested(work.reserved, "memory"),
            )
            for schedule in joined.cluster.schedules
            for queue, submissions in schedule.submissions_by_queue.items()
            if queue in queues
            for work in submissions
            if work.reserved and work.workload not in on_gpus
        ]

    return Table(_HOLDERS, view.joined.derive(holders), view.address, "holding")


def _requested(pod_sets: Sequence[PodSet], resource: str) -> float:
    return sum(pods.count * pods.template.requests.get(resource, 0) for pods in pod_sets)
