"""Why some work still waits in a plan, or why the plan cannot tell."""

from collections.abc import Sequence

from gputally.analysis.placement.assumptions import AS_NOW
from gputally.analysis.placement.node_sets import NO_NODES
from gputally.analysis.waiting.blockers import Blocker
from gputally.analysis.waiting.diagnosis import Diagnoser
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import Demand, PodSet
from gputally.model.objects import Key
from gputally.model.plan import Doubt
from gputally.model.reasons import RANK, Cause, Reason
from gputally.model.text import join_names
from gputally.planning.changed_cluster import ChangedCluster
from gputally.planning.contest import Contender
from gputally.planning.work import Work

# Wording a reason that lies with the nodes means visiting them, so only so many are worded.
_MOST_WORDED = 40
_UNWORDED = "The nodes cannot take it: `gputally why` says more."
_DOUBTS = {
    Doubt.SCORING: "It depends on which nodes the scheduler chooses for {}.",
    Doubt.ORDER: "It competes with {}, and which of them goes first cannot be told.",
    Doubt.PREEMPTION: "Its scheduler may evict {} for it.",
    Doubt.AUTOSCALER: "No node has room for it, but an autoscaler may add one.",
    Doubt.ADMISSION_CHECK: "It gets its quota, and then an admission check decides.",
    Doubt.NOT_JUDGED: "Something that could decide it was not judged.",
}


class Wording:
    def __init__(self, changed: ChangedCluster, works: Sequence[Work]) -> None:
        self._changed, self._facts = changed, changed.facts
        self._diagnoser = Diagnoser(changed.facts)
        self._worded = 0
        self._owners = {
            taker.pod.key: work.submission.workload
            for work in works
            for contender in work.contenders
            for taker in contender.at_most.takers
        }

    def _names(self, pods: Sequence[Key], work: Work) -> str:
        owners = (self._owners.get(pod) or self._facts.workloads.get(pod) for pod in pods[:50])
        others = (own for own in owners if own and own != work.submission.workload)
        return join_names(dict.fromkeys(f"{own.namespace}/{own.name}" for own in others))

    def doubt(self, work: Work) -> tuple[Doubt, str]:
        unsure = [one for one in work.contenders if one.doubt and one.starting < one.pods]
        contender = next(iter(unsure), None)
        if work.may_follow_evictions and not contender:
            return Doubt.PREEMPTION, "It could take what is left if other work preempts."
        doubt = work.doubt or (contender.doubt if contender else None)
        if doubt is None or (unevaluated_of(work) and doubt in (Doubt.SCORING, Doubt.ORDER)):
            is_autoscaled = any("autoscaler" in text for text in unevaluated_of(work))
            doubt = Doubt.AUTOSCALER if is_autoscaled else Doubt.NOT_JUDGED
        pods = (contender.victims or contender.rivals) if contender else ()
        otherwise = "its own and other pods" if doubt is Doubt.SCORING else "other work"
        return doubt, _DOUBTS[doubt].format(self._names(pods, work) or otherwise)

    def cause(self, work: Work, is_wanted_in_full: bool) -> Cause:
        """Why not all of its pods start."""
        stopped = next((one for one in work.contenders if one.at_most.pods < one.pods), None)
        cause = work.held_by or work.refusal
        if cause is None and stopped and stopped.standing.causes and not stopped.wanted:
            cause = min(stopped.standing.causes, key=lambda cause: RANK[cause.reason])
        elif cause is None and stopped and stopped.behind and not stopped.wanted:
            message = "Its queue admits in strict order, and work in front of it still waits."
            cause = Cause(Reason.BEHIND_HEAD_OF_LINE, message)
        if cause is None:
            assert stopped is not None
            return self._on_nodes(work, stopped, is_wanted_in_full)
        if cause.reason is Reason.WAITING_FOR_QUOTA:
            own = work.submission.causes
            cause = next((one for one in own if one.reason is Reason.PREEMPTED), cause)
        # What would keep it off even empty nodes comes before a wait for quota.
        has_same_nodes = len(self._facts.model.nodes.ledgers) == self._changed.nodes_before
        blockers = work.wait.diagnosis.blockers if work.wait and has_same_nodes else ()
        first = min(blockers, key=lambda blocker: RANK[blocker.reason], default=None)
        if first and RANK[first.reason] < RANK[cause.reason]:
            return self._described(first, is_wanted_in_full)
        return cause

    def as_before(self, wait: Wait) -> tuple[Reason, str]:
        for cause in wait.submission.causes:
            if cause.reason is wait.reason:
                return wait.reason, cause.message
        return wait.reason, _UNWORDED

    def _described(self, blocker: Blocker, is_wanted_in_full: bool) -> Cause:
        self._worded += 1
        if self._worded > _MOST_WORDED and not is_wanted_in_full:
            return Cause(blocker.reason, _UNWORDED)
        return blocker.describe(NO_NODES)

    def _on_nodes(self, work: Work, contender: Contender, is_wanted_in_full: bool) -> Cause:
        wanted, wait, changed = contender.wanted, work.wait, self._changed.changed_nodes
        if contender.standing.causes and contender.at_most.pods == sum(t.count for t in wanted):
            return contender.standing.causes[0]
        is_as_before = not any(own.fit.has_rules or own.fit.selected & changed for own in wanted)
        if wait and is_as_before and wait.diagnosis.blockers and not contender.standing.demand:
            blockers = wait.diagnosis.blockers
        else:
            step = tuple(PodSet(own.count if contender.whole else 1, own.pod) for own in wanted)
            blockers = self._diagnoser.diagnose(Demand(step, step, step)).blockers
        if blockers:
            first = min(blockers, key=lambda blocker: RANK[blocker.reason])
            return self._described(first, is_wanted_in_full)
        parts = [(own.fit, own.count) for own in wanted]
        reason = Reason.WAITING_FOR_GPUS if self._facts.wants_gpus(parts) else Reason.HOST_RESOURCES
        has_room = all(fit.how_many(fit.eligible(AS_NOW), AS_NOW, n) >= n for fit, n in parts)
        names = self._names(contender.rivals, work)
        if has_room and (not contender.rivals or any(own.fit.has_rules for own in wanted)):
            message = "With the pods that start first, placement rules leave it too few nodes."
            return Cause(Reason.PLACEMENT_RULES, message)
        if not names:
            return Cause(reason, "The nodes have no room for more of its pods.")
        return Cause(reason, f"The room that it could use goes to {names} first.")


def unevaluated_of(work: Work) -> list[str]:
    doubts = [*work.unevaluated, *(text for one in work.contenders for text in one.unevaluated)]
    if any(
        one.wanted and one.at_most.pods < sum(t.count for t in one.wanted)
        for one in work.placements
    ):
        doubts += work.submission.unevaluated_if_no_node_fits
    return list(dict.fromkeys(doubts))
