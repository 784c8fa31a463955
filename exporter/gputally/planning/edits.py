"""Applies the flags that end work, add or uncordon nodes, and set quotas."""

import difflib
import math
import re
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from gputally.analysis.waiting.lookup import AmbiguousNameError, Found, NoSuchWorkloadError, find
from gputally.model.cluster import Cluster, QueueId, Submission, WorkloadId
from gputally.model.errors import UserError
from gputally.model.node_state import is_temporary, why_unavailable
from gputally.model.objects import DeviceRef, Node, Pod
from gputally.model.pod_life import UNEVENTFUL
from gputally.model.text import join_names
from gputally.model.workload_name import parse_workload_name
from gputally.planning.draft import PLANNING, Draft
from gputally.sharing.resources import gpus_in
from gputally.vendors.cluster_vendors import Vendors

MOST_ADDED_NODES = 1000
_MOST_QUOTA = 10**9
_HOST_NAME = "kubernetes.io/hostname"
_NAMES_A_NODE = re.compile(r"(node|host|instance)[-_]?(name|id)?$", re.IGNORECASE)
_CORDON = "node.kubernetes.io/unschedulable"
# `kubectl drain` leaves the pods of these owners, and a new node gets its own.
ON_EVERY_NODE = ("DaemonSet", "Node")


def _suggestion(name: str, known: Collection[str]) -> str:
    alike = [other for other in known if other[:2] == name[:2] or other[-2:] == name[-2:]]
    close = difflib.get_close_matches(name, alike[:500], n=1, cutoff=0.7)
    return f". Did you mean {close[0]}?" if close else ""


def node_named(draft: Draft, name: str) -> Node:
    name = name.removeprefix("node/")
    if not name:
        raise UserError("the name of a node is empty")
    if name not in draft.nodes or name in draft.copies:
        raise UserError(f"there is no node {name}{_suggestion(name, draft.nodes)}")
    return draft.nodes[name]


def records_of(cluster: Cluster, workload: WorkloadId) -> list[Submission]:
    return [own for own in cluster.submissions_in(workload.namespace) if own.workload == workload]


def _pods_of(cluster: Cluster, found: Found) -> list[Pod]:
    """Finding a pod's workload is slow, so only pods with a telling name or a record are asked."""
    keys = {submission.key for submission in found.submissions}
    members = {
        pod
        for schedule in cluster.schedules
        for pod, member in schedule.members.items()
        if member.submission in keys and cluster.workloads[pod] == found.workload
    }
    if found.submissions and len(found.submissions) < len(records_of(cluster, found.workload)):
        return [pod for pod in cluster.pods_in(found.workload.namespace) if pod.key in members]
    name = found.workload.name
    return [
        pod
        for pod in cluster.pods_in(found.workload.namespace)
        if pod.key in members
        or (
            (pod.name == name or (pod.owner and pod.owner.name.startswith(name[:40])))
            and cluster.workloads[pod.key] == found.workload
        )
    ]


def to_remove(cluster: Cluster, text: str) -> Found:
    try:
        found = find(cluster, parse_workload_name(text))
    except NoSuchWorkloadError as error:
        raise NoSuchWorkloadError(f"--remove: {error}") from None
    if found.namesakes:
        names = (f"{w.namespace}/{w.kind}/{w.name}" for w in (found.workload, *found.namesakes))
        raise AmbiguousNameError(
            f"--remove {text} could mean {join_names(names)}: give one of them"
        )
    return found


def remove(draft: Draft, text: str) -> None:
    cluster = draft.cluster
    found = to_remove(cluster, text)
    workload = found.workload
    if found.pod and workload.kind != "Pod":
        draft.end_pod(found.pod)
        draft.touched.add(workload)
        draft.end_records(_records_of_one_pod(cluster, found))
        whose = f"{workload.namespace}/{workload.name}"
        draft.notes.append(
            f"{'/'.join(found.pod.key)} is taken to end for good, though {whose} may replace it."
        )
    else:
        end_workload(draft, found)


def end_workload(draft: Draft, found: Found) -> None:
    cluster, workload = draft.cluster, found.workload
    pods = _pods_of(cluster, found)
    for pod in pods:
        draft.end_pod(pod)
    draft.end_records(found.submissions)
    is_whole = len(found.submissions) == len(records_of(cluster, workload))
    (draft.removed if is_whole else draft.touched).add(workload)
    # A LeaderWorkerSet's leader owns the StatefulSet of its workers, which is deleted with it.
    names = {pod.name for pod in pods}
    for owned, state in cluster.controllers.items():
        is_of_a_pod = state.owner and state.owner.kind == "Pod" and state.owner.name in names
        if is_of_a_pod and owned.namespace == workload.namespace and owned not in draft.removed:
            end_workload(draft, Found(owned, records_of(cluster, owned)))


def _records_of_one_pod(cluster: Cluster, found: Found) -> list[Submission]:
    """A Deployment has a record for each pod, which ends with it. A job's record outlives a pod."""
    has_several = found.workload.kind in ("Deployment", "StatefulSet", "ReplicaSet")
    return [
        own
        for own in found.submissions
        if has_several and own.placed_pods + sum(pods.count for pods in own.demand.wanted) == 1
    ]


def uncordon(draft: Draft, name: str) -> None:
    node = node_named(draft, name)
    draft.uncordoned.add(node.name)
    taints = tuple(taint for taint in node.taints if taint.key != _CORDON)
    after = replace(node, cordoned=False, taints=taints)
    if after == node:
        draft.notes.append(f"{node.name} is not cordoned.")
    if state := why_unavailable(after):
        draft.notes.append(f"{node.name} is still {state}.")
    draft.put_node(after)


def add_nodes(draft: Draft, text: str, pods_on: dict[str, Iterable[Pod]], vendors: Vendors) -> None:
    name, colon, typed = text.partition(":")
    original = node_named(draft, name)
    if colon and not (typed.isascii() and typed.isdecimal() and typed.strip("0")):
        raise UserError(f"--add-node takes NODE or NODE:COUNT, with a count from 1, not {text!r}")
    count = int(typed.lstrip("0")[:9]) if colon else 1
    if len(draft.copies) + count > MOST_ADDED_NODES:
        raise UserError(f"a plan can add at most {MOST_ADDED_NODES} nodes")
    on_every_node = [
        pod
        for pod in pods_on[original.name]
        if pod.owner and pod.owner.kind in ON_EVERY_NODE and not pod.terminating
    ]
    slices = [own for own in draft.cluster.slices if own.node == original.name]
    number = 0
    for _ in range(count):
        copy = f"{original.name}-copy"
        while copy in draft.nodes:
            number += 1
            copy = f"{original.name}-copy-{number + 1}"
        draft.copies[copy] = original.name
        draft.put_node(_healthy_copy(original, copy, vendors))
        for pod in on_every_node:
            own = replace(pod, name=f"{pod.name}-{copy}", node=copy, life=UNEVENTFUL)
            draft.add_pod(own, draft.cluster.workloads[pod.key])
        for own_slice in slices:
            pool = f"{own_slice.pool}/{copy}"
            devices = tuple(
                replace(device, ref=DeviceRef(pool, device.ref.name), taints=())
                for device in own_slice.devices
            )
            draft.added_slices.append(replace(own_slice, node=copy, pool=pool, devices=devices))


def _healthy_copy(node: Node, name: str, vendors: Vendors) -> Node:
    # Drivers of local volumes put the node's name in labels of their own, and pin volumes to those.
    old_names = (node.name, node.labels.get(_HOST_NAME))
    naming = (k for k, v in node.labels.items() if v in old_names and _NAMES_A_NODE.search(k))
    return replace(
        node,
        name=name,
        uid="",
        labels=node.labels | dict.fromkeys((_HOST_NAME, *naming), name),
        allocatable=node.allocatable | gpus_in(node.capacity, vendors),
        ready=True,
        cordoned=False,
        taints=tuple(taint for taint in node.taints if not is_temporary(taint)),
    )


def set_quota(draft: Draft, text: str) -> None:
    """The whole form is [SCHEDULER/]QUEUE[:PART]=GPUS."""
    target, _, typed = text.rpartition("=")
    try:
        amount = float(typed)
    except ValueError:
        amount = math.nan
    if not target or not 0 <= amount <= _MOST_QUOTA:
        raise UserError(f"--quota takes QUEUE=GPUS, with a number from 0, not {text!r}")
    named, _, part = target.strip().partition(":")
    queue = _queue(draft.cluster, named)
    inputs = draft.inputs(draft.view(), [])
    new = PLANNING[queue.scheduler].with_quota(inputs, queue.name, part, amount)
    draft.put(new.kind, new.queue)
    draft.relieved.add(queue)
    draft.notes += [new.note] if new.note else []


def _queue(cluster: Cluster, text: str) -> QueueId:
    scheduler, _, name = text.rpartition("/")
    every = [q for own in cluster.schedules for q in own.queues if q.id.scheduler in PLANNING]
    found = [q.id for q in every if q.id.name == name and scheduler in ("", q.id.scheduler)]
    if len(found) > 1:
        names = join_names(f"{queue.scheduler}/{name}" for queue in found)
        raise UserError(f"--quota: {name} could mean {names}: give one of them")
    if not found:
        hint = _suggestion(name, [queue.id.name for queue in every])
        unread = f" ({cluster.unread_schedulers[0]})" if cluster.unread_schedulers else ""
        raise UserError(
            f"--quota: there is no ClusterQueue, Volcano or KAI queue {text}{unread}{hint}"
        )
    return found[0]
