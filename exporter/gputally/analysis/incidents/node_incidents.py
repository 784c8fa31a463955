"""Faults of a node that belong to no one card: missing cards, and RDMA ports in trouble."""

from collections.abc import Iterator

from gputally.analysis.incidents.card_incidents import WorkloadsByPod
from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.model.fleet import Incident, NodePart


def node_incidents(ledger: NodeLedger, workloads_by_pod: WorkloadsByPod) -> Iterator[Incident]:
    node = ledger.context.node.name
    for finding in ledger.report.node_findings if ledger.report else ():
        # Nothing says which job uses which port, so every pod that holds a GPU here is named.
        # A card that NVML does not list has no pod on it.
        pods = [entry.pod for entry in ledger.entries if entry.pod] if finding.device else []
        yield Incident(
            f"{node}/{finding.subject}",
            False,
            finding.reason,
            finding.verdict,
            finding.fault,
            finding.action,
            finding.message,
            finding.since,
            finding.evidence,
            (),
            *workloads_by_pod.of(pods),
            part=NodePart(node, finding.device, finding.port),
        )
