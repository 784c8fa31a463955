"""A PodGroup, or a Volcano Job that has none, in the common model."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from gputally.model.cluster import (
    Demand,
    Phase,
    PodSet,
    Submission,
    WorkloadId,
)
from gputally.model.objects import Container, Pod
from gputally.model.placement import Placement
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.volcano.objects import (
    PodGroup,
    VolcanoJob,
    VolcanoQueue,
)
from gputally.schedulers.volcano.queues import allowed_nodes, queue_id
from gputally.schedulers.workloads import group_workload
from gputally.sharing.resources import is_plugin_resource

# Older releases add these to minResources, for ResourceQuotas to read.
_NOT_RESOURCES = ("count/", "requests.", "limits.", "pods")
_POD_SIZES = "the size of each pod, as the PodGroup gives only their sum"
_PRIORITY = "its priority class, which can change its place in the queue"


def _phase(group: PodGroup, job: VolcanoJob | None) -> Phase:
    if group.phase == "Completed":
        return Phase.FINISHED
    if job and job.ended_as:
        return job.ended_as
    return Phase.PENDING if group.phase == "Pending" else Phase.ADMITTED


def of_group(
    group: PodGroup,
    job: VolcanoJob | None,
    pods: Sequence[Pod],
    queues: Mapping[str, VolcanoQueue],
    inputs: SchedulerInputs,
) -> Submission:
    phase = _phase(group, job)
    nodes = allowed_nodes(group.queue, queues)
    running, missing = gangs.placed(pods), gangs.as_pod_sets(gangs.unplaced(pods))
    declared = job.pod_sets if job else _from_min_resources(group, pods)
    # Before admission its pods may not exist yet, or only some of them.
    all_created = sum(pod_set.count for pod_set in missing) + len(running) >= group.min_member
    use_declared = phase is Phase.PENDING and (job or not all_created)
    wanted = gangs.without(declared, running) if use_declared else missing
    demand = gangs.demand_of(gangs.restrict_to_nodes(wanted, nodes), running, group.min_member)
    admitted = phase is Phase.ADMITTED
    # Once a gang has run, the scheduler counts only its pods against the queue.
    holds_quota = admitted and (group.phase == "Inqueue" or 0 < len(running) < group.min_member)
    unevaluated = group.unevaluated
    if group.has_priority and not pods:  # only a pod shows the value of a priority class
        unevaluated += (_PRIORITY,)
    return Submission(
        key=group.key,
        queue=queue_id(group.queue, queues),
        workload=group_workload(group.key, group.owner, pods, inputs.ancestry),
        phase=phase,
        since=gangs.waiting_since(pods, group.created) if running else group.created,
        demand=demand if admitted or phase is Phase.PENDING else Demand(),
        reserved=gangs.smallest(declared, group.min_member) if holds_quota else (),
        placed_pods=len(running),
        priority=next((pod.priority for pod in pods), None),
        message=gangs.scheduler_message(pods) or group.message,
        unevaluated=unevaluated,
    )


def of_job_without_group(job: VolcanoJob, queues: Mapping[str, VolcanoQueue]) -> Submission:
    """Volcano deletes the PodGroup of a Job that has ended, and has yet to make a new Job's."""
    pending = job.ended_as is None
    demand = gangs.demand_of(job.pod_sets, (), job.min_member) if pending else Demand()
    causes = (
        [quota_causes.queue_missing("queue", job.queue)]
        if pending and job.queue not in queues
        else []
    )
    return Submission(
        key=(job.key[0], f"Job/{job.key[1]}"),
        queue=queue_id(job.queue, queues),
        workload=WorkloadId(job.key[0], "Job", job.key[1]),
        phase=job.ended_as or (Phase.PENDING if job.unstarted else Phase.ADMITTED),
        since=job.created,
        demand=demand if job.unstarted else Demand(),
        causes=tuple(causes),
    )


def _from_min_resources(group: PodGroup, pods: Sequence[Pod]) -> tuple[PodSet, ...]:
    """Only the sum is given, so the members are taken to be alike."""
    count = group.min_member
    summed = {
        name: amount
        for name, amount in group.min_resources.items()
        if not name.startswith(_NOT_RESOURCES)
    }
    devices = [name for name in summed if is_plugin_resource(name)]
    # No pod takes part of a device, so the first members each take one of those left over. A new
    # pod set begins at each member where the leftovers of some resource run out.
    boundaries = sorted({0, count, *(int(summed[name]) % count for name in devices)})
    placement = next((pod.placement for pod in gangs.unplaced(pods)), Placement())
    if count > 1:
        placement = replace(placement, unevaluated=(*placement.unevaluated, _POD_SIZES))
    pod_sets = []
    for first, end in pairwise(boundaries):
        requests = {name: amount / count for name, amount in summed.items()}
        for name in devices:
            per_member, left_over = divmod(summed[name], count)
            requests[name] = float(per_member + 1 if first < left_over else per_member)
        containers = (Container("", requests=requests),)
        template = Pod(group.key[0], "", containers=containers, placement=placement)
        pod_sets.append(PodSet(end - first, template))
    return tuple(pod_sets)
