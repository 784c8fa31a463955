"""ResourceSlices and ResourceClaims. v1beta1 nests some fields differently from later versions."""

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.model.maybe import total
from gputally.model.objects import (
    ClaimedDevice,
    DeviceRef,
    DraDevice,
    ResourceClaim,
    ResourceSlice,
)
from gputally.vendors.known_vendors import DRA_CLASSES_WITHOUT_CARDS, DRA_DRIVERS

_GROUP = "resource.k8s.io"
_VERSIONS = ("v1", "v1beta2", "v1beta1")


class _Attribute(Shape, frozen=True):
    string: str = ""


class _Basic(Shape, frozen=True):
    attributes: dict[str, _Attribute] = {}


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
    attributes = (device.basic or device).attributes
    text = {key.removeprefix(f"{driver}/"): value.string for key, value in attributes.items()}
    fields = (text.get(key, "") for key in ("uuid", "parentUUID", "profile", "productName"))
    return DraDevice(DeviceRef(pool, device.name), *fields)


def _to_slice(shape: _Slice) -> ResourceSlice | None:
    spec = shape.spec
    if spec.driver not in DRA_DRIVERS:
        return None
    devices = tuple(
        _to_device(device, spec.pool.name, spec.driver) for device in spec.devices or ()
    )
    return ResourceSlice(spec.node_name, spec.pool.name, spec.pool.generation, devices)


class _Exactly(Shape, frozen=True):
    device_class_name: str = ""
    allocation_mode: str = "ExactCount"
    count: int = 1
    admin_access: bool | None = None


class _DeviceRequest(_Exactly, frozen=True):
    name: str = ""
    exactly: _Exactly | None = None


class _Result(Shape, frozen=True):
    request: str
    driver: str
    pool: str
    device: str
    admin_access: bool | None = None


class _Devices(Shape, frozen=True):
    requests: tuple[_DeviceRequest, ...] = ()
    results: tuple[_Result, ...] = ()


class _WithDevices(Shape, frozen=True):
    devices: _Devices = _Devices()


class _ClaimStatus(Shape, frozen=True):
    allocation: _WithDevices = _WithDevices()


class _Claim(Shape, frozen=True):
    metadata: Metadata
    spec: _WithDevices = _WithDevices()
    status: _ClaimStatus = _ClaimStatus()


def _requested_gpus(request: _Exactly) -> int | None:
    if request.admin_access or request.device_class_name.startswith(DRA_CLASSES_WITHOUT_CARDS):
        return 0
    if request.device_class_name in DRA_DRIVERS and request.allocation_mode == "ExactCount":
        return request.count
    return None  # any other class may or may not select GPUs


def _to_claim(claim: _Claim) -> ResourceClaim:
    requests = {request.name: request.exactly or request for request in claim.spec.devices.requests}
    admin = {name for name, request in requests.items() if request.admin_access}
    devices = tuple(
        ClaimedDevice(
            DeviceRef(result.pool, result.device),
            result.request,
            bool(result.admin_access) or result.request in admin,
        )
        for result in claim.status.allocation.devices.results
        if result.driver in DRA_DRIVERS
    )
    requested = total(map(_requested_gpus, requests.values()))
    return ResourceClaim(*claim.metadata.key, devices, requested)


SLICES: Kind[ResourceSlice] = Kind(
    "ResourceSlice", _GROUP, _VERSIONS, "resourceslices", reading(_Slice, _to_slice), optional=True
)
CLAIMS = Kind(
    "ResourceClaim", _GROUP, _VERSIONS, "resourceclaims", reading(_Claim, _to_claim), optional=True
)
