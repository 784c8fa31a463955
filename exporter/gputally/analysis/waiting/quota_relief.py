"""Which waiting work would have its quota once a holder gives some back, for all of it at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from gputally.analysis.ledger.totals import rounded
from gputally.analysis.placement.node_sets import NodeAmounts, NodeSet, only, union
from gputally.analysis.placement.room_index import WaitersByNode, WaiterSet, waiters_where
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import QueueId
from gputally.model.objects import Resources
from gputally.model.reasons import Cause, Reason


class _Shortages:
    """Of one resource, with at most one for each waiter."""

    def __init__(self, resource: str, causes: Mapping[int, Cause], waits: Sequence[Wait]) -> None:
        self.resource = resource
        numbers = range(len(waits))
        self.waiters = waiters_where([number in causes for number in numbers])
        self._negated = NodeAmounts(-_lacking(causes[n]) if n in causes else 0 for n in numbers)
        by_queues: defaultdict[tuple[str, frozenset[str]], WaiterSet] = defaultdict(int)
        for number, cause in causes.items():
            by_queues[waits[number].submission.queue.scheduler, cause.relieved_by] |= only(number)
        self._by_queue: defaultdict[QueueId, WaiterSet] = defaultdict(int)
        for (scheduler, names), waiters in by_queues.items():
            for name in names:
                self._by_queue[QueueId(scheduler, name)] |= waiters

    def helped_by(self, queues: Sequence[QueueId]) -> WaiterSet:
        return union(self._by_queue.get(queue, 0) for queue in queues)

    def of_at_most(self, amount: float) -> WaiterSet:
        return self._negated.at_least(-rounded(amount))


class QuotaRelief:
    def __init__(self, waits: Sequence[Wait], every_node: NodeSet) -> None:
        # Work can lack one resource under several limits, such as its queue's and a parent's.
        causes: defaultdict[tuple[str, int], dict[int, Cause]] = defaultdict(dict)
        for number, wait in enumerate(waits):
            own = (c for c in wait.submission.causes if c.reason is Reason.WAITING_FOR_QUOTA)
            for place, cause in enumerate(own):
                causes[cause.resource, place][number] = cause
        self._shortages = [_Shortages(name, found, waits) for (name, _), found in causes.items()]
        useful = [
            wait.with_quota.matching_nodes if wait.submission.quota_follows_nodes else every_node
            for wait in (waits if causes else ())
        ]
        self._useful_to = WaitersByNode(useful, every_node)

    def still_short(
        self, released: Mapping[int, Resources], queues: Sequence[QueueId]
    ) -> WaiterSet:
        """`released` is by node, and goes back to `queues`."""
        useful_to = {node: self._useful_to[node] for node in released} if self._shortages else {}
        short = 0
        for shortages in self._shortages:
            by_total = {0.0: shortages.waiters & shortages.helped_by(queues)}
            for node, amounts in released.items():
                by_total = _added(by_total, amounts.get(shortages.resource, 0), useful_to[node])
            relieved = (waiters & shortages.of_at_most(n) for n, waiters in by_total.items())
            short |= shortages.waiters & ~union(relieved)
        return short


def _added(
    by_total: Mapping[float, WaiterSet], amount: float, receivers: WaiterSet
) -> dict[float, WaiterSet]:
    after: defaultdict[float, WaiterSet] = defaultdict(int)
    for total, waiters in by_total.items():
        after[total] |= waiters & ~receivers
        after[total + amount] |= waiters & receivers
    return {total: waiters for total, waiters in after.items() if waiters}


def _lacking(cause: Cause) -> float:
    return rounded(cause.numbers["needed"] - cause.numbers["available"] + cause.deficit)
