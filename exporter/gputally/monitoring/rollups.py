"""Records that the dashboards read, so that no fleet-wide panel reads a series for each card.

Their groups run once a minute, so each sample stands for one minute. `sum_over_time` is then an
integral that a gap, or a series that lived for part of the range, cannot inflate.
"""

from collections.abc import Callable, Iterator

from msgspec import Struct

from gputally.metrics.catalogue import attribution, cards, fleet, health, holders, own
from gputally.metrics.metric import Metric
from gputally.model.devices import Reading
from gputally.model.usage import BUILT_IN_DIMENSIONS
from gputally.monitoring.groups import Group, limited_groups
from gputally.monitoring.queries import among
from gputally.monitoring.scope import Scope

INTERVAL_SECONDS = 60
RECENT_XID_SECONDS = 300


class Rollup(Struct, frozen=True):
    name: str
    labels: tuple[str, ...]
    operator: str
    operand: Callable[[Scope], str]

    def expr(self, scope: Scope) -> str:
        return scope.aggregate(self.operator, self.operand(scope), by=self.labels)


ROLLUPS: list[Rollup] = []


def _rollup(
    name: str, operator: str, operand: Callable[[Scope], str], labels: tuple[str, ...] = ()
) -> Rollup:
    ROLLUPS.append(Rollup(f"cluster:{name}", labels, operator, operand))
    return ROLLUPS[-1]


def _with_pool(scope: Scope, expr: str) -> str:
    pools = scope.one_series(scope.recorded(fleet.NODE_INFO), by=["node"])
    return f"({expr}) * on {scope.grouping('node')} group_left (pool) {pools}"


def _by_pool(metric: Metric, operator: str, *labels: str) -> Rollup:
    name = f"{metric.name}:pool_{operator}"
    return _rollup(
        name,
        operator,
        lambda scope: _with_pool(scope, scope.deduplicated(metric)),
        ("pool", *labels),
    )


def _by_cluster(metric: Metric, operator: str, *labels: str) -> Rollup:
    return _rollup(
        f"{metric.name}:{operator}", operator, lambda scope: scope.deduplicated(metric), labels
    )


def _each_minute(metric: Metric, *labels: str) -> Rollup:
    return _rollup(f"{metric.name}:sum1m", "sum", lambda scope: scope.recorded(metric), labels)


def _pool_cost(scope: Scope) -> str:
    price = scope.recorded(fleet.POOL_PRICE)
    return f"{scope.recorded(fleet.POOL_GPUS)} * on {scope.grouping('pool')} group_left () {price}"


def _recent_xids(scope: Scope) -> str:
    age = f"time() - {scope.deduplicated(health.XID_TIME)}"
    return _with_pool(scope, f"{age} < {RECENT_XID_SECONDS}")


def _shared_cards(scope: Scope) -> str:
    sliced = f"{scope.exporter(holders.SLOTS_OFFERED)} > 1"
    fractions = f"{scope.exporter(holders.ALLOCATED)} < 1"
    kinds = (sliced, fractions, scope.exporter(cards.MIG_INFO), scope.exporter(cards.VGPU_INFO))
    return scope.aggregate("group", " or ".join(kinds), by=["node", "uuid"])


def _limit_used(scope: Scope) -> str:
    used, limit = scope.deduplicated(holders.MEMORY_USED), scope.deduplicated(holders.MEMORY_LIMIT)
    return (
        f"({used} / ({limit} > 0)) and on {scope.grouping('node', 'uuid')} {_shared_cards(scope)}"
    )


def _queued_workloads(scope: Scope) -> str:
    pod = scope.grouping("namespace", "pod")
    owners = f"topk by {pod} (1, {scope.recorded(fleet.POD_INFO)})"
    queues = scope.recorded(fleet.POD_QUEUE_INFO)
    return f"{queues} * on {pod} group_left (workload, workload_kind) {owners}"


WORKLOAD_QUEUES = _rollup(
    "gputally_workload_queue:group",
    "group",
    _queued_workloads,
    labels=("namespace", "workload", "workload_kind", "scheduler", "queue"),
)

LEDGER_KEPT = _rollup(
    "gputally_ledger:group1m", "group", lambda scope: scope.recorded(fleet.POOL_NODES)
)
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
_TEAM = ("dimension", "value")
TEAMS_KEPT = _rollup(
    "gputally_dimension_info:group1m",
    "group",
    lambda scope: scope.recorded(
        attribution.DIMENSION_INFO, among("dimension", BUILT_IN_DIMENSIONS, "!~")
    ),
    ("dimension",),
)
TEAM_GPUS = _each_minute(attribution.ATTRIBUTED_GPUS, *_TEAM, "pool", "state")
TEAM_COST = _each_minute(attribution.ATTRIBUTED_USE["allocated_cost_per_hour"], *_TEAM)
TEAM_PRICED = _each_minute(attribution.ATTRIBUTED_USE["priced_gpus"], *_TEAM)
POOL_COST = _rollup("gputally_pool_cost_per_hour:sum1m", "sum", _pool_cost, ("pool", "state"))

VERDICTS = _by_pool(health.STATUS, "sum", "verdict")
THROTTLED = _by_pool(health.THROTTLED, "sum", "reason")
HOTTEST = _by_pool(cards.CARD_READINGS[Reading.TEMPERATURE], "max")
RECENT_XIDS = _rollup("gputally_gpu_recent_xid:pool_count", "count", _recent_xids, ("pool", "xid"))
SWITCH_ERRORS = _by_cluster(health.SXID_TIME, "max", "node", "sxid")

SHARED_CARDS = _rollup("gputally_gpu_shared:node_count", "count", _shared_cards, ("node",))
LIMIT_USED = _rollup("gputally_container_memory_limit_used:node_max", "max", _limit_used, ("node",))

SOURCES_UP = _by_cluster(own.SOURCE_UP, "sum", "source")
SOURCES = _by_cluster(own.SOURCE_UP, "count", "source")
VERSIONS = _by_cluster(own.BUILD_INFO, "count", "version")
SIMULATED = _by_cluster(own.SIMULATED, "max")
SLOWEST_CYCLE = _by_cluster(own.CYCLE_DURATION, "max")
MEAN_CYCLE = _by_cluster(own.CYCLE_DURATION, "avg")
UNMEASURED = _by_cluster(holders.UNMEASURED, "sum", "reason")
UNRESOLVED = _by_cluster(holders.UNRESOLVED_COUNT, "sum", "reason")
OLDEST_DATA = _rollup(
    "gputally_snapshot_age_seconds:max",
    "max",
    lambda scope: f"time() - {scope.deduplicated(own.SNAPSHOT_TIME)}",
)
SOURCES_DOWN = _rollup(
    "gputally_source_down:node_count",
    "count",
    lambda scope: f"{scope.deduplicated(own.SOURCE_UP)} == 0",
    labels=("node", "source"),
)


def rollup_groups(scope: Scope) -> Iterator[Group]:
    """Hours and money are divided by one another, so the ledger's rollups share a group."""
    ledger = [rollup for rollup in ROLLUPS if rollup.name.endswith("1m")]
    others = [rollup for rollup in ROLLUPS if rollup not in ledger]
    for name, rollups in (("gputally.rollups", ledger), ("gputally.rollups.other", others)):
        rules = [{"record": rollup.name, "expr": rollup.expr(scope)} for rollup in rollups]
        yield from limited_groups(name, rules, interval=f"{INTERVAL_SECONDS}s")
