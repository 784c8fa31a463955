"""Puts a list of objects in the control plane, and gets kube-scheduler's verdict on a pod.

The scheduler's caches lag behind the API server, each kind by itself. So every write is counted,
and no pod is submitted until the scheduler's own count of handled changes has caught up. A pod is
never retried: it is removed and created again, which leaves back-off no part to play.
"""

import contextlib
import copy
from collections import Counter
from typing import NamedTuple

from tests.differential import objects
from tests.differential.control_plane import Refused, control_plane, until
from tests.differential.objects import KINDS, key_of

SELECTED_NODE = "volume.kubernetes.io/selected-node"
# The scheduler counts only additions of these kinds. A kind's changes reach it in order, so a
# harmless object that is added last shows that the earlier changes have arrived.
MARKERS = {
    "PersistentVolume": objects.volume("marker", "marker"),
    "PersistentVolumeClaim": objects.volume_claim("marker", "default", "marker"),
    "ResourceSlice": objects.resource_slice("marker", 0, ""),
    "ResourceClaim": objects.make("ResourceClaim", "marker", "default", spec={}),
    "Pod": objects.pod("marker", "default", {}, nodeName="marker"),
}


class Verdict(NamedTuple):
    node: str | None
    message: str
    submitted: dict  # the pod as the API server admitted it, before the scheduler saw it


class LiveCluster:
    def __init__(self, plane):
        self.plane, self.api = plane, plane.api
        self.loaded = {}  # by key, what was asked for; None once the scheduler has changed it
        self.submitted = []  # the keys of pods that were left to the scheduler
        self.cached_pods = set()  # the keys of pods that take room in the scheduler's cache
        self.stored = {}  # by key, the metadata that the API server gave
        self.expected = Counter()
        self.unconfirmed_kinds = set()
        self.caught_up = True
        for item in objects.SHARED:
            self.api("POST", _path(*key_of(item)[:2]), item)
            if item["kind"] in ("StorageClass", "DeviceClass"):
                self._expect(f"{item['kind']}Add")
        until(self._has_default_namespace, "the default namespace")

    def load(self, items):
        """Makes the cluster hold just these objects. Only those that differ are written.

        Pods without a node are submitted last, in order, and their verdicts are returned by key.
        """
        waiting = [item for item in objects.of_kind("Pod", items) if "nodeName" not in item["spec"]]
        wanted = {key_of(item): item for item in items if item not in waiting}
        stale = {key for key, item in self.loaded.items() if wanted.get(key, {}) != item}
        stale |= {key for key, item in self.loaded.items() if _consumers(item) & stale}
        self._withdraw_submitted()
        if stale or wanted.keys() - self.loaded.keys():
            # A refused pod that the scheduler still knew would be retried on these changes.
            self._catch_up()
        for key in stale:
            del self.loaded[key]
            self._erase(key)
        for kind in KINDS:
            for key, item in wanted.items():
                if key[0] == kind and key not in self.loaded:
                    self._create(item)
                    self._write_status(item)
                    self.loaded[key] = copy.deepcopy(item)
        self.plane.erase("events", prefix=True)
        return {key_of(pod): self.submit(pod) for pod in waiting}

    def submit(self, pod):
        """Creates the pod and waits until it is bound or refused. It stays until the next load."""
        self._catch_up()
        key = key_of(pod)
        created = self.api("POST", _path(*key[:2]), pod)
        self.submitted.append(key)
        node, message = until(lambda: self._decision(pod), f"a verdict on {key}")
        if node:
            self.cached_pods.add(key)
            self._expect("AssignedPodAdd")
            for name in objects.device_claims_of(pod):
                self.loaded["ResourceClaim", key[1], name] = None
        elif "nominatedNodeName" in pod.get("status", {}):
            # This reaches the scheduler's queue before any pod that is created later.
            self.api("PATCH", f"{_path(*key)}/status", {"status": pod["status"]})
        return Verdict(node, message, _as_kubectl_prints(created, "Pod"))

    def withdraw_last(self):
        """Deletes the pod that was submitted last, so that the scheduler cannot retry it."""
        self._erase(self.submitted.pop())
        self._expect("UnschedulablePodDelete")

    def dump(self):
        return [
            _as_kubectl_prints(item, kind)
            for kind in KINDS
            for item in self.api("GET", _path(kind))["items"]
        ]

    def _decision(self, pod):
        current = self.api("GET", _path(*key_of(pod)))
        if node := current["spec"].get("nodeName"):
            return node, ""
        for condition in current["status"].get("conditions", []):
            if condition.get("reason") in ("Unschedulable", "SchedulingGated"):
                return None, condition["message"]
        for name in objects.volume_claims_of(pod):
            key = ("PersistentVolumeClaim", pod["metadata"]["namespace"], name)
            if self.loaded.get(key) and "volumeName" not in self.loaded[key]["spec"]:
                self._bind_if_chosen(key)
        return None

    def _bind_if_chosen(self, claim_key):
        """Acts as provisioner and volume controller, for whom the scheduler waits."""
        _, namespace, name = claim_key
        claim = self.api("GET", _path(*claim_key))
        if node := claim["metadata"].get("annotations", {}).get(SELECTED_NODE):
            reach = objects.nodes_with(objects.HOSTNAME, [node])
            disk = objects.volume(f"{namespace}-{name}", claim["spec"]["storageClassName"])
            disk["spec"]["nodeAffinity"] = {"required": reach}
            disk["spec"]["claimRef"] = {"namespace": namespace, "name": name}
            self._create(disk)
        for disk in self.api("GET", _path("PersistentVolume"))["items"]:
            owner = disk["spec"].get("claimRef", {})
            if (owner.get("namespace"), owner.get("name")) == (namespace, name):
                binding = {
                    "metadata": {"annotations": objects.BIND_COMPLETED},
                    "spec": {"volumeName": disk["metadata"]["name"]},
                }
                self.api("PATCH", _path(*claim_key), binding)
                self.loaded[claim_key] = None
                self.loaded["PersistentVolume", None, disk["metadata"]["name"]] = None

    def _create(self, item):
        key = key_of(item)
        metadata = {
            name: value for name, value in item["metadata"].items() if "deletion" not in name
        }
        if item["kind"] == "ResourceSlice":
            # The scheduler merges quick changes to slices of one name, which would spoil the count.
            metadata = {"name": f"{key[2]}-{self.expected['ResourceSliceAdd']}"}
        created = self.api("POST", _path(*key[:2]), item | {"metadata": metadata})
        self.stored[key] = created["metadata"]
        self.unconfirmed_kinds.discard(item["kind"])
        if item["kind"] == "Pod":
            self.cached_pods.add(key)
        self._expect("AssignedPodAdd" if item["kind"] == "Pod" else f"{item['kind']}Add")

    def _write_status(self, item):
        """Only a node keeps the status that it is created with."""
        key, status = key_of(item), copy.deepcopy(item.get("status"))
        if not status or item["kind"] == "Node":
            return
        for consumer in status.get("reservedFor", []):
            consumer["uid"] = self.stored["Pod", key[1], consumer["name"]]["uid"]
        self.api("PATCH", f"{_path(*key)}/status", {"status": status})
        if grace := item["metadata"].get("deletionGracePeriodSeconds"):
            self.api("DELETE", _path(*key), {"gracePeriodSeconds": grace})
        if status.get("phase") in ("Succeeded", "Failed"):
            self._uncache(key)
        # The scheduler reads nothing in a running pod's status.
        if item["kind"] != "Pod" or grace:
            self.unconfirmed_kinds.add(item["kind"])

    def _withdraw_submitted(self):
        while self.submitted:
            self.withdraw_last()

    def _erase(self, key):
        kind, namespace, name = key
        if kind == "ResourceSlice":
            name = self.stored[key]["name"]
        folder = "minions" if kind == "Node" else KINDS[kind][1]
        self.plane.erase("/".join(filter(None, (folder, namespace, name))))
        if kind == "Node":
            self._expect("NodeDelete")
        elif kind == "Pod":
            self._uncache(key)
        else:
            self.unconfirmed_kinds.add(kind)

    def _uncache(self, pod_key):
        if pod_key in self.cached_pods:
            self.cached_pods.remove(pod_key)
            self._expect("AssignedPodDelete")

    def _expect(self, event):
        self.expected[event] += 1
        self.caught_up = False

    def _catch_up(self):
        markers = [MARKERS[kind] for kind in self.unconfirmed_kinds]
        for marker in markers:
            self._create(marker)
        self._wait_for_counts()
        for marker in markers:
            self._erase(key_of(marker))
        # Only a pod's going makes the scheduler retry others, so only that is waited for.
        self.unconfirmed_kinds.clear()
        self._wait_for_counts()

    def _wait_for_counts(self):
        try:
            until(lambda: self.caught_up or not self._unhandled(), "the scheduler to catch up")
        except TimeoutError as error:
            error.add_note(f"It has not handled {self._unhandled()}.")
            raise
        self.caught_up = True

    def _unhandled(self):
        handled = Counter(self.plane.events_handled())
        # A pod that is bound leaves the queue at once, before it is withdrawn.
        bound = len(self.cached_pods.intersection(self.submitted))
        expected = self.expected + Counter(UnschedulablePodDelete=bound)
        if extra := [event for event in expected if handled[event] > expected[event]]:
            raise RuntimeError(f"uncounted {extra}: handled {handled}, expected {expected}")
        return expected - handled

    def _has_default_namespace(self):
        with contextlib.suppress(Refused):
            return self.api("GET", _path("Namespace", None, "default"))


@contextlib.contextmanager
def live_cluster():
    with control_plane() as plane:
        yield LiveCluster(plane)


def _path(kind, namespace=None, name=None):
    version, plural = KINDS[kind]
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    return "/".join(filter(None, (root, namespace and f"namespaces/{namespace}", plural, name)))


def _consumers(item):
    """The keys of the pods whose UIDs a ResourceClaim holds."""
    reserved = (item or {}).get("status", {}).get("reservedFor", [])
    return {("Pod", item["metadata"]["namespace"], consumer["name"]) for consumer in reserved}


def _as_kubectl_prints(item, kind):
    item["metadata"].pop("managedFields", None)
    return {"apiVersion": KINDS[kind][0], "kind": kind} | item
