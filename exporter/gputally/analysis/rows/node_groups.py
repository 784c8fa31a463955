"""A pool's nodes by domain, and what still holds the cards of those that are cordoned."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.ledger.totals import EVERY_STATE, rounded
from gputally.config.domains import DomainLabels, domains_of
from gputally.model.cluster import WorkloadId
from gputally.model.fleet import CordonedNode, DomainRow, NodeHolder, NodeRow
from gputally.model.grouping import group_by
from gputally.model.objects import Key


def with_domains_and_holders(
    row: NodeRow, ledger: NodeLedger, workloads: Mapping[Key, WorkloadId], labels: DomainLabels
) -> NodeRow:
    return replace(
        row,
        domains=domains_of(ledger.context.node.labels, labels),
        held_by=_held_by(ledger, workloads) if row.cordoned else None,
    )


def domain_rows(nodes: Sequence[NodeRow]) -> tuple[DomainRow, ...]:
    memberships = ((domain, node) for node in nodes for domain in node.domains.items())
    by_domain = group_by(memberships, lambda membership: membership[0])
    return tuple(
        _domain_row(kind, name, [node for _, node in by_domain[kind, name]])
        for kind, name in sorted(by_domain)
    )


def _domain_row(kind: str, name: str, nodes: Sequence[NodeRow]) -> DomainRow:
    states = {state: rounded(sum(node.states[state] for node in nodes)) for state in EVERY_STATE}
    return DomainRow(kind, name, len(nodes), sum(node.gpus for node in nodes), states)


def _held_by(ledger: NodeLedger, workloads: Mapping[Key, WorkloadId]) -> tuple[NodeHolder, ...]:
    """The largest holder comes first. A pod that is terminating holds its cards until it ends."""
    shares = [(entry.pod, entry.gpus) for entry in ledger.entries if entry.pod]
    shares += [(pod, 0.0) for pod in ledger.unknown_pods]
    holders = []
    for workload, own in group_by(shares, lambda share: workloads[share[0]]).items():
        pods = {pod for pod, _ in own}
        is_known = pods.isdisjoint(ledger.unknown_pods)
        holders.append(
            NodeHolder(
                namespace=workload.namespace,
                name=workload.name,
                kind=workload.kind,
                gpus=rounded(sum(gpus for _, gpus in own)) if is_known else None,
                pods=tuple(sorted(name for _, name in pods)),
            )
        )
    return tuple(sorted(holders, key=lambda row: (-(row.gpus or 0), row.namespace, row.name)))


def cordoned_nodes(nodes: Sequence[NodeRow]) -> tuple[CordonedNode, ...]:
    return tuple(CordonedNode(node.name, node.held_by or ()) for node in nodes if node.cordoned)
