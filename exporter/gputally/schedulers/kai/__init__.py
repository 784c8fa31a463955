"""KAI Scheduler, which places the pods of PodGroups within a tree of queues."""

from gputally.schedulers.interface import SchedulerAdapter
from gputally.schedulers.kai.dumps import dump_needs
from gputally.schedulers.kai.objects import GROUP_ANNOTATION, NODE_POOL, POD_GROUPS, QUEUES
from gputally.schedulers.kai.planning import PLANNING
from gputally.schedulers.kai.schedule import read

ADAPTER = SchedulerAdapter(
    title="KAI",
    kinds=(QUEUES, POD_GROUPS),
    read=read,
    planning=PLANNING,
    dump_needs=dump_needs,
    pod_annotation_prefixes=(GROUP_ANNOTATION,),
    record_kinds=(POD_GROUPS,),
    node_pool_label=NODE_POOL,
)
