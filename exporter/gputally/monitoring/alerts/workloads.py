"""Alerts on one workload. Most go to its owner."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import fleet, holders
from gputally.metrics.catalogue.cards import CARD
from gputally.model.fleet import State
from gputally.monitoring.alerts.alert import VALUE, Alert, AlertLink, Audience, Severity, label
from gputally.monitoring.alerts.owners import (
    CARD_TEXT,
    OWNER_TEXT,
    POD,
    QUEUE,
    QUEUE_TEXT,
    WORKLOAD,
    with_owner,
    with_queue,
)
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import among, equal
from gputally.monitoring.scope import Scope

_LINK = AlertLink(Uid.WORKLOAD, ("namespace", "workload"))
_QUEUE_LINK = AlertLink(Uid.QUEUES, QUEUE)


def alerts(scope: Scope) -> Iterator[Alert]:
    yield Alert(
        name=Name.SUSPECTED_HANG,
        severity=Severity.WARNING,
        summary="A workload may be hung.",
        description=f"The GPUs of {OWNER_TEXT} read busy, but draw little power and pass no data.",
        link=_LINK,
        expr=with_queue(scope, scope.recorded(fleet.SUSPECTED_HANG)),
        audience=Audience.OWNER,
    )
    yield Alert(
        name=Name.SUSPECTED_STRAGGLER,
        severity=Severity.INFO,
        summary="One GPU may be holding a workload back.",
        description=f"{CARD_TEXT} runs slower than the other GPUs of {OWNER_TEXT}.",
        link=_LINK,
        expr=with_queue(scope, scope.recorded(fleet.SUSPECTED_STRAGGLER)),
        audience=Audience.OWNER,
    )
    yield Alert(
        name=Name.ALLOCATED_IDLE,
        severity=Severity.INFO,
        summary="A workload holds GPUs that it does not use.",
        description=f"{VALUE} of the GPUs of {OWNER_TEXT} are idle.",
        link=_LINK,
        expr=lambda threshold: with_queue(scope, f"{idle_unless_standby(scope)} >= {threshold}"),
        audience=Audience.OWNER,
    )
    yield Alert(
        name=Name.IDLE_WHILE_OTHERS_WAIT,
        severity=Severity.WARNING,
        summary="Idle GPUs keep another queue waiting.",
        description=(
            f"{VALUE} of the GPUs of {OWNER_TEXT} are idle, and work of another queue"
            " could use them."
        ),
        link=_LINK,
        expr=lambda threshold: with_queue(
            scope, f"{scope.recorded(fleet.IDLE_BLOCKING)} >= {threshold}"
        ),
        audience=Audience.OWNER,
    )
    yield Alert(
        name=Name.VGPU_NEAR_MEMORY_LIMIT,
        severity=Severity.INFO,
        summary="A container has nearly filled its share of a GPU's memory.",
        description=(
            f"Container {label('container')} of pod {label('namespace')}/{label('pod')} uses"
            f" {{{{ $value | humanizePercentage }}}} of its memory limit on {CARD_TEXT}."
        ),
        link=AlertLink(Uid.SHARED, ("node",)),
        expr=lambda threshold: with_owner(scope, f"({_memory_of_limit(scope)}) >= {threshold}"),
        audience=Audience.OWNER,
    )
    yield Alert(
        name=Name.WORKLOAD_CANNOT_RUN,
        severity=Severity.WARNING,
        summary="A workload cannot start, however long it waits.",
        description=(
            f"{OWNER_TEXT} cannot start: {label('reason')}."
            f" Run: gputally why {label('namespace')}/{label('workload')}"
        ),
        link=_QUEUE_LINK,
        expr=scope.recorded(fleet.WORKLOAD_BLOCKED),
        audience=Audience.OWNER,
    )
    yield Alert(
        name=Name.WORKLOAD_STALLED,
        severity=Severity.WARNING,
        summary="A workload waits for something other than GPUs or quota.",
        description=(
            f"{OWNER_TEXT} is held up: {label('reason')}."
            f" Run: gputally why {label('namespace')}/{label('workload')}"
        ),
        link=_QUEUE_LINK,
        expr=scope.recorded(fleet.WORKLOAD_STALLED),
        audience=Audience.OWNER,
    )
    # A container in a crash loop runs for a moment after each back-off.
    stuck = f"last_over_time({scope.recorded(fleet.WORKLOAD_STUCK)}[5m])"
    yield Alert(
        name=Name.STUCK_PODS_HOLD_GPUS,
        severity=Severity.WARNING,
        summary="GPUs are held by pods that cannot start, or that do not end.",
        description=(
            f"{VALUE} of the GPUs of {OWNER_TEXT} are held by stuck pods: {label('state')}."
            f" Run: gputally stuck -n {label('namespace')}"
        ),
        link=_LINK,
        expr=with_queue(scope, scope.aggregate("max", stuck, by=(*WORKLOAD, "state"))),
        audience=Audience.OWNER,
    )
    # Quota can also be held by a workload that has no pods at all. Then only the queue is known.
    podless = scope.join(
        f"{scope.recorded(fleet.QUEUE_PODLESS)} > 0",
        "and",
        f"{scope.recorded(fleet.QUEUE_UNPLACED)} > 0",
        on=QUEUE,
    )
    yield Alert(
        name=Name.ADMITTED_BUT_UNPLACED,
        severity=Severity.WARNING,
        summary="Admitted work holds quota and does not run.",
        description=(
            f"{{{{ if $labels.workload }}}}{VALUE} of the pods of {OWNER_TEXT} have no node"
            f"{{{{ else }}}}{VALUE} admitted workloads of {QUEUE_TEXT} have no pods{{{{ end }}}}."
        ),
        link=_QUEUE_LINK,
        expr=scope.join(scope.recorded(fleet.WORKLOAD_UNPLACED), "or", podless, on=QUEUE),
    )


def idle_unless_standby(scope: Scope) -> str:
    kinds = scope.settings.standby_kinds
    not_standby = among("workload_kind", kinds, "!~") if kinds else ""
    idle = scope.recorded(fleet.WORKLOAD_GPUS, equal("state", State.IDLE), not_standby)
    return scope.aggregate("max", idle, by=WORKLOAD)


def _memory_of_limit(scope: Scope) -> str:
    """Covers only shares of a card, since programs fill a whole card on purpose."""
    holding = (*CARD, *POD, "container")
    used, limit, share = (
        scope.aggregate("max", scope.exporter(metric), by=holding)
        for metric in (holders.MEMORY_USED, holders.MEMORY_LIMIT, holders.ALLOCATED)
    )
    return scope.join(
        scope.join(used, "/", f"{limit} > 0", on=holding), "and", f"{share} < 1", on=holding
    )
