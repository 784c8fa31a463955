"""The join."""

import math
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis import cards, events, evictions, holders, waiting, why
from gputally.analysis.events import Events
from gputally.analysis.evictions import Evictions
from gputally.analysis.fit import Fitter
from gputally.analysis.idle import idle_rows
from gputally.analysis.incidents import Victims, Watches, card_incidents, suspicions_step
from gputally.analysis.ledger import NodeLedger, NodeMemory, node_ledger, strand
from gputally.analysis.membership import Pools
from gputally.analysis.node_causes import Judge
from gputally.analysis.node_incidents import node_incidents
from gputally.analysis.pools import Conditions, pool_rows
from gputally.analysis.queues import Books, queue_rows
from gputally.analysis.reach import Reach
from gputally.analysis.sums import PodLedger
from gputally.analysis.waiting import Wait
from gputally.config.settings import Config
from gputally.model.allocations import Holder
from gputally.model.cards import CardRow, HolderRow
from gputally.model.cluster import Cluster, QueueId
from gputally.model.devices import CardState
from gputally.model.explanation import Explanation
from gputally.model.fleet import Accounts, Fleet, NodeRow
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Node
from gputally.model.polls import Polls
from gputally.model.report import NodeReport
from gputally.sharing.demand import Scale
from gputally.sharing.inventory import inventory
from gputally.sharing.site import Sighting, Site, sites_of


class Memory(Struct, frozen=True):
    nodes: Mapping[str, NodeMemory] | None = None  # None before the first look
    watches: Watches = {}
    conditions: Conditions = {}
    evictions: Evictions = Evictions()
    events: Events = Events()
    ledger_since: float | None = None


class Joined(Struct, frozen=True):
    fleet: Fleet
    cluster: Cluster
    waits: Sequence[Wait] = ()
    ledgers: Mapping[str, NodeLedger] = {}  # of the GPU nodes
    reach: Reach = Reach((), {})

    def bound_nodes(self, queue: QueueId) -> set[str]:
        queues = (q for each in self.cluster.schedules for q in each.queues if q.id == queue)
        return {name for each in queues for name in self.reach.of_queue(each)[0]}

    def cards(self, node: NodeRow) -> list[CardRow]:
        return cards.card_rows(self.ledgers[node.name], node.pool, self.cluster.workloads)

    def holders(self, node: str) -> list[HolderRow]:
        ledger = self.ledgers.get(node)
        return cards.holder_rows(ledger, self.cluster.workloads) if ledger else []

    def explain(self, key: Key) -> Explanation:
        return why.explain(self.cluster, self.waits, key, self.fleet.use_measured)


def overlapping_pools(cluster: Cluster, config: Config) -> str:
    if len(config.pools) < 2:
        return ""
    sites = sites_of(cluster.nodes, (), cluster.slices, {})
    return Pools(config.pools).overlap(site.node for site in sites if inventory(site))


def step(
    memory: Memory, cluster: Cluster, polls: Polls | None, config: Config, now: float
) -> tuple[Memory, Joined]:
    """`polls` is None when no exporter is asked. `now` runs on even where `cluster` is a dump."""
    reports = polls.reports if polls else {}
    fleet = Fleet(
        taken_at=now,
        simulated=any(report.simulated for report in reports.values()),
        use_measured=bool(reports),
        sources=(*cluster.sources, *(polls.sources if polls else ())),
        accounts=None,
        view_age_seconds=cluster.view_age_seconds,
        malformed_objects=cluster.malformed_objects,
    )
    if not cluster.synced:
        return replace(memory, ledger_since=None), Joined(fleet, cluster)
    real = {node.name for node in cluster.nodes}
    # A pod can outlive its Node object, and a dump can lack nodes.
    missing = (Node(name) for name in sorted({pod.node for pod in cluster.pods} - real - {""}))
    sites = sites_of((*cluster.nodes, *missing), cluster.pods, cluster.slices, cluster.claims)
    reports = {name: report for name, report in reports.items() if name in real}
    ledgers = [_ledger(site, reports.get(site.node.name), memory, config, now) for site in sites]
    membership = Pools(config.pools)
    pools = {
        each.site.node.name: membership.of(each.site.node, [card.model for card in each.cards])
        for each in ledgers
        if each.cards
    }

    scale = Scale(sites, cluster.claims)
    fitter = Fitter([each for each in ledgers if each.site.node.name in real])
    waits = waiting.waits(cluster, Judge(fitter, scale, pools, cluster.workloads), scale)
    stranded = waiting.stranded_nodes(waits)
    gpu_nodes = [strand(e) if e.site.node.name in stranded else e for e in ledgers if e.cards]

    prices = {pool.name: pool.price_per_gpu_hour for pool in config.pools}
    node_prices = {node: prices.get(pool) for node, pool in pools.items()}
    by_pod, reach = PodLedger(ledgers, node_prices), Reach(gpu_nodes, pools)
    submissions = (each for schedule in cluster.schedules for each in schedule.submissions)
    queue_ids = {queue.id for schedule in cluster.schedules for queue in schedule.queues}
    counted, eviction_rows = evictions.step(memory.evictions, submissions, queue_ids)
    books = Books(by_pod, waits, reach, scale, config.queues, eviction_rows)
    queues = (row for schedule in cluster.schedules for row in queue_rows(schedule, books))
    workloads = tuple(holders.workload_rows(cluster, by_pod, waits))
    victims = Victims(workloads)
    watches, suspected = suspicions_step(memory.watches, gpu_nodes, victims, config.suspicion, now)
    members = group_by(gpu_nodes, lambda each: pools[each.site.node.name])
    recent = events.step(memory.events, cluster)
    accounts = Accounts(
        pools=tuple(
            pool_rows(cluster, members, config.pools, reach, waits, bool(polls), memory.conditions)
        ),
        queues=tuple(sorted(queues, key=lambda row: (row.scheduler, row.name))),
        nodes=tuple(
            holders.node_row(e, pools[e.site.node.name], node_prices[e.site.node.name], polls)
            for e in gpu_nodes
        ),
        namespaces=tuple(holders.namespace_rows(by_pod)),
        workloads=workloads,
        idle=tuple(idle_rows(fitter, workloads, waits, pools, prices, config.currency)),
        incidents=(
            *(incident for ledger in gpu_nodes for incident in card_incidents(ledger, victims)),
            *(incident for ledger in ledgers for incident in node_incidents(ledger, victims)),
            *suspected,
        ),
        events=recent.rows,
    )
    remembered = Memory(
        nodes={each.site.node.name: each.memory for each in gpu_nodes},
        watches=watches,
        conditions={(pool.name, c.name): c for pool in accounts.pools for c in pool.conditions},
        evictions=counted,
        events=recent,
        ledger_since=memory.ledger_since or now,
    )
    fleet = replace(fleet, accounts=accounts, ledger_since=remembered.ledger_since)
    return remembered, Joined(
        fleet, cluster, waits, {e.site.node.name: e for e in gpu_nodes}, reach
    )


def _ledger(
    site: Site, report: NodeReport | None, memory: Memory, config: Config, now: float
) -> NodeLedger:
    # At our first look, as with a dump, a shortage of cards counts at once.
    before = NodeMemory(short_since=-math.inf)
    if memory.nodes is not None:
        before = memory.nodes.get(site.node.name, NodeMemory())
    if report and report.card_count and report.card_count.all_lent_out:
        before = replace(before, cards=())  # they have not gone silent, but to virtual machines
    if report is None or not report.cards:
        silent = tuple(card.without_readings(CardState.UNKNOWN) for card in before.cards)
        return node_ledger(replace(site, cards=silent), report, before, config, now)
    sightings: dict[Holder, frozenset[Sighting]] = {}
    for each in report.holdings:
        if each.processes:
            sightings[each.holder] = frozenset(
                [*sightings.get(each.holder, ()), Sighting(each.uuid)]
            )
    seen = replace(site, cards=report.cards, sightings=sightings)
    return node_ledger(seen, report, before, config, now)
