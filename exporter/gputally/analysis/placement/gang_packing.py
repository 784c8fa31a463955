"""Places several pods at once, each using up room and limiting where the next may go."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.placement.assumptions import Assumptions
from gputally.analysis.placement.gpu_request import GpuRequest
from gputally.analysis.placement.node_index import NodeIndex
from gputally.analysis.placement.node_sets import NO_NODES, NodeSet, has, members, only
from gputally.analysis.placement.pod_fit import PodFit
from gputally.analysis.placement.pod_rules import RuleCheck
from gputally.analysis.placement.resource_fit import NodeRoom

_MOST_PODS_SEARCHED = 64
_MOST_STEPS = 20_000
_MOST_SHAPES_WITH_RULES = 64

Part = tuple[PodFit, int]  # one shape of pod, and how many pods have it


class Placed(Struct, frozen=True):
    fit: PodFit
    node: int
    count: int


class GangPacker:
    def __init__(
        self,
        parts: Sequence[Part],
        nodes: NodeIndex,
        assumed: Assumptions,
        preferred: Sequence[int] = (),
    ) -> None:
        """The `preferred` nodes are filled first, in their order."""
        self._nodes, self._assumed, self._preferred = nodes, assumed, preferred
        self._has_rules = not assumed.rules_ignored and any(fit.has_rules for fit, _ in parts)
        self._open = {fit: fit.eligible(assumed) & fit.with_room(assumed) for fit, _ in parts}
        # The most constrained shape goes first, but after those that it has an affinity to.
        self._parts = sorted(
            parts,
            key=lambda part: (
                self._has_rules and bool(part[0].pod.placement.pod_affinity),
                self._open[part[0]].bit_count(),
            ),
        )
        self._steps = 0
        self.searched_fully = True

    def pack(self) -> list[Placed] | None:
        """None if no way was found. Only with `searched_fully` does that mean that none exists."""
        if not self._has_rules:
            return self._greedy({}) or self._backtracked()
        if len(self._parts) > _MOST_SHAPES_WITH_RULES:
            self.searched_fully = False
            return None
        checks = self._rule_checks()
        pods = [fit.pod for fit, _ in self._parts]
        related = (
            check.is_helped_by(pod) or check.limiting_keys(pod)
            for check in checks.values()
            for pod in pods
        )
        if not any(related):
            self._open = {
                fit: nodes & fit.allowed(self._assumed) for fit, nodes in self._open.items()
            }
            return self._greedy({}) or self._backtracked()
        return self._packed_under_rules(checks)

    def _rule_checks(self) -> dict[PodFit, RuleCheck]:
        return {fit: fit.rule_check(self._assumed) for fit, _ in self._parts}

    def _packed_under_rules(self, checks: dict[PodFit, RuleCheck]) -> list[Placed] | None:
        for fit in self._open:
            self._open[fit] &= ~fit.closed_by_nominees(self._assumed)
        first = self._parts[0][0]
        # Nodes lie within domains, so with one shape and one key the order changes nothing.
        keys = checks[first].limiting_keys(first.pod) - {None}
        one_order_is_enough = len(self._parts) == 1 and len(keys) <= 1
        is_ruled_out = any(
            self._alone_has_no_room(fit, count, checks) for fit, count in self._parts
        )
        for start in () if is_ruled_out else self._starts(first, checks[first]):
            if placed := self._greedy(self._rule_checks(), start):
                return placed
            if self._steps >= _MOST_STEPS:
                break
        self.searched_fully = is_ruled_out or (one_order_is_enough and self._steps < _MOST_STEPS)
        return None

    def _alone_has_no_room(self, fit: PodFit, count: int, checks: dict[PodFit, RuleCheck]) -> bool:
        """Whether one shape of several fails by itself, where the others could not help it."""
        others = [other for other, _ in self._parts if other is not fit]
        if not others or any(checks[fit].is_helped_by(other.pod) for other in others):
            return False
        alone = GangPacker([(fit, count)], self._nodes, self._assumed)
        return alone.pack() is None and alone.searched_fully

    def _starts(self, fit: PodFit, check: RuleCheck) -> Iterator[NodeSet]:
        """The first pod of its kind decides the domain of all, so each domain is tried."""
        if not check.is_first_of_its_kind:
            yield self._nodes.all
            return
        untried = self._open[fit]
        for node in self._in_order(untried):
            if has(untried, node):
                domain = self._nodes.all
                for term in fit.pod.placement.pod_affinity:
                    domain &= self._nodes.domain_of(node, term.topology_key)
                untried &= ~domain
                yield domain

    def _in_order(self, nodes: NodeSet) -> Iterator[int]:
        for node in self._preferred:
            if has(nodes, node):
                nodes ^= only(node)
                yield node
        yield from members(nodes)

    def _greedy(
        self, checks: dict[PodFit, RuleCheck], start: NodeSet | None = None
    ) -> list[Placed] | None:
        """`start` holds the nodes that the very first pod may take."""
        rooms: dict[int, NodeRoom] = {}
        out_of_gpus: dict[GpuRequest, NodeSet] = {}
        placed: list[Placed] = []
        for fit, wanted in self._parts:
            request = fit.request
            untried = self._open[fit] & ~out_of_gpus.get(request.gpus, NO_NODES)
            while wanted:
                allowed = untried & checks[fit].allowed() if checks else untried
                if start is not None and not placed:
                    allowed &= start
                self._steps += bool(checks)
                node = next(self._in_order(allowed), None)
                if node is None or self._steps >= _MOST_STEPS:
                    return None
                room = rooms.get(node) or fit.room(node, self._assumed)
                # Under rules each pod changes where the next may go, so they go one at a time.
                count = min(1 if checks else wanted, room.how_many(request))
                if not count:
                    untried &= ~only(node)
                    if not room.has_gpus_for(request):
                        full = out_of_gpus.get(request.gpus, NO_NODES)
                        out_of_gpus[request.gpus] = full | only(node)
                    continue
                rooms[node], wanted = room.after(request, count), wanted - count
                placed.append(Placed(fit, node, count))
                for check in checks.values():
                    check.add(fit.pod, node)
        return placed

    def _backtracked(self) -> list[Placed] | None:
        if len(self._parts) == 1:
            return None
        if sum(count for _, count in self._parts) > _MOST_PODS_SEARCHED:
            self.searched_fully = False
            return None
        placed = self._search([fit for fit, count in self._parts for _ in range(count)], {})
        self.searched_fully = self._steps < _MOST_STEPS
        return placed

    def _search(self, pods: list[PodFit], rooms: dict[int, NodeRoom]) -> list[Placed] | None:
        if not pods:
            return []
        fit, tried = pods[0], set()
        request = fit.request
        for node in self._in_order(self._open[fit]):
            self._steps += 1
            if self._steps >= _MOST_STEPS:
                return None
            room = rooms.get(node) or fit.room(node, self._assumed)
            likeness = self._likeness(room)
            if likeness not in tried and room.how_many(request):
                tried.add(likeness)
                rest = self._search(pods[1:], rooms | {node: room.after(request)})
                if rest is not None:
                    return [Placed(fit, node, 1), *rest]
        return None

    def _likeness(self, room: NodeRoom) -> object:
        """Equal for nodes that are interchangeable, of which only one need be tried."""
        host = frozenset(room.host.resources.items()) if room.host else None
        open_to = tuple(has(nodes, room.node) for nodes in self._open.values())
        gpus = room.gpus
        needs = (fit.request.gpus.on(room.node) for fit in self._open)
        by_card = tuple((need.devices, need.slices) for need in needs)
        cards = tuple(replace(card, uuid="") for card in gpus.cards)
        return host, frozenset(gpus.resources.items()), cards, gpus.devices, by_card, open_to
