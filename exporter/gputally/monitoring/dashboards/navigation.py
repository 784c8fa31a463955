"""Links between dashboards. Each keeps the time range, the data source and the cluster."""

from msgspec import Struct

from gputally.monitoring.links import Uid

TITLES = {
    Uid.FLEET: "Fleet",
    Uid.POOL: "Pool",
    Uid.QUEUES: "Queues",
    Uid.WORKLOAD: "Workload and pod",
    Uid.NODE: "Node and card",
    Uid.SHARED: "Shared GPUs",
    Uid.HEALTH: "Health",
    Uid.COST: "Cost",
    Uid.TEAMS: "Teams",
    Uid.ITSELF: "gputally itself",
}


class DashboardLink(Struct, frozen=True):
    uid: Uid
    labels: tuple[str, ...] = ()  # These variables are set from the clicked row or line.
    keep: tuple[str, ...] = ()  # These variables are passed on as they are.

    @property
    def title(self) -> str:
        return TITLES[self.uid]

    def url(self) -> str:
        """Leaves out the time range, which Grafana adds to the links at the top of a dashboard."""
        kept = (f"${{{name}:queryparam}}" for name in ("datasource", "cluster", *self.keep))
        return f"/d/{self.uid}?{'&'.join(kept)}"

    def data_link(self, source: str) -> dict[str, str]:
        clicked = (f"&var-{name}=${{{source}.{name}:percentencode}}" for name in self.labels)
        url = f"{self.url()}{''.join(clicked)}&${{__url_time_range}}"
        return {"title": self.title, "url": url}


WORKLOAD = ("namespace", "workload", "workload_kind")

TO_POOL = DashboardLink(Uid.POOL, ("pool",))
TO_QUEUE = DashboardLink(Uid.QUEUES, ("scheduler", "queue"))
TO_WORKLOAD = DashboardLink(Uid.WORKLOAD, WORKLOAD)
TO_NODE = DashboardLink(Uid.NODE, ("node",))
TO_CARD = DashboardLink(Uid.NODE, ("node", "gpu"))
