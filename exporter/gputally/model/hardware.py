"""What a node's /sys says: the cards on its PCI bus, and its InfiniBand and RoCE ports."""

from enum import StrEnum, auto

from msgspec import Struct

from gputally.model.devices import Count


class PortCounter(StrEnum):
    RECEIVED_BYTES = auto()
    TRANSMITTED_BYTES = auto()
    LINK_DOWNS = auto()
    LINK_RECOVERIES = auto()
    SYMBOL_ERRORS = auto()
    RECEIVE_ERRORS = auto()
    TRANSMIT_DISCARDS = auto()
    TRANSMIT_WAIT_TICKS = auto()
    ACK_TIMEOUTS = auto()
    SEQUENCE_ERRORS = auto()
    CONGESTION_NOTICES = auto()


class RdmaPort(Struct, frozen=True, omit_defaults=True):
    device: str
    port: str
    up: bool | None = None  # None when its state cannot be read
    state: str = ""  # in the kernel's words, such as ACTIVE
    physical_state: str = ""  # such as LinkUp or Polling
    link_layer: str = ""  # InfiniBand, or Ethernet for RoCE
    pci_address: str = ""
    virtual_function: bool = False
    interface_on: bool | None = None  # of a RoCE port; None if the host has no interface for it
    bytes_per_second: float | None = None  # the link's rate, while it is up
    counters: dict[str, Count] = {}


class CardCount(Struct, frozen=True, omit_defaults=True):
    """The NVIDIA cards on the PCI bus, held against those that NVML lists."""

    expected: Count
    lent_out: Count = 0  # kept for virtual machines, and so not expected
    missing: Count | None = None  # None when it cannot be judged
    not_judged: str = ""  # why it cannot
    evidence: tuple[str, ...] = ()  # a line for each card that NVML does not list

    @property
    def all_lent_out(self) -> bool:
        return bool(self.lent_out) and not self.expected


class NodeReason(StrEnum):
    GPU_MISSING = auto()
    RDMA_PORT_DOWN = auto()
    RDMA_PORT_FLAPPING = auto()


class NodeFinding(Struct, frozen=True):
    """A fault of the node that belongs to none of the cards that NVML lists."""

    reason: str
    verdict: str
    fault: str
    action: str
    message: str
    since: float | None  # None if it was so when the exporter started
    evidence: tuple[str, ...] = ()
    device: str = ""  # with `port`, the RDMA port that it is about
    port: str = ""

    @property
    def subject(self) -> str:
        """A node has at most one finding for each subject."""
        return f"{self.device}/{self.port}" if self.device else self.reason
