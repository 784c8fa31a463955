"""Sets of changes that would let waiting pods start. The placement model confirms each."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, product

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.placement import pod_changes
from gputally.analysis.placement.assumptions import AS_NOW, EMPTY_CLUSTER, Assumptions, HostRoom
from gputally.analysis.placement.gang_packing import Part, Placed
from gputally.analysis.placement.node_sets import EVERY_NODE, NO_NODES, members, only, union
from gputally.analysis.placement.pod_fit import PodFit
from gputally.analysis.placement.pod_rules import own_rules
from gputally.analysis.waiting.blockers import ClusterFacts
from gputally.analysis.waiting.diagnosis import blocking_claims, with_edited_pods
from gputally.analysis.waiting.making_room import RoomMaker, lowered_requests
from gputally.analysis.waiting.present_blockers import nodes_to_restore
from gputally.model.cluster import WorkloadId
from gputally.model.explanation import Change, ChangeAction
from gputally.model.objects import Key, Pod
from gputally.model.placement import untolerated

_MOST_OPTIONS = 3
_MOST_NODES_TRIED = 16
_MOST_PODS_PRUNED = 16

Option = tuple[Change, ...]


class _WayToRoom(Struct, frozen=True):
    host_room: HostRoom
    gpus_free: bool
    ends_pods: bool = False


# The room that there is; room that other pods give up; asking for less of the host, or of GPUs too.
_WAYS_TO_ROOM = (
    _WayToRoom(HostRoom.FREE, gpus_free=False),
    _WayToRoom(HostRoom.EMPTY, gpus_free=True, ends_pods=True),
    _WayToRoom(HostRoom.UNLIMITED, gpus_free=False),
    _WayToRoom(HostRoom.UNLIMITED, gpus_free=True),
)


class _Attempt(Struct, frozen=True):
    """The pods after the edits so far, and what is to be done to the cluster."""

    step: Sequence[Part]
    edits: Option = ()
    assumed: Assumptions = AS_NOW

    def ending(self, pods: Sequence[Key]) -> "_Attempt":
        freed = {**self.assumed.freed, **dict.fromkeys(pods, 1.0)}
        return replace(self, assumed=replace(self.assumed, freed=freed))


class OptionFinder:
    def __init__(self, facts: ClusterFacts, workload: WorkloadId) -> None:
        self._model = facts.model
        self._room_maker = RoomMaker(facts, workload)

    def options(self, step: Sequence[Part]) -> list[Option]:
        """The shortest first. None asks for all that another does and more."""
        starts = self._past_lasting_blockers(_Attempt(step))
        found = [self._changes(done) for start in starts for done in self._completed(start)]
        kept: list[Option] = []
        for option in sorted(filter(None, found), key=len):
            actions = {change.action for change in option}
            if not any({change.action for change in other} <= actions for other in kept):
                kept.append(option)
        return kept[:_MOST_OPTIONS]

    def _changes(self, attempt: _Attempt) -> Option:
        restored = tuple(self._model.nodes.names(attempt.assumed.restored))
        ended = tuple("/".join(pod) for pod in sorted(attempt.assumed.freed))
        on_cluster = (
            Change(ChangeAction.RESTORE_NODES, restored),
            Change(ChangeAction.END_PODS, ended),
        )
        return (*attempt.edits, *(change for change in on_cluster if change.targets))

    def _edited(self, attempt: _Attempt, change: Change, edit: Callable[[Pod], Pod]) -> _Attempt:
        step = with_edited_pods(self._model, attempt.step, edit)
        return replace(attempt, step=step, edits=(*attempt.edits, change))

    def _works(self, attempt: _Attempt) -> bool:
        is_judged = not any(text for fit, _ in attempt.step for text in fit.unevaluated)
        fits = is_judged and self._model.fits(attempt.step, attempt.assumed) is True
        return fits and not any(self._lets_a_rival_in(fit, attempt) for fit, _ in attempt.step)

    def _lets_a_rival_in(self, fit: PodFit, attempt: _Attempt) -> bool:
        """A nominated pod takes the room of those that end, and can then close other nodes."""
        if not (fit.has_rules and fit.nominated):
            return False
        ended = filter(None, map(self._model.bound.find, attempt.assumed.freed))
        nodes = {self._model.nodes.numbers[pod.node] for pod in ended} & fit.nominated.keys()
        check = fit.rule_check(attempt.assumed)
        elsewhere = check.allowed() & ~union(map(only, nodes))
        for node in nodes:
            for nominee in fit.nominated[node]:
                if not attempt.assumed.has_ended(nominee.key):
                    check.add(nominee, node)
        return bool(elsewhere & ~check.allowed())

    def _past_lasting_blockers(self, attempt: _Attempt) -> Iterator[_Attempt]:
        """Ways to edit the pods so that an empty cluster with no rules would take them."""
        if gates := sorted({gate for fit, _ in attempt.step for gate in fit.pod.placement.gates}):
            change = Change(ChangeAction.REMOVE_GATES, tuple(gates))
            attempt = self._edited(attempt, change, pod_changes.without_gates)
        for widened in self._widenings(attempt):
            ready = self._with_usable_claims(widened)
            if self._model.fits(ready.step, replace(EMPTY_CLUSTER, freed=ready.assumed.freed)):
                yield ready
                if widened is attempt:
                    return

    def _with_usable_claims(self, attempt: _Attempt) -> _Attempt:
        claims = blocking_claims(self._model, attempt.step)
        names = tuple(claim.name for claim in claims if not claim.is_dra)
        if not names:
            return attempt
        change = Change(ChangeAction.REPLACE_CLAIMS, names)
        return self._edited(attempt, change, lambda pod: pod_changes.without_claims(pod, names))

    def _widenings(self, attempt: _Attempt) -> Iterator[_Attempt]:
        """The pods as they are, and then edits that open more nodes to them."""
        yield attempt
        if len(attempt.step) > 1:
            return
        change = Change(ChangeAction.DROP_NODE_SELECTOR)
        anywhere = self._edited(attempt, change, pod_changes.without_node_selector)
        for base in (attempt, anywhere):
            if base is anywhere:
                yield base
            yield from islice(self._tolerating(base), 2)
        [(fit, count)] = attempt.step
        empty_rooms = (fit.room(node, EMPTY_CLUSTER) for node in members(fit.matching))
        sizes = filter(None, (lowered_requests(fit, [(room, 1)]) for room in empty_rooms))
        if count == 1 and (largest := max(sizes, key=lambda size: [*size.values()], default=None)):
            yield self._lowered(attempt, largest)

    def _tolerating(self, attempt: _Attempt) -> Iterator[_Attempt]:
        [(fit, _)] = attempt.step
        closed = fit.selected & ~fit.matching & fit.with_room(EMPTY_CLUSTER)
        by_room = (*members(closed & fit.with_room(AS_NOW) & fit.available), *members(closed))
        own = fit.pod.placement.tolerations
        taint_sets = (tuple(untolerated(self._model.nodes.lasting_taints(n), own)) for n in by_room)
        for taints in dict.fromkeys(taint_sets):
            change = Change(ChangeAction.TOLERATE, tuple(map(str, taints)))
            yield self._edited(attempt, change, partial(pod_changes.tolerating, taints=taints))

    def _lowered(self, attempt: _Attempt, totals: dict[str, float]) -> _Attempt:
        earlier = [e for e in attempt.edits if e.action is ChangeAction.LOWER_REQUESTS]
        totals = (earlier[0].amounts if earlier else {}) | totals
        attempt = replace(attempt, edits=tuple(e for e in attempt.edits if e not in earlier))
        change = Change(ChangeAction.LOWER_REQUESTS, amounts=totals)
        return self._edited(attempt, change, lambda pod: pod_changes.requesting(pod, totals))

    def _completed(self, attempt: _Attempt) -> Iterator[_Attempt]:
        """Ways to get past unavailable nodes, rules and lack of room."""
        if self._works(attempt):
            yield attempt
            return
        has_rules = any(own_rules(fit.pod) for fit, _ in attempt.step)
        for drops_rules, restores, how in product(
            (False, True) if has_rules else (False,), (False, True), _WAYS_TO_ROOM
        ):
            relaxed = Assumptions(
                host_room=how.host_room,
                gpus_free=how.gpus_free,
                rules_ignored=drops_rules or how.ends_pods,
                restored=EVERY_NODE if restores else NO_NODES,
            )
            packings = self._packings(attempt.step, relaxed)
            tried = (self._on(packing, attempt, relaxed, drops_rules, how) for packing in packings)
            if found := next((done for done in tried if done and self._works(done)), None):
                yield self._pruned(found)

    def _packings(self, step: Sequence[Part], relaxed: Assumptions) -> Iterator[list[Placed]]:
        """Places for the pods under `relaxed`, on the nodes where least would have to change."""
        feasible = union(fit.eligible(relaxed) & fit.with_room(relaxed) for fit, _ in step)
        order = self._room_maker.most_promising_first(step[0][0], feasible, relaxed)
        if len(step) == 1 and step[0][1] == 1:
            yield from ([Placed(step[0][0], node, 1)] for node in order[:_MOST_NODES_TRIED])
            return
        # A packing that keeps the rules needs the fewest other changes.
        for assumed in (replace(relaxed, rules_ignored=False), relaxed):
            if packing := self._model.pack(step, assumed, order):
                yield packing

    def _on(
        self,
        packing: Sequence[Placed],
        attempt: _Attempt,
        relaxed: Assumptions,
        drops_rules: bool,
        how: _WayToRoom,
    ) -> _Attempt | None:
        """The changes that should open the nodes of that packing."""
        nodes = union(only(placed.node) for placed in packing)
        if relaxed.restored:
            down = union(nodes_to_restore(*part, relaxed, nodes) for part in attempt.step)
            attempt = replace(attempt, assumed=replace(attempt.assumed, restored=down))
        if drops_rules:
            attempt = self._without_rules(attempt, packing)
        if how.ends_pods:
            conflicts = self._room_maker.conflicting_pods(attempt.step, nodes, attempt.assumed)
            attempt = attempt.ending(conflicts)
            return attempt.ending(self._room_maker.pods_in_the_way(packing, attempt.assumed))
        if how.host_room is HostRoom.FREE:
            return attempt
        fit = packing[0].fit
        rooms = [(fit.room(placed.node, attempt.assumed), placed.count) for placed in packing]
        totals = lowered_requests(fit, rooms) if len(attempt.step) == 1 else {}
        return self._lowered(attempt, totals) if totals else None

    def _without_rules(self, attempt: _Attempt, packing: Sequence[Placed]) -> _Attempt:
        rules = {rule for fit, _ in attempt.step for rule in own_rules(fit.pod)}
        if sum(placed.count for placed in packing) == 1:
            closed = packing[0].fit.rule_check(attempt.assumed).closed_by_rule()
            rules = {rule for rule in rules if closed.get(rule, NO_NODES) & only(packing[0].node)}
        if not rules:
            return attempt
        change = Change(ChangeAction.DROP_RULES, tuple(sorted(map(str, rules))))
        return self._edited(attempt, change, lambda pod: pod_changes.without_rules(pod, rules))

    def _pruned(self, attempt: _Attempt) -> _Attempt:
        """Without any pod that turns out not to have to end."""
        ended = attempt.assumed.freed
        for spared in ended if len(ended) <= _MOST_PODS_PRUNED else ():
            fewer = {pod: 1.0 for pod in attempt.assumed.freed if pod != spared}
            smaller = replace(attempt, assumed=replace(attempt.assumed, freed=fewer))
            if self._works(smaller):
                attempt = smaller
        return attempt
