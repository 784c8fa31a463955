"""What is wrong with a card, whose fault it is, and what to do."""

from enum import StrEnum, auto

from msgspec import Struct

from gputally.model.allocations import Holder
from gputally.model.devices import Count
from gputally.model.moments import Moment


class Verdict(StrEnum):
    """From best to worst."""

    HEALTHY = auto()
    DEGRADED = auto()
    FAILED = auto()


class Fault(StrEnum):
    NONE = auto()
    APPLICATION = auto()
    DRIVER = auto()
    HARDWARE = auto()


class Action(StrEnum):
    """From least to most drastic."""

    NONE = auto()
    RESTART_JOB = auto()
    RESET = auto()
    REBOOT = auto()
    REPLACE = auto()


OUT_OF_SERVICE = (Action.RESET, Action.REBOOT, Action.REPLACE)

# Bits of NVML's clock event reasons.
POWER_CAP, HW_SLOWDOWN, SW_THERMAL, HW_THERMAL, POWER_BRAKE = 0x4, 0x8, 0x20, 0x40, 0x80


class Finding(Struct, frozen=True):
    reason: str
    verdict: str
    fault: str
    action: str
    message: str
    since: float
    holder: Holder | None = None  # whose application it was, where that is known


class XidCount(Struct, frozen=True):
    code: int
    count: Count  # since the exporter started
    last_seen: Moment  # this can be from before it started


class CardHealth(Struct, frozen=True, gc=False):
    uuid: str
    verdict: str | None  # None while nothing can be said
    findings: tuple[Finding, ...] = ()  # the worst first
    xids: tuple[XidCount, ...] = ()
    xids_watched: bool = False

    @property
    def out_of_service(self) -> bool:
        return self.verdict == Verdict.FAILED or any(
            f.action in OUT_OF_SERVICE for f in self.findings
        )


class InitFailure(Struct, frozen=True):
    """The kernel log's latest `RmInitAdapter failed!` for a card that has not answered since."""

    at: Moment  # this can be from before the exporter started
    codes: str  # as the driver printed them, for the vendor


class DeviceErrors(Struct, frozen=True):
    """Of a PCI device that is not one of the known cards, or that the driver cannot start."""

    pci_address: str
    switch: bool  # an NVSwitch, whose codes are SXids
    xids: tuple[XidCount, ...]
    init_failure: InitFailure | None = None
