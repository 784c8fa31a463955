"""Kubernetes objects, cut down to what gputally uses."""

from collections import Counter
from enum import StrEnum, auto
from functools import cached_property

from msgspec import Struct

from gputally.model.placement import Placement, Taint

Resources = dict[str, float]
Key = tuple[str, str]  # namespace and name


class Owner(Struct, frozen=True):
    kind: str
    name: str
    uid: str = ""


class Role(StrEnum):
    MAIN = auto()
    INIT = auto()
    SIDECAR = auto()


class ClaimUse(Struct, frozen=True):
    claim: str  # empty until the claim is made from its template
    request: str = ""  # empty for all of the claim's requests


class Container(Struct, frozen=True):
    name: str
    role: Role = Role.MAIN
    requests: Resources = {}
    claims: tuple[ClaimUse, ...] = ()


class Pod(Struct, frozen=True, dict=True):
    """A pod, or the template of one. Init containers come first, in their order."""

    namespace: str
    name: str
    uid: str = ""
    created: float | None = None
    node: str = ""
    finished: bool = False
    terminating: bool = False
    initialized: bool = False
    owner: Owner | None = None
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    containers: tuple[Container, ...] = ()
    placement: Placement = Placement()  # not kept once it has a node
    overhead: Resources = {}
    priority: int = 0
    message: str = ""  # the scheduler's, while it has no node

    @cached_property
    def requests(self) -> Resources:
        """What the scheduler sets aside: the most that it needs at any stage of its life."""
        running: Counter[str] = Counter()
        peak: Counter[str] = Counter()
        for container in self.containers:
            if container.role is Role.INIT:
                peak |= running + Counter(container.requests)
            else:
                running.update(container.requests)
        return dict((peak | running) + Counter(self.overhead))

    @property
    def key(self) -> Key:
        return self.namespace, self.name


class Node(Struct, frozen=True):
    name: str
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    capacity: Resources = {}
    allocatable: Resources = {}
    ready: bool = False
    cordoned: bool = False
    taints: tuple[Taint, ...] = ()
    created: float | None = None
    ready_changed_at: float | None = None


class DeviceRef(Struct, frozen=True, order=True):
    """A DRA device of NVIDIA's GPU driver."""

    pool: str
    name: str


class DraDevice(Struct, frozen=True):
    ref: DeviceRef
    uuid: str = ""
    parent_uuid: str = ""
    profile: str = ""
    product: str = ""


class ResourceSlice(Struct, frozen=True):
    node: str
    pool: str
    generation: int
    devices: tuple[DraDevice, ...]


class ClaimedDevice(Struct, frozen=True):
    ref: DeviceRef
    request: str
    admin_access: bool


class ResourceClaim(Struct, frozen=True):
    namespace: str
    name: str
    devices: tuple[ClaimedDevice, ...] = ()  # empty until it is allocated
    requested_gpus: int | None = 0  # None when only the allocation will tell
