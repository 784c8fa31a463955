"""All that waits in one view of the cluster."""

from collections.abc import Sequence

from msgspec import Struct

from gputally.analysis.ledger.cluster_ledger import ClusterLedger
from gputally.analysis.placement.fit import Fitter
from gputally.analysis.waiting.node_causes import PlacementExplainer
from gputally.analysis.waiting.waits import Wait, find_waits, stranded_nodes
from gputally.model.cluster import Cluster
from gputally.model.reasons import Cause
from gputally.sharing.request_sizes import RequestSizer


class WaitingWork(Struct, frozen=True):
    fitter: Fitter
    sizer: RequestSizer
    waits: Sequence[Wait]
    stranded_nodes: set[str]

    def causes(self, wait: Wait) -> list[Cause]:
        """Its reasons in words. There is always at least one."""
        return list(wait.causes)


def waiting_work(cluster: Cluster, ledger: ClusterLedger) -> WaitingWork:
    fitter = Fitter(ledger.nodes)
    sizer = RequestSizer([node.context for node in ledger.every_node], cluster.claims)
    explainer = PlacementExplainer(fitter, sizer, ledger.pools, cluster.workloads)
    waits = find_waits(cluster, explainer, sizer)
    return WaitingWork(fitter, sizer, waits, stranded_nodes(waits))
