"""The simulated API server's objects, and the history that watches read."""

import threading
from collections import deque
from collections.abc import Iterable

from msgspec import Struct

from gputally.sim.manifests import Object

_HISTORY = 1000
_BUILT_IN_GROUPS = (
    "v1",
    "apps/v1",
    "batch/v1",
    "discovery.k8s.io/v1",
    "node.k8s.io/v1",
    "scheduling.k8s.io/v1",
    "storage.k8s.io/v1",
)


class ObjectKey(Struct, frozen=True, order=True):
    api_version: str
    plural: str
    namespace: str
    name: str


class StoreChange(Struct, frozen=True):
    version: int
    type: str
    object_key: ObjectKey
    object: Object


def address_of(item: Object) -> ObjectKey:
    metadata = item.get("metadata", {})
    kind = str(item.get("kind")).lower()
    plural = f"{kind}es" if kind.endswith("s") else f"{kind}s"
    names = (str(metadata.get(key, "")) for key in ("namespace", "name"))
    return ObjectKey(str(item.get("apiVersion")), plural, *names)


class Store:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.version = 1
        self._compacted_at = 1
        self._forgotten: dict[tuple[str, str], int] = {}  # by kind, the last change that is lost
        self.objects: dict[ObjectKey, Object] = {}
        self.history: deque[StoreChange] = deque()
        # A CRD's group is served from when its first object is put.
        self.served = set(_BUILT_IN_GROUPS)
        self._as_put: dict[ObjectKey, Object] = {}

    def put(self, *items: Object) -> None:
        with self.changed:
            for item in items:
                object_key = address_of(item)
                if self._as_put.get(object_key) != item:
                    kind = "MODIFIED" if object_key in self.objects else "ADDED"
                    self._as_put[object_key] = item
                    self.served.add(object_key.api_version)
                    self.objects[object_key] = self._record(kind, object_key, item)

    def delete(self, *object_keys: ObjectKey) -> None:
        with self.changed:
            for object_key in object_keys:
                del self._as_put[object_key]
                self._record("DELETED", object_key, self.objects.pop(object_key))

    def replace_all(self, items: Iterable[Object]) -> None:
        wanted = {address_of(item): item for item in items}
        with self.changed:
            self.put(*wanted.values())
            self.delete(*(self.objects.keys() - wanted.keys()))

    def compact(self) -> None:
        with self.changed:
            self.history.clear()
            self._compacted_at = self.version

    def oldest_version(self, api_version: str, plural: str) -> int:
        """A real API server has a history for each kind, so busy ones expire no other's watch."""
        return max(self._compacted_at, self._forgotten.get((api_version, plural), 0))

    def _record(self, kind: str, object_key: ObjectKey, item: Object) -> Object:
        self.version += 1
        metadata = item.get("metadata", {}) | {"resourceVersion": str(self.version)}
        stored = item | {"metadata": metadata}
        self.history.append(StoreChange(self.version, kind, object_key, stored))
        if len(self.history) > _HISTORY:
            lost = self.history.popleft()
            self._forgotten[lost.object_key.api_version, lost.object_key.plural] = lost.version
        self.changed.notify_all()
        return stored
