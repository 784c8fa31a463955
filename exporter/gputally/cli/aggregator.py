"""`gputally aggregator`."""

import logging
import socket
import threading
from collections.abc import Sequence
from pathlib import Path

import uvicorn

from gputally.aggregator.app import create_app
from gputally.aggregator.feeds import DumpFeed, Feed, WatchFeed
from gputally.aggregator.service import Aggregator
from gputally.cli import serving
from gputally.cli.sources import checked_cluster, checked_url, load_dump
from gputally.config.loading import ConfigFile
from gputally.kube.client import ApiClient

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 3


def main(
    address: str,
    interval: float,
    config: ConfigFile,
    kubeconfig: Path | None,
    exporters: Sequence[str],
    dump: Path | None,
) -> None:
    serving.start_logging()
    urls = [checked_url(each, "--exporter") for each in exporters]
    feed: Feed
    if dump:
        feed = DumpFeed(load_dump(dump))
        checked_cluster(feed.view(), config)
    else:
        feed = WatchFeed(ApiClient(kubeconfig), None if urls else config.config.discovery, interval)
    with serving.listen(address) as listener:
        stop = serving.stop_on_signals()
        log.info("serving on %s", serving.url_of(listener))
        serve(Aggregator(feed, urls, config, interval), listener, stop)


def serve(aggregator: Aggregator, listener: socket.socket, stop: threading.Event) -> None:
    settings = uvicorn.Config(
        create_app(aggregator),
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    server = uvicorn.Server(settings)

    def relay() -> None:
        """Passes on a signal that came before uvicorn had set its own handlers."""
        stop.wait()
        server.should_exit = True

    threading.Thread(target=relay, daemon=True).start()
    server.run([listener])
