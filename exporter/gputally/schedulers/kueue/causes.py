"""Why Kueue has not admitted a Workload."""

from collections.abc import Iterator

from gputally.model.cluster import (
    Phase,
)
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names
from gputally.schedulers import quota_causes
from gputally.schedulers.kueue.admission import Admission
from gputally.schedulers.kueue.cohorts import Cohorts
from gputally.schedulers.kueue.ordering import QueueLines, phase_of
from gputally.schedulers.kueue.pod_links import PodLinks
from gputally.schedulers.kueue.workloads import Workload


class WorkloadCauses:
    def __init__(
        self, lines: QueueLines, cohorts: Cohorts, admission: Admission, links: PodLinks
    ) -> None:
        self._lines = lines
        self._cohorts = cohorts
        self._admission = admission
        self._links = links

    def of(self, workload: Workload) -> Iterator[Cause]:
        phase = phase_of(workload)
        if phase is Phase.RESERVED:
            checks = join_names(workload.open_checks) or "a delayed topology assignment"
            message = f"It has its quota, and waits for the admission check {checks}."
            yield Cause(Reason.ADMISSION_CHECK, message, "See that check's controller.")
        if phase is not Phase.PENDING:
            return
        local = self._lines.local_queue(workload)
        queue = self._lines.cluster_queue(workload)
        if local is None:
            yield quota_causes.queue_missing("LocalQueue", workload.local_queue)
            return
        if queue is None:
            yield quota_causes.queue_missing("ClusterQueue", local.cluster_queue)
            return
        state = "inactive" if self._cohorts.path(queue) is None else queue.state
        if state != "open":
            yield quota_causes.queue_stopped("ClusterQueue", queue.name, state)
        if not local.open:
            yield quota_causes.queue_stopped("LocalQueue", workload.local_queue, "held")
        quota = self._admission.causes(workload, queue)
        yield from quota
        if workload.preempted_for is not None:
            why = f" ({workload.preempted_for})" if workload.preempted_for else ""
            message = f"It was evicted for other work{why}, and waits for quota again."
            yield Cause(Reason.PREEMPTED, message, "Wait for that work to give quota back.")
        if not quota and self._lines.behind_head(workload):
            head = self._links.submitted_as(self._lines.head(queue), ())
            yield Cause(
                Reason.BEHIND_HEAD_OF_LINE,
                f"It would fit, but ClusterQueue {queue.name} is StrictFIFO, and"
                f" {head.namespace}/{head.name} is at its head.",
                "It starts after those ahead of it, or with a higher priority than theirs.",
                numbers={"ahead": self._lines.positions[workload.key] - 1},
            )
