"""A simulated node's /sys: its cards on the PCI bus, and its RDMA ports."""

import contextlib
from pathlib import Path

from gputally.node.sysfs.pci import NVIDIA_DRIVER, NVIDIA_VENDOR, PCI_DEVICES
from gputally.node.sysfs.rdma import ETHERNET, RDMA_DEVICES
from gputally.sim.fixture import FaultKind, PortSpec
from gputally.sim.recording import SysFiles
from gputally.sim.script import Script

_COUNTERS = (
    "port_rcv_data",
    "port_xmit_data",
    "link_downed",
    "link_error_recovery",
    "symbol_error",
    "port_rcv_errors",
    "port_xmit_discards",
    "port_xmit_wait",
)


def sys_files(script: Script, node: str) -> SysFiles:
    machine = script.scene.machines[node]
    if recording := machine.spec.recording:
        return recording.sys or SysFiles()
    # Every bus has a host bridge, so a node with no card still has a bus.
    files, links = {f"{PCI_DEVICES}/0000:00:00.0/vendor": "0x8086"}, {}
    drivers = {fault.card: fault.driver for fault in script.faults(node, FaultKind.VANISHED)}
    for card in machine.cards:
        folder = f"{PCI_DEVICES}/0000:{card.pci_bus:02x}:00.0"
        files |= {f"{folder}/vendor": NVIDIA_VENDOR, f"{folder}/class": "0x030200"}
        if driver := drivers.get(card.index, NVIDIA_DRIVER):
            links[f"{folder}/driver"] = driver
    for position, port in enumerate(machine.spec.rdma):
        address = f"0001:{position:02x}:00.0"
        links[f"{RDMA_DEVICES}/{port.device}/device"] = address
        files |= _port_files(port, address, script, node)
    return SysFiles(files, links)


def _port_files(port: PortSpec, address: str, script: Script, node: str) -> dict[str, str]:
    def outages(include_ended: bool) -> int:
        started = script.faults(node, FaultKind.PORT_DOWN, include_ended)
        return sum(port.cabled and fault.device in ("", port.device) for fault in started)

    up, roce = port.cabled and not outages(include_ended=False), port.link_layer == ETHERNET
    counters = dict.fromkeys(_COUNTERS, 0) | port.counters
    counters["link_downed"] += 0 if roce else outages(include_ended=True)
    port_files = {
        "state": "4: ACTIVE" if up else "1: DOWN",
        "phys_state": "5: LinkUp" if up else "3: Disabled" if roce else "2: Polling",
        "link_layer": port.link_layer,
        "rate": f"{port.gigabits} Gb/sec (4X NDR)" if up else "10 Gb/sec (4X SDR)",
    }
    for name, count in counters.items():
        port_files[f"{'counters' if name in _COUNTERS else 'hw_counters'}/{name}"] = str(count)
    files = {
        f"{RDMA_DEVICES}/{port.device}/ports/1/{name}": text for name, text in port_files.items()
    }
    files[f"{PCI_DEVICES}/{address}/vendor"] = "0x15b3"
    if roce:
        interface = f"{PCI_DEVICES}/{address}/net/eth0"
        files[f"{interface}/dev_port"] = "0"
        files[f"{interface}/carrier_down_count"] = str(1 + outages(include_ended=True))
    return files


def write_changes(root: Path, before: SysFiles, after: SysFiles) -> None:
    """A reader sees each file and link whole, old or new."""
    for path in {*before.files, *before.links} - {*after.files, *after.links}:
        (root / path).unlink()
        with contextlib.suppress(OSError):  # This stops at the first directory that is not empty.
            for parent in Path(path).parents[:-1]:
                (root / parent).rmdir()
    draft = root.with_name("sys-draft")
    for path, text in after.files.items() - before.files.items():
        draft.write_text(f"{text}\n", encoding="utf-8")
        _move(draft, root / path)
    for path, target in after.links.items() - before.links.items():
        draft.symlink_to(target)
        _move(draft, root / path)


def _move(draft: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)
