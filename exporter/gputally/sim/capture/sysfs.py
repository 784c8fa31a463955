"""Keeps what the exporter's own readers take from /sys. None of it names a host or a user."""

from pathlib import Path

from gputally.node.sysfs.pci import NVIDIA_VENDOR, PciBus
from gputally.node.sysfs.rdma import RdmaReader
from gputally.node.sysfs.tree import SysTree
from gputally.sim.recording import SysFiles, is_sys_name, is_sys_path


class _RecordingTree(SysTree):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.files: dict[str, str] = {}
        self.links: dict[str, str] = {}

    def link(self, path: str) -> str:
        target = super().link(path)
        if is_sys_path(path) and is_sys_name(target):
            self.links[path] = target
        return target

    def _read(self, path: str) -> str:
        text = super()._read(path)
        if is_sys_path(path):
            self.files[path] = text
        return text


def record_sys(root: Path) -> SysFiles | None:
    tree = _RecordingTree(root)
    PciBus(tree).read()
    RdmaReader(tree).read()
    files = dict(tree.files)
    # One device of another vendor is enough to show that there is a bus.
    others = [path for path in files if path.endswith("/vendor") and files[path] != NVIDIA_VENDOR]
    for path in others[1:]:
        del files[path]
    return SysFiles(_without_interface_names(files), dict(tree.links)) if files else None


def _without_interface_names(files: dict[str, str]) -> dict[str, str]:
    """A network interface can be named after its MAC address."""
    masks: dict[str, str] = {}
    masked = {}
    for path, text in sorted(files.items()):
        device, is_interface, rest = path.partition("/net/")
        if is_interface:
            name, _, file = rest.partition("/")
            path = f"{device}/net/{masks.setdefault(name, f'eth{len(masks)}')}/{file}"
        masked[path] = text
    return masked
