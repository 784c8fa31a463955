"""Who holds GPUs without using them, what that costs, and what would start in their place."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from gputally.analysis.ledger.node_ledger import IdleDuration, NodeLedger
from gputally.analysis.ledger.totals import rounded
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.analysis.waiting.would_start import WaitingLine
from gputally.model.cluster import Cluster
from gputally.model.fleet import IdleRow, WorkloadRow
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.objects import Key


class _IdleShare(Struct, frozen=True):
    node: int
    pod: Key
    gpus: float
    idle: IdleDuration


def idle_rows(
    cluster: Cluster,
    waiting: WaitingWork,
    workloads: Sequence[WorkloadRow],
    pools: Mapping[str, str],
    prices: Mapping[str, float | None],
    currency: str,
) -> list[IdleRow]:
    ledgers = waiting.facts.model.nodes.ledgers
    workload_of = {(row.namespace, pod.name): row for row in workloads for pod in row.pods}
    idle_shares = (
        _IdleShare(node, entry.pod, entry.gpus, entry.idle)
        for node, ledger in enumerate(ledgers)
        for entry in ledger.entries
        if entry.idle and entry.pod in workload_of
    )
    holders = group_by(idle_shares, lambda share: id(workload_of[share.pod])).values()
    line = WaitingLine(waiting.facts.model, waiting.waits if holders else ())
    rows = []
    # The line tries only so many pods in all, so the largest holders ask first.
    for shares in sorted(holders, key=lambda own: -sum(share.gpus for share in own)):
        workload = workload_of[shares[0].pod]
        shortest = min(share.idle for share in shares)
        share_pools = [pools[ledgers[share.node].name] for share in shares]
        rates = [times(prices.get(p), s.gpus) for p, s in zip(share_pools, shares, strict=True)]
        costs = (times(rate, s.idle.seconds / 3600) for rate, s in zip(rates, shares, strict=True))
        by_node = group_by(shares, lambda share: share.node)
        freed = {node: _idle_parts(ledgers[node], own) for node, own in by_node.items()}
        starters = line.would_start(freed, workload.queues)
        rows.append(
            IdleRow(
                namespace=workload.namespace,
                name=workload.name,
                kind=workload.kind,
                queues=workload.queues,
                pools=tuple(sorted(set(share_pools))),
                idle_gpus=rounded(sum(share.gpus for share in shares)),
                allocated_gpus=workload.allocated_gpus,
                idle_seconds=shortest.seconds,
                at_least=shortest.at_least,
                cost_per_hour=total(rates),
                cost=total(costs),
                currency=currency,
                would_start=starters.first,
                would_start_count=starters.count if cluster.every_scheduler_read else None,
                stuck_gpus=rounded(sum(s.gpus for s in shares if s.pod in cluster.stuck_pods)),
                cost_at_least=any(share.idle.at_least for share in shares),
            )
        )
    return sorted(rows, key=lambda row: (-row.idle_gpus * row.idle_seconds, row.name))


def _idle_parts(ledger: NodeLedger, idle: Sequence[_IdleShare]) -> dict[Key, float]:
    """For each pod, the part of its GPUs on that node that is idle."""
    held = group_by(ledger.entries, lambda entry: entry.pod)
    return {
        pod: rounded(sum(share.gpus for share in own) / sum(entry.gpus for entry in held[pod]))
        for pod, own in group_by(idle, lambda share: share.pod).items()
    }
