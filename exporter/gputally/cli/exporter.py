"""`gputally exporter`."""

import logging
import signal
import socket
import threading
from contextlib import ExitStack

from gputally.access.server import Guard, guard_of
from gputally.cli import serving
from gputally.cli.exporter_flags import ExporterFlags
from gputally.cli.node_setup import ExporterOptions, given_paths, set_up_node
from gputally.cli.server_log import start_logging
from gputally.config.loading import ConfigFile
from gputally.kube.credentials import in_container
from gputally.node.collector import Paths
from gputally.node.exporter import Exporter
from gputally.node.nvml.messages import Options
from gputally.node.server import NodeServer

log = logging.getLogger(__name__)


def main(flags: ExporterFlags) -> None:
    options = _options(flags)
    guard = guard_of(flags.tls_cert, flags.tls_key, flags.token_file)
    start_logging()
    stop = serving.stop_on_signals()
    maintenance = options.maintenance(in_container())
    signal.signal(signal.SIGUSR1, lambda *_: setattr(maintenance, "requested", True))
    signal.signal(signal.SIGUSR2, lambda *_: setattr(maintenance, "requested", False))
    with ExitStack() as stack:
        exporter = set_up_node(options, flags.fixture, stack).exporter(maintenance)
        listener = stack.enter_context(serving.listen(flags.listen))
        url = serving.url_of(listener, bool(guard.tls))
        log.info("serving%s on %s", " simulated data" if flags.fixture else "", url)
        serve(exporter, listener, stop, guard)


def _options(flags: ExporterFlags) -> ExporterOptions:
    return ExporterOptions(
        nvml=Options(flags.interval, flags.gpm, flags.pcie_throughput),
        config=ConfigFile(flags.config),
        node=flags.node_name,
        paths=given_paths(*(getattr(flags, name) for name in Paths.__struct_fields__)),
        kubeconfig=flags.kubeconfig,
        compat=flags.compat,
        per_process=flags.per_process,
        start_timeout=flags.start_timeout,
    )


def serve(exporter: Exporter, listener: socket.socket, stop: threading.Event, guard: Guard) -> None:
    server = NodeServer(listener, exporter, guard)
    # It ends with the process, so it need not wake up to look for a reason to stop.
    threading.Thread(target=server.serve_forever, args=(None,), daemon=True).start()
    exporter.run(stop)
