"""Every row of the API but the incidents."""

from collections.abc import Sequence

from msgspec import Struct

from gputally.analysis.ledger.cluster_ledger import ClusterLedger
from gputally.analysis.ledger.totals import PodLedger
from gputally.analysis.rows import events, evictions, holders, node_groups, pod_faults
from gputally.analysis.rows.events import RecentEvents
from gputally.analysis.rows.evictions import Evictions
from gputally.analysis.rows.idle import idle_rows
from gputally.analysis.rows.local_queues import local_queue_rows
from gputally.analysis.rows.pools import Conditions, node_offer, pool_rows
from gputally.analysis.rows.queue_nodes import QueueNodes
from gputally.analysis.rows.queues import QueueInputs, queue_rows
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.config.settings import Config
from gputally.model.cluster import Cluster
from gputally.model.fleet import Accounts, QueueRow
from gputally.model.grouping import group_by
from gputally.model.local_queues import LocalQueueRow
from gputally.model.polls import Polls
from gputally.model.reuse import Reuse


class RowMemory(Struct, frozen=True):
    conditions: Conditions = {}
    evictions: Evictions = Evictions()
    events: RecentEvents = RecentEvents()


def step(
    memory: RowMemory,
    cluster: Cluster,
    ledger: ClusterLedger,
    waiting: WaitingWork,
    queue_nodes: QueueNodes,
    polls: Polls | None,
    config: Config,
    reuse: Reuse,
) -> tuple[RowMemory, Accounts, tuple[LocalQueueRow, ...]]:
    prices = {pool.name: pool.price_per_gpu_hour for pool in config.pools}
    node_prices = {node: prices.get(pool) for node, pool in ledger.pools.items()}
    by_pod = PodLedger(ledger.every_node, node_prices)
    by_pool = group_by(ledger.gpu_nodes.values(), lambda node: ledger.pools[node.name])
    nodes = tuple(
        node_groups.with_domains_and_holders(
            holders.node_row(node, ledger.pools[name], node_prices[name], polls),
            node,
            cluster.workloads,
            config.domains,
        )
        for name, node in ledger.gpu_nodes.items()
    )
    allocated = {name: node.allocated for name, node in ledger.gpu_nodes.items()}
    pools = pool_rows(
        cluster,
        by_pool,
        reuse.for_each(node_offer, allocated),
        nodes,
        config.pools,
        queue_nodes,
        waiting.counted_once,
        bool(polls),
        memory.conditions,
    )
    eviction_counts, eviction_rows = evictions.step(memory.evictions, cluster.schedules)
    queue_inputs = QueueInputs(
        by_pod, waiting.by_queue, queue_nodes, waiting.sizer, config.queues, eviction_rows
    )
    stuck = tuple(pod_faults.stuck_rows(cluster, by_pod, ledger.pools))
    holding = holders.workload_rows(cluster, by_pod, waiting.waits)
    workloads = tuple(pod_faults.with_pod_faults(holding, cluster, by_pod, stuck))
    recent_events = events.step(memory.events, cluster)
    accounts = Accounts(
        pools=tuple(pools),
        queues=tuple(_queues(cluster, queue_inputs)),
        nodes=nodes,
        namespaces=tuple(holders.namespace_rows(by_pod)),
        workloads=workloads,
        idle=tuple(idle_rows(cluster, waiting, workloads, ledger.pools, prices, config.currency)),
        incidents=(),
        events=recent_events.rows,
        stuck=stuck,
    )
    conditions = {(pool.name, c.name): c for pool in accounts.pools for c in pool.conditions}
    local_queues = local_queue_rows(cluster, by_pod, waiting, accounts.queues)
    return RowMemory(conditions, eviction_counts, recent_events), accounts, local_queues


def _queues(cluster: Cluster, inputs: QueueInputs) -> Sequence[QueueRow]:
    complete = (schedule for schedule in cluster.schedules if schedule.complete)
    rows = (row for schedule in complete for row in queue_rows(schedule, inputs))
    return sorted(rows, key=lambda row: (row.scheduler, row.name))
