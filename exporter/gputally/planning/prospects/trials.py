"""Plans that are tried for one waiting workload, within one limit on time."""

import time
from collections.abc import Iterable

from msgspec import Struct

from gputally.analysis.placement.node_sets import NodeSet, union
from gputally.analysis.waiting.lookup import AmbiguousNameError, NoSuchWorkloadError, full_name
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.plan import Changes, Displacement, PlannedWork
from gputally.planning.answer import id_of
from gputally.planning.draft import quota_groups
from gputally.planning.planner import Planner


class Outcome(Struct, frozen=True):
    starts: frozenset[WorkloadId] = frozenset()
    fit_elsewhere: frozenset[WorkloadId] = frozenset()


def _can_move(work: PlannedWork) -> bool:
    """A bare pod can be created again by hand, but a Job that fails loses all its pods."""
    survives = work.kind == "Pod" or work.reason != Displacement.NOT_RECREATED
    return survives and bool(work.fits_elsewhere)


def removal(workloads: Iterable[WorkloadId]) -> Changes:
    return Changes(remove=tuple(map(full_name, sorted(workloads))))


class Trials:
    """Any method that makes a plan raises PlanTooSlowError once the time is up."""

    def __init__(self, planner: Planner, seconds: float) -> None:
        self.planner, self.joined = planner, planner.joined
        self.model = planner.joined.waiting.facts.model
        self.quota_group = quota_groups(planner.joined.cluster)
        self._deadline = time.monotonic() + seconds
        self._known: dict[Changes, Outcome] = {}

    def outcome(self, changes: Changes) -> Outcome:
        if changes not in self._known:
            try:
                plan = self.planner.plan(changes, self._deadline - time.monotonic())
            except (NoSuchWorkloadError, AmbiguousNameError):  # No flag could name that holder.
                self._known[changes] = Outcome()
            else:
                moved = map(id_of, filter(_can_move, plan.displaced))
                self._known[changes] = Outcome(frozenset(map(id_of, plan.starts)), frozenset(moved))
        return self._known[changes]


class Waiter:
    """The workload that the plans are for."""

    def __init__(self, trials: Trials, workload: WorkloadId) -> None:
        self.trials, self.workload = trials, workload
        every = trials.joined.waiting.waits
        self.waits = [wait for wait in every if wait.submission.workload == workload]
        self.nodes = nodes_of(self.waits)
        self.groups = {trials.quota_group(wait.submission.queue) for wait in self.waits}
        self.is_held_by_its_queue = any(wait.submission.causes for wait in self.waits)

    def starts_after(self, changes: Changes) -> bool:
        return self.workload in self.trials.outcome(changes).starts

    def shares_quota_with(self, namespace: str, queues: Iterable[QueueId]) -> bool:
        """A namespace can have a ResourceQuota."""
        groups = map(self.trials.quota_group, queues)
        return namespace == self.workload.namespace or not self.groups.isdisjoint(groups)


def nodes_of(waits: Iterable[Wait]) -> NodeSet:
    """Those that its pods may go to, if there is room and they are in service."""
    return union(fit.matching for wait in waits for fit, _ in wait.diagnosis.step)
