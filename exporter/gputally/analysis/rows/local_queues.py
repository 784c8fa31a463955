"""What each namespace holds and waits for in each queue."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from gputally.analysis.ledger.totals import PodLedger, rounded_or_none
from gputally.analysis.rows.queues import waiting_by_reason
from gputally.analysis.waiting.partial_diagnosis import has_unknown_size
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.analysis.waiting.waits import Wait, gpus_of, waiting_gpus
from gputally.model.cluster import Cluster, Queue, QueueId, Schedule, Scheduler, Submission
from gputally.model.fleet import QueueRow
from gputally.model.local_queues import LocalQueueRow
from gputally.model.objects import Key

_MISSING = "missing"


class _Work(Struct):
    state: str = ""  # of the LocalQueue, if there is one
    pods: list[Key] = []
    submissions: list[Submission] = []
    waits: list[Wait] = []


class _Place(Struct, frozen=True, gc=False):
    namespace: str
    queue: QueueId
    name: str


def local_queue_rows(
    cluster: Cluster, ledger: PodLedger, waiting: WaitingWork, queues: Sequence[QueueRow]
) -> tuple[LocalQueueRow, ...]:
    builder = _RowBuilder(cluster, ledger, waiting, queues)
    shown = (s for s in cluster.schedules if s.complete or (cluster.partial and s.queues))
    rows = (row for schedule in shown for row in builder.rows(schedule))
    return tuple(sorted(rows, key=lambda row: (row.namespace, row.scheduler, row.name)))


def unsized_pods(cluster: Cluster, waiting: WaitingWork) -> set[Key]:
    """The placed pods whose GPUs only the objects that could not be read would size."""
    partial, placed = cluster.partial, (pod for pod in cluster.pods if pod.node)
    return (
        {p.key for p in placed if has_unknown_size(p, partial, waiting.sizer)} if partial else set()
    )


class _RowBuilder:
    def __init__(
        self, cluster: Cluster, ledger: PodLedger, waiting: WaitingWork, queues: Sequence[QueueRow]
    ) -> None:
        self._partial, self._ledger, self._sizer = cluster.partial, ledger, waiting.sizer
        self._has_pods = not cluster.partial or cluster.partial.has_pods
        self._unsized = ledger.unknown | unsized_pods(cluster, waiting)
        self._waits = {(w.submission.queue, w.submission.key): w for w in waiting.waits}
        self._queue_rows = {QueueId(row.scheduler, row.name): row for row in queues}

    def rows(self, schedule: Schedule) -> Iterator[LocalQueueRow]:
        queues = {queue.id: queue for queue in schedule.queues}
        for place, work in self._work_by_place(schedule).items():
            yield self._row(place, work, queues.get(place.queue), schedule.complete)

    def _work_by_place(self, schedule: Schedule) -> dict[_Place, _Work]:
        work: defaultdict[_Place, _Work] = defaultdict(_Work)
        for local in schedule.local_queues:
            work[_Place(local.key[0], local.queue, local.key[1])].state = local.state
        for queue in schedule.queues:
            if queue.id.scheduler == Scheduler.NONE:
                work[_Place(queue.id.name, queue.id, queue.id.name)].state = queue.state
        place_of: dict[Key | None, _Place] = {}
        for submission in schedule.submissions:
            name = submission.local_queue or submission.queue.name
            place = place_of[submission.key] = _Place(submission.key[0], submission.queue, name)
            wait = self._waits.get((submission.queue, submission.key))
            if submission.counted and (wait or submission.reserved):
                there = work[place]
                if submission.local_queue:
                    there.state = there.state or _MISSING
                there.submissions.append(submission)
                if wait:
                    there.waits.append(wait)
        for pod, member in schedule.members.items():
            if self._ledger.involves(pod) or pod in self._unsized:
                own = place_of.get(member.submission)
                work[own or _Place(pod[0], member.queue, member.queue.name)].pods.append(pod)
        return work

    def _row(
        self, place: _Place, work: _Work, queue: Queue | None, complete: bool
    ) -> LocalQueueRow:
        held, whole = self._ledger.sums(work.pods), self._queue_rows.get(place.queue)
        is_sized = self._has_pods and self._unsized.isdisjoint(work.pods)
        sees_all_waits = self._has_pods and complete
        pending = [wait for wait in work.waits if wait.submission.pending]
        of_queue = queue.state if queue else _MISSING
        if queue is None and place.queue.scheduler == Scheduler.NONE:
            of_queue = "open"
        ages = (wait.seconds for wait in work.waits if wait.seconds is not None)
        return LocalQueueRow(
            scheduler=place.queue.scheduler,
            namespace=place.namespace,
            name=place.name,
            queue=place.queue.name,
            state=of_queue if work.state in ("", "open") else work.state,
            queue_guaranteed_gpus=whole.guaranteed_gpus if whole else None,
            queue_limit_gpus=whole.limit_gpus if whole else None,
            quota_known=complete and (queue is None or (queue.quota_known and whole is not None)),
            reserved_gpus=self._reserved(place, work),
            allocated_gpus=held.allocated_gpus if is_sized else None,
            states=held.states if is_sized else {},
            busy_gpus=held.busy_gpus if is_sized else None,
            measured_gpus=held.measured_gpus,
            pending_workloads=len(pending),
            pending_gpus=waiting_gpus(pending),
            waiting_workloads=len(work.waits) if sees_all_waits else None,
            waiting_gpus=waiting_gpus(work.waits) if sees_all_waits else None,
            oldest_wait_seconds=max(ages, default=None),
            waiting=waiting_by_reason(work.waits),
        )

    def _reserved(self, place: _Place, work: _Work) -> float | None:
        """Only a scheduler that has LocalQueues records all the quota that its work holds."""
        if not work.state or place.queue.scheduler == Scheduler.NONE:
            return None
        pod_sets = [pod_set for submission in work.submissions for pod_set in submission.reserved]
        partial = self._partial
        if partial and any(has_unknown_size(p.template, partial, self._sizer) for p in pod_sets):
            return None
        return rounded_or_none(gpus_of(pod_sets, self._sizer))
