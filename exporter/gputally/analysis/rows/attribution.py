"""The ledger and the waiting work, in the parts that every split by dimension is summed from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import asdict

from gputally.analysis.ledger.cluster_ledger import ClusterLedger
from gputally.analysis.ledger.node_ledger import LedgerEntry, NodeLedger
from gputally.analysis.ledger.totals import of_entries, rounded_or_none
from gputally.analysis.ledger.usage import Usage
from gputally.analysis.rows.dimension_values import Inheritances, ValueFinder, first_of
from gputally.analysis.rows.local_queues import unsized_pods
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.analysis.waiting.waits import Wait, gpus_of
from gputally.config.attribution import Dimension
from gputally.config.settings import Config
from gputally.model.cluster import Cluster, Membership, Phase, QueueId, WorkloadId
from gputally.model.fleet import PoolRow, UsagePart
from gputally.model.grouping import group_by
from gputally.model.maybe import total
from gputally.model.objects import Key, Pod
from gputally.model.usage import HOLDINGS_UNREAD, OTHER, SIZE_UNREAD, DimensionState

_NO_QUEUE = QueueId("", "")


class AttributionMemory(Struct, frozen=True):
    dimensions: tuple[Dimension, ...] = ()  # those to which the rest applies
    inherited: Inheritances = {}
    named: tuple[frozenset[str], ...] = ()  # for each dimension, the values within its limit


class _Place(Struct, frozen=True, gc=False):
    workload: WorkloadId
    queue: QueueId
    pool: str
    model: str
    values: tuple[str, ...]


class _Amounts(Struct):
    entries: list[LedgerEntry] = []
    usage: list[Usage] = []
    waiting: list[float | None] = []
    waits: list[Wait] = []
    unread: set[str] = set()


def step(
    memory: AttributionMemory,
    cluster: Cluster,
    ledger: ClusterLedger,
    waiting: WaitingWork,
    pools: Sequence[PoolRow],
    config: Config,
) -> tuple[AttributionMemory, tuple[DimensionState, ...], tuple[UsagePart, ...]]:
    dimensions = config.attribution
    if memory.dimensions != dimensions:
        memory = AttributionMemory(dimensions, {}, (frozenset(),) * len(dimensions))
    finder = ValueFinder(cluster, dimensions, memory.inherited)
    found: defaultdict[_Place, _Amounts] = defaultdict(_Amounts)
    for name, node in ledger.gpu_nodes.items():
        _add_held(found, node, ledger.pools[name], cluster, finder)
    if cluster.partial:
        _add_held_on_unread_nodes(found, cluster, ledger, waiting, finder)
    _add_waiting(found, waiting, pools, cluster, finder)
    named, states = [], []
    for index, dimension in enumerate(dimensions):
        present = {place.values[index] for place in found} - {""}
        named.append(_named(present, memory.named[index], dimension.max_values, found, index))
        merged = len(present) - len(named[index])
        states.append(DimensionState(dimension.name, dimension.max_values, merged))
    if any(state.merged_values for state in states):
        found = _with_rest_merged(found, named)
    remembered = AttributionMemory(dimensions, finder.inherited, tuple(named))
    return remembered, tuple(states), tuple(_parts(found, cluster, config))


def _add_held(
    found: defaultdict[_Place, _Amounts],
    node: NodeLedger,
    pool: str,
    cluster: Cluster,
    finder: ValueFinder,
) -> None:
    entries = group_by(node.entries, lambda entry: entry.pod)
    models = {card.model for card in node.cards}
    for key, pod in node.pods.items():
        usage = node.pod_usage.get(key, ())
        if key not in entries and not usage and key not in node.unknown_pods:
            continue
        workload, member = cluster.workloads[key], _first_membership(cluster, key)
        values, unread = finder.completed(finder.of_pod(pod), workload, pod.owner, member)
        queue = member.queue if member else _NO_QUEUE
        by_model = (
            [(node.cards[0].model, entries[key], usage)]
            if len(models) == 1
            else _by_model(node, key, entries[key], usage)
        )
        for model, held, used in by_model:
            amounts = found[_Place(workload, queue, pool, model, values)]
            amounts.entries += held
            amounts.usage += used
            if unread:
                amounts.unread.add(unread)
            if key in node.unknown_pods:
                amounts.unread.add(SIZE_UNREAD)


def _add_held_on_unread_nodes(
    found: defaultdict[_Place, _Amounts],
    cluster: Cluster,
    ledger: ClusterLedger,
    waiting: WaitingWork,
    finder: ValueFinder,
) -> None:
    """Adds what has no pool and no model, and marks the work whose GPUs cannot be counted."""

    def amounts_of(pod: Pod, workload: WorkloadId, member: Membership | None) -> _Amounts:
        values, unread = finder.completed(finder.of_pod(pod), workload, pod.owner, member)
        pool = ledger.pools.get(pod.node, "")
        amounts = found[_Place(workload, member.queue if member else _NO_QUEUE, pool, "", values)]
        amounts.unread.update(filter(None, [unread]))
        return amounts

    unsized = unsized_pods(cluster, waiting)
    entries = group_by((e for node in ledger.absent_nodes for e in node.entries), lambda e: e.pod)
    for pod in (pod for pod in cluster.pods if pod.key in unsized or pod.key in entries):
        amounts = amounts_of(pod, cluster.workloads[pod.key], _first_membership(cluster, pod.key))
        if pod.key in unsized:
            amounts.unread.add(HOLDINGS_UNREAD)
        else:
            amounts.entries += entries[pod.key]
    if cluster.partial and not cluster.partial.has_pods:
        every = (one for schedule in cluster.schedules for one in schedule.submissions)
        for one in (one for one in every if one.counted and one.phase is Phase.ADMITTED):
            pod = one.reserved[0].template if one.reserved else Pod(one.key[0], "")
            member = Membership(one.queue, submission=one.key)
            amounts_of(pod, one.workload, member).unread.add(HOLDINGS_UNREAD)


def _first_membership(cluster: Cluster, pod: Key) -> Membership | None:
    """A pod in two schedulers' queues is counted once, under the one that admits it."""
    for schedule in cluster.schedules:
        if member := schedule.members.get(pod):
            return member
    return None


def _by_model(
    node: NodeLedger, pod: Key, entries: Sequence[LedgerEntry], usage: Sequence[Usage]
) -> list[tuple[str, list[LedgerEntry], Sequence[Usage]]]:
    """A pod's use is listed for the cards that it holds, and then for any others that it uses."""
    models = {card.uuid: card.model for card in node.cards}
    held = group_by(entries, lambda entry: entry.card.model)
    first = next(iter(held), node.cards[0].model)
    of_cards = iter([models.get(uuid, first) for holder, uuid in node.shares if holder == pod])
    used = group_by(usage, lambda _: next(of_cards, first))
    return [(model, held[model], used[model]) for model in sorted({first, *held, *used})]


def _add_waiting(
    found: defaultdict[_Place, _Amounts],
    waiting: WaitingWork,
    pools: Sequence[PoolRow],
    cluster: Cluster,
    finder: ValueFinder,
) -> None:
    waits = waiting.counted_once
    models = {pool.name: _only(list(pool.models)) for pool in pools}
    members = _a_pod_of_each(waits, cluster)
    for wait in waits:
        submission = wait.submission
        # Work that several pools could take has no pool yet, and is not counted twice.
        pool = _only(list(wait.diagnosis.pools))
        member = Membership(submission.queue, submission=submission.key)
        sample = members.get((submission.queue, submission.key))
        wanted = submission.demand.wanted
        for part in wanted:
            pod, own = part.template, finder.of_pod(part.template)
            # Kueue's record of plain pods lacks their labels.
            if not pod.name and sample:
                pod, own = sample, first_of(own, finder.of_pod(sample))
            values, unread = finder.completed(own, submission.workload, pod.owner, member)
            place = _Place(
                submission.workload, submission.queue, pool, models.get(pool, ""), values
            )
            amounts = found[place]
            is_whole = len(wanted) == 1 or wait.gpus is None
            amounts.waiting.append(wait.gpus if is_whole else gpus_of([part], waiting.sizer))
            amounts.waits.append(wait)
            if unread:
                amounts.unread.add(unread)


def _only(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else ""


def _a_pod_of_each(
    waits: Sequence[Wait], cluster: Cluster
) -> dict[tuple[QueueId, Key | None], Pod]:
    """Finds a pod with no node, for each submission that is judged by its templates."""
    if all(part.template.name for wait in waits for part in wait.submission.demand.wanted):
        return {}
    return {
        (member.queue, member.submission): pod
        for pod in cluster.unplaced_pods
        if (member := _first_membership(cluster, pod.key))
    }


def _named(
    present: set[str],
    before: frozenset[str],
    limit: int,
    found: Mapping[_Place, _Amounts],
    index: int,
) -> frozenset[str]:
    """A value keeps its name for as long as it has work, so that its history has no holes."""
    if len(present) <= limit:
        return frozenset(present)
    sizes = dict.fromkeys((*present, ""), 0.0)
    for place, amounts in found.items():
        sizes[place.values[index]] += sum(entry.gpus for entry in amounts.entries)
    ranked = sorted(present, key=lambda value: (value not in before, -sizes[value], value))
    return frozenset(ranked[:limit])


def _with_rest_merged(
    found: Mapping[_Place, _Amounts], named: Sequence[frozenset[str]]
) -> defaultdict[_Place, _Amounts]:
    merged: defaultdict[_Place, _Amounts] = defaultdict(_Amounts)
    for place, amounts in found.items():
        pairs = zip(place.values, named, strict=True)
        values = tuple([value if not value or value in kept else OTHER for value, kept in pairs])
        into = merged[_Place(place.workload, place.queue, place.pool, place.model, values)]
        into.entries += amounts.entries
        into.usage += amounts.usage
        into.waiting += amounts.waiting
        into.waits += amounts.waits
        into.unread |= amounts.unread
    return merged


def _parts(
    found: Mapping[_Place, _Amounts], cluster: Cluster, config: Config
) -> Iterator[UsagePart]:
    prices = {pool.name: pool.price_per_gpu_hour for pool in config.pools}
    # Holding nothing costs 0, but not in a cluster that has no prices.
    price_of_nothing = 0.0 if any(price is not None for price in prices.values()) else None
    names = [dimension.name for dimension in config.attribution]
    distinct = {place.values for place in found}
    named_values = {values: tuple(zip(names, values, strict=True)) for values in distinct}
    nothing = of_entries((), (), price_of_nothing)
    for place, amounts in found.items():
        price = prices.get(place.pool) if amounts.entries else price_of_nothing
        waiting = total(amounts.waiting) if cluster.every_scheduler_read else None
        is_bound = amounts.entries or amounts.usage
        ages = [wait.seconds for wait in amounts.waits if wait.seconds is not None]
        yield UsagePart(
            **asdict(of_entries(amounts.entries, amounts.usage, price) if is_bound else nothing),
            namespace=place.workload.namespace,
            workload=place.workload.name,
            workload_kind=place.workload.kind,
            scheduler=place.queue.scheduler,
            queue=place.queue.name,
            pool=place.pool,
            model=place.model,
            values=named_values[place.values],
            price_per_gpu_hour=price,
            waits=bool(amounts.waits),
            pending=any(wait.submission.pending for wait in amounts.waits),
            wait_seconds=max(ages, default=None),
            waiting_gpus=rounded_or_none(waiting),
            unread=tuple(sorted(amounts.unread)),
        )
