"""Parses the NVIDIA driver's lines in the kernel log."""

import re
from enum import StrEnum, auto
from functools import lru_cache

from msgspec import Struct

OFF_THE_BUS = 79

_ADDRESS = r"(?P<address>[0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2})(?:\.[0-7])?"
# Anchored at the start: a process can put any text, such as a false Xid, in its own name.
_XID = re.compile(
    rf"NVRM: Xid \((?:PCI:)?{_ADDRESS}(?: GPU-I:(?P<instance>[0-9]{{1,4}}))?[^)]*\):"
    r" (?P<code>[0-9]{1,6}),(?: pid='?(?P<pid>[0-9]{1,10})\b)?(?P<rest>.*)"
)
_SXID = re.compile(
    rf"nvidia-nvswitch[0-9]+: SXid \((?:PCI:)?{_ADDRESS}\):"
    r" (?P<code>[0-9]{1,6}), (?P<severity>Fatal|Non-?fatal)"
)
_GPU_NAMED = re.compile(rf"NVRM: (?:The NVIDIA )?GPU (?:at )?(?:PCI:)?{_ADDRESS}")
_INIT_FAILED = re.compile(
    rf"NVRM: GPU {_ADDRESS}: RmInitAdapter failed!(?: \((?P<codes>[0-9A-Fa-fx:]{{1,40}})\))?"
)
_RECOVERY = re.compile(r"recovery action changed from .* to 0x([0-9a-fA-F]{1,4})\b")
_LINES_IN_A_BUS_LOSS = 3


class EventSource(StrEnum):
    NVML = auto()
    LOG = auto()
    LOG_BUS_LOSS = auto()  # a line of its own, which may come with or without Xid 79
    LOG_INIT_FAILURE = auto()  # the driver could not start the card; this has no Xid


class DriverEvent(Struct, frozen=True):
    device: str  # a PCI address, or a UUID where the card has none
    code: int
    at: float
    origin: EventSource
    pid: int | None = None
    gpu_instance: int | None = None
    switch: bool = False
    fatal: bool = False
    recovery_action: int | None = None
    replayed: bool = False  # it was in the log when we opened it
    init_codes: str = ""  # what the driver printed after a failure to start


@lru_cache(maxsize=256)
def pci_address(text: str) -> str:
    """Turns both NVML's `00000000:9B:00.0` and the kernel's `0000:9b:00` into `0000:9b:00`."""
    match = re.match(_ADDRESS, text)
    if not match:
        return ""
    domain, rest = match["address"].lower().split(":", 1)
    return f"{int(domain, 16):04x}:{rest}"


class NamedCard(Struct, frozen=True):
    """This is the card that the last line named, since a message may go on for several lines."""

    address: str = ""
    lines_left: int = 0


def parse_line(pending: NamedCard, line: str, at: float) -> tuple[NamedCard, DriverEvent | None]:
    line = line.strip()
    if match := _XID.match(line):
        pid, instance = (int(match[key]) if match[key] else None for key in ("pid", "instance"))
        recovery = _RECOVERY.search(match["rest"])
        return pending, DriverEvent(
            device=pci_address(match["address"]),
            code=int(match["code"]),
            at=at,
            origin=EventSource.LOG,
            pid=pid,
            gpu_instance=instance,
            fatal=" Fatal " in match["rest"],
            recovery_action=int(recovery[1], 16) if recovery else None,
        )
    if match := _SXID.match(line):
        address, fatal = pci_address(match["address"]), match["severity"] == "Fatal"
        return pending, DriverEvent(
            address, int(match["code"]), at, EventSource.LOG, switch=True, fatal=fatal
        )
    if match := _INIT_FAILED.match(line):
        address, codes = pci_address(match["address"]), match["codes"] or ""
        return pending, DriverEvent(address, 0, at, EventSource.LOG_INIT_FAILURE, init_codes=codes)
    if not line.startswith("NVRM:"):
        return pending, None
    if match := _GPU_NAMED.match(line):
        pending = NamedCard(pci_address(match["address"]), _LINES_IN_A_BUS_LOSS)
    if pending.lines_left and "fallen off the bus" in line:
        return NamedCard(), DriverEvent(pending.address, OFF_THE_BUS, at, EventSource.LOG_BUS_LOSS)
    return NamedCard(pending.address, max(0, pending.lines_left - 1)), None
