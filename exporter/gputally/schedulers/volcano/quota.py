"""What in its queue holds a PodGroup back, under each plugin that the scheduler may be running."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import chain
from math import inf

from msgspec.structs import replace

from gputally.model.amounts import EPSILON
from gputally.model.cluster import Submission
from gputally.model.grouping import group_by
from gputally.model.host_quotas import HOST_RESOURCES, HostQuota
from gputally.model.objects import Resources
from gputally.model.reasons import RANK, Cause, Reason
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.volcano import limit_causes, overcommit
from gputally.schedulers.volcano.fair_shares import fair_shares
from gputally.schedulers.volcano.limit_causes import QueueRequest
from gputally.schedulers.volcano.objects import ROOT, VolcanoQueue, path_to_root
from gputally.schedulers.volcano.plugins import (
    QuotaPlugin,
    RealLimit,
    plausible_plugins,
    real_limits,
)
from gputally.schedulers.volcano.submissions import Gang
from gputally.schedulers.volcano.usage import ByQueue, QueueUsage
from gputally.sharing.resources import gpus_in

WHICH_PLUGIN = "whether Volcano runs"
_DEVICE_CLASS_PREFIX = "deviceclass/"
_DEVICE_CLASS_QUOTA = "its queue's capability for DRA device classes"


class VolcanoQuotas:
    def __init__(
        self, queues: Mapping[str, VolcanoQueue], usage: QueueUsage, inputs: SchedulerInputs
    ) -> None:
        self._queues, self._usage = queues, usage
        self._vendors = inputs.sizer.vendors
        self._children = group_by(
            (queue for queue in queues.values() if queue.name != ROOT),
            lambda queue: queue.parent or ROOT,
        )
        # Volcano counts cordoned and not-ready nodes too.
        total: Counter[str] = Counter()
        for node in inputs.nodes:
            total.update(node.allocatable)
        self._total: Resources = dict(total)
        self._plugins = plausible_plugins(queues)
        self.plugin = self._plugins[0]
        self._limits = {plugin: real_limits(plugin, queues, self._total) for plugin in QuotaPlugin}
        self._shares = self._shares_of(usage.requested)
        self._shares_if_admitted = self._shares_of(usage.requested_if_admitted)
        self._is_settled = True  # The scheduler has had time to act on what the queues hold.
        self.overcommit = overcommit.Overcommit(self._total, usage, inputs.pods)
        broken = self.plugin is QuotaPlugin.HIERARCHY and next(self._broken_queues(), None)
        self._broken_tree = (
            (f"whether queue {broken} halts Volcano's whole hierarchy",) if broken else ()
        )

    def _shares_of(self, requests: ByQueue) -> dict[str, dict[str, float]]:
        working = (q for q in self._queues.values() if q.name in self._usage.queues_with_work)
        limits = self._limits[QuotaPlugin.PROPORTION]
        return fair_shares(working, limits, requests, self._total, self._vendors)

    def after_changes(
        self,
        usage: QueueUsage,
        requests: Sequence[ByQueue] = (),
        pick: Callable[[Iterable[float]], float] = max,
    ) -> "VolcanoQuotas":
        """A copy for a plan. Where queues may have any of those `requests`, a share is `pick`ed."""
        other = copy(self)
        other._usage, other.overcommit, other._is_settled = usage, self.overcommit.copy(), False
        if every := [*map(self._shares_of, requests)]:
            other._shares = {
                name: {queue: pick(shares[name][queue] for shares in every) for queue in by_queue}
                for name, by_queue in every[0].items()
            }
        return other

    def guarantee(self, queue: VolcanoQueue) -> Resources:
        if queue.name != ROOT or self.plugin is not QuotaPlugin.HIERARCHY:
            return queue.guarantee
        return _summed([child.guarantee for child in self._children[ROOT]])

    def host_quotas(self, queue: VolcanoQueue) -> dict[str, HostQuota]:
        in_tree = self.plugin is QuotaPlugin.HIERARCHY
        held = (self._usage.with_children if in_tree else self._usage.own)[queue.name]
        return {
            resource: HostQuota(
                guaranteed=self.guarantee(queue).get(resource, 0),
                limit=queue.capability.get(resource),
                allocated=held.allocated[resource],
            )
            for resource in HOST_RESOURCES
        }

    def deserved(self, queue: VolcanoQueue) -> Resources:
        """Gives its share of each GPU resource that it declares or that a node has."""
        if (
            queue.name == ROOT
            and self._children[ROOT]
            and self.plugin is not QuotaPlugin.PROPORTION
        ):
            return _summed([self.deserved(child) for child in self._children[ROOT]])
        shares = gpus_in(queue.deserved, self._vendors)
        for name in gpus_in(self._total, self._vendors):
            if self.plugin is QuotaPlugin.PROPORTION:
                shares[name] = self._shares[name].get(queue.name, 0.0)
                continue
            limit = self._limits[self.plugin][queue.name].get(name)
            ceiling = limit.amount if limit and self.plugin is QuotaPlugin.CAPACITY else inf
            declared = min(shares.get(name, 0), ceiling, self._total[name])
            shares[name] = max(declared, queue.guarantee.get(name, 0))
        return shares

    def judged(self, submission: Submission, gang: Gang) -> Submission:
        """Adds the causes that lie with its queue, and what they leave in doubt."""
        queue = self._queues.get(gang.group.queue)
        if queue is None:
            missing = quota_causes.queue_missing("queue", gang.group.queue)
            return gangs.settled(gangs.held_back(submission, [missing]))
        minimum = gang.min_resources if submission.pending else {}
        causes, doubts = self._quota_causes(submission, queue, minimum)
        if self.overcommit.refuses_despite_room(minimum):
            causes = causes or list(self.overcommit.causes(minimum))
            submission = replace(submission, unevaluated_if_a_node_fits=(overcommit.UNEVALUATED,))
        has_claims = any(pods.template.needs.of_claims for pods in submission.demand.step)
        if has_claims and any(name.startswith(_DEVICE_CLASS_PREFIX) for name in queue.capability):
            submission = gangs.held_back(submission, (), [_DEVICE_CLASS_QUOTA])
        submission = gangs.held_back(submission, (), self._broken_tree)
        if queue.state != "open":
            causes.insert(0, quota_causes.queue_stopped("queue", queue.name, queue.state))
            doubts = []
        submission = gangs.settled(gangs.held_back(submission, causes))
        return gangs.held_back(submission, (), doubts)

    def _quota_causes(
        self, submission: Submission, queue: VolcanoQueue, minimum: Resources
    ) -> tuple[list[Cause], list[str]]:
        """The causes under the likely plugin, and the other plugins that would give other ones."""
        needs = _needs(submission, minimum)
        over_limit = {p: list(self._limit_causes(p, queue, needs)) for p in self._plugins}
        # A plugin that would have admitted it by now is not the one that runs.
        is_disputed = over_limit[self.plugin] and not all(over_limit.values())
        if minimum and is_disputed and self._is_settled and self.overcommit.admits(minimum):
            over_limit = {plugin: found for plugin, found in over_limit.items() if found}
        every = {plugin: list(found) for plugin, found in over_limit.items()}
        if QuotaPlugin.PROPORTION in every:
            every[QuotaPlugin.PROPORTION] += self._share_causes(queue, needs, submission.pending)
        likely = every[self.plugin]
        doubts = [
            f"{WHICH_PLUGIN} {self.plugin}, as its queues suggest, or {plugin}"
            for plugin, found in every.items()
            if _disagree(likely, found)
        ]
        limited = {cause.resource for cause in over_limit[self.plugin]}
        told = [c for c in likely if c in over_limit[self.plugin] or c.resource not in limited]
        return [_hardest(cause, list(chain(*every.values()))) for cause in told], doubts

    def _limit_causes(
        self, plugin: QuotaPlugin, queue: VolcanoQueue, needs: Sequence[QueueRequest]
    ) -> Iterator[Cause]:
        if plugin is not QuotaPlugin.HIERARCHY:
            yield from filter(None, (self._flat_limit_cause(queue.name, need) for need in needs))
            return
        path = path_to_root(queue.name, self._queues)
        if self._children[queue.name]:
            yield quota_causes.queue_has_children(queue.name)
        for above in path:
            if self._lacks_parent(above):
                yield quota_causes.parent_missing(above.name, above.parent)
            limits, held = self._limits[plugin][above.name], self._usage.with_children[above.name]
            for need in needs:
                limit = limits.get(need.resource)
                if limit and (cause := limit_causes.against_limit(need, limit, held, above.name)):
                    yield cause

    def _flat_limit_cause(self, queue: str, need: QueueRequest) -> Cause | None:
        """Where the size of the cluster is all that stops it, the nodes give the reason."""
        held, total = self._usage.own[queue], self._total.get(need.resource, 0)
        limit = self._limits[QuotaPlugin.PROPORTION][queue].get(need.resource)
        if limit and limit.withheld and total < need.whole <= limit.capability:
            return None
        if limit and (cause := limit_causes.against_limit(need, limit, held, queue)):
            return cause
        if held.promised[need.resource] and need.whole <= total:
            admission = replace(need, to_place=0)
            return limit_causes.against_limit(admission, RealLimit(total, inf), held, queue)
        return None

    def _share_causes(
        self, queue: VolcanoQueue, needs: Sequence[QueueRequest], pending: bool
    ) -> Iterator[Cause]:
        shares = self._shares_if_admitted if pending else self._shares
        for need in needs:
            total = self._total.get(need.resource, 0)
            if not need.to_place or need.resource not in shares or need.whole > total:
                continue
            share = shares[need.resource].get(queue.name, 0.0)
            used = self._usage.own[queue.name].allocated[need.resource]
            # With nobody to share with, what is short is the cluster and not its share.
            is_shared = share < total - EPSILON
            if is_shared and used + need.to_place > share + EPSILON:
                yield limit_causes.over_share(need, used, share, queue.name)

    def _lacks_parent(self, queue: VolcanoQueue) -> bool:
        return queue.parent not in ("", ROOT) and queue.parent not in self._queues

    def _broken_queues(self) -> Iterator[str]:
        """With a hierarchy, one such queue stops the scheduling of all."""
        for name, queue in self._queues.items():
            is_working_parent = self._children[name] and name in self._usage.queues_with_work
            if is_working_parent or self._lacks_parent(queue):
                yield name


def _summed(parts: Sequence[Resources]) -> Resources:
    return {name: sum(part.get(name, 0) for part in parts) for name in set(chain(*parts))}


def _needs(submission: Submission, minimum: Resources) -> list[QueueRequest]:
    whole, step = map(gangs.requests_of, (submission.demand.gang, submission.demand.step))
    return [
        QueueRequest(
            name,
            to_admit=minimum.get(name, 0),
            to_place=step.get(name, 0),
            whole=max(whole.get(name, 0), minimum.get(name, 0)),
        )
        for name in quota_causes.gpus_first({*step, *minimum})
    ]


def _disagree(likely: Sequence[Cause], other: Sequence[Cause]) -> bool:
    first, other_first = (
        min((RANK[c.reason] for c in found), default=None) for found in (likely, other)
    )
    if first != other_first:
        return True
    only_waits = first == RANK[Reason.WAITING_FOR_QUOTA]
    return only_waits and not {c.resource for c in other} <= {c.resource for c in likely}


def _hardest(cause: Cause, every: Sequence[Cause]) -> Cause:
    """Work that ends relieves it only if that passes every plugin's test of that resource."""
    if cause.reason is not Reason.WAITING_FOR_QUOTA:
        return cause
    alike = [c for c in every if (c.reason, c.resource) == (cause.reason, cause.resource)]
    relieved_by = cause.relieved_by.intersection(*(other.relieved_by for other in alike))
    most = max(map(limit_causes.shortfall, alike))
    return limit_causes.with_shortfall(replace(cause, relieved_by=relieved_by), most)
