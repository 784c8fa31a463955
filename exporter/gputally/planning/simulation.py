"""Leads all waiting work through admission, the creation of its pods, and their placement."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial

from msgspec.structs import replace

from gputally.analysis.placement.node_sets import NO_NODES
from gputally.model.cluster import Demand, PodSet, QueueId, Scheduler
from gputally.model.objects import Key, Pod
from gputally.model.plan import Doubt
from gputally.model.reasons import Reason
from gputally.planning.changed_cluster import ChangedCluster
from gputally.planning.contest import Contender, settle
from gputally.planning.draft import PLANNING, Draft
from gputally.planning.preemption import Preemption, victims_among
from gputally.planning.room import Room
from gputally.planning.shapes import Shapes
from gputally.planning.stage import Stage
from gputally.planning.takers import Taker
from gputally.planning.work import NEW, Work
from gputally.schedulers import gangs
from gputally.schedulers.planning import QueueRules, QuotaCount, Turn
from gputally.schedulers.unqueued.planning import NamespaceCount
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS

# kube-scheduler tries pods of one priority in the order of their last failed attempts. That is the
# order of their age only until it retries one that has waited this long.
_RETRIED_AFTER_SECONDS = 300

_RulesOf = Callable[[str], QueueRules | None]


def _admission_count(rules_of: _RulesOf, scheduler: str, at_best: bool) -> QuotaCount | None:
    rules = rules_of(scheduler)
    return rules.admission(at_best) if rules else None


def _placement_count(
    rules_of: _RulesOf, works: Sequence[Work], scheduler: str, at_best: bool
) -> QuotaCount | None:
    admitted = [w.admission for w in works if w.admission and w.admission.at_most.pods]
    own = [one for one in admitted if one.counted_by == scheduler]
    sure, unsure = ([c.submission for c in own if bool(c.starting) is x] for x in (True, False))
    rules = rules_of(scheduler)
    return rules.placement(at_best, sure, unsure) if rules else None


class Simulation:
    def __init__(
        self,
        draft: Draft,
        changed: ChangedCluster,
        works: Sequence[Work],
        check_time: Callable[[], None],
    ) -> None:
        self._draft, self._changed, self._works = draft, changed, works
        self._check_time = check_time
        model, inputs = changed.facts.model, changed.inputs
        self.rules_of: _RulesOf = cache(
            lambda name: PLANNING[name].rules(inputs) if name in PLANNING else None
        )
        waiting = (pods.template for work in works for pods in work.submission.demand.wanted)
        self.shapes, self.room = Shapes(changed, waiting), Room(model)
        self._preemption = Preemption(model, self.rules_of, draft.cluster.schedules)
        self.eviction_nodes = NO_NODES
        self._quotas = quotas = inputs.view.items(RESOURCE_QUOTAS)
        # No stage refers back to this object: a reference cycle would keep the cluster in memory.
        self.admission = self._stage(partial(_admission_count, self.rules_of), places_pods=False)
        self.creation = self._stage(lambda *_: NamespaceCount(quotas), places_pods=False)
        self.placement = self._stage(
            partial(_placement_count, self.rules_of, works), places_pods=True
        )

    def _stage(
        self, count_of: Callable[[str, bool], QuotaCount | None], places_pods: bool
    ) -> Stage:
        return Stage(count_of, self.room, self.shapes, self._preemption, places_pods)

    def run(self, bystanders: Sequence[Taker]) -> None:
        """`bystanders` are pods outside the plan that may take room at any time."""
        self.placement.reckon_with(bystanders)
        self._admit()
        self._create()
        in_order_of_age = self._priorities_in_order_of_age()
        for number, work in enumerate(self._works):
            if work.may_go_on and not work.is_hypothetical:
                work.placements = list(self._contenders(work, number, in_order_of_age))
        every = [contender for work in self._works for contender in work.placements]
        settle(every, self.placement, self._check_time)
        self._doubt_what_evictions_could_start()
        self._try_hypothetical(every)

    def _admit(self) -> None:
        by_key: dict[tuple[str, Key], Work] = {}
        for work in self._works:
            submission, scheduler = work.submission, work.submission.queue.scheduler
            if work.awaits_admission and (rules := self.rules_of(scheduler)):
                pods = max(1, gangs.size_of(submission.demand.step))
                sure = 0 if work.unevaluated else pods
                turn = rules.turn(submission)
                work.admission = Contender(submission, turn, pods, True, sure, scheduler)
                by_key[scheduler, submission.key] = work
        in_line = []
        for (scheduler, _), work in by_key.items():
            rules = self.rules_of(scheduler)
            if work.admission and rules and (key := rules.behind(work.submission)):
                ahead = by_key.get((scheduler, key))
                # Work that cannot be admitted is no contender, and blocks the line all the same.
                stuck = Contender(work.submission, work.admission.turn, 1, True, 0)
                work.admission.behind = ahead.admission if ahead else stuck
            in_line += [work.admission] if work.admission else []
        settle(in_line, self.admission, self._check_time)
        for work in by_key.values():
            work.after_admission()

    def _create(self) -> None:
        limited = {quota.key[0] for quota in self._quotas}
        for number, work in enumerate(self._works if limited else ()):
            namespace = work.submission.workload.namespace
            if namespace not in limited or not work.may_go_on or work.refusal:
                continue
            if uncreated := tuple(p for p in work.demand.wanted if self.is_uncreated(p.template)):
                submission = replace(work.submission, demand=Demand(uncreated, uncreated))
                turn = Turn((namespace,), (max(NEW, work.arrival),), (str(number),))
                pods = gangs.size_of(uncreated)
                sure = pods if work.is_sure else 0
                work.creation = Contender(submission, turn, pods, False, sure, Scheduler.NONE)
        creating = [work.creation for work in self._works if work.creation]
        settle(creating, self.creation, self._check_time)

    def is_uncreated(self, pod: Pod) -> bool:
        is_submitted = self._draft.owners.get(pod.key) in self._draft.submitted
        return is_submitted or pod.key not in self._changed.unplaced

    def _priorities_in_order_of_age(self) -> set[int]:
        times: defaultdict[int, defaultdict[object, set[float]]]
        times = defaultdict(lambda: defaultdict(set))
        for pod in self._changed.unplaced.values():
            if pod.key not in self._draft.new_pods:
                times[pod.priority][pod.owner or pod.key].add(pod.created or 0)
        oldest = self._draft.cluster.now - _RETRIED_AFTER_SECONDS
        return {
            priority
            for priority, by_owner in times.items()
            if all(len(own) == 1 and min(own) > oldest for own in by_owner.values())
        }

    def _turn_of_pods(self, work: Work, pod: Pod, branch: str, by_age: set[int]) -> Turn:
        is_new = self.is_uncreated(pod) or pod.key in self._draft.new_pods
        age = pod.created or 0 if pod.priority in by_age and not is_new else 0
        arrival = max(NEW, work.arrival) if is_new else 0
        rank = (-pod.priority, not pod.nominated_node, arrival, age)
        return Turn(("", pod.placement.scheduler_name), rank, (branch,))

    def _contenders(self, work: Work, number: int, by_age: set[int]) -> Iterator[Contender]:
        submission, demand = work.submission, work.demand
        scheduler = submission.queue.scheduler
        rules = self.rules_of(scheduler) if work.is_placed_by_its_queue else None
        is_gang = work.is_admitted_with_room or (
            rules is not None and gangs.size_of(demand.step) > 1
        )
        gang = None
        if is_gang:
            limits = [self._limits(work, pods) for pods in demand.step]
            pods = gangs.size_of(demand.step)
            if sum(most for _, most in limits) < pods:
                return
            first = self.shapes.with_priority(demand.step[0].template)
            turn = (
                rules.turn(submission)
                if rules
                else self._turn_of_pods(work, first, str(number), by_age)
            )
            sure = pods if sum(least for least, _ in limits) == pods else 0
            gang = Contender(replace(submission, demand=demand), turn, pods, True, sure)
            yield self._completed(gang, work, rules)
        others = _beyond_the_step(demand) if is_gang else demand.wanted
        for place, pod_set in enumerate(self.shapes.merged(others) if others else ()):
            (sure, most), pod = self._limits(work, pod_set), pod_set.template
            if not most:
                continue
            turn = self._turn_of_pods(work, pod, f"{number}/{place}", by_age)
            if rules:
                turn = rules.turn(submission)
                # Once a job has its minimum, others of its priority that lack theirs go first.
                is_surplus = is_gang or submission.placed_pods > 0
                turn = replace(turn, place=(turn.place[0], is_surplus, *turn.place[1:], place))
                # Jobs of one priority get their further pods in an order that cannot be told.
                has_peers = self._peers[submission.queue, submission.priority] > 1
                if (is_surplus or most > 1) and has_peers:
                    turn = replace(turn, branch=(*turn.branch, f"{number}/{place}"))
            step = (PodSet(most, pod),)
            own = replace(submission, demand=Demand(step, step, step))
            yield self._completed(Contender(own, turn, most, False, sure, behind=gang), work, rules)

    @cached_property
    def _peers(self) -> Counter[tuple[QueueId, float | None]]:
        going_on = (work.submission for work in self._works if work.may_go_on)
        return Counter((submission.queue, submission.priority) for submission in going_on)

    def _completed(self, contender: Contender, work: Work, rules: QueueRules | None) -> Contender:
        contender.may_preempt = True
        if rules:
            contender.counted_by = work.submission.queue.scheduler
            if contender.whole:
                turn = contender.turn
                contender.turn = replace(turn, place=(turn.place[0], False, *turn.place[1:]))
            # Its scheduler has evicted nothing for it so far, so only a change could make it.
            wait = work.wait
            nearby = wait and wait.diagnosis.matching_nodes & self._changed.changed_nodes
            contender.may_preempt = wait is None or bool(nearby) or work.has_more_quota
        return contender

    def _limits(self, work: Work, pod_set: PodSet) -> tuple[int, int]:
        """How many of those pods exist for certain when their turn comes, and how many may."""
        least = most = pod_set.count
        if (work.refusal or work.creation) and self.is_uncreated(pod_set.template):
            creation = work.creation
            most = min(most, creation.at_most.pods if creation else 0)
            # Which of several kinds of pod are refused is not known.
            missing = creation.pods - creation.starting if creation else least
            least = max(0, least - missing)
        return least if work.is_sure else 0, most

    def _doubt_what_evictions_could_start(self) -> None:
        """Victims can hold more than is needed of them, and other work can take the rest."""
        every = [contender for work in self._works for contender in work.contenders]
        evicting = [contender for contender in every if contender.victims]
        if not evicting:
            return
        model = self._changed.facts.model
        victims = victims_among(model, {pod for one in evicting for pod in one.victims})
        self.eviction_nodes = victims.nodes
        lines = {one.turn.line for one in evicting if one.counted_by}
        for work in self._works:
            for one in work.contenders:
                if one.at_most.pods == one.pods:
                    continue
                causes = one.standing.causes
                if causes or one.behind:
                    may_start = one.turn.line in lines and all(
                        cause.reason is Reason.WAITING_FOR_QUOTA for cause in causes
                    )
                else:
                    may_start = any(next(victims.gains(own, NO_NODES), None) for own in one.wanted)
                work.may_follow_evictions |= may_start

    def _try_hypothetical(self, every: Sequence[Contender]) -> None:
        """Evicted pods that nothing recreates take no room from work that really waits."""
        for contender in every:
            if contender.surely and contender.starting:
                self.placement.hold(contender, contender.surely, 1, at_best=True)
        last = []
        for number, work in enumerate(self._works):
            if work.is_hypothetical:
                work.placements = list(self._contenders(work, number, set()))
                last += work.placements
        for contender in last:
            contender.may_preempt = False
        settle(last, self.placement, self._check_time)
        for contender in last:
            if contender.at_most.pods:
                self.placement.hold(contender, contender.at_most, -1, at_best=False)
            contender.doubt = contender.doubt or Doubt.ORDER


def _beyond_the_step(demand: Demand) -> list[PodSet]:
    in_step = Counter[tuple[Key, str]]()
    for pod_set in demand.step:
        in_step[pod_set.template.key, pod_set.template.needs.sizes] += pod_set.count
    others = []
    for pod_set in demand.wanted:
        key = (pod_set.template.key, pod_set.template.needs.sizes)
        taken = min(in_step[key], pod_set.count)
        in_step[key] -= taken
        others.append(PodSet(pod_set.count - taken, pod_set.template))
    return [pod_set for pod_set in others if pod_set.count]
