"""Where the terminal commands get their rows: an aggregator, a dump or a kubeconfig."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec.structs import asdict, replace

from gputally.access.client import Credentials
from gputally.analysis import join
from gputally.analysis.join import Joined
from gputally.analysis.ledger.cluster_ledger import overlapping_pools
from gputally.cli.live_cluster import LiveCluster
from gputally.cli.messages import warn
from gputally.cli.server_client import ServerClient, checked_url
from gputally.config.loading import ConfigFile
from gputally.config.settings import Config
from gputally.kube.dump import read_dump
from gputally.kube.views import ApiView
from gputally.model.cluster import Cluster
from gputally.model.errors import UserError
from gputally.model.explanation import Explanation
from gputally.model.fleet import COLLECTIONS, Page, page_of, why_no_accounts
from gputally.model.sources import Source
from gputally.model.text import join_names
from gputally.model.workload_name import WorkloadName
from gputally.planning.planner import Planner
from gputally.planning.prospects.finding import prospects_of
from gputally.schedulers.assembly import KINDS, assemble
from gputally.schedulers.dump_completeness import missing_kinds
from gputally.schedulers.partial_views import refused_core_kinds

DUMP = "dump"  # The source of this name is down when the file has gaps.
_SECONDS_FOR_FIXES = 10


def load_dump(path: Path) -> ApiView:
    return _dump_with_gaps(path)[0]


def _dump_with_gaps(path: Path) -> tuple[ApiView, list[str]]:
    """It warns at once, since a gap may be the cause of an error that follows."""
    dump = read_dump(path, KINDS)
    gaps = list(filter(None, [*dump.warnings, missing_kinds(dump.view)]))
    for gap in gaps:
        warn(gap)
    return dump.view, gaps


def checked_cluster(view: ApiView, config: ConfigFile) -> Cluster:
    cluster = assemble(view, config.config.max_view_age_seconds, config.config.accelerators)
    config.require(config.config, partial(overlapping_pools, cluster))
    return cluster


def join_without_exporters(view: ApiView, config: ConfigFile) -> Joined:
    """Joins a cluster without any exporter, so its use is unmeasured."""
    if refused := refused_core_kinds(view):
        raise UserError(
            "this command needs to read the whole cluster, and these credentials may not list"
            f" its {join_names(kind.plural for kind in refused)}. `why`, `queues` and `usage` work"
            f" with one namespace; or ask an aggregator with --server ({view.problem(*refused)})"
        )
    cluster = checked_cluster(view, config)
    _, joined = join.step(join.JoinMemory(), cluster, None, config.config, view.now)
    if joined.fleet.accounts is None:
        raise UserError(why_no_accounts(joined.fleet))
    return joined


class NamespaceChoice(msgspec.Struct, frozen=True):
    """What -n and -A ask for."""

    names: Sequence[str] = ()
    everywhere: bool = False
    is_typed: bool = False  # on the command line, and not left in a variable


class DataSource(msgspec.Struct, frozen=True):
    """Reads the first that is given of server, dump and kubeconfig, or else the current one."""

    url: str | None
    dump: Path | None
    kubeconfig: Path | None
    config: Path | None
    token_file: Path | None
    ca_file: Path | None

    def collection(self, name: str) -> Page[Any]:
        if server := self.server():
            return server.page(name, COLLECTIONS[name])
        fleet = self.joined().fleet
        return page_of(fleet, getattr(fleet.accounts, name))

    def explanation(self, name: WorkloadName) -> Page[Explanation]:
        history: ServerClient | Config | None
        if history := self.server():
            path = "/".join(["why", *(quote(part, safe="") for part in name.parts)])
            page: Page[Explanation] = history.page(path, Explanation, fixes="true")
        else:
            config = ConfigFile(self.config)
            page = self._explained_here(name, config)
            history = config.config if config.config.prometheus.url else None
        if history and page.items and page.items[0].waiting_gpus:
            from gputally.cli.past_waits import with_past_waits

            return replace(page, items=(with_past_waits(page.items[0], history),))
        return page

    def _explained_here(self, name: WorkloadName, config: ConfigFile) -> Page[Explanation]:
        live = None if self.dump else LiveCluster(self.kubeconfig)
        if live and live.is_limited:
            joined, name = live.around(name, config.config)
            return page_of(joined.fleet, (joined.explain(name),))
        planner = self._planner(config, live)
        joined = planner.joined
        found = joined.explain(live.unambiguous(name, joined.cluster) if live else name)
        prospects = prospects_of(planner, found, _SECONDS_FOR_FIXES)
        return page_of(joined.fleet, (replace(found, **asdict(prospects)),))

    def joined_for(self, choice: NamespaceChoice) -> Joined:
        """Gives the whole cluster if it can be read, and else one namespace's part of it."""
        if self.dump:
            return self.joined()
        config = ConfigFile(self.config)
        live = LiveCluster(self.kubeconfig)
        if not live.is_limited:
            return join_without_exporters(live.view, config)
        if len(set(choice.names)) > 1:
            raise UserError("these credentials can read only one namespace at a time: give one -n")
        namespace = next(iter(choice.names), live.own_namespace)
        return live.within("" if choice.everywhere else namespace, config.config)

    def server(self) -> ServerClient | None:
        if self.url and self.config:
            warn("--config is not used with --server, which has its own")
        if not self.url:
            return None
        return ServerClient(
            checked_url(self.url, "--server"), Credentials(self.token_file, self.ca_file)
        )

    def joined(self) -> Joined:
        return self.planner().joined

    def planner(self) -> Planner:
        return self._planner(ConfigFile(self.config))

    def _planner(self, config: ConfigFile, live: LiveCluster | None = None) -> Planner:
        if self.dump:
            view, gaps = _dump_with_gaps(self.dump)
        else:
            view, gaps = (live or LiveCluster(self.kubeconfig)).view, []
        joined = join_without_exporters(view, config)
        sources = (*joined.fleet.sources, *(Source(DUMP, False, gap) for gap in gaps[-1:]))
        joined = replace(joined, fleet=replace(joined.fleet, sources=sources))
        return Planner(view, joined, config.config)
