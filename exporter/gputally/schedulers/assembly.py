"""A view of the API server, turned into a Cluster."""

from collections.abc import Sequence
from typing import Any

from gputally.kube.dra import CLAIMS, SLICES
from gputally.kube.kinds import Kind
from gputally.kube.nodes import NODES
from gputally.kube.pods import PODS
from gputally.kube.views import ApiView
from gputally.model.cluster import Cluster, JobState, Scheduler, WorkloadId
from gputally.model.objects import Key
from gputally.model.sources import Source
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kai import adapter as kai
from gputally.schedulers.kueue import adapter as kueue
from gputally.schedulers.unqueued import adapter as unqueued
from gputally.schedulers.unqueued.adapter import RESOURCE_QUOTAS
from gputally.schedulers.volcano import adapter as volcano
from gputally.schedulers.workloads import JOBS, Ancestry, PodWorkloads
from gputally.sharing.node_context import node_contexts
from gputally.sharing.request_sizes import RequestSizer

_CORE: tuple[Kind[Any], ...] = (NODES, PODS)
_DRA: tuple[Kind[Any], ...] = (SLICES, CLAIMS)
_SCHEDULERS = (
    (Scheduler.KUEUE, kueue.KINDS, kueue.read),
    (Scheduler.VOLCANO, volcano.KINDS, volcano.read),
    (Scheduler.KAI, kai.KINDS, kai.read),
)

KINDS: tuple[Kind[Any], ...] = (
    *_CORE,
    JOBS,
    RESOURCE_QUOTAS,
    *_DRA,
    *kueue.KINDS,
    *volcano.KINDS,
    *kai.KINDS,
)


def assemble(view: ApiView, max_age: float) -> Cluster:
    """What is not listed yet, or is too old to trust, is left out with all that rests on it."""
    sources = [_source("api_server", view, *_CORE, JOBS, RESOURCE_QUOTAS)]
    optional: list[tuple[str, Sequence[Kind[Any]]]] = [
        ("dra", _DRA),
        *((name, kinds) for name, kinds, _ in _SCHEDULERS),
    ]
    for name, kinds in optional:
        if any(view.listing(kind).served for kind in kinds):
            sources.append(_source(name, view, *kinds))
    malformed = {kind.resource: view.listing(kind).malformed for kind in KINDS}
    age = view.age(*_CORE)
    if view.syncing or not view.usable(max_age, *_CORE):
        return Cluster(view.now, False, age, tuple(sources), malformed)

    nodes = view.items(NODES)
    pods = tuple([pod for pod in view.items(PODS) if not pod.finished])
    dra_known = view.usable(max_age, *_DRA)
    slices = view.items(SLICES) if dra_known else ()
    claims = {(c.namespace, c.name): c for c in view.items(CLAIMS)} if dra_known else {}
    sizer = RequestSizer(node_contexts(nodes, (), slices, claims), claims)
    ancestry = Ancestry(view.items(JOBS))
    inputs = SchedulerInputs(view, nodes, pods, ancestry, sizer)
    schedules = [read(inputs) for _, kinds, read in _SCHEDULERS if view.usable(max_age, *kinds)]
    named: dict[Key, WorkloadId] = {}
    # Kueue comes last: its Workload names the top owner even where we watch none of the chain.
    for schedule in reversed(schedules):
        submitted = {each.key: each.workload for each in schedule.submissions}
        for pod, member in schedule.members.items():
            if member.submission:
                named[pod] = submitted[member.submission]
    workloads = PodWorkloads(view.items(PODS), ancestry, named)
    if complete := len(schedules) == len(_SCHEDULERS):  # else a pod may be in a queue unseen
        queued = {pod for schedule in schedules for pod in schedule.members}
        # Other pods hold no GPU and wait for nothing.
        of_interest = (p for p in pods if p.may_hold_gpus or not p.node)
        rest = [pod for pod in of_interest if pod.key not in queued]
        recorded = {each.workload for schedule in schedules for each in schedule.submissions}
        schedules.append(unqueued.read(inputs, rest, workloads, recorded))
    return Cluster(
        now=view.now,
        synced=True,
        view_age_seconds=age,
        sources=tuple(sources),
        malformed_objects=malformed,
        nodes=nodes,
        pods=pods,
        workloads=workloads,
        schedules=tuple(schedules),
        slices=slices,
        claims=claims,
        jobs={
            job.key: JobState(ancestry.of_job(job), job.finished, job.suspended and not job.queued)
            for job in view.items(JOBS)
        },
        every_scheduler_read=complete,
    )


def _source(name: str, view: ApiView, *kinds: Kind[Any]) -> Source:
    problem = view.problem(*kinds)
    return Source(name, not problem, problem)
