"""Kinds that own GPU pods, and that are read only for their labels and annotations."""

from collections.abc import Iterable
from typing import Any, Protocol

from msgspec import Struct

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.views import ApiView
from gputally.model.objects import Key, ObjectMeta


class Described(Protocol):
    @property
    def key(self) -> Key: ...

    @property
    def meta(self) -> ObjectMeta: ...


class _OwnerObject(Struct, frozen=True, gc=False):
    key: Key
    meta: ObjectMeta


class _OwnerShape(Shape, frozen=True):
    metadata: Metadata


_decode = reading(_OwnerShape, lambda shape: _OwnerObject(shape.metadata.key, shape.metadata.meta))


def _kind(name: str, group: str, *versions: str) -> Kind[_OwnerObject]:
    plural = f"{name.lower()}s"
    return Kind(
        name, group, versions, plural, _decode, optional=True, supplementary=True, namespaced=True
    )


OWNER_KINDS: tuple[Kind[Any], ...] = (
    _kind("CronJob", "batch", "v1"),
    _kind("DaemonSet", "apps", "v1"),
    _kind("JobSet", "jobset.x-k8s.io", "v1alpha2"),
    _kind("LeaderWorkerSet", "leaderworkerset.x-k8s.io", "v1"),
    _kind("PyTorchJob", "kubeflow.org", "v1"),
    _kind("TFJob", "kubeflow.org", "v1"),
    _kind("MPIJob", "kubeflow.org", "v2beta1", "v1"),
    _kind("TrainJob", "trainer.kubeflow.org", "v1alpha1"),
    _kind("RayCluster", "ray.io", "v1"),
    _kind("RayJob", "ray.io", "v1"),
    _kind("RayService", "ray.io", "v1"),
)


def metadata_by_key(view: ApiView, kinds: Iterable[Kind[Any]]) -> list[dict[Key, ObjectMeta]]:
    """Makes a table for each of those kinds that has objects, all of which are `Described`."""
    listed: Iterable[tuple[Described, ...]] = filter(None, map(view.items, kinds))
    return [{item.key: item.meta for item in items} for items in listed]
