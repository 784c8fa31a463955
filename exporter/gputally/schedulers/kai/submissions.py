"""A KAI PodGroup in the common model. It is pending until one of its pods is placed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.cluster import Demand, Phase, QueueId, Submission
from gputally.model.grouping import group_by
from gputally.model.objects import Pod
from gputally.model.reasons import Cause, Reason
from gputally.schedulers import gangs
from gputally.schedulers.gangs import Task
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kai.objects import SUB_GROUP_LABEL, KaiGroup
from gputally.schedulers.priority_classes import Priorities
from gputally.schedulers.workloads import group_workload

_DEFAULT_PRIORITY = 50
_LOWEST_NON_PREEMPTIBLE_PRIORITY = 100
_CHART_CLASSES = {"train": 50, "build-preemptible": 75, "build": 100, "inference": 125}
_DEFAULT_SUB_GROUP = "default"
_GIVEN_UP = Cause(
    Reason.NOT_PICKED_UP,
    "Its PodGroup has a schedulingBackoff, so KAI tries it only once in each node pool.",
    "Move it to another node pool, or set schedulingBackoff to -1.",
)


class KaiGang(Struct, frozen=True):
    group: KaiGroup
    pods: Sequence[Pod]
    priority: float | None
    priority_is_known: bool

    @property
    def preemptible(self) -> bool:
        if self.group.preemptible is None:
            return (self.priority or 0) < _LOWEST_NON_PREEMPTIBLE_PRIORITY
        return self.group.preemptible

    @property
    def _is_guessed(self) -> bool:
        return self.group.preemptible is None and not self.priority_is_known

    @property
    def surely_non_preemptible(self) -> bool:
        return not self.preemptible and not self._is_guessed

    @property
    def maybe_non_preemptible(self) -> bool:
        return not self.preemptible or self._is_guessed


def gang_of(group: KaiGroup, pods: Sequence[Pod], priorities: Priorities) -> KaiGang:
    """KAI never reads a pod's priority, but without the classes that is the best guess we have."""
    priority: float | None
    if priorities.known:
        priority = priorities.of_class(group.priority_class, _DEFAULT_PRIORITY)
    else:
        of_pods = next((pod.priority for pod in pods), None)
        priority = _CHART_CLASSES.get(group.priority_class, of_pods)
    return KaiGang(group, pods, priority, priorities.known)


def of_gang(gang: KaiGang, queue: QueueId, inputs: SchedulerInputs) -> Submission:
    group, pods = gang.group, gang.pods
    placed, unplaced = gangs.placed(pods), gangs.unplaced(pods)
    demand, causes = Demand(), list[Cause]()
    if unplaced:
        tasks = _tasks(group, pods)
        demand, causes = _demand(group, tasks, pods), list(_causes(group, tasks, pods))
    return Submission(
        key=group.key,
        queue=queue,
        workload=group_workload(group.key, group.owner, pods, inputs.ancestry),
        phase=Phase.ADMITTED if placed else Phase.PENDING if unplaced else Phase.FINISHED,
        since=gangs.waiting_since(pods, group.created),
        demand=demand,
        placed_pods=len(placed),
        causes=tuple(causes),
        priority=gang.priority,
        message=group.message or gangs.scheduler_message(pods),
        unevaluated=group.unevaluated,
        owner=group.owner,
    )


def _sub_group_of(pod: Pod) -> str:
    return pod.labels.get(SUB_GROUP_LABEL) or _DEFAULT_SUB_GROUP


def _tasks(group: KaiGroup, pods: Sequence[Pod]) -> list[Task]:
    """With sub-groups, the group's own minimum is not read. Finished pods count towards none."""
    minimums = group.sub_groups or {_DEFAULT_SUB_GROUP: group.min_member}
    present = Counter(map(_sub_group_of, gangs.live(pods)))
    unplaced = group_by(gangs.unplaced(pods), _sub_group_of)
    return [
        Task(name if group.sub_groups else "", gangs.as_pod_sets(unplaced[name]), n - present[name])
        for name, n in minimums.items()
    ]


def _demand(group: KaiGroup, tasks: Sequence[Task], pods: Sequence[Pod]) -> Demand:
    running, wanted = gangs.live(pods), gangs.as_pod_sets(gangs.unplaced(pods))
    is_gang = bool(group.sub_groups) or group.min_member > 1
    if is_gang and (demand := gangs.demand_of_tasks(tasks, running, 0)).wanted:
        return replace(demand, wanted=wanted)
    return gangs.demand_of(wanted, running, min_member=1)


def _causes(group: KaiGroup, tasks: Sequence[Task], pods: Sequence[Pod]) -> Iterator[Cause]:
    if group.given_up:
        yield _GIVEN_UP
    if not any(task.wanted for task in tasks):
        name = _sub_group_of(gangs.unplaced(pods)[0])
        message = (
            f"Its pods are in sub-group {name}, which its PodGroup lacks, so KAI ignores them."
        )
        yield Cause(Reason.NOT_PICKED_UP, message, f"Correct their label {SUB_GROUP_LABEL}.")
    elif too_few := gangs.too_few_pods(tasks, sum(task.missing for task in tasks), "sub-group"):
        yield too_few
