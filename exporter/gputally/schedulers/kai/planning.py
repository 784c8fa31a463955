"""KAI in a plan: its order, a count of its quota, and the PodGroups of a manifest."""

import math
from collections.abc import Collection, Hashable, Sequence
from functools import cached_property
from typing import cast

from msgspec.structs import replace

from gputally.kube.manifests import Manifest
from gputally.kube.views import ApiView
from gputally.model.cluster import Scheduler, Submission
from gputally.model.errors import UserError
from gputally.model.objects import Key, Pod
from gputally.schedulers import gangs
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kai.charges import KaiCharges
from gputally.schedulers.kai.objects import (
    GPU,
    GROUP_ANNOTATION,
    NODE_POOL,
    POD_GROUPS,
    QUEUE_LABEL,
    QUEUES,
    KaiGroup,
)
from gputally.schedulers.kai.quota import KaiQuotas
from gputally.schedulers.kai.schedule import read_gangs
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
    with_marks,
)
from gputally.vendors.cluster_vendors import Vendors

_NAME = "kai-scheduler"
_MIN_MEMBER = "kai.scheduler/batch-min-member"
_PREEMPTIBILITY = {"preemptible": True, "non-preemptible": False}


class KaiRules(QueueRules):
    def __init__(self, inputs: SchedulerInputs) -> None:
        self.inputs = inputs
        self.queues = {queue.name: queue for queue in inputs.view.items(QUEUES)}
        self.gangs = read_gangs(inputs, self.queues)[0]

    def turn(self, submission: Submission) -> Turn:
        """Queues go by their fair shares, which move with every start."""
        gang = self.gangs[submission.key]
        place = (-(gang.priority or 0), gang.group.created or 0)
        return Turn((Scheduler.KAI,), (), (gang.group.queue,), place)

    def placement(
        self, at_best: bool, admitted: Sequence[Submission], maybe_admitted: Sequence[Submission]
    ) -> QuotaCount:
        return _Count(self)

    def victims(self, submission: Submission, in_its_queue: bool) -> Collection[Key]:
        """It preempts within a queue, and reclaims from queues that are over their quota."""
        own = self.gangs[submission.key]
        return [
            pod.key
            for gang in self.gangs.values()
            if not gang.surely_non_preemptible and gang.group.pool == own.group.pool
            if (
                (gang.priority or 0) < (own.priority or 0)
                if gang.group.queue == own.group.queue
                else not in_its_queue and gang.group.queue in self._over_quota
            )
            for pod in gangs.live(gang.pods)
        ]

    @cached_property
    def _over_quota(self) -> set[str]:
        quotas = KaiQuotas(self.queues, self.gangs.values(), self.inputs)
        return {name for name, queue in self.queues.items() if quotas.is_over_quota(queue)}


class _Count:
    def __init__(self, rules: KaiRules) -> None:
        self._gangs, self._charges = rules.gangs, KaiCharges(rules.inputs)
        self._quotas = KaiQuotas(rules.queues, rules.gangs.values(), rules.inputs)

    def add(self, amounts: QuotaAmounts, sign: int) -> None:
        for key, amount in amounts.items():
            group, resource = cast(tuple[Key, str], key)
            self._quotas.add(self._gangs[group], {resource: amount * sign})

    def standing(self, submission: Submission, resized: bool) -> QuotaStanding:
        gang = self._gangs[submission.key]
        own = replace(submission, causes=(), unevaluated=gang.group.unevaluated)
        judged = self._quotas.judged(own, gang)
        charged = self._charges.of(submission.demand.step).items()
        takes: dict[Hashable, float] = {(submission.key, name): n for name, n in charged}
        return QuotaStanding(causes=judged.causes, unevaluated=judged.unevaluated, takes=takes)


def quota_parts(view: ApiView, name: str, vendors: Vendors) -> list[QuotaPart]:
    amounts = (queue.quota.get(GPU) for queue in view.items(QUEUES) if queue.name == name)
    return [QuotaPart("quota", "", "", n) for n in amounts if n is not None and 0 <= n < math.inf]


def with_quota(inputs: SchedulerInputs, name: str, part: str, amount: float) -> NewQuota:
    if part:
        raise UserError(f"KAI's queue {name} has one quota of GPUs: give {name}={amount:g}")
    queue = next(queue for queue in inputs.view.items(QUEUES) if queue.name == name)
    limit = queue.limit.get(GPU, amount)
    note = f"The limit of queue {name} stays at {limit:g} GPUs." if limit < amount else ""
    return NewQuota(QUEUES, replace(queue, quota=queue.quota | {GPU: amount}), note)


def records(inputs: SchedulerInputs, manifest: Manifest, pods: Sequence[Pod]) -> NewRecords | None:
    """KAI makes one group of a distributed job, and one for each pod of other work."""
    if manifest.scheduler_name != _NAME:
        return None
    own = [pod for pod in pods if pod.placement.scheduler_name == _NAME]
    others = [pod for pod in pods if pod.placement.scheduler_name != _NAME]
    stated = (manifest.metadata.annotations or {}).get(_MIN_MEMBER, "")
    is_stated = stated.isdecimal() and manifest.kind == "Job"
    minimum = int(stated) if is_stated else manifest.min_available
    is_gang = minimum is not None or manifest.kind not in ("Pod", "Deployment", "Job")
    members = [own] if is_gang else [[pod] for pod in own]
    # Pods for another scheduler are not of its gang.
    least = int(stated) if is_stated else min(len(own), minimum or len(own))
    topology = manifest.mark("kai.scheduler/topology-required-placement")
    group = KaiGroup(
        key=manifest.key,
        owner=manifest.owner,
        meta=manifest.metadata.meta,
        queue=manifest.mark(QUEUE_LABEL) or "default-queue",
        pool=manifest.mark(NODE_POOL),
        min_member=max(1, least) if is_gang else 1,
        sub_groups={},
        priority_class=manifest.mark("priorityClassName")
        or own[0].placement.priority_class
        or ("inference" if manifest.kind == "Deployment" else "train"),
        preemptible=_PREEMPTIBILITY.get(manifest.mark("kai.scheduler/preemptibility")),
        created=inputs.view.now,
        message="",
        given_up=False,
        unevaluated=("its required topology",) if topology else (),
    )
    groups = [replace(group, key=(group.key[0], f"planned-{first.name}")) for first, *_ in members]
    marked = [
        with_marks(pod, {GROUP_ANNOTATION: made.key[1]})
        for made, of_group in zip(groups, members, strict=True)
        for pod in of_group
    ]
    doubts = () if inputs.view.listing(QUEUES).served else ("KAI's queues, as none is known",)
    return NewRecords([(POD_GROUPS, made) for made in groups], [*marked, *others], doubts)


PLANNING = Planning(
    rules=KaiRules,
    with_quota=with_quota,
    quota_parts=quota_parts,
    records=records,
    record_kind=POD_GROUPS,
    evicts_incomplete_gangs=True,
)
