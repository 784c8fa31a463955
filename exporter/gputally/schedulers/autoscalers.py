"""Node autoscalers, which can serve work that fits no node of the present cluster.

Their node groups are in no object that we read. So what they may do is never judged, and only makes
an answer uncertain.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from gputally.kube.events import ADDS_NO_NODE, ClusterEvent
from gputally.model.cluster import Schedule, Submission
from gputally.model.objects import Key, Node, Pod

# This is how long Cluster Autoscaler and Karpenter wait for a new node by default.
_PROVISIONING_SECONDS = 15 * 60
# The labels and taints by which a node shows that an autoscaler runs in its cluster.
_NODE_KEYS = frozenset(
    {
        "karpenter.sh/nodepool",
        "karpenter.sh/provisioner-name",
        "DeletionCandidateOfClusterAutoscaler",
        "ToBeDeletedByClusterAutoscaler",
    }
)
_MAY_ADD_A_NODE = "the nodes that the cluster's autoscaler could add"


class Autoscalers:
    def __init__(
        self, events: Sequence[ClusterEvent], nodes: Iterable[Node], pods: Iterable[Pod], now: float
    ) -> None:
        self._now = now
        self._is_present = bool(events) or any(map(_shows_an_autoscaler, nodes))
        unplaced = {pod.key: pod.uid for pod in pods if not pod.node} if events else {}
        self._latest: dict[Key, ClusterEvent] = {}
        for event in sorted(events, key=lambda event: event.last_seen):
            key = event.namespace, event.about.name
            if key in unplaced and event.is_about(unplaced[key]):
                self._latest[key] = event

    def with_doubts(self, schedule: Schedule) -> Schedule:
        if not self._is_present:
            return schedule
        events: dict[Key | None, list[ClusterEvent]] = {}
        for pod, event in self._latest.items():
            if member := schedule.members.get(pod):
                events.setdefault(member.submission, []).append(event)
        submissions = tuple(
            self._doubted(submission, events.get(submission.key, []))
            if submission.waiting
            else submission
            for submission in schedule.submissions
        )
        return replace(schedule, submissions=submissions)

    def _doubted(self, submission: Submission, events: Sequence[ClusterEvent]) -> Submission:
        """`events` has the latest event of each of its unplaced pods that has one."""
        scale_ups = [event for event in events if event.reason != ADDS_NO_NODE]
        for event in scale_ups:
            if self._now - event.last_seen < _PROVISIONING_SECONDS:
                doubt = f"the node that an autoscaler has chosen for it ({event.message})"
                return replace(submission, unevaluated=(*submission.unevaluated, doubt))
        if events and not scale_ups:
            return submission
        doubts = (*submission.unevaluated_if_no_node_fits, _MAY_ADD_A_NODE)
        return replace(submission, unevaluated_if_no_node_fits=doubts)


def _shows_an_autoscaler(node: Node) -> bool:
    keys = (*(taint.key for taint in node.taints), *(node.labels.keys() & _NODE_KEYS))
    return not _NODE_KEYS.isdisjoint(keys)
