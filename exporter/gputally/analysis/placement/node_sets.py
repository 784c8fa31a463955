"""Sets of nodes as bits of an integer.

Thousands of unlike pods can wait for thousands of nodes. With one bit for each node, a filter over
the whole cluster is one `&`, and no pod has to visit every node.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby
from typing import TypeVar

Group = TypeVar("Group", bound=Hashable)

NodeSet = int  # bit n is set when the node with number n is in the set

NO_NODES: NodeSet = 0
EVERY_NODE: NodeSet = -1


def only(node: int) -> NodeSet:
    return 1 << node


def has(nodes: NodeSet, node: int) -> bool:
    return bool(nodes >> node & 1)


def union(sets: Iterable[NodeSet]) -> NodeSet:
    nodes = NO_NODES
    for part in sets:
        nodes |= part
    return nodes


def members(nodes: NodeSet) -> Iterator[int]:
    """The numbers of the nodes, lowest first."""
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


def nodes_by_value(values: Iterable[Group]) -> dict[Group, NodeSet]:
    """`values` has one entry for each node, in the nodes' order."""
    groups: dict[Group, NodeSet] = {}
    start = 0
    for value, run in groupby(values):  # Neighbours are often alike, and are added at once.
        length = len([*run])
        groups[value] = groups.get(value, NO_NODES) | (only(length) - 1) << start
        start += length
    return groups


class NodeAmounts:
    """One number for each node, such as its free memory."""

    def __init__(self, amounts: Iterable[float]) -> None:
        self._nodes_with = nodes_by_value(amounts)
        self._sorted = sorted(self._nodes_with)
        self._at_least = [NO_NODES] * (len(self._sorted) + 1)
        for place in reversed(range(len(self._sorted))):
            exactly = self._nodes_with[self._sorted[place]]
            self._at_least[place] = self._at_least[place + 1] | exactly

    def at_least(self, amount: float) -> NodeSet:
        return self._at_least[bisect_left(self._sorted, amount)]

    def total(self, nodes: NodeSet) -> float:
        groups = self._nodes_with.items()
        return sum(amount * (group & nodes).bit_count() for amount, group in groups)
