"""Lists the NVIDIA cards on the PCI bus, whether or not their driver has started them."""

from msgspec import Struct

from gputally.node.health.log_lines import pci_address
from gputally.node.sysfs.tree import SysTree

PCI_DEVICES = "bus/pci/devices"
NVIDIA_VENDOR, NVIDIA_DRIVER = "0x10de", "nvidia"

# These are display and 3D controllers. NVSwitches and a card's audio function have other classes.
_GPU_CLASSES = ("0x030000", "0x030200")
_STUB_DRIVERS = ("pci-stub", "pciback")


class BusCard(Struct, frozen=True):
    address: str  # as the kernel writes it
    driver: str  # empty when none is bound
    lent_out: bool  # kept for a virtual machine

    @property
    def slot(self) -> str:
        """Returns the address in the form that is compared with NVML's and the kernel log's."""
        return pci_address(self.address)


class PciBus:
    def __init__(self, tree: SysTree) -> None:
        self._tree = tree
        # A server has hundreds of other devices, which need not be read again.
        self._other_devices: set[str] = set()

    def read(self) -> tuple[BusCard, ...] | None:
        """Returns None where /sys shows no PCI bus."""
        addresses = self._tree.names(PCI_DEVICES)
        self._other_devices.intersection_update(addresses)
        cards = (self._card(name) for name in addresses if name not in self._other_devices)
        return tuple(card for card in cards if card) if addresses else None

    def _card(self, address: str) -> BusCard | None:
        tree, folder = self._tree, f"{PCI_DEVICES}/{address}"
        vendor = tree.text(f"{folder}/vendor")
        if vendor != NVIDIA_VENDOR:
            if vendor:
                self._other_devices.add(address)
            return None
        if tree.text(f"{folder}/class") not in _GPU_CLASSES or tree.link(f"{folder}/physfn"):
            return None
        driver = tree.link(f"{folder}/driver")
        # Between two drivers, the override names the one that it is going to.
        owner = driver or tree.text(f"{folder}/driver_override")
        return BusCard(address, driver, "vfio" in owner or owner in _STUB_DRIVERS)
