"""The waiting work of a changed cluster, and what becomes of each record of it in a plan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from gputally.analysis.placement.added_labels import added_label_doubts
from gputally.analysis.waiting.scheduler_words import unjudged_refusals
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import (
    Demand,
    Phase,
    QueueId,
    Schedule,
    Scheduler,
    Submission,
    WorkloadId,
)
from gputally.model.objects import Key
from gputally.model.placement import DEFAULT_SCHEDULER
from gputally.model.plan import Doubt
from gputally.model.reasons import RANK, Cause, Reason
from gputally.planning.changed_cluster import ChangedCluster
from gputally.planning.contest import Contender
from gputally.planning.draft import PLANNING, Draft, places_its_pods
from gputally.schedulers import gangs
from gputally.schedulers.lifecycle.later_limits import MODELLED_SCHEDULERS, unknown_to_us
from gputally.schedulers.planning import QUOTA_REASONS
from gputally.schedulers.registry import ADAPTERS
from gputally.schedulers.slice_quotas import slice_limits
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS

# Pods that the changes lead to arrive after those that wait now, and submitted ones after them.
NEW = 1
_DECIDED_BY_A_PLAN = (
    *QUOTA_REASONS,
    Reason.BEHIND_HEAD_OF_LINE,
    Reason.PREEMPTED,
)
_PICKED_UP_WITHIN_SECONDS = 60
_JUST_CREATED = "whether its scheduler is about to pick it up, since it is new"
_SLICE_QUOTA = "what its namespace's ResourceQuota leaves of slices of cards"
_SECOND_QUEUE = "the queue and gang that it would have under the scheduler {}"


@dataclass(eq=False)
class Work:
    submission: Submission
    demand: Demand
    wait: Wait | None = None  # what `why` knows of it, unless the changes touch its workload
    arrival: int = 0
    held_by: Cause | None = None  # It stays whatever room and quota there are.
    refusal: Cause | None = None  # The same, for those of its pods that do not exist.
    unevaluated: list[str] = field(default_factory=list)
    doubt: Doubt | None = None
    has_more_quota: bool = False
    is_hypothetical: bool = False  # It was evicted, and nothing recreates it.
    may_follow_evictions: bool = False
    admission: Contender | None = None
    creation: Contender | None = None
    placements: list[Contender] = field(default_factory=list)

    @property
    def contenders(self) -> list[Contender]:
        return [*filter(None, (self.admission, self.creation)), *self.placements]

    @property
    def is_placed_by_its_queue(self) -> bool:
        return places_its_pods(self.submission.queue.scheduler)

    @property
    def awaits_admission(self) -> bool:
        submission, planning = self.submission, PLANNING.get(self.submission.queue.scheduler)
        is_pending = submission.phase is Phase.PENDING and not submission.uncreated_pods
        return is_pending and not self.held_by and bool(planning and planning.admits)

    @property
    def is_admitted_with_room(self) -> bool:
        return bool(self.admission and self.admission.standing.needs_room)

    @property
    def may_go_on(self) -> bool:
        return not self.held_by and (self.admission is None or self.admission.at_most.pods > 0)

    @property
    def is_sure(self) -> bool:
        is_admitted = self.admission is None or self.admission.starting > 0
        return is_admitted and not (self.unevaluated or self.doubt)

    def after_admission(self) -> None:
        if self.admission is None or not self.admission.at_most.pods:
            return
        standing = self.admission.standing
        self.demand = standing.demand or self.demand
        if standing.checks:
            self.doubt = Doubt.ADMISSION_CHECK
            self.unevaluated += (f"the admission check {name}" for name in standing.checks)
        if not self.is_placed_by_its_queue:
            names = {pods.template.placement.scheduler_name for pods in self.demand.wanted}
            placers = names - MODELLED_SCHEDULERS
            self.unevaluated += (_SECOND_QUEUE.format(name) for name in sorted(placers))
            for pods in self.demand.wanted:
                self.unevaluated += unknown_to_us(pods.template)


def waiting_work(
    draft: Draft, changed: ChangedCluster, waits: Sequence[Wait], held: Mapping[WorkloadId, Cause]
) -> list[Work]:
    works = [Work(wait.submission, wait.submission.demand, wait) for wait in waits]
    for schedule in changed.touched:
        for own in schedule.submissions:
            is_there = own.workload not in draft.removed or own.workload in draft.submitted
            if own.waiting and own.workload in draft.touched and is_there:
                arrival = NEW + 1 + draft.submitted.get(own.workload, -1)
                works.append(Work(own, own.demand, arrival=arrival))
    works = _once_for_each_pod(works, (*draft.cluster.schedules, *changed.touched))
    reader = _WorkReader(draft, changed)
    for work in works:
        reader.complete(work, held.get(work.submission.workload))
    return [*works, *_not_recreated(draft)]


def _once_for_each_pod(works: list[Work], schedules: Sequence[Schedule]) -> list[Work]:
    """Pods that one scheduler has admitted to another are left to the one that places them."""
    placed: set[Key] = set()
    for schedule in schedules:
        scheduler = next((own.queue.scheduler for own in schedule.submissions), "")
        if places_its_pods(scheduler):
            placed.update(pod for pod, member in schedule.members.items() if member.submission)

    def is_left_to_another(work: Work) -> bool:
        wanted = work.demand.wanted
        is_admitted = not work.submission.pending and not work.is_placed_by_its_queue
        return is_admitted and all(pods.template.key in placed for pods in wanted)

    return [work for work in works if not is_left_to_another(work)] if placed else works


class _WorkReader:
    def __init__(self, draft: Draft, changed: ChangedCluster) -> None:
        self._draft, self._changed = draft, changed
        self._relieved_namespaces = {namespace for namespace, _ in draft.ended}
        self._preempting = draft.preempting_queues(changed.inputs.view)
        self._relieved = {queue.scheduler for queue in draft.relieved}
        quotas = changed.inputs.view.items(RESOURCE_QUOTAS)
        self._with_slice_quota = {quota.key[0] for quota in quotas if slice_limits(quota)}

    def complete(self, work: Work, held: Cause | None) -> None:
        submission, draft = work.submission, self._draft
        scheduler, namespace = submission.queue.scheduler, submission.workload.namespace
        planning = PLANNING.get(scheduler)
        work.unevaluated += draft.doubts.get(submission.workload, ())
        work.unevaluated += submission.unevaluated
        work.has_more_quota = scheduler in self._relieved or bool(draft.copies or draft.submitted)
        causes = (
            sorted(submission.causes, key=lambda cause: RANK[cause.reason]) if not held else [held]
        )
        is_relieved = namespace in self._relieved_namespaces
        if (
            submission.uncreated_pods
            and causes
            and causes[0].reason in (Reason.REFUSED, *QUOTA_REASONS)
        ):
            first = causes.pop(0)
            work.refusal = first if first.reason is Reason.REFUSED or not is_relieved else None
        lasting = [cause for cause in causes if cause.reason not in _DECIDED_BY_A_PLAN]
        is_short = any(cause.reason in QUOTA_REASONS for cause in causes)
        if submission.phase is Phase.RESERVED:
            work.doubt = Doubt.ADMISSION_CHECK
            work.demand = replace(work.demand, step=work.demand.step or work.demand.wanted)
        elif lasting:
            work.held_by = lasting[0]
            age = draft.cluster.now - (submission.since or 0)
            if lasting[0].reason is Reason.NOT_PICKED_UP and age < _PICKED_UP_WITHIN_SECONDS:
                work.unevaluated += [] if "pods_missing" in lasting[0].numbers else [_JUST_CREATED]
        elif is_short and work.wait and work.wait.certain and not submission.uncreated_pods:
            # A plan only uses quota up, unless one of its changes gives some back.
            is_partly_placed = work.is_placed_by_its_queue and len(work.demand.wanted) > 1
            may_pass = (work.has_more_quota and planning) or is_relieved or is_partly_placed
            may_preempt = submission.queue in self._preempting
            if not may_pass and not may_preempt:
                work.held_by = next(cause for cause in causes if cause.reason in QUOTA_REASONS)
        if work.held_by:
            return
        if planning:
            work.unevaluated = [
                d for d in work.unevaluated if not d.startswith(planning.judged_anew)
            ]
        elif scheduler != Scheduler.NONE:
            work.unevaluated.append(f"the order and quotas of {ADAPTERS[scheduler].title}")
        pods = [pod_set.template for pod_set in work.demand.wanted]
        if rules := self._changed.facts.model.bound.rules_on_added_labels:
            work.unevaluated += added_label_doubts(submission.workload.kind, pods, rules)
        if namespace in self._with_slice_quota and any(
            map(self._changed.inputs.sizer.quota_use, pods)
        ):
            work.unevaluated.append(_SLICE_QUOTA)
        if submission.message and any(
            p.placement.scheduler_name == DEFAULT_SCHEDULER for p in pods
        ):
            work.unevaluated += unjudged_refusals(submission.message)


def _not_recreated(draft: Draft) -> Iterator[Work]:
    for workload, evicted in draft.evicted.items():
        if pods := gangs.as_pod_sets(pod for pod in evicted if pod.key not in draft.new_pods):
            demand, queue = Demand(pods, pods, pods), QueueId(Scheduler.NONE, workload.namespace)
            submission = Submission(evicted[0].key, queue, workload, Phase.ADMITTED, demand=demand)
            yield Work(submission, demand, arrival=NEW, is_hypothetical=True)
