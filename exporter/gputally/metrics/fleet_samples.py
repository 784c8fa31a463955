"""A Fleet as samples."""

from collections.abc import Iterator, Mapping

from gputally.metrics.activity_samples import activity_samples
from gputally.metrics.attribution_samples import attribution_samples
from gputally.metrics.catalogue import fleet as catalogue
from gputally.metrics.hardware_samples import node_incident_samples
from gputally.metrics.metric import Metric, Sample
from gputally.metrics.own_samples import own_samples
from gputally.model.cluster import Scheduler, WorkloadId
from gputally.model.fleet import (
    HANG,
    Accounts,
    CardRef,
    Fleet,
    Held,
    Incident,
    PoolRow,
    PoolStatus,
    QueueRow,
    Waiting,
    WorkloadRow,
)
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.outlooks import OUTLOOKS, Outlook
from gputally.model.reasons import Reason

_NONE_WAITING = Waiting(Reason.UNKNOWN, workloads=0, gpus=0, uncertain_workloads=0)


def fleet_samples(fleet: Fleet, duration: float) -> Iterator[Sample]:
    yield from own_samples(None, fleet.taken_at, duration, fleet.simulated, fleet.sources)
    yield catalogue.VIEW_AGE(fleet.view_age_seconds)
    for resource, count in fleet.malformed_objects.items():
        yield catalogue.MALFORMED(count, resource)
    if fleet.accounts is None:
        return
    yield catalogue.LEDGER_SINCE(fleet.ledger_since)
    for pool in fleet.accounts.pools:
        yield from _pool(pool)
    vendors = {pair for pool in fleet.accounts.pools for pair in pool.vendors.items()}
    for model, vendor in sorted(vendors):
        yield catalogue.MODEL_INFO(1, model, vendor)
    for queue in fleet.accounts.queues:
        yield from _queue(queue)
        yield from _stuck(queue)
    yield from _blocking(fleet.accounts)
    for node in fleet.accounts.nodes:
        yield catalogue.NODE_INFO(1, node.name, node.pool)
        yield catalogue.EXPORTER_UP(node.exporter_up, node.name)
        if node.other_exporter:
            yield catalogue.OTHER_EXPORTER(1, node.name, node.other_exporter)
        yield catalogue.NODE_PHYSICAL(node.gpus, node.name)
        yield catalogue.NODE_ADVERTISED(node.advertised_gpus, node.name)
        yield catalogue.NODE_ALLOCATABLE(node.allocatable_gpus, node.name)
        yield catalogue.NODE_WITHHELD(node.withheld_gpus, node.name)
        for domain in node.domains.items():
            yield catalogue.NODE_DOMAIN(1, node.name, *domain)
        if node.held_by is not None:
            yield catalogue.NODE_CORDONED(total(row.gpus for row in node.held_by), node.name)
        for row in node.held_by or ():
            names = (row.namespace, row.name, row.kind)
            yield catalogue.NODE_CORDONED_HOLDER(row.gpus, node.name, *names)
    for namespace in fleet.accounts.namespaces:
        for state, gpus in namespace.states.items():
            yield catalogue.NAMESPACE_GPUS(gpus, namespace.name, state)
        yield from _use(catalogue.NAMESPACE_USE, namespace, namespace.name)
    for workload in fleet.accounts.workloads:
        yield from _workload(workload)
    yield from activity_samples(fleet.activity)
    yield from attribution_samples(fleet.dimensions, fleet.accounts.usage)
    pools = {node.name: node.pool for node in fleet.accounts.nodes}
    for incident in fleet.accounts.incidents:
        if part := incident.part:
            yield from node_incident_samples(incident, part, pools.get(part.node, ""))
        else:
            yield from _suspicion(incident) if incident.suspected else _incident(incident, pools)


def _use(table: Mapping[str, Metric], held: Held, *labels: str) -> Iterator[Sample]:
    return (metric(getattr(held, field), *labels) for field, metric in table.items())


def _card(card: CardRef) -> tuple[str, str, str]:
    return card.node, "" if card.gpu is None else str(card.gpu), card.uuid


def _incident(incident: Incident, pools: Mapping[str, str]) -> Iterator[Sample]:
    card = _card(incident.cards[0])
    judgement = (incident.verdict, incident.reason, incident.fault, incident.action)
    yield catalogue.INCIDENT_INFO(1, *card, pools[card[0]], *judgement)
    for pod in incident.pods:
        names = (pod.namespace, pod.workload, pod.workload_kind, pod.name)
        yield catalogue.INCIDENT_POD(1, *card, incident.reason, *names)
    for row in incident.workloads:
        labels = (*card, incident.reason, row.namespace, row.name, row.kind)
        for queue in [(queue.scheduler, queue.name) for queue in row.queues] or [("", "")]:
            yield catalogue.INCIDENT_GPUS(row.allocated_gpus, *labels, *queue)


def _suspicion(incident: Incident) -> Iterator[Sample]:
    for row in incident.workloads:
        names = (row.namespace, row.name, row.kind)
        if incident.reason == HANG:
            yield catalogue.SUSPECTED_HANG(1, *names)
        else:
            yield catalogue.SUSPECTED_STRAGGLER(1, *names, *_card(incident.cards[0]))


def _pool(pool: PoolRow) -> Iterator[Sample]:
    for model, states in pool.models.items():
        for state, gpus in states.items():
            yield catalogue.POOL_GPUS(gpus, pool.name, model, state)
    yield catalogue.POOL_NODES(pool.nodes, pool.name)
    yield from _use(catalogue.POOL_USE, pool, pool.name)
    about = (pool.display_name, pool.scheduler or "", pool.workspace, pool.sharing or "")
    yield catalogue.POOL_INFO(1, pool.name, *about)
    for scheduler in pool.schedulers:
        yield catalogue.POOL_SCHEDULER(1, pool.name, scheduler)
    for domain in pool.domains:
        for state, gpus in domain.states.items():
            yield catalogue.POOL_DOMAIN_GPUS(gpus, pool.name, domain.kind, domain.name, state)
    for status in PoolStatus:
        yield catalogue.POOL_STATUS(status == pool.status, pool.name, status)
    for condition in pool.conditions:
        yield catalogue.POOL_CONDITION(condition.ok, pool.name, condition.name)
    for field, (whole, allocated) in catalogue.POOL_CAPACITIES.items():
        yield whole(getattr(pool, field).total, pool.name)
        yield allocated(getattr(pool, field).allocated, pool.name)
    yield catalogue.POOL_PRICE(pool.price_per_gpu_hour, pool.name)
    yield catalogue.POOL_COST(times(pool.price_per_gpu_hour, pool.gpus), pool.name)
    yield catalogue.POOL_ALLOCATED(pool.allocated_gpus, pool.name)
    yield catalogue.POOL_LARGEST_FIT(pool.largest_fit_gpus, pool.name)
    yield catalogue.POOL_WAITING_WORKLOADS(pool.waiting_workloads, pool.name)
    yield catalogue.POOL_WAITING_GPUS(pool.waiting_gpus, pool.name)


def _queue(queue: QueueRow) -> Iterator[Sample]:
    labels = (queue.scheduler, queue.name)
    yield catalogue.QUEUE_INFO(1, *labels, queue.parent, queue.cohort)
    yield catalogue.QUEUE_OPEN(queue.open, *labels)
    yield catalogue.QUEUE_PENDING(queue.pending_workloads, *labels)
    estimated = str(queue.deserved_is_estimate).lower()
    yield catalogue.QUEUE_DESERVED(queue.deserved_gpus, *labels, estimated)
    yield catalogue.QUEUE_UNPLACED(queue.unplaced_gpus, *labels)
    yield catalogue.QUEUE_PODLESS(queue.podless_workloads, *labels)
    yield catalogue.QUEUE_NODES(queue.bound_nodes, *labels)
    yield catalogue.QUEUE_OLDEST(queue.oldest_wait_seconds, *labels)
    for field, metrics in catalogue.QUEUE_HOST_QUOTAS.items():
        for part, metric in metrics.items():
            yield metric(getattr(getattr(queue, field), part), *labels)
    for pool in queue.pools if queue.scheduler != Scheduler.NONE else ():
        yield catalogue.QUEUE_POOL(1, *labels, pool)
    for eviction in queue.evictions:
        yield catalogue.QUEUE_EVICTIONS(
            eviction.since_start, *labels, eviction.reason, eviction.cause
        )
    # The reason `unknown` is always there, so that a sum over reasons is 0 when nothing waits.
    by_reason = {waiting.reason: waiting for waiting in (_NONE_WAITING, *queue.waiting)}
    for waiting in by_reason.values():
        yield catalogue.QUEUE_UNCERTAIN(waiting.uncertain_workloads, *labels, waiting.reason)
        yield catalogue.QUEUE_WAITING_WORKLOADS(waiting.workloads, *labels, waiting.reason)
        yield catalogue.QUEUE_WAITING_GPUS(waiting.gpus, *labels, waiting.reason)
    for flavor in queue.flavors:
        for state, gpus in flavor.states.items():
            yield catalogue.QUEUE_GPUS(gpus, *labels, flavor.name, state)
        yield catalogue.QUEUE_GUARANTEED(flavor.guaranteed_gpus, *labels, flavor.name)
        yield catalogue.QUEUE_LIMIT(flavor.limit_gpus, *labels, flavor.name)
        yield catalogue.QUEUE_BORROWED(flavor.borrowed_gpus, *labels, flavor.name)
        yield catalogue.QUEUE_LENT(flavor.lent_gpus, *labels, flavor.name)
        yield from _use(catalogue.QUEUE_USE, flavor, *labels, flavor.name)


def _stuck(queue: QueueRow) -> Iterator[Sample]:
    """A workload can stand in line more than once, as each pod of a Deployment does in Kueue."""
    wanting = (wait for wait in queue.line if wait.gpus != 0)
    for names, waits in group_by(wanting, lambda w: (w.namespace, w.name, w.kind)).items():
        labels = (*names, queue.scheduler, queue.name)
        for reason, alike in group_by(waits, lambda wait: wait.reason).items():
            if OUTLOOKS[reason] is Outlook.STALLED:
                yield catalogue.WORKLOAD_STALLED(1, *labels, reason)
            elif OUTLOOKS[reason] is Outlook.NEEDS_A_CHANGE and any(w.certain for w in alike):
                yield catalogue.WORKLOAD_BLOCKED(1, *labels, reason)
        unplaced = sum(wait.unplaced_pods for wait in waits if not wait.pending)
        if unplaced and queue.scheduler != Scheduler.NONE:
            yield catalogue.WORKLOAD_UNPLACED(unplaced, *labels)


def _blocking(accounts: Accounts) -> Iterator[Sample]:
    queues = {
        WorkloadId(row.namespace, row.kind, row.name): set(row.queues)
        for row in accounts.workloads
        if row.waiting
    }
    for row in accounts.idle:
        theirs = (queues.get(workload) for workload in row.would_start)
        if any(their_queues and their_queues.isdisjoint(row.queues) for their_queues in theirs):
            yield catalogue.IDLE_BLOCKING(row.idle_gpus, row.namespace, row.name, row.kind)


def _workload(workload: WorkloadRow) -> Iterator[Sample]:
    names = (workload.name, workload.kind)
    yield catalogue.WORKLOAD_FAILED_PODS(workload.failed_pods or None, workload.namespace, *names)
    if not workload.pods:
        return
    yield catalogue.WORKLOAD_RESTARTS(workload.restarts or None, workload.namespace, *names)
    for state, gpus in workload.stuck_gpus.items():
        yield catalogue.WORKLOAD_STUCK(gpus, workload.namespace, *names, state)
    for state, gpus in workload.states.items():
        yield catalogue.WORKLOAD_GPUS(gpus, workload.namespace, *names, state)
    yield from _use(catalogue.WORKLOAD_USE, workload, workload.namespace, *names)
    for pod in workload.pods:
        yield catalogue.POD_INFO(1, workload.namespace, pod.name, *names)
        for queue in pod.queues:
            yield catalogue.POD_QUEUE_INFO(
                1, workload.namespace, pod.name, queue.scheduler, queue.name
            )
