"""Alerts on the exporter's findings. They need no aggregator, which only adds names."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import health, holders
from gputally.metrics.catalogue.cards import CARD
from gputally.model.health import Action, Fault, Verdict
from gputally.monitoring.alerts.alert import Alert, AlertLink, Audience, Severity, label, where
from gputally.monitoring.alerts.owners import (
    BLAMED,
    FINDINGS,
    HOLDERS,
    OWNER,
    THE_CARD,
    THE_OWNER,
    outside_maintenance,
)
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, among, bracketed, equal, selector

# The reasons that have an alert of their own. Any other goes by its action.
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
_PASSING = "unresponsive"  # it becomes `stuck` if it lasts
_OTHER = among("reason", [_PASSING, *(r for each in _REASONS.values() for r in each)], "!~")
_UNWELL = 'verdict!="healthy"'

_SLOT = ("node", "gpu")
_FINDING = (*CARD, "reason")
_DETAILS = ("pool", "reason", "action")
# A restart of the exporter then ends no alert, and so sends no second page.
_KEEP_FIRING_SECONDS = 300


def alerts(q: Queries) -> Iterator[Alert]:
    def named(name: Name) -> str:
        return selector(FINDINGS, among("reason", _REASONS[name]), _UNWELL)

    def by_action(*actions: Action) -> str:
        return selector(FINDINGS, among("action", actions), _OTHER)

    def page(name: Name, what: str, found: str) -> Alert:
        return _alert(q, name, Severity.CRITICAL, what, outside_maintenance(q, found))

    def ticket(name: Name, what: str, found: str = "", victims: str = HOLDERS) -> Alert:
        return _alert(q, name, Severity.WARNING, what, found or named(name), victims)

    yield page(Name.GPU_LOST, "has fallen off the bus", named(Name.GPU_LOST))
    stuck = named(Name.DRIVER_UNRESPONSIVE)
    yield page(Name.DRIVER_UNRESPONSIVE, "has stopped answering", stuck)
    # The exporter waits a minute for a bad fabric, and `for` two: this makes it ten.
    bad = selector(FINDINGS, equal("reason", "fabric_unhealthy"))
    recent = q.join(bad, "unless", CARD, f"{bad} offset 7m")
    fabric = q.join(named(Name.FABRIC_UNHEALTHY), "unless", _FINDING, recent)
    yield page(Name.FABRIC_UNHEALTHY, "has no working NVLink fabric", fabric)
    # Only as the worst finding, since other Xids follow a lost or stuck card.
    reset = q.join(by_action(Action.RESET, Action.REBOOT), "and", _FINDING, q.exporter(health.INFO))
    free = q.by("max", CARD, q.exporter(holders.CARD_ALLOCATED)) + " == 0"  # unknown is not free
    # A card that is only degraded, as after a contained memory error, can finish its job.
    failed = q.exporter(health.INFO, equal("verdict", Verdict.FAILED))
    urgent = q.join(failed, "unless", CARD, free)
    yield page(Name.GPU_NEEDS_RESET, "needs a reset", q.join(reset, "and", CARD, urgent))
    yield ticket(Name.GPU_NEEDS_RESET, "needs a reset", q.join(reset, "unless", CARD, urgent))
    worn = selector(FINDINGS, equal("action", Action.REPLACE))
    yield ticket(Name.GPU_NEEDS_REPLACEMENT, "needs replacing", worn)
    yield ticket(Name.REMAP_PENDING, "repairs its memory at the next reset")
    blamed = selector(BLAMED, among("reason", _REASONS[Name.CONTAINED_ECC]))
    hit = q.join(q.by("group", (*CARD, *OWNER), blamed), "or", CARD, HOLDERS)
    yield ticket(Name.CONTAINED_ECC, "had a contained memory error", victims=hit)
    yield ticket(Name.THROTTLED, "is slowed by heat or the power brake")
    yield ticket(Name.LINK_DEGRADED, "has a slow or faulty link")
    rest = selector(FINDINGS, among("action", (Action.NONE, Action.RESTART_JOB)), _OTHER, _UNWELL)
    yield ticket(Name.GPU_DEGRADED, "is degraded", rest)
    yield _application_xid(q)


def _alert(
    q: Queries, name: Name, severity: Severity, what: str, found: str, victims: str = HOLDERS
) -> Alert:
    """One alert for each workload on the card, or one for the card if there is none.

    An alert is its labels. If they followed the pods, a job that died would start `for` again and
    send a second page. So once an aggregator has had its say, they stay while the finding does.
    """
    earlier = selector("ALERTS", equal("alertname", name), equal("severity", severity), 'pool!=""')
    # An exporter that starts after a card was lost knows neither its UUID nor its Xid.
    same_card, same_finding = (_SLOT, _SLOT) if name is Name.GPU_LOST else (CARD, _FINDING)
    kept = q.join(q.by("group", (*CARD, *_DETAILS, *OWNER), earlier), "and", same_finding, found)
    card = q.one(CARD, q.by("group", (*CARD, *_DETAILS), found))
    owned = (
        f"{bracketed(victims)}\n* on {q.labels(*CARD)} group_left ({', '.join(_DETAILS)})\n{card}"
    )
    expr = q.join(kept, "or", same_card, q.join(owned, "or", CARD, card))
    description = f"{THE_CARD} {what}: {label('reason')}. Action: {label('action')}." + where(
        "namespace", f" It hit {THE_OWNER}."
    )
    link = AlertLink(Uid.NODE, _SLOT)
    summary = f"A GPU {what}."
    return Alert(
        name, severity, summary, description, link, expr, keep_firing_seconds=_KEEP_FIRING_SECONDS
    )


def _application_xid(q: Queries) -> Alert:
    """A card's other tenants are not told: with no culprit known, the alert has no owner."""
    fatal = selector(
        FINDINGS, equal("fault", Fault.APPLICATION), equal("action", Action.RESTART_JOB)
    )
    blamed = q.join(BLAMED, "and", _FINDING, fatal)
    return Alert(
        Name.APPLICATION_XID,
        Severity.WARNING,
        "A program made a GPU error.",
        f"{THE_CARD} reported {label('reason')}, which is a program's fault."
        + where("namespace", f" It came from {THE_OWNER}."),
        AlertLink(Uid.WORKLOAD, ("namespace", "workload")),
        q.join(blamed, "or", _FINDING, q.by("group", _FINDING, fatal)),
        Audience.OWNER,
    )
