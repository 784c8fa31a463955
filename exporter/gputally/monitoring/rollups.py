"""Records that the dashboards read, so that no fleet-wide panel reads a series for each card.

Their groups run once a minute, so each sample stands for one minute. `sum_over_time` is then an
integral that a gap, or a series that lived for part of the range, cannot inflate.
"""

from collections.abc import Callable, Iterator

from msgspec import Struct

from gputally.metrics.catalogue import cards, fleet, health, holders, own
from gputally.metrics.metric import Metric
from gputally.model.devices import Reading
from gputally.monitoring.groups import Group, limited_groups
from gputally.monitoring.queries import Queries

INTERVAL_SECONDS = 60
RECENT_XID_SECONDS = 300


class Rollup(Struct, frozen=True):
    name: str
    labels: tuple[str, ...]
    operator: str
    operand: Callable[[Queries], str]

    def expr(self, q: Queries) -> str:
        return f"{self.operator} by {q.labels(*self.labels)} ({self.operand(q)})"


ROLLUPS: list[Rollup] = []


def _rollup(name: str, operator: str, operand: Callable[[Queries], str], *labels: str) -> Rollup:
    ROLLUPS.append(Rollup(f"cluster:{name}", labels, operator, operand))
    return ROLLUPS[-1]


def _once(q: Queries, metric: Metric, *matchers: str) -> str:
    """Without target labels: an exporter that is being replaced has two targets for a while."""
    return f"max by {q.labels(*metric.labels)} ({q.exporter(metric, *matchers)})"


def _with_pool(q: Queries, expr: str) -> str:
    pools = f"topk by {q.labels('node')} (1, {q.fleet(fleet.NODE_INFO)})"
    return f"({expr}) * on {q.labels('node')} group_left (pool) {pools}"


def _by_pool(metric: Metric, operator: str, *labels: str) -> Rollup:
    name = f"{metric.name}:pool_{operator}"
    return _rollup(name, operator, lambda q: _with_pool(q, _once(q, metric)), "pool", *labels)


def _by_cluster(metric: Metric, operator: str, *labels: str) -> Rollup:
    return _rollup(f"{metric.name}:{operator}", operator, lambda q: _once(q, metric), *labels)


def _each_minute(metric: Metric, *labels: str) -> Rollup:
    return _rollup(f"{metric.name}:sum1m", "sum", lambda q: q.fleet(metric), *labels)


def _pool_cost(q: Queries) -> str:
    price = q.fleet(fleet.POOL_PRICE)
    return f"{q.fleet(fleet.POOL_GPUS)} * on {q.labels('pool')} group_left () {price}"


def _recent_xids(q: Queries) -> str:
    return _with_pool(q, f"time() - {_once(q, health.XID_TIME)} < {RECENT_XID_SECONDS}")


def _shared(q: Queries) -> str:
    sliced = f"{q.exporter(holders.SLOTS_OFFERED)} > 1"
    fractions = f"{q.exporter(holders.ALLOCATED)} < 1"
    kinds = (sliced, fractions, q.exporter(cards.MIG_INFO), q.exporter(cards.VGPU_INFO))
    return f"group by {q.labels('node', 'uuid')} ({' or '.join(kinds)})"


def _limit_used(q: Queries) -> str:
    ratio = f"{_once(q, holders.MEMORY_USED)} / ({_once(q, holders.MEMORY_LIMIT)} > 0)"
    return f"({ratio}) and on {q.labels('node', 'uuid')} {_shared(q)}"


def _queued_workloads(q: Queries) -> str:
    pod = q.labels("namespace", "pod")
    owners = f"topk by {pod} (1, {q.fleet(fleet.POD_INFO)})"
    return (
        f"{q.fleet(fleet.POD_QUEUE_INFO)} * on {pod} group_left (workload, workload_kind) {owners}"
    )


WORKLOAD_QUEUES = _rollup(
    "gputally_workload_queue:group",
    "group",
    _queued_workloads,
    *("namespace", "workload", "workload_kind", "scheduler", "queue"),
)

LEDGER_KEPT = _rollup("gputally_ledger:group1m", "group", lambda q: q.fleet(fleet.POOL_NODES))
POOL_GPUS = _each_minute(fleet.POOL_GPUS, "pool", "state")
POOL_POWER = _each_minute(fleet.POOL_USE["power_watts"], "pool")
QUEUE_GPUS = _each_minute(fleet.QUEUE_GPUS, "scheduler", "queue", "state")
NAMESPACE_GPUS = _each_minute(fleet.NAMESPACE_GPUS, "namespace", "state")
NAMESPACE_BUSY = _each_minute(fleet.NAMESPACE_USE["busy_gpus"], "namespace")
NAMESPACE_POWER = _each_minute(fleet.NAMESPACE_USE["power_watts"], "namespace")
NAMESPACE_COST = _each_minute(fleet.NAMESPACE_USE["allocated_cost_per_hour"], "namespace")
NAMESPACE_PRICED = _each_minute(fleet.NAMESPACE_USE["priced_gpus"], "namespace")
QUEUE_COST = _each_minute(fleet.QUEUE_USE["allocated_cost_per_hour"], "scheduler", "queue")
QUEUE_PRICED = _each_minute(fleet.QUEUE_USE["priced_gpus"], "scheduler", "queue")
POOL_COST = _rollup("gputally_pool_cost_per_hour:sum1m", "sum", _pool_cost, "pool", "state")

VERDICTS = _by_pool(health.STATUS, "sum", "verdict")
THROTTLED = _by_pool(health.THROTTLED, "sum", "reason")
HOTTEST = _by_pool(cards.CARD_READINGS[Reading.TEMPERATURE], "max")
RECENT_XIDS = _rollup("gputally_gpu_recent_xid:pool_count", "count", _recent_xids, "pool", "xid")
SWITCH_ERRORS = _by_cluster(health.SXID_TIME, "max", "node", "sxid")

SHARED_CARDS = _rollup("gputally_gpu_shared:node_count", "count", _shared, "node")
LIMIT_USED = _rollup("gputally_container_memory_limit_used:node_max", "max", _limit_used, "node")

SOURCES_UP = _by_cluster(own.SOURCE_UP, "sum", "source")
SOURCES = _by_cluster(own.SOURCE_UP, "count", "source")
VERSIONS = _by_cluster(own.BUILD_INFO, "count", "version")
SIMULATED = _by_cluster(own.SIMULATED, "max")
SLOWEST_CYCLE = _by_cluster(own.CYCLE_DURATION, "max")
MEAN_CYCLE = _by_cluster(own.CYCLE_DURATION, "avg")
UNMEASURED = _by_cluster(holders.UNMEASURED, "sum", "reason")
UNRESOLVED = _by_cluster(holders.UNRESOLVED_COUNT, "sum", "reason")
OLDEST_DATA = _rollup(
    "gputally_snapshot_age_seconds:max", "max", lambda q: f"time() - {_once(q, own.SNAPSHOT_TIME)}"
)
SOURCES_DOWN = _rollup(
    "gputally_source_down:node_count",
    "count",
    lambda q: f"{_once(q, own.SOURCE_UP)} == 0",
    *("node", "source"),
)


def rollup_groups(q: Queries) -> Iterator[Group]:
    """Hours and money are divided by one another, so the ledger's rollups share a group."""
    ledger = [rollup for rollup in ROLLUPS if rollup.name.endswith("1m")]
    others = [rollup for rollup in ROLLUPS if rollup not in ledger]
    for name, rollups in (("gputally.rollups", ledger), ("gputally.rollups.other", others)):
        rules = [{"record": rollup.name, "expr": rollup.expr(q)} for rollup in rollups]
        yield from limited_groups(name, rules, interval=f"{INTERVAL_SECONDS}s")
