"""Stuck pods that hold GPUs, and each workload's failed pods and restarts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from gputally.analysis.ledger.totals import PodLedger, rounded
from gputally.model.cluster import Cluster, WorkloadId
from gputally.model.fleet import StuckRow, WorkloadRow
from gputally.model.grouping import group_by
from gputally.model.pod_life import StuckState
from gputally.model.reasons import Reason


def stuck_rows(cluster: Cluster, ledger: PodLedger, pools: Mapping[str, str]) -> Iterator[StuckRow]:
    for pod in (pod for pod in ledger.pods if pod.key in cluster.stuck_pods):
        stuck, workload = cluster.stuck_pods[pod.key], cluster.workloads[pod.key]
        members = (schedule.members.get(pod.key) for schedule in cluster.schedules)
        if gpus := rounded(sum(entry.gpus for entry in ledger.entries.get(pod.key, ()))):
            yield StuckRow(
                namespace=workload.namespace,
                name=workload.name,
                kind=workload.kind,
                pod=pod.name,
                node=pod.node,
                pool=pools.get(pod.node, ""),
                queues=tuple(member.queue for member in members if member),
                gpus=gpus,
                state=stuck.state,
                reason=stuck.fault.reason,
                detail=stuck.fault.detail,
                restarts=pod.life.restarts,
            )


def with_pod_faults(
    rows: Iterable[WorkloadRow], cluster: Cluster, ledger: PodLedger, stuck: Sequence[StuckRow]
) -> Iterator[WorkloadRow]:
    failed_pods = _failed_pods(cluster)
    restarts: Counter[WorkloadId] = Counter()
    for pod in (pod for pod in ledger.pods if pod.life.restarts):
        restarts[cluster.workloads[pod.key]] += pod.life.restarts
    stuck_of = group_by(stuck, lambda row: WorkloadId(row.namespace, row.kind, row.name))
    with_faults = {*failed_pods, *restarts, *stuck_of}
    for row in rows:
        workload = WorkloadId(row.namespace, row.kind, row.name)
        if workload not in with_faults:
            yield row
            continue
        by_state = group_by(stuck_of[workload], lambda pod: pod.state)
        yield replace(
            row,
            reason=Reason.CANNOT_START if StuckState.CANNOT_START in by_state else row.reason,
            failed_pods=failed_pods[workload],
            restarts=restarts[workload],
            stuck_gpus={
                state: rounded(sum(pod.gpus for pod in pods)) for state, pods in by_state.items()
            },
        )


def _failed_pods(cluster: Cluster) -> Counter[WorkloadId]:
    """A Job also counts the failed pods that have been deleted since."""
    counted: Counter[WorkloadId] = Counter()
    for job in cluster.jobs.values():
        if job.failed_pods:
            counted[job.workload] += job.failed_pods
    return counted | Counter(cluster.workloads[pod.key] for pod in cluster.failed_pods)
