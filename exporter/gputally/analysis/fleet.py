"""The join."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis import sums
from gputally.analysis.incidents import Victims, Watches, card_incidents, suspicions_step
from gputally.analysis.ledger import NodeLedger, node_ledger
from gputally.analysis.pools import pool_of
from gputally.analysis.queues import queue_rows
from gputally.analysis.sums import PodLedger
from gputally.analysis.waiting import Wait, waiting_gpus, waits
from gputally.config.settings import Config
from gputally.model.allocations import Holder
from gputally.model.cluster import Cluster
from gputally.model.devices import Card, CardState
from gputally.model.fleet import Accounts, Fleet, NodeRow, PodRow, PoolRow, State, WorkloadRow
from gputally.model.grouping import group_by
from gputally.model.objects import Node
from gputally.model.report import NodeReport
from gputally.model.sources import Source
from gputally.sharing.demand import Scale
from gputally.sharing.site import Sighting, Site, sites_of


class Polls(Struct, frozen=True):
    """What the exporters answered, by node."""

    reports: Mapping[str, NodeReport] = {}
    failures: Mapping[str, str] = {}
    sources: tuple[Source, ...] = ()


class Memory(Struct, frozen=True):
    # Each node's cards when its exporter last answered, so that a dead exporter renames nothing.
    cards: Mapping[str, tuple[Card, ...]] = {}
    short_since: Mapping[str, float | None] = {}
    watches: Watches = {}


def step(
    memory: Memory, cluster: Cluster, polls: Polls | None, config: Config, now: float
) -> tuple[Memory, Fleet]:
    """`polls` is None when no exporter is asked."""
    reports = polls.reports if polls else {}
    fleet = Fleet(
        taken_at=now,
        simulated=any(report.simulated for report in reports.values()),
        sources=(*cluster.sources, *(polls.sources if polls else ())),
        accounts=None,
        view_age_seconds=cluster.view_age_seconds,
        malformed_objects=cluster.malformed_objects,
    )
    if not cluster.synced:
        return memory, fleet
    real = {node.name for node in cluster.nodes}
    # A pod can outlive its Node object, and a dump can lack nodes.
    missing = (Node(name) for name in sorted({pod.node for pod in cluster.pods} - real - {""}))
    api_sites = sites_of((*cluster.nodes, *missing), cluster.pods, cluster.slices, cluster.claims)
    ledgers = []
    for site in api_sites:
        name = site.node.name
        report = reports.get(name) if name in real else None
        seen = _as_seen(site, report, memory.cards.get(name, ()))
        # At our first look, as with a dump, a shortage counts at once.
        short_since = memory.short_since.get(name, None if memory.short_since else -math.inf)
        ledgers.append(node_ledger(seen, report, config, short_since, now))
    by_pod = PodLedger(ledgers)
    waiting = list(waits(cluster, Scale(api_sites, cluster.claims)))
    gpu_nodes = sorted((each for each in ledgers if each.cards), key=lambda x: x.site.node.name)
    queues = queue_rows(cluster.schedules, by_pod, waiting)
    workloads = tuple(_workloads(cluster, by_pod, waiting))
    victims = Victims(workloads)
    watches, suspected = suspicions_step(memory.watches, gpu_nodes, victims, config.suspicion, now)
    accounts = Accounts(
        pools=tuple(_pools(gpu_nodes, waiting)),
        queues=tuple(sorted(queues, key=lambda row: (row.scheduler, row.name))),
        nodes=tuple(_node(each, polls) for each in gpu_nodes),
        workloads=workloads,
        incidents=(*(i for each in gpu_nodes for i in card_incidents(each, victims)), *suspected),
    )
    remembered = {
        each.site.node.name: tuple(c.without_readings(CardState.UNKNOWN) for c in each.site.cards)
        for each in gpu_nodes
    }
    shortages = {each.site.node.name: each.short_since for each in ledgers}
    return Memory(remembered, shortages, watches), replace(fleet, accounts=accounts)


def _as_seen(site: Site, report: NodeReport | None, remembered: tuple[Card, ...]) -> Site:
    if report is None or not report.cards:
        return replace(site, cards=remembered)
    sightings: defaultdict[Holder, frozenset[Sighting]] = defaultdict(frozenset)
    for holding in report.holdings:
        if holding.processes:
            sightings[holding.holder] |= {Sighting(holding.uuid)}
    return replace(site, cards=report.cards, sightings=dict(sightings))


def _pool(ledger: NodeLedger) -> str:
    return pool_of(ledger.site.node, [card.model for card in ledger.cards])


def _pools(gpu_nodes: Sequence[NodeLedger], waiting: Sequence[Wait]) -> Iterator[PoolRow]:
    selectors = {frozenset(selector.items()) for each in waiting for selector in each.selectors}
    for name, members in sorted(group_by(gpu_nodes, _pool).items()):
        labels = [each.site.node.labels.items() for each in members]
        fitting = {selector for selector in selectors if any(selector <= each for each in labels)}
        own = [w for w in waiting if any(frozenset(s.items()) in fitting for s in w.selectors)]
        by_model = group_by((e for each in members for e in each.entries), lambda e: e.card.model)
        added = sums.of_nodes(members)
        yield PoolRow(
            name=name,
            nodes=len(members),
            gpus=sum(len(each.cards) for each in members),
            allocated_gpus=added.allocated,
            states=added.states,
            models={model: sums.by_state(by_model[model], State) for model in sorted(by_model)},
            busy_gpus=added.busy,
            measured_gpus=added.measured,
            waiting_workloads=len(own),
            waiting_gpus=waiting_gpus(own),
        )


def _node(ledger: NodeLedger, polls: Polls | None) -> NodeRow:
    node = ledger.site.node
    added = sums.of_nodes([ledger])
    up, message = None, ""
    if polls is not None:
        up = node.name in polls.reports
        message = "" if up else polls.failures.get(node.name, "no exporter was found on this node")
    return NodeRow(
        name=node.name,
        pool=_pool(ledger),
        models=tuple(sorted({card.model for card in ledger.cards})),
        gpus=len(ledger.cards),
        ready=node.ready,
        cordoned=node.cordoned,
        allocated_gpus=added.allocated,
        states=added.states,
        busy_gpus=added.busy,
        measured_gpus=added.measured,
        advertised_gpus=ledger.supply.advertised,
        allocatable_gpus=ledger.supply.allocatable,
        withheld_gpus=None
        if ledger.supply.advertised is None
        else sums.tidy(ledger.supply.withheld),
        exporter_up=up,
        exporter_message=message,
    )


def _workloads(
    cluster: Cluster, ledger: PodLedger, waiting: Sequence[Wait]
) -> Iterator[WorkloadRow]:
    gpu_pods = (pod for pod in cluster.pods if ledger.involves(pod.key))
    pods_of = group_by(gpu_pods, lambda pod: cluster.workloads[pod.key])
    waits_of = group_by(waiting, lambda each: each.submission.workload)
    for workload in sorted({*pods_of, *waits_of}):
        pods = sorted(pods_of[workload], key=lambda pod: pod.name)
        rows = tuple(
            PodRow(
                pod.name,
                pod.node,
                tuple(sorted({e.card.uuid for e in ledger.entries.get(pod.key, ())} - {""})),
                tuple(s.members[pod.key].queue for s in cluster.schedules if pod.key in s.members),
            )
            for pod in pods
        )
        submissions = [each.submission for each in waits_of[workload]]
        queues = {*(q for row in rows for q in row.queues), *(each.queue for each in submissions)}
        added = ledger.sums([pod.key for pod in pods])
        yield WorkloadRow(
            namespace=workload.namespace,
            name=workload.name,
            kind=workload.kind,
            queues=tuple(sorted(queues)),
            pending=any(not each.admitted for each in submissions),
            waiting=bool(submissions),
            allocated_gpus=added.allocated,
            states=added.states,
            busy_gpus=added.busy,
            measured_gpus=added.measured,
            pods=rows,
        )
