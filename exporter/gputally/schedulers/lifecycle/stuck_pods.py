"""Finds the pods that keep their place on a node although they do not run."""

from collections.abc import Iterable, Mapping, Sequence

from gputally.kube.events import SANDBOX_REASONS, ClusterEvent
from gputally.model.objects import Key, Node, Pod
from gputally.model.pod_life import PodFault, StuckPod, StuckState
from gputally.model.text import duration

_OVERDUE_SECONDS = 300
# The kubelet repeats a warning while it applies, though as seldom as every five minutes.
_WARNING_HOLDS_SECONDS = 900


def stuck_pods(
    pods: Iterable[Pod], events: Iterable[ClusterEvent], nodes: Sequence[Node], now: float
) -> dict[Key, StuckPod]:
    warnings: dict[Key, list[ClusterEvent]] = {}
    for event in events:
        is_recent = now - event.last_seen <= _WARNING_HOLDS_SECONDS
        if is_recent and event.about.kind == "Pod" and event.reason in SANDBOX_REASONS:
            warnings.setdefault((event.namespace, event.about.name), []).append(event)
    not_ready = {node.name for node in nodes if not node.ready}
    stuck = {}
    for pod in (pod for pod in pods if pod.node and not pod.finished):
        node_is_down = pod.node in not_ready
        if pod.life.grace_ends_at is not None:
            if (overdue := now - pod.life.grace_ends_at) > _OVERDUE_SECONDS:
                stuck[pod.key] = StuckPod(StuckState.TERMINATING, _overdue(overdue, node_is_down))
        elif fault := pod.life.fault or _sandbox_fault(pod, warnings, node_is_down):
            stuck[pod.key] = StuckPod(StuckState.CANNOT_START, fault)
    return stuck


def _overdue(seconds: float, node_is_down: bool) -> PodFault:
    node = ", and its node is not ready" if node_is_down else ""
    return PodFault("Terminating", f"its grace period ended {duration(seconds)} ago{node}")


def _sandbox_fault(
    pod: Pod, warnings: Mapping[Key, Sequence[ClusterEvent]], node_is_down: bool
) -> PodFault | None:
    if not pod.life.awaits_sandbox:
        return None
    # A StatefulSet gives a new pod the name of the one before, whose events outlive it.
    own = (event for event in warnings.get(pod.key, ()) if event.is_about(pod.uid))
    if latest := max(own, key=lambda event: event.last_seen, default=None):
        return PodFault(latest.reason, latest.message)
    return PodFault("NodeNotReady", f"{pod.node} is not ready") if node_is_down else None
