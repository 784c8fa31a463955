"""How a kind of object is found and read."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gputally.model.objects import Key, ObjectMeta, Owner, packed

Value = TypeVar("Value")

MOST_ANNOTATION_CHARACTERS = 128
_COPY_OF_THE_MANIFEST = "kubectl.kubernetes.io/last-applied-configuration"


# Pods of one owner are listed together, so a small cache lets them share one value.
_owner = lru_cache(maxsize=1024)(Owner)


class Shape(Struct, frozen=True, rename="camel", kw_only=True):
    """The fields that we read from an object; msgspec skips the rest unparsed."""


class OwnerReference(Shape, frozen=True):
    kind: str
    name: str
    uid: str = ""
    controller: bool = False


class Metadata(Shape, frozen=True):
    name: str = ""
    namespace: str = ""
    uid: str = ""
    creation_timestamp: datetime | None = None
    deletion_timestamp: datetime | None = None
    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None
    owner_references: list[OwnerReference] | None = None

    @property
    def key(self) -> Key:
        return self.namespace, self.name

    @property
    def created(self) -> float | None:
        return self.creation_timestamp.timestamp() if self.creation_timestamp else None

    @property
    def owner(self) -> Owner | None:
        """The controller, or the only owner there is."""
        owners = self.owner_references or []
        chosen = [owner for owner in owners if owner.controller or len(owners) == 1]
        return _owner(chosen[0].kind, chosen[0].name, chosen[0].uid) if chosen else None

    @property
    def packed_annotations(self) -> bytes:
        """Each is kept, cut short, since a new configuration may take a team from any of them."""
        if not self.annotations:
            return b""
        kept = (pair for pair in self.annotations.items() if pair[0] != _COPY_OF_THE_MANIFEST)
        return packed({key: text.strip()[:MOST_ANNOTATION_CHARACTERS] for key, text in kept})

    @property
    def meta(self) -> ObjectMeta:
        return ObjectMeta(self.uid, self.owner, packed(self.labels), self.packed_annotations)


class Condition(Shape, frozen=True):
    type: str = ""
    status: str = ""
    reason: str = ""
    message: str = ""
    last_transition_time: datetime | None = None

    @property
    def changed_at(self) -> float | None:
        return self.last_transition_time.timestamp() if self.last_transition_time else None


def holds(conditions: list[Condition] | None, name: str) -> bool:
    """Tells whether the condition of that type has the status True."""
    return any(
        condition.type == name and condition.status == "True" for condition in conditions or ()
    )


class Kind(Struct, Generic[Value], frozen=True, eq=False):
    name: str
    group: str
    versions: tuple[str, ...]  # Only the first of these that the server has is read.
    plural: str
    decode: Callable[[msgspec.Raw], Value | None]  # It returns None for an object of no interest.
    optional: bool = False
    namespaced: bool = False
    # An older role or dump lacks it. Only the answers that rest on it are then uncertain.
    supplementary: bool = False
    # With these, the server leaves out objects that are of no interest. A dump may hold them.
    field_selector: str = ""
    label_selector: str = ""

    @property
    def resource(self) -> str:
        return f"{self.plural}.{self.group}" if self.group else self.plural

    def api_path(self, version: str) -> str:
        return f"/apis/{self.group}/{version}" if self.group else f"/api/{version}"

    def path(self, version: str, namespace: str) -> str:
        within = f"/namespaces/{namespace}" if namespace else ""
        return f"{self.api_path(version)}{within}/{self.plural}"


def reading(shape: type, convert: Callable[[Any], Value]) -> Callable[[msgspec.Raw], Value]:
    """Returns a function that decodes an object's JSON as `shape`, and then converts it."""
    decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(shape)
    return lambda raw: convert(decoder.decode(raw))


class _Identity(Shape, frozen=True):
    name: str = ""
    namespace: str = ""
    resource_version: str = ""


class Header(Shape, frozen=True):
    """The fields that name an object, which can be read even if the others are malformed."""

    api_version: str = ""
    kind: str = ""
    metadata: _Identity = _Identity()

    @property
    def key(self) -> Key:
        return self.metadata.namespace, self.metadata.name


read_header = msgspec.json.Decoder(Header).decode

# Decoding a malformed object raises one of these. msgspec's errors are ValueErrors.
MALFORMED = (ValueError, RecursionError)


class Listing(Struct, Generic[Value], frozen=True):
    """All objects of one kind, sorted by namespace and name, whatever order they arrived in."""

    items: tuple[Value, ...] = ()
    # These are the seconds since it was last known to be current, or None before the first list.
    age: float | None = None
    served: bool = True  # This is False for a CRD that is not installed.
    problem: str = ""
    malformed: int = 0
    forbidden: bool = False  # RBAC refused the last attempt.

    def unless_stale(self, max_age: float) -> "Listing[Value]":
        if self.age is None or self.age <= max_age:
            return self
        problem = self.problem or f"the API server has sent nothing for over {max_age:g} s"
        return replace(self, items=(), problem=problem)
