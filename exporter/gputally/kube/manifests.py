"""Work that people submit, as the pods that its controller would create."""

from msgspec import Struct

from gputally.kube.kinds import Metadata
from gputally.kube.pods import PodShape
from gputally.model.objects import Key, Owner


class PodRole(Struct, frozen=True):
    """The pods of one template."""

    name: str
    count: int
    template: PodShape
    min_available: int = 0  # how many of them its gang needs, where the kind has a field for it


class Manifest(Struct, frozen=True):
    kind: str
    metadata: Metadata
    roles: tuple[PodRole, ...]
    api_group: str = ""
    suspended: bool = False
    generated_name: bool = False  # Its name is the start of one that the API server makes up.
    autoscales: bool = False  # Its controller adds and removes pods.
    also_creates: tuple[str, ...] = ()  # These are named as a ResourceQuota counts them.
    name_labels: tuple[str, ...] = ()  # Its controller sets these on its pods, to its own name.
    volume_claims: tuple[str, ...] = ()  # Its controller mounts these in all its pods.
    outlives_its_work: bool = False  # Its pods stay when the work is done.
    # These are for a scheduler of gangs, where the kind has fields for them.
    min_available: int | None = None
    queue: str = ""
    priority_class: str = ""
    unevaluated: tuple[str, ...] = ()

    @property
    def key(self) -> Key:
        return self.metadata.key

    @property
    def owner(self) -> Owner:
        return Owner(self.kind, self.metadata.name, f"planned-{self.kind}-{'/'.join(self.key)}")

    @property
    def pods(self) -> int:
        return sum(role.count for role in self.roles)

    @property
    def scheduler_name(self) -> str:
        return next((role.template.spec.scheduler_name or "" for role in self.roles), "")

    def mark(self, key: str) -> str:
        """A label or an annotation of its own, or else of its first template that has it."""
        places = (self.metadata, *(role.template.metadata for role in self.roles))
        marks = ((place.annotations or {}) | (place.labels or {}) for place in places)
        return next((found[key] for found in marks if key in found), "")
