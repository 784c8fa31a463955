"""The cluster's nodes, found by their labels and taints."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.placement.node_sets import (
    NO_NODES,
    NodeSet,
    members,
    nodes_by_value,
    only,
    union,
)
from gputally.model.node_state import is_temporary, temporary_taints
from gputally.model.objects import Node
from gputally.model.placement import Requirement, Taint, Terms, Toleration, untolerated
from gputally.model.reuse import Result, Reuse
from gputally.vendors.cluster_vendors import BUILT_IN

Tolerations = tuple[Toleration, ...]


class NodeIndex:
    """A node's number is its place in `ledgers`."""

    def __init__(self, ledgers: Sequence[NodeLedger], reuse: Reuse) -> None:
        self.ledgers = ledgers
        self._reuse = reuse
        self._allocated = {ledger.name: ledger.allocated for ledger in ledgers}
        self.vendors = ledgers[0].context.vendors if ledgers else BUILT_IN
        self.all: NodeSet = only(len(ledgers)) - 1
        self._domains: dict[str, dict[str | None, NodeSet]] = {}
        self._meeting: dict[Requirement, NodeSet] = {}
        self._tolerated: dict[tuple[Tolerations, bool], NodeSet] = {}

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {self.node(number).name: number for number in range(len(self.ledgers))}

    @cached_property
    def by_vendor(self) -> dict[str | None, NodeSet]:
        return nodes_by_value(ledger.context.vendor.name for ledger in self.ledgers)

    def for_each(
        self, compute: Callable[..., Result], *common: Any, variant: Hashable = None
    ) -> list[Result]:
        """Gives `compute(allocation, *common)` for each node, and reuses earlier results."""
        return [*self._reuse.for_each(compute, self._allocated, *common, variant=variant).values()]

    @cached_property
    def with_dra_devices(self) -> list[int]:
        return [number for number, ledger in enumerate(self.ledgers) if ledger.context.dra_devices]

    def node(self, number: int) -> Node:
        return self.ledgers[number].context.node

    def names(self, nodes: NodeSet) -> list[str]:
        return [self.node(number).name for number in members(nodes & self.all)]

    def domains(self, label: str) -> dict[str | None, NodeSet]:
        """The nodes that have each value of a label. Those without it are under None."""
        if label not in self._domains:
            values = (ledger.context.labels.get(label) for ledger in self.ledgers)
            self._domains[label] = nodes_by_value(values)
        return self._domains[label]

    def with_label(self, label: str) -> NodeSet:
        return self.all & ~self.domains(label).get(None, NO_NODES)

    def label_value(self, number: int, label: str) -> str | None:
        return self.ledgers[number].context.labels.get(label)

    def domain_of(self, number: int, label: str) -> NodeSet:
        """The nodes that share that node's value of the label. With no value there are none."""
        value = self.label_value(number, label)
        return NO_NODES if value is None else self.domains(label)[value]

    def selected(self, terms: Terms) -> NodeSet:
        chosen = NO_NODES
        for term in terms:
            nodes = self.all
            for requirement in term:
                nodes &= self._nodes_meeting(requirement)
            chosen |= nodes
        return chosen

    def _nodes_meeting(self, requirement: Requirement) -> NodeSet:
        domains = self.domains(requirement.key)
        if requirement.operator in ("In", "NotIn"):
            named = union(domains.get(value, NO_NODES) for value in requirement.values)
            return named if requirement.operator == "In" else self.all & ~named
        if requirement not in self._meeting:
            self._meeting[requirement] = union(
                nodes
                for value, nodes in domains.items()
                if requirement.holds({} if value is None else {requirement.key: value})
            )
        return self._meeting[requirement]

    def lasting_taints(self, number: int) -> tuple[Taint, ...]:
        return tuple(taint for taint in self.node(number).taints if not is_temporary(taint))

    def tolerated(self, tolerations: Tolerations) -> NodeSet:
        """The nodes that no lasting taint closes to such a pod."""
        return self._open_to(tolerations, temporary=False)

    def available(self, tolerations: Tolerations) -> NodeSet:
        """The nodes that no cordon, outage or pressure closes to such a pod."""
        return self._open_to(tolerations, temporary=True)

    def _open_to(self, tolerations: Tolerations, temporary: bool) -> NodeSet:
        if (key := (tolerations, temporary)) not in self._tolerated:
            groups = self._by_temporary_taints if temporary else self._by_lasting_taints
            self._tolerated[key] = union(
                nodes for taints, nodes in groups.items() if not untolerated(taints, tolerations)
            )
        return self._tolerated[key]

    @cached_property
    def _by_lasting_taints(self) -> dict[tuple[Taint, ...], NodeSet]:
        return nodes_by_value(map(self.lasting_taints, range(len(self.ledgers))))

    @cached_property
    def _by_temporary_taints(self) -> dict[tuple[Taint, ...], NodeSet]:
        return nodes_by_value(temporary_taints(ledger.context.node) for ledger in self.ledgers)
