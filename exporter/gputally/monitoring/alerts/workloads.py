"""Alerts on one workload. Most go to its owner."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import fleet, holders
from gputally.metrics.catalogue.cards import CARD
from gputally.model.fleet import State
from gputally.monitoring.alerts.alert import VALUE, Alert, AlertLink, Audience, Severity, label
from gputally.monitoring.alerts.owners import (
    POD,
    QUEUE,
    THE_CARD,
    THE_OWNER,
    THE_QUEUE,
    WORKLOAD,
    with_owner,
    with_queue,
)
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, among, equal

_LINK = AlertLink(Uid.WORKLOAD, ("namespace", "workload"))
_QUEUE_LINK = AlertLink(Uid.QUEUES, QUEUE)


def alerts(q: Queries) -> Iterator[Alert]:
    yield Alert(
        Name.SUSPECTED_HANG,
        Severity.WARNING,
        "A workload may be hung.",
        f"The GPUs of {THE_OWNER} read busy, but draw little power and pass no data.",
        _LINK,
        with_queue(q, q.fleet(fleet.SUSPECTED_HANG)),
        Audience.OWNER,
    )
    yield Alert(
        Name.SUSPECTED_STRAGGLER,
        Severity.INFO,
        "One GPU may be holding a workload back.",
        f"{THE_CARD} runs slower than the other GPUs of {THE_OWNER}.",
        _LINK,
        with_queue(q, q.fleet(fleet.SUSPECTED_STRAGGLER)),
        Audience.OWNER,
    )
    kinds = q.settings.standby_kinds
    not_standby = among("workload_kind", kinds, "!~") if kinds else ""
    idle = q.fleet(fleet.WORKLOAD_GPUS, equal("state", State.IDLE), not_standby)
    yield Alert(
        Name.ALLOCATED_IDLE,
        Severity.INFO,
        "A workload holds GPUs that it does not use.",
        f"{VALUE} of the GPUs of {THE_OWNER} are idle.",
        _LINK,
        lambda least: with_queue(q, f"{q.by('max', WORKLOAD, idle)} >= {least}"),
        Audience.OWNER,
    )
    yield Alert(
        Name.IDLE_WHILE_OTHERS_WAIT,
        Severity.WARNING,
        "Idle GPUs keep another queue waiting.",
        f"{VALUE} of the GPUs of {THE_OWNER} are idle, and work of another queue could use them.",
        _LINK,
        lambda least: with_queue(q, f"{q.fleet(fleet.IDLE_BLOCKING)} >= {least}"),
        Audience.OWNER,
    )
    yield Alert(
        Name.VGPU_NEAR_MEMORY_LIMIT,
        Severity.INFO,
        "A container has nearly filled its share of a GPU's memory.",
        f"Container {label('container')} of pod {label('namespace')}/{label('pod')} uses"
        f" {{{{ $value | humanizePercentage }}}} of its memory limit on {THE_CARD}.",
        AlertLink(Uid.SHARED, ("node",)),
        lambda least: with_owner(q, f"({_memory_of_limit(q)}) >= {least}"),
        Audience.OWNER,
    )
    yield Alert(
        Name.WORKLOAD_CANNOT_RUN,
        Severity.WARNING,
        "A workload cannot start, however long it waits.",
        f"{THE_OWNER} cannot start: {label('reason')}."
        f" Run: gputally why {label('namespace')}/{label('workload')}",
        _QUEUE_LINK,
        q.fleet(fleet.WORKLOAD_BLOCKED),
        Audience.OWNER,
    )
    # Quota can also be held by a workload that has no pods at all. Then only the queue is known.
    podless = q.join(
        f"{q.fleet(fleet.QUEUE_PODLESS)} > 0", "and", QUEUE, f"{q.fleet(fleet.QUEUE_UNPLACED)} > 0"
    )
    yield Alert(
        Name.ADMITTED_BUT_UNPLACED,
        Severity.WARNING,
        "Admitted work holds quota and does not run.",
        f"{{{{ if $labels.workload }}}}{VALUE} of the pods of {THE_OWNER} have no node"
        f"{{{{ else }}}}{VALUE} admitted workloads of {THE_QUEUE} have no pods{{{{ end }}}}.",
        _QUEUE_LINK,
        q.join(q.fleet(fleet.WORKLOAD_UNPLACED), "or", QUEUE, podless),
    )


def _memory_of_limit(q: Queries) -> str:
    """Of a part of a card. Programs fill a whole card on purpose."""
    holding = (*CARD, *POD, "container")
    used, limit, share = (
        q.by("max", holding, q.exporter(each))
        for each in (holders.MEMORY_USED, holders.MEMORY_LIMIT, holders.ALLOCATED)
    )
    return q.join(q.join(used, "/", holding, f"{limit} > 0"), "and", holding, f"{share} < 1")
