"""Frames from this machine's cards, through the exporter's own loop. Nothing listens."""

import threading
import time
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from gputally.cli.node_setup import ExporterOptions, set_up_node
from gputally.cli.top import feeds
from gputally.cli.top.rows import Frame
from gputally.model.errors import UserError
from gputally.model.report import NodeReport
from gputally.node.exporter import Exporter
from gputally.presentation.filters import RowSelection

_POLL_SECONDS = 0.05
# A plain host has no kubelet, and only root can read the kernel's log.
_OPTIONAL_SOURCES = ("kubelet", "kernel_log")


def _start(options: ExporterOptions, fixture: Path | None, stack: ExitStack) -> Exporter:
    running = Exporter(set_up_node(options, fixture, stack).started_collector(stack), compat=())
    stop = threading.Event()
    thread = threading.Thread(target=running.run, args=(stop,))
    thread.start()
    stack.callback(thread.join)
    stack.callback(stop.set)
    return running


def feed(
    options: ExporterOptions,
    fixture: Path | None,
    selection: RowSelection,
    settle: bool,
    stack: ExitStack,
) -> feeds.FrameFeed:
    """With `settle`, it first waits for the readings that are a difference of two samples."""
    named = [name for name in selection.patterns.get("node") or () if not set(name) & set("*?[")]
    node = named[0] if fixture and named else ""
    running = _start(replace(options, node=node, per_process=True), fixture, stack)
    first = _next_report(running, None)
    if down := next(
        (source for source in first.sources if source.name == "nvml" and not source.up), None
    ):
        raise UserError(
            f"this machine's cards cannot be read: {down.message}."
            " For a cluster, give --server URL, --from FILE or --kubeconfig FILE"
        )
    if settle:
        _next_report(running, first)

    def read() -> Frame:
        report = _next_report(running, None)
        sources = tuple(source for source in report.sources if source.name not in _OPTIONAL_SOURCES)
        return feeds.of_node(replace(report, sources=sources), selection, with_processes=True)

    return read


def _next_report(running: Exporter, last: NodeReport | None) -> NodeReport:
    while not running.stalled:
        if (snapshot := running.current()) and snapshot.report is not last:
            return snapshot.report
        time.sleep(_POLL_SECONDS)
    raise UserError("this machine's cards have not been read for too long")
