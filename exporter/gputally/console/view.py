"""What a page is given, and what it gives back."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

from msgspec import Struct

from gputally.analysis.tenants.visible import VisibleCluster
from gputally.config.settings import Config
from gputally.console import links
from gputally.model.fleet import Accounts, why_no_accounts
from gputally.model.peers import ClusterSummary
from gputally.model.viewer import Viewer
from gputally.planning.tenants import VisiblePlanner


class PageError(Exception):
    def __init__(self, status: HTTPStatus, title: str, message: str, advice: str) -> None:
        self.status, self.title, self.message, self.advice = status, title, message, advice


def not_found(what: str) -> PageError:
    advice = "It may have finished or been deleted. Search for it in the lists above."
    return PageError(HTTPStatus.NOT_FOUND, "Not found", f"There is no {what}.", advice)


class PageAddress(Struct, frozen=True):
    """A view's whole state is its address."""

    page: str
    parameters: Mapping[str, str]

    def get(self, name: str) -> str:
        return self.parameters.get(name, "")

    def changed(self, changes: Mapping[str, str | None]) -> str:
        return links.to(self.page, **{**self.parameters, **changes})


class ConsoleView(Struct, frozen=True):
    address: PageAddress
    config: Config
    latest: VisibleCluster | None
    peers: tuple[ClusterSummary, ...]
    now: float
    viewer: Viewer
    planner: Callable[[], VisiblePlanner]  # Only a page that is drawn in a plan's turn may call it.

    @property
    def joined(self) -> VisibleCluster:
        if self.latest is None or self.latest.fleet.accounts is None:
            raise _not_ready(self.own.problem)
        return self.latest

    @property
    def accounts(self) -> Accounts:
        accounts = self.joined.fleet.accounts
        assert accounts is not None
        return accounts

    @property
    def own(self) -> ClusterSummary:
        name, fleet = self.config.cluster_name, self.latest.fleet if self.latest else None
        if self.latest is None or fleet is None or fleet.accounts is None:
            return ClusterSummary(name, None, why_no_accounts(fleet))
        return ClusterSummary(
            name=name,
            console_url=None,
            now=self.latest.now,
            view_age_seconds=fleet.view_age_seconds,
            simulated=fleet.simulated,
            pools=fleet.accounts.pools,
            queues=fleet.accounts.queues,
        )

    @property
    def clusters(self) -> tuple[ClusterSummary, ...]:
        if not self.peers and self.own.problem:
            raise _not_ready(self.own.problem)
        return (self.own, *self.peers)

    def cluster(self) -> ClusterSummary:
        """Gives the cluster that the address names, or else this one."""
        name = self.address.get("cluster") or self.config.cluster_name
        found = next((cluster for cluster in self.clusters if cluster.name == name), None)
        if found is None:
            raise not_found(f"cluster {name}")
        if found.problem and found.console_url:
            advice = "Check that aggregator, and its `url` under `peers`. This page tries again."
            raise PageError(HTTPStatus.BAD_GATEWAY, f"{name} is down", found.problem, advice)
        if found.problem:
            raise _not_ready(found.problem)
        return found


def _not_ready(problem: str) -> PageError:
    advice = (
        "This page fills in by itself. If it does not, read the aggregator's log, and check that it"
        " can reach the API server and may list nodes and pods."
    )
    return PageError(HTTPStatus.SERVICE_UNAVAILABLE, "Waiting for the cluster", problem, advice)


class ConsolePage(Struct, frozen=True):
    template: str
    title: str
    context: Mapping[str, Any]  # Each Table in it can be exported by its name.
    status: HTTPStatus = HTTPStatus.OK
    simulated: bool = False  # The page read simulated data of its own, as a report does.


class Tab(Struct, frozen=True):
    title: str
    href: str
    current: bool
    note: str | int = ""
