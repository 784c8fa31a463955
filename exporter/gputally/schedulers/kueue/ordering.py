"""Which ClusterQueue each Workload is in, and its place in that queue's line."""

from collections.abc import Callable, Mapping, Sequence

from gputally.model.cluster import Phase
from gputally.model.grouping import group_by
from gputally.schedulers.kueue.objects import LocalQueue, QuotaHolder
from gputally.schedulers.kueue.workloads import Workload


def phase_of(workload: Workload) -> Phase:
    if workload.finished:
        return Phase.FINISHED
    if not workload.active or workload.code == "OnHold":
        return Phase.SUSPENDED
    if workload.admitted:
        return Phase.ADMITTED
    return Phase.RESERVED if workload.cluster_queue else Phase.PENDING


class QueueLines:
    def __init__(
        self,
        workloads: Sequence[Workload],
        cluster_queues: Mapping[str, QuotaHolder],
        local_queues: Sequence[LocalQueue],
        is_set_aside: Callable[[Workload, QuotaHolder], bool],
    ) -> None:
        self._is_set_aside = is_set_aside
        self._cluster_queues = cluster_queues
        self._local_queues = {local.key: local for local in local_queues}
        in_order = sorted(
            filter(self._stands_in_line, workloads),
            key=lambda workload: (-workload.priority, workload.queued_at or 0, workload.uid),
        )
        self._lines = group_by(in_order, self.queue_name)
        self._reordered = {
            name
            for name, line in self._lines.items()
            if cluster_queues[name].orders_by_usage
            and len({(workload.key[0], workload.local_queue) for workload in line}) > 1
        }
        self.positions = {
            workload.key: position
            for line in self._lines.values()
            for position, workload in enumerate(line, start=1)
        }

    def local_queue(self, workload: Workload) -> LocalQueue | None:
        return self._local_queues.get((workload.key[0], workload.local_queue))

    def queue_name(self, workload: Workload) -> str:
        """The name is empty if it has no quota yet and leads to no ClusterQueue that exists."""
        if workload.cluster_queue:
            return workload.cluster_queue
        local = self.local_queue(workload)
        return local.cluster_queue if local and local.cluster_queue in self._cluster_queues else ""

    def cluster_queue(self, workload: Workload) -> QuotaHolder | None:
        return self._cluster_queues.get(self.queue_name(workload))

    def head(self, queue: QuotaHolder) -> Workload:
        return self._lines[queue.name][0]

    def behind_head(self, workload: Workload) -> bool:
        """A StrictFIFO queue admits nothing past the Workload at its head."""
        queue = self.cluster_queue(workload)
        strict = queue is not None and queue.strategy == "StrictFIFO"
        return strict and self.positions.get(workload.key, 1) > 1

    def unevaluated(self, queue: QuotaHolder) -> tuple[str, ...]:
        """The order decides an answer only where the head blocks the rest."""
        if queue.strategy == "StrictFIFO" and queue.name in self._reordered:
            return ("admission fair sharing, which can change its place in the queue",)
        return ()

    def _stands_in_line(self, workload: Workload) -> bool:
        if phase_of(workload) is not Phase.PENDING:
            return False
        local, queue = self.local_queue(workload), self.cluster_queue(workload)
        return bool(local and local.open and queue and not self._is_set_aside(workload, queue))
