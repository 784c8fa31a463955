"""The ledger of every node, and the pool that each GPU node is in."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.ledger.node_ledger import (
    NodeAllocation,
    NodeLedger,
    NodeMemory,
    node_allocation,
    strand,
)
from gputally.analysis.ledger.node_use import with_use
from gputally.analysis.ledger.pool_membership import PoolMembership
from gputally.config.settings import Config
from gputally.model.allocations import Holder
from gputally.model.cluster import Cluster
from gputally.model.devices import Card, CardState
from gputally.model.objects import Node
from gputally.model.report import NodeReport, without_use
from gputally.model.reuse import Reuse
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


class _NodeInputs(Struct, frozen=True):
    """All that a node's allocation follows from."""

    context: NodeContext
    report: NodeReport | None
    before: NodeMemory


def cluster_ledger(
    cluster: Cluster,
    reports: Mapping[str, NodeReport],
    before: NodeMemories | None,
    config: Config,
    now: float,
    reuse: Reuse,
) -> ClusterLedger:
    """`before` is None at the first look."""
    present = {node.name for node in cluster.nodes}
    absent = (Node(name) for name in sorted({pod.node for pod in cluster.pods} - present - {""}))
    vendors = cluster_vendors(cluster.nodes, config.accelerators)
    contexts = node_contexts(
        (*cluster.nodes, *absent), cluster.pods, cluster.slices, cluster.claims, vendors
    )
    reports = {name: report for name, report in reports.items() if name in present}
    # At the first look, as with a dump, a shortage of cards counts at once.
    unseen = NodeMemory(short_since=-math.inf if before is None else None)
    memories = {c.node.name: (before or {}).get(c.node.name, unseen) for c in contexts}
    inputs = {
        name: _inputs(context, reports.get(name), memory)
        for context, (name, memory) in zip(contexts, memories.items(), strict=True)
    }
    ledgers = []
    for name, allocated in reuse.for_each(_allocation, inputs).items():
        short_since = None
        if allocated.supply.withheld or allocated.supply.withheld_cards:
            earlier = memories[name].short_since
            since = now if earlier is None else earlier
            short_since = since if allocated.supply.withheld else None
            # A restarting kubelet or device plugin offers nothing for some seconds.
            if now - since < config.health.withheld_after_seconds:
                allocated = _allocation(inputs[name], counts_shortage=False)
        window = config.idle.window_seconds
        ledgers.append(with_use(allocated, reports.get(name), short_since, window))
    membership = PoolMembership(config.pools, cluster.node_pool_labels.values())
    pools = {
        ledger.name: membership.of(ledger.context.node, [card.model for card in ledger.cards])
        for ledger in ledgers
        if ledger.cards
    }
    return ClusterLedger(
        ledgers[: len(cluster.nodes)], ledgers[len(cluster.nodes) :], pools, vendors
    )


def ledger_in_place_of(
    before: NodeLedger | None, context: NodeContext, config: Config
) -> NodeLedger:
    """The ledger that a node would have with other pods or taints, or that a new node would."""
    report, memory = (before.report, before.memory) if before else (None, NodeMemory())
    is_short = bool(before and (before.supply.withheld or before.supply.withheld_cards))
    allocated = _allocation(_inputs(context, report, memory), counts_shortage=is_short)
    return with_use(allocated, report, memory.short_since, config.idle.window_seconds)


def _inputs(context: NodeContext, report: NodeReport | None, before: NodeMemory) -> _NodeInputs:
    """Leaves out all that can change without changing this node's allocation."""
    # Cards that are all lent out have not gone silent, but to virtual machines.
    lent_out = report and report.card_count and report.card_count.all_lent_out
    silent = () if lent_out or (report and report.cards) else before.cards
    if context.claims:
        claiming = (pod for pod in context.pods if pod.needs.of_claims)
        used = (
            (pod.namespace, use.claim)
            for pod in claiming
            for container in pod.containers
            for use in container.claims
        )
        own_claims = {key: context.claims[key] for key in used if key in context.claims}
        context = replace(context, claims=own_claims)
    memory = NodeMemory(silent, before.out_of_service, None, before.driver_failed)
    return _NodeInputs(context, report and without_use(report), memory)


def _allocation(inputs: _NodeInputs, counts_shortage: bool = True) -> NodeAllocation:
    report, before = inputs.report, inputs.before
    cards: Sequence[Card] = tuple(card.without_readings(CardState.UNKNOWN) for card in before.cards)
    locations: dict[Holder, frozenset[ProcessLocation]] = {}
    if report and report.cards:
        cards = report.cards
        for holding in report.holdings:
            if holding.processes:
                elsewhere = locations.get(holding.holder, frozenset())
                locations[holding.holder] = elsewhere | {ProcessLocation(holding.uuid)}
    context = replace(inputs.context, cards=cards, process_locations=locations)
    return node_allocation(context, report, before, counts_shortage)


def overlapping_pools(cluster: Cluster, config: Config) -> str:
    """The error for two configured pools that select one GPU node, or nothing."""
    if len(config.pools) < 2:
        return ""
    vendors = cluster_vendors(cluster.nodes, config.accelerators)
    contexts = node_contexts(cluster.nodes, (), cluster.slices, {}, vendors)
    gpu_nodes = (context.node for context in contexts if inventory(context))
    return PoolMembership(config.pools).overlap(gpu_nodes)
