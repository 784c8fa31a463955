"""Which of Kueue's kinds a dump must hold, judging by the objects that it does hold."""

from typing import Any

from gputally.kube.kinds import Kind
from gputally.schedulers.interface import DumpContents, DumpNeeds
from gputally.schedulers.kueue.objects import CLUSTER_QUEUES, FLAVORS, LOCAL_QUEUES
from gputally.schedulers.kueue.pod_links import POD_GROUP, POD_SET, QUEUE_NAME, WORKLOAD
from gputally.schedulers.kueue.workloads import WORKLOADS
from gputally.schedulers.workloads import JOBS


def dump_needs(dump: DumpContents) -> DumpNeeds:
    view = dump.view
    workloads = view.items(WORKLOADS)
    queued_pods = not dump.pod_keys.isdisjoint((WORKLOAD, POD_GROUP, POD_SET))
    queued_jobs = any(QUEUE_NAME in job.labels and not job.finished for job in view.items(JOBS))
    kinds: set[Kind[Any]] = set()
    if queued_pods or queued_jobs or workloads:
        kinds |= {WORKLOADS, LOCAL_QUEUES, CLUSTER_QUEUES, FLAVORS}
    if view.items(LOCAL_QUEUES):
        kinds.add(CLUSTER_QUEUES)
    if any(queue.groups for queue in view.items(CLUSTER_QUEUES)):
        kinds.add(FLAVORS)
    return DumpNeeds(
        kinds=frozenset(kinds),
        has_work=bool(workloads),
        has_pods=any(workload.admitted and not workload.finished for workload in workloads),
    )
