"""What a workload's pods show that its scheduler's record of it does not."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gputally.model.cluster import Demand, Membership, Phase, Schedule, Submission, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.placement import DEFAULT_SCHEDULER
from gputally.model.pod_life import StuckPod, StuckState
from gputally.model.reasons import Cause, Reason
from gputally.model.text import duration
from gputally.schedulers import gangs
from gputally.schedulers.registry import ADAPTERS

_PICK_UP_SECONDS = 60
# kube-scheduler is known to run, and a large batch of pods can keep it busy for minutes.
_DEFAULT_PICK_UP_SECONDS = 600


def with_unseen_pods(
    schedules: Sequence[Schedule],
    pods: Sequence[Pod],
    workloads: Mapping[Key, WorkloadId],
    now: float,
) -> list[Schedule]:
    """Marks the work whose pods no scheduler has looked at. `pods` include all such pods."""
    # A scheduler that places its own groups leaves their pods untouched while they are queued.
    placers = [schedule for schedule in schedules if _places_its_own_pods(schedule)]
    unseen = [
        pod
        for pod in pods
        if pod.life.unseen
        and not (pod.terminating or pod.placement.gates)
        and not any(_has_record_of(schedule, pod) for schedule in placers)
    ]
    unrecorded = [pod for pod in unseen if not any(_has_record_of(s, pod) for s in schedules)]
    return [
        _with_unrecorded(_mark_unseen(schedule, unseen, now), unrecorded, workloads, now)
        for schedule in schedules
    ]


def _has_record_of(schedule: Schedule, pod: Pod) -> bool:
    return pod.key in schedule.members and schedule.members[pod.key].submission is not None


def _with_unrecorded(
    schedule: Schedule, pods: Sequence[Pod], workloads: Mapping[Key, WorkloadId], now: float
) -> Schedule:
    """Adds the pods that name one of its queues, and for which it has made no group."""
    in_queues = (pod for pod in pods if pod.key in schedule.members)
    added, members = [], dict[Key, Membership]()
    for workload, own in group_by(in_queues, lambda pod: workloads[pod.key]).items():
        submission = Submission(
            key=(workload.namespace, f"{workload.kind}/{workload.name}"),
            queue=schedule.members[own[0].key].queue,
            workload=workload,
            phase=Phase.PENDING,
            since=gangs.waiting_since(own, None),
            demand=Demand(gangs.as_pod_sets(own)),
        )
        if (submission := _not_picked_up(submission, own, now)).causes:
            added.append(submission)
            members |= {pod.key: Membership(submission.queue, "", submission.key) for pod in own}
    if not added:
        return schedule
    submissions = (*schedule.submissions, *added)
    return replace(schedule, submissions=submissions, members=schedule.members | members)


def _places_its_own_pods(schedule: Schedule) -> bool:
    adapter = ADAPTERS.get(next((s.queue.scheduler for s in schedule.submissions), ""))
    return adapter is not None and not adapter.admits_to_other_schedulers


def _mark_unseen(schedule: Schedule, unseen: Sequence[Pod], now: float) -> Schedule:
    members = (pod for pod in unseen if pod.key in schedule.members)
    pods_of = group_by(members, lambda pod: schedule.members[pod.key].submission)
    if not pods_of:
        return schedule
    submissions = (
        _not_picked_up(submission, pods_of[submission.key], now)
        if submission.key in pods_of and submission.phase is Phase.ADMITTED
        else submission
        for submission in schedule.submissions
    )
    return replace(schedule, submissions=tuple(submissions))


def _not_picked_up(submission: Submission, pods: Sequence[Pod], now: float) -> Submission:
    oldest = min(pods, key=lambda pod: pod.created or now)
    age, scheduler = now - (oldest.created or now), oldest.placement.scheduler_name
    is_default = scheduler == DEFAULT_SCHEDULER
    if age >= (_DEFAULT_PICK_UP_SECONDS if is_default else _PICK_UP_SECONDS):
        cause = Cause(
            Reason.NOT_PICKED_UP,
            f"Its pod {oldest.name} is for the scheduler {scheduler}, which has left no mark on it"
            f" in {duration(age)}.",
            "See whether kube-scheduler runs."
            if is_default
            else f"See whether {scheduler} runs, or submit it again with another schedulerName.",
        )
        return replace(submission, causes=(*submission.causes, cause))
    if is_default or oldest.created is None:
        return submission
    doubt = f"whether the scheduler {scheduler} runs, since it has yet to look at this new pod"
    return replace(submission, unevaluated=(*submission.unevaluated, doubt))


def with_doubts(
    schedules: Sequence[Schedule],
    stuck: Mapping[Key, StuckPod],
    workloads: Mapping[Key, WorkloadId],
    unread_schedulers: Sequence[str],
) -> list[Schedule]:
    """Room on a node is no promise of a start for this work, so its answer is not certain."""
    broken = {workloads[key] for key, pod in stuck.items() if pod.state is StuckState.CANNOT_START}

    def doubted(submission: Submission) -> Submission:
        doubts = []
        if submission.waiting and submission.workload in broken:
            doubts.append("whether more of its pods would run, since one cannot start")
        templates = (pod_set.template for pod_set in submission.demand.step)
        # Work that one scheduler has admitted can be in the queue of another.
        if unread_schedulers and _admits_to_others(submission):
            placers = {pod.placement.scheduler_name for pod in templates}
            if placers - {DEFAULT_SCHEDULER}:
                doubts += unread_schedulers
        if not doubts:
            return submission
        return replace(submission, unevaluated=(*submission.unevaluated, *doubts))

    if not broken and not unread_schedulers:
        return list(schedules)
    return [replace(s, submissions=tuple(map(doubted, s.submissions))) for s in schedules]


def _admits_to_others(submission: Submission) -> bool:
    adapter = ADAPTERS.get(submission.queue.scheduler)
    return adapter is not None and adapter.admits_to_other_schedulers
