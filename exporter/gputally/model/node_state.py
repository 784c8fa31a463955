"""Taints that say that a node is unwell or on its way out, and not that it is reserved."""

from gputally.model.objects import Node
from gputally.model.placement import BLOCKING_EFFECTS, Taint

_CORDONED = Taint("node.kubernetes.io/unschedulable", "NoSchedule")
_NOT_READY = Taint("node.kubernetes.io/not-ready", "NoSchedule")

# Each of these is set and lifted by a controller, so a toleration is never the cure.
_TEMPORARY_PREFIXES = (
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
    "node.kubernetes.io/unschedulable",
    "node.kubernetes.io/memory-pressure",
    "node.kubernetes.io/disk-pressure",
    "node.kubernetes.io/pid-pressure",
    "node.kubernetes.io/network-unavailable",
    "node.kubernetes.io/out-of-service",
    "node.cloudprovider.kubernetes.io/",
    "ToBeDeletedByClusterAutoscaler",
    "karpenter.sh/disrupt",
    "karpenter.sh/unregistered",
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
    "cloud.google.com/impending-node-termination",
    "aws-node-termination-handler/",
    "amd-gpu-unhealthy",
)
# Network and storage agents, such as Cilium's, keep pods away until they have started.
_TEMPORARY_SUFFIX = "/agent-not-ready"


def is_temporary(taint: Taint) -> bool:
    known = taint.key.startswith(_TEMPORARY_PREFIXES) or taint.key.endswith(_TEMPORARY_SUFFIX)
    return known and taint.effect in BLOCKING_EFFECTS


def temporary_taints(node: Node) -> tuple[Taint, ...]:
    """This includes those that the node controller is about to set for the node's state."""
    taints = [taint for taint in node.taints if is_temporary(taint)]
    keys = {taint.key for taint in taints}
    if node.cordoned and _CORDONED.key not in keys:
        taints.append(_CORDONED)
    if not node.ready and keys.isdisjoint((_NOT_READY.key, "node.kubernetes.io/unreachable")):
        taints.append(_NOT_READY)
    return tuple(taints)


def is_available(node: Node) -> bool:
    return node.ready and not node.cordoned and not any(map(is_temporary, node.taints))


def why_unavailable(node: Node) -> str:
    if node.cordoned:
        return "cordoned"
    if not node.ready:
        return "not ready"
    return next((f"tainted {taint.key}" for taint in node.taints if is_temporary(taint)), "")
