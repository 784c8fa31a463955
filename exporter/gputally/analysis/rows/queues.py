"""Each queue's quota against what its pods hold and use, and what waits in it."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import asdict, astuple

from gputally.analysis.ledger.totals import PodLedger, rounded_or_none
from gputally.analysis.rows.flavors import HeldInFlavor, QueueFlavor, flavor_row, lent_gpus
from gputally.analysis.rows.queue_nodes import QueueNodes
from gputally.analysis.waiting.waits import Wait, gpus_of, waiting_gpus
from gputally.config.pools import QueueDetails
from gputally.model.cluster import Queue, QueueId, Quota, Schedule, Submission
from gputally.model.fleet import EvictionRow, FlavorRow, Held, QueueRow, Waiting, WaitingWorkload
from gputally.model.grouping import group_by
from gputally.model.host_quotas import HostQuota
from gputally.model.maybe import total
from gputally.model.objects import Key
from gputally.model.reasons import RANK, Reason
from gputally.sharing.request_sizes import RequestSizer

_MOST_NODES_NAMED = 100


class QueueInputs(Struct, frozen=True):
    """What every queue's row is drawn from."""

    ledger: PodLedger
    waits: Mapping[QueueId, Sequence[Wait]]
    queue_nodes: QueueNodes
    sizer: RequestSizer
    details: Sequence[QueueDetails]
    evictions: Mapping[QueueId, tuple[EvictionRow, ...]]


def queue_rows(schedule: Schedule, inputs: QueueInputs) -> Iterator[QueueRow]:
    ledger = inputs.ledger
    submissions = schedule.submissions_by_queue
    waiting = {
        queue: [wait for wait in inputs.waits.get(queue, ()) if wait.submission.counted]
        for queue in submissions
    }
    holders = [pod for pod in schedule.members if ledger.involves(pod)]
    pods_of = group_by(holders, lambda pod: schedule.members[pod].queue)
    pods_in = group_by(holders, lambda pod: schedule.members[pod].submission)
    # Work that names a missing queue is counted under the empty name.
    named = {*pods_of, *(queue for queue in submissions if waiting[queue])}
    queues = {queue_id: Queue(queue_id, state="missing") for queue_id in named} | {
        q.id: q for q in schedule.queues
    }
    held: dict[QueueFlavor, HeldInFlavor] = {}
    for queue in queues.values():
        by_flavor = group_by(pods_of[queue.id], lambda pod: schedule.members[pod].flavor)
        for flavor in sorted({*by_flavor, *(quota.flavor for quota in queue.quotas)}) or [""]:
            pods = by_flavor[flavor]
            held[queue.id, flavor] = HeldInFlavor(ledger.sums(pods), ledger.by_vendor(pods))
    lent = lent_gpus(schedule, held)
    flavors = group_by(held, lambda key: key[0])
    # With a pod whose amount cannot be read, the queue's sums would be too low.
    uncertain = {schedule.members[pod].queue for pod in ledger.unknown if pod in schedule.members}
    parents = {queue.parent for queue in queues.values()}
    for queue in (queues[queue_id] for queue_id in queues.keys() - uncertain):
        quotas = group_by(queue.quotas, lambda quota: quota.flavor)
        rows = tuple(
            flavor_row(
                quotas[key[1]] or [Quota(key[1], None, None)],
                held[key],
                lent.get(key),
                inputs.queue_nodes,
            )
            for key in flavors[queue.id]
        )
        submitted, waits = submissions.get(queue.id, ()), waiting.get(queue.id, ())
        unplaced = [_unplaced(work, pods_in[work.key], inputs) for work in submitted]
        podless = sum(bool(work.reserved) and not _has_pods(work) for work in submitted)
        only_flavor = held[flavors[queue.id][0]].sums if len(flavors[queue.id]) == 1 else None
        own = only_flavor or ledger.sums(pods_of[queue.id])
        yield _row(queue, own, rows, waits, total(unplaced), podless, inputs, parents)


def _has_pods(submission: Submission) -> bool:
    unplaced = sum(part.count for part in submission.demand.wanted) - submission.uncreated_pods
    return bool(submission.placed_pods or (unplaced and not submission.pending))


def _unplaced(submission: Submission, pods: Sequence[Key], inputs: QueueInputs) -> float | None:
    """Quota that it holds, less what its pods have been given."""
    reserved = gpus_of(submission.reserved, inputs.sizer) if submission.reserved else 0
    if not reserved:
        return reserved
    placed = sum(entry.gpus for pod in pods for entry in inputs.ledger.entries.get(pod, ()))
    all_placed = submission.placed_pods >= sum(pod_set.count for pod_set in submission.reserved)
    return 0.0 if all_placed else max(0.0, reserved - placed)


def _row(
    queue: Queue,
    held: Held,
    flavors: tuple[FlavorRow, ...],
    waits: Sequence[Wait],
    unplaced: float | None,
    podless: int,
    inputs: QueueInputs,
    parents: set[str],
) -> QueueRow:
    with_quota = [f for f in flavors if any(f.name == q.flavor for q in queue.quotas)] or flavors
    name, scheduler = queue.id.name, queue.id.scheduler
    described = (d for d in inputs.details if d.name == name and d.scheduler in (None, scheduler))
    about = next(described, QueueDetails(name))
    nodes, pools = inputs.queue_nodes.of_queue(queue)
    in_order = sorted(waits, key=lambda w: (w.submission.position or 0, w.submission.key))
    return QueueRow(
        **asdict(held),
        scheduler=scheduler,
        name=name,
        uid=queue.uid,
        display_name=queue.display_name or name,
        description=about.description,
        job_types=about.job_types,
        workspace=about.workspace,
        labels=queue.labels,
        parent=queue.parent,
        has_children=bool(name) and name in parents,
        cohort=queue.cohort,
        cohort_path=queue.cohort_path,
        local_queues=queue.local_queues,
        open=queue.open,
        state=queue.state,
        strategy=queue.strategy,
        priority=queue.priority,
        weight=queue.weight,
        node_groups=queue.node_groups,
        bound_nodes=len(nodes),
        bound_node_names=nodes[:_MOST_NODES_NAMED],
        pools=tuple(sorted(pools)),
        guaranteed_gpus=rounded_or_none(total(flavor.guaranteed_gpus for flavor in with_quota)),
        limit_gpus=rounded_or_none(total(flavor.limit_gpus for flavor in with_quota)),
        deserved_gpus=rounded_or_none(queue.deserved),
        deserved_is_estimate=queue.deserved_is_estimate,
        borrowed_gpus=rounded_or_none(total(flavor.borrowed_gpus for flavor in with_quota)),
        lent_gpus=rounded_or_none(total(flavor.lent_gpus for flavor in with_quota)),
        unplaced_gpus=rounded_or_none(unplaced),
        podless_workloads=podless,
        pending_workloads=sum(wait.submission.pending for wait in waits),
        waiting_workloads=len(waits),
        waiting_gpus=waiting_gpus(waits),
        oldest_wait_seconds=max((w.seconds for w in waits if w.seconds is not None), default=None),
        waiting=waiting_by_reason(waits),
        line=tuple(map(_in_line, in_order)),
        evictions=inputs.evictions.get(queue.id, ()),
        flavors=flavors,
        cpu_cores=_host_quota(queue, "cpu"),
        memory_bytes=_host_quota(queue, "memory"),
    )


def _host_quota(queue: Queue, resource: str) -> HostQuota:
    amounts = astuple(queue.host_quotas.get(resource, HostQuota()))
    return HostQuota(*map(rounded_or_none, amounts))


def waiting_by_reason(waits: Sequence[Wait]) -> tuple[Waiting, ...]:
    by_reason = group_by(waits, lambda wait: wait.reason)
    return tuple(_for_reason(r, by_reason[r]) for r in sorted(by_reason, key=RANK.__getitem__))


def _for_reason(reason: Reason, waits: Sequence[Wait]) -> Waiting:
    return Waiting(reason, len(waits), waiting_gpus(waits), sum(not w.certain for w in waits))


def _in_line(wait: Wait) -> WaitingWorkload:
    submission, workload = wait.submission, wait.submission.workload
    return WaitingWorkload(
        namespace=workload.namespace,
        name=workload.name,
        kind=workload.kind,
        reason=wait.reason,
        pending=submission.pending,
        position=submission.position,
        priority=submission.priority,
        gpus=rounded_or_none(wait.gpus),
        seconds=wait.seconds,
        placed_pods=submission.placed_pods,
        unplaced_pods=sum(pod_set.count for pod_set in submission.demand.wanted),
        certain=wait.certain,
        unevaluated=tuple(dict.fromkeys(wait.unevaluated)),
        scheduler_message="" if wait.certain else submission.message,
    )
