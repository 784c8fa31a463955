"""All that waits in one view of the cluster."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.ledger.cluster_ledger import ClusterLedger
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import NodeSet
from gputally.analysis.waiting.blockers import ClusterFacts
from gputally.analysis.waiting.diagnosis import Diagnoser
from gputally.analysis.waiting.partial_diagnosis import PartialDiagnoser
from gputally.analysis.waiting.waits import (
    Wait,
    find_waits,
    once_per_workload,
    stranded_nodes,
    wait_of,
)
from gputally.model.cluster import Cluster, PodSet, QueueId, Scheduler
from gputally.model.grouping import group_by
from gputally.model.objects import Pod
from gputally.model.reasons import RANK, Cause, Reason
from gputally.model.reuse import Reuse
from gputally.sharing.request_sizes import RequestSizer


class WaitingWork(Struct, frozen=True, dict=True):
    diagnoser: Diagnoser
    waits: Sequence[Wait]
    stranded: NodeSet
    now: float

    @property
    def facts(self) -> ClusterFacts:
        return self.diagnoser.facts

    @property
    def sizer(self) -> RequestSizer:
        return self.facts.sizer

    @cached_property
    def counted_once(self) -> list[Wait]:
        """The waits that sums over several queues are made of."""
        return once_per_workload(wait for wait in self.waits if wait.submission.counted)

    @cached_property
    def by_queue(self) -> Mapping[QueueId, Sequence[Wait]]:
        return dict(group_by(self.waits, lambda wait: wait.submission.queue))

    @property
    def stranded_nodes(self) -> set[str]:
        return set(self.facts.model.nodes.names(self.stranded))

    def of_one_pod(self, wait: Wait, pod: Pod) -> Wait:
        """Pods that are no gang wait each by itself, and can differ in their claims or rules."""
        submission = wait.submission
        if pod.node or submission.pending or sum(p.count for p in submission.demand.gang) != 1:
            return wait
        step = submission.demand.step
        # A queue can narrow where pods go, which only the template that it has judged shows.
        if submission.queue.scheduler != Scheduler.NONE or pod.key == step[0].template.key:
            return wait
        alone = (PodSet(1, pod),)
        demand = replace(submission.demand, step=alone, gang=alone)
        own = replace(submission, demand=demand, message=pod.message)
        return wait_of(own, self.diagnoser, self.now)

    def causes(self, wait: Wait) -> list[Cause]:
        """Its reasons in words. There is always at least one."""
        on_nodes = (blocker.describe(self.stranded) for blocker in wait.diagnosis.blockers)
        causes = sorted((*wait.submission.causes, *on_nodes), key=lambda cause: RANK[cause.reason])
        if causes:
            return causes
        said = f" The scheduler says: {wait.submission.message}" if wait.submission.message else ""
        message = f"Nothing that gputally evaluates holds it back.{said}"
        return [Cause(Reason.UNKNOWN, message, "See its events, and whether its scheduler runs.")]


def waiting_work(cluster: Cluster, ledger: ClusterLedger, reuse: Reuse) -> WaitingWork:
    model = PlacementModel(ledger.nodes, cluster.unplaced_pods, cluster.placement_objects, reuse)
    contexts = [node.context for node in ledger.every_node]
    sizer = RequestSizer(contexts, cluster.placement_objects.devices, ledger.vendors)
    facts = ClusterFacts(model, sizer, ledger.pools, cluster.workloads)
    diagnoser = PartialDiagnoser(facts, cluster.partial) if cluster.partial else Diagnoser(facts)
    waits = find_waits(cluster, diagnoser)
    return WaitingWork(diagnoser, waits, stranded_nodes(waits), cluster.now)
