"""Where a pending Workload stands, when the Workloads of other namespaces cannot be read.

Nothing that rests on quota in use can then be worked out. Kueue's last verdict takes its place, and
since that can be out of date, it never makes an answer certain.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from gputally.model.cluster import Demand
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kueue.admission import FlavorsByGroup, QuotaVerdict
from gputally.schedulers.kueue.causes import WorkloadJudge, WorkloadStanding, on_nodes, preemption
from gputally.schedulers.kueue.holds import kueue_says
from gputally.schedulers.kueue.objects import (
    CLUSTER_QUEUES,
    COHORTS,
    FLAVORS,
    LocalQueue,
    QuotaHolder,
)
from gputally.schedulers.kueue.workloads import Workload
from gputally.schedulers.shared_queues import doubt_about_quota, is_unread

_ASK = "Ask the cluster's administrator about it."
# The first that matches counts, since one flavor that only lacks free quota is enough to wait for.
# Older releases give the code Pending for nearly all of these, so the words are searched too.
_VERDICTS = (
    (
        r"ClusterQueue \S+ doesn't exist|ClusterQueueDoesNotExist",
        Reason.QUEUE_MISSING,
        "does not exist",
        _ASK,
    ),
    (
        r"ClusterQueue \S+ is (inactive|stopped)|ClusterQueueIsInactive",
        Reason.QUEUE_STOPPED,
        "is not active",
        _ASK,
    ),
    (
        r"doesn't match ClusterQueue selector|^Misconfigured ",
        Reason.REFUSED,
        "does not accept it",
        "See its resources and any LimitRange, or use another queue.",
    ),
    (
        r"insufficient unused quota|Pending the preemption",
        Reason.WAITING_FOR_QUOTA,
        "has too little quota left",
        "Wait for other work to give quota back, or ask for less.",
    ),
    (
        r'^TopologyPlacementFailed |topology "',
        Reason.WAITING_FOR_GPUS,
        "has no topology domain with room for it",
        "Wait for other work to end, or ask for less.",
    ),
    (
        r"^WaitingForQuota |^WaitingForPreemptedWorkloads ",
        Reason.WAITING_FOR_QUOTA,
        "has too little quota left",
        "Wait for other work to give quota back, or ask for less.",
    ),
    (
        r"^ExceedsMaxQuota |insufficient quota for|unavailable in ClusterQueue",
        Reason.EXCEEDS_QUOTA,
        "cannot give as much as it asks for",
        "Ask for less, or for a higher limit.",
    ),
    (
        r"^NoMatchingFlavor |untolerated taint|doesn't match node affinity",
        Reason.NO_MATCHING_NODE,
        "has no flavor that suits it",
        "Correct its selector, affinity or tolerations.",
    ),
    (
        r"^Waiting(ForPodsReady)? ",
        Reason.BEHIND_HEAD_OF_LINE,
        "admits nothing until all admitted work has ready pods",
        "Wait for that work to start.",
    ),
)


def unread_kinds(inputs: SchedulerInputs) -> frozenset[str]:
    kinds = (CLUSTER_QUEUES, COHORTS, FLAVORS)
    return frozenset(kind.plural for kind in kinds if is_unread(inputs, kind))


def quota_unread(queue: QuotaHolder, unread: frozenset[str]) -> str:
    """Names the kinds that its quota rests on and that cannot be read."""
    return join_names(sorted(unread if queue.cohort else unread - {COHORTS.plural}))


class OwnWorkJudge(WorkloadJudge, frozen=True, kw_only=True):
    unread: frozenset[str]

    def demand(self, workload: Workload, flavors: FlavorsByGroup) -> Demand:
        """A flavor adds tolerations, so without it no node can be said to refuse the pods."""
        demand, queue = super().demand(workload, flavors), self.lines.cluster_queue(workload)
        return Demand(demand.wanted) if queue and quota_unread(queue, self.unread) else demand

    def _pending(self, workload: Workload) -> WorkloadStanding:
        local, queue = self.lines.local_queue(workload), self.lines.cluster_queue(workload)
        if local is None or queue is None:
            return super()._pending(workload)
        verdict = QuotaVerdict()
        if not (unread := quota_unread(queue, self.unread)):
            verdict = self.admission.verdict(workload, queue, self.running_slices.get(workload.key))
        causes = [*self._own_causes(workload, local, queue)]
        doubts: tuple[str, ...] = ()
        if not gangs.is_settled(causes):
            lasting = [c for c in verdict.causes if c.reason is not Reason.WAITING_FOR_QUOTA]
            reported = _reported(workload, local)
            if lasting and reported.reason is not Reason.WAITING_FOR_QUOTA:
                causes, doubts = [*causes, *lasting], verdict.unevaluated
            else:
                causes.append(reported)
                doubts = (doubt_about_quota(f"ClusterQueue {queue.name}", unread),)
        standing = WorkloadStanding(tuple(causes), self.demand(workload, verdict.possible), doubts)
        checks = self._checks(workload, verdict.possible)
        return on_nodes(replace(standing, needs_more_than_room=True), checks)

    def _own_causes(
        self, workload: Workload, local: LocalQueue, queue: QuotaHolder
    ) -> Iterator[Cause]:
        if queue.state != "open":
            yield quota_causes.queue_stopped("ClusterQueue", queue.name, queue.state)
        if not local.open:
            yield quota_causes.queue_stopped("LocalQueue", workload.local_queue, "held")
        yield from self.holds.causes(workload, queue)
        yield from preemption(workload)


def _reported(workload: Workload, local: LocalQueue) -> Cause:
    of_queue = local.inactive.reason if local.inactive else ""
    said = f"{workload.code} {workload.message} {of_queue}"
    for pattern, reason, finding, advice in _VERDICTS:
        if re.search(pattern, said):
            message = f"By Kueue's last verdict, ClusterQueue {local.cluster_queue} {finding}."
            return Cause(reason, f"{message}{kueue_says(workload.message)}", advice)
    message = "Kueue has not admitted it, and has recorded no cause that gputally knows."
    advice = f"Other work may be ahead of it in ClusterQueue {local.cluster_queue}."
    return Cause(Reason.UNKNOWN, f"{message}{kueue_says(workload.message)}", advice)
