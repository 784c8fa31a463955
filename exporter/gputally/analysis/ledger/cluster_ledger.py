"""The ledger of every node, and the pool that each GPU node is in."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.ledger.node_ledger import NodeLedger, NodeMemory, node_ledger, strand
from gputally.analysis.ledger.pool_membership import PoolMembership
from gputally.config.settings import Config
from gputally.model.allocations import Holder
from gputally.model.cluster import Cluster
from gputally.model.devices import CardState
from gputally.model.objects import Node
from gputally.model.report import NodeReport
from gputally.sharing.inventory import inventory
from gputally.sharing.node_context import NodeContext, ProcessLocation, node_contexts
from gputally.vendors.cluster_vendors import BUILT_IN, Vendors, cluster_vendors

NodeMemories = Mapping[str, NodeMemory]


class ClusterLedger(Struct, frozen=True, dict=True):
    nodes: Sequence[NodeLedger] = ()
    # A pod can outlive its Node object, and a dump can lack nodes. Such pods still count.
    absent_nodes: Sequence[NodeLedger] = ()
    pools: Mapping[str, str] = {}  # by GPU node
    vendors: Vendors = BUILT_IN

    @property
    def every_node(self) -> list[NodeLedger]:
        return [*self.nodes, *self.absent_nodes]

    @cached_property
    def gpu_nodes(self) -> dict[str, NodeLedger]:
        return {ledger.name: ledger for ledger in self.every_node if ledger.cards}

    @property
    def memory(self) -> NodeMemories:
        return {name: ledger.memory for name, ledger in self.gpu_nodes.items()}

    def with_stranded(self, names: Collection[str]) -> "ClusterLedger":
        nodes = [strand(ledger) if ledger.name in names else ledger for ledger in self.nodes]
        return replace(self, nodes=nodes)


def cluster_ledger(
    cluster: Cluster,
    reports: Mapping[str, NodeReport],
    before: NodeMemories | None,
    config: Config,
    now: float,
) -> ClusterLedger:
    """`before` is None at the first look."""
    present = {node.name for node in cluster.nodes}
    absent = (Node(name) for name in sorted({pod.node for pod in cluster.pods} - present - {""}))
    vendors = cluster_vendors(cluster.nodes, ())
    contexts = node_contexts(
        (*cluster.nodes, *absent), cluster.pods, cluster.slices, cluster.claims, vendors
    )
    ledgers = []
    for context in contexts:
        name = context.node.name
        # At the first look, as with a dump, a shortage of cards counts at once.
        memory = NodeMemory(short_since=-math.inf) if before is None else before.get(name)
        report = reports.get(name) if name in present else None
        ledgers.append(_with_report(context, report, memory or NodeMemory(), config, now))
    membership = PoolMembership(config.pools, cluster.node_pool_labels.values())
    pools = {
        ledger.name: membership.of(ledger.context.node, [card.model for card in ledger.cards])
        for ledger in ledgers
        if ledger.cards
    }
    return ClusterLedger(
        ledgers[: len(cluster.nodes)], ledgers[len(cluster.nodes) :], pools, vendors
    )


def _with_report(
    context: NodeContext, report: NodeReport | None, before: NodeMemory, config: Config, now: float
) -> NodeLedger:
    if report and report.card_count and report.card_count.all_lent_out:
        before = replace(before, cards=())  # they have not gone silent, but to virtual machines
    if report is None or not report.cards:
        silent = tuple(card.without_readings(CardState.UNKNOWN) for card in before.cards)
        return node_ledger(replace(context, cards=silent), report, before, config, now)
    locations: dict[Holder, frozenset[ProcessLocation]] = {}
    for holding in report.holdings:
        if holding.processes:
            elsewhere = locations.get(holding.holder, frozenset())
            locations[holding.holder] = elsewhere | {ProcessLocation(holding.uuid)}
    context = replace(context, cards=report.cards, process_locations=locations)
    return node_ledger(context, report, before, config, now)


def overlapping_pools(cluster: Cluster, config: Config) -> str:
    """The error for two configured pools that select one GPU node, or nothing."""
    if len(config.pools) < 2:
        return ""
    vendors = cluster_vendors(cluster.nodes, ())
    contexts = node_contexts(cluster.nodes, (), cluster.slices, {}, vendors)
    gpu_nodes = (context.node for context in contexts if inventory(context))
    return PoolMembership(config.pools).overlap(gpu_nodes)
