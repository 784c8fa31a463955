"""The fixture format, version 1. docs/reference/simulation.md describes it."""

from enum import StrEnum, auto
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from gputally.sim.recording import Recording, SysName

FIXTURE_VERSION = 1

Index = Annotated[int, Meta(ge=0, le=255)]
Percent = Annotated[int, Meta(ge=0, le=2**32 - 1)]  # Real drivers do give more than 100.
Requests = dict[str, str | int | float]
ProcessList = Literal["compute", "graphics", "mps"]
ExporterName = Literal["gputally", "dcgm-exporter", "npu-exporter", "device-metrics-exporter"]
OUR_EXPORTER: ExporterName = "gputally"


class FixturePart(Struct, frozen=True, forbid_unknown_fields=True):
    pass


def _check_objects(objects: tuple[dict[str, Any], ...]) -> None:
    if not all(isinstance(item.get("metadata", {}), dict) for item in objects):
        raise ValueError("the `metadata` of each of `objects` must be a mapping")


class ProcessSpec(FixturePart, frozen=True):
    card: Index = 0
    instance: Index | None = None  # This is a position in the card's `mig`.
    pid: Annotated[int, Meta(ge=0, le=2**32 - 1)] | None = None
    command: str = "python"
    memory_mib: Annotated[int, Meta(ge=0)] | None = 1024
    sm: Percent = 0
    memory_bandwidth: Percent = 0
    encoder: Percent = 0
    decoder: Percent = 0
    wave_seconds: float = 0  # If set, its load swings between half and all of the above.
    burst: tuple[float, float] | None = None  # If set, it works only between these seconds.
    lists: tuple[ProcessList, ...] = ("compute",)
    visible: Literal["yes", "not_in_proc", "not_listed"] = "yes"


class VgpuSpec(FixturePart, frozen=True):
    type: str
    vm: str
    memory_mib: int
    used_mib: int | None = None  # It is None until the guest loads its driver.
    sm: Percent | None = None
    licensed_until: str = ""  # It is a UTC time, `permanent`, or empty for no licence.


class CardSpec(FixturePart, frozen=True):
    profile: str
    count: Annotated[int, Meta(ge=1, le=64)] = 1
    uuid: str = ""
    minor: Index | None = None
    name: str = ""
    values: dict[str, float | None] = {}  # These override the profile's. Null means unsupported.
    errors: dict[str, int] = {}  # A reading or an NVML function named here fails with that code.
    utilization_samples: tuple[Percent, ...] = ()
    mig: tuple[str, ...] | None = None
    first_instance_id: Index = 1
    vgpus: tuple[VgpuSpec, ...] = ()
    licensed_until: str = ""


class ClaimSpec(FixturePart, frozen=True):
    name: str
    devices: tuple[str, ...]
    admin_access: bool = False


class ContainerSpec(FixturePart, frozen=True):
    name: str = "main"
    role: Literal["main", "init", "sidecar"] = "main"
    devices: tuple[str, ...] = ()
    requests: Requests = {}
    claims: tuple[ClaimSpec, ...] = ()
    processes: tuple[ProcessSpec, ...] = ()


class PodSpec(FixturePart, frozen=True):
    namespace: str
    name: str
    job: str = ""
    phase: Literal["Pending", "Running", "Succeeded", "Failed"] = "Running"
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    containers: tuple[ContainerSpec, ...] = ()


class DriverSpec(FixturePart, frozen=True):
    version: Annotated[str, Meta(pattern=r"^\d+\.")] = "590.48.01"
    cuda: Annotated[str, Meta(pattern=r"^\d+\.\d+$")] = "13.1"
    missing_symbols: tuple[str, ...] = ()


class PluginSpec(FixturePart, frozen=True):
    ids: Literal["uuid", "old_mig", "gke", "tokens", "none"] = "uuid"
    resource: str = "nvidia.com/gpu"
    replicas: Annotated[int, Meta(ge=1, le=1000)] = 1
    mig_strategy: Literal["mixed", "single"] = "mixed"


class PortSpec(FixturePart, frozen=True):
    """An RDMA device with one port."""

    device: SysName
    link_layer: Literal["InfiniBand", "Ethernet"] = "InfiniBand"
    gigabits: Annotated[int, Meta(ge=1)] = 400
    cabled: bool = True
    counters: dict[SysName, Annotated[int, Meta(ge=0)]] = {}  # The keys are sysfs file names.


class FaultKind(StrEnum):
    NO_LIBRARY = auto()
    NO_DRIVER = auto()
    VERSION_MISMATCH = auto()
    ACCESS_REVOKED = auto()
    CRASH = auto()
    HANG = auto()
    SLOW = auto()
    LOST = auto()
    VANISHED = auto()
    UNBIND = auto()
    WITHHELD = auto()
    VALUES = auto()
    XID = auto()
    KERNEL_LOG = auto()
    KUBELET_DOWN = auto()
    KUBELET_EMPTY = auto()
    API_DOWN = auto()
    PORT_DOWN = auto()


class FaultSpec(FixturePart, frozen=True):
    kind: FaultKind
    card: Index | None = None  # None means the whole driver.
    start: float = 0
    end: float = float("inf")
    values: dict[str, float | None] = {}
    xid: int = 0
    gpu_instance: Index | None = None  # An Xid is confined to this MIG instance.
    text: str = ""
    device: str = ""  # `port_down` hits this RDMA device, or every one if it is empty.
    driver: SysName | None = "nvidia"  # A `vanished` card is bound to this kernel driver.


class NodeSpec(FixturePart, frozen=True):
    name: str
    # The demo runs this on the node. The vendors' own are simulated, and ours is the real one.
    exporter: ExporterName = OUR_EXPORTER
    driver: DriverSpec = DriverSpec()
    cards: tuple[CardSpec, ...] = ()
    rdma: Annotated[tuple[PortSpec, ...], Meta(max_length=256)] = ()
    kubernetes: bool = True
    cgroups: Literal["systemd", "cgroupfs"] = "systemd"
    plugin: PluginSpec = PluginSpec()
    feature_discovery: bool = True
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    capacity: Requests = {}
    cordoned: bool = False
    ready: bool = True
    pods: tuple[PodSpec, ...] = ()
    processes: tuple[ProcessSpec, ...] = ()  # These run in no pod of this file.
    objects: tuple[dict[str, Any], ...] = ()
    faults: tuple[FaultSpec, ...] = ()
    recording: Recording | None = None  # It replaces the cards, pods and processes.

    def __post_init__(self) -> None:
        _check_objects(self.objects)


class JobSpec(FixturePart, frozen=True):
    """Its running pods are under their nodes, and name it in `job`."""

    namespace: str
    name: str
    scheduler: Literal["kueue", "volcano", "none"] = "none"
    queue: str = ""
    flavor: str = ""
    admitted: bool = True
    unplaced_pods: Annotated[int, Meta(ge=0, le=10_000)] = 0
    requests: Requests = field(default_factory=lambda: {"nvidia.com/gpu": 1})
    node_selector: dict[str, str] = {}


class Fixture(FixturePart, frozen=True):
    version: int
    nodes: Annotated[tuple[NodeSpec, ...], Meta(min_length=1)]
    about: str = ""
    clock: float | None = None  # If set, time stands still at this second.
    api: bool = False  # If true, `exporter --fixture` gets a simulated API server too.
    jobs: tuple[JobSpec, ...] = ()
    objects: tuple[dict[str, Any], ...] = ()
    faults: tuple[FaultSpec, ...] = ()  # These happen on every node.

    def __post_init__(self) -> None:
        _check_objects(self.objects)


class MigProfile(FixturePart, frozen=True):
    memory_mib: int
    idle_mib: int


class CardProfile(FixturePart, frozen=True):
    name: str
    # A pair gives the value when idle and the value under full load.
    values: dict[str, float | tuple[float, float] | None]
    mig: dict[str, MigProfile] = {}
    board_part_number: str = ""  # A card without one has no serial number either.


class Profiles(FixturePart, frozen=True):
    version: int
    profiles: dict[str, CardProfile]
