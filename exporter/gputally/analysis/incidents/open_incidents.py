"""Every incident: of cards, of nodes, and suspected of workloads."""

from collections.abc import Sequence

from gputally.analysis.incidents.card_incidents import (
    Watches,
    WorkloadsByPod,
    card_incidents,
    suspicions_step,
)
from gputally.analysis.incidents.node_incidents import node_incidents
from gputally.analysis.ledger.cluster_ledger import ClusterLedger
from gputally.config.settings import Config
from gputally.model.fleet import Incident, WorkloadRow


def step(
    watches: Watches,
    ledger: ClusterLedger,
    workloads: Sequence[WorkloadRow],
    config: Config,
    now: float,
) -> tuple[Watches, tuple[Incident, ...]]:
    by_pod, gpu_nodes = WorkloadsByPod(workloads), list(ledger.gpu_nodes.values())
    of_cards = (incident for node in gpu_nodes for incident in card_incidents(node, by_pod))
    of_nodes = (incident for node in ledger.nodes for incident in node_incidents(node, by_pod))
    watches, suspected = suspicions_step(watches, gpu_nodes, by_pod, config.suspicion, now)
    return watches, (*of_cards, *of_nodes, *suspected)
