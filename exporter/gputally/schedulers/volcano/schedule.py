"""Volcano's queues and work, in the common model."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

from msgspec.structs import replace

from gputally.model.cluster import Membership, Schedule
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.schedulers import gangs
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.shared_queues import queues_or_names, without_judging
from gputally.schedulers.volcano.node_groups import NodeGroups
from gputally.schedulers.volcano.objects import (
    GROUP_ANNOTATION,
    JOBS,
    POD_GROUPS,
    QUEUE_ANNOTATION,
    QUEUE_LABEL,
    QUEUES,
    VolcanoJob,
    VolcanoQueue,
    queue_id,
)
from gputally.schedulers.volcano.queues import to_queue
from gputally.schedulers.volcano.quota import VolcanoQuotas
from gputally.schedulers.volcano.submissions import Gang, of_group, of_job_without_group
from gputally.schedulers.volcano.usage import QueueUsage


def read(inputs: SchedulerInputs) -> Schedule:
    view = inputs.view
    groups = {group.key: group for group in view.items(POD_GROUPS)}
    names = chain((g.queue for g in groups.values()), (job.queue for job in view.items(JOBS)))
    queues = {queue.name: queue for queue in queues_or_names(inputs, QUEUES, names)}
    gang_of, members, jobs_without_group = read_gangs(inputs, queues)
    submissions = {key: of_group(gang, queues, inputs) for key, gang in gang_of.items()}

    quotas = VolcanoQuotas(queues, QueueUsage(queues, gang_of.values(), submissions), inputs)
    node_groups = NodeGroups(queues, inputs.nodes, gang_of.values())
    positions = {} if inputs.partial else gangs.queue_positions(submissions.values())
    for key, position in positions.items():
        submission = quotas.judged(submissions[key], gang_of[key])
        submission = node_groups.judged(submission, groups[key].queue)
        submissions[key] = replace(submission, position=position)
    ungrouped = (of_job_without_group(job, queues) for job in jobs_without_group.values())
    schedule = Schedule(
        queues=tuple(
            to_queue(queue, node_groups.allowed(queue.name), quotas, inputs.sizer)
            for queue in queues.values()
        ),
        submissions=(*submissions.values(), *ungrouped),
        members=members,
    )
    if inputs.partial:
        queue_of = {key: group.queue for key, group in groups.items()}
        return without_judging(schedule, queue_of, inputs, QUEUES)
    return schedule


def read_gangs(
    inputs: SchedulerInputs, queues: Mapping[str, VolcanoQueue]
) -> tuple[dict[Key, Gang], dict[Key, Membership], dict[Key, VolcanoJob]]:
    """Also gives each pod's place in a queue, and the Jobs that have no PodGroup."""
    view = inputs.view
    groups = {group.key: group for group in view.items(POD_GROUPS)}
    members: dict[Key, Membership] = {}
    pods_of: defaultdict[Key, list[Pod]] = defaultdict(list)
    for pod in inputs.pods_with_label_or_annotations(QUEUE_LABEL) if queues or groups else ():
        if group := groups.get(_group_key(pod)):
            members[pod.key] = Membership(queue_id(group.queue, queues), submission=group.key)
            pods_of[group.key].append(pod)
        elif named := pod.labels.get(QUEUE_LABEL) or pod.annotations.get(QUEUE_ANNOTATION):
            members[pod.key] = Membership(queue_id(named, queues))

    succeeded = group_by(inputs.succeeded_pods if groups else (), _group_key)
    jobs_without_group = {job.key: job for job in view.items(JOBS)}
    gang_of: dict[Key, Gang] = {}
    for key, group in groups.items():
        job = jobs_without_group.pop(group.job, None) if group.job else None
        gang_of[key] = Gang(group, job, pods_of[key], succeeded[key])
    return gang_of, members, jobs_without_group


def _group_key(pod: Pod) -> Key:
    return pod.namespace, pod.annotations.get(GROUP_ANNOTATION, "")
