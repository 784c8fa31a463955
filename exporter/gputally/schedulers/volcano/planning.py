"""Volcano in a plan: its order, counts of its quota, and the PodGroup of a manifest."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cached_property
from typing import cast

from msgspec.structs import replace

from gputally.kube.manifests import Manifest
from gputally.kube.views import ApiView
from gputally.model.cluster import Demand, Phase, Scheduler, Submission
from gputally.model.errors import UserError
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.schedulers import gangs
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.planning import (
    NewQuota,
    NewRecords,
    Planning,
    QueueRules,
    QuotaAmounts,
    QuotaCount,
    QuotaPart,
    QuotaStanding,
    Turn,
    one_gpu_resource,
    with_marks,
)
from gputally.schedulers.volcano import overcommit
from gputally.schedulers.volcano.objects import (
    GROUP_ANNOTATION,
    JOBS,
    POD_GROUPS,
    QUEUE_ANNOTATION,
    QUEUE_LABEL,
    QUEUES,
    TASK_KEY,
    PodGroup,
    path_to_root,
)
from gputally.schedulers.volcano.quota import WHICH_PLUGIN, VolcanoQuotas
from gputally.schedulers.volcano.schedule import read_gangs
from gputally.schedulers.volcano.submissions import of_group
from gputally.schedulers.volcano.usage import ByQueue, QueueUsage
from gputally.sharing.resources import gpus_in
from gputally.vendors.cluster_vendors import Vendors

_NAME = "volcano"
_FIFO = "its queue's dequeueStrategy, under which the work in front can block it"
_GROUP_LIMITS = "what its queue's limits in node groups leave after the changes"


class VolcanoRules(QueueRules):
    def __init__(self, inputs: SchedulerInputs) -> None:
        self._inputs = inputs
        self.queues = {queue.name: queue for queue in inputs.view.items(QUEUES)}
        self.gangs = read_gangs(inputs, self.queues)[0]
        self.own = {key: of_group(gang, self.queues, inputs) for key, gang in self.gangs.items()}
        self._usage = QueueUsage(self.queues, self.gangs.values(), self.own)
        self._quotas = VolcanoQuotas(self.queues, self._usage, inputs)
        self.positions = gangs.queue_positions(self.own.values())

    def turn(self, submission: Submission) -> Turn:
        """Queues of equal priority go by their shares, which move with every start."""
        queue, own = self.queues[submission.queue.name], self.own[submission.key]
        place = (-(own.priority or 0), self.positions.get(own.key, 0))
        return Turn((Scheduler.VOLCANO,), (-queue.priority,), (queue.name,), place)

    def admission(self, at_best: bool) -> QuotaCount:
        usage = self._usage.copy()
        return _Count(self, usage, self._quotas.after_changes(usage), admits=True)

    def placement(
        self, at_best: bool, admitted: Sequence[Submission], maybe_admitted: Sequence[Submission]
    ) -> QuotaCount:
        usage = self._usage.copy()
        requests = [self._requests_with(admitted)]
        if maybe_admitted:
            requests.append(self._requests_with([*admitted, *maybe_admitted]))
        quotas = self._quotas.after_changes(usage, requests, max if at_best else min)
        return _Count(self, usage, quotas, admits=False)

    def _requests_with(self, admitted: Sequence[Submission]) -> ByQueue:
        """Admitted groups get their pods, which then count towards the shares of all queues."""
        requests: ByQueue = defaultdict(Counter)
        for name, amounts in self._usage.requested.items():
            requests[name].update(amounts)
        for submission in admitted:
            existing = gangs.requests_of_pods(gangs.unplaced(self.gangs[submission.key].pods))
            wanted = Counter(gangs.requests_of(submission.demand.wanted))
            requests[submission.queue.name].update(wanted - Counter(existing))
        return requests

    def victims(self, submission: Submission, in_its_queue: bool) -> Collection[Key]:
        """Whether the actions preempt and reclaim run cannot be seen."""
        name, priority = submission.queue.name, self.own[submission.key].priority or 0
        lower = [own.key for own in self._running[name] if (own.priority or 0) < priority]
        others = [] if in_its_queue or name in self._over_their_share else self._over_their_share
        groups = (*lower, *(own.key for other in others for own in self._running[other]))
        return [pod.key for key in groups for pod in gangs.live(self.gangs[key].pods)]

    @cached_property
    def _running(self) -> defaultdict[str, list[Submission]]:
        running = (own for own in self.own.values() if own.placed_pods)
        return group_by(running, lambda own: own.queue.name)

    @cached_property
    def _over_their_share(self) -> list[str]:
        return [
            name
            for name, queue in self.queues.items()
            if queue.reclaimable
            and any(
                self._usage.own[name].allocated[resource] > share
                for resource, share in self._quotas.deserved(queue).items()
            )
        ]


class _Count:
    def __init__(
        self, rules: VolcanoRules, usage: QueueUsage, quotas: VolcanoQuotas, admits: bool
    ) -> None:
        self._rules, self._usage, self._quotas, self._admits = rules, usage, quotas, admits

    def add(self, amounts: QuotaAmounts, sign: int) -> None:
        for key, amount in amounts.items():
            queue, resource = cast(tuple[str, str], key)
            change = {resource: amount * sign}
            above = path_to_root(queue, self._rules.queues)
            for held in (
                self._usage.own[queue],
                *(self._usage.with_children[q.name] for q in above),
            ):
                (held.promised if self._admits else held.allocated).update(change)
            if self._admits:
                self._quotas.overcommit.promised.update(change)

    def standing(self, submission: Submission, resized: bool) -> QuotaStanding:
        rules, demand = self._rules, submission.demand
        gang, own = rules.gangs[submission.key], rules.own[submission.key]
        queue, amounts = rules.queues[gang.group.queue], gangs.requests_of(demand.step)
        if self._admits:
            if resized:
                gang = replace(gang, group=replace(gang.group, min_resources=amounts))
            # A group that the overcommit plugin keeps out is promised nothing.
            amounts = gang.min_resources
            amounts = amounts if self._quotas.overcommit.admits(amounts) else {}
            demand = Demand(demand.wanted, (), demand.gang)
        phase = Phase.PENDING if self._admits else Phase.ADMITTED
        judged = self._quotas.judged(replace(own, phase=phase, demand=demand, causes=()), gang)
        doubts = list(judged.unevaluated)
        if not judged.causes:
            doubts += [overcommit.UNEVALUATED] if judged.unevaluated_if_a_node_fits else []
            doubts += [_GROUP_LIMITS] if queue.node_group_limits else []
            is_behind = queue.strategy == "fifo" and rules.positions.get(own.key, 1) > 1
            doubts += [_FIFO] if is_behind else []
        takes: dict[Hashable, float] = {(queue.name, name): n for name, n in amounts.items()}
        return QuotaStanding(causes=judged.causes, unevaluated=tuple(doubts), takes=takes)


def quota_parts(view: ApiView, name: str, vendors: Vendors) -> list[QuotaPart]:
    limits = (queue.capability for queue in view.items(QUEUES) if queue.name == name)
    amounts = gpus_in(next(limits, {}), vendors)
    return [
        QuotaPart("capability", resource if len(amounts) > 1 else "", resource, amount)
        for resource, amount in amounts.items()
    ]


def with_quota(inputs: SchedulerInputs, name: str, part: str, amount: float) -> NewQuota:
    queue = next(queue for queue in inputs.view.items(QUEUES) if queue.name == name)
    vendors = inputs.sizer.vendors
    names = set(gpus_in(queue.capability, vendors))
    if part or not names:
        names |= {name for node in inputs.nodes for name, n in node.allocatable.items() if n}
    resource = one_gpu_resource(name, names, part, vendors)
    if resource is None:
        raise UserError(f"neither queue {name} nor any node has a GPU resource")
    if amount < (guarantee := queue.guarantee.get(resource, 0)):
        raise UserError(f"Volcano allows {name} no capability below its guarantee of {guarantee:g}")
    return NewQuota(QUEUES, replace(queue, capability=queue.capability | {resource: amount}))


def records(inputs: SchedulerInputs, manifest: Manifest, pods: Sequence[Pod]) -> NewRecords | None:
    if manifest.scheduler_name != _NAME:
        return None
    namespace, name = manifest.key
    roles = (role for role in manifest.roles for _ in range(role.count))
    own = [
        with_marks(pod, {TASK_KEY: role.name})
        for pod, role in zip(pods, roles, strict=True)
        if pod.placement.scheduler_name == _NAME
    ]
    others = [pod for pod in pods if pod.placement.scheduler_name != _NAME]
    doubts = () if inputs.view.listing(QUEUES).served else ("Volcano's queues, as none is known",)
    if joined := manifest.mark(GROUP_ANNOTATION):
        return NewRecords((), pods, (f"the PodGroup {joined} that it joins",))
    stated = manifest.mark("scheduling.volcano.sh/group-min-member")
    minimum = manifest.min_available or (int(stated) if stated.isdecimal() else 1)
    by_task = {role.name: role.min_available for role in manifest.roles if role.min_available}
    # Volcano ignores the tasks' minimums if they add up to more than the gang's.
    by_task = by_task if sum(by_task.values()) <= minimum else {}
    group = PodGroup(
        key=(namespace, f"planned-{manifest.kind.lower()}-{name}"),
        owner=manifest.owner,
        meta=manifest.metadata.meta,
        queue=manifest.queue
        or manifest.mark(QUEUE_ANNOTATION)
        or manifest.mark(QUEUE_LABEL)
        or "default",
        phase="Pending",
        min_member=max(1, minimum),
        min_task_members=by_task,
        min_resources=gangs.requests_of_pods(_required_first(own, by_task)[:minimum]),
        created=inputs.view.now,
        message="",
        priority_class=manifest.priority_class or own[0].placement.priority_class,
        unevaluated=(),
    )
    marked = [with_marks(pod, {GROUP_ANNOTATION: group.key[1]}) for pod in own]
    return NewRecords([(POD_GROUPS, group)], [*marked, *others], doubts)


def _required_first(pods: Sequence[Pod], minimums: dict[str, int]) -> list[Pod]:
    required, others = list[Pod](), list[Pod]()
    for task, own in group_by(pods, lambda pod: pod.annotations[TASK_KEY]).items():
        required += own[: minimums.get(task, 0)]
        others += own[minimums.get(task, 0) :]
    return required + others


def _risks_of_eviction(view: ApiView, pods: Sequence[Pod]) -> Iterator[str]:
    owners = {(p.namespace, p.owner.name) for p in pods if p.owner and p.owner.kind == "Job"}
    jobs = (job for job in view.items(JOBS) if job.key in owners) if owners else ()
    for action in (action for job in jobs for action in job.on_eviction if action != "RestartPod"):
        yield f"the action {action} that its policies take when a pod is evicted"


PLANNING = Planning(
    rules=VolcanoRules,
    with_quota=with_quota,
    quota_parts=quota_parts,
    records=records,
    record_kind=POD_GROUPS,
    job_kinds=(JOBS,),
    admits=True,
    judged_anew=(WHICH_PLUGIN,),
    risks_of_eviction=_risks_of_eviction,
)
