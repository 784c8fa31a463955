"""Where a pod's claims let it go, as kube-scheduler's volume plugins judge it."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.placement.bound_pods import BoundPods
from gputally.analysis.placement.node_index import NodeIndex
from gputally.analysis.placement.node_sets import EVERY_NODE, NO_NODES, NodeSet, only, union
from gputally.model.objects import Key, Pod
from gputally.model.placement import Requirement, describe, selects
from gputally.model.placement_objects import PlacementObjects, StorageClass, Volume, VolumeClaim

# Each label that ties an older volume to a zone or region, and the label's present name.
_ZONE_LABELS = {
    "failure-domain.beta.kubernetes.io/zone": "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
    "topology.kubernetes.io/zone": "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region": "topology.kubernetes.io/region",
}
# These words of kube-scheduler give the likely answer where the storage objects cannot be read.
_UNBOUND = "pod has unbound immediate PersistentVolumeClaims"


class ClaimCheck(Struct, frozen=True, kw_only=True):
    name: str
    nodes: NodeSet = EVERY_NODE  # those from which it can be mounted
    state: str = ""  # why it is not all of them, as words that follow the claim's name
    held_by: tuple[Key, ...] = ()  # pods that must end before another may mount it
    unevaluated: str = ""
    needs_existing_volume: bool = False
    is_first_come: bool = False  # the first pod that is placed with it limits where others can go
    is_dra: bool = False


class VolumeChecker:
    def __init__(self, objects: PlacementObjects, nodes: NodeIndex, bound: BoundPods) -> None:
        self._objects, self._nodes, self._bound = objects, nodes, bound

    def claims_of(self, pod: Pod) -> list[ClaimCheck]:
        """Its volumes' claims, and those of its DRA claims that limit it in the same way."""
        checks = [self._check(pod, name) for name in pod.placement.volume_claims]
        for claim in pod.placement.devices.limiting:
            nodes = self._nodes.selected(claim.nodes)
            checks.append(ClaimCheck(name=claim.name, nodes=nodes, state=claim.state, is_dra=True))
        return checks

    def _check(self, pod: Pod, name: str) -> ClaimCheck:
        claim = (self._objects.volume_claims or {}).get((pod.namespace, name))
        if claim is None:
            return self._absent(pod, name)
        if claim.terminating:
            return _unusable(name, "is being deleted")
        if claim.phase == "Lost":
            return _unusable(name, f"has lost its volume {claim.volume}")
        if claim.phase == "Bound":
            return self._bound_claim(claim)
        check = self._unbound_claim(claim)
        if check.unevaluated and _UNBOUND in pod.message:
            return replace(check, nodes=NO_NODES, state="is not bound to a volume")
        return check

    def _absent(self, pod: Pod, name: str) -> ClaimCheck:
        claims = self._objects.volume_claims
        missing = _unusable(name, "does not exist")
        unreadable = _unreadable(name, "persistentvolumeclaims")
        if f'persistentvolumeclaim "{name}" not found' in pod.message:
            return (
                missing
                if claims is not None
                else replace(missing, unevaluated=unreadable.unevaluated)
            )
        if _UNBOUND in pod.message and not claims and len(pod.placement.volume_claims) == 1:
            return replace(unreadable, nodes=NO_NODES, state="is not bound to a volume")
        # The scheduler looks for claims first, so any other words of its own mean that it found
        # this one. A dump with no claims at all is then incomplete.
        return unreadable if claims is None or (not claims and pod.message) else missing

    def _bound_claim(self, claim: VolumeClaim) -> ClaimCheck:
        name = claim.key[1]
        volume = (self._objects.volumes or {}).get(claim.volume)
        if volume is None and not self._objects.volumes:
            return _unreadable(name, "persistentvolumes")
        if volume is None:
            return _unusable(name, f"is bound to the volume {claim.volume}, which does not exist")
        exclusive = "ReadWriteOncePod" in claim.access_modes
        users = self._bound.mounting(claim.key) if exclusive else ()
        zones = [f"{key}={volume.labels[key]}" for key in _ZONE_LABELS if key in volume.labels]
        where = ",".join(zones) if zones and not any(volume.nodes) else describe(volume.nodes)
        return ClaimCheck(
            name=name,
            nodes=self._nodes.selected(volume.nodes) & self._in_zone_of(volume),
            state=f"is bound to the volume {volume.name}, which is only on nodes with {where}",
            held_by=tuple(user.key for user in users),
            is_first_come=exclusive,
        )

    def _in_zone_of(self, volume: Volume) -> NodeSet:
        """A node with no zone or region label at all is let through."""
        nodes, allowed = self._nodes, self._nodes.all
        for label in _ZONE_LABELS.keys() & volume.labels.keys():
            zones = tuple(volume.labels[label].split("__"))
            by_own_name = (Requirement(label, "In", zones),)
            by_new_name = (
                Requirement(label, "DoesNotExist"),
                Requirement(_ZONE_LABELS[label], "In", zones),
            )
            unlabelled = tuple(Requirement(key, "DoesNotExist") for key in _ZONE_LABELS)
            allowed &= nodes.selected((by_own_name, by_new_name, unlabelled))
        return allowed

    def _unbound_claim(self, claim: VolumeClaim) -> ClaimCheck:
        name, classes = claim.key[1], self._objects.storage_classes
        if claim.storage_class and not classes:
            return _unreadable(name, "storageclasses")
        storage_class = (classes or {}).get(claim.storage_class)
        if storage_class is None and claim.storage_class:
            return _unusable(name, f"is unbound, and its class {claim.storage_class} is missing")
        if storage_class is None or not storage_class.waits_for_pod or claim.volume:
            return _unusable(name, "is not bound to a volume")
        volumes = self._objects.volumes
        check = self._bound_with_its_pod(claim, storage_class, list((volumes or {}).values()))
        # An existing volume can only open nodes on which none can be provisioned.
        if volumes is None and self._nodes.all & ~check.nodes:
            return _unreadable(name, "persistentvolumes")
        return check

    def _bound_with_its_pod(
        self, claim: VolumeClaim, storage_class: StorageClass, volumes: Sequence[Volume]
    ) -> ClaimCheck:
        nodes, name = self._nodes, claim.key[1]
        provisioned = nodes.selected(storage_class.nodes) if storage_class.provisions else NO_NODES
        if claim.selected_node:
            number = nodes.numbers.get(claim.selected_node)
            return ClaimCheck(
                name=name,
                nodes=NO_NODES if number is None else only(number) & provisioned,
                state=f"is being provisioned for the node {claim.selected_node}",
            )
        suitable = [volume for volume in volumes if _suits(volume, claim)]
        reserved = [volume for volume in suitable if volume.claim == claim.key]
        existing = union(nodes.selected(volume.nodes) for volume in reserved or suitable)
        state = f"can get a volume of the class {storage_class.name} only on other nodes"
        if not provisioned | existing:
            state = f"is unbound, and no volume of the class {storage_class.name} is free for it"
        return ClaimCheck(
            name=name,
            nodes=provisioned | existing,
            state=state,
            needs_existing_volume=bool(existing & ~provisioned),
            is_first_come=True,
        )


def _suits(volume: Volume, claim: VolumeClaim) -> bool:
    if volume.storage_class != claim.storage_class:
        return False
    if volume.size < claim.size or volume.block != claim.block:
        return False
    if volume.claim:
        return volume.claim == claim.key
    has_modes = claim.access_modes <= volume.access_modes
    return volume.available and has_modes and selects(claim.volume_selector, volume.labels)


def _unusable(name: str, state: str) -> ClaimCheck:
    return ClaimCheck(name=name, nodes=NO_NODES, state=state)


def _unreadable(name: str, kind: str) -> ClaimCheck:
    return ClaimCheck(name=name, unevaluated=f"its claim {name}, since {kind} cannot be read")
