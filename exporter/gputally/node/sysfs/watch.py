"""Reads /sys once a cycle, and adds what it shows to the node's report."""

import os
from pathlib import Path

from msgspec.structs import replace

from gputally.config.settings import Health
from gputally.kube.credentials import in_container
from gputally.model.devices import CardState
from gputally.model.hardware import CardCount, NodeFinding
from gputally.model.moments import shifted
from gputally.model.report import NodeReport
from gputally.node.health.log_lines import pci_address
from gputally.node.kubelet import KubeletListing
from gputally.node.sysfs import card_count, port_faults
from gputally.node.sysfs.card_count import CardAccess, CountContext
from gputally.node.sysfs.pci import NVIDIA_DRIVER, PCI_DEVICES, BusCard, PciBus
from gputally.node.sysfs.rdma import RdmaReader
from gputally.node.sysfs.tree import SysTree

# Docker, Podman and systemd leave these in a container. LXC guests have the last.
_CONTAINER_MARKS = (".dockerenv", "run/.containerenv", "run/systemd/container")


class SysfsWatcher:
    def __init__(self, root: Path, simulated: bool) -> None:
        self._tree = SysTree(root)
        self._pci, self._rdma = PciBus(self._tree), RdmaReader(self._tree)
        self._access = card_access(None if simulated else Path("/"))
        self._bus: tuple[BusCard, ...] | None = None
        self._once_lent: set[str] = set()
        self._missing_since: float | None = None
        self._first_report_at: float | None = None
        self._ports: port_faults.Histories = {}

    @property
    def lent_out(self) -> set[str]:
        """Returns the PCI slots of the cards that are kept for virtual machines."""
        return {card.slot for card in self._bus or () if card.lent_out}

    def shift(self, seconds: float) -> None:
        """Follows a step of the wall clock."""
        self._ports = shifted(self._ports, seconds)
        self._missing_since = self._missing_since and self._missing_since + seconds
        self._first_report_at = self._first_report_at and self._first_report_at + seconds

    def read_bus(self) -> bool:
        """Says whether a card has come to the driver, or been lent out, since the last read."""
        before, self._bus = self._bus, self._pci.read()
        self._once_lent |= self.lent_out
        changed = set(self._bus or ()) - set(before) if before is not None else set()
        return any(card.lent_out or card.driver == NVIDIA_DRIVER for card in changed)

    def complete(
        self, report: NodeReport, kubelet: KubeletListing | None, settings: Health
    ) -> NodeReport:
        count = self._count(report, kubelet)
        missing = self._missing(count, settings.missing_after_seconds, report.taken_at)
        ports, sources = self._rdma.read()
        present = {port.pci_address for port in ports}
        absent = {history.last.pci_address for history in self._ports.values()} - present - {""}
        # An adapter that still has a driver has been given to a pod or a virtual machine.
        moved = [name for name in absent if self._tree.link(f"{PCI_DEVICES}/{name}/driver")]
        self._ports, faults = port_faults.step(
            self._ports, ports, moved, settings.port_flap_hold_seconds, report.taken_at
        )
        return replace(
            report,
            sources=(*report.sources, *sources),
            card_count=count,
            rdma_ports=ports,
            node_findings=(*missing, *faults),
        )

    def _count(self, report: NodeReport, kubelet: KubeletListing | None) -> CardCount | None:
        working = {
            pci_address(card.pci_bus_id) for card in report.cards if card.state == CardState.UP
        }
        self._once_lent -= working - self.lent_out
        failed = {device.pci_address for device in report.other_devices if device.init_failure}
        problem = next(source.message for source in report.sources if source.name == "nvml")
        context = CountContext(
            access=self._access,
            nvml_problem=problem,
            kubelet=kubelet,
            once_lent=self._once_lent,
            failed_starts=failed,
        )
        return card_count.count_cards(self._bus, report.cards, context)

    def _missing(self, count: CardCount | None, wait: float, now: float) -> list[NodeFinding]:
        """Waits before it reports, since a driver may be starting or a card changing drivers."""
        if self._first_report_at is None:
            self._first_report_at = now
        if count is None or not count.missing:
            self._missing_since = None
            return []
        since = self._missing_since = self._missing_since or now
        if now - since < wait:
            return []
        return [card_count.missing_finding(count, since if since > self._first_report_at else None)]


def card_access(root: Path | None) -> CardAccess:
    """`root` is this process's root directory, which says nothing of simulated cards."""
    denied = marked = False
    if root:
        # A device cgroup, as Slurm sets up, leaves the files in place and refuses access to them.
        denied = any(not os.access(device, os.R_OK) for device in root.glob("dev/nvidia[0-9]*"))
        marked = any(os.access(root / mark, os.F_OK) for mark in _CONTAINER_MARKS)
    variable = os.environ.get("NVIDIA_VISIBLE_DEVICES", "")
    return card_count.access_of(variable, marked or in_container(), denied)
