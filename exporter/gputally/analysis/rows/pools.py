"""Each pool: what it has, what of that is taken, and whether it is well."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import itemgetter

from msgspec import Struct
from msgspec.structs import asdict

from gputally.analysis.ledger import totals
from gputally.analysis.ledger.node_ledger import NodeAllocation, NodeLedger
from gputally.analysis.ledger.totals import rounded, rounded_or_none
from gputally.analysis.placement import node_capacity
from gputally.analysis.rows import node_groups, pool_conditions
from gputally.analysis.rows.pool_conditions import PoolConditionInputs
from gputally.analysis.rows.queue_nodes import QueueNodes
from gputally.analysis.waiting.waits import Wait, waiting_gpus
from gputally.config.pools import Pool, as_text
from gputally.model.cluster import Cluster, Queue, Scheduler
from gputally.model.fleet import Capacity, ConditionRow, NodeRow, PoolRow, State
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.node_state import is_available
from gputally.sharing.resources import compute_modes

Conditions = Mapping[tuple[str, str], ConditionRow]  # by pool and name


class NodeOffer(Struct, frozen=True):
    """What one node adds to its pool, whatever its cards are doing."""

    compute_modes: tuple[str, ...]
    gpu_memory: Capacity
    largest_fit: float


def node_offer(node: NodeAllocation) -> NodeOffer:
    return NodeOffer(
        compute_modes=tuple(compute_modes(node.context, node.allocations)),
        gpu_memory=_gpu_memory(node),
        largest_fit=_largest_fit(node) if is_available(node.context.node) else 0,
    )


def pool_rows(
    cluster: Cluster,
    members: Mapping[str, Sequence[NodeLedger]],
    offers: Mapping[str, NodeOffer],
    node_rows: Sequence[NodeRow],
    configured: Sequence[Pool],
    queue_nodes: QueueNodes,
    waits: Sequence[Wait],
    exporters_asked: bool,
    before: Conditions,
) -> Iterator[PoolRow]:
    described = {pool.name: pool for pool in configured}
    queues = [q for s in cluster.schedules for q in s.queues if q.id.scheduler != Scheduler.NONE]
    prices = {pool.name: pool.price_per_gpu_hour for pool in configured}
    held = {
        name: totals.of_nodes(members.get(name, ()), prices.get(name))
        for name in {*members, *described}
    }
    healthy = {
        n: sum(totals.states.values()) - totals.states[State.UNHEALTHY]
        for n, totals in held.items()
    }
    facts = PoolConditionInputs(
        queues=queues,
        every_scheduler_read=cluster.every_scheduler_read,
        queue_nodes=queue_nodes,
        healthy_cards=healthy,
        exporters_asked=exporters_asked,
        node_pool_labels=cluster.node_pool_labels,
    )
    in_pools = ((pool, wait) for wait in waits for pool in wait.diagnosis.pools)
    waiting_for = group_by(in_pools, itemgetter(0))
    spans = [(queue, queue_nodes.of_queue(queue)[1]) for queue in queues]
    rows_of = group_by(node_rows, lambda node: node.pool)
    for name in sorted(held):
        own, about = members.get(name, ()), described.get(name, Pool(name, ""))
        checks = list(pool_conditions.checks(name, own, about.schedulers, facts))
        reaching = [queue for queue, pools in spans if name in pools]
        waiting = [wait for _, wait in waiting_for[name]]
        by_model = group_by((e for ledger in own for e in ledger.entries), lambda e: e.card.model)
        offered = [offers[ledger.name] for ledger in own]
        yield PoolRow(
            **asdict(held[name]),
            name=name,
            display_name=about.display_name or name,
            description=about.description,
            configured=name in described,
            scheduler=about.schedulers[0] if about.schedulers else _only_scheduler(reaching),
            business_types=about.business_types,
            sharing=about.sharing,
            workspace=about.workspace,
            lending=about.lending,
            labels={key: as_text(value) for key, value in about.labels.items()},
            price_per_gpu_hour=about.price_per_gpu_hour,
            status=pool_conditions.status(checks, cluster.now),
            conditions=tuple(
                pool_conditions.stamped(c, before.get((name, c.name)), cluster.now) for c in checks
            ),
            nodes=len(own),
            node_names=tuple(ledger.context.node.name for ledger in own),
            gpus=sum(len(ledger.cards) for ledger in own),
            models={
                model: totals.by_state(by_model[model], totals.EVERY_STATE)
                for model in sorted(by_model)
            },
            compute_modes=tuple(sorted({mode for node in offered for mode in node.compute_modes})),
            flavors=tuple(
                sorted(
                    {q.flavor for e in reaching for q in e.quotas if name in queue_nodes.pools(q)}
                    - {""}
                )
            ),
            queues=tuple(queue.id for queue in reaching),
            cpu_cores=_host_capacity(own, "cpu"),
            memory_bytes=_host_capacity(own, "memory"),
            gpu_memory_bytes=Capacity(
                rounded_or_none(total(node.gpu_memory.total for node in offered)),
                rounded_or_none(total(node.gpu_memory.allocated for node in offered)),
            ),
            largest_fit_gpus=rounded(max((node.largest_fit for node in offered), default=0)),
            waiting_workloads=len(waiting) if cluster.every_scheduler_read else None,
            waiting_gpus=waiting_gpus(waiting) if cluster.every_scheduler_read else None,
            vendors={
                card.model: ledger.context.vendor.name for ledger in own for card in ledger.cards
            },
            schedulers=about.schedulers or _schedulers(reaching),
            domains=node_groups.domain_rows(rows_of[name]),
            cordoned_nodes=node_groups.cordoned_nodes(rows_of[name]),
        )


def _schedulers(queues: Sequence[Queue]) -> tuple[str, ...]:
    return tuple(sorted({queue.id.scheduler for queue in queues})) or (Scheduler.NONE,)


def _only_scheduler(queues: Sequence[Queue]) -> str | None:
    first, *others = _schedulers(queues)
    return None if others else first


def _largest_fit(ledger: NodeAllocation) -> float:
    if ledger.driver_failed:
        return 0
    if ledger.context.register:
        return node_capacity.largest_request(ledger)
    unheld = sum(e.gpus for e in ledger.entries if e.state in (State.FREE, State.STRANDED))
    if ledger.supply.advertised is None:  # under DRA, the ledger is all that we have
        return unheld
    # A device plugin goes on offering a card whose failure it has not noticed.
    return min(unheld, node_capacity.largest_request(ledger))


def _host_capacity(members: Sequence[NodeLedger], resource: str) -> Capacity:
    contexts = [member.context for member in members]
    allocated = sum(context.requested.get(resource, 0) for context in contexts)
    return Capacity(
        rounded(sum(s.node.allocatable.get(resource, 0) for s in contexts)), rounded(allocated)
    )


def _gpu_memory(node: NodeAllocation) -> Capacity:
    """A holder with no memory limit counts by its share."""
    size_of = _card_sizes(node)
    parts = (a.memory_limit_bytes or times(size_of(a.uuid), a.share) for a in node.allocations)
    return Capacity(total(size_of(card.uuid) for card in node.cards), total(parts))


def _card_sizes(ledger: NodeAllocation) -> Callable[[str], float | None]:
    context = ledger.context
    known = {card.uuid: size for card in context.cards if (size := card.memory_bytes)}
    if not known and context.vendor.labels_describe_partitions(context.node):
        return lambda _: None
    return lambda uuid: known.get(uuid) or context.card_memory(uuid)
