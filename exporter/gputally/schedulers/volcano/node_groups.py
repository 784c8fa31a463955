"""The nodes that a Volcano queue may use, and how much of each group, by the nodegroup plugin.

That plugin is off by default, and we cannot see whether it runs. A queue that names node groups is
taken to be bound by them, unless running pods show that it is not.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from gputally.model.cluster import Submission
from gputally.model.grouping import group_by
from gputally.model.objects import Node, Pod, Resources
from gputally.model.placement import ANYWHERE, NODE_NAME, Requirement, Terms, selects
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.volcano.objects import (
    NODE_GROUP,
    NODE_GROUP_LIMITS,
    VolcanoQueue,
    path_to_root,
)
from gputally.schedulers.volcano.submissions import Gang
from gputally.sharing.request_sizes import shape_of

_PLUGIN_WORDS = "node group"  # Each of the plugin's refusals has these.
_WHETHER_ON = "whether Volcano's nodegroup plugin is on"
_UNBOUND = f"{_WHETHER_ON}, which bars a queue that names no node group from most or all nodes"
_INHERITED = "whether its queue inherits the node groups of the queue above it"
_SPREAD = "its topology spread over nodes outside its queue's node groups"
_SPLIT = "how its pods would be split among node groups that each have a limit"
_AT_LIMIT = "the node groups in which its queue has reached its limit"


def terms_of(groups: Sequence[str] | None) -> Terms:
    if groups is None:
        return ANYWHERE
    return ((Requirement(NODE_GROUP, "In", tuple(groups)),),) if groups else ()


class NodeGroups:
    def __init__(
        self, queues: Mapping[str, VolcanoQueue], nodes: Sequence[Node], every_gang: Iterable[Gang]
    ) -> None:
        self._queues = queues
        self._allowed = {name: _nearest_groups(name, queues) for name in queues}
        self._in_use = any(queue.node_groups is not None for queue in queues.values())
        self._nodes = group_by(nodes, lambda node: node.labels.get(NODE_GROUP))
        self._usable: dict[Hashable, bool] = {}
        # By queue, and then by node group.
        self._held: defaultdict[str, defaultdict[str | None, Counter[str]]]
        self._held = defaultdict(lambda: defaultdict(Counter))
        group_of = {node.name: node.labels.get(NODE_GROUP) for node in nodes}
        for gang in every_gang if self._in_use else ():
            for pod in gangs.live(gang.pods):
                if gang.group.queue in queues and pod.node in group_of:
                    self._held[gang.group.queue][group_of[pod.node]].update(pod.requests)
        self._is_disobeyed = any(
            group not in (self.allowed(queue) or (None,))
            for queue, by_group in self._held.items()
            for group in by_group
        )

    def allowed(self, queue: str) -> tuple[str, ...] | None:
        return self._allowed.get(queue)

    def judged(self, submission: Submission, queue_name: str) -> Submission:
        """Keeps its pods to its queue's nodes, and adds what that leaves in doubt."""
        queue, allowed = self._queues.get(queue_name), self.allowed(queue_name)
        if queue is None:
            return submission
        is_on = _PLUGIN_WORDS in submission.message
        is_settled = gangs.is_settled(submission.causes)
        if allowed is None:
            may_be_on = is_on or (self._in_use and not self._is_disobeyed)
            may_be_barred = may_be_on and not is_settled
            return gangs.held_back(submission, (), [_UNBOUND] if may_be_barred else [])
        causes = _barring_causes(queue, allowed)
        doubts = []
        if not causes and queue.node_group_limits:
            submission, allowed = self._within_limits(submission, queue, allowed)
        if not is_on and (self._is_disobeyed or causes):
            doubts.append(_WHETHER_ON)
        if queue.node_groups is None and not self._held[queue.name]:
            doubts.append(_INHERITED)
        if any(pods.template.placement.topology_spread for pods in submission.demand.step):
            doubts.append(_SPREAD)
        assumed = submission.unevaluated_if_no_node_fits + (() if is_on else (_WHETHER_ON,))
        demand = gangs.restrict_demand(
            submission.demand, lambda pod: gangs.narrow_placement(pod.placement, terms_of(allowed))
        )
        bound = replace(submission, demand=demand, unevaluated_if_no_node_fits=assumed)
        return gangs.held_back(bound, causes, () if is_settled else doubts)

    def _within_limits(
        self, submission: Submission, queue: VolcanoQueue, allowed: tuple[str, ...]
    ) -> tuple[Submission, tuple[str, ...]]:
        """Also returns the groups that are left to it."""
        demand, limits = submission.demand, queue.node_group_limits or {}
        whole, step = gangs.requests_of(demand.gang), gangs.requests_of(demand.step)
        usable = [g for g in allowed if any(self._can_take(g, p.template) for p in demand.step)]

        def causes(groups: Sequence[str]) -> list[Cause]:
            held = self._held[queue.name]
            found = quota_causes.against_limit(
                whole=whole,
                step=step,
                limits=_joint_limits([limits.get(group, {}) for group in groups]),
                used=sum((held.get(group, Counter()) for group in groups), Counter[str]()),
                holder=f"queue {queue.name}'s part of node group {join_names(groups)}",
                # Work that ends in another group gives nothing back.
                queues=[queue.name] if held.keys() <= {*groups} and len(groups) == 1 else [],
            )
            return list(found)

        short = {group: found for group in usable if (found := causes([group]))}
        if not short:
            return submission, allowed
        is_one_pod = gangs.size_of(demand.gang) == 1
        if len(short) < len(usable) and is_one_pod:
            narrowed = replace(submission, unevaluated_if_no_node_fits=(_AT_LIMIT,))
            return narrowed, tuple(group for group in allowed if group not in short)
        # One pod goes to one group, so it is told of the group that is nearest to taking it.
        found = min(short.values(), key=_distance) if is_one_pod else causes(usable)
        if not found:
            return gangs.held_back(submission, (), [_SPLIT]), allowed
        is_on = _PLUGIN_WORDS in submission.message
        is_lasting = any(cause.reason is Reason.EXCEEDS_QUOTA for cause in found)
        doubts = [_WHETHER_ON] if is_lasting and not is_on else []
        return gangs.held_back(submission, found, doubts), allowed

    def _can_take(self, group: str, pod: Pod) -> bool:
        """Whether the pod selects some node of that group that is large enough."""
        if (key := (group, shape_of(pod))) not in self._usable:
            self._usable[key] = any(
                all(
                    amount <= node.allocatable.get(name, 0) for name, amount in pod.requests.items()
                )
                and selects(pod.placement.terms, node.labels | {NODE_NAME: node.name})
                for node in self._nodes[group]
            )
        return self._usable[key]


def _nearest_groups(name: str, queues: Mapping[str, VolcanoQueue]) -> tuple[str, ...] | None:
    named = (queue.node_groups for queue in path_to_root(name, queues))
    return next((groups for groups in named if groups is not None), None)


def _joint_limits(limits: Sequence[Resources]) -> Resources:
    """A resource is limited across several groups only if each of them limits it."""
    return {
        name: sum(limit[name] for limit in limits)
        for name in limits[0]
        if all(name in limit for limit in limits)
    }


def _distance(causes: Sequence[Cause]) -> tuple[bool, float]:
    is_lasting = any(cause.reason is Reason.EXCEEDS_QUOTA for cause in causes)
    numbers = causes[0].numbers
    return is_lasting, -numbers.get("available", numbers["limit"])


def _barring_causes(queue: VolcanoQueue, allowed: Sequence[str]) -> list[Cause]:
    if queue.node_group_limits is None:
        message = f"Queue {queue.name}'s annotation {NODE_GROUP_LIMITS} is malformed, so Volcano"
        advice = "Correct that annotation, or remove it."
        return [Cause(Reason.NO_MATCHING_NODE, f"{message} refuses it every node.", advice)]
    if not allowed:
        message = f"Queue {queue.name} is barred from some node groups, and is allowed none."
        advice = "Name the groups that it may use in the queue's nodeGroupAffinity."
        return [Cause(Reason.NO_MATCHING_NODE, message, advice)]
    return []
