"""One way to place all that starts for certain, and the ledger that follows from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from gputally.analysis.join import Joined
from gputally.analysis.ledger.totals import rounded
from gputally.analysis.placement.assumptions import AS_NOW
from gputally.analysis.placement.node_sets import NodeSet, members, only
from gputally.analysis.placement.pod_rules import own_rules
from gputally.analysis.placement.resource_fit import NodeRoom
from gputally.model.fleet import State
from gputally.model.plan import PoolGpus, PoolLedger
from gputally.planning.changed_cluster import ChangedCluster
from gputally.planning.contest import Contender
from gputally.planning.room import Room
from gputally.planning.takers import Taker

_COLUMN_OF_STATE: Mapping[str, str] = {
    **dict.fromkeys((State.ACTIVE, State.IDLE, State.UNMEASURED), "allocated"),
    **dict.fromkeys((State.FREE, State.STRANDED), "unallocated"),
    State.UNAVAILABLE: "unavailable",
    State.UNHEALTHY: "unhealthy",
}


class Landing(Struct, frozen=True):
    places: Sequence[tuple[Taker, int]]  # a node for each pod
    is_certain: bool


class Lander:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._rooms: dict[int, NodeRoom] = {}
        self._placed: list[tuple[Taker, int]] = []
        self._full: defaultdict[object, NodeSet] = defaultdict(int)
        self._has_anti_affinity = False

    def land(self, contender: Contender) -> Landing:
        takers, start = contender.surely.takers if contender.surely else (), len(self._placed)
        if any(taker.pod.placement.shared_domain for taker in takers):
            packing = self._room.model.pack([(t.fit, t.count) for t in takers], AS_NOW) or []
            for one in packing:
                for _ in range(one.count):
                    self._take(Taker(one.fit, one.fit.pod, 1, only(one.node)), one.node)
            return Landing(self._placed[start:], False)
        had_no_choice = [self._land(taker) for taker in takers]
        return Landing(self._placed[start:], all(had_no_choice))

    def _room_on(self, taker: Taker, node: int) -> NodeRoom:
        return self._rooms.get(node) or taker.fit.room(node, AS_NOW)

    def _take(self, taker: Taker, node: int) -> None:
        self._rooms[node] = self._room_on(taker, node).after(taker.fit.request)
        self._placed.append((taker, node))
        self._has_anti_affinity |= bool(taker.pod.placement.pod_anti_affinity)

    def _land(self, taker: Taker) -> bool:
        """Tells whether the scheduler has no other choice."""
        request, check = taker.fit.request, None
        if own_rules(taker.pod) or taker.fit.has_rules or self._has_anti_affinity:
            check = self._room.rule_check(taker)
            for other, node in self._placed:
                check.add(other.pod, node)
        is_forced = taker.nodes.bit_count() == 1
        is_forced |= taker.fit.how_many(taker.nodes, AS_NOW, taker.count + 1) == taker.count
        nodes = taker.nodes & ~self._full[request.gpus]
        for _ in range(taker.count):
            chosen = next(members(taker.nodes))
            for node in members(nodes & check.allowed() if check else nodes):
                if (room := self._room_on(taker, node)).how_many(request):
                    chosen = node
                    break
                nodes &= ~only(node)
                self._full[request.gpus] |= 0 if room.has_gpus_for(request) else only(node)
            self._take(taker, chosen)
            if check:
                check.add(taker.pod, chosen)
        return is_forced


def pool_ledgers(
    joined: Joined, changed: ChangedCluster, places: Iterable[tuple[Taker, int]]
) -> tuple[PoolLedger, ...]:
    facts, ledgers = changed.facts, changed.facts.model.nodes.ledgers
    before: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in joined.fleet.accounts.pools if joined.fleet.accounts else ():
        for state, gpus in row.states.items():
            before[row.name][_COLUMN_OF_STATE[state]] += gpus
    after = {pool: defaultdict(float, amounts) for pool, amounts in before.items()}
    started: Counter[int] = Counter()
    for taker, node in places:
        started.update({node: facts.sizer.demand(taker.pod) or 0})
    for node in {*members(changed.changed_nodes), *started}:
        if (amounts := after.get(facts.pools.get(ledgers[node].name, ""))) is None:
            continue
        old = joined.ledger.gpu_nodes.get(ledgers[node].name)
        for entry in old.entries if old else ():
            amounts[_COLUMN_OF_STATE[entry.state]] -= entry.gpus
        own: defaultdict[str, float] = defaultdict(float)
        for entry in ledgers[node].entries:
            own[_COLUMN_OF_STATE[entry.state]] += entry.gpus
        left = float(started[node])
        for column in ("unallocated", "unavailable"):
            taken = min(left, own[column])
            own[column], own["allocated"], left = (
                own[column] - taken,
                own["allocated"] + taken,
                left - taken,
            )
        for column, gpus in own.items():
            amounts[column] += gpus
    return tuple(PoolLedger(pool, _gpus(before[pool]), _gpus(after[pool])) for pool in before)


def _gpus(amounts: Mapping[str, float]) -> PoolGpus:
    columns = {name: abs(rounded(gpus)) for name, gpus in amounts.items()}
    return PoolGpus(gpus=rounded(sum(amounts.values())), **columns)
