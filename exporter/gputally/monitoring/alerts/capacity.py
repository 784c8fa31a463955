"""Alerts on pools and queues."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import fleet
from gputally.model.cluster import Scheduler
from gputally.model.fleet import PoolStatus, State
from gputally.model.reasons import Reason
from gputally.monitoring.alerts.alert import VALUE, Alert, AlertLink, Severity, label
from gputally.monitoring.alerts.owners import QUEUE, THE_QUEUE
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, among, either, equal, selector
from gputally.monitoring.recording import EVICTIONS

_POOL = ("pool",)
_GUARANTEES_FIT = "GuaranteesFit"
_POOL_LINK, _QUEUE_LINK = AlertLink(Uid.POOL, _POOL), AlertLink(Uid.QUEUES, QUEUE)

# Why work waits although GPUs are free; and, with the rest, although it could run some day.
_BESIDE_FREE_GPUS = (
    Reason.PREEMPTED,
    Reason.BEHIND_HEAD_OF_LINE,
    Reason.WAITING_FOR_QUOTA,
    Reason.HOST_RESOURCES,
    Reason.FRAGMENTED,
    Reason.UNKNOWN,
)
_FOR_ROOM = (*_BESIDE_FREE_GPUS, Reason.NODES_UNAVAILABLE, Reason.WAITING_FOR_GPUS)


def alerts(q: Queries) -> Iterator[Alert]:
    def failing(matcher: str) -> str:
        return f"{q.fleet(fleet.POOL_CONDITION, matcher)} == 0"

    # A pool that is preparing has no nodes, or only new ones at fault.
    degraded = f"{q.fleet(fleet.POOL_STATUS, equal('status', PoolStatus.DEGRADED))} == 1"
    yield Alert(
        Name.POOL_NOT_READY,
        Severity.WARNING,
        "A pool is not ready.",
        f"The condition {label('condition')} of pool {label('pool')} does not hold.",
        _POOL_LINK,
        q.join(failing(f'condition!="{_GUARANTEES_FIT}"'), "and", _POOL, degraded),
    )
    yield Alert(
        Name.GUARANTEES_EXCEED_CAPACITY,
        Severity.WARNING,
        "Queues are guaranteed more GPUs than are healthy.",
        f"Pool {label('pool')} cannot meet all its queues' guarantees at once.",
        _POOL_LINK,
        q.by("max", _POOL, failing(equal("condition", _GUARANTEES_FIT))),
    )
    yield Alert(
        Name.QUEUE_BELOW_GUARANTEE,
        Severity.WARNING,
        "A queue waits while it holds less than its guarantee.",
        f"The {THE_QUEUE} is {VALUE} GPUs short of its guarantee, and has work that fits in it.",
        _QUEUE_LINK,
        lambda least: _below_guarantee(q, least),
    )
    yield Alert(
        Name.STARVED_WITH_FREE_GPUS,
        Severity.WARNING,
        "Work waits beside free GPUs.",
        f'{{{{ if eq $labels.scheduler "none" }}}}Namespace {label("queue")}{{{{ else }}}}The'
        f" {THE_QUEUE}{{{{ end }}}} waits for {VALUE} GPUs, while a pool that it can use has some"
        " free.",
        _QUEUE_LINK,
        lambda least: _beside_free_gpus(q, least),
    )
    preemptions = q.by("sum", QUEUE, selector(EVICTIONS, equal("reason", "Preempted")))
    yield Alert(
        Name.PREEMPTION_CHURN,
        Severity.WARNING,
        "A queue's work is preempted again and again.",
        f"The {THE_QUEUE} has had {VALUE} preemptions in an hour.",
        _QUEUE_LINK,
        lambda least: f"{preemptions} >= {least}",
    )


def _below_guarantee(q: Queries, least: str) -> str:
    """No metric says which flavor work waits for, so every guaranteed flavor must be short.

    If the mean waiting workload fits in what is short, so does the smallest.
    """
    flavor = (*QUEUE, "flavor")
    held = q.by("sum", flavor, q.fleet(fleet.QUEUE_GPUS))
    short = q.by("min", QUEUE, q.join(f"{q.fleet(fleet.QUEUE_GUARANTEED)} > 0", "-", flavor, held))
    gpus, workloads = (
        q.by("sum", QUEUE, q.fleet(each, among("reason", _FOR_ROOM)))
        for each in (fleet.QUEUE_WAITING_GPUS, fleet.QUEUE_WAITING_WORKLOADS)
    )
    return q.join(f"{short} >= {least}", ">=", QUEUE, q.join(f"{gpus} > 0", "/", QUEUE, workloads))


def _beside_free_gpus(q: Queries, least: str) -> str:
    free = q.by(
        "sum", _POOL, q.fleet(fleet.POOL_GPUS, among("state", (State.FREE, State.STRANDED)))
    )
    wanted = q.join(f"{free} >= {least}", "and", _POOL, f"{q.fleet(fleet.POOL_WAITING_GPUS)} > 0")
    # Pods in no queue can use any pool.
    unqueued = q.fleet(fleet.QUEUE_INFO, equal("scheduler", Scheduler.NONE))
    in_reach = either(
        q.join(q.fleet(fleet.QUEUE_POOL), "and", _POOL, wanted), q.join(unqueued, "and", (), wanted)
    )
    waiting = q.fleet(fleet.QUEUE_WAITING_GPUS, among("reason", _BESIDE_FREE_GPUS))
    return q.join(f"{q.by('sum', QUEUE, waiting)} > 0", "and", QUEUE, in_reach)
