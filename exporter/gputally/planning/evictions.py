"""Applies `--drain`: evicts a node's pods, and has their controllers create them again."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from msgspec.structs import replace

from gputally.analysis.waiting.lookup import Found
from gputally.model.cluster import Cluster, JobState, WorkloadId
from gputally.model.errors import UserError
from gputally.model.grouping import group_by
from gputally.model.objects import Owner, Pod
from gputally.model.placement import Placement
from gputally.model.plan import Plan
from gputally.model.pod_life import UNEVENTFUL
from gputally.planning.answer import id_of
from gputally.planning.draft import PLANNING, Draft
from gputally.planning.edits import ON_EVERY_NODE, end_workload, node_named, records_of
from gputally.sharing.known_modes import placeholder_mode

_RECREATING_OWNERS = ("Job", "ReplicaSet", "StatefulSet", "ReplicationController", "RayCluster")
_GROUP_LABELS = ("leaderworkerset.sigs.k8s.io/name", "leaderworkerset.sigs.k8s.io/group-index")

_FAILS = "Its backoffLimit or podFailurePolicy fails it, with all its pods"
_NEEDS_NO_MORE = "Its Job needs no more pods"
_JOB_FAILS = "what its controller does when the eviction fails one of its Jobs"
_JOB_MAY_FAIL = "whether its Job's limits on failures let the evicted pods be replaced"
_JOB_UNSEEN = "its Job's limits on failures, since that Job is not among the objects"
_RAY_HEAD = "whether its Ray cluster outlives its head"
_GROUP_RESTARTS = "the restart of the other pods in its LeaderWorkerSet's group"


def drain(
    draft: Draft,
    names: Iterable[str],
    pods_on: Mapping[str, Iterable[Pod]],
    ending: Collection[WorkloadId],
) -> None:
    """Those that are `ending` lose all their pods. Others that could are noted in `may_end`."""
    for name in names:
        _evict(draft, name, pods_on)
    failed, owning = set(ending), cache(partial(_pods_that_own_pods, draft.cluster))
    for workload, evicted in draft.evicted.items():
        if workload.kind == "Pod" and not all(pod.owner for pod in evicted):
            holds_gpus = any(pod.may_hold_gpus for pod in evicted)
            draft.end_records(records_of(draft.cluster, workload) if holds_gpus else ())
            draft.removed.add(workload)
            if workload.name in owning(workload.namespace):  # as a Spark driver does its executors
                failed.add(workload)
            continue
        # A Job counts the pods that it loses on all of those nodes together.
        for owner, pods in group_by(evicted, lambda pod: pod.owner).items():
            if owner and workload.kind == "Job" and _fails(draft.cluster, owner, pods):
                draft.not_recreated[workload] = _FAILS
                failed.add(workload)
            elif owner and workload not in ending:
                _recreate(draft, workload, owner, pods)
    for workload in sorted(failed):
        end_workload(draft, Found(workload, records_of(draft.cluster, workload)))


def broken_gangs(draft: Draft, plan: Plan) -> set[WorkloadId]:
    """Those whose scheduler may evict the rest of their pods, since not all find a node again."""
    short = (row for row in plan.displaced if not row.fits_elsewhere and row.scheduler in PLANNING)
    return {
        id_of(row)
        for row in short
        if PLANNING[row.scheduler].evicts_incomplete_gangs
        if sum(own.placed_pods for own in records_of(draft.cluster, id_of(row))) > row.pods
    }


def _evict(draft: Draft, name: str, pods_on: Mapping[str, Iterable[Pod]]) -> None:
    node = node_named(draft, name)
    if node.name in draft.uncordoned:
        raise UserError(f"{node.name} cannot be both drained and uncordoned")
    draft.drained.add(node.name)
    draft.put_node(replace(node, cordoned=True))
    for pod in pods_on[node.name]:
        if pod.key in draft.ended or (pod.owner and pod.owner.kind in ON_EVERY_NODE):
            continue
        draft.end_pod(pod)
        if pod.terminating or placeholder_mode(pod.namespace, pod.name):
            continue
        again = replace(
            pod,
            node="",
            created=draft.cluster.now,
            initialized=False,
            life=UNEVENTFUL,
            nominated_node="",
            placement=pod.placement_if_recreated or Placement(),
        )
        draft.evicted[draft.cluster.workloads[pod.key]].append(again)


def _pods_that_own_pods(cluster: Cluster, namespace: str) -> set[str]:
    owners = (pod.owner for pod in cluster.pods_in(namespace))
    return {owner.name for owner in owners if owner and owner.kind == "Pod"}


def _job_of(cluster: Cluster, owner: Owner, pods: Sequence[Pod]) -> JobState | None:
    return cluster.jobs.get((pods[0].namespace, owner.name)) if owner.kind == "Job" else None


def _fails(cluster: Cluster, owner: Owner, pods: Sequence[Pod]) -> bool:
    job = _job_of(cluster, owner, pods)
    return job is not None and len(pods) > job.evictions_survived[1]


def _recreate(draft: Draft, workload: WorkloadId, owner: Owner, pods: Sequence[Pod]) -> None:
    cluster = draft.cluster
    draft.touched.add(workload)
    job = _job_of(cluster, owner, pods)
    if job and not job.wanted_pods and not _fails(cluster, owner, pods):
        draft.not_recreated[workload] = _NEEDS_NO_MORE
        return
    for pod in pods:
        draft.add_pod(pod, workload)
    if risks := list(_risks(draft, owner, pods)):
        draft.doubts[workload] += risks
        draft.may_end.add(workload)
    if restarted := _rest_of_their_groups(draft, pods):
        draft.doubts[workload].append(_GROUP_RESTARTS)
        draft.may_end |= restarted
    for planning in PLANNING.values():
        draft.doubts[workload] += planning.doubts_if_recreated(pods)


def _risks(draft: Draft, owner: Owner, pods: Sequence[Pod]) -> Iterator[str]:
    """What could end the whole workload, now that it has lost these pods."""
    if owner.kind not in _RECREATING_OWNERS:
        yield f"whether its {owner.kind} creates an evicted pod again"
    if any(pod.labels.get("ray.io/node-type") == "head" for pod in pods):
        yield _RAY_HEAD
    job = _job_of(draft.cluster, owner, pods)
    if owner.kind == "Job" and not job and not _is_a_schedulers_job(draft, owner, pods):
        yield _JOB_UNSEEN
    if job and len(pods) > job.evictions_survived[0]:
        yield _JOB_FAILS if _fails(draft.cluster, owner, pods) else _JOB_MAY_FAIL
    for planning in PLANNING.values():
        yield from planning.risks_of_eviction(draft.view_before, pods)


def _is_a_schedulers_job(draft: Draft, owner: Owner, pods: Sequence[Pod]) -> bool:
    """Volcano has a kind of its own that is called Job too."""
    kinds = (kind for planning in PLANNING.values() for kind in planning.job_kinds)
    jobs = (job for kind in kinds for job in draft.view_before.items(kind))
    return any(job.key == (pods[0].namespace, owner.name) for job in jobs)


def _rest_of_their_groups(draft: Draft, pods: Sequence[Pod]) -> set[WorkloadId]:
    """By default a LeaderWorkerSet creates a whole group again when it loses one pod."""

    def group_of(pod: Pod) -> tuple[str | None, ...]:
        return tuple(map(pod.labels.get, _GROUP_LABELS))

    groups = set(filter(all, map(group_of, pods)))
    nearby = draft.cluster.pods_in(pods[0].namespace) if groups else ()
    rest = (pod for pod in nearby if group_of(pod) in groups and pod.key not in draft.ended)
    return {draft.cluster.workloads[pod.key] for pod in rest if not pod.finished}
