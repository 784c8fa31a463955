"""Decides when the exporter lets go of NVML, and when it must exit to get a new container."""

import os
from pathlib import Path

from gputally.model.errors import UserError
from gputally.model.objects import Node
from gputally.node.nvml.messages import DriverSample, Problem

RELEASE_LABEL = "gputally/release-nvml"

# The GPU operator marks these while it upgrades the driver or changes the MIG layout.
_OPERATOR_PREFIX = "nvidia.com/gpu.deploy."
_PAUSED = "paused-for-"
_INTERVALS_BEFORE_EXIT = 12
_ACCESS_LOST = (
    "this container has lost access to the NVIDIA devices, as happens when systemd reloads. Only a"
    " new container gets it back, so the exporter is exiting"
)
_LIBRARY_OUTDATED = (
    "the NVIDIA driver has changed since this container started. Only a new container gets the"
    " matching library, so the exporter is exiting"
)


class AccessLostError(UserError):
    pass


class Maintenance:
    def __init__(
        self, interval: float, in_container: bool, release_file: Path | None = None
    ) -> None:
        self.requested = False
        self.release_file = release_file
        self._patience = _INTERVALS_BEFORE_EXIT * interval if in_container else float("inf")
        self._in_container = in_container
        self._had_access = False
        self._came_before_driver = False
        self._refused_since: float | None = None

    @property
    def release_file_exists(self) -> bool:
        # Path.exists would raise where the directory may not be entered.
        return self.release_file is not None and os.path.exists(self.release_file)  # noqa: PTH110

    def reason(self, node: Node) -> str:
        """Returns why NVML should be let go of now, or nothing if it should not."""
        if self.requested:
            return "SIGUSR1 asked for it, and SIGUSR2 ends it"
        if self.release_file_exists:
            return f"{self.release_file} exists"
        for key, value in node.labels.items():
            paused = key.startswith(_OPERATOR_PREFIX) and _PAUSED in value
            if paused or (key, value) == (RELEASE_LABEL, "true"):
                return f"the node has the label {key}={value}"
        return ""

    def check_library(self, sample: DriverSample, proc_root: Path) -> None:
        """The NVIDIA runtime gives no library to a container that starts before the driver."""
        if not self._in_container or sample.problem != Problem.NO_LIBRARY:
            return
        if not driver_loaded(proc_root):
            self._came_before_driver = True
        elif self._came_before_driver:
            raise AccessLostError(
                "the NVIDIA driver has loaded since this container started. Only a new container"
                " gets its library, so the exporter is exiting"
            )

    def check_access(self, sample: DriverSample, now: float) -> None:
        """An exporter that never had access stays up, so that a restart cannot become a loop."""
        self._had_access = self._had_access or not sample.problem
        # The NVIDIA runtime mounts the library as a file, so an upgrade leaves us the old one.
        outdated = sample.problem == Problem.VERSION_MISMATCH
        if not (self._had_access and (sample.refused or outdated)):
            self._refused_since = None
        elif self._refused_since is None:
            self._refused_since = now
        elif now - self._refused_since >= self._patience:
            raise AccessLostError(_LIBRARY_OUTDATED if outdated else _ACCESS_LOST)


def driver_loaded(proc_root: Path) -> bool | None:
    """Returns None if the kernel's list of modules cannot be read."""
    try:
        modules = (proc_root / "modules").read_bytes().splitlines()
    except OSError:
        return None
    return any(line.startswith(b"nvidia ") for line in modules)
