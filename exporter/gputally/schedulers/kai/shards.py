"""A KAI shard sees only the nodes, queues and PodGroups of its own node pool.

The default shard, whose pool is "" here, sees only those that have no node-pool label.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from gputally.kube.dra import SLICES
from gputally.model.cluster import PodSet
from gputally.model.grouping import group_by
from gputally.model.node_state import temporary_taints
from gputally.model.objects import Node, Pod
from gputally.model.placement import (
    ANYWHERE,
    NODE_NAME,
    Placement,
    Requirement,
    Taint,
    Terms,
    Toleration,
    both,
    term_of,
)
from gputally.model.reasons import Cause, Reason
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kai.charges import asks_for_cards, mig_slices
from gputally.schedulers.kai.objects import GPU, NODE_POOL, KaiGroup, KaiQueue

_CONDITION_TAINTS = tuple(
    f"node.kubernetes.io/{name}"
    for name in (
        "unschedulable",
        "not-ready",
        "unreachable",
        "memory-pressure",
        "disk-pressure",
        "pid-pressure",
        "network-unavailable",
    )
)
_NO_WHOLE_CARDS = Cause(
    Reason.NO_MATCHING_NODE,
    f"Every GPU node of its shard has mixed MIG or GPUs under DRA, where KAI gives no {GPU}.",
    "Ask for a MIG profile, or use a ResourceClaim.",
)
_MIG_ENABLED = "node-role.kubernetes.io/mig-enabled"
_MIG_STRATEGY = "nvidia.com/mig.strategy"


class Shards:
    def __init__(self, queues: Mapping[str, KaiQueue], inputs: SchedulerInputs) -> None:
        self._queues, self._inputs = queues, inputs
        self._parents = {(queue.pool, queue.parent) for queue in queues.values()}
        self._placements: dict[Placement, Placement] = {}

    def nodes(self, pool: str) -> Terms:
        if pool:
            return (term_of({NODE_POOL: pool}),)
        return ((Requirement(NODE_POOL, "DoesNotExist"),),) if self._has_pools else ANYWHERE

    def placement_of(self, pod: Pod, pool: str) -> Placement:
        terms = self.nodes(pool)
        if asks_for_cards(pod) and self._closed_to_cards:
            terms = both(terms, ((Requirement(NODE_NAME, "NotIn", self._closed_to_cards),),))
        placement = gangs.narrow_placement(pod.placement, terms)
        if placement not in self._placements:
            self._placements[placement] = replace(placement, tolerations=self._honored(placement))
        return self._placements[placement]

    def _honored(self, placement: Placement) -> tuple[Toleration, ...]:
        """KAI skips a cordoned or unwell node, whatever a pod tolerates."""
        covered = [t for t in self._taints if any(own.covers(t) for own in placement.tolerations)]
        honored = [taint for taint in covered if not taint.key.startswith(_CONDITION_TAINTS)]
        if honored == covered:
            return placement.tolerations
        return tuple(Toleration(taint.key, "Equal", taint.value, taint.effect) for taint in honored)

    @cached_property
    def _taints(self) -> tuple[Taint, ...]:
        nodes = self._inputs.nodes
        return tuple(dict.fromkeys(t for n in nodes for t in (*n.taints, *temporary_taints(n))))

    def why_no_node(self, step: Sequence[PodSet], pool: str) -> Cause | None:
        """A node selector cannot say why KAI leaves those nodes out."""
        if pool in self._pools_without_cards and any(asks_for_cards(p.template) for p in step):
            return _NO_WHOLE_CARDS
        return None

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
    def _pools_without_cards(self) -> set[str]:
        closed = set(self._closed_to_cards)
        with_gpus = (n for n in self._inputs.nodes if n.allocatable.get(GPU))
        by_pool = group_by(with_gpus, lambda node: node.labels.get(NODE_POOL, ""))
        return {pool for pool, nodes in by_pool.items() if all(n.name in closed for n in nodes)}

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
