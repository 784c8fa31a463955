"""Kinds that a dump lacks although its objects point to them."""

from collections.abc import Iterator
from typing import Any

from gputally.kube.dra import CLAIMS, SLICES
from gputally.kube.kinds import Kind
from gputally.kube.nodes import NODES
from gputally.kube.pods import PODS
from gputally.kube.views import ApiView
from gputally.model.text import join_names
from gputally.schedulers.assembly import KINDS
from gputally.schedulers.kai import adapter as kai
from gputally.schedulers.kai import objects as kai_objects
from gputally.schedulers.kueue import pod_links
from gputally.schedulers.kueue.objects import CLUSTER_QUEUES, FLAVORS, LOCAL_QUEUES
from gputally.schedulers.kueue.workloads import WORKLOADS
from gputally.schedulers.volcano import adapter as volcano
from gputally.schedulers.volcano import objects as volcano_objects
from gputally.schedulers.workloads import JOBS


def missing_kinds(view: ApiView) -> str:
    """A warning with the command that makes a whole dump, or nothing."""
    present = [kind for kind in KINDS if view.items(kind)]
    implied = {kind for kind, wanted in _implications(view) if wanted}
    missing = [kind for kind in KINDS if kind in implied and kind not in present]
    if not missing:
        return ""
    wanted = {*present, *missing, *(kind for kind in KINDS if not kind.optional)}
    everything = ",".join(kind.resource for kind in KINDS if kind in wanted)
    names = join_names((kind.resource for kind in missing), len(missing))
    return (
        f"the dump has no {names}, though its"
        f" objects imply them, so figures may be wrong. Get them all with: kubectl get {everything}"
        " -A -o json"
    )


def _implications(view: ApiView) -> Iterator[tuple[Kind[Any], object]]:
    pods, workloads = view.items(PODS), view.items(WORKLOADS)
    groups, kai_groups = view.items(volcano_objects.POD_GROUPS), view.items(kai_objects.POD_GROUPS)
    marks = {key for pod in pods if not pod.finished for key in (*pod.labels, *pod.annotations)}
    claimed = any(container.claims for pod in pods for container in pod.containers)
    by_kueue = marks & {pod_links.WORKLOAD, pod_links.POD_GROUP, pod_links.POD_SET}
    by_kueue_too = by_kueue or any(job.queued and not job.finished for job in view.items(JOBS))
    running = any(each.admitted and not each.finished for each in workloads)
    yield NODES, pods or workloads or groups or kai_groups
    yield PODS, running or kai_groups or any(each.phase == "Running" for each in groups)
    yield PODS, view.items(NODES) and not (workloads or groups)
    yield WORKLOADS, by_kueue_too
    yield LOCAL_QUEUES, by_kueue_too or workloads
    yield CLUSTER_QUEUES, by_kueue_too or workloads or view.items(LOCAL_QUEUES)
    yield FLAVORS, by_kueue_too or workloads or any(q.groups for q in view.items(CLUSTER_QUEUES))
    live_jobs = [job for job in view.items(volcano_objects.JOBS) if job.ended_as is None]
    started = any(not job.unstarted for job in live_jobs)
    yield volcano_objects.POD_GROUPS, volcano.GROUP_NAME in marks or started
    yield volcano_objects.QUEUES, volcano.GROUP_NAME in marks or groups or live_jobs
    yield volcano_objects.JOBS, any(each.job for each in groups)
    yield kai_objects.POD_GROUPS, kai.GROUP_NAME in marks
    yield kai_objects.QUEUES, kai.GROUP_NAME in marks or kai_groups
    yield CLAIMS, claimed
    yield SLICES, any(each.devices for each in view.items(CLAIMS))
