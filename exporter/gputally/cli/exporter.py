"""`gputally exporter`."""

import logging
import signal
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

from gputally.access.server import Guard
from gputally.cli import serving
from gputally.cli.node_setup import ExporterOptions, set_up_node
from gputally.kube.client import in_container
from gputally.node.exporter import Exporter
from gputally.node.server import NodeServer

log = logging.getLogger(__name__)


def main(options: ExporterOptions, address: str, guard: Guard, fixture: Path | None) -> None:
    serving.start_logging()
    stop = serving.stop_on_signals()
    maintenance = options.maintenance(in_container())
    signal.signal(signal.SIGUSR1, lambda *_: setattr(maintenance, "requested", True))
    signal.signal(signal.SIGUSR2, lambda *_: setattr(maintenance, "requested", False))
    with ExitStack() as stack:
        exporter = set_up_node(options, fixture, stack).exporter(maintenance)
        listener = stack.enter_context(serving.listen(address))
        url = serving.url_of(listener, bool(guard.tls))
        log.info("serving%s on %s", " simulated data" if fixture else "", url)
        serve(exporter, listener, stop, guard)


def serve(exporter: Exporter, listener: socket.socket, stop: threading.Event, guard: Guard) -> None:
    server = NodeServer(listener, exporter, guard)
    # It ends with the process, so it need not wake up to look for a reason to stop.
    threading.Thread(target=server.serve_forever, args=(None,), daemon=True).start()
    exporter.run(stop)
