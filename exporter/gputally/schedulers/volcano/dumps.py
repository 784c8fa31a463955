"""Which of Volcano's kinds a dump must hold, judging by the objects that it does hold."""

from typing import Any

from gputally.kube.kinds import Kind
from gputally.schedulers.interface import DumpContents, DumpNeeds
from gputally.schedulers.volcano.objects import GROUP_ANNOTATION, JOBS, POD_GROUPS, QUEUES


def dump_needs(dump: DumpContents) -> DumpNeeds:
    groups = dump.view.items(POD_GROUPS)
    live_jobs = [job for job in dump.view.items(JOBS) if job.ended_as is None]
    grouped_pods = GROUP_ANNOTATION in dump.pod_keys
    kinds: set[Kind[Any]] = set()
    if grouped_pods or any(not job.unstarted for job in live_jobs):
        kinds.add(POD_GROUPS)
    if grouped_pods or groups or live_jobs:
        kinds.add(QUEUES)
    if any(group.job for group in groups):
        kinds.add(JOBS)
    return DumpNeeds(
        kinds=frozenset(kinds),
        has_work=bool(groups),
        has_pods=any(group.phase == "Running" for group in groups),
    )
