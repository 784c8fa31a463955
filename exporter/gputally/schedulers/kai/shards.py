"""A KAI shard sees only the nodes, queues and PodGroups of its own node pool.

The default shard, whose pool is "" here, sees only those that have no node-pool label.
"""

from collections.abc import Mapping
from functools import cached_property

from gputally.kube.dra import SLICES
from gputally.model.objects import Node, Pod
from gputally.model.placement import ANYWHERE, NODE_NAME, Requirement, Terms, both, term_of
from gputally.model.reasons import Cause, Reason
from gputally.schedulers import quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kai.charges import asks_for_cards, mig_slices
from gputally.schedulers.kai.objects import GPU, NODE_POOL, KaiGroup, KaiQueue

_MIG_ENABLED = "node-role.kubernetes.io/mig-enabled"
_MIG_STRATEGY = "nvidia.com/mig.strategy"


class Shards:
    def __init__(self, queues: Mapping[str, KaiQueue], inputs: SchedulerInputs) -> None:
        self._queues, self._inputs = queues, inputs
        self._parents = {(queue.pool, queue.parent) for queue in queues.values()}

    def nodes(self, pool: str) -> Terms:
        if pool:
            return (term_of({NODE_POOL: pool}),)
        return ((Requirement(NODE_POOL, "DoesNotExist"),),) if self._has_pools else ANYWHERE

    def nodes_for(self, pod: Pod, pool: str) -> Terms:
        if not asks_for_cards(pod) or not self._closed_to_cards:
            return self.nodes(pool)
        return both(self.nodes(pool), ((Requirement(NODE_NAME, "NotIn", self._closed_to_cards),),))

    def is_leaf(self, queue: KaiQueue) -> bool:
        return (queue.pool, queue.name) not in self._parents

    def why_skipped(self, group: KaiGroup) -> Cause | None:
        """What keeps its shard from scheduling it out of its queue at all."""
        path = quota_causes.with_ancestors(group.queue, self._queues)
        if not path:
            return quota_causes.queue_missing("queue", group.queue)
        if unseen := next((queue for queue in path if queue.pool != group.pool), None):
            which = "its queue" if unseen is path[0] else "its queue's ancestor"
            return Cause(
                Reason.QUEUE_MISSING,
                f"Its PodGroup belongs to {_shard(group.pool)}, which cannot see {which}"
                f" {unseen.name}: that belongs to {_shard(unseen.pool)}.",
                f"Give the workload and its queues the same label {NODE_POOL}.",
            )
        if path[-1].parent and path[-1].parent not in self._queues:
            return quota_causes.parent_missing(path[-1].name, path[-1].parent)
        return None if self.is_leaf(path[0]) else quota_causes.queue_has_children(group.queue)

    @cached_property
    def _has_pools(self) -> bool:
        return any(NODE_POOL in node.labels for node in self._inputs.nodes)

    @cached_property
    def _closed_to_cards(self) -> tuple[str, ...]:
        """KAI gives no whole card or fraction on a node that has mixed MIG, or GPUs under DRA."""
        with_dra = {found.node for found in self._inputs.view.items(SLICES) if found.devices}
        return tuple(
            node.name
            for node in self._inputs.nodes
            if node.allocatable.get(GPU) and (node.name in with_dra or _has_mixed_mig(node))
        )


def _shard(pool: str) -> str:
    return f"the shard of node pool {pool}" if pool else "the default shard"


def _has_mixed_mig(node: Node) -> bool:
    if node.labels.get(_MIG_STRATEGY) != "mixed":
        return False
    if _MIG_ENABLED in node.labels:
        return node.labels[_MIG_ENABLED].lower() in ("true", "t", "1")
    return mig_slices(node.allocatable) > 0
