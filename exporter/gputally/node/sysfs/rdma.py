"""Reads the InfiniBand and RoCE ports under /sys/class/infiniband."""

import re
import threading
import time

from gputally.model.hardware import PortCounter, RdmaPort
from gputally.model.sources import Source
from gputally.model.text import join_names
from gputally.node.sysfs.pci import PCI_DEVICES
from gputally.node.sysfs.tree import SysTree

RDMA_DEVICES = "class/infiniband"
ETHERNET = "Ethernet"
SOURCE = "rdma"

_TIMEOUT_SECONDS = 2
_BYTES_PER_WORD = 4  # the data counters count words, whatever the link's width
_LARGEST_COUNT = 2**63 - 1
_STATE = re.compile(r"(?P<number>[0-9]+): (?P<name>.+)")
_RATE = re.compile(r"(?P<gigabits>[0-9]+(?:\.[0-9]+)?) Gb/sec")
_ACTIVE_STATES = ("4", "5")  # ACTIVE, and ACTIVE_DEFER while the link retrains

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


class _DeviceRead(threading.Thread):
    """Reads one adapter in a thread of its own, since broken firmware may never answer."""

    def __init__(self, tree: SysTree, device: str) -> None:
        super().__init__(daemon=True)
        self._tree, self._device = tree, device
        self.ports: list[RdmaPort] = []
        self.start()

    def run(self) -> None:
        self.ports = _read_device(self._tree, self._device)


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
        reads = {device: reads.get(device) or self._unanswered[device] for device in devices}
        self._unanswered = {device: read for device, read in reads.items() if read.is_alive()}
        ports: list[RdmaPort] = []
        for device, read in reads.items():
            if device in self._unanswered:
                ports += _unread_ports(self._tree, device)
            else:
                ports += read.ports
        unread = sorted({port.device for port in ports if port.up is None})
        problem = f"the state of {join_names(unread)} cannot be read" if unread else ""
        return tuple(ports), (Source(SOURCE, not problem, problem),) if ports else ()


def _unread_ports(tree: SysTree, device: str) -> list[RdmaPort]:
    """Lists a device's ports without their state, which needs no answer from the adapter."""
    address = tree.link(f"{RDMA_DEVICES}/{device}/device")
    virtual = bool(address and tree.link(f"{PCI_DEVICES}/{address}/physfn"))
    return [
        RdmaPort(device, number, pci_address=address, virtual_function=virtual)
        for number in tree.names(f"{RDMA_DEVICES}/{device}/ports")
        if number.isascii() and number.isdecimal()
    ]


def _read_device(tree: SysTree, device: str) -> list[RdmaPort]:
    return [_read_port(tree, port) for port in _unread_ports(tree, device)]


def _read_port(tree: SysTree, port: RdmaPort) -> RdmaPort:
    folder = f"{RDMA_DEVICES}/{port.device}/ports/{port.port}"
    state = _STATE.fullmatch(tree.text(f"{folder}/state"))
    physical_state = _STATE.fullmatch(tree.text(f"{folder}/phys_state"))
    link_layer = tree.text(f"{folder}/link_layer")
    up = state["number"] in _ACTIVE_STATES if state else None
    # A port that is down shows a default rate, at which nothing can be sent.
    rate = _RATE.match(tree.text(f"{folder}/rate")) if up else None
    counters: dict[str, int] = {}
    for counter, (file, factor) in _FILES.items():
        count = tree.counter(f"{folder}/{file}")
        if count is not None and count * factor <= _LARGEST_COUNT:
            counters[counter] = count * factor
    if link_layer == ETHERNET and (downs := _carrier_downs(tree, port)) is not None:
        counters[PortCounter.LINK_DOWNS] = downs
    return RdmaPort(
        device=port.device,
        port=port.port,
        up=up,
        state=state["name"] if state else "",
        physical_state=physical_state["name"] if physical_state else "",
        link_layer=link_layer,
        pci_address=port.pci_address,
        virtual_function=port.virtual_function,
        bytes_per_second=float(rate["gigabits"]) * 1e9 / 8 if rate else None,
        counters=counters,
    )


def _carrier_downs(tree: SysTree, port: RdmaPort) -> int | None:
    """RoCE's link is that of its network interface, which keeps the count of its losses."""
    folder = f"{PCI_DEVICES}/{port.pci_address}/net"
    interfaces = [
        name
        for name in tree.names(folder)
        if tree.counter(f"{folder}/{name}/dev_port") == int(port.port) - 1
    ]
    if len(interfaces) != 1:
        return None
    downs = tree.counter(f"{folder}/{interfaces[0]}/carrier_down_count")
    return downs if downs is not None and downs <= _LARGEST_COUNT else None
