"""Applies `--drain`: evicts a node's pods, and has their controllers create them again."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from gputally.model.cluster import WorkloadId
from gputally.model.errors import UserError
from gputally.model.grouping import group_by
from gputally.model.objects import Owner, Pod
from gputally.model.placement import Placement
from gputally.model.pod_life import UNEVENTFUL
from gputally.planning.draft import PLANNING, Draft
from gputally.planning.edits import ON_EVERY_NODE, node_named, records_of, remove
from gputally.sharing.known_modes import placeholder_mode

_JOB_FAILS = "what its controller does when the eviction fails one of its Jobs"
_JOB_MAY_FAIL = "whether its Job's limits on failures let the evicted pods be replaced"


def drain(draft: Draft, names: Iterable[str], pods_on: Mapping[str, Iterable[Pod]]) -> None:
    for name in names:
        _evict(draft, name, pods_on)
    # A Job counts the pods that it loses on all of those nodes together.
    for workload, evicted in draft.evicted.items():
        for owner, pods in group_by(evicted, lambda pod: pod.owner).items():
            if owner:
                _recreate(draft, workload, owner, pods)
            elif workload.kind == "Pod":
                holds_gpus = any(pod.may_hold_gpus for pod in pods)
                draft.end_records(records_of(draft.cluster, workload) if holds_gpus else ())
                draft.removed.add(workload)
    for namespace, kind, name in sorted((w.namespace, w.kind, w.name) for w in draft.failed):
        remove(draft, f"{namespace}/{kind}/{name}")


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


def _recreate(draft: Draft, workload: WorkloadId, owner: Owner, pods: Sequence[Pod]) -> None:
    job = draft.cluster.jobs.get((workload.namespace, owner.name)) if owner.kind == "Job" else None
    if job and len(pods) > job.evictions_survived[0]:
        fails = len(pods) > job.evictions_survived[1]
        if fails and workload.kind == "Job":
            draft.failed.add(workload)
            return
        draft.doubts[workload].append(_JOB_FAILS if fails else _JOB_MAY_FAIL)
    draft.touched.add(workload)
    for pod in pods:
        draft.add_pod(pod, workload)
    for planning in PLANNING.values():
        draft.doubts[workload] += planning.doubts_if_recreated(draft.view_before, pods)
