"""Alerts on the exporter's findings. With our own exporter, the aggregator only adds names."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import holders
from gputally.metrics.catalogue.cards import CARD
from gputally.model.health import Action, Fault, Verdict
from gputally.monitoring.alerts.alert import Alert, AlertLink, Audience, Severity, if_label, label
from gputally.monitoring.alerts.owners import (
    BLAMED,
    CARD_TEXT,
    FINDINGS,
    HOLDERS,
    OWNER,
    OWNER_TEXT,
    outside_maintenance,
    worst_findings,
)
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import among, bracketed, equal, selector
from gputally.monitoring.scope import Scope

# These reasons have an alert of their own. For any other, the action decides the alert.
_REASONS = {
    Name.GPU_LOST: ("lost", "xid_79"),
    Name.DRIVER_UNRESPONSIVE: ("stuck",),
    Name.FABRIC_UNHEALTHY: ("fabric_not_ready", "fabric_unhealthy", "nvswitch_fatal"),
    Name.REMAP_PENDING: ("retirement_pending", "row_remap_pending"),
    Name.CONTAINED_ECC: ("xid_94",),
    Name.THROTTLED: ("power_brake", "thermal_throttle"),
    Name.LINK_DEGRADED: (
        "fabric_limited",
        "nvlink_down",
        "nvlink_errors",
        "nvlinks_inactive",
        "pcie_downgraded",
        "pcie_replays",
    ),
}
_TRANSIENT_REASON = "unresponsive"  # It becomes `stuck` if it lasts.
_OTHER_REASONS = among(
    "reason",
    [_TRANSIENT_REASON, *(reason for reasons in _REASONS.values() for reason in reasons)],
    "!~",
)
_NOT_HEALTHY = 'verdict!="healthy"'

_CARD_POSITION = ("node", "gpu")
_FINDING = (*CARD, "reason")
_DETAILS = ("pool", "reason", "action")
# A restart of the exporter then ends no alert, and so sends no second page.
_KEEP_FIRING_SECONDS = 300


def alerts(scope: Scope) -> Iterator[Alert]:
    def by_reason(name: Name) -> str:
        return selector(FINDINGS, among("reason", _REASONS[name]), _NOT_HEALTHY)

    def by_action(*actions: Action) -> str:
        return selector(FINDINGS, among("action", actions), _OTHER_REASONS)

    def page(name: Name, what: str, found: str) -> Alert:
        return _alert(scope, name, Severity.CRITICAL, what, outside_maintenance(scope, found))

    def ticket(name: Name, what: str, found: str = "", affected: str = HOLDERS) -> Alert:
        return _alert(scope, name, Severity.WARNING, what, found or by_reason(name), affected)

    yield page(Name.GPU_LOST, "has fallen off the bus", by_reason(Name.GPU_LOST))
    stuck = by_reason(Name.DRIVER_UNRESPONSIVE)
    yield page(Name.DRIVER_UNRESPONSIVE, "has stopped answering", stuck)
    # The exporter waits one minute for a bad fabric and `for` two, so seven more make it ten.
    bad = selector(FINDINGS, equal("reason", "fabric_unhealthy"))
    recent = scope.join(bad, "unless", f"{bad} offset 7m", on=CARD)
    fabric = scope.join(by_reason(Name.FABRIC_UNHEALTHY), "unless", recent, on=_FINDING)
    yield page(Name.FABRIC_UNHEALTHY, "has no working NVLink fabric", fabric)
    # A reset counts only as the worst finding, since other Xids follow a lost or stuck card.
    reset = scope.join(
        by_action(Action.RESET, Action.REBOOT), "and", worst_findings(scope), on=_FINDING
    )
    # A card whose allocation is unknown does not count as free.
    free = scope.aggregate("max", scope.exporter(holders.CARD_ALLOCATED), by=CARD) + " == 0"
    # A card that is only degraded, as after a contained memory error, can finish its job.
    failed = worst_findings(scope, equal("verdict", Verdict.FAILED))
    urgent = scope.join(failed, "unless", free, on=CARD)
    yield page(Name.GPU_NEEDS_RESET, "needs a reset", scope.join(reset, "and", urgent, on=CARD))
    yield ticket(
        Name.GPU_NEEDS_RESET, "needs a reset", scope.join(reset, "unless", urgent, on=CARD)
    )
    to_replace = selector(FINDINGS, equal("action", Action.REPLACE))
    yield ticket(Name.GPU_NEEDS_REPLACEMENT, "needs replacing", to_replace)
    yield ticket(Name.REMAP_PENDING, "repairs its memory at the next reset")
    blamed = selector(BLAMED, among("reason", _REASONS[Name.CONTAINED_ECC]))
    hit = scope.join(scope.aggregate("group", blamed, by=(*CARD, *OWNER)), "or", HOLDERS, on=CARD)
    yield ticket(Name.CONTAINED_ECC, "had a contained memory error", affected=hit)
    yield ticket(Name.THROTTLED, "is slowed by heat or the power brake")
    yield ticket(Name.LINK_DEGRADED, "has a slow or faulty link")
    rest = selector(
        FINDINGS, among("action", (Action.NONE, Action.RESTART_JOB)), _OTHER_REASONS, _NOT_HEALTHY
    )
    yield ticket(Name.GPU_DEGRADED, "is degraded", rest)
    yield _application_xid(scope)


def _alert(
    scope: Scope, name: Name, severity: Severity, what: str, found: str, affected: str = HOLDERS
) -> Alert:
    """Fires once for each workload on the card, or once for the card if there is none.

    Labels identify an alert. If they followed the pods, a job that died would restart `for` and
    send a second page. So once the aggregator's labels are there, they last as long as the finding.
    """
    earlier = selector("ALERTS", equal("alertname", name), equal("severity", severity), 'pool!=""')
    # An exporter that starts after a card was lost knows neither its UUID nor its Xid.
    same_card, same_finding = (
        (_CARD_POSITION, _CARD_POSITION) if name is Name.GPU_LOST else (CARD, _FINDING)
    )
    kept = scope.join(
        scope.aggregate("group", earlier, by=(*CARD, *_DETAILS, *OWNER)),
        "and",
        found,
        on=same_finding,
    )
    card = scope.one_series(scope.aggregate("group", found, by=(*CARD, *_DETAILS)), by=CARD)
    matching = f"on {scope.grouping(*CARD)} group_left ({', '.join(_DETAILS)})"
    owned = f"{bracketed(affected)}\n* {matching}\n{card}"
    expr = scope.join(kept, "or", scope.join(owned, "or", card, on=CARD), on=same_card)
    description = f"{CARD_TEXT} {what}: {label('reason')}. Action: {label('action')}." + if_label(
        "namespace", f" It hit {OWNER_TEXT}."
    )
    link = AlertLink(Uid.NODE, _CARD_POSITION)
    summary = f"A GPU {what}."
    return Alert(
        name=name,
        severity=severity,
        summary=summary,
        description=description,
        link=link,
        expr=expr,
        keep_firing_seconds=_KEEP_FIRING_SECONDS,
    )


def _application_xid(scope: Scope) -> Alert:
    """A card's other tenants are not told: with no culprit known, the alert has no owner."""
    fatal = selector(
        FINDINGS, equal("fault", Fault.APPLICATION), equal("action", Action.RESTART_JOB)
    )
    blamed = scope.join(BLAMED, "and", fatal, on=_FINDING)
    return Alert(
        name=Name.APPLICATION_XID,
        severity=Severity.WARNING,
        summary="A program made a GPU error.",
        description=f"{CARD_TEXT} reported {label('reason')}, which is a program's fault."
        + if_label("namespace", f" It came from {OWNER_TEXT}."),
        link=AlertLink(Uid.WORKLOAD, ("namespace", "workload")),
        expr=scope.join(blamed, "or", scope.aggregate("group", fatal, by=_FINDING), on=_FINDING),
        audience=Audience.OWNER,
    )
