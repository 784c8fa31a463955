"""ResourceSlices and ResourceClaims. v1beta1 nests some fields differently from later versions."""

from collections.abc import Iterator, Sequence
from sys import intern

from msgspec import field

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.selectors import NodeSelector, node_terms
from gputally.model.maybe import total
from gputally.model.objects import (
    ClaimedDevice,
    DeviceRef,
    DraDevice,
    ResourceClaim,
    ResourceSlice,
)
from gputally.model.placement import DeviceRequest, Taint, Toleration
from gputally.model.quantities import parse_quantity
from gputally.vendors.known_vendors import DRA_CLASSES_WITHOUT_CARDS, DRA_DRIVERS
from gputally.vendors.resource_names import names_an_accelerator

GROUP = "resource.k8s.io"
VERSIONS = ("v1", "v1beta2", "v1beta1")


class _Attribute(Shape, frozen=True):
    text: str | None = field(name="string", default=None)
    number: int | None = field(name="int", default=None)
    flag: bool | None = field(name="bool", default=None)


class _DeviceCapacity(Shape, frozen=True):
    value: str | int = 0


class _Basic(Shape, frozen=True):
    attributes: dict[str, _Attribute] = {}
    capacity: dict[str, _DeviceCapacity] | None = None
    taints: tuple[Taint, ...] | None = None
    consumes_counters: tuple[Shape, ...] | None = None
    allow_multiple_allocations: bool | None = None


class _SliceDevice(_Basic, frozen=True):
    name: str = ""
    basic: _Basic | None = None


class _SlicePool(Shape, frozen=True):
    name: str
    generation: int = 0


class _SliceSpec(Shape, frozen=True):
    driver: str
    pool: _SlicePool
    node_name: str = ""
    devices: tuple[_SliceDevice, ...] | None = None


class _Slice(Shape, frozen=True):
    spec: _SliceSpec


def _to_device(device: _SliceDevice, pool: str, driver: str) -> DraDevice:
    def qualified(name: str) -> str:
        return intern(name if "/" in name else f"{driver}/{name}")

    basic = device.basic or device
    attributes = {
        qualified(name): value
        for name, attribute in basic.attributes.items()
        for value in (attribute.text, attribute.number, attribute.flag)
        if value is not None
    }
    capacity = (basic.capacity or {}).items()
    return DraDevice(
        DeviceRef(pool, device.name),
        uuid=str(attributes.get(qualified("uuid"), "")),
        parent_uuid=str(attributes.get(qualified("parentUUID"), "")),
        profile=str(attributes.get(qualified("profile"), "")),
        product=str(attributes.get(qualified("productName"), "")),
        driver=driver,
        attributes=attributes,
        capacity={qualified(name): parse_quantity(amount.value) for name, amount in capacity},
        taints=basic.taints or (),
        divisible=bool(basic.consumes_counters or basic.allow_multiple_allocations),
    )


def _to_slice(shape: _Slice) -> ResourceSlice | None:
    spec = shape.spec
    if spec.driver not in DRA_DRIVERS:
        is_suspect = spec.node_name and spec.devices and names_an_accelerator(f"{spec.driver}/")
        return ResourceSlice(spec.node_name, "", 0, (), spec.driver) if is_suspect else None
    devices = tuple(
        _to_device(device, spec.pool.name, spec.driver) for device in spec.devices or ()
    )
    return ResourceSlice(spec.node_name, spec.pool.name, spec.pool.generation, devices)


class _Cel(Shape, frozen=True):
    expression: str = ""


class Selector(Shape, frozen=True):
    cel: _Cel = _Cel()


def expressions(selectors: Sequence[Selector] | None) -> tuple[str, ...]:
    return tuple(selector.cel.expression.strip() for selector in selectors or ())


class _Exactly(Shape, frozen=True):
    device_class_name: str = ""
    allocation_mode: str = "ExactCount"
    count: int = 1
    admin_access: bool | None = None
    selectors: tuple[Selector, ...] | None = None
    tolerations: tuple[Toleration, ...] | None = None
    capacity: Shape | None = None


class _DeviceRequest(_Exactly, frozen=True):
    name: str = ""
    exactly: _Exactly | None = None
    first_available: tuple[Shape, ...] | None = None


class _Result(Shape, frozen=True):
    request: str
    driver: str
    pool: str
    device: str
    admin_access: bool | None = None


class _Devices(Shape, frozen=True):
    requests: tuple[_DeviceRequest, ...] = ()
    results: tuple[_Result, ...] = ()
    constraints: tuple[Shape, ...] | None = None


class _WithDevices(Shape, frozen=True):
    devices: _Devices = _Devices()
    node_selector: NodeSelector | None = None


class _Consumer(Shape, frozen=True):
    name: str = ""


class _ClaimStatus(Shape, frozen=True):
    allocation: _WithDevices | None = None
    reserved_for: tuple[_Consumer, ...] | None = None


class ClaimShape(Shape, frozen=True):
    """A claim, or the spec of a template."""

    metadata: Metadata = field(default_factory=Metadata)
    spec: _WithDevices = _WithDevices()
    status: _ClaimStatus = _ClaimStatus()


def _requested_gpus(request: _Exactly) -> int | None:
    if request.admin_access or request.device_class_name.startswith(DRA_CLASSES_WITHOUT_CARDS):
        return 0
    if request.device_class_name in DRA_DRIVERS and request.allocation_mode == "ExactCount":
        return request.count
    return None  # any other class may or may not select GPUs


def _to_request(request: _Exactly) -> DeviceRequest:
    return DeviceRequest(
        device_class=request.device_class_name,
        count=None if request.allocation_mode == "All" else request.count,
        selectors=expressions(request.selectors),
        tolerations=request.tolerations or (),
    )


def _unjudged(devices: _Devices) -> Iterator[str]:
    if devices.constraints:
        yield "the constraints among the devices of its claim"
    for request in devices.requests:
        exact = request.exactly or request
        if request.first_available:
            yield f"the alternatives of its device request {request.name}"
        elif exact.admin_access:
            yield f"the admin access of its device request {request.name}"
        elif exact.capacity or exact.allocation_mode not in ("ExactCount", "All"):
            yield f"the amount in its device request {request.name}"


def to_claim(claim: ClaimShape) -> ResourceClaim:
    allocation = claim.status.allocation
    requests = {request.name: request.exactly or request for request in claim.spec.devices.requests}
    admin = {name for name, request in requests.items() if request.admin_access}
    devices = tuple(
        ClaimedDevice(
            DeviceRef(result.pool, result.device),
            result.request,
            bool(result.admin_access) or result.request in admin,
        )
        for result in (allocation.devices.results if allocation else ())
        if result.driver in DRA_DRIVERS
    )
    exclusive = (r for r in requests.values() if r.device_class_name and not r.admin_access)
    return ResourceClaim(
        *claim.metadata.key,
        devices=devices,
        requested_gpus=total(map(_requested_gpus, requests.values())),
        # An allocated claim keeps them, since a plan can free its devices.
        requests=tuple(map(_to_request, exclusive)),
        unevaluated=tuple(_unjudged(claim.spec.devices)),
        nodes=node_terms(allocation.node_selector) if allocation else None,
        reserved_for=tuple(consumer.name for consumer in claim.status.reserved_for or ()),
        terminating=claim.metadata.deletion_timestamp is not None,
    )


SLICES: Kind[ResourceSlice] = Kind(
    "ResourceSlice", GROUP, VERSIONS, "resourceslices", reading(_Slice, _to_slice), optional=True
)
CLAIMS = Kind(
    "ResourceClaim",
    GROUP,
    VERSIONS,
    "resourceclaims",
    reading(ClaimShape, to_claim),
    optional=True,
    namespaced=True,
)
