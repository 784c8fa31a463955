"""The part of a fixture that `gputally capture` writes: what one node answered."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any

from msgspec import Meta, Struct

from gputally.node.podresources import AllocatableResponse, ListResponse

# A capture comes from someone else, and these become paths when it is played.
_FileName = Annotated[str, Meta(pattern=r"(?a)^\w[\w.-]{0,254}\Z")]
_Target = Annotated[str, Meta(pattern=r"(?a)^/var/log/pods/[\w./-]{1,999}\Z")]
_SYS_NAME = r"\w[\w.:-]{0,63}"
SysName = Annotated[str, Meta(pattern=rf"(?a)^{_SYS_NAME}\Z")]


def is_sys_name(text: str) -> bool:
    return bool(re.fullmatch(_SYS_NAME, text, re.ASCII))


def is_sys_path(text: str) -> bool:
    return text.count("/") < 10 and all(map(is_sys_name, text.split("/")))


class _Recorded(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Answer(_Recorded, frozen=True):
    code: int = 0  # This is NVML's return code.
    out: list[Any] = []  # NVML wrote these to the pointers that it was given.
    hangs: bool = False
    per_second: float = 0  # A counter rises at this rate when it is played.


class RecordedNvml(_Recorded, frozen=True):
    answers: dict[str, Answer]  # A key is a function with its arguments.
    absent_symbols: tuple[str, ...] = ()


class SysFiles(_Recorded, frozen=True):
    """The keys are paths under /sys. Of a link, only the last part of its target is kept."""

    files: dict[str, str] = {}
    links: dict[str, SysName] = {}

    def __post_init__(self) -> None:
        paths = {*self.files, *self.links}
        for path in sorted(paths):
            if not is_sys_path(path):
                raise ValueError(f"{path!r} is not a plain path under /sys")
            if not paths.isdisjoint(map(str, PurePosixPath(path).parents)):
                raise ValueError(f"{path!r} lies under a file or a link")
            if path in self.files and path in self.links:
                raise ValueError(f"{path!r} is both a file and a link")


class Recording(_Recorded, frozen=True):
    """None stands for what could not be read."""

    nvml: RecordedNvml
    pod_resources: dict[str, Any] | None = None
    allocatable: dict[str, Any] | None = None
    proc: dict[_FileName, dict[_FileName, str]] = {}  # These are the files of each PID.
    log_links: dict[_FileName, _Target] | None = None
    kernel_log: bool = False
    host_pids: bool | None = None
    sys: SysFiles | None = None

    def __post_init__(self) -> None:
        """msgspec reports what these raise, with its place in the file."""
        ListResponse(**self.pod_resources or {})
        AllocatableResponse(**self.allocatable or {})
