"""Volcano, which admits PodGroups to queues and places their pods."""

from gputally.schedulers.interface import SchedulerAdapter
from gputally.schedulers.volcano.dumps import dump_needs
from gputally.schedulers.volcano.objects import (
    GROUP_ANNOTATION,
    JOBS,
    NODE_GROUP,
    POD_GROUPS,
    QUEUE_ANNOTATION,
    QUEUES,
    TASK_KEY,
)
from gputally.schedulers.volcano.planning import PLANNING
from gputally.schedulers.volcano.schedule import read

ADAPTER = SchedulerAdapter(
    title="Volcano",
    kinds=(QUEUES, POD_GROUPS, JOBS),
    read=read,
    planning=PLANNING,
    dump_needs=dump_needs,
    pod_annotation_prefixes=(GROUP_ANNOTATION, QUEUE_ANNOTATION, TASK_KEY),
    owner_kinds=(JOBS,),
    record_kinds=(POD_GROUPS,),
    node_pool_label=NODE_GROUP,
)
