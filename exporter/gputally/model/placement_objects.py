"""The objects, other than nodes and pods, that decide where a pod may go."""

from collections.abc import Mapping

from msgspec import Struct

from gputally.model.objects import ClaimUse, Key, ResourceClaim, Resources
from gputally.model.placement import ANYWHERE, Terms, Toleration


class VolumeClaim(Struct, frozen=True):
    key: Key
    phase: str
    volume: str  # the PersistentVolume that it is, or is to be, bound to
    storage_class: str
    access_modes: frozenset[str]
    block: bool
    size: float
    volume_selector: Terms
    selected_node: str  # set once the scheduler has asked for a volume on that node
    terminating: bool


class Volume(Struct, frozen=True):
    name: str
    labels: dict[str, str]
    nodes: Terms
    storage_class: str
    access_modes: frozenset[str]
    block: bool
    size: float
    available: bool
    claim: Key | None


class StorageClass(Struct, frozen=True):
    name: str
    waits_for_pod: bool  # volumeBindingMode is WaitForFirstConsumer
    provisions: bool
    nodes: Terms = ANYWHERE


class RuntimeClass(Struct, frozen=True):
    name: str
    nodes: Terms
    tolerations: tuple[Toleration, ...]
    overhead: Resources


class Namespace(Struct, frozen=True):
    name: str
    labels: dict[str, str]
    packed_annotations: bytes = b""
    terminating: bool = False


class DeviceClass(Struct, frozen=True):
    name: str
    selectors: tuple[str, ...] = ()
    extended_resource: str = ""  # which its devices serve on a node that does not offer it


class DeviceObjects(Struct, frozen=True):
    claims: dict[Key, ResourceClaim] = {}
    templates: Mapping[Key, ResourceClaim] = {}  # each as the claim that it would make
    classes: Mapping[str, DeviceClass] = {}  # empty when they cannot be read
    # Whether one that is not listed is known not to exist.
    claims_complete: bool = False
    templates_complete: bool = False
    unevaluated: tuple[str, ...] = ()  # what bears on every request for devices

    def claim_of(self, namespace: str, use: ClaimUse) -> ResourceClaim | None:
        if use.claim:
            return self.claims.get((namespace, use.claim))
        return self.templates.get((namespace, use.template))


class PlacementObjects(Struct, frozen=True):
    """A kind is None when it cannot be read, as with an older role or dump."""

    namespaces: Mapping[str, Namespace] | None = None
    volume_claims: Mapping[Key, VolumeClaim] | None = None
    volumes: Mapping[str, Volume] | None = None
    storage_classes: Mapping[str, StorageClass] | None = None
    runtime_classes: Mapping[str, RuntimeClass] | None = None
    devices: DeviceObjects = DeviceObjects()
