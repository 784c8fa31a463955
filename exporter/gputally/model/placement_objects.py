"""The objects, other than nodes and pods, that decide where a pod may go."""

from collections.abc import Mapping

from msgspec import Struct

from gputally.model.objects import Key, Resources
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
    annotations: dict[str, str] = {}


class PlacementObjects(Struct, frozen=True):
    """A kind is None when it cannot be read, as with an older role or dump."""

    namespaces: Mapping[str, Namespace] | None = None
    volume_claims: Mapping[Key, VolumeClaim] | None = None
    volumes: Mapping[str, Volume] | None = None
    storage_classes: Mapping[str, StorageClass] | None = None
    runtime_classes: Mapping[str, RuntimeClass] | None = None
