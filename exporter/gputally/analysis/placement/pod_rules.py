"""Rules between pods, as kube-scheduler's InterPodAffinity, PodTopologySpread and NodePorts."""

from collections.abc import Iterator
from enum import StrEnum, auto

from gputally.analysis.placement.assumptions import Assumptions
from gputally.analysis.placement.bound_pods import BoundPods
from gputally.analysis.placement.node_index import NodeIndex
from gputally.analysis.placement.node_sets import NO_NODES, NodeSet, has, only, union
from gputally.model.objects import Key, Pod
from gputally.model.placement import ANYWHERE, SpreadConstraint, selects


class PodRule(StrEnum):
    """All but the last are named as the fields of a Placement."""

    HOST_PORTS = auto()
    POD_AFFINITY = auto()
    POD_ANTI_AFFINITY = auto()
    TOPOLOGY_SPREAD = auto()
    OTHERS_ANTI_AFFINITY = auto()


OWN_RULES = tuple(rule for rule in PodRule if rule is not PodRule.OTHERS_ANTI_AFFINITY)


def own_rules(pod: Pod) -> list[PodRule]:
    return [rule for rule in OWN_RULES if getattr(pod.placement, rule)]


class _Spread:
    """The matching pods in each domain of one constraint."""

    def __init__(self, rule: SpreadConstraint, pod: Pod, nodes: NodeIndex, counted: NodeSet):
        self._rule, self._pod, self._nodes, self._counted = rule, pod, nodes, counted
        self._domains = nodes.domains(rule.topology_key)
        self._counts = {value: 0 for value, domain in self._domains.items() if domain & counted}

    def counts(self, other: Pod) -> bool:
        # The scheduler counts no pod for an empty selector, though the new pod matches it.
        if self._rule.selector == ANYWHERE or other.terminating:
            return False
        return other.namespace == self._pod.namespace and selects(self._rule.selector, other.labels)

    def add(self, other: Pod, node: int) -> None:
        if has(self._counted, node) and self.counts(other):
            self._counts[self._nodes.label_value(node, self._rule.topology_key)] += 1

    def allowed(self) -> NodeSet:
        rule, counts = self._rule, self._counts
        fewest = min(counts.values(), default=0) if len(counts) >= rule.min_domains else 0
        most = fewest + rule.max_skew - int(selects(rule.selector, self._pod.labels))
        crowded = union(self._domains[value] for value, count in counts.items() if count > most)
        return self._nodes.with_label(rule.topology_key) & ~crowded


class RuleCheck:
    """The nodes that the rules leave to one pod. `add` tells it of pods that are placed later."""

    def __init__(self, pod: Pod, nodes: NodeIndex, bound: BoundPods, assumed: Assumptions) -> None:
        self._pod, self._nodes, self._bound = pod, nodes, bound
        placement = pod.placement
        # For each rule that another pod can break: those pods, and the nodes that each closes.
        self.conflicts: dict[PodRule, dict[Key, NodeSet]] = {}
        self._closed = NO_NODES
        self.companions: set[Key] = set()  # the pods that meet its affinity
        self._near_companions = [NO_NODES for _ in placement.pod_affinity]
        self._spreads = [
            _Spread(rule, pod, nodes, self._counted_nodes(rule, assumed))
            for rule in placement.topology_spread
        ]
        for other in {other.key: other for other in self._pods_that_matter()}.values():
            if not assumed.has_ended(other.key):
                self.add(other, nodes.numbers[other.node])

    def _counted_nodes(self, rule: SpreadConstraint, assumed: Assumptions) -> NodeSet:
        nodes, placement = self._nodes, self._pod.placement
        counted = nodes.selected(placement.terms) if rule.honors_node_affinity else nodes.all
        if rule.honors_taints:
            counted &= nodes.tolerated(placement.tolerations)
            counted &= nodes.available(placement.tolerations) | assumed.restored
        for other_rule in placement.topology_spread:
            counted &= nodes.with_label(other_rule.topology_key)
        return counted

    def _pods_that_matter(self) -> Iterator[Pod]:
        placement, bound = self._pod.placement, self._bound
        for term in (*placement.pod_affinity[:1], *placement.pod_anti_affinity):
            yield from bound.selected(term.selector)
        for rule in placement.topology_spread:
            yield from bound.selected(rule.selector)
        for host_port in placement.host_ports:
            yield from bound.on_port(host_port.port)
        for owners in bound.anti_affinities_selecting(self._pod).values():
            yield from owners

    def add(self, other: Pod, node: int) -> None:
        nodes, placement = self._nodes, self._pod.placement
        for rule, topology_key in self._conflicts_with(other):
            closed = only(node) if topology_key is None else nodes.domain_of(node, topology_key)
            by_pod = self.conflicts.setdefault(rule, {})
            by_pod[other.key] = by_pod.get(other.key, NO_NODES) | closed
            self._closed |= closed
        if self._is_companion(other):
            self.companions.add(other.key)
            for place, term in enumerate(placement.pod_affinity):
                self._near_companions[place] |= nodes.domain_of(node, term.topology_key)
        for spread in self._spreads:
            spread.add(other, node)

    def _conflicts_with(self, other: Pod) -> Iterator[tuple[PodRule, str | None]]:
        """Each rule that keeps the two apart, and its topology key. A port has none."""
        ours, theirs = self._pod.placement, other.placement
        if any(port.conflicts(taken) for port in ours.host_ports for taken in theirs.host_ports):
            yield PodRule.HOST_PORTS, None
        for term in ours.pod_anti_affinity:
            if self._bound.matches(term, other):
                yield PodRule.POD_ANTI_AFFINITY, term.topology_key
        for term in theirs.pod_anti_affinity:
            if self._bound.matches(term, self._pod):
                yield PodRule.OTHERS_ANTI_AFFINITY, term.topology_key

    def _is_companion(self, other: Pod) -> bool:
        """The scheduler counts only a pod that matches every term."""
        terms = self._pod.placement.pod_affinity
        return bool(terms) and all(self._bound.matches(term, other) for term in terms)

    @property
    def is_first_of_its_kind(self) -> bool:
        """A pod with an affinity to itself may go anywhere while no such pod is placed."""
        return not any(self._near_companions) and self._is_companion(self._pod)

    def _allowed_by_affinity(self) -> NodeSet:
        allowed, first = self._nodes.all, self.is_first_of_its_kind
        for term, near in zip(self._pod.placement.pod_affinity, self._near_companions, strict=True):
            allowed &= self._nodes.with_label(term.topology_key) if first else near
        return allowed

    def _allowed_by_spread(self) -> NodeSet:
        allowed = self._nodes.all
        for spread in self._spreads:
            allowed &= spread.allowed()
        return allowed

    def allowed(self) -> NodeSet:
        return self._allowed_by_affinity() & self._allowed_by_spread() & ~self._closed

    def closed_by_rule(self) -> dict[PodRule, NodeSet]:
        closed = {rule: union(by_pod.values()) for rule, by_pod in self.conflicts.items()}
        closed[PodRule.POD_AFFINITY] = self._nodes.all & ~self._allowed_by_affinity()
        closed[PodRule.TOPOLOGY_SPREAD] = self._nodes.all & ~self._allowed_by_spread()
        return closed

    def is_helped_by(self, other: Pod) -> bool:
        """Whether placing that pod could open a node to this one."""
        return self._is_companion(other) or any(spread.counts(other) for spread in self._spreads)

    def limiting_keys(self, other: Pod) -> set[str | None]:
        """The topology keys over which the two pods must be kept apart or spread."""
        keys = {topology_key for _, topology_key in self._conflicts_with(other)}
        rules = zip(self._pod.placement.topology_spread, self._spreads, strict=True)
        return keys | {rule.topology_key for rule, spread in rules if spread.counts(other)}
