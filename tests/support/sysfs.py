"""A /sys laid out as the kernel does it, with links into devices/. It shares no code with sim/."""

import shutil

UP = {"state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": "400 Gb/sec (4X NDR)"}
DOWN = {"state": "1: DOWN", "phys_state": "2: Polling", "rate": "10 Gb/sec (4X SDR)"}


class Sys:
    def __init__(self, root):
        self.root = root
        self.pci("0000:00:00.0", "0x8086", "0x060000", None)

    def device(self, address):
        return self.root / "devices/pci0000:00" / address

    def write(self, folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / "draft").write_text(f"{text}\n")
            (self.root / "draft").replace(folder / name)

    def link(self, path, target):
        path.parent.mkdir(parents=True, exist_ok=True)
        (self.root / "draft").symlink_to(target)
        (self.root / "draft").replace(path)

    def pci(self, address, vendor="0x10de", kind="0x030200", driver="nvidia", parent=None):
        folder = self.device(address)
        folder.mkdir(parents=True, exist_ok=True)
        self.write(folder, {"vendor": vendor, "class": kind, "driver_override": "(null)"})
        self.bind(address, driver)
        if parent:
            self.link(folder / "physfn", f"../{parent}")
        self.link(self.root / "bus/pci/devices" / address, f"../../../devices/pci0000:00/{address}")

    def bind(self, address, driver):
        if driver:
            self.link(self.device(address) / "driver", f"../../../bus/pci/drivers/{driver}")
        else:
            (self.device(address) / "driver").unlink(missing_ok=True)

    def adapter(self, name, address, files, link_layer="InfiniBand", parent=None):
        self.pci(address, "0x15b3", "0x020700", "mlx5_core", parent)
        folder = self.device(address) / "infiniband" / name
        self.write(folder / "ports/1", {"link_layer": link_layer} | files)
        self.link(folder / "device", f"../../../{address}")
        target = f"../../devices/pci0000:00/{address}/infiniband/{name}"
        self.link(self.root / "class/infiniband" / name, target)

    def port(self, name):
        return self.root / "class/infiniband" / name / "ports/1"

    def remove_adapter(self, name):
        folder = self.port(name).parents[1].resolve()
        (self.root / "class/infiniband" / name).unlink()
        shutil.rmtree(folder)
