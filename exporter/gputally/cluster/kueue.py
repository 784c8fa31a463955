"""Kueue's queues and work, in the common model."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gputally.cluster.cohorts import Cohorts
from gputally.cluster.kueue_objects import (
    CLUSTER_QUEUES,
    COHORTS,
    FLAVORS,
    LOCAL_QUEUES,
    WORKLOADS,
    QuotaHolder,
    Workload,
)
from gputally.cluster.workloads import Ancestry, workload_id
from gputally.kube.views import View
from gputally.model.cluster import (
    Membership,
    PodSet,
    Queue,
    QueueId,
    Quota,
    Schedule,
    Scheduler,
    Submission,
    WorkloadId,
)
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Owner, Pod
from gputally.sharing.demand import Scale
from gputally.sharing.resources import is_gpu_resource

KINDS = (CLUSTER_QUEUES, COHORTS, FLAVORS, LOCAL_QUEUES, WORKLOADS)

_WORKLOAD = "kueue.x-k8s.io/workload"
_POD_GROUP = "kueue.x-k8s.io/pod-group-name"
_POD_SET = "kueue.x-k8s.io/podset"
_CLUSTER_QUEUE = "kueue.x-k8s.io/cluster-queue-name"

Selectors = Mapping[str, dict[str, str]]  # node labels, by flavor


def read(view: View, pods: Sequence[Pod], ancestry: Ancestry, scale: Scale) -> Schedule:
    cluster_queues = view.items(CLUSTER_QUEUES)
    names = {each.name for each in cluster_queues}
    local_queues = {each.key: each for each in view.items(LOCAL_QUEUES)}
    selectors = {each.name: each.node_labels for each in view.items(FLAVORS)}
    cohorts = Cohorts(cluster_queues, view.items(COHORTS))
    # Finished ones first, so that a live Workload of the same owner replaces them in the index.
    workloads = sorted(view.items(WORKLOADS), key=lambda each: (not each.finished, each.key))
    by_key = {each.key: each for each in workloads}
    by_owner = {uid: each for each in workloads for uid in each.owner_uids}

    def queue_of(workload: Workload) -> QueueId:
        local = local_queues.get((workload.key[0], workload.local_queue))
        through_local = local.cluster_queue if local and local.cluster_queue in names else ""
        return QueueId(Scheduler.KUEUE, workload.cluster_queue or through_local)

    members: dict[Key, Membership] = {}
    pod_of: dict[Key, Pod] = {}
    for pod in pods if workloads or names else ():
        if workload := _workload_of(pod, ancestry, by_key, by_owner):
            members[pod.key] = Membership(queue_of(workload), _flavor(pod, workload), workload.key)
            pod_of[workload.key] = pod
        elif pod.labels.get(_CLUSTER_QUEUE) in names:
            members[pod.key] = Membership(QueueId(Scheduler.KUEUE, pod.labels[_CLUSTER_QUEUE]))
    submissions = []
    for each in workloads:
        local = local_queues.get((each.key[0], each.local_queue))
        submissions.append(
            Submission(
                key=each.key,
                queue=queue_of(each),
                workload=_submitted_as(each, pod_of.get(each.key), ancestry),
                admitted=each.admitted,
                dormant=each.finished or not each.active,
                stopped=local is not None and not local.open,
                pod_sets=_pod_sets(each, selectors),
            )
        )
    queues = tuple(_queue(each, cohorts, selectors, scale) for each in cluster_queues)
    return Schedule(queues, tuple(submissions), members)


def _workload_of(
    pod: Pod, ancestry: Ancestry, by_key: Mapping[Key, Workload], by_owner: Mapping[str, Workload]
) -> Workload | None:
    names = (pod.annotations.get(_WORKLOAD), (pod.labels | pod.annotations).get(_POD_GROUP))
    for name in filter(None, names):
        if named := by_key.get((pod.namespace, name)):
            return named
    return next((by_owner[each.uid] for each in ancestry.of_pod(pod) if each.uid in by_owner), None)


def _submitted_as(workload: Workload, pod: Pod | None, ancestry: Ancestry) -> WorkloadId:
    namespace, name = workload.key
    if workload.owner and workload.owner.kind != "Pod":
        return workload_id(namespace, ancestry.of_owner(namespace, workload.owner))
    if pod and pod.owner:
        return workload_id(namespace, ancestry.of_pod(pod))
    # A group of bare pods has no owner but its Workload.
    alone = pod is None or _POD_GROUP not in pod.labels | pod.annotations
    return workload_id(namespace, [(alone and workload.owner) or Owner("Workload", name)])


def _flavor(pod: Pod, workload: Workload) -> str:
    own = [each for each in workload.pod_sets if each.name == pod.labels.get(_POD_SET)]
    flavors = {
        flavor
        for pod_set in own or workload.pod_sets
        for resource, flavor in pod_set.flavors.items()
        if is_gpu_resource(resource)
    }
    return flavors.pop() if len(flavors) == 1 else ""


def _pod_sets(workload: Workload, selectors: Selectors) -> tuple[PodSet, ...]:
    pod_sets = []
    for each in workload.pod_sets:
        selector = dict(each.template.node_selector)
        for flavor in each.flavors.values():
            selector |= selectors.get(flavor, {})
        pod_sets.append(PodSet(each.count, replace(each.template, node_selector=selector)))
    return tuple(pod_sets)


def _queue(queue: QuotaHolder, cohorts: Cohorts, selectors: Selectors, scale: Scale) -> Queue:
    gpu_terms = (key for key in queue.terms if is_gpu_resource(key[1]))
    quotas = []
    for flavor, keys in group_by(gpu_terms, lambda key: key[0]).items():
        selector = selectors.get(flavor, {})
        nominal = {key[1]: queue.terms[key].nominal for key in keys}
        ceilings = {key[1]: c for key in keys if (c := cohorts.ceiling(queue, key)) is not None}
        limit = scale.quota(ceilings, selector) if ceilings else None
        quotas.append(Quota(flavor, scale.quota(nominal, selector), limit, selector))
    return Queue(QueueId(Scheduler.KUEUE, queue.name), queue.open, "", queue.cohort, tuple(quotas))
