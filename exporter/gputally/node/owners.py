"""Finds a process's container from its cgroup and the kubelet's log links, with no API server."""

import os
import re
from collections.abc import Iterable
from enum import StrEnum, auto
from pathlib import Path

from msgspec import Struct

from gputally.model.allocations import Holder
from gputally.model.objects import Key
from gputally.node.cgroups import Cgroup, parse_cgroup

_LINK_NAME = re.compile(r"([^_]+)_([^_]+)_(.+)-([0-9a-f]{64})\.log")
_LINK_TARGET = re.compile(r"/([^/_]+)_([^/_]+)_([0-9a-f-]+)/([^/]+)/[^/]+$")
_LONGEST_NAME = 255
# The kernel gives its first PID namespace this number on every machine.
HOST_PID_NAMESPACE = "pid:[4026531836]"

NO_LINK = "a GPU process is in a container that has no log link"
MPS_SERVER = "nvidia-cuda-mps"  # the kernel keeps 15 characters of a command


class OwnerKind(StrEnum):
    CONTAINER = auto()
    HOST = auto()
    MPS_SERVER = auto()
    UNKNOWN = auto()


class ProcessOwner(Struct, frozen=True):
    kind: OwnerKind
    holder: Holder | None = None
    command: str = ""
    problem: str = ""


class LogLinks:
    """Holds the links in /var/log/containers as they are at one moment."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.problem = ""
        try:
            self._names = os.listdir(directory)  # noqa: PTH208
        except OSError as error:
            self._names = []
            self.problem = f"cannot read {directory}: {error.strerror}"
        matches = filter(None, map(_LINK_NAME.fullmatch, self._names))
        self._by_id = {match[4]: Holder(match[2], match[1], match[3]) for match in matches}

    def holder(self, cgroup: Cgroup) -> Holder | None:
        return self._by_id.get(cgroup.container_id) or self._by_shortened_name(cgroup)

    def pods_from_api(self) -> set[Key]:
        """Returns the pods that have run here, except static pods, whose UID has no dash."""
        return {holder.pod_key for _, holder, uid in self._targets(self._names) if "-" in uid}

    def _by_shortened_name(self, cgroup: Cgroup) -> Holder | None:
        """The kubelet cuts a long name short, and with it the container ID."""
        long_names = (name for name in self._names if len(name) >= _LONGEST_NAME)
        fitting = {
            holder
            for name, holder, uid in self._targets(long_names)
            if uid == cgroup.pod_uid
            and _full_name(holder, cgroup).startswith(name.removesuffix(".log"))
        }
        return fitting.pop() if len(fitting) == 1 else None

    def _targets(self, names: Iterable[str]) -> Iterable[tuple[str, Holder, str]]:
        for name in names:
            try:
                # pathlib would intern each name, which makes Python's table of them grow.
                target = os.readlink(f"{self._directory}/{name}")  # noqa: PTH115
            except OSError:
                continue
            if match := _LINK_TARGET.search(target):
                yield name, Holder(match[1], match[2], match[4]), match[3]


def _full_name(holder: Holder, cgroup: Cgroup) -> str:
    return f"{holder.pod}_{holder.namespace}_{holder.container}-{cgroup.container_id}"


def has_host_pids(proc_root: Path) -> bool | None:
    """Says whether this process is in the host's PID namespace, or None if that is unknown."""
    try:
        return str((proc_root / "self/ns/pid").readlink()) == HOST_PID_NAMESPACE
    except OSError:
        return None


def identify(pid: int, proc_root: Path, links: LogLinks) -> ProcessOwner:
    """Nothing is cached, so a reused pid cannot inherit an owner."""
    cgroup_text = read_proc(proc_root, pid, "cgroup")
    if not cgroup_text:
        problem = f"a GPU process is not in {proc_root}: it has just ended"
        if not has_host_pids(proc_root):
            problem += ", or hostPID is not set"
        return ProcessOwner(OwnerKind.UNKNOWN, problem=problem)
    command = read_proc(proc_root, pid, "comm").strip()
    cgroup = parse_cgroup(cgroup_text)
    if command.startswith(MPS_SERVER):
        return ProcessOwner(OwnerKind.MPS_SERVER, command=command)
    if holder := links.holder(cgroup):
        return ProcessOwner(OwnerKind.CONTAINER, holder, command)
    if cgroup.pod_uid:
        return ProcessOwner(OwnerKind.UNKNOWN, command=command, problem=links.problem or NO_LINK)
    return ProcessOwner(OwnerKind.HOST, command=command)


def read_proc(proc_root: Path, pid: int, name: str) -> str:
    """Avoids pathlib and file objects, which would take several times as long as the read."""
    try:
        file = os.open(f"{proc_root}/{pid}/{name}", os.O_RDONLY)
        try:
            return b"".join(iter(lambda: os.read(file, 2**13), b"")).decode(errors="replace")
        finally:
            os.close(file)
    except OSError:
        return ""
