"""Each queue's quota against what its pods hold and use."""

from collections.abc import Iterator, Sequence

from gputally.analysis.sums import PodLedger, tidy
from gputally.analysis.waiting import Wait, waiting_gpus
from gputally.model.cluster import Queue, Quota, Schedule
from gputally.model.fleet import FlavorRow, QueueRow, Reason, Waiting
from gputally.model.grouping import group_by
from gputally.model.maybe import total
from gputally.model.objects import Key


def queue_rows(
    schedules: Sequence[Schedule], ledger: PodLedger, waits: Sequence[Wait]
) -> Iterator[QueueRow]:
    waiting = group_by(waits, lambda each: each.submission.queue)
    for schedule in schedules:
        held = ((pod, m) for pod, m in schedule.members.items() if ledger.involves(pod))
        members = group_by(held, lambda each: each[1].queue)
        queues = {queue.id: queue for queue in schedule.queues}
        # Work that names a missing queue is counted under the empty name.
        named = {*members, *(each.queue for each in schedule.submissions if waiting[each.queue])}
        for queue_id in queues.keys() | named:
            by_flavor = group_by(members[queue_id], lambda each: each[1].flavor)
            pods = {flavor: [pod for pod, _ in found] for flavor, found in by_flavor.items()}
            queue = queues.get(queue_id, Queue(queue_id, open=False))
            yield _row(queue, pods, ledger, waiting[queue_id])


def _row(
    queue: Queue, pods: dict[str, list[Key]], ledger: PodLedger, waits: Sequence[Wait]
) -> QueueRow:
    quotas = {quota.flavor: quota for quota in queue.quotas}
    flavors = tuple(
        _flavor(quotas.get(name, Quota(name, None, None)), pods.get(name, []), ledger)
        for name in sorted(quotas.keys() | pods.keys()) or [""]
    )
    with_quota = [each for each in flavors if each.name in quotas] or flavors
    sums = ledger.sums([pod for found in pods.values() for pod in found])
    by_reason = group_by(waits, lambda each: each.reason)
    return QueueRow(
        scheduler=queue.id.scheduler,
        name=queue.id.name,
        parent=queue.parent,
        cohort=queue.cohort,
        open=queue.open,
        guaranteed_gpus=_tidy(total(each.guaranteed_gpus for each in with_quota)),
        limit_gpus=_tidy(total(each.limit_gpus for each in with_quota)),
        allocated_gpus=sums.allocated,
        borrowed_gpus=_tidy(total(each.borrowed_gpus for each in with_quota)),
        states=sums.states,
        busy_gpus=sums.busy,
        measured_gpus=sums.measured,
        pending_workloads=sum(not each.submission.admitted for each in waits),
        waiting_workloads=len(waits),
        waiting_gpus=waiting_gpus(waits),
        waiting=tuple(Waiting(r, len(by_reason[r]), waiting_gpus(by_reason[r])) for r in Reason),
        flavors=flavors,
    )


def _flavor(quota: Quota, pods: list[Key], ledger: PodLedger) -> FlavorRow:
    sums = ledger.sums(pods)
    borrowed = None if quota.guarantee is None else max(0, sums.allocated - quota.guarantee)
    return FlavorRow(
        name=quota.flavor,
        guaranteed_gpus=_tidy(quota.guarantee),
        limit_gpus=_tidy(quota.limit),
        borrowed_gpus=_tidy(borrowed),
        states=sums.states,
        busy_gpus=sums.busy,
        measured_gpus=sums.measured,
    )


def _tidy(amount: float | None) -> float | None:
    return None if amount is None else tidy(amount)
