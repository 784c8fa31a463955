"""Which pool each GPU node is in."""

from collections.abc import Iterable, Mapping, Sequence

from gputally.config.pools import Pool, overlap, parse_selector
from gputally.model.objects import Node
from gputally.model.placement import selects

_CLOUD_POOL_LABELS = (
    "cloud.google.com/gke-nodepool",
    "karpenter.sh/nodepool",
    "karpenter.sh/provisioner-name",
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "kubernetes.azure.com/agentpool",
    "agentpool",
    "cce.cloud.com/cce-nodepool",
    "alibabacloud.com/nodepool-id",
    "node.alibabacloud.com/nodepool-id",
)


class PoolMembership:
    def __init__(self, configured: tuple[Pool, ...], scheduler_labels: Iterable[str] = ()) -> None:
        # A scheduler's own grouping says more than the cloud's, so it comes first. A node with
        # the labels of two schedulers goes by the label whose name sorts first.
        self._pool_labels = (*sorted(scheduler_labels), *_CLOUD_POOL_LABELS)
        self._configured = configured
        self._selectors = [(parse_selector(pool.node_selector),) for pool in configured]
        self._names = {pool.name for pool in configured}

    def _selecting(self, labels: Mapping[str, str]) -> list[int]:
        return [n for n, terms in enumerate(self._selectors) if selects(terms, labels)]

    def of(self, node: Node, models: Sequence[str]) -> str:
        if found := self._selecting(node.labels):
            return self._configured[found[0]].name
        name = next(filter(None, map(node.labels.get, self._pool_labels)), None) or min(models)
        # A configured pool has only the nodes that its selector names.
        return f"{name}-other" if name in self._names else name

    def overlap(self, gpu_nodes: Iterable[Node]) -> str:
        for node in gpu_nodes:
            if len(found := self._selecting(node.labels)) > 1:
                return overlap(
                    self._configured, found[0], found[1], f"both select node {node.name}"
                )
        return ""
