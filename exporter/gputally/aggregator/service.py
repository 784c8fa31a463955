"""The aggregator's loop, and the snapshot that it leaves for the routes."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from gputally.access.client import Credentials
from gputally.aggregator import discovery, heap, polling
from gputally.aggregator.discovery import ENDPOINT_SLICES, Target
from gputally.aggregator.feeds import Feed
from gputally.aggregator.other_exporters import discovery as other_discovery
from gputally.aggregator.other_exporters import node_reports
from gputally.aggregator.peers import poll_peers
from gputally.aggregator.polling import Answers
from gputally.analysis import join
from gputally.analysis.join import Joined
from gputally.analysis.ledger.cluster_ledger import overlapping_pools
from gputally.analysis.tenants.visible import VisibleCluster
from gputally.config.loading import ConfigFile
from gputally.config.peers import Peer
from gputally.config.settings import Config
from gputally.kube.clock import steady_time
from gputally.kube.views import ApiView
from gputally.metrics.catalogue.fleet import PEER_UP
from gputally.metrics.exposition import Exposition
from gputally.metrics.fleet_samples import fleet_samples
from gputally.metrics.own_samples import own_samples
from gputally.model.fleet import Fleet
from gputally.model.moments import ClockSteps, shifted
from gputally.model.peers import ClusterSummary
from gputally.model.sources import Source, changes
from gputally.model.viewer import OPERATOR, Viewer
from gputally.planning.planner import Planner
from gputally.schedulers.assembly import assemble

log = logging.getLogger(__name__)

_SYNC_POLL_SECONDS = 0.1
_VIEWERS_KEPT = 8


class FleetSnapshot(Struct, frozen=True):
    joined: Joined
    metrics: Exposition
    published: float  # This is on the monotonic clock.
    whole: VisibleCluster
    of_tenant: Callable[[Viewer], VisibleCluster]
    planner: Planner

    @property
    def fleet(self) -> Fleet:
        return self.joined.fleet

    def visible_to(self, viewer: Viewer) -> VisibleCluster:
        return self.whole if viewer.sees_everything else self.of_tenant(viewer)


class Aggregator:
    def __init__(
        self,
        feed: Feed,
        named_targets: Sequence[Target],
        config: ConfigFile,
        interval: float,
        credentials: Credentials,
    ) -> None:
        self._feed = feed
        self._named_targets = named_targets
        self._config = config
        self.interval = interval
        self._timeout = min(max(interval / 3, polling.LEAST_TIMEOUT_SECONDS), 5.0)
        self._poller = polling.Poller(self._timeout, credentials)
        self._scheme = credentials.scheme
        self._peers: dict[Peer, ClusterSummary] = {}
        self._memory = join.JoinMemory()
        self._scrape_memories: node_reports.ScrapeMemories = {}
        self._clock = ClockSteps()
        self._collector = heap.GarbageCollector()
        self._latest: FleetSnapshot | None = None
        self._started = time.monotonic()

    @property
    def config(self) -> Config:
        return self._config.config

    @property
    def peers(self) -> tuple[ClusterSummary, ...]:
        return tuple(
            self._peers.get(peer) or ClusterSummary(peer.name, peer.url, "it has not answered yet")
            for peer in self.config.peers
        )

    def current(self) -> FleetSnapshot | None:
        return None if self.stalled else self._latest

    @property
    def stalled(self) -> bool:
        last = self._latest.published if self._latest else self._started
        return time.monotonic() - last > 3 * self.interval + 30

    def metrics(self) -> Exposition:
        if snapshot := self.current():
            return snapshot.metrics
        return Exposition(own_samples(None, self._latest.fleet.taken_at if self._latest else None))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Runs the cycles on an event loop of their own, so that polls never hold up a scrape."""
        with closing(asyncio.new_event_loop()) as loop:
            task = loop.create_task(self._run())
            thread = threading.Thread(target=loop.run_until_complete, args=[asyncio.wait([task])])
            thread.start()
            try:
                yield
            finally:
                loop.call_soon_threadsafe(task.cancel)
                thread.join()

    async def _run(self) -> None:
        async with self._poller, asyncio.TaskGroup() as tasks:
            tasks.create_task(self._follow_cluster())
            tasks.create_task(self._follow_peers())

    async def _follow_peers(self) -> None:
        """Runs apart from the cycle, so that a slow peer cannot delay this cluster's figures."""
        while True:
            peers = self.config.peers
            try:
                self._peers = dict(zip(peers, await poll_peers(peers, self._timeout), strict=True))
            except Exception:  # The peers then show as not having answered.
                self._peers = {}
                log.exception("asking the peers failed")
            await asyncio.sleep(self.interval)

    async def _follow_cluster(self) -> None:
        await self._wait_for_first_lists()
        while True:
            began = time.monotonic()
            try:
                self._follow_clock()
                answers = await self._poll(self._view())
                # Pods are read after the reports, so that every pod in a report is known.
                with self._collector.paused():
                    await asyncio.to_thread(self._publish, self._view(), answers, began)
            except Exception:  # The snapshot then goes stale, and is withdrawn.
                log.exception("a cycle failed")
            await asyncio.sleep(max(0, began + self.interval - time.monotonic()))

    def _follow_clock(self) -> float:
        now = time.time()
        step = self._clock.since_last_look(now, steady_time())
        self._memory = shifted(self._memory, step)
        self._scrape_memories = shifted(self._scrape_memories, step)
        return now

    def _view(self) -> ApiView:
        return self._feed.view(self.config.max_view_age_seconds)

    async def _wait_for_first_lists(self) -> None:
        """Delays the first cycle, which would otherwise show nothing for a whole interval."""
        deadline = time.monotonic() + self.interval
        while self._view().syncing and time.monotonic() < deadline:
            await asyncio.sleep(_SYNC_POLL_SECONDS)

    async def _poll(self, view: ApiView) -> Answers | None:
        if ENDPOINT_SLICES not in view.listings:
            return await self._poller.poll(self._named_targets) if self._named_targets else None
        targets = discovery.targets(
            view.items(ENDPOINT_SLICES), self._config.config.discovery.port_name, self._scheme
        )
        with_ours, declared = {ours.node for ours in targets}, self._config.config.accelerators
        others = other_discovery.find(view, self._feed.searches, with_ours, declared)
        return await self._poller.poll([*targets, *(other.target for other in others)])

    def _discovery_sources(self, view: ApiView) -> tuple[Source, ...]:
        if ENDPOINT_SLICES not in view.listings:
            return ()
        # A role that is narrowed to our own namespace is no fault where only ours is wanted.
        searches = () if view.items(ENDPOINT_SLICES) else self._feed.searches
        problem = view.problem(ENDPOINT_SLICES, *(search.kind for search in searches))
        return (Source("discovery", not problem, problem),)

    def _publish(self, view: ApiView, answers: Answers | None, began: float) -> None:
        config = self._config.config
        cluster = assemble(view, config.max_view_age_seconds, config.accelerators)
        config_sources = self._config.refresh(partial(overlapping_pools, cluster))
        declared_before, config = config.accelerators, self._config.config
        if config.accelerators != declared_before:
            cluster = assemble(view, config.max_view_age_seconds, config.accelerators)
        cluster = replace(cluster, sources=(*cluster.sources, *config_sources))
        polls = None
        if answers:
            self._scrape_memories, polls = node_reports.step(
                self._scrape_memories, answers, cluster, config, self.interval
            )
            polls = replace(polls, sources=(*self._discovery_sources(view), *polls.sources))
        now = self._follow_clock()
        self._memory, joined = join.step(self._memory, cluster, polls, config, now)
        self._collector.watch(joined.cluster)
        last = self._latest
        for message in changes(last.fleet.sources if last else (), joined.fleet.sources):
            log.info("%s", message)
        peers = (PEER_UP(not peer.problem, peer.name) for peer in self.peers)
        samples = chain(fleet_samples(joined.fleet, time.monotonic() - began), peers)
        metrics = Exposition(samples, like=last.metrics if last else None)
        whole = _prepared(joined, last.whole if last else None)
        of_tenant = lru_cache(_VIEWERS_KEPT)(partial(VisibleCluster, joined))
        planner = Planner(view, joined, config, self._memory.results)
        self._latest = FleetSnapshot(joined, metrics, time.monotonic(), whole, of_tenant, planner)
        old, last = heap.parts_of(last), None
        while old:
            old.pop()


def _prepared(joined: Joined, earlier: VisibleCluster | None) -> VisibleCluster:
    whole = VisibleCluster(joined, OPERATOR)
    try:
        if earlier:
            whole.prepare_like(earlier)
    except Exception:  # A fault in a page must not withdraw the metrics.
        log.exception("preparing a page failed")
    return whole
