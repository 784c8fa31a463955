"""Volcano's queues and work, in the common model."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from gputally.model.cluster import (
    Demand,
    Membership,
    Phase,
    PodSet,
    Queue,
    QueueId,
    Quota,
    Schedule,
    Scheduler,
    Submission,
    WorkloadId,
)
from gputally.model.grouping import group_by
from gputally.model.objects import Container, Key, Pod
from gputally.model.placement import ANYWHERE, Placement, Requirement, Terms, both
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.volcano.objects import (
    GROUP_ANNOTATION,
    JOBS,
    NODE_GROUP,
    POD_GROUPS,
    QUEUE_ANNOTATION,
    QUEUE_LABEL,
    QUEUES,
    PodGroup,
    VolcanoJob,
    VolcanoQueue,
)
from gputally.schedulers.volcano.quota import Quotas
from gputally.schedulers.workloads import group_workload
from gputally.sharing.request_sizes import RequestSizer
from gputally.sharing.resources import is_gpu_resource, is_plugin_resource

# Older releases add these to minResources, for ResourceQuotas to read.
_NOT_RESOURCES = ("count/", "requests.", "limits.", "pods")
_PRIORITY = "its priority class, which can change its place in the queue"


def read(inputs: SchedulerInputs) -> Schedule:
    view = inputs.view
    queues = {each.name: each for each in view.items(QUEUES)}
    groups = {each.key: each for each in view.items(POD_GROUPS)}
    jobs = {each.key: each for each in view.items(JOBS)}

    def queue_id(name: str) -> QueueId:
        return QueueId(Scheduler.VOLCANO, name if name in queues else "")

    members: dict[Key, Membership] = {}
    marked = inputs.marked(QUEUE_LABEL) if queues or groups else ()
    for pod in marked:
        if group := groups.get((pod.namespace, pod.annotations.get(GROUP_ANNOTATION, ""))):
            members[pod.key] = Membership(queue_id(group.queue), "", group.key)
        elif named := pod.labels.get(QUEUE_LABEL) or pod.annotations.get(QUEUE_ANNOTATION):
            members[pod.key] = Membership(queue_id(named))
    own = [pod for pod in marked if pod.key in members]
    pods_of = group_by(own, lambda pod: members[pod.key].submission)
    submissions = []
    for key, group in groups.items():
        job = jobs.pop(group.job, None) if group.job else None
        nodes = _nodes(group.queue, queues)
        submissions.append(
            _submission(group, job, pods_of[key], nodes, queue_id(group.queue), inputs)
        )
    in_queue = group_by(own, lambda pod: members[pod.key].queue.name)
    quotas = Quotas(queues, inputs.nodes, in_queue, pods_of, submissions)
    positions = gangs.positions(submissions)
    submissions = [
        replace(each, causes=tuple(quotas.causes(each, groups[each.key].queue)), position=place)
        if (place := positions.get(each.key))
        else each
        for each in submissions
    ]
    submissions += [_without_group(job, queue_id(job.queue), queues) for job in jobs.values()]
    rows = tuple(_queue(each, queues, quotas, inputs.sizer) for each in queues.values())
    return Schedule(rows, tuple(submissions), members)


def _nodes(name: str, queues: Mapping[str, VolcanoQueue]) -> Terms:
    terms = ANYWHERE
    if queue := queues.get(name):
        for operator, groups in (("In", queue.node_groups), ("NotIn", queue.barred_node_groups)):
            if groups:
                terms = both(terms, ((Requirement(NODE_GROUP, operator, groups),),))
    return terms


def _submission(
    group: PodGroup,
    job: VolcanoJob | None,
    pods: Sequence[Pod],
    nodes: Terms,
    queue: QueueId,
    inputs: SchedulerInputs,
) -> Submission:
    phase = Phase.PENDING if group.phase == "Pending" else Phase.ADMITTED
    phase = Phase.FINISHED if group.phase == "Completed" else (job and job.ended_as) or phase
    running, missing = gangs.placed(pods), gangs.as_sets(gangs.unplaced(pods))
    declared = job.pod_sets if job else _from_min_resources(group, pods)
    # Before admission its pods may not exist yet, or only some of them.
    all_made = sum(each.count for each in missing) + len(running) >= group.min_member
    unmade = phase is Phase.PENDING and (job or not all_made)
    wanted = gangs.less(declared, running) if unmade else missing
    demand = gangs.demand_of(gangs.restricted(wanted, nodes), running, group.min_member)
    admitted = phase is Phase.ADMITTED
    # Once a gang has run, the scheduler counts only its pods against the queue.
    holds_quota = admitted and (group.phase == "Inqueue" or 0 < len(running) < group.min_member)
    return Submission(
        key=group.key,
        queue=queue,
        workload=group_workload(group.key, group.owner, pods, inputs.ancestry),
        phase=phase,
        since=gangs.waiting_since(pods, group.created) if running else group.created,
        demand=demand if admitted or phase is Phase.PENDING else Demand(),
        reserved=gangs.smallest(declared, group.min_member) if holds_quota else (),
        placed_pods=len(running),
        priority=next((pod.priority for pod in pods), None),
        message=gangs.scheduler_message(pods) or group.message,
        unevaluated=(*group.unevaluated, *[_PRIORITY] * (group.has_priority and not pods)),
    )


def _without_group(
    job: VolcanoJob, queue: QueueId, queues: Mapping[str, VolcanoQueue]
) -> Submission:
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
        queue=queue,
        workload=WorkloadId(job.key[0], "Job", job.key[1]),
        phase=job.ended_as or (Phase.PENDING if job.unstarted else Phase.ADMITTED),
        since=job.created,
        demand=demand if job.unstarted else Demand(),
        causes=tuple(causes),
    )


def _from_min_resources(group: PodGroup, pods: Sequence[Pod]) -> tuple[PodSet, ...]:
    """Only the sum is given, so the members are taken to be alike."""
    count = group.min_member
    summed = {r: n for r, n in group.min_resources.items() if not r.startswith(_NOT_RESOURCES)}
    gpus = [name for name in summed if is_plugin_resource(name)]
    # GPUs that do not divide go one more to some members, as no pod takes part of one.
    cuts = sorted({0, count, *(int(summed[name]) % count for name in gpus)})
    placement = next((pod.placement for pod in gangs.unplaced(pods)), Placement())
    guess = ("the size of each pod, as the PodGroup gives only their sum",) * (count > 1)
    placement = replace(placement, unevaluated=placement.unevaluated + guess)
    pod_sets = []
    for first, end in pairwise(cuts):
        requests = {name: amount / count for name, amount in summed.items()}
        requests |= {n: float(summed[n] // count + (first < summed[n] % count)) for n in gpus}
        containers = (Container("", requests=requests),)
        template = Pod(group.key[0], "", containers=containers, placement=placement)
        pod_sets.append(PodSet(end - first, template))
    return tuple(pod_sets)


def _queue(
    queue: VolcanoQueue, queues: Mapping[str, VolcanoQueue], quotas: Quotas, sizer: RequestSizer
) -> Queue:
    nodes = _nodes(queue.name, queues)
    capped = any(map(is_gpu_resource, queue.capability))
    limit = sizer.quota(queue.capability, nodes) if capped else None
    deserved = quotas.deserved(queue)
    as_declared = quotas.declared and all(
        amount == queue.deserved.get(name, 0) for name, amount in deserved.items()
    )
    return Queue(
        id=QueueId(Scheduler.VOLCANO, queue.name),
        state=queue.state,
        parent=queue.parent,
        quotas=(Quota("", sizer.quota(queue.guarantee, nodes), limit, nodes),),
        uid=queue.uid,
        labels=queue.labels,
        strategy=queue.strategy,
        priority=queue.priority,
        weight=queue.weight,
        deserved=sizer.quota(deserved, nodes) if deserved else None,
        deserved_is_estimate=not as_declared,
        node_groups=queue.node_groups,
    )
