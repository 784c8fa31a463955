"""A copy of the cluster that a plan edits. It holds only what differs, so it is cheap to make."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from msgspec.structs import replace

from gputally.kube.kinds import Kind
from gputally.kube.views import ApiView
from gputally.model.cluster import Cluster, QueueId, Submission, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Node, Pod, ResourceSlice
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.priority_classes import PRIORITY_CLASSES, Priorities
from gputally.schedulers.registry import ADAPTERS
from gputally.schedulers.unqueued.planning import after_ending
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS
from gputally.schedulers.workloads import JOBS, Ancestry
from gputally.sharing.request_sizes import RequestSizer, claim_uses

PLANNING = {name: adapter.planning for name, adapter in ADAPTERS.items() if adapter.planning}


def places_its_pods(scheduler: str) -> bool:
    return scheduler in PLANNING and not ADAPTERS[scheduler].admits_to_other_schedulers


def quota_groups(cluster: Cluster) -> Callable[[QueueId], Hashable]:
    """The function gives the same value for all queues that draw on the same quota."""
    lending = {queue.id: queue.lending_group for own in cluster.schedules for queue in own.queues}

    def group_of(queue: QueueId) -> Hashable:
        if places_its_pods(queue.scheduler):
            return queue.scheduler
        return (queue.scheduler, lending[queue]) if lending.get(queue) else queue

    return group_of


def key_of(item: Any) -> Key:
    """An object of no namespace has only a name."""
    return getattr(item, "key", None) or ("", item.name)


class Draft:
    def __init__(self, view: ApiView, cluster: Cluster, sizer: RequestSizer) -> None:
        self.cluster, self.view_before, self._sizer = cluster, view, sizer
        self.nodes: dict[str, Node] = {node.name: node for node in cluster.nodes}
        self.changed_nodes: set[str] = set()
        self.drained: set[str] = set()
        self.uncordoned: set[str] = set()
        self.copies: dict[str, str] = {}  # the name of each added node's original
        self.added_slices: list[ResourceSlice] = []
        self.claims = dict(cluster.claims)
        self.ended: dict[Key, Pod] = {}
        self.new_pods: dict[Key, Pod] = {}  # A replacement has the name of the evicted pod.
        self.owners: dict[Key, WorkloadId] = {}  # of the new pods
        self.evicted: defaultdict[WorkloadId, list[Pod]] = defaultdict(list)
        self.removed: set[WorkloadId] = set()
        self.not_recreated: dict[WorkloadId, str] = {}  # why, for those that have a controller
        self.may_end: set[WorkloadId] = set()  # An eviction may cost them their other pods too.
        self.touched: set[WorkloadId] = set()  # Their schedulers' records must be read again.
        self.submitted: dict[WorkloadId, int] = {}  # with its place among the manifests
        self.doubts: defaultdict[WorkloadId, list[str]] = defaultdict(list)
        self.relieved: set[QueueId] = set()  # More of their quota may be left.
        self.objects: defaultdict[Kind[Any], dict[Key, Any]] = defaultdict(dict)  # None is deleted
        self.notes: list[str] = []
        self.priorities = Priorities(view.items(PRIORITY_CLASSES))
        self._ancestry = Ancestry(view.items(JOBS))

    def put(self, kind: Kind[Any], item: Any) -> None:
        self.objects[kind][key_of(item)] = item

    def put_node(self, node: Node) -> None:
        self.nodes[node.name] = node
        self.changed_nodes.add(node.name)

    def add_pod(self, pod: Pod, workload: WorkloadId) -> None:
        self.new_pods[pod.key], self.owners[pod.key] = pod, workload

    def end_pod(self, pod: Pod) -> None:
        if pod.finished:
            return
        self.ended[pod.key] = pod
        if pod.node:
            self.changed_nodes.add(pod.node)
        for schedule in self.cluster.schedules:
            if member := schedule.members.get(pod.key):
                self.relieved.add(member.queue)
        for use in claim_uses(pod) if pod.needs.of_claims else ():
            if claim := self.claims.get((pod.namespace, use.claim)):
                users = tuple(name for name in claim.reserved_for if name != pod.name)
                claim = replace(claim, reserved_for=users)
                self.claims[claim.key] = claim if users else replace(claim, devices=(), nodes=None)

    def end_records(self, submissions: Iterable[Submission]) -> None:
        for submission in submissions:
            self.relieved.add(submission.queue)
            if planning := PLANNING.get(submission.queue.scheduler):
                for name in (submission.key[1], *submission.other_names):
                    self.objects[planning.record_kind][submission.key[0], name] = None

    def view(self) -> ApiView:
        """Its nodes and pods are still those from before the changes."""
        listings = dict(self.view_before.listings)
        for kind, edits in self.objects.items():
            kept = [item for item in self.view_before.items(kind) if key_of(item) not in edits]
            items = (*kept, *filter(None, edits.values()))
            listings[kind] = replace(self.view_before.listing(kind), items=items)
        ended = group_by(self.ended.values(), lambda pod: pod.namespace)
        gone = {name: [p for p in own if p.key not in self.new_pods] for name, own in ended.items()}
        quotas = listings.get(RESOURCE_QUOTAS) or self.view_before.listing(RESOURCE_QUOTAS)
        items = tuple(after_ending(quota, gone.get(quota.key[0], ())) for quota in quotas.items)
        listings[RESOURCE_QUOTAS] = replace(quotas, items=items)
        return ApiView(self.view_before.now, listings)

    def preempting_queues(self, view: ApiView) -> set[QueueId]:
        return {
            QueueId(scheduler, name)
            for scheduler, planning in PLANNING.items()
            for name in planning.preempting_queues(view)
        }

    def inputs(self, view: ApiView, pods: list[Pod]) -> SchedulerInputs:
        return SchedulerInputs(
            view=view,
            nodes=tuple(self.nodes.values()),
            pods=pods,
            succeeded_pods=self.cluster.succeeded_pods,
            priorities=self.priorities,
            ancestry=self._ancestry,
            sizer=self._sizer,
            namespaces=self.cluster.placement_objects.namespaces,
        )
