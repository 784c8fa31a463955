"""Which pool a GPU node is in."""

from collections.abc import Sequence

from gputally.model.objects import Node

# A scheduler's own grouping says more than the cloud's, so it comes first.
POOL_LABELS = (
    "kai.scheduler/node-pool",
    "volcano.sh/nodegroup-name",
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


def pool_of(node: Node, models: Sequence[str]) -> str:
    return next(filter(None, map(node.labels.get, POOL_LABELS)), None) or min(models)
