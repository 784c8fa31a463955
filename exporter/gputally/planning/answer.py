"""Sorts the workloads into a plan's four lists."""

from collections.abc import Sequence

from msgspec.structs import replace

from gputally.analysis.join import Joined
from gputally.analysis.ledger.totals import rounded_or_none
from gputally.analysis.waiting.waits import gpus_of
from gputally.model.cluster import PodSet, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.plan import Displacement, Doubt, Plan, PlannedWork
from gputally.model.reasons import Reason
from gputally.model.text import plural
from gputally.planning.changed_cluster import ChangedCluster
from gputally.planning.draft import Draft
from gputally.planning.landing import Lander, Landing, pool_ledgers
from gputally.planning.scope import Bystander
from gputally.planning.simulation import Simulation
from gputally.planning.smaller import most_that_starts
from gputally.planning.wording import Wording, unevaluated_of
from gputally.planning.work import Work
from gputally.schedulers import gangs

_NOT_LED = "its turn, since much work waits and no change bears on its queue or its nodes"
_MAY_END_BY_ITSELF = (Reason.UNKNOWN, Reason.ADMISSION_CHECK)


class Answer:
    def __init__(
        self, draft: Draft, changed: ChangedCluster, works: Sequence[Work], simulation: Simulation
    ) -> None:
        self._draft, self._changed, self._works = draft, changed, works
        self._simulation, self._wording = simulation, Wording(changed, works)
        self._sizer = changed.inputs.sizer
        lander = Lander(simulation.room)
        starting = [(w, one) for w in works for one in w.placements if one.starting]
        starting.sort(key=lambda pair: (pair[0].is_hypothetical, pair[1].turn))
        self._landings = group_by(((w, lander.land(one)) for w, one in starting), lambda p: p[0])

    def _landings_of(self, works: Sequence[Work]) -> list[Landing]:
        return [landing for work in works for _, landing in self._landings.get(work, ())]

    def plan(self, joined: Joined, bystanders: Sequence[Bystander]) -> Plan:
        lists: dict[str, list[PlannedWork]] = {"starts": [], "still_waiting": [], "uncertain": []}
        displaced, draft = [], self._draft
        waited = (
            {wait.submission.workload for wait in joined.waiting.waits} if draft.evicted else ()
        )
        by_workload = group_by(self._works, lambda work: work.submission.workload)
        for workload, works in by_workload.items():
            where, row = self._row(workload, works)
            if workload in draft.evicted:
                displaced.append(self._displaced(workload, works, where, row))
            is_real = not all(work.is_hypothetical for work in works)
            is_listed = workload in waited or workload not in draft.evicted or where == "uncertain"
            if is_real and is_listed:
                lists[where].append(row)
        for bystander in bystanders:
            where, row = self._as_before(bystander)
            lists[where].append(row)
        real = [work for work in self._works if not work.is_hypothetical]
        places = (place for landing in self._landings_of(real) for place in landing.places)
        return Plan(
            **{name: in_order(rows) for name, rows in lists.items()},  # type: ignore[arg-type]
            displaced=in_order(displaced),
            ledger=pool_ledgers(joined, self._changed, places),
            notes=tuple(dict.fromkeys(draft.notes)),
        )

    def _row(self, workload: WorkloadId, works: Sequence[Work]) -> tuple[str, PlannedWork]:
        submission, nodes = works[0].submission, self._changed.facts.model.nodes
        wanted = [pods for work in works for pods in work.demand.wanted]
        pods, landings = gangs.size_of(wanted), self._landings_of(works)
        placements = [one for work in works for one in work.placements]
        sure, most = sum(c.starting for c in placements), sum(c.at_most.pods for c in placements)
        doubts = [text for work in works for text in unevaluated_of(work)]
        is_open = bool(doubts) or any(w.doubt or w.may_follow_evictions for w in works)
        is_gang_up = any(one.whole and one.starting for one in placements)
        reason = message = ""
        is_new = workload in self._draft.submitted
        if sure and (sure == pods or (is_gang_up and not submission.placed_pods)):
            where, doubts = "starts", []
        elif is_open or sure < most:
            where, most = "uncertain", pods if is_open else most
            unsure = (w for w in works if unevaluated_of(w) or any(c.doubt for c in w.contenders))
            reason, message = self._wording.doubt(next(unsure, works[0]))
        else:
            where = "still_waiting"
            short = (
                w
                for w in works
                if sum(c.starting for c in w.placements) < gangs.size_of(w.demand.wanted)
            )
            cause = self._wording.cause(next(short, works[0]), works[0].wait is None)
            reason, message = cause.reason, cause.message
        if 0 < sure < pods:
            verb = "starts" if sure == 1 else "start"
            message = f"{sure} of its {pods} pods {verb}. {message}".strip()
        is_counted = len(works) == 1 and works[0].wait is not None
        row = PlannedWork(
            namespace=workload.namespace,
            name=workload.name,
            kind=workload.kind,
            scheduler=submission.queue.scheduler,
            queue=submission.queue.name,
            pods=pods,
            gpus=works[0].wait.gpus if is_counted and works[0].wait else self._gpus(wanted),
            pods_starting=sure,
            pods_starting_at_most=most,
            nodes=tuple(
                dict.fromkeys(nodes.node(n).name for one in landings for _, n in one.places)
            ),
            nodes_certain=bool(landings) and all(landing.is_certain for landing in landings),
            reason=reason,
            message=message,
            unevaluated=tuple(dict.fromkeys(doubts)),
            scheduler_message=submission.message if where == "uncertain" else "",
            submitted=is_new,
        )
        return where, self._with_the_most(row, works) if is_new and where != "starts" else row

    def _as_before(self, bystander: Bystander) -> tuple[str, PlannedWork]:
        wait, submission = bystander.wait, bystander.wait.submission
        doubts, pods = wait.unevaluated, gangs.size_of(submission.demand.wanted)
        if wait.diagnosis.blockers and not submission.causes:
            doubts += submission.unevaluated_if_no_node_fits
        is_near_evictions = wait.diagnosis.matching_nodes & self._simulation.eviction_nodes
        if bystander.takers or is_near_evictions or wait.reason in _MAY_END_BY_ITSELF:
            doubts += (_NOT_LED,)
        reason, message = (Doubt.NOT_JUDGED, "") if doubts else self._wording.as_before(wait)
        workload = submission.workload
        return "uncertain" if doubts else "still_waiting", PlannedWork(
            namespace=workload.namespace,
            name=workload.name,
            kind=workload.kind,
            scheduler=submission.queue.scheduler,
            queue=submission.queue.name,
            pods=pods,
            gpus=wait.gpus,
            pods_starting=0,
            pods_starting_at_most=pods if doubts else 0,
            reason=reason,
            message=message,
            unevaluated=doubts,
            scheduler_message=submission.message if doubts else "",
        )

    def _gpus(self, pod_sets: Sequence[PodSet]) -> float | None:
        return rounded_or_none(gpus_of(pod_sets, self._sizer))

    def _with_the_most(self, row: PlannedWork, works: Sequence[Work]) -> PlannedWork:
        places = (place for landing in self._landings_of(works) for place in landing.places)
        most: Sequence[PodSet] = [PodSet(1, taker.pod) for taker, _ in places]
        # Pods that start without the rest of a job of several kinds of pod are no smaller job.
        if not most or len(works[0].demand.wanted) > 1:
            most = most_that_starts(works[0], self._simulation, self._sizer)
        pods, gpus = gangs.size_of(most), self._gpus(most)
        size = f" with {plural(gpus, 'GPU')}{' in all' if pods > 1 else ''}" if gpus else ""
        said = f"The most that would start for certain is {plural(pods, 'pod')}{size}."
        message = f"{row.message} {said}" if most and pods != row.pods_starting else row.message
        return replace(row, most_pods=pods, most_gpus=gpus, message=message)

    def _displaced(
        self, workload: WorkloadId, works: Sequence[Work], where: str, row: PlannedWork
    ) -> PlannedWork:
        evicted = self._draft.evicted[workload]
        # It can have other pods that wait. One that asks for the same stands for an evicted one.
        sizes = {frozenset(pod.requests.items()) for pod in evicted}
        landed = (taker.pod for one in self._landings_of(works) for taker, _ in one.places)
        unlike = sum(frozenset(pod.requests.items()) not in sizes for pod in landed)
        sure, most = row.pods_starting - unlike, row.pods_starting_at_most - unlike
        fits = True if sure >= len(evicted) else None
        if fits is None and where != "uncertain" and most < len(evicted):
            fits = False
        reason, message = row.reason, row.message
        if fits:
            reason, message = Displacement.FITS_ELSEWHERE, ""
        if any(work.is_hypothetical for work in works):
            outlook = "It would fit if it were." if fits else message
            reason = Displacement.NOT_RECREATED
            cause = self._draft.not_recreated.get(workload, "It has no controller")
            message = f"{cause}, so it is not created again. {outlook}"
        return replace(
            row,
            pods=len(evicted),
            gpus=self._gpus([PodSet(1, pod) for pod in evicted]),
            pods_starting=min(sure, len(evicted)),
            pods_starting_at_most=min(most, len(evicted)),
            nodes=row.nodes if sure else (),
            fits_elsewhere=fits,
            reason=reason,
            message=message,
        )


def in_order(rows: list[PlannedWork]) -> tuple[PlannedWork, ...]:
    return tuple(
        sorted(rows, key=lambda row: (not row.submitted, row.namespace, row.name, row.kind))
    )


def id_of(work: PlannedWork) -> WorkloadId:
    return WorkloadId(work.namespace, work.kind, work.name)
