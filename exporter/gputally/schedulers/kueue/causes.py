"""Where a Workload stands with Kueue: why it is not admitted, and what it needs of the nodes."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.cluster import Demand, Phase
from gputally.model.objects import Key, Pod
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.kueue import demands
from gputally.schedulers.kueue.admission import Admission, FlavorsByGroup, QuotaVerdict
from gputally.schedulers.kueue.checks import CheckKinds, WorkloadChecks
from gputally.schedulers.kueue.cohorts import Cohorts
from gputally.schedulers.kueue.demands import Demands, assigned_flavors, flavor_names
from gputally.schedulers.kueue.families import REFUSALS
from gputally.schedulers.kueue.flavors import FlavorChoices
from gputally.schedulers.kueue.holds import Holds, kueue_says, suspension
from gputally.schedulers.kueue.objects import QuotaHolder
from gputally.schedulers.kueue.ordering import QueueLines, phase_of
from gputally.schedulers.kueue.pod_links import PodLinks
from gputally.schedulers.kueue.workloads import Workload
from gputally.schedulers.workloads import DECLARED_SUCCESS, declared_failure

WAITING_FOR_PODS_READY = ("WaitingForPodsReady", "Waiting")


class WorkloadStanding(Struct, frozen=True):
    causes: tuple[Cause, ...] = ()
    demand: Demand = Demand()
    unevaluated: tuple[str, ...] = ()
    needs_more_than_room: bool = False
    runs_elsewhere: bool = False
    has_choice_of_flavor: bool = False


class WorkloadJudge(Struct, frozen=True, kw_only=True):
    lines: QueueLines
    cohorts: Cohorts
    admission: Admission
    holds: Holds
    checks: CheckKinds
    flavors: FlavorChoices
    demands: Demands
    links: PodLinks
    running_slices: Mapping[Key, Workload]
    # In these flavors some admitted work still lacks pods, for which a topology keeps room.
    unsettled_flavors: Collection[str]

    def standing(self, workload: Workload, pods: Sequence[Pod]) -> WorkloadStanding:
        match phase_of(workload):
            case Phase.FINISHED if workload.failure is not None:
                return WorkloadStanding((declared_failure(workload.failure),))
            case Phase.FINISHED:
                return WorkloadStanding((DECLARED_SUCCESS,) if workload.succeeded else ())
            case Phase.SUSPENDED:
                return WorkloadStanding((suspension(workload),))
            case Phase.ADMITTED:
                return self._admitted(workload, pods)
            case Phase.RESERVED:
                return self._reserved(workload)
            case Phase.PENDING:
                return self._pending(workload)

    def _checks(self, workload: Workload, flavors: FlavorsByGroup) -> WorkloadChecks:
        return self.checks.of(workload, self.lines.cluster_queue(workload), flavor_names(flavors))

    def _admitted(self, workload: Workload, pods: Sequence[Pod]) -> WorkloadStanding:
        running, missing = gangs.placed(pods), gangs.unplaced(pods)
        if running and not missing:
            return WorkloadStanding()
        checks = self._checks(workload, assigned_flavors(workload))
        if checks.dispatches and not running:
            name = workload.worker_cluster
            where = f"the worker cluster {name}" if name else "a worker cluster"
            message = f"It is not waiting here: MultiKueue has admitted it to {where}."
            cause = Cause(Reason.NOT_WAITING, message, "Ask in that cluster about its pods.")
            return WorkloadStanding((cause,), runs_elsewhere=True)
        if not missing:
            return WorkloadStanding()
        gates = sorted({gate for pod in missing for gate in demands.own_gates(pod)})
        doubts = [f"when Kueue lifts its gate {gate}" for gate in gates]
        if checks.adds_nodes:
            doubts.append("the nodes that an autoscaler adds for its ProvisioningRequest")
        doubts += _unreadable(checks)
        demand = demands.after_admission(missing, running)
        return WorkloadStanding(demand=demand, unevaluated=tuple(doubts))

    def _reserved(self, workload: Workload) -> WorkloadStanding:
        flavors = assigned_flavors(workload)
        checks = self._checks(workload, flavors)
        message = "It has its quota, and waits for a delayed topology assignment."
        if workload.open_checks:
            names = join_names(workload.open_checks)
            message = f"It has its quota, and waits for the admission check {names}."
        if checks.dispatches:
            message += " MultiKueue has yet to find a worker cluster that admits it."
        elif checks.adds_nodes:
            message += " An autoscaler is asked for its nodes, with a ProvisioningRequest."
        if said := next(filter(None, workload.open_checks.values()), ""):
            message += f" The check says: {said}"
        cause = Cause(Reason.ADMISSION_CHECK, message, "See that check's controller.")
        return on_nodes(WorkloadStanding((cause,), self.demand(workload, flavors)), checks)

    def demand(self, workload: Workload, flavors: FlavorsByGroup) -> Demand:
        queue, running = self.lines.cluster_queue(workload), self.running_slices.get(workload.key)
        return self.demands.before_admission(workload, queue, flavors, running)

    def _pending(self, workload: Workload) -> WorkloadStanding:
        local, queue = self.lines.local_queue(workload), self.lines.cluster_queue(workload)
        if local is None or queue is None:
            kind = "ClusterQueue" if local else "LocalQueue"
            name = local.cluster_queue if local else workload.local_queue
            return WorkloadStanding(
                (quota_causes.queue_missing(kind, name),), self.demand(workload, {})
            )
        verdict = self.admission.verdict(workload, queue, self.running_slices.get(workload.key))
        causes = tuple(self._queue_causes(workload, queue, verdict, local.open))
        has_topology = any(self.flavors.named(n).topology for n in flavor_names(verdict.fitting))
        # Kueue takes the first flavor that has quota, unless it must also find room in a topology.
        flavors = (
            verdict.possible if causes else verdict.fitting if has_topology else verdict.nearest
        )
        demand = self.demand(workload, flavors)
        if verdict.causes and verdict.nearest and verdict.nearest != flavors:
            demand = replace(demand, step_with_quota=self.demand(workload, verdict.nearest).step)
        checks = self._checks(workload, flavors)
        doubts = (
            *verdict.unevaluated,
            *self.holds.unevaluated(workload, queue),
            *self.lines.unevaluated(queue),
            *_disagreement(workload, causes, has_topology),
        )
        if not causes:
            doubts += tuple(f"the admission check {name}" for name in checks.names)
            doubts += tuple(self.topology_doubts(workload, flavors))
        needs_more = (
            bool(checks.names)
            or self.lines.behind_head(workload)
            or any(self.topology_doubts(workload, verdict.nearest))
        )
        standing = WorkloadStanding(causes, demand, doubts, needs_more)
        has_choice = any(len(names) > 1 for own in verdict.possible.values() for names in own)
        return on_nodes(replace(standing, has_choice_of_flavor=has_choice), checks)

    def _queue_causes(
        self, workload: Workload, queue: QuotaHolder, verdict: QuotaVerdict, local_is_open: bool
    ) -> Iterator[Cause]:
        state = "inactive" if self.cohorts.path(queue) is None else queue.state
        if state != "open":
            yield quota_causes.queue_stopped("ClusterQueue", queue.name, state)
        if not local_is_open:
            yield quota_causes.queue_stopped("LocalQueue", workload.local_queue, "held")
        if holds := [*self.holds.causes(workload, queue)]:
            # It is not in line, so the quota that is free today says nothing.
            yield from holds
            yield from (c for c in verdict.causes if c.reason is not Reason.WAITING_FOR_QUOTA)
            return
        if workload.code == "Misconfigured" and state == "open" and local_is_open:
            message = f"Kueue finds it misconfigured.{kueue_says(workload.message)}"
            yield Cause(Reason.REFUSED, message, "See its resources, and any LimitRange.")
        yield from verdict.causes
        yield from preemption(workload)
        if not verdict.causes:
            yield from self._blocked_by_others(workload, queue)

    def _blocked_by_others(self, workload: Workload, queue: QuotaHolder) -> Iterator[Cause]:
        if self.lines.behind_head(workload):
            head = self.links.submitted_as(self.lines.head(queue), ())
            yield Cause(
                Reason.BEHIND_HEAD_OF_LINE,
                f"It would fit, but ClusterQueue {queue.name} is StrictFIFO, and"
                f" {head.namespace}/{head.name} is at its head.",
                "Wait for those ahead of it, or give it a higher priority than theirs.",
                numbers={"ahead": self.lines.positions[workload.key] - 1},
            )
        elif workload.code in WAITING_FOR_PODS_READY:
            yield Cause(
                Reason.BEHIND_HEAD_OF_LINE,
                "It would fit, but Kueue admits nothing until all admitted work has ready pods.",
                "Find the admitted work whose pods are not ready.",
            )

    def topology_doubts(self, workload: Workload, flavors: FlavorsByGroup) -> Iterator[str]:
        names = sorted(name for name in flavor_names(flavors) if self.flavors.named(name).topology)
        if not names:
            return
        if any(pod_set.topology and pod_set.topology.has_slices for pod_set in workload.pod_sets):
            yield "the topology that each slice of its pods requires"
        if len(names) > 1 and any(pod_set.min_count > 1 for pod_set in workload.pod_sets):
            yield f"which of the flavors {join_names(names)} would hold all of its pods"
        if any(name in self.unsettled_flavors for name in names):
            yield "the room that Kueue keeps for admitted work whose pods have no node yet"


def preemption(workload: Workload) -> Iterator[Cause]:
    if workload.preempted_for is not None:
        why = f" ({workload.preempted_for})" if workload.preempted_for else ""
        message = f"It was evicted for other work{why}, and waits for quota again."
        yield Cause(Reason.PREEMPTED, message, "Wait for that work to give quota back.")


def on_nodes(standing: WorkloadStanding, checks: WorkloadChecks) -> WorkloadStanding:
    """Today's nodes prove nothing about work that a check may find other nodes for."""
    if not (checks.adds_nodes or checks.dispatches or checks.unreadable):
        return standing
    doubts = (*standing.unevaluated, *_unreadable(checks))
    return replace(standing, demand=Demand(standing.demand.wanted), unevaluated=doubts)


def _unreadable(checks: WorkloadChecks) -> list[str]:
    return [
        f"whether the admission check {name} finds it nodes, since admissionchecks cannot be read"
        for name in checks.unreadable
    ]


def _disagreement(workload: Workload, causes: Sequence[Cause], has_topology: bool) -> Iterator[str]:
    """Kueue's last verdict can be out of date, but it can also rest on something we do not see."""
    reasons = {cause.reason for cause in causes}
    found_room = not causes and not has_topology
    # Its code is for the first pod set that fails, at full size, or for what a slice adds.
    can_shrink = any(pod_set.min_count < pod_set.count for pod_set in workload.pod_sets)
    is_of_the_whole = len(workload.pod_sets) == 1 and not can_shrink and not workload.replaces
    if workload.code == "TopologyPlacementFailed" or not is_of_the_whole:
        differs = workload.code in REFUSALS and found_room
    elif workload.code == "WaitingForQuota":
        differs = found_room or Reason.EXCEEDS_QUOTA in reasons
    else:
        differs = workload.code in REFUSALS and reasons <= {Reason.WAITING_FOR_QUOTA}
    if differs:
        yield f"what Kueue reports as {workload.code}"
