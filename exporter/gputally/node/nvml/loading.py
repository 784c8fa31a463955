"""Loads NVML from a driver directory that is mounted from the host.

That one file is opened by its full path. With its folder on LD_LIBRARY_PATH, the host's C library,
which RHEL keeps there too, would win over the image's.
"""

import ctypes
import os
import platform
from pathlib import Path

import pynvml as nvml

from gputally.model.errors import UserError

LIBRARY = "libnvidia-ml.so.1"
_MULTIARCH = f"{platform.machine()}-linux-gnu"
FOLDERS = ("lib64", "usr/lib64", f"usr/lib/{_MULTIARCH}", f"lib/{_MULTIARCH}", ".")
_MOST_LINKS = 40


def load_from(driver_dir: Path) -> None:
    """If it is not there, pynvml goes on to look where the system does."""
    if path := find_library(driver_dir):
        try:
            nvml.nvmlLib = ctypes.CDLL(str(path))
        except OSError as error:
            raise UserError(f"{LIBRARY} cannot be loaded: {error}") from None


def find_library(driver_dir: Path) -> Path | None:
    root = driver_dir.absolute()
    candidates = (_follow_links(root, Path(folder, LIBRARY)) for folder in FOLDERS)
    return next((path for path in candidates if os.path.isfile(path)), None)  # noqa: PTH113


def _follow_links(root: Path, relative: Path) -> Path:
    """An absolute link, such as Debian's into /etc/alternatives, is looked for under the root."""
    path = root / relative
    for _ in range(_MOST_LINKS):
        try:
            target = path.readlink()
        except OSError:
            break
        under_root = root / target.relative_to("/") if target.is_absolute() else None
        path = under_root if under_root and os.path.lexists(under_root) else path.parent / target
    return path
