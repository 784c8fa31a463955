"""Joins what the API server says with the exporters' reports. `step` lists the steps."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.incidents import open_incidents
from gputally.analysis.incidents.card_incidents import Watches
from gputally.analysis.ledger.cluster_ledger import ClusterLedger, NodeMemories, cluster_ledger
from gputally.analysis.rows import accounts, activity, attribution, cards
from gputally.analysis.rows.accounts import RowMemory
from gputally.analysis.rows.admissions import Admissions
from gputally.analysis.rows.attribution import AttributionMemory
from gputally.analysis.rows.queue_nodes import QueueNodes
from gputally.analysis.waiting import why
from gputally.analysis.waiting.partial_answers import explain_partly
from gputally.analysis.waiting.waiting_work import WaitingWork, waiting_work
from gputally.config.settings import Config
from gputally.model.cards import CardRow, HolderRow
from gputally.model.cluster import Cluster, QueueId
from gputally.model.explanation import Explanation
from gputally.model.fleet import Fleet, NodeRow
from gputally.model.local_queues import LocalQueueRow
from gputally.model.moments import Moment
from gputally.model.polls import Polls
from gputally.model.reuse import KeptResults, Reuse
from gputally.model.workload_name import WorkloadName
from gputally.sharing.unknown_resources import unknown_resources


class JoinMemory(Struct, frozen=True):
    """What one cycle leaves for the next."""

    nodes: NodeMemories | None = None  # None before the first look
    rows: RowMemory = RowMemory()
    watches: Watches = {}
    ledger_since: Moment | None = None
    stranded_nodes: frozenset[str] = frozenset()
    node_uids: Mapping[str, str] = {}  # of the nodes that are remembered
    results: KeptResults = KeptResults()
    admissions: Admissions = Admissions()
    attributed: AttributionMemory = AttributionMemory()


class Joined(Struct, frozen=True):
    """The rows, and what is needed to work out on request what few callers ask for."""

    fleet: Fleet
    cluster: Cluster
    ledger: ClusterLedger
    waiting: WaitingWork
    queue_nodes: QueueNodes
    local_queues: tuple[LocalQueueRow, ...] = ()

    def bound_nodes(self, wanted: QueueId) -> set[str]:
        queues = (queue for schedule in self.cluster.schedules for queue in schedule.queues)
        spans = (self.queue_nodes.of_queue(queue) for queue in queues if queue.id == wanted)
        return {name for names, _ in spans for name in names}

    def cards(self, node: NodeRow) -> list[CardRow]:
        return cards.card_rows(self.ledger.gpu_nodes[node.name], node.pool, self.cluster.workloads)

    def holders(self, node: str) -> list[HolderRow]:
        ledger = self.ledger.gpu_nodes.get(node)
        return cards.holder_rows(ledger, self.cluster.workloads) if ledger else []

    def explain(self, name: WorkloadName) -> Explanation:
        if self.cluster.partial:
            return explain_partly(self.cluster, self.cluster.partial, self.waiting, name)
        return why.explain(self.cluster, self.waiting, name, self.fleet.use_measured)


def step(
    memory: JoinMemory, cluster: Cluster, polls: Polls | None, config: Config, now: float
) -> tuple[JoinMemory, Joined]:
    """`polls` is None when no exporter is asked. `now` runs on even where `cluster` is a dump."""
    memory = _without_replaced_nodes(memory, cluster)
    reuse = Reuse(memory.results)
    # 1. Put every fraction of every card in a state.
    reports = polls.reports if polls else {}
    ledger = cluster_ledger(cluster, reports, memory.nodes, config, now, reuse)
    # 2. Find what waits, and why.
    waiting = waiting_work(cluster, ledger, reuse)
    # 3. Mark the free cards that waiting work cannot use.
    stranded = frozenset(waiting.stranded_nodes)
    if not cluster.every_scheduler_read:  # Work that cannot be seen has not stopped waiting.
        stranded |= memory.stranded_nodes
    ledger = ledger.with_stranded(stranded)
    queue_nodes = QueueNodes(list(ledger.gpu_nodes.values()), ledger.pools)
    fleet = _without_rows(cluster, polls, now)
    if not cluster.synced:
        joined = Joined(fleet, cluster, ledger, waiting, queue_nodes)
        return replace(memory, ledger_since=None, results=reuse.finish()), joined
    # 4. Add the ledger up by pool, queue, node, namespace and workload.
    row_memory, rows, local_queues = accounts.step(
        memory.rows, cluster, ledger, waiting, queue_nodes, polls, config, reuse
    )
    # 5. Split it by team, and by the other dimensions.
    attributed, dimensions, usage = attribution.step(
        memory.attributed, cluster, ledger, waiting, rows.pools, config
    )
    rows, fleet = replace(rows, usage=usage), replace(fleet, dimensions=dimensions)
    # 6. Find what is broken, and whom it hurts.
    watches, incidents = open_incidents.step(memory.watches, ledger, rows.workloads, config, now)
    # 7. Note what each workload is doing, for the records that are made from history.
    admissions, doing = activity.step(
        memory.admissions, cluster, ledger, waiting, rows.workloads, incidents
    )
    fleet = replace(fleet, activity=doing)
    since = memory.ledger_since or now
    fleet = replace(fleet, accounts=replace(rows, incidents=incidents), ledger_since=since)
    fleet = replace(fleet, unknown_resources=unknown_resources(n.context for n in ledger.nodes))
    # A node that only its pods are left of has no UID, and is still the one that it was.
    uids = {
        name: node.context.node.uid or memory.node_uids.get(name, "")
        for name, node in ledger.gpu_nodes.items()
    }
    remembered = JoinMemory(
        ledger.memory,
        row_memory,
        watches,
        since,
        stranded,
        uids,
        reuse.finish(),
        admissions,
        attributed,
    )
    return remembered, Joined(fleet, cluster, ledger, waiting, queue_nodes, local_queues)


def _without_replaced_nodes(memory: JoinMemory, cluster: Cluster) -> JoinMemory:
    uids = memory.node_uids
    replaced = {node.name for node in cluster.nodes if uids.get(node.name, node.uid) != node.uid}
    if not replaced or memory.nodes is None:
        return memory
    kept = {name: known for name, known in memory.nodes.items() if name not in replaced}
    return replace(memory, nodes=kept, stranded_nodes=memory.stranded_nodes - replaced)


def _without_rows(cluster: Cluster, polls: Polls | None, now: float) -> Fleet:
    reports = polls.reports if polls else {}
    return Fleet(
        taken_at=now,
        simulated=any(report.simulated for report in reports.values()),
        use_measured=bool(reports),
        sources=(*cluster.sources, *(polls.sources if polls else ())),
        accounts=None,
        view_age_seconds=cluster.view_age_seconds,
        malformed_objects=cluster.malformed_objects,
    )
