"""Which Kueue Workload a pod belongs to."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from gputally.model.cluster import WorkloadId
from gputally.model.objects import Key, Owner, Pod
from gputally.schedulers.kueue.workloads import SLICE_NAME, Workload
from gputally.schedulers.workloads import Ancestry, workload_id
from gputally.sharing.resources import is_gpu_resource
from gputally.vendors.cluster_vendors import Vendors

WORKLOAD = "kueue.x-k8s.io/workload"
QUEUE_NAME = "kueue.x-k8s.io/queue-name"
POD_GROUP = "kueue.x-k8s.io/pod-group-name"
POD_SET = "kueue.x-k8s.io/podset"
CLUSTER_QUEUE = "kueue.x-k8s.io/cluster-queue-name"
ADMISSION_GATE = "kueue.x-k8s.io/admission"

_ELASTIC_GATE = "kueue.x-k8s.io/elastic-job"
_JOB_SET = "jobset.sigs.k8s.io/jobset-name"
_LABELS = frozenset({POD_GROUP, CLUSTER_QUEUE, _JOB_SET})
_INTERMEDIATE_OWNERS = ("Job", "RayCluster")  # their own owners can have the Workload
_RAY_CLUSTER = re.compile(r"(.+?)(?:-raycluster)?-[a-z0-9]{5}")


class PodLinks:
    def __init__(self, workloads: Sequence[Workload], ancestry: Ancestry) -> None:
        self._workloads, self._ancestry = workloads, ancestry

    # A plan links no pods, so each table is made only when it is needed.
    @cached_property
    def _ordered(self) -> list[Workload]:
        """Of one owner's Workloads the last wins: an admitted one, or else an unfinished one."""
        return sorted(self._workloads, key=lambda own: (not own.finished, own.admitted))

    @cached_property
    def _by_key(self) -> dict[Key, Workload]:
        return {workload.key: workload for workload in self._ordered}

    @cached_property
    def _by_uid(self) -> dict[str, Workload]:
        return {uid: workload for workload in self._ordered for uid in workload.owner_uids}

    @cached_property
    def _by_owner(self) -> dict[tuple[str, str, str], Workload]:
        return {(w.key[0], w.owner.kind, w.owner.name): w for w in self._ordered if w.owner}

    @cached_property
    def _by_slice_name(self) -> dict[Key, Workload]:
        """Pods keep the name of the first slice of an elastic job, even once that is deleted."""
        return {(workload.key[0], workload.slice_name): workload for workload in self._ordered}

    @cached_property
    def _next_slices(self) -> dict[Key, Workload]:
        return {w.replaces: w for w in self._ordered if w.replaces and not w.finished}

    def candidates(self, pods: Sequence[Pod]) -> list[Pod]:
        """Leaves out, at little cost, most of the pods that can have no Workload."""
        by_uid = self._by_uid
        return [
            pod
            for pod in pods
            if pod.annotations
            or pod.placement.gates
            or not _LABELS.isdisjoint(pod.labels)
            or pod.uid in by_uid
            or (pod.owner and (pod.owner.uid in by_uid or pod.owner.kind in _INTERMEDIATE_OWNERS))
        ]

    def workload_of(self, pod: Pod) -> Workload | None:
        workload = next(filter(None, self._possible(pod)), None)
        if workload and _ELASTIC_GATE in pod.placement.gates:
            return self._next_slices.get(workload.key, workload)
        return workload

    def _possible(self, pod: Pod) -> Iterator[Workload | None]:
        if name := pod.annotations.get(SLICE_NAME) or pod.annotations.get(WORKLOAD):
            yield self._by_slice_name.get((pod.namespace, name))
        for name in (pod.annotations.get(WORKLOAD), group_name(pod)):
            yield self._by_key.get((pod.namespace, name or ""))
        for owner in self._ancestry.of_pod(pod):
            yield self._by_uid.get(owner.uid)
        # We do not watch the owners of a JobSet's Jobs or of a RayCluster, but names reveal them.
        for kind in ("JobSet", "TrainJob"):
            yield self._by_owner.get((pod.namespace, kind, pod.labels.get(_JOB_SET, "")))
        in_ray = pod.owner and pod.owner.kind == "RayCluster"
        if in_ray and pod.owner and (stem := _RAY_CLUSTER.fullmatch(pod.owner.name)):
            for kind in ("RayJob", "RayService"):
                yield self._by_owner.get((pod.namespace, kind, stem[1]))

    def submitted_as(self, workload: Workload, pods: Sequence[Pod]) -> WorkloadId:
        namespace, name = workload.key
        if workload.owner and workload.owner.kind != "Pod":
            return workload_id(namespace, self._ancestry.of_owner(namespace, workload.owner))
        if pods and pods[0].owner:
            return workload_id(namespace, self._ancestry.of_pod(pods[0]))
        # A group of bare pods has no owner but its Workload.
        grouped = bool(pods and group_name(pods[0]))
        owner = None if grouped else workload.owner
        return workload_id(namespace, [owner or Owner("Workload", name)])


def group_name(pod: Pod) -> str:
    return pod.annotations.get(POD_GROUP) or pod.labels.get(POD_GROUP, "")


def flavor_of(pod: Pod, workload: Workload, vendors: Vendors) -> str:
    own = [pod_set for pod_set in workload.pod_sets if pod_set.name == pod.labels.get(POD_SET)]
    flavors = {
        flavor
        for pod_set in own or workload.pod_sets
        for resource, flavor in pod_set.flavors.items()
        if is_gpu_resource(resource, vendors)
    }
    return flavors.pop() if len(flavors) == 1 else ""
