"""Reads the InfiniBand and RoCE ports under /sys/class/infiniband."""

import re
import threading
import time

from msgspec.structs import replace

from gputally.model.hardware import PortCounter, RdmaPort
from gputally.model.sources import Source
from gputally.model.text import join_names
from gputally.node.sysfs.pci import PCI_DEVICES
from gputally.node.sysfs.tree import SysTree

RDMA_DEVICES = "class/infiniband"
INFINIBAND, ETHERNET = "InfiniBand", "Ethernet"
SOURCE = "rdma"

_TIMEOUT_SECONDS = 2
_BYTES_PER_WORD = 4  # the data counters count words, whatever the link's width
_LARGEST_COUNT = 2**63 - 1
_STATE = re.compile(r"(?P<number>[0-9]+): (?P<name>.+)")
_RATE = re.compile(r"(?P<gigabits>[0-9]+(?:\.[0-9]+)?) Gb/sec")
_ACTIVE_STATES = ("4", "5")  # ACTIVE, and ACTIVE_DEFER while the link retrains
_FLAGS = re.compile(r"0x[0-9a-f]+")
_IFF_UP = 0x1
_SUBFUNCTION = ".sf."  # as in mlx5_core.sf.2, which is a virtual function with no PCI address

# Each counter has a file, and a factor that turns its count into our unit.
_FILES = {
    PortCounter.RECEIVED_BYTES: ("counters/port_rcv_data", _BYTES_PER_WORD),
    PortCounter.TRANSMITTED_BYTES: ("counters/port_xmit_data", _BYTES_PER_WORD),
    PortCounter.LINK_DOWNS: ("counters/link_downed", 1),
    PortCounter.LINK_RECOVERIES: ("counters/link_error_recovery", 1),
    PortCounter.SYMBOL_ERRORS: ("counters/symbol_error", 1),
    PortCounter.RECEIVE_ERRORS: ("counters/port_rcv_errors", 1),
    PortCounter.TRANSMIT_DISCARDS: ("counters/port_xmit_discards", 1),
    PortCounter.TRANSMIT_WAIT_TICKS: ("counters/port_xmit_wait", 1),
    PortCounter.ACK_TIMEOUTS: ("hw_counters/local_ack_timeout_err", 1),
    PortCounter.SEQUENCE_ERRORS: ("hw_counters/packet_seq_err", 1),
    PortCounter.CONGESTION_NOTICES: ("hw_counters/rp_cnp_handled", 1),
}
# Amazon's EFA and Broadcom's adapters lack the standard counters, and count bytes in these.
_DRIVERS_OWN_FILES = {
    PortCounter.RECEIVED_BYTES: "hw_counters/rx_bytes",
    PortCounter.TRANSMITTED_BYTES: "hw_counters/tx_bytes",
}


class _DeviceRead(threading.Thread):
    """Reads one adapter in a thread of its own, since broken firmware may never answer."""

    def __init__(self, tree: SysTree, device: str) -> None:
        super().__init__(daemon=True)
        self._tree, self._device = tree, device
        self.ports: list[RdmaPort] = []
        self.start()

    def run(self) -> None:
        # States come first, so that firmware which is slow to give counters hides no dead link.
        tree = self._tree
        self.ports = [_with_state(tree, port) for port in _unread_ports(tree, self._device)]
        self.ports = [_with_counters(tree, port) for port in self.ports]


class RdmaReader:
    def __init__(self, tree: SysTree) -> None:
        self._tree = tree
        self._unanswered: dict[str, _DeviceRead] = {}

    def read(self) -> tuple[tuple[RdmaPort, ...], tuple[Source, ...]]:
        """Returns the ports and their source's state. A node without RDMA has neither."""
        devices = self._tree.names(RDMA_DEVICES)
        reads = {
            device: _DeviceRead(self._tree, device)
            for device in devices
            if device not in self._unanswered or not self._unanswered[device].is_alive()
        }
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        for read in reads.values():
            read.join(max(0, deadline - time.monotonic()))
        running = {device: reads.get(device) or self._unanswered[device] for device in devices}
        self._unanswered = {device: read for device, read in running.items() if read.is_alive()}
        ports: list[RdmaPort] = []
        for device in devices:
            # What an earlier cycle's thread found is no longer true.
            fresh = reads[device].ports if device in reads else []
            ports += fresh or _unread_ports(self._tree, device)
        problem = ""
        if unread := sorted({port.device for port in ports if port.up is None}):
            problem = f"the state of {join_names(unread)} cannot be read"
        elif self._unanswered:
            problem = f"the counters of {join_names(list(self._unanswered))} cannot be read in time"
        return tuple(ports), (Source(SOURCE, not problem, problem),) if ports else ()


def _unread_ports(tree: SysTree, device: str) -> list[RdmaPort]:
    """Lists a device's ports without their state, which needs no answer from the adapter."""
    address = tree.link(f"{RDMA_DEVICES}/{device}/device")
    virtual = _SUBFUNCTION in address or bool(tree.link(f"{PCI_DEVICES}/{address}/physfn"))
    return [
        RdmaPort(device, number, pci_address=address, virtual_function=virtual)
        for number in tree.names(f"{RDMA_DEVICES}/{device}/ports")
        if number.isascii() and number.isdecimal()
    ]


def _folder(port: RdmaPort) -> str:
    return f"{RDMA_DEVICES}/{port.device}/ports/{port.port}"


def _with_state(tree: SysTree, port: RdmaPort) -> RdmaPort:
    folder = _folder(port)
    state = _STATE.fullmatch(tree.text(f"{folder}/state"))
    physical_state = _STATE.fullmatch(tree.text(f"{folder}/phys_state"))
    up = state["number"] in _ACTIVE_STATES if state else None
    # A port that is down shows a default rate, at which nothing can be sent.
    rate = _RATE.match(tree.text(f"{folder}/rate")) if up else None
    port = replace(
        port,
        up=up,
        state=state["name"] if state else "",
        physical_state=physical_state["name"] if physical_state else "",
        link_layer=tree.text(f"{folder}/link_layer"),
        bytes_per_second=float(rate["gigabits"]) * 1e9 / 8 if rate else None,
    )
    if interface := _interface(tree, port):
        flags = _FLAGS.fullmatch(tree.text(f"{interface}/flags"))
        return replace(port, interface_on=not flags or bool(int(flags[0], 16) & _IFF_UP))
    return port


def _with_counters(tree: SysTree, port: RdmaPort) -> RdmaPort:
    folder = _folder(port)
    counts: dict[str, int | None] = {}
    for counter, (file, factor) in _FILES.items():
        count = tree.counter(f"{folder}/{file}")
        counts[counter] = None if count is None else count * factor
    for counter, file in _DRIVERS_OWN_FILES.items():
        if counts[counter] is None:
            counts[counter] = tree.counter(f"{folder}/{file}")
    if port.link_layer == ETHERNET:
        # The port's own count is another number, and a series that took turns would jump.
        interface = _interface(tree, port)
        downs = tree.counter(f"{interface}/carrier_down_count") if interface else None
        counts[PortCounter.LINK_DOWNS] = downs
    known = {
        counter: count
        for counter, count in counts.items()
        if count is not None and count <= _LARGEST_COUNT
    }
    return replace(port, counters=known)


def _interface(tree: SysTree, port: RdmaPort) -> str:
    """Returns the folder of a RoCE port's network interface, whose link it shares."""
    folder = f"{PCI_DEVICES}/{port.pci_address}/net"
    interfaces = [
        f"{folder}/{name}"
        for name in (tree.names(folder) if port.link_layer == ETHERNET else ())
        if tree.counter(f"{folder}/{name}/dev_port") == int(port.port) - 1
    ]
    return interfaces[0] if len(interfaces) == 1 else ""
