"""Which GPU nodes and pools each queue's quotas apply to."""

from collections.abc import Iterable, Mapping, Sequence

from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.model.cluster import Queue, Quota
from gputally.model.placement import selects


class QueueNodes:
    def __init__(self, gpu_nodes: Sequence[NodeLedger], pools: Mapping[str, str]) -> None:
        self._contexts = [ledger.context for ledger in gpu_nodes]
        self._pools = pools
        self._found: dict[frozenset[Quota], tuple[tuple[str, ...], frozenset[str]]] = {}

    def _of(self, quotas: Iterable[Quota]) -> tuple[tuple[str, ...], frozenset[str]]:
        # Quotas that differ only in their amounts apply to the same nodes.
        scopes = frozenset(Quota("", None, None, q.nodes, vendors=q.vendors) for q in quotas)
        if scopes not in self._found:
            names = tuple(
                context.node.name
                for context in self._contexts
                if any(
                    scope.covers(context.vendor.name) and selects(scope.nodes, context.labels)
                    for scope in scopes
                )
            )
            self._found[scopes] = names, frozenset(self._pools[name] for name in names)
        return self._found[scopes]

    def nodes(self, quota: Quota) -> tuple[str, ...]:
        return self._of([quota])[0]

    def pools(self, quota: Quota) -> frozenset[str]:
        return self._of([quota])[1]

    def of_queue(self, queue: Queue) -> tuple[tuple[str, ...], frozenset[str]]:
        return self._of(queue.quotas)
