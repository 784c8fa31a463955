"""A PodGroup, or a Volcano Job that has none, in the common model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec import Struct

from gputally.model.cluster import Demand, Phase, PodSet, Submission, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Container, Pod, Resources
from gputally.model.placement import Placement
from gputally.model.reasons import Cause, Reason
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.gangs import Task
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.volcano.objects import (
    TASK_KEY,
    PodGroup,
    VolcanoJob,
    VolcanoQueue,
    queue_id,
)
from gputally.schedulers.workloads import DECLARED_SUCCESS, declared_failure, group_workload
from gputally.sharing.resources import MODE_OF_SLICE_RESOURCE
from gputally.vendors.resource_names import may_be_card

_UNSEEN_PODS = "the size and rules of pods that do not exist yet, as its PodGroup gives only a sum"
_NO_GROUP = Cause(
    Reason.NOT_PICKED_UP,
    "Volcano's controller has not made a PodGroup for it.",
    "If this lasts, see whether volcano-controllers runs.",
)


class Gang(Struct, frozen=True):
    """A PodGroup, with its Volcano Job if it has one, and its pods."""

    group: PodGroup
    job: VolcanoJob | None
    pods: Sequence[Pod]  # unfinished ones
    succeeded: Sequence[Pod]

    @property
    def phase(self) -> Phase:
        if self.group.phase == "Completed":
            return Phase.FINISHED
        if self.job and self.job.ended_as:
            return self.job.ended_as
        return Phase.PENDING if self.group.phase == "Pending" else Phase.ADMITTED

    @property
    def min_resources(self) -> Resources:
        """What its queue must have left to admit it."""
        return self.group.min_resources or gangs.requests_of(self.declared_minimum())

    def declared_minimum(self) -> tuple[PodSet, ...]:
        return gangs.least_pods(_declared_tasks(self, ()), self.group.min_member)

    def promised(self) -> Resources:
        """The quota that it holds beyond what its placed pods ask for."""
        live, phase = gangs.live(self.pods), self.group.phase
        is_whole = phase == "Running" and len(live) >= self.group.min_member
        keeps_its_minimum = phase == "Inqueue" or (is_whole and self.group.min_resources)
        if self.phase is not Phase.ADMITTED or not keeps_its_minimum:
            return {}
        gated = [pod for pod in gangs.unplaced(self.pods) if pod.placement.gates]
        return dict(Counter(self.min_resources) - Counter(gangs.requests_of_pods(live + gated)))


def of_group(gang: Gang, queues: Mapping[str, VolcanoQueue], inputs: SchedulerInputs) -> Submission:
    group, pods, phase = gang.group, gang.pods, gang.phase
    running, unplaced = gangs.live(pods), gangs.unplaced(pods)
    members = [*running, *gang.succeeded]
    missing = group.min_member - len(members)
    # Before admission its pods may not exist yet, or only some of them.
    use_declared = phase is Phase.PENDING and (gang.job is not None or len(unplaced) < missing)
    tasks = _declared_tasks(gang, members) if use_declared else _created_tasks(gang, members)
    # One pod is no gang, so each of its pods starts by itself.
    demand = gangs.demand_of_tasks(tasks, running, missing if group.min_member > 1 else 0)
    too_few = gangs.too_few_pods(tasks, missing, "task") if demand.wanted else None
    is_guessed = use_declared and gang.job is None
    return Submission(
        key=group.key,
        queue=queue_id(group.queue, queues),
        workload=group_workload(group.key, group.owner, pods, inputs.ancestry),
        phase=phase,
        since=gangs.waiting_since(pods, group.created) if members else group.created,
        demand=demand if phase in (Phase.ADMITTED, Phase.PENDING) else Demand(),
        reserved=_reserved(gang),
        placed_pods=len(gangs.placed(pods)),
        causes=_outcome(gang.job) or ((too_few,) if too_few else ()),
        priority=_priority(gang, inputs),
        message=gangs.scheduler_message(pods) or group.message,
        unevaluated=(*group.unevaluated, _UNSEEN_PODS) if is_guessed else group.unevaluated,
        owner=group.owner,
    )


def of_job_without_group(job: VolcanoJob, queues: Mapping[str, VolcanoQueue]) -> Submission:
    """Volcano deletes the PodGroup of a Job that has ended, and has yet to make a new Job's."""
    demand = gangs.demand_of([task.pods for task in job.tasks], (), job.min_member)
    cause = _NO_GROUP if job.queue in queues else quota_causes.queue_missing("queue", job.queue)
    return Submission(
        key=(job.key[0], f"Job/{job.key[1]}"),
        queue=queue_id(job.queue, queues),
        workload=WorkloadId(job.key[0], "Job", job.key[1]),
        phase=job.ended_as or (Phase.PENDING if job.unstarted else Phase.ADMITTED),
        since=job.created,
        demand=demand if job.unstarted else Demand(),
        causes=(cause,) if job.unstarted else _outcome(job),
    )


def _outcome(job: VolcanoJob | None) -> tuple[Cause, ...]:
    if job and job.failed:
        return (declared_failure("its Volcano Job is in the phase Failed"),)
    return (DECLARED_SUCCESS,) if job and job.succeeded else ()


def _priority(gang: Gang, inputs: SchedulerInputs) -> float | None:
    if inputs.priorities.known:
        return inputs.priorities.of_class(gang.group.priority_class, otherwise=0)
    # A pod usually has the same class as its group.
    return next((pod.priority for pod in gang.pods), None)


def _reserved(gang: Gang) -> tuple[PodSet, ...]:
    if gang.phase is Phase.ADMITTED and gang.group.phase == "Inqueue":
        return gang.declared_minimum()
    # The pods that make up a running gang's minimum can ask for less than its minResources.
    unused = {name: n for name, n in gang.promised().items() if _counts_devices(name)}
    if not unused:
        return ()
    remainder = Pod(gang.group.key[0], "", containers=(Container("", requests=unused),))
    return (*gangs.as_pod_sets(gangs.live(gang.pods)), PodSet(1, remainder))


def _task_of(pod: Pod) -> str:
    return pod.annotations.get(TASK_KEY) or pod.labels.get(TASK_KEY, "")


def _created_tasks(gang: Gang, members: Sequence[Pod]) -> list[Task]:
    minimums, present = gang.group.min_task_members, Counter(map(_task_of, members))
    unplaced = group_by(gangs.unplaced(gang.pods), _task_of)
    return [
        Task(name, gangs.as_pod_sets(unplaced[name]), minimums.get(name, 0) - present[name])
        for name in sorted({*minimums, *unplaced})
    ]


def _declared_tasks(gang: Gang, members: Sequence[Pod]) -> list[Task]:
    if gang.job is None:
        return [Task("", gangs.without(_from_min_resources(gang), members))]
    minimums, declared = gang.group.min_task_members, gang.job.tasks
    of_task, names = group_by(members, _task_of), {task.name for task in declared}
    left = [gangs.without([task.pods], of_task[task.name])[0] for task in declared]
    unnamed = [pod for pod in members if _task_of(pod) not in names]
    return [
        Task(task.name, (pods,), minimums.get(task.name, 0) - (task.pods.count - pods.count))
        for task, pods in zip(declared, gangs.without(left, unnamed), strict=True)
    ]


def _counts_devices(resource: str) -> bool:
    return may_be_card(resource) and resource not in MODE_OF_SLICE_RESOURCE


def _from_min_resources(gang: Gang) -> tuple[PodSet, ...]:
    """Only the sum is given, so the members are taken to be alike."""
    count, summed = gang.group.min_member, gang.group.min_resources
    devices = [name for name in summed if _counts_devices(name)]
    # No pod takes part of a device, so the first members each take one of those left over. A new
    # pod set begins at each member where the leftovers of some resource run out.
    boundaries = sorted({0, count, *(int(summed[name]) % count for name in devices)})
    placement = next((pod.placement for pod in gangs.unplaced(gang.pods)), Placement())
    pod_sets = []
    for first, end in pairwise(boundaries):
        requests = {name: amount / count for name, amount in summed.items()}
        for name in devices:
            per_member, left_over = divmod(summed[name], count)
            requests[name] = float(per_member + 1 if first < left_over else per_member)
        containers = (Container("", requests=requests),)
        template = Pod(gang.group.key[0], "", containers=containers, placement=placement)
        pod_sets.append(PodSet(end - first, template))
    return tuple(pod_sets)
