"""Kubernetes objects, cut down to what gputally uses."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum, auto
from functools import lru_cache

from msgspec import Struct, msgpack
from msgspec.structs import force_setattr

from gputally.model.placement import DeviceRequest, Placement, Taint, Terms
from gputally.model.pod_life import UNEVENTFUL, PodLife

Resources = dict[str, float]
Key = tuple[str, str]  # namespace and name
_Amounts = tuple[tuple[str, float], ...]


class Owner(Struct, frozen=True, gc=False):
    kind: str
    name: str
    uid: str = ""


def packed(entries: Mapping[str, str] | None) -> bytes:
    """Labels or annotations in a third of the memory of a dict, for those that are seldom read."""
    return msgpack.encode(entries) if entries else b""


def unpacked(entries: bytes) -> dict[str, str]:
    return msgpack.decode(entries) if entries else {}


class ObjectMeta(Struct, frozen=True, gc=False):
    """What attribution reads of an object that owns pods."""

    uid: str = ""
    owner: Owner | None = None
    packed_labels: bytes = b""
    packed_annotations: bytes = b""


class Role(StrEnum):
    MAIN = auto()
    INIT = auto()
    SIDECAR = auto()


class ClaimUse(Struct, frozen=True):
    claim: str  # empty until the claim is made from its template
    request: str = ""  # empty for all of the claim's requests
    entry: str = ""  # its name in the pod's `resourceClaims`
    template: str = ""


class Container(Struct, frozen=True, gc=False):
    name: str
    role: Role = Role.MAIN
    requests: Resources = {}
    claims: tuple[ClaimUse, ...] = ()


class PodNeeds(Struct, frozen=True):
    """What follows from a pod's containers. Pods that ask alike share one."""

    requests: Resources
    sizes: str  # equal for pods whose containers ask for the same
    of_devices: bool  # it asks for an extended resource, or has a claim
    of_claims: bool


class Pod(Struct, frozen=True, gc=False):
    """A pod, or the template of one. Init containers come first, in their order."""

    namespace: str
    name: str
    uid: str = ""
    created: float | None = None
    node: str = ""
    finished: bool = False
    succeeded: bool = False
    terminating: bool = False
    initialized: bool = False
    owner: Owner | None = None
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    containers: tuple[Container, ...] = ()
    placement: Placement = Placement()
    overhead: Resources = {}
    pod_requests: Resources = {}  # the pod-level ones, which stand in for its containers'
    priority: int = 0
    nominated_node: str = ""
    message: str = ""  # the scheduler's, while it has no node
    life: PodLife = UNEVENTFUL
    # Of a pod with a node: where it could go if it were evicted. A DaemonSet's pods have none.
    placement_if_recreated: Placement | None = None
    packed_annotations: bytes = b""  # all of them, if it may ask for GPUs
    # These follow from the rest. They are kept, since every cycle reads them of every pod.
    key: Key = ("", "")
    needs: PodNeeds = PodNeeds({}, "", False, False)
    may_hold_gpus: bool = False

    def __post_init__(self) -> None:
        force_setattr(self, "key", (self.namespace, self.name))
        stages = tuple((c.role, tuple(c.requests.items()), bool(c.claims)) for c in self.containers)
        pod_level = tuple(self.pod_requests.items())
        force_setattr(self, "needs", _needs(stages, pod_level, tuple(self.overhead.items())))
        # Some sharing modes ask by annotation alone.
        force_setattr(self, "may_hold_gpus", self.needs.of_devices or bool(self.annotations))

    @property
    def requests(self) -> Resources:
        """What the scheduler sets aside: the most that it needs at any stage of its life."""
        return self.needs.requests


@lru_cache(maxsize=4096)
def _needs(
    stages: tuple[tuple[Role, _Amounts, bool], ...], pod_level: _Amounts, overhead: _Amounts
) -> PodNeeds:
    running: Counter[str] = Counter()
    peak: Counter[str] = Counter()
    for role, amounts, _ in stages:
        if role is Role.INIT:
            peak |= running + Counter(dict(amounts))
        else:
            running.update(dict(amounts))
    sizes = repr(
        (
            [(str(role), sorted(amounts)) for role, amounts, _ in stages],
            sorted(pod_level),
            sorted(overhead),
        )
    )
    of_claims = any(claims for _, _, claims in stages)
    extended = any("/" in name for _, amounts, _ in stages for name, _ in amounts)
    requests: Resources = dict(
        Counter({**(peak | running), **dict(pod_level)}) + Counter(dict(overhead))
    )
    return PodNeeds(requests, sizes, extended or of_claims, of_claims)


class ListedCard(Struct, frozen=True):
    """A card in the object in which a sharing scheduler lists those of one node."""

    uuid: str
    minor: int | None
    healthy: bool
    resources: Resources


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
    uid: str = ""  # It differs for a node that is made again under the same name.
    listed_cards: tuple[ListedCard, ...] = ()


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
    driver: str = ""
    # Both are keyed by DOMAIN/NAME. A version is left out, since no selector on one is judged.
    attributes: dict[str, str | int | bool] = {}
    capacity: Resources = {}
    taints: tuple[Taint, ...] = ()
    divisible: bool = False  # It shares counters with other devices, or serves several claims.


class ResourceSlice(Struct, frozen=True):
    node: str
    pool: str
    generation: int
    devices: tuple[DraDevice, ...]
    unknown_driver: str = ""  # It seems to serve accelerators, and its devices are not read.


class ClaimedDevice(Struct, frozen=True):
    ref: DeviceRef
    request: str
    admin_access: bool


class ResourceClaim(Struct, frozen=True):
    namespace: str
    name: str
    devices: tuple[ClaimedDevice, ...] = ()  # empty until it is allocated
    requested_gpus: int | None = 0  # None when only the allocation will tell
    requests: tuple[DeviceRequest, ...] = ()
    unevaluated: tuple[str, ...] = ()  # what it asks for beyond `requests`
    nodes: Terms | None = None  # those that can use its devices; None until it is allocated
    reserved_for: tuple[str, ...] = ()  # the names of the pods that use it
    terminating: bool = False

    @property
    def key(self) -> Key:
        return self.namespace, self.name
