"""Volcano's queues and work, in the common model."""

from collections import defaultdict

from msgspec.structs import replace

from gputally.model.cluster import (
    Membership,
    Schedule,
    Submission,
)
from gputally.model.objects import Key, Pod
from gputally.schedulers import gangs
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.volcano.objects import (
    GROUP_ANNOTATION,
    JOBS,
    POD_GROUPS,
    QUEUE_ANNOTATION,
    QUEUE_LABEL,
    QUEUES,
)
from gputally.schedulers.volcano.queues import queue_id, to_queue
from gputally.schedulers.volcano.quota import VolcanoQuotas
from gputally.schedulers.volcano.submissions import of_group, of_job_without_group
from gputally.schedulers.volcano.usage import QueueUsage


def read(inputs: SchedulerInputs) -> Schedule:
    view = inputs.view
    queues = {queue.name: queue for queue in view.items(QUEUES)}
    groups = {group.key: group for group in view.items(POD_GROUPS)}
    members: dict[Key, Membership] = {}
    pods_of: defaultdict[Key, list[Pod]] = defaultdict(list)
    pods_in_queue: defaultdict[str, list[Pod]] = defaultdict(list)
    for pod in inputs.pods_with_label_or_annotations(QUEUE_LABEL) if queues or groups else ():
        if group := groups.get((pod.namespace, pod.annotations.get(GROUP_ANNOTATION, ""))):
            members[pod.key] = Membership(queue_id(group.queue, queues), submission=group.key)
            pods_of[group.key].append(pod)
        elif named := pod.labels.get(QUEUE_LABEL) or pod.annotations.get(QUEUE_ANNOTATION):
            members[pod.key] = Membership(queue_id(named, queues))
        else:
            continue
        pods_in_queue[members[pod.key].queue.name].append(pod)

    jobs_without_group = {job.key: job for job in view.items(JOBS)}
    submissions: dict[Key, Submission] = {}
    for key, group in groups.items():
        job = jobs_without_group.pop(group.job, None) if group.job else None
        submissions[key] = of_group(group, job, pods=pods_of[key], queues=queues, inputs=inputs)

    usage = QueueUsage(queues, pods_in_queue, pods_of, list(submissions.values()))
    quotas = VolcanoQuotas(queues, inputs.nodes, usage)
    for key, position in gangs.queue_positions(submissions.values()).items():
        causes = tuple(quotas.causes(submissions[key], groups[key].queue))
        submissions[key] = replace(submissions[key], causes=causes, position=position)
    ungrouped = (of_job_without_group(job, queues) for job in jobs_without_group.values())
    return Schedule(
        queues=tuple(to_queue(queue, queues, quotas, inputs.sizer) for queue in queues.values()),
        submissions=(*submissions.values(), *ungrouped),
        members=members,
    )
