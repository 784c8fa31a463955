"""Kueue, which admits workloads against quota and leaves their placing to another scheduler."""

from gputally.schedulers.interface import SchedulerAdapter
from gputally.schedulers.kueue.dumps import dump_needs
from gputally.schedulers.kueue.objects import (
    ADMISSION_CHECKS,
    CLUSTER_QUEUES,
    COHORTS,
    FLAVORS,
    GROUP,
    LOCAL_QUEUES,
    TOPOLOGIES,
)
from gputally.schedulers.kueue.planning import PLANNING
from gputally.schedulers.kueue.pod_links import QUEUE_NAME
from gputally.schedulers.kueue.schedule import read
from gputally.schedulers.kueue.workloads import WORKLOADS

ADAPTER = SchedulerAdapter(
    title="Kueue",
    kinds=(CLUSTER_QUEUES, COHORTS, FLAVORS, LOCAL_QUEUES, WORKLOADS),
    read=read,
    planning=PLANNING,
    supplementary_kinds=(ADMISSION_CHECKS, TOPOLOGIES),
    dump_needs=dump_needs,
    newer_kinds=(COHORTS,),
    pod_annotation_prefixes=(f"{GROUP}/",),
    record_kinds=(WORKLOADS,),
    job_queue_label=QUEUE_NAME,
    admits_to_other_schedulers=True,
    records_evictions=True,
)
