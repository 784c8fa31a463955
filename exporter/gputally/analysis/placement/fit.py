"""Whether pods fit nodes. Each shape of pod meets the nodes once, whoever has it."""

from collections.abc import Hashable, Mapping, Sequence
from enum import IntEnum, auto
from functools import cached_property

from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.placement import node_capacity
from gputally.analysis.placement.node_capacity import Need, Room
from gputally.model.cluster import PodSet
from gputally.model.fleet import State
from gputally.model.objects import Pod
from gputally.model.placement import Placement, Taint, Terms, selects, untolerated
from gputally.sharing.request_sizes import shape_of

# These only repeat that a node is cordoned or not ready, which is judged apart.
_CONDITION_TAINTS = tuple(
    f"node.kubernetes.io/{name}" for name in ("not-ready", "unreachable", "unschedulable")
)
_MOST_PODS_SEARCHED = 64
_MOST_STEPS = 20_000


class Case(IntEnum):
    EMPTY = auto()  # if every matching node were empty
    NOW = auto()
    WITH_UNAVAILABLE = auto()  # now, if cordoned and not-ready nodes took pods
    GPUS_ALONE = auto()  # now, if only GPUs counted


class Host:
    def __init__(self, ledger: NodeLedger) -> None:
        self.ledger = ledger
        self.context = ledger.context
        self.name = self.context.node.name
        self.usable = self.context.node.ready and not self.context.node.cordoned

    @cached_property
    def empty(self) -> Room:
        return node_capacity.empty_room(self.context)

    @cached_property
    def free(self) -> Room:
        return node_capacity.free_room(self.ledger)

    @cached_property
    def taints(self) -> list[Taint]:
        return [each for each in self.context.node.taints if each.key not in _CONDITION_TAINTS]

    @cached_property
    def idle_gpus(self) -> float:
        return sum(each.gpus for each in self.ledger.entries if each.state is State.IDLE)

    def room(self, case: Case) -> Room:
        return self.empty if case is Case.EMPTY else self.free


class Candidates:
    """The nodes that one shape of pod may go to, and what it needs on each."""

    def __init__(self, pod: Pod, hosts: Sequence[Host]) -> None:
        by_node = node_capacity.depends_on_node(pod)
        plain = next(
            (node_capacity.need_of(pod, h.context) for h in hosts if not h.context.register), None
        )
        self.needs: dict[Host, Need] = {
            host: plain
            if plain and not (by_node or host.context.register)
            else node_capacity.need_of(pod, host.context)
            for host in hosts
        }
        self._counts: dict[Case, dict[Host, int]] = {}
        self._totals: dict[Case, int] = {}

    def need(self, host: Host, case: Case) -> Need:
        return self.needs[host].of_gpus_alone if case is Case.GPUS_ALONE else self.needs[host]

    def counts(self, case: Case) -> dict[Host, int]:
        """How many such pods fit on each node that has room for one."""
        if case not in self._counts:
            self._counts[case] = self._count(case)
            self._totals[case] = sum(self._counts[case].values())
        return self._counts[case]

    def _count(self, case: Case) -> dict[Host, int]:
        if case is Case.NOW:
            return {h: n for h, n in self.counts(Case.WITH_UNAVAILABLE).items() if h.usable}
        hosts = (h for h in self.needs if h.usable or case is not Case.GPUS_ALONE)
        counts = ((h, node_capacity.how_many(h.room(case), self.need(h, case))) for h in hosts)
        return {host: count for host, count in counts if count}

    def total(self, case: Case) -> int:
        self.counts(case)
        return self._totals[case]


class Fitter:
    def __init__(self, ledgers: Sequence[NodeLedger]) -> None:
        self.hosts = [Host(each) for each in ledgers]
        self._selected: dict[Terms, list[Host]] = {}
        self._matching: dict[Placement, list[Host]] = {}
        self._candidates: dict[Hashable, Candidates] = {}

    def matching(self, placement: Placement) -> list[Host]:
        if placement not in self._matching:
            if placement.terms not in self._selected:
                chosen = (h for h in self.hosts if selects(placement.terms, h.context.labels))
                self._selected[placement.terms] = list(chosen)
            self._matching[placement] = [
                host
                for host in self._selected[placement.terms]
                if not (host.taints and untolerated(host.taints, placement.tolerations))
            ]
        return self._matching[placement]

    def candidates(self, pod: Pod) -> Candidates:
        if (shape := shape_of(pod)) not in self._candidates:
            self._candidates[shape] = Candidates(pod, self.matching(pod.placement))
        return self._candidates[shape]

    def fits(
        self, gang: Sequence[PodSet], case: Case, changed: Mapping[Host, Room] = {}
    ) -> bool | None:
        """None where pods of several shapes are too many to search, and no easy way was found."""
        parts = [(self.candidates(each.template), each.count) for each in gang]
        for candidates, count in parts:
            counts = candidates.counts(case)
            gained = sum(
                node_capacity.how_many(room, candidates.need(host, case)) - counts.get(host, 0)
                for host, room in changed.items()
                if host in candidates.needs
            )
            if candidates.total(case) + gained < count:
                return False
        return len(parts) <= 1 or _Search(parts, case, changed).run()


class _Search:
    """Places the most constrained shape first, and backs up only when that fails."""

    def __init__(
        self, parts: list[tuple[Candidates, int]], case: Case, changed: Mapping[Host, Room]
    ) -> None:
        self._parts = sorted(parts, key=lambda each: each[0].total(case))
        self._case = case
        self._changed = changed
        self._steps = 0

    def run(self) -> bool | None:
        if self._greedy():
            return True
        if sum(count for _, count in self._parts) > _MOST_PODS_SEARCHED:
            return None
        pods = [candidates for candidates, count in self._parts for _ in range(count)]
        found = self._place(pods, dict(self._changed))
        return found if found or self._steps < _MOST_STEPS else None

    def _hosts(self, candidates: Candidates) -> list[Host]:
        opened = (host for host in self._changed if host in candidates.needs)
        return list(dict.fromkeys([*candidates.counts(self._case), *opened]))

    def _greedy(self) -> bool:
        state = dict(self._changed)
        for candidates, count in self._parts:
            for host in self._hosts(candidates):
                room, need = (
                    state.get(host) or host.room(self._case),
                    candidates.need(host, self._case),
                )
                if placed := min(count, node_capacity.how_many(room, need)):
                    state[host], count = node_capacity.after(room, need, placed), count - placed
                if not count:
                    break
            if count:
                return False
        return True

    def _place(self, pods: list[Candidates], state: dict[Host, Room]) -> bool:
        if not pods:
            return True
        tried = set()
        for host in self._hosts(pods[0]):
            room, need = state.get(host) or host.room(self._case), pods[0].need(host, self._case)
            open_to = tuple(host in each.needs for each, _ in self._parts)
            likeness = (frozenset(room.resources.items()), room.cards, open_to)
            self._steps += 1
            if self._steps >= _MOST_STEPS:
                return False
            if likeness not in tried and node_capacity.how_many(room, need):
                tried.add(likeness)
                if self._place(pods[1:], state | {host: node_capacity.after(room, need)}):
                    return True
        return False
