"""What the driver says about cards and the processes on them.

Fields that hold an enum's value are typed `str`, so that a newer exporter's values still decode.
"""

from enum import StrEnum, auto
from typing import Annotated

from msgspec import Meta, Struct

MIB = 2**20
MAX_CARDS_PER_NODE = 256

Ratio = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
SliceCount = Annotated[int, Meta(ge=1, le=64)]


class Reading(StrEnum):
    """One number about a card, in base units."""

    UTILIZATION = auto()
    MEMORY_BANDWIDTH_UTILIZATION = auto()
    ENCODER_UTILIZATION = auto()
    DECODER_UTILIZATION = auto()
    MEMORY_USED = auto()
    MEMORY_RESERVED = auto()
    MEMORY_TOTAL = auto()
    BAR1_USED = auto()
    BAR1_TOTAL = auto()
    SM_CLOCK = auto()
    MEMORY_CLOCK = auto()
    GRAPHICS_CLOCK = auto()
    VIDEO_CLOCK = auto()
    PERFORMANCE_STATE = auto()
    FAN_SPEED = auto()
    TEMPERATURE = auto()
    MEMORY_TEMPERATURE = auto()
    MAX_OPERATING_TEMPERATURE = auto()
    MEMORY_MAX_OPERATING_TEMPERATURE = auto()
    SLOWDOWN_TEMPERATURE = auto()
    SHUTDOWN_TEMPERATURE = auto()
    TEMPERATURE_MARGIN = auto()
    SLOWDOWN_MARGIN = auto()
    SHUTDOWN_MARGIN = auto()
    POWER = auto()
    POWER_LIMIT = auto()
    POWER_LIMIT_REQUESTED = auto()
    ENERGY = auto()
    PCIE_GENERATION = auto()
    PCIE_MAX_GENERATION = auto()
    PCIE_LANES = auto()
    PCIE_MAX_LANES = auto()
    PCIE_TRANSMIT_RATE = auto()
    PCIE_RECEIVE_RATE = auto()
    NVLINKS = auto()
    NVLINKS_ACTIVE = auto()
    NVLINK_TRANSMITTED = auto()
    NVLINK_RECEIVED = auto()
    NVLINK_TRANSMIT_RATE = auto()
    NVLINK_RECEIVE_RATE = auto()
    NVLINK_SPEED = auto()
    GRAPHICS_ENGINE_ACTIVE = auto()
    SM_ACTIVE = auto()
    SM_OCCUPANCY = auto()
    TENSOR_ACTIVE = auto()
    FP16_ACTIVE = auto()
    FP32_ACTIVE = auto()
    FP64_ACTIVE = auto()
    DRAM_ACTIVE = auto()
    LICENSED = auto()
    LICENSE_EXPIRY = auto()
    PCIE_REPLAYS = auto()
    ROWS_REMAPPED_CORRECTABLE = auto()
    ROWS_REMAPPED_UNCORRECTABLE = auto()
    ROW_REMAP_PENDING = auto()
    ROW_REMAP_FAILED = auto()
    PAGES_RETIRED_SINGLE_BIT = auto()
    PAGES_RETIRED_DOUBLE_BIT = auto()
    PAGE_RETIREMENT_PENDING = auto()
    ECC_CORRECTED = auto()
    ECC_UNCORRECTED = auto()
    ECC_LIFETIME_CORRECTED = auto()
    ECC_LIFETIME_UNCORRECTED = auto()
    SRAM_THRESHOLD_EXCEEDED = auto()
    RECOVERY_ACTION = auto()
    CLOCK_EVENT_REASONS = auto()
    THROTTLED_POWER_CAP = auto()
    THROTTLED_THERMAL = auto()
    THROTTLED_SYNC_BOOST = auto()
    THROTTLED_BOARD_LIMIT = auto()
    THROTTLED_RELIABILITY = auto()
    THROTTLED_SW_THERMAL = auto()
    THROTTLED_HW_THERMAL = auto()
    THROTTLED_POWER_BRAKE = auto()
    NVLINK_REPLAYS = auto()
    NVLINK_RECOVERIES = auto()
    NVLINK_CRC_ERRORS = auto()
    NVLINK_PACKET_ERRORS = auto()
    FABRIC_STATE = auto()
    FABRIC_STATUS = auto()
    FABRIC_HEALTH = auto()
    FABRIC_HEALTH_MASK = auto()
    NVSWITCH_LINKS = auto()
    NVLINK_FLIT_ERRORS = auto()
    NVLINK_DATA_ERRORS = auto()


class Absence(StrEnum):
    """Why a reading is missing."""

    NOT_SUPPORTED = auto()
    OLD_DRIVER = auto()
    NO_PERMISSION = auto()
    NO_DATA = auto()
    OUT_OF_RANGE = auto()
    FAILED = auto()
    SWITCHED_OFF = auto()
    FIRST_SAMPLE = auto()


class CardState(StrEnum):
    UP = auto()
    LOST = auto()
    RESET_REQUIRED = auto()
    UNRESPONSIVE = auto()
    NO_PERMISSION = auto()
    FAILING = auto()  # it answers every call with an error
    UNKNOWN = auto()  # the driver as a whole cannot be read, which says nothing of the card


class Use(Struct, frozen=True, omit_defaults=True, gc=False):
    """Measured use of one card. Ratios are of the whole card; None is unknown."""

    memory_bytes: Count | None = None
    compute: Ratio | None = None
    memory_bandwidth: Ratio | None = None
    encoder: Ratio | None = None
    decoder: Ratio | None = None


class Process(Struct, frozen=True):
    pid: int
    use: Use
    gpu_instance: int | None = None
    mps_client: bool = False


class MigDevice(Struct, frozen=True):
    """A compute instance, which is what a container is given."""

    uuid: str
    compute_instance: int
    slices: SliceCount


class MigInstance(Struct, frozen=True):
    """A GPU instance, which owns the memory and the activity counters."""

    id: int
    profile: str
    slices: SliceCount
    devices: tuple[MigDevice, ...]
    placement: int | None = None
    readings: dict[str, float] = {}
    missing: dict[str, str] = {}


class Vgpu(Struct, frozen=True):
    """An NVIDIA vGPU instance, seen from the hypervisor."""

    uuid: str
    type_name: str
    vm: str
    readings: dict[str, float] = {}
    missing: dict[str, str] = {}


class Card(Struct, frozen=True, omit_defaults=True, gc=False):
    index: int
    uuid: str
    state: str
    name: str = ""
    minor: int | None = None
    pci_bus_id: str = ""
    virtualization: str = ""
    readings: dict[str, float] = {}
    missing: dict[str, str] = {}
    mig_slices: SliceCount | None = None  # set while MIG is on
    instances: tuple[MigInstance, ...] = ()
    vgpus: tuple[Vgpu, ...] = ()
    last_memory_bytes: Count | None = None  # while it is silent: shares still depend on its size
    serial_number: str = ""
    board_part_number: str = ""

    @property
    def memory_bytes(self) -> int | None:
        total = self.readings.get(Reading.MEMORY_TOTAL)
        return int(total) if total else self.last_memory_bytes

    @property
    def identified(self) -> bool:
        return self.uuid != placeholder_uuid(self.index)

    def without_readings(self, state: CardState) -> "Card":
        identity = (self.name, self.minor, self.pci_bus_id)
        return Card(
            self.index,
            self.uuid,
            state,
            *identity,
            last_memory_bytes=self.memory_bytes,
            serial_number=self.serial_number,
            board_part_number=self.board_part_number,
        )


def placeholder_uuid(index: int) -> str:
    """The name of a card that the driver counts but has never opened."""
    return f"unknown-{index}"


class Driver(Struct, frozen=True):
    version: str = ""
    cuda_version: str = ""
