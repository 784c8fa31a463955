"""Volumes, storage and runtime classes, and namespaces. An older role or dump lacks them."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from gputally.kube.kinds import Kind, Metadata, Shape, Value, reading
from gputally.kube.quantity import Quantities, parse_resources
from gputally.kube.selectors import LabelSelector, NodeSelector, label_terms, node_terms
from gputally.kube.views import ApiView
from gputally.model.placement import ANYWHERE, Requirement, Toleration, term_of
from gputally.model.placement_objects import (
    Namespace,
    PlacementObjects,
    RuntimeClass,
    StorageClass,
    Volume,
    VolumeClaim,
)

Name = TypeVar("Name")

_OLD_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class"
_SELECTED_NODE = "volume.kubernetes.io/selected-node"
_NO_PROVISIONER = "kubernetes.io/no-provisioner"


class _StorageRequests(Shape, frozen=True):
    requests: Quantities | None = None


class _ClaimReference(Shape, frozen=True):
    namespace: str = ""
    name: str = ""


class _VolumeNodeAffinity(Shape, frozen=True):
    required: NodeSelector | None = None


class _StorageSpec(Shape, frozen=True):
    """The spec of a claim or of a volume, which have most fields in common."""

    storage_class_name: str | None = None
    access_modes: frozenset[str] = frozenset()
    volume_mode: str | None = None
    volume_name: str = ""
    resources: _StorageRequests = _StorageRequests()
    selector: LabelSelector | None = None
    capacity: Quantities | None = None
    claim_ref: _ClaimReference | None = None
    node_affinity: _VolumeNodeAffinity | None = None


class _StorageStatus(Shape, frozen=True):
    phase: str = ""


class _StorageObject(Shape, frozen=True):
    metadata: Metadata
    spec: _StorageSpec = _StorageSpec()
    status: _StorageStatus = _StorageStatus()

    @property
    def storage_class(self) -> str:
        annotations = self.metadata.annotations or {}
        return annotations.get(_OLD_CLASS_ANNOTATION) or self.spec.storage_class_name or ""


def _to_claim(claim: _StorageObject) -> VolumeClaim:
    metadata, spec = claim.metadata, claim.spec
    return VolumeClaim(
        key=metadata.key,
        phase=claim.status.phase or ("Bound" if spec.volume_name else "Pending"),
        volume=spec.volume_name,
        storage_class=claim.storage_class,
        access_modes=spec.access_modes,
        block=spec.volume_mode == "Block",
        size=parse_resources(spec.resources.requests).get("storage", 0),
        volume_selector=label_terms(spec.selector) if spec.selector else ANYWHERE,
        selected_node=(metadata.annotations or {}).get(_SELECTED_NODE, ""),
        terminating=metadata.deletion_timestamp is not None,
    )


def _to_volume(volume: _StorageObject) -> Volume:
    metadata, spec = volume.metadata, volume.spec
    return Volume(
        name=metadata.name,
        labels=metadata.labels or {},
        nodes=node_terms(spec.node_affinity.required if spec.node_affinity else None),
        storage_class=volume.storage_class,
        access_modes=spec.access_modes,
        block=spec.volume_mode == "Block",
        size=parse_resources(spec.capacity).get("storage", 0),
        available=volume.status.phase == "Available" and metadata.deletion_timestamp is None,
        claim=(spec.claim_ref.namespace, spec.claim_ref.name) if spec.claim_ref else None,
    )


class _TopologyLabel(Shape, frozen=True):
    key: str
    values: tuple[str, ...] = ()


class _TopologyTerm(Shape, frozen=True):
    match_label_expressions: tuple[_TopologyLabel, ...] = ()


class _RawStorageClass(Shape, frozen=True):
    metadata: Metadata
    provisioner: str = ""
    volume_binding_mode: str | None = None
    allowed_topologies: tuple[_TopologyTerm, ...] | None = None


def _to_storage_class(shape: _RawStorageClass) -> StorageClass:
    terms = tuple(
        tuple(Requirement(label.key, "In", label.values) for label in term.match_label_expressions)
        for term in shape.allowed_topologies or ()
    )
    return StorageClass(
        name=shape.metadata.name,
        waits_for_pod=shape.volume_binding_mode == "WaitForFirstConsumer",
        provisions=shape.provisioner not in ("", _NO_PROVISIONER),
        nodes=tuple(filter(None, terms)) if terms else ANYWHERE,
    )


class _Overhead(Shape, frozen=True):
    pod_fixed: Quantities | None = None


class _Scheduling(Shape, frozen=True):
    node_selector: dict[str, str] | None = None
    tolerations: tuple[Toleration, ...] | None = None


class _RawRuntimeClass(Shape, frozen=True):
    metadata: Metadata
    overhead: _Overhead | None = None
    scheduling: _Scheduling | None = None


def _to_runtime_class(shape: _RawRuntimeClass) -> RuntimeClass:
    scheduling = shape.scheduling or _Scheduling()
    return RuntimeClass(
        name=shape.metadata.name,
        nodes=(term_of(scheduling.node_selector or {}),),
        tolerations=scheduling.tolerations or (),
        overhead=parse_resources(shape.overhead.pod_fixed if shape.overhead else None),
    )


class _RawNamespace(Shape, frozen=True):
    metadata: Metadata


def _to_namespace(shape: _RawNamespace) -> Namespace:
    metadata = shape.metadata
    terminating = metadata.deletion_timestamp is not None
    return Namespace(metadata.name, metadata.labels or {}, metadata.packed_annotations, terminating)


def _kind(
    name: str,
    group: str,
    plural: str,
    shape: type,
    convert: Callable[[Any], Value],
    namespaced: bool = False,
) -> Kind[Value]:
    decode = reading(shape, convert)
    return Kind(name, group, ("v1",), plural, decode, namespaced=namespaced, supplementary=True)


NAMESPACES = _kind("Namespace", "", "namespaces", _RawNamespace, _to_namespace)
VOLUME_CLAIMS = _kind(
    "PersistentVolumeClaim",
    "",
    "persistentvolumeclaims",
    _StorageObject,
    _to_claim,
    namespaced=True,
)
VOLUMES = _kind("PersistentVolume", "", "persistentvolumes", _StorageObject, _to_volume)
STORAGE_CLASSES = _kind(
    "StorageClass", "storage.k8s.io", "storageclasses", _RawStorageClass, _to_storage_class
)
RUNTIME_CLASSES = _kind(
    "RuntimeClass", "node.k8s.io", "runtimeclasses", _RawRuntimeClass, _to_runtime_class
)
PLACEMENT_KINDS: tuple[Kind[Any], ...] = (
    NAMESPACES,
    VOLUME_CLAIMS,
    VOLUMES,
    STORAGE_CLASSES,
    RUNTIME_CLASSES,
)


def placement_objects(view: ApiView, max_age: float) -> PlacementObjects:
    def indexed(kind: Kind[Value], name_of: Callable[[Value], Name]) -> Mapping[Name, Value] | None:
        if not view.readable(max_age, kind):
            return None
        return {name_of(item): item for item in view.items(kind)}

    return PlacementObjects(
        namespaces=indexed(NAMESPACES, lambda namespace: namespace.name),
        volume_claims=indexed(VOLUME_CLAIMS, lambda claim: claim.key),
        volumes=indexed(VOLUMES, lambda volume: volume.name),
        storage_classes=indexed(STORAGE_CLASSES, lambda storage_class: storage_class.name),
        runtime_classes=indexed(RUNTIME_CLASSES, lambda runtime_class: runtime_class.name),
    )
