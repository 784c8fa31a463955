"""The one way for a page or a route to reach the cluster, the peers and Prometheus."""

from http import HTTPStatus

from fastapi import HTTPException, Request
from msgspec import Struct
from msgspec.structs import asdict, replace

from gputally.aggregator.service import Aggregator
from gputally.analysis.tenants.visible import VisibleCluster
from gputally.config.prometheus import TenantPrometheus
from gputally.config.settings import Config
from gputally.model.fleet import why_no_accounts
from gputally.model.peers import ClusterSummary
from gputally.model.viewer import Viewer
from gputally.planning.planner import Planner
from gputally.planning.tenants import VisiblePlanner

# These are keys of a request's ASGI scope. The gate sets the first, and withholds from a tenant
# any reply that was made without the second.
VIEWER, FILTERED = "gputally.viewer", "gputally.filtered"


class CallerView(Struct, frozen=True):
    viewer: Viewer
    config: Config  # A history client that is given its `prometheus` reads only what they may.
    latest: VisibleCluster | None
    peers: tuple[ClusterSummary, ...]
    _planner: Planner | None = None

    def ready(self) -> VisibleCluster:
        if self.latest is None or self.latest.fleet.accounts is None:
            why = why_no_accounts(self.latest.fleet if self.latest else None)
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, why)
        return self.latest

    def planner(self) -> VisiblePlanner:
        """A plan can take seconds, so ask for one through `PlanTurns`."""
        latest = self.ready()
        assert self._planner is not None
        return VisiblePlanner(self._planner, latest, self.viewer)


def view_for(request: Request) -> CallerView:
    aggregator: Aggregator = request.app.state.aggregator
    viewer: Viewer = request.scope[VIEWER]
    request.scope[FILTERED] = True
    snapshot = aggregator.current()
    latest = snapshot.visible_to(viewer) if snapshot else None
    planner = snapshot.planner if snapshot else None
    if viewer.namespaces is None:
        return CallerView(viewer, aggregator.config, latest, aggregator.peers, planner)
    # This cluster's roles say nothing of who may see a peer.
    return CallerView(
        viewer, _tenant_config(aggregator.config, viewer.namespaces), latest, (), planner
    )


def _tenant_config(config: Config, namespaces: frozenset[str]) -> Config:
    prometheus = TenantPrometheus(
        **asdict(config.prometheus),
        namespaces=tuple(sorted(namespaces)),
        cluster_label=config.monitoring.cluster_label,
        cluster=config.cluster_name,
    )
    return replace(config, prometheus=prometheus, peers=(), queues=())
