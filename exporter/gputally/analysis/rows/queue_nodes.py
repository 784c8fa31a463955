"""Which GPU nodes and pools each queue's quotas apply to."""

from collections.abc import Mapping, Sequence

from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.model.cluster import Queue, Quota
from gputally.model.placement import ANYWHERE, Terms, selects


class QueueNodes:
    def __init__(self, gpu_nodes: Sequence[NodeLedger], pools: Mapping[str, str]) -> None:
        self._contexts = [ledger.context for ledger in gpu_nodes]
        self._pools = pools
        self._found: dict[Terms, tuple[tuple[str, ...], frozenset[str]]] = {}

    def _of(self, terms: Terms) -> tuple[tuple[str, ...], frozenset[str]]:
        if terms not in self._found:
            names = tuple(
                context.node.name for context in self._contexts if selects(terms, context.labels)
            )
            self._found[terms] = names, frozenset(self._pools[name] for name in names)
        return self._found[terms]

    def nodes(self, quota: Quota) -> tuple[str, ...]:
        return self._of(quota.nodes)[0]

    def pools(self, quota: Quota) -> frozenset[str]:
        return self._of(quota.nodes)[1]

    def of_queue(self, queue: Queue) -> tuple[tuple[str, ...], frozenset[str]]:
        terms = tuple(dict.fromkeys(term for quota in queue.quotas for term in quota.nodes))
        return self._of(ANYWHERE if () in terms else terms)
