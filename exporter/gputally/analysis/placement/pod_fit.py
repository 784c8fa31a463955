"""One pod against every node, filter by filter."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.placement import node_capacity
from gputally.analysis.placement.assumptions import Assumptions, HostRoom
from gputally.analysis.placement.bound_pods import BoundPods
from gputally.analysis.placement.node_index import NodeIndex
from gputally.analysis.placement.node_sets import NO_NODES, NodeSet, has, only, union
from gputally.analysis.placement.pod_rules import RuleCheck, own_rules
from gputally.analysis.placement.resource_fit import NodeRoom, PodRequest, ResourceFit
from gputally.analysis.placement.volumes import VolumeChecker
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.placement import DEFAULT_SCHEDULER


class Filters(Struct, frozen=True):
    """The indexes of one cluster, which every pod that is tried on it shares."""

    nodes: NodeIndex
    bound: BoundPods
    resources: ResourceFit
    volumes: VolumeChecker


class PodFit:
    def __init__(self, pod: Pod, filters: Filters, nominated: Mapping[int, Sequence[Pod]]) -> None:
        """`nominated` has, by node, the pods for which the scheduler keeps room from this one."""
        self.pod, self.nominated = pod, nominated
        self._filters = filters
        self.request = filters.resources.request_of(pod)
        self.selected = filters.nodes.selected(pod.placement.terms)
        self.matching = self.selected & filters.nodes.tolerated(pod.placement.tolerations)
        self.available = filters.nodes.available(pod.placement.tolerations)
        self._open_now = self.matching & self.available
        self.claims = filters.volumes.claims_of(pod)
        self._allowed_now: dict[NodeSet, NodeSet] = {}
        self.has_rules = self._meets_rules()
        self.unevaluated = tuple(self._doubts())

    def resized(self, pod: Pod) -> "PodFit":
        """For a pod that differs only in CPU and memory, which no other filter looks at."""
        fit = copy(self)
        fit.pod = pod
        fit.request = PodRequest(self._filters.resources.host_need(pod), self.request.gpus)
        return fit

    def _meets_rules(self) -> bool:
        """Whether it has rules, or another pod's may apply to it."""
        nominees = (pod for pods in self.nominated.values() for pod in pods)
        return bool(
            own_rules(self.pod)
            or self._filters.bound.anti_affinities_selecting(self.pod)
            or any(pod.placement.pod_anti_affinity for pod in nominees)
        )

    def _doubts(self) -> Iterator[str]:
        placement, bound = self.pod.placement, self._filters.bound
        yield from node_capacity.unjudged(self.pod)
        yield from self.request.gpus.unevaluated_on(self.matching)
        may_run_plugins = placement.scheduler_name != DEFAULT_SCHEDULER
        if may_run_plugins and self.request.gpus.may_be_refused_on & self.matching:
            yield "the rules of the vendor's scheduler plugin on which cards may go together"
        yield from (claim.unevaluated for claim in self.claims if claim.unevaluated)
        if sum(claim.needs_existing_volume for claim in self.claims) > 1:
            yield "whether there is a separate volume for each of its unbound claims"
        terms = (*placement.pod_affinity, *placement.pod_anti_affinity)
        if not all(map(bound.can_judge, (*terms, *bound.anti_affinities_selecting(self.pod)))):
            yield "the namespace selector of a pod affinity, since namespaces cannot be read"

    def eligible(self, assumed: Assumptions) -> NodeSet:
        """The nodes that pass every filter but those on room and on other pods."""
        if self.pod.placement.gates:
            return NO_NODES
        nodes = self._open_now
        if assumed.restored and nodes != self.matching:
            nodes = nodes | self.matching & assumed.restored
        for claim in self.claims:
            nodes &= claim.nodes if all(map(assumed.has_ended, claim.held_by)) else NO_NODES
        return nodes

    def rule_check(self, assumed: Assumptions) -> RuleCheck:
        return RuleCheck(self.pod, self._filters.nodes, self._filters.bound, assumed)

    def allowed(self, assumed: Assumptions) -> NodeSet:
        """The nodes that pass every filter but those on room."""
        eligible = self.eligible(assumed)
        if assumed.rules_ignored or not eligible or not self.has_rules:
            return eligible
        if assumed.freed:
            return eligible & self._allowed_by_rules(assumed)
        if assumed.restored not in self._allowed_now:
            self._allowed_now[assumed.restored] = self._allowed_by_rules(assumed)
        return eligible & self._allowed_now[assumed.restored]

    def _allowed_by_rules(self, assumed: Assumptions) -> NodeSet:
        return self.rule_check(assumed).allowed() & ~self.closed_by_nominees(assumed)

    def closed_by_nominees(self, assumed: Assumptions) -> NodeSet:
        """The scheduler tries a node both with and without the pods that are nominated to it."""
        closed = NO_NODES
        for node in self.nominated:
            check = self.rule_check(assumed)
            for nominee in self._nominees_on(node, assumed):
                check.add(nominee, node)
            closed |= only(node) & ~check.allowed()
        return closed

    def _nominees_on(self, node: int, assumed: Assumptions) -> list[Pod]:
        return [pod for pod in self.nominated.get(node, ()) if not assumed.has_ended(pod.key)]

    def room(self, node: int, assumed: Assumptions) -> NodeRoom:
        resources = self._filters.resources
        pods = self._filters.nodes.ledgers[node].context.pods if assumed.freed else ()
        freed = {pod.key: assumed.freed[pod.key] for pod in pods if pod.key in assumed.freed}
        room = resources.room(node, assumed, freed)
        for nominee in self._nominees_on(node, assumed):
            left = room.after(resources.request_of(nominee))
            room = replace(
                room,
                host=left.host if assumed.host_room in _TAKEN_BY_NOMINEES else room.host,
                gpus=room.gpus if assumed.gpus_free else left.gpus,
            )
        return room

    def _changed_counts(self, assumed: Assumptions) -> dict[int, int]:
        """How many such pods fit each node whose room the indexes do not know."""
        bound, numbers = self._filters.bound, self._filters.nodes.numbers
        pods = filter(None, map(bound.find, assumed.freed))
        changed = {*self.nominated, *(numbers[pod.node] for pod in pods)}
        return {node: self.room(node, assumed).how_many(self.request) for node in changed}

    def with_room(self, assumed: Assumptions) -> NodeSet:
        """The nodes that have room for one such pod, whatever the other filters say."""
        indexed = self._filters.resources.with_room(self.request, 1, assumed)
        if not (self.nominated or assumed.freed):
            return indexed
        counts = self._changed_counts(assumed)
        unchanged = indexed & ~union(map(only, counts))
        return unchanged | union(only(node) for node, count in counts.items() if count)

    def feasible(self, assumed: Assumptions) -> NodeSet:
        allowed = self.allowed(assumed)
        return allowed and allowed & self.with_room(assumed)

    def room_levels(self, assumed: Assumptions, most: int) -> list[NodeSet]:
        """The eligible nodes with room for one such pod, those with room for two, and so on."""
        counts, eligible = self._changed_counts(assumed), self.eligible(assumed)
        unchanged = ~union(map(only, counts))
        levels = []
        for pods in range(1, most + 1):
            indexed = self._filters.resources.with_room(self.request, pods, assumed) & unchanged
            changed = union(only(node) for node, count in counts.items() if count >= pods)
            if not (level := eligible & (indexed | changed)):
                break
            levels.append(level)
        return levels

    def how_many(self, nodes: NodeSet, assumed: Assumptions, enough: int) -> int:
        """How many such pods those nodes have room for. Counting stops at `enough`."""
        total = per_node = 0
        if self.nominated or assumed.freed:
            counts = self._changed_counts(assumed)
            total = sum(count for node, count in counts.items() if has(nodes, node))
            nodes &= ~union(map(only, counts))
        while nodes and total < enough:
            per_node += 1
            nodes &= self._filters.resources.with_room(self.request, per_node, assumed)
            total += nodes.bit_count()
        return total


_TAKEN_BY_NOMINEES = (HostRoom.FREE, HostRoom.WITHOUT_GPU_PODS)


class Nominations:
    """Pods that have preempted others, and wait for them to leave a node."""

    def __init__(self, pods: Sequence[Pod], nodes: NodeIndex) -> None:
        unbound = (pod for pod in pods if pod.nominated_node and not pod.node)
        self._pods = [pod for pod in unbound if pod.nominated_node in nodes.numbers]
        self._nodes = nodes

    def against(self, pod: Pod) -> dict[Key, Pod]:
        """Those of at least its priority, other than itself and the pods of its own owner."""
        return {
            other.key: other
            for other in self._pods
            if other.priority >= pod.priority
            and other.key != pod.key
            and not (pod.owner and (other.namespace, other.owner) == (pod.namespace, pod.owner))
        }

    def by_node(self, pods: Mapping[Key, Pod]) -> dict[int, list[Pod]]:
        return dict(group_by(pods.values(), lambda pod: self._nodes.numbers[pod.nominated_node]))
