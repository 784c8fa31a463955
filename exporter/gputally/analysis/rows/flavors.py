"""A queue's quota in one flavor against what it holds there. Each vendor is reckoned apart."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import asdict

from gputally.analysis.ledger.totals import rounded_or_none
from gputally.analysis.rows.queue_nodes import QueueNodes
from gputally.model.cluster import QueueId, Quota, QuotaGroup, Schedule
from gputally.model.fleet import FlavorRow, Held
from gputally.model.maybe import total
from gputally.model.placement import describe

QueueFlavor = tuple[QueueId, str]


class HeldInFlavor(Struct, frozen=True):
    sums: Held
    by_vendor: Mapping[str, float]  # allocated cards

    def under(self, quota: Quota) -> float:
        return sum(gpus for vendor, gpus in self.by_vendor.items() if quota.covers(vendor))


def lent_gpus(
    schedule: Schedule, held: Mapping[QueueFlavor, HeldInFlavor]
) -> dict[QueueFlavor, float]:
    """No scheduler says whose quota a borrower has, so lenders bear it by what they have spare."""
    parents = {queue.parent for queue in schedule.queues}
    borrowed: Counter[QuotaGroup] = Counter()
    spare: dict[QuotaGroup, dict[QueueId, float]] = {}
    for queue in schedule.queues:
        for quota in () if queue.id.name in parents and queue.lending_group else queue.quotas:
            if quota.guarantee is None or quota.lendable is None:
                continue
            group = QuotaGroup(queue.lending_group, quota.flavor, quota.vendors)
            unused = quota.guarantee - held[queue.id, quota.flavor].under(quota)
            borrowed.update({group: max(0.0, -unused)})
            spare.setdefault(group, {})[queue.id] = max(0.0, min(unused, quota.lendable))
    lent: dict[QueueFlavor, float] = {}
    for group, lenders in spare.items():
        owed, offered = borrowed[group] - schedule.common_gpus.get(group, 0), sum(lenders.values())
        part = min(1.0, max(0.0, owed) / offered) if offered else 0.0
        for lender, amount in lenders.items():
            lent[lender, group.flavor] = lent.get((lender, group.flavor), 0) + amount * part
    return lent


def flavor_row(
    quotas: Sequence[Quota], held: HeldInFlavor, lent: float | None, queue_nodes: QueueNodes
) -> FlavorRow:
    borrowed = (
        None if quota.guarantee is None else max(0, held.under(quota) - quota.guarantee)
        for quota in quotas
    )
    return FlavorRow(
        **asdict(held.sums),
        name=quotas[0].flavor,
        guaranteed_gpus=rounded_or_none(total(quota.guarantee for quota in quotas)),
        limit_gpus=rounded_or_none(_limit(quotas, held)),
        borrowed_gpus=rounded_or_none(total(borrowed)),
        lent_gpus=rounded_or_none(lent),
        lendable_gpus=rounded_or_none(total(quota.lendable for quota in quotas)),
        borrowing_limit_gpus=rounded_or_none(total(quota.borrowing_limit for quota in quotas)),
        node_selector=describe(quotas[0].nodes),
        bound_nodes=sum(len(queue_nodes.nodes(quota)) for quota in quotas),
    )


def _limit(quotas: Sequence[Quota], held: HeldInFlavor) -> float | None:
    """A vendor for which it has no limit counts only if it has such cards, or is promised some."""
    limited = [quota for quota in quotas if quota.limit is not None]
    if not limited or any(quota.guarantee for quota in quotas if quota.limit is None):
        return None
    if not all(any(quota.covers(vendor) for quota in limited) for vendor in held.by_vendor):
        return None
    return total(quota.limit for quota in limited)
