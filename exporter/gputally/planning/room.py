"""How many pods of one shape find room, at best and at worst, given what other pods may take.

Where the others have few ways to be placed, each way is tried. Otherwise `room_bounds` counts.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations_with_replacement, product
from math import comb, prod

from msgspec.structs import replace

from gputally.analysis.placement.assumptions import AS_NOW
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import NO_NODES, NodeSet, members, only, union
from gputally.analysis.placement.pod_rules import RuleCheck, own_rules
from gputally.analysis.placement.resource_fit import NodeRoom
from gputally.planning.room_bounds import RoomBounds
from gputally.planning.takers import Taker, Takers

_MOST_TAKERS_TRIED = 12
_MOST_WAYS = 300
_MOST_WAYS_IN_A_PLAN = 20_000

_Way = Sequence[tuple[Taker, int]]  # a node for each pod that is placed


class Room:
    def __init__(self, model: PlacementModel) -> None:
        self.model = model
        self._bounds = RoomBounds(model)
        self._ways_left = _MOST_WAYS_IN_A_PLAN

    def rule_check(self, own: Taker) -> RuleCheck:
        return RuleCheck(own.pod, self.model.nodes, self.model.bound, AS_NOW)

    def at_best(self, own: Taker, before: Takers, everyone: Iterable[Taker]) -> Taker:
        """`before` are sure to come first. Any of `everyone` can meet its affinity, even later."""
        fit = own.fit
        nodes = own.nodes and own.nodes & fit.eligible(AS_NOW) & fit.with_room(AS_NOW)
        if not nodes:
            return replace(own, count=0, nodes=NO_NODES)
        related = self._related(own, before)
        helpers: list[Taker] = []
        if own_rules(own.pod):
            check, first = self.rule_check(own), {taker.pod.key for taker in related}
            others = (t for t in everyone if t.pod.key not in first and t.pod.key != own.pod.key)
            helpers = [taker for taker in others if check.is_helped_by(taker.pod)]
        if not (helpers or self._meets_itself(own) or any(self._helping(own, related))):
            nodes &= fit.allowed(AS_NOW)
        own = replace(own, nodes=nodes)
        most = self._bounds.at_most(fit, nodes, own.count, before)
        takers = {
            **dict.fromkeys(self._few_on(nodes, before), True),
            **dict.fromkeys(related, True),
        }
        takers |= dict.fromkeys(helpers, False)
        ways = self._ways(own, takers, {*related, *helpers}) if most else None
        if ways is not None and (takers or self._meets_itself(own)):
            found = [self._after(own, way, bool(related or helpers), at_best=True) for way in ways]
            most = min(most, max(count for count, _ in found))
            nodes = union(where for _, where in found)
        return replace(own, count=most, nodes=nodes if most else NO_NODES)

    def at_worst(self, own: Taker, before: Takers, rivals: Takers) -> int:
        """`rivals` may come first. They include `before`, which are sure to."""
        fit, related = own.fit, self._related(own, rivals)
        if any(_shares_a_claim(own, other) for other in (rivals if _claims(own) else ())):
            return 0
        if own.count > 1 and any(c.is_first_come for c in fit.claims):
            own = replace(own, count=1)
        if not related and not self._meets_itself(own):
            least = self._bounds.at_least(fit, own.nodes & fit.allowed(AS_NOW), own.count, rivals)
            if least == own.count:
                return least
        else:
            least = self._under_rules(own, related, rivals)
        nearby = self._few_on(own.nodes, rivals)
        if least < own.count and len(nearby) == sum(len(g.members) for g in rivals.on(own.nodes)):
            sure = {(taker.pod.key, taker.count) for taker in before} if related else set()
            takers = {t: (t.pod.key, t.count) in sure for t in (*nearby, *related)}
            if (ways := self._ways(own, takers, set(related))) is not None:
                tried = (self._after(own, way, bool(related), at_best=False)[0] for way in ways)
                least = max(least, min(tried))
        return least

    def _under_rules(self, own: Taker, related: Sequence[Taker], rivals: Takers) -> int:
        """Leaves out every node that a related pod could close."""
        if any(self._helping(own, related)):
            return 0
        check, nodes = self.rule_check(own), self.model.nodes
        open_nodes = own.nodes
        for other in related:
            for key in check.limiting_keys(other.pod):
                domains = nodes.domains(key).items() if key else ()
                near = (inside for value, inside in domains if value and inside & other.nodes)
                open_nodes &= ~(union(near) if key else other.nodes)
        if not self._meets_itself(own):
            allowed = open_nodes & own.fit.allowed(AS_NOW)
            return self._bounds.at_least(own.fit, allowed, own.count, rivals)
        # Each rival can fill one node, which costs one place unless the pods must be spread.
        crowding = sum(group.count for group in rivals.on(open_nodes))
        if crowding and check.is_helped_by(own.pod):
            return 0
        more = replace(own, nodes=open_nodes, count=own.count + crowding)
        return max(0, self._after(more, (), False, at_best=False)[0] - crowding)

    def _meets_itself(self, own: Taker) -> bool:
        if own.count == 1 or not own_rules(own.pod):
            return False
        check = self.rule_check(own)
        return check.is_helped_by(own.pod) or bool(check.limiting_keys(own.pod))

    def _helping(self, own: Taker, related: Sequence[Taker]) -> Iterator[bool]:
        check = self.rule_check(own) if related else None
        return (check.is_helped_by(other.pod) for other in related if check)

    def _related(self, own: Taker, others: Takers) -> list[Taker]:
        """Those whose place bears on its own, wherever they have room."""
        candidates = others if own_rules(own.pod) else others.with_anti_affinity
        if next(iter(candidates), None) is None:
            return []
        check = self.rule_check(own)
        return [t for t in candidates if check.is_helped_by(t.pod) or check.limiting_keys(t.pod)]

    def _few_on(self, nodes: NodeSet, takers: Takers) -> list[Taker]:
        groups = takers.on(nodes)
        if sum(len(group.members) for group in groups) > _MOST_TAKERS_TRIED:
            return []
        return [taker for group in groups for taker in group.members]

    def _ways(
        self, own: Taker, takers: Mapping[Taker, bool], related: set[Taker]
    ) -> list[_Way] | None:
        """Each way to place them, or None if there are too many. True marks one that must start."""
        if len(takers) > _MOST_TAKERS_TRIED:
            return None
        choices = []
        for taker, must_start in takers.items():
            nodes = taker.nodes if taker in related else taker.nodes & own.nodes
            if nodes.bit_count() > _MOST_WAYS:
                return None
            elsewhere = [None] if nodes != taker.nodes or not must_start else []
            choices.append([*members(nodes), *elsewhere])
        pairs = list(zip(takers, choices, strict=True))
        size = prod(comb(len(nodes) + taker.count - 1, taker.count) for taker, nodes in pairs)
        if size > min(_MOST_WAYS, self._ways_left) and takers:
            return None
        self._ways_left -= size
        each = (combinations_with_replacement(nodes, taker.count) for taker, nodes in pairs)
        return [
            [(t, n) for t, nodes in zip(takers, way, strict=True) for n in nodes if n is not None]
            for way in product(*each)
        ]

    def _after(self, own: Taker, way: _Way, has_rules: bool, at_best: bool) -> tuple[int, NodeSet]:
        """How many of its pods fit once the others are placed in that way, and where."""
        fit, rooms = own.fit, dict[int, NodeRoom]()
        for (other, node), count in Counter(way).items():
            room = rooms.get(node) or fit.room(node, AS_NOW)
            must_fit = at_best and not fit.nominated and self._is_exact(own, other, node)
            if must_fit and room.how_many(other.fit.request) < count:
                return 0, NO_NODES  # The others cannot be placed in that way.
            rooms[node] = self._without(room, own, other, count, at_best)
        touched = union(map(only, rooms))
        nodes = own.nodes & ~touched | union(
            only(node) & own.nodes for node, room in rooms.items() if room.how_many(fit.request)
        )
        meets_itself = self._meets_itself(own)
        roomy = nodes
        if has_rules or fit.has_rules:
            check = self.rule_check(own)
            for other, node in way:
                check.add(other.pod, node)
            roomy &= ~fit.closed_by_nominees(AS_NOW)
            nodes = roomy & check.allowed()
        if meets_itself and nodes:
            has_one_outcome = len(check.limiting_keys(own.pod) - {None}) <= 1
            if has_one_outcome and not check.is_first_of_its_kind:
                return self._one_by_one(own, roomy, rooms, check), roomy
            if not at_best:
                return 1, roomy
            nodes = roomy
        places = sum(rooms[node].how_many(fit.request) for node in members(nodes & touched))
        return min(own.count, places + fit.how_many(nodes & ~touched, AS_NOW, own.count)), nodes

    def _one_by_one(
        self, own: Taker, nodes: NodeSet, rooms: dict[int, NodeRoom], check: RuleCheck
    ) -> int:
        for placed in range(own.count):
            if (node := next(members(nodes & check.allowed()), None)) is None:
                return placed
            rooms[node] = (rooms.get(node) or own.fit.room(node, AS_NOW)).after(own.fit.request)
            if not rooms[node].how_many(own.fit.request):
                nodes &= ~only(node)
            check.add(own.pod, node)
        return own.count

    def _is_exact(self, own: Taker, other: Taker, node: int) -> bool:
        """With slices of unlike sizes, what is left depends on the scheduler's choice of cards."""
        ours, theirs = own.fit.request.gpus, other.fit.request.gpus
        units = [self._bounds.units(request, only(node)) for request in (ours, theirs)]
        return ours is theirs or None not in units or {} in units

    def _without(
        self, room: NodeRoom, own: Taker, other: Taker, count: int, at_best: bool
    ) -> NodeRoom:
        left = room.after(other.fit.request, count)
        if self._is_exact(own, other, room.node):
            return left
        if at_best:
            return replace(left, gpus=room.gpus)
        # At worst it spoils the emptiest cards altogether.
        need = other.fit.request.gpus.on(room.node)
        slices = need.slices.held if need.slices else ()
        whole = sum(need.resources.values())
        cards = count * (sum(one.cards for one in slices) or int(whole))
        spoiled = replace(
            left.gpus,
            resources={name: amount - cards for name, amount in room.gpus.resources.items()},
            cards=tuple(sorted(room.gpus.cards, key=lambda card: -card.memory)[cards:]),
        )
        return replace(left, gpus=spoiled)


def _claims(taker: Taker) -> set[tuple[str, str]]:
    """The claims of which the first pod to be placed decides the node, or takes the only use."""
    pod = taker.pod
    names = {claim.name for claim in taker.fit.claims if claim.is_first_come}
    keys = {(pod.namespace, name) for name in (*names, *pod.placement.devices.shared)}
    return keys | ({("", "")} if any(c.needs_existing_volume for c in taker.fit.claims) else set())


def _shares_a_claim(own: Taker, other: Taker) -> bool:
    return not _claims(own).isdisjoint(_claims(other))
