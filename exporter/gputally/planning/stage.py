"""Judges one contender against quota and room, in one stage: admission, creation or placement."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from gputally.analysis.placement import shared_domains
from gputally.analysis.placement.assumptions import AS_NOW
from gputally.analysis.placement.node_sets import union
from gputally.analysis.placement.pod_rules import own_rules
from gputally.model.cluster import Demand, PodSet
from gputally.model.plan import Doubt
from gputally.planning.contest import Contender, Share
from gputally.planning.preemption import Preemption
from gputally.planning.room import Room
from gputally.planning.shapes import Shapes
from gputally.planning.takers import Taker, Takers
from gputally.schedulers.planning import QuotaAmounts, QuotaCount, QuotaStanding

_SEARCH_CUT = "every way to pack its pods, which are too many to try"
_ADDED_TOLERATION = "whether the cluster adds a toleration for the resources that its pods ask for"
_MOST_RIVALS_NAMED = 8


def largest(most: int, holds: Callable[[int], object]) -> int:
    """The largest number up to `most` for which it holds, or 0. It must hold for all below too."""
    if most <= 0 or holds(most):
        return max(0, most)
    low, high = 0, most
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def first_pods(pod_sets: Sequence[PodSet], count: int) -> tuple[PodSet, ...]:
    taken = []
    for pod_set in pod_sets:
        taken.append(PodSet(min(count, pod_set.count), pod_set.template))
        count -= taken[-1].count
    return tuple(pod_set for pod_set in taken if pod_set.count)


class Stage:
    def __init__(
        self,
        count_of: Callable[[str, bool], QuotaCount | None],
        room: Room,
        shapes: Shapes,
        preemption: Preemption,
        places_pods: bool,
    ) -> None:
        """`count_of` makes a scheduler's count of quota, for the best case or for the worst."""
        self._count_of, self._room, self._shapes = count_of, room, shapes
        self._preemption, self._places_pods = preemption, places_pods
        self._counts: dict[tuple[str, bool], QuotaCount | None] = {}
        self.before, self.rivals = Takers(), Takers()
        self._everyone: dict[Contender, Sequence[Taker]] = {}
        self._bystanders: Sequence[Taker] = ()

    def reckon_with(self, bystanders: Sequence[Taker]) -> None:
        self._bystanders = bystanders
        for taker in bystanders:
            self.rivals.add(taker, 1)

    def _count(self, contender: Contender, at_best: bool) -> QuotaCount | None:
        if (key := (contender.counted_by, at_best)) not in self._counts:
            self._counts[key] = self._count_of(*key) if contender.counted_by else None
        return self._counts[key]

    def hold(self, contender: Contender, share: Share, sign: int, at_best: bool) -> None:
        if share.quota and (count := self._count(contender, at_best)):
            count.add(share.quota, sign)
        for taker in share.takers:
            (self.before if at_best else self.rivals).add(taker, sign)

    def judge(self, contender: Contender, is_stale: bool) -> bool:
        old_most, old_sure, behind = contender.at_most, contender.surely, contender.behind
        may_be_helped = any(own_rules(taker.pod) for taker in contender.wanted)
        if behind and behind.at_most.pods < behind.pods:
            contender.surely = old_sure or Share()
            return False
        may_differ = old_sure is None or is_stale or may_be_helped or (behind and not old_most.pods)
        if may_differ and (old_most.pods < contender.pods or old_most.takers):
            contender.at_most = _widened(old_most, self._at_best(contender))
        most = contender.at_most
        if most.takers:
            self._everyone[contender] = most.takers
        sure = min(most.pods, contender.sure_pods if old_sure is None else old_sure.pods)
        if sure and behind and behind.starting < behind.pods:
            sure, contender.doubt = 0, behind.doubt or Doubt.ORDER
        sure = self.at_worst(contender, sure) if sure and not contender.unevaluated else 0
        if old_sure is None or sure != old_sure.pods or (sure and most is not old_most):
            contender.surely = self._part_of(contender, sure)
        return most is not old_most or (old_sure is not None and sure != old_sure.pods)

    def _standing(self, contender: Contender, pods: int, at_best: bool) -> QuotaStanding:
        count, submission = self._count(contender, at_best), contender.submission
        if count is None:
            return QuotaStanding()
        if not contender.whole:
            step = first_pods(submission.demand.step, pods)
            submission = replace(submission, demand=Demand(step, step, step))
        return count.standing(submission, contender.resized)

    def _with_quota(
        self, contender: Contender, most: int, at_best: bool
    ) -> tuple[int, QuotaStanding]:
        """Also gives the standing of all `most` pods."""
        standing = self._standing(contender, most, at_best)
        if not standing.causes or contender.whole:
            return 0 if standing.causes else most, standing
        pods = largest(most - 1, lambda n: not self._standing(contender, n, at_best).causes)
        # One more pod says best what is short.
        return pods, self._standing(contender, pods + 1, at_best)

    def _at_best(self, contender: Contender) -> Share:
        pods, standing = self._with_quota(contender, contender.pods, at_best=True)
        contender.standing = standing
        self._doubt(contender, standing.unevaluated)
        if standing.causes and (victims := self._preemption.for_quota(contender)):
            contender.doubt, contender.victims = Doubt.PREEMPTION, victims
            pods = contender.pods
        elif standing.unevaluated:
            pods = contender.pods
        if not pods:
            return Share()
        takers: tuple[Taker, ...] = ()
        if self._places_pods or standing.needs_room:
            demand = standing.demand or contender.submission.demand
            contender.wanted = self._shapes.takers(first_pods(demand.step, pods))
            takers = self._with_room(contender)
            pods = sum(taker.count for taker in takers)
        if not contender.whole and pods and (standing.causes or pods < contender.pods):
            standing = self._standing(contender, pods, at_best=True)
        return Share(pods, standing.takes, takers) if pods else Share()

    def _doubt(self, contender: Contender, doubts: Sequence[str]) -> None:
        if doubts:
            contender.unevaluated = tuple(dict.fromkeys((*contender.unevaluated, *doubts)))

    def _with_room(self, contender: Contender) -> tuple[Taker, ...]:
        wanted, room = contender.wanted, self._room
        self._doubt(contender, [text for own in wanted for text in self._shapes.doubts(own)])

        def everyone() -> Iterator[Taker]:
            yield from (*wanted, *self._bystanders)
            for other, takers in self._everyone.items():
                yield from takers if other is not contender else ()

        takers = tuple(room.at_best(own, self.before, everyone()) for own in wanted)
        is_short = any(one.count < own.count for one, own in zip(takers, wanted, strict=True))
        parts = [(own.fit, own.count) for own in wanted]
        is_a_packing = len(parts) > 1 or shared_domains.any_in(parts)
        if contender.whole and is_a_packing and not is_short:
            assumed = replace(AS_NOW, rules_ignored=bool(self._everyone))
            fits = room.model.fits(parts, assumed)
            self._doubt(contender, [_SEARCH_CUT] if fits is None else [])
            is_short = fits is False
        if is_short:
            contender.rivals = self._named(self.before, wanted)
            if found := self._preemption.for_room(contender, takers, self.before):
                contender.doubt, (takers, contender.victims) = Doubt.PREEMPTION, found
                return takers
        takers = tuple(map(self._shapes.with_its_nomination, takers))
        return () if is_short and contender.whole else tuple(t for t in takers if t.count)

    def _named(self, takers: Takers, wanted: Sequence[Taker]) -> list[tuple[str, str]]:
        groups = takers.on(union(own.fit.feasible(AS_NOW) for own in wanted))
        every = (taker.pod.key for group in groups for taker in group.members)
        return list(islice(every, _MOST_RIVALS_NAMED))

    def at_worst(self, contender: Contender, most: int) -> int:
        pods, standing = self._with_quota(contender, most, at_best=False)
        if contender.resized:
            contender.standing = standing
        is_the_same = standing.demand == contender.standing.demand
        if pods < most or standing.unevaluated or not is_the_same:
            contender.doubt = contender.doubt or Doubt.ORDER
            pods = pods if standing.causes else 0
        if not pods or not (self._places_pods or standing.needs_room):
            return pods
        wanted = self._shapes.takers(
            first_pods((standing.demand or contender.submission.demand).step, pods)
        )
        counts = [self._room_at_worst(contender, own, wanted) for own in wanted]
        if sum(counts) < pods:
            contender.rivals = self._named(self.rivals, wanted)
            sure = {taker.pod.key for taker in self.before} if len(contender.rivals) < 8 else set()
            by_scoring = not contender.rivals or sure.issuperset(contender.rivals)
            contender.doubt = contender.doubt or (Doubt.SCORING if by_scoring else Doubt.ORDER)
            return 0 if contender.whole else sum(counts)
        return pods

    def _room_at_worst(self, contender: Contender, own: Taker, wanted: Sequence[Taker]) -> int:
        fit, room = own.fit, self._room
        roomy = fit.eligible(AS_NOW) & fit.with_room(AS_NOW)
        nodes = roomy & self._shapes.surely_tolerated(own)
        if roomy and not nodes:
            self._doubt(contender, [_ADDED_TOLERATION])
        if fit.pod.placement.shared_domain:
            # Kueue finds a domain if there is one. Whether other pods leave one is not judged.
            parts = [(one.fit, one.count) for one in wanted]
            is_alone = nodes == roomy and not self.rivals.on(nodes)
            return own.count if is_alone and room.model.fits(parts, AS_NOW) else 0
        siblings = [
            replace(other, nodes=other.fit.eligible(AS_NOW) & other.fit.with_room(AS_NOW))
            for other in wanted
            if other is not own
        ]
        siblings = [other for other in siblings if other.nodes]
        for other in siblings:
            self.rivals.add(other, 1)
        count = room.at_worst(replace(own, nodes=nodes), self.before, self.rivals) if nodes else 0
        for other in siblings:
            self.rivals.add(other, -1)
        return count

    def _part_of(self, contender: Contender, pods: int) -> Share:
        most = contender.at_most
        if not pods:
            return Share()
        if pods == most.pods:
            return most
        quota = self._standing(contender, pods, at_best=True).takes
        return Share(pods, quota, tuple(replace(taker, count=pods) for taker in most.takers))


def _widened(old: Share, new: Share) -> Share:
    """The same object if the new share takes nothing that the old one did not."""
    if not new.pods or not old.pods:
        return new if new.pods else old
    quota: dict[Hashable, float] = {**old.quota, **_larger(old.quota, new.quota)}
    takers = new.takers
    if len(old.takers) == len(takers):
        takers = tuple(
            replace(after, count=max(first.count, after.count), nodes=first.nodes | after.nodes)
            for first, after in zip(old.takers, takers, strict=True)
        )
    shapes = ([(taker.count, taker.nodes) for taker in own] for own in (old.takers, takers))
    is_wider = new.pods > old.pods or quota != old.quota or next(shapes) != next(shapes)
    return Share(max(old.pods, new.pods), quota, takers) if is_wider else old


def _larger(old: QuotaAmounts, new: QuotaAmounts) -> QuotaAmounts:
    return {key: max(amount, old.get(key, 0)) for key, amount in new.items()}
