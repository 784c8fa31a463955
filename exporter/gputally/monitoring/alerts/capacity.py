"""Alerts on pools and queues."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import fleet
from gputally.model.cluster import Scheduler
from gputally.model.fleet import PoolStatus, State
from gputally.model.outlooks import Outlook, reasons_with
from gputally.monitoring.alerts.alert import VALUE, Alert, AlertLink, Severity, label
from gputally.monitoring.alerts.owners import QUEUE, QUEUE_TEXT
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import among, either, equal, selector
from gputally.monitoring.recording import EVICTIONS
from gputally.monitoring.scope import Scope

_POOL = ("pool",)
_GUARANTEES_FIT = "GuaranteesFit"
_POOL_LINK, _QUEUE_LINK = AlertLink(Uid.POOL, _POOL), AlertLink(Uid.QUEUES, QUEUE)

_REASONS_DESPITE_FREE_GPUS = reasons_with(Outlook.DESPITE_FREE_GPUS)
_TEMPORARY_REASONS = reasons_with(Outlook.DESPITE_FREE_GPUS, Outlook.FOR_GPUS)


def alerts(scope: Scope) -> Iterator[Alert]:
    def failing(matcher: str) -> str:
        return f"{scope.recorded(fleet.POOL_CONDITION, matcher)} == 0"

    # A pool that is preparing has no nodes, or only new ones at fault.
    degraded = f"{scope.recorded(fleet.POOL_STATUS, equal('status', PoolStatus.DEGRADED))} == 1"
    yield Alert(
        name=Name.POOL_NOT_READY,
        severity=Severity.WARNING,
        summary="A pool is not ready.",
        description=f"The condition {label('condition')} of pool {label('pool')} does not hold.",
        link=_POOL_LINK,
        expr=scope.join(failing(f'condition!="{_GUARANTEES_FIT}"'), "and", degraded, on=_POOL),
    )
    yield Alert(
        name=Name.GUARANTEES_EXCEED_CAPACITY,
        severity=Severity.WARNING,
        summary="Queues are guaranteed more GPUs than are healthy.",
        description=f"Pool {label('pool')} cannot meet all its queues' guarantees at once.",
        link=_POOL_LINK,
        expr=scope.aggregate("max", failing(equal("condition", _GUARANTEES_FIT)), by=_POOL),
    )
    yield Alert(
        name=Name.QUEUE_BELOW_GUARANTEE,
        severity=Severity.WARNING,
        summary="A queue waits while it holds less than its guarantee.",
        description=(
            f"The {QUEUE_TEXT} is {VALUE} GPUs short of its guarantee, and has work that fits"
            " in it."
        ),
        link=_QUEUE_LINK,
        expr=lambda threshold: _below_guarantee(scope, threshold),
    )
    yield Alert(
        name=Name.STARVED_WITH_FREE_GPUS,
        severity=Severity.WARNING,
        summary="Work waits beside free GPUs.",
        description=(
            f'{{{{ if eq $labels.scheduler "none" }}}}Namespace {label("queue")}{{{{ else }}}}The'
            f" {QUEUE_TEXT}{{{{ end }}}} waits for {VALUE} GPUs, while a pool that it can use"
            " has some free."
        ),
        link=_QUEUE_LINK,
        expr=lambda threshold: _beside_free_gpus(scope, threshold),
    )
    preemptions = scope.aggregate(
        "sum", selector(EVICTIONS, equal("reason", "Preempted")), by=QUEUE
    )
    yield Alert(
        name=Name.PREEMPTION_CHURN,
        severity=Severity.WARNING,
        summary="A queue's work is preempted again and again.",
        description=f"The {QUEUE_TEXT} has had {VALUE} preemptions in an hour.",
        link=_QUEUE_LINK,
        expr=lambda threshold: f"{preemptions} >= {threshold}",
    )


def _below_guarantee(scope: Scope, threshold: str) -> str:
    """No metric says which flavor work waits for, so every guaranteed flavor must be short.

    If the mean waiting workload fits in the shortfall, so does the smallest.
    """
    flavor = (*QUEUE, "flavor")
    held = scope.aggregate("sum", scope.recorded(fleet.QUEUE_GPUS), by=flavor)
    short = scope.aggregate(
        "min",
        scope.join(f"{scope.recorded(fleet.QUEUE_GUARANTEED)} > 0", "-", held, on=flavor),
        by=QUEUE,
    )
    gpus, workloads = (
        scope.aggregate(
            "sum", scope.recorded(metric, among("reason", _TEMPORARY_REASONS)), by=QUEUE
        )
        for metric in (fleet.QUEUE_WAITING_GPUS, fleet.QUEUE_WAITING_WORKLOADS)
    )
    return scope.join(
        f"{short} >= {threshold}",
        ">=",
        scope.join(f"{gpus} > 0", "/", workloads, on=QUEUE),
        on=QUEUE,
    )


def _beside_free_gpus(scope: Scope, threshold: str) -> str:
    free = scope.aggregate(
        "sum",
        scope.recorded(fleet.POOL_GPUS, among("state", (State.FREE, State.STRANDED))),
        by=_POOL,
    )
    wanted = scope.join(
        f"{free} >= {threshold}", "and", f"{scope.recorded(fleet.POOL_WAITING_GPUS)} > 0", on=_POOL
    )
    # Pods in no queue can use any pool.
    unqueued = scope.recorded(fleet.QUEUE_INFO, equal("scheduler", Scheduler.NONE))
    able_to_use_them = either(
        scope.join(scope.recorded(fleet.QUEUE_POOL), "and", wanted, on=_POOL),
        scope.join(unqueued, "and", wanted),
    )
    waiting = scope.recorded(fleet.QUEUE_WAITING_GPUS, among("reason", _REASONS_DESPITE_FREE_GPUS))
    return scope.join(
        f"{scope.aggregate('sum', waiting, by=QUEUE)} > 0", "and", able_to_use_them, on=QUEUE
    )
