"""`gputally aggregator`."""

import logging
import re
import socket
import threading
from pathlib import Path

import uvicorn
from msgspec import Struct

from gputally.access.client import Credentials
from gputally.access.listener import MOST_REQUEST_BYTES, Listener
from gputally.access.server import Guard
from gputally.aggregator import heap
from gputally.aggregator.app import create_app
from gputally.aggregator.feeds import DumpFeed, Feed, WatchFeed
from gputally.aggregator.gate import Gate
from gputally.aggregator.service import Aggregator
from gputally.aggregator.tenancy import Tenancy, TenancyOptions
from gputally.analysis.tenants.visible import namespaces_of
from gputally.cli import serving
from gputally.cli.exporter_targets import named_targets
from gputally.cli.server_log import start_logging
from gputally.cli.sources import checked_cluster, load_dump
from gputally.config.loading import ConfigFile
from gputally.console.routes import add_console
from gputally.kube.client import ApiClient
from gputally.model.errors import UserError

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 3
_MOST_CONNECTIONS = 256
# A request fails if it is sent just as its connection is closed, so a proxy should close first.
_KEEP_ALIVE_SECONDS = 90


class AggregatorOptions(Struct, frozen=True):
    interval: float
    config: ConfigFile
    kubeconfig: Path | None
    exporters: tuple[str, ...]
    dump: Path | None
    credentials: Credentials  # These are sent to the exporters.
    tenancy: TenancyOptions | None


def main(options: AggregatorOptions, address: str, guard: Guard, prefix: str) -> None:
    start_logging()
    heap.prepare()
    prefix = prefix.rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", prefix, re.ASCII):
        raise UserError(f"--path-prefix needs a path such as /gputally, not {prefix!r}")
    targets = named_targets(options.exporters)
    if options.dump and options.tenancy:
        raise UserError("--tenants asks a cluster who may see what, so it cannot go with --from")
    feed: Feed
    if options.dump:
        feed = DumpFeed(load_dump(options.dump))
        checked_cluster(feed.view(), options.config)
    else:
        discovery = None if targets else options.config.config.discovery
        feed = WatchFeed(ApiClient(options.kubeconfig), discovery, options.interval)
    aggregator = Aggregator(feed, targets, options.config, options.interval, options.credentials)
    tenancy = _tenancy(options, aggregator, guard)
    with serving.listen(address) as listener:
        stop = serving.stop_on_signals()
        log.info("serving on %s%s", serving.url_of(listener, bool(guard.tls)), prefix)
        serve(aggregator, listener, stop, guard, prefix, tenancy)


def _tenancy(options: AggregatorOptions, aggregator: Aggregator, guard: Guard) -> Tenancy | None:
    def namespaces() -> set[str] | None:
        snapshot = aggregator.current()
        is_current = snapshot is not None and snapshot.fleet.accounts is not None
        return namespaces_of(snapshot.joined.cluster) if snapshot and is_current else None

    if options.tenancy is None:
        return None
    if not guard.tls:
        log.warning("with no --tls-cert, tenants' tokens reach this server unencrypted")
    return Tenancy(ApiClient(options.kubeconfig), options.tenancy, namespaces)


def serve(
    aggregator: Aggregator,
    listener: socket.socket,
    stop: threading.Event,
    guard: Guard,
    prefix: str = "",
    tenancy: Tenancy | None = None,
) -> None:
    settings = uvicorn.Config(
        Gate(create_app(aggregator, add_console), guard, prefix, tenancy),
        # Other loops and parsers would go round the listener and the limit on a request's size.
        loop="asyncio",
        http="h11",
        ws="none",
        h11_max_incomplete_event_size=MOST_REQUEST_BYTES,
        backlog=128,
        log_config=None,
        log_level="error",  # A caller's bad request is not worth a line in the log.
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    settings.load()
    settings.ssl = guard.tls
    server = uvicorn.Server(settings)

    def relay() -> None:
        """Passes on a signal that came before uvicorn had set its own handlers."""
        stop.wait()
        server.should_exit = True

    threading.Thread(target=relay, daemon=True).start()
    with Listener(listener, _MOST_CONNECTIONS) as bounded:
        server.run([bounded])
