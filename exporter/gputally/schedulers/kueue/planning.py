"""Kueue in a plan: its order, a count of its quota, and whom a Workload could preempt."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import cast

from msgspec.structs import replace

from gputally.model.amounts import EPSILON
from gputally.model.cluster import Scheduler, Submission
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.reasons import Reason
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kueue.admission import Admission, QuotaVerdict
from gputally.schedulers.kueue.causes import WAITING_FOR_PODS_READY
from gputally.schedulers.kueue.cohorts import Cohorts, FlavorResource
from gputally.schedulers.kueue.demands import flavor_names
from gputally.schedulers.kueue.objects import CLUSTER_QUEUES, COHORTS, GROUP, QuotaHolder
from gputally.schedulers.kueue.planned_objects import quota_parts, records, with_quota
from gputally.schedulers.kueue.schedule import KueueReader
from gputally.schedulers.kueue.workloads import WORKLOADS, Workload
from gputally.schedulers.planning import (
    Planning,
    QueueRules,
    QuotaAmounts,
    QuotaCount,
    QuotaStanding,
    Turn,
)

_PODS_READY = "whether all admitted work will have ready pods, for which Kueue waits"
_PARTIAL = "how many of its pods partial admission would give it"
_FUNGIBILITY = "which flavor it is given, under its queue's flavorFungibility"


class KueueRules(QueueRules):
    def __init__(self, inputs: SchedulerInputs) -> None:
        self._view = inputs.view
        reader = KueueReader(inputs)
        self.workloads = {workload.key: workload for workload in reader.families.workloads}
        self.judge = reader.judge(unsettled_flavors=set())
        self._usage = reader.usage
        queues = self._view.items(CLUSTER_QUEUES)
        self._fairly_shared = {self.judge.cohorts.root(q) for q in queues if q.shares_fairly}
        self._in_line = {
            (self.judge.lines.queue_name(self.workloads[key]), position): key
            for key, position in self.judge.lines.positions.items()
        }

    def turn(self, submission: Submission) -> Turn:
        """Each cycle tries the head of every queue, and first those that need not borrow."""
        workload, judge = self.workloads[submission.key], self.judge
        queue = judge.lines.cluster_queue(workload) or QuotaHolder("")
        root, position = judge.cohorts.root(queue), judge.lines.positions.get(workload.key, 0)
        line = (Scheduler.KUEUE, root, "" if root else queue.name)
        if queue.orders_by_usage:
            return Turn(
                line, (1,), (queue.name, workload.key[0], workload.local_queue), (position,)
            )
        if position != 1 or not root or root in self._fairly_shared:
            return Turn(line, (1,), (queue.name,), (position,))
        verdict = judge.admission.verdict(workload, queue, judge.running_slices.get(workload.key))
        rank = (
            _borrows(verdict, queue, judge.cohorts),
            -workload.priority,
            workload.queued_at or 0,
        )
        return Turn(line, (0, *rank), (queue.name,))

    def behind(self, submission: Submission) -> Key | None:
        workload, lines = self.workloads[submission.key], self.judge.lines
        if not lines.behind_head(workload):
            return None
        return self._in_line[lines.queue_name(workload), lines.positions[workload.key] - 1]

    def admission(self, at_best: bool) -> QuotaCount:
        view = self._view
        return _Count(self, Cohorts(view.items(CLUSTER_QUEUES), view.items(COHORTS), self._usage))

    @cached_property
    def admitted(self) -> Mapping[str, list[Workload]]:
        holding = (w for w in self.workloads.values() if w.cluster_queue and not w.finished)
        return group_by(holding, lambda workload: workload.cluster_queue)

    @cached_property
    def queues(self) -> dict[str, QuotaHolder]:
        return {queue.name: queue for queue in self._view.items(CLUSTER_QUEUES)}


class _Count:
    def __init__(self, rules: KueueRules, cohorts: Cohorts) -> None:
        self._rules, self._cohorts = rules, cohorts
        admission = Admission(cohorts, rules.judge.flavors, rules.judge.admission.charges)
        self._judge = replace(rules.judge, cohorts=cohorts, admission=admission)

    def add(self, amounts: QuotaAmounts, sign: int) -> None:
        for key, amount in amounts.items():
            queue, of_flavor = cast(tuple[str, FlavorResource], key)
            self._cohorts.charge(self._rules.queues[queue], of_flavor, amount * sign)
        self._judge.admission.forget_verdicts()

    def standing(self, submission: Submission, resized: bool) -> QuotaStanding:
        judge, workload = self._judge, self._rules.workloads[submission.key]
        if resized:
            sets = zip(workload.pod_sets, submission.demand.step, strict=True)
            pod_sets = tuple(
                replace(own, count=new.count, min_count=new.count, template=new.template)
                for own, new in sets
            )
            workload = replace(workload, pod_sets=pod_sets)
        queue = self._rules.queues[judge.lines.queue_name(workload)]
        running = judge.running_slices.get(workload.key)
        may_preempt = _may_preempt(queue)
        is_plain = not (running or may_preempt)
        if is_plain and (cause := judge.admission.lack_of_gpus(workload, queue)):
            return QuotaStanding(causes=(cause,))
        verdict, doubts = judge.admission.verdict(workload, queue, running), []
        if not verdict.causes and any(own.min_count < own.count for own in workload.pod_sets):
            whole = tuple(replace(own, min_count=own.count) for own in workload.pod_sets)
            at_full_size = judge.admission.verdict(
                replace(workload, pod_sets=whole), queue, running
            )
            doubts += [_PARTIAL] if at_full_size.causes else []
            verdict = replace(at_full_size, causes=(), fitting=verdict.fitting)
        doubts += (*verdict.unevaluated, *judge.holds.unevaluated(workload, queue))
        takes: dict[Hashable, float] = {(queue.name, k): n for k, n in verdict.charged.items()}
        if verdict.causes:
            victims = self._victims(workload, queue, verdict) if may_preempt else []
            return QuotaStanding(
                causes=tuple(verdict.causes),
                unevaluated=tuple(doubts),
                takes=takes,
                victims=victims,
            )
        fitting = flavor_names(verdict.fitting)
        has_topology = any(judge.flavors.named(name).topology for name in fitting)
        flavors = verdict.fitting if has_topology else verdict.nearest
        if has_topology or (queue.tries_next_flavor and _borrows(verdict, queue, self._cohorts)):
            has_choice = fitting != flavor_names(verdict.nearest)
            doubts += [_FUNGIBILITY] if has_choice else []
        doubts += [_PODS_READY] if workload.code in WAITING_FOR_PODS_READY else []
        return QuotaStanding(
            unevaluated=(*doubts, *judge.topology_doubts(workload, flavors)),
            takes=takes,
            demand=judge.demand(workload, flavors),
            needs_room=has_topology,
            checks=judge.checks.of(workload, queue, flavor_names(flavors)).names,
        )

    def _victims(self, workload: Workload, queue: QuotaHolder, verdict: QuotaVerdict) -> list[Key]:
        """It is empty unless ending all that its queue's policy allows could be enough."""
        if any(cause.reason is not Reason.WAITING_FOR_QUOTA for cause in verdict.causes):
            return []
        candidates = list(self._preemptible(workload, queue, verdict))
        held: Counter[str] = Counter()
        for other in candidates:
            for pod_set in other.pod_sets:
                held.update(pod_set.usage)
        is_enough = all(
            held[c.resource] + c.numbers["available"] + EPSILON >= c.numbers["needed"]
            for c in verdict.causes
        )
        return [other.key for other in candidates] if is_enough else []

    def _preemptible(
        self, workload: Workload, queue: QuotaHolder, verdict: QuotaVerdict
    ) -> Iterator[Workload]:
        rules, cohorts = self._rules, self._cohorts
        # It takes quota back from others only up to its own, unless its queue says otherwise.
        others = rules.admitted.get(queue.name, ()) if queue.preempts_within != "Never" else ()
        has_own_victims = any(other.priority <= workload.priority for other in others)
        may_reclaim = queue.preempts_to_borrow or queue.shares_fairly or has_own_victims
        may_reclaim = may_reclaim or not _borrows(verdict, queue, cohorts)
        for name in cohorts.peers(queue) if may_reclaim else [queue.name]:
            policy = queue.preempts_within if name == queue.name else queue.reclaims
            peer = rules.queues[name]
            borrows = (
                cohorts.used(peer, key) > own.nominal
                for key, own in peer.quotas.items()
                if any(cause.resource == key[1] for cause in verdict.causes)
            )
            if policy == "Never" or (name != queue.name and not any(borrows)):
                continue
            for other in rules.admitted.get(name, ()):
                is_newer = (other.queued_at or 0) > (workload.queued_at or 0)
                is_equal = other.priority == workload.priority and "Newer" in policy and is_newer
                if policy == "Any" or other.priority < workload.priority or is_equal:
                    yield other


def _borrows(verdict: QuotaVerdict, queue: QuotaHolder, cohorts: Cohorts) -> bool:
    return any(
        cohorts.used(queue, key) + amount > queue.quotas[key].nominal + EPSILON
        for key, amount in verdict.charged.items()
        if key in queue.quotas
    )


def _may_preempt(queue: QuotaHolder) -> bool:
    return queue.preempts_within != "Never" or queue.reclaims != "Never"


def _doubts_if_recreated(pods: Sequence[Pod]) -> Iterator[str]:
    annotations = {key for pod in pods for key in pod.annotations}
    if any(pod.labels.get(f"{GROUP}/managed") == "true" for pod in pods):
        yield "whether Kueue admits the pods that replace the evicted ones"
    if any(key.startswith(f"{GROUP}/podset-") and "topology" in key for key in annotations):
        yield "the nodes that Kueue's topology gives to the pods that replace the evicted ones"


PLANNING = Planning(
    rules=KueueRules,
    with_quota=with_quota,
    quota_parts=quota_parts,
    records=records,
    record_kind=WORKLOADS,
    admits=True,
    judged_anew=("the admission check ", "whether Kueue is set to "),
    preempting_queues=lambda view: {q.name for q in view.items(CLUSTER_QUEUES) if _may_preempt(q)},
    doubts_if_recreated=_doubts_if_recreated,
)
