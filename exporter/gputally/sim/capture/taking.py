"""Asks a node all that an exporter asks, and keeps the answers."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gputally import __version__
from gputally.model.sources import Source
from gputally.node.api import NodeApi
from gputally.node.collector import KERNEL_LOG_OFF, Paths
from gputally.node.health.kernel_log import KernelLog
from gputally.node.kubelet import KubeletError, ask_kubelet
from gputally.node.nvml.messages import DriverSample, Options
from gputally.node.nvml.supervisor import Supervisor
from gputally.node.owners import LogLinks, has_host_pids
from gputally.sim.capture import host
from gputally.sim.capture.masks import Masks
from gputally.sim.capture.objects import masked_objects
from gputally.sim.capture.sysfs import record_sys
from gputally.sim.fixture import FIXTURE_VERSION
from gputally.sim.nvml_recording.recorder import read_journal
from gputally.sim.recording import RecordedNvml, Recording

# The answers to these calls identify a machine, so each gets this kind of mask.
_PRIVATE_ANSWERS = {"nvmlVgpuInstanceGetVmID": "vm", "nvmlDeviceGetSerial": "serial"}


class Capture(Struct, frozen=True):
    fixture: dict[str, Any]
    key: dict[str, str]  # It maps each mask to the name that it hides.
    sources: tuple[Source, ...]
    cards: int


class Reader(Struct, frozen=True):
    """How to start the NVML worker, and where to say that it is slow to start."""

    command: Sequence[str]
    options: Options
    start_timeout: float
    say: Callable[[str], None]


def take(node: str, reader: Reader, paths: Paths, api: NodeApi | None) -> Capture:
    masks = Masks()
    spec: dict[str, Any] = {"name": masks.name("node", node)}
    recorded, sample = _record_nvml(reader)
    sources = [Source("nvml", not sample.problem, sample.problem)]
    links = LogLinks(paths.container_log_dir)
    pids = sorted({process.pid for card in sample.cards for process in card.processes or ()})
    proc, targets = host.processes_and_links(pids, paths.proc_root, links, masks)
    recording = Recording(
        _with_masked_text(recorded, masks),
        proc=proc,
        log_links=None if links.problem else targets,
        host_pids=has_host_pids(paths.proc_root),
        sys=record_sys(paths.sys_root),
    )
    try:
        listed, allocatable = ask_kubelet(paths.kubelet_socket)
        recording = replace(
            recording,
            pod_resources=host.kubelet_reply(listed, masks),
            allocatable=None if allocatable is None else host.kubelet_reply(allocatable, masks),
        )
    except KubeletError as error:
        sources.append(Source("kubelet", False, str(error)))
    if paths.kernel_log != KERNEL_LOG_OFF:
        events, source = KernelLog(paths.kernel_log).read()
        spec["faults"] = list(map(host.log_fault, events))
        recording = replace(recording, kernel_log=source.up)
        sources.append(source)
    if api:
        context, read = api.read_settled()
        sources += read
        if read[0].up:
            spec["objects"] = list(masked_objects(context, masks))
    fixture = {
        "version": FIXTURE_VERSION,
        "about": f"Captured by gputally {__version__}",
        "api": "objects" in spec,
        "nodes": [spec | {"recording": msgspec.to_builtins(recording)}],
    }
    return Capture(masks.identifiers(fixture), masks.key, tuple(sources), len(sample.cards))


def _open_journal() -> IO[str]:
    """The journal is kept in memory if possible, because a pod's file system is read-only."""
    if hasattr(os, "memfd_create"):  # conda-forge's Python is built without it.
        return os.fdopen(os.memfd_create("journal"))
    return tempfile.TemporaryFile("r")


def _record_nvml(reader: Reader) -> tuple[RecordedNvml, DriverSample]:
    with _open_journal() as journal:
        path = Path(f"/proc/{os.getpid()}/fd/{journal.fileno()}")
        command = [*reader.command, "--record", str(path)]
        supervisor = Supervisor(command, reader.options, reader.start_timeout)
        try:
            supervisor.wait_for_start(reader.say)
            sample = supervisor.read()
            if not sample.problem:  # Rates and activity are the difference of two readings.
                time.sleep(reader.options.interval)
                sample = supervisor.read()
        finally:
            supervisor.release()
        return read_journal(journal.read()), sample


def _with_masked_text(recorded: RecordedNvml, masks: Masks) -> RecordedNvml:
    masked = {
        question: replace(answer, out=[masks.name(kind, answer.out[0]), *answer.out[1:]])
        for question, answer in recorded.answers.items()
        if (kind := _PRIVATE_ANSWERS.get(question.partition("(")[0])) and answer.out
    }
    return replace(recorded, answers=recorded.answers | masked)
