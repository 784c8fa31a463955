"""Chooses where `top` reads, and whether it stays on the screen."""

import logging
import os
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from rich.console import Console

from gputally.aggregator.feeds import WatchFeed
from gputally.cli.output import print_data, print_lines, warn_of
from gputally.cli.sources import DataSource, join_without_exporters
from gputally.cli.top import feeds, live, screen
from gputally.cli.top.screen import Title
from gputally.config.loading import ConfigFile
from gputally.kube.client import ApiClient
from gputally.kube.credentials import in_pod
from gputally.presentation import cards
from gputally.presentation.filters import RowSelection
from gputally.presentation.ordering import Order

_SAMPLE_SECONDS = 0.5  # A single local frame is the difference of two samples this far apart.
_SYNC_POLL_SECONDS = 0.05
_WATCH_CYCLE_SECONDS = 15  # A CRD that is not installed is looked for every few cycles.


class LocalOptions(Struct, frozen=True):
    """The flags for reading this machine's cards."""

    fixture: Path | None
    paths: dict[str, Path]
    start_timeout: float


class TopOptions(Struct, frozen=True):
    source: DataSource
    local: bool
    local_options: LocalOptions
    interval: float
    selection: RowSelection


def main(options: TopOptions, order: Order, output: str, once: bool) -> bool:
    """Returns whether the answer is complete."""
    logging.disable(logging.WARNING)  # What the readers would log is in each frame's sources.
    console = Console()
    is_live = output == "table" and not once and os.isatty(1) and not console.is_dumb_terminal
    with ExitStack() as stack:
        feed, title = _open(options, is_live, output != "table", stack)
        frame = feed()
        if is_live:
            live.run(feed, frame, title, order, options.interval, console)
            return True
    if output == "table":
        print_lines(screen.printout(frame, title, order, console.width, time.time()))
        return all(source.up for source in frame.sources)
    complete = warn_of(frame.sources, frame.simulated, frame.unknown_resources)
    print_data(order.sort(frame.cards, cards.SORTS), cards.COLUMNS.csv, output)
    return complete


def _open(
    options: TopOptions, is_live: bool, every_card: bool, stack: ExitStack
) -> tuple[feeds.FrameFeed, Title]:
    source, selection = options.source, options.selection
    if server := source.server():
        return feeds.of_server(server, selection, every_card), Title(server.url)
    if source.dump:
        frame = feeds.of_cluster(source.joined(), selection, every_card)
        moment = datetime.fromtimestamp(frame.taken_at, UTC)
        return lambda: frame, Title(source.dump.name, f"as of {moment:%Y-%m-%d %H:%M} UTC")
    config = ConfigFile(source.config)
    if options.local or not (source.kubeconfig or _has_cluster()):
        # These load gRPC, which is slow.
        from gputally.cli.node_setup import ExporterOptions
        from gputally.cli.top import local
        from gputally.node.nvml.messages import Options

        nvml, flags = (
            Options(options.interval if is_live else _SAMPLE_SECONDS),
            options.local_options,
        )
        reading = ExporterOptions(
            nvml, config, paths=flags.paths, start_timeout=flags.start_timeout
        )
        feed = local.feed(reading, flags.fixture, selection, not is_live, stack)
        return feed, Title(flags.fixture.name if flags.fixture else "this machine")
    title = Title(source.kubeconfig.name if source.kubeconfig else "the current kubeconfig")
    if not is_live:
        return lambda: feeds.of_cluster(source.joined(), selection, every_card), title
    watches = WatchFeed(ApiClient(source.kubeconfig), None, _WATCH_CYCLE_SECONDS)
    max_age = config.config.max_view_age_seconds
    while watches.view(max_age).syncing:
        time.sleep(_SYNC_POLL_SECONDS)
    return lambda: feeds.of_cluster(
        join_without_exporters(watches.view(max_age), config), selection, False
    ), title


def _has_cluster() -> bool:
    """A kubeconfig that is there but broken counts, so that its fault is reported."""
    listed = os.environ.get("KUBECONFIG") or "~/.kube/config"
    paths = (Path(name).expanduser() for name in listed.split(os.pathsep) if name)
    return in_pod() or any(os.access(path, os.F_OK) and path.stat().st_size for path in paths)
