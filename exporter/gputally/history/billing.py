"""Builds a statement: each account's hours and cost by pool, and its share of what nobody held."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gputally.config.prometheus import Prometheus, TenantPrometheus
from gputally.config.settings import Config
from gputally.history.building import Progress, read_history, report_of
from gputally.history.cluster_history import ClusterHistory
from gputally.history.figures import sum_of_known
from gputally.history.integrals import RowKey
from gputally.history.measures import Measure
from gputally.history.report import ReportRow, covers
from gputally.history.request import keys_of
from gputally.history.statement import Account, Amounts, Charge, PoolCost, Statement, StatementLine
from gputally.history.statement_request import StatementRequest
from gputally.model.fleet import State, shown_amount
from gputally.model.maybe import times
from gputally.model.text import join_names


def build_statement(
    settings: Prometheus, asked: StatementRequest, config: Config, progress: Progress | None = None
) -> Statement:
    """Blocks, and raises UserError."""
    request, keys = asked.as_report(), keys_of(asked.by)
    history = read_history(settings, request, config, progress)
    report = report_of(history, request, config)
    lines: defaultdict[RowKey, list[StatementLine]] = defaultdict(list)
    pools: list[PoolCost] = []
    for cluster in history.clusters:
        own_pools = {pool.pool: pool for pool in _pool_costs(cluster)}
        pools += own_pools.values()
        for row in cluster.rows():
            if held := row.allocated_gpu_hours:
                account = lines[tuple(row.labels[key] for key in keys)]
                account.append(_allocated_line(cluster, row, held))
                pool = own_pools.get(row.labels["pool"])
                if asked.spread and pool and pool.unallocated_cost and pool.allocated_gpu_hours:
                    account.append(_unallocated_line(pool, held / pool.allocated_gpu_hours))
    unused = [pool for pool in pools if pool.unallocated_cost and not pool.allocated_gpu_hours]
    if asked.spread and _includes_nobody(asked, settings):
        for pool in unused:
            lines[("",) * len(keys)].append(_unallocated_line(pool, 1))
    accounts = [
        Account(
            labels=dict(zip(keys, values, strict=True)),
            lines=tuple(sorted(own, key=lambda line: (line.cluster, line.pool, line.charge))),
            total=_total(own),
        )
        for values, own in sorted(lines.items())
    ]
    every_line = [line for account in accounts for line in account.lines]
    period = request.period
    unfinished = period.time_range.end < asked.month.end
    return Statement(
        month=asked.month.name,
        since=report.since,
        until=report.until,
        month_end=period.local_time(asked.month.end),
        timezone=report.timezone,
        by=asked.by,
        filters=report.filters,
        spread=asked.spread,
        currency=report.currency,
        simulated=report.simulated,
        coverage=report.coverage,
        gaps=report.gaps,
        warnings=(*(["the month is not over"] if unfinished else []), *report.warnings),
        notes=(*report.notes, *_notes(every_line, unused if asked.spread else [])),
        accounts=tuple(sorted(accounts, key=lambda account: -(account.total.cost or 0))),
        total=_total(every_line),
        pools=tuple(pools),
        unattributed=report.unattributed,
    )


def _pool_costs(cluster: ClusterHistory) -> Iterator[PoolCost]:
    sums: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for ((pool,), measure, _), amount in cluster.pool_totals.items():
        sums[pool][measure] = sums[pool].get(measure, 0.0) + amount
    for pool, own in sorted(sums.items()):
        held, full_cost = own.get(Measure.POOL_ALLOCATED, 0.0), own.get(Measure.CAPACITY_COST)
        held_cost = own.get(Measure.POOL_ALLOCATED_COST, 0.0)
        yield PoolCost(
            cluster=cluster.name,
            pool=pool,
            allocated_gpu_hours=held,
            unallocated_gpu_hours=_rest(own.get(Measure.POOL_GPUS, 0.0), held),
            allocated_cost=None if full_cost is None else held_cost,
            unallocated_cost=None if full_cost is None else _rest(full_cost, held_cost),
            capacity_cost=full_cost,
            all_priced=covers(own.get(Measure.TIME_PRICED), own.get(Measure.TIME)),
        )


def _rest(whole: float, part: float) -> float:
    """Of a pool that was always full, only the error of floating point is left."""
    return whole - part if whole - part > whole * 1e-12 else 0.0


def _allocated_line(cluster: ClusterHistory, row: ReportRow, held: float) -> StatementLine:
    idle = shown_amount(row.gpu_hours, row.measured_gpu_hours, State.IDLE)
    idle_cost = cluster.hours.get((tuple(row.labels.values()), Measure.IDLE_COST, ""))
    return StatementLine(
        cluster=row.cluster,
        pool=row.labels["pool"],
        charge=Charge.ALLOCATED,
        gpu_hours=held,
        idle_gpu_hours=idle,
        unmeasured_gpu_hours=row.gpu_hours[State.UNMEASURED],
        priced_gpu_hours=row.priced_gpu_hours,
        cost=row.cost,
        idle_cost=None if idle is None or row.cost is None else idle_cost,
        all_priced=row.all_priced,
    )


def _unallocated_line(pool: PoolCost, share: float) -> StatementLine:
    return StatementLine(
        cluster=pool.cluster,
        pool=pool.pool,
        charge=Charge.UNALLOCATED,
        gpu_hours=pool.unallocated_gpu_hours * share,
        idle_gpu_hours=None,
        unmeasured_gpu_hours=None,
        cost=times(pool.unallocated_cost, share),
        idle_cost=None,
        all_priced=pool.all_priced,
    )


def _includes_nobody(asked: StatementRequest, settings: Prometheus) -> bool:
    """Says whether the filters let through a charge that has no namespace, team or other value."""
    return not isinstance(settings, TenantPrometheus) and all(
        "" in values for name, values in asked.filters.items() if name not in ("cluster", "pool")
    )


def _total(lines: Sequence[StatementLine]) -> Amounts:
    return Amounts(
        gpu_hours=sum((line.gpu_hours for line in lines if line.charge is Charge.ALLOCATED), 0.0),
        idle_gpu_hours=sum_of_known([line.idle_gpu_hours for line in lines]),
        unmeasured_gpu_hours=sum_of_known([line.unmeasured_gpu_hours for line in lines]),
        cost=sum_of_known([line.cost for line in lines]),
        idle_cost=sum_of_known([line.idle_cost for line in lines]),
        all_priced=all(line.all_priced for line in lines),
    )


def _notes(lines: Sequence[StatementLine], unused: Sequence[PoolCost]) -> Iterator[str]:
    if unpriced := sorted({line.pool for line in lines if not line.all_priced}):
        yield (
            f"some or all hours in {join_names(unpriced)} had no price, and are in no cost. A"
            " price applies from when it is set"
        )
    if unused:
        yield (
            f"nobody held a GPU in {join_names(sorted({pool.pool for pool in unused}))}, so there"
            " is no allocation to spread that cost by. It is charged as unattributed"
        )
