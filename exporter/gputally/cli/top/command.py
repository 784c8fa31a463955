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
from gputally.cli import tables
from gputally.cli.selection import Order, Selection
from gputally.cli.sources import DataSource, joined_alone
from gputally.cli.top import feeds, live, screen
from gputally.cli.top.rows import CARD_CSV, CARD_SORTS
from gputally.cli.top.screen import Title
from gputally.config.loading import ConfigFile
from gputally.kube.client import ApiClient, in_pod

_SAMPLE_SECONDS = 0.5  # between the two samples of a single local frame
_SYNC_POLL_SECONDS = 0.05
_WATCH_CYCLE_SECONDS = 15  # a CRD that is not installed is looked for again every few cycles


class Machine(Struct, frozen=True):
    """The flags for reading this machine's cards."""

    fixture: Path | None
    paths: dict[str, Path]
    start_timeout: float


class TopOptions(Struct, frozen=True):
    origin: DataSource
    local: bool
    machine: Machine
    interval: float
    wanted: Selection


def main(plan: TopOptions, order: Order, output: str, once: bool) -> bool:
    """Also says whether the answer is complete."""
    logging.disable(logging.WARNING)  # what the readers would log is in each frame's sources
    console = Console()
    stays = output == "table" and not once and os.isatty(1) and not console.is_dumb_terminal
    with ExitStack() as stack:
        feed, title = _open(plan, stays, output != "table", stack)
        frame = feed()
        if stays:
            live.run(feed, frame, title, order, plan.interval, console)
            return True
    if output == "table":
        tables.print_lines(screen.whole(frame, title, order, console.width, time.time()))
        return all(each.up for each in frame.sources)
    complete = tables.warn_of(frame.sources, frame.simulated)
    tables.write_data(order.of(frame.cards, CARD_SORTS), CARD_CSV, output)
    return complete


def _open(
    plan: TopOptions, stays: bool, every_card: bool, stack: ExitStack
) -> tuple[feeds.Feed, Title]:
    origin, wanted = plan.origin, plan.wanted
    if server := origin.server():
        return feeds.of_server(server, wanted, every_card), Title(server.url)
    if origin.dump:
        frame = feeds.of_cluster(origin.joined(), wanted, every_card)
        moment = datetime.fromtimestamp(frame.taken_at, UTC)
        return lambda: frame, Title(origin.dump.name, f"as of {moment:%Y-%m-%d %H:%M} UTC")
    config = ConfigFile(origin.config)
    if plan.local or not (origin.kubeconfig or _has_cluster()):
        from gputally.cli import exporter  # it loads gRPC
        from gputally.cli.top import local
        from gputally.node.nvml.messages import Options

        options, machine = Options(plan.interval if stays else _SAMPLE_SECONDS), plan.machine
        reading = exporter.ExporterOptions(
            options, config, paths=machine.paths, start_timeout=machine.start_timeout
        )
        feed = local.feed(reading, machine.fixture, wanted, not stays, stack)
        return feed, Title(machine.fixture.name if machine.fixture else "this machine")
    title = Title(origin.kubeconfig.name if origin.kubeconfig else "the current kubeconfig")
    if not stays:
        return lambda: feeds.of_cluster(origin.joined(), wanted, every_card), title
    watches = WatchFeed(ApiClient(origin.kubeconfig), None, _WATCH_CYCLE_SECONDS)
    while watches.view().syncing:
        time.sleep(_SYNC_POLL_SECONDS)
    return lambda: feeds.of_cluster(joined_alone(watches.view(), config), wanted, False), title


def _has_cluster() -> bool:
    """A kubeconfig that is there but broken counts, so that its fault is reported."""
    listed = os.environ.get("KUBECONFIG") or "~/.kube/config"
    paths = (Path(each).expanduser() for each in listed.split(os.pathsep) if each)
    return in_pod() or any(os.access(path, os.F_OK) and path.stat().st_size for path in paths)
