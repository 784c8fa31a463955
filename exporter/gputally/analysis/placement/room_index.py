"""Which waiting pods would have room once some GPUs are given up, for all of them at once.

A `NodeSet` lets one pod meet every node in one step. Here it is the other way round: each waiter
has a bit, so that one node meets every waiter in one step.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, zip_longest

from gputally.analysis.placement import node_capacity
from gputally.analysis.placement.assumptions import AS_NOW
from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import NodeAmounts, NodeSet, nodes_by_value, union
from gputally.analysis.placement.resource_fit import NodeRoom
from gputally.model.amounts import EPSILON
from gputally.model.objects import Key

WaiterSet = int  # bit n is set when the waiter with number n is in the set

_DIGIT_OF_BIT = [bytes(b"01"[byte >> bit & 1] for byte in range(256)) for bit in range(8)]


def waiters_where(conditions: Sequence[object]) -> WaiterSet:
    return int("".join("1" if holds else "0" for holds in reversed(conditions)) or "0", 2)


class WaitersByNode:
    """Turns each waiter's set of nodes into each node's set of waiters."""

    def __init__(self, nodes_of_waiters: Sequence[NodeSet], every_node: NodeSet) -> None:
        self._width = every_node.bit_length() // 8 + 1
        rows = {
            nodes: (nodes & every_node).to_bytes(self._width, "little")
            for nodes in {*nodes_of_waiters}
        }
        self._table = b"".join([rows[nodes] for nodes in reversed(nodes_of_waiters)])

    def __getitem__(self, node: int) -> WaiterSet:
        column = self._table[node // 8 :: self._width]
        return int(column.translate(_DIGIT_OF_BIT[node % 8]) or b"0", 2)


def pods_without_room(part: Part) -> int:
    fit, pods = part
    return max(0, pods - fit.how_many(fit.eligible(AS_NOW), AS_NOW, pods))


class RoomIndex:
    """It judges room alone, and not placement rules or the room that is kept for nominees."""

    def __init__(self, model: PlacementModel, waiters: Sequence[tuple[Part, int] | None]) -> None:
        """Each waiter has some pods, and so many of them have no room now. None lacks no room."""
        self._model = model
        lacking = [waiter[1] if waiter else 0 for waiter in waiters]
        fits = [waiter[0][0] if waiter else None for waiter in waiters]
        self._with_room_now = waiters_where([not pods for pods in lacking])
        # Set d has the waiters for which binary digit d of `lacking - 1` is 1.
        self._digits = [
            waiters_where([pods and (pods - 1) >> digit & 1 for pods in lacking])
            for digit in range(max([1, *lacking]).bit_length())
        ]
        eligible = [fit.eligible(AS_NOW) if fit else 0 for fit in fits]
        self._eligible = WaitersByNode(eligible, model.nodes.all)
        self._pods = NodeAmounts(waiter[0][1] if waiter else 0 for waiter in waiters)
        self._by_gpus = nodes_by_value(fit and fit.request.gpus for fit in fits)
        asked = [fit.request.host.resources if fit else {} for fit in fits]
        self._by_negated_request = {
            name: NodeAmounts(-amounts.get(name, 0) for amounts in asked)
            for name in {name for amounts in asked for name in amounts}
        }

    def with_room(self, freed: Mapping[int, Mapping[Key, float]]) -> WaiterSet:
        """`freed` has, by node, the part of its GPUs that each pod gives up."""
        served, digits = self._with_room_now, list(self._digits)
        for node, pods in freed.items():
            if not (eligible := self._eligible[node] & ~served):
                continue
            rooms = (self._model.resources.room(node, AS_NOW, given_up) for given_up in ({}, pods))
            levels = (self._levels(room, eligible) for room in rooms)
            for before, after in zip_longest(*levels, fillvalue=0):
                served |= _count_down(digits, after & ~before)
        return served

    def _levels(self, room: NodeRoom, waiters: WaiterSet) -> Iterator[WaiterSet]:
        """Those that have room there for one pod, those that have room for two, and so on."""
        free = {"pods": math.inf} | (room.host.resources if room.host else {})
        by_gpus = [
            (node_capacity.how_many(room.gpus, request.on(room.node)), asking)
            for request, asking in self._by_gpus.items()
            if request and asking & waiters
        ]
        for pods in count(1):
            waiters &= self._pods.at_least(pods)
            waiters &= union(asking for most, asking in by_gpus if most >= pods)
            for name, requests in self._by_negated_request.items():
                waiters &= requests.at_least(-free.get(name, 0) / (pods - EPSILON))
            if not waiters:
                return
            yield waiters


def _count_down(digits: list[WaiterSet], waiters: WaiterSet) -> WaiterSet:
    """Subtracts 1 from the number of each of those waiters, and returns those that were at 0."""
    borrowing = waiters
    for place, ones in enumerate(digits):
        digits[place], borrowing = ones ^ borrowing, borrowing & ~ones
    return borrowing
