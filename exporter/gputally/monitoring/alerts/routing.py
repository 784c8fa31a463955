"""An Alertmanager configuration in which one dead card is one page."""

from collections.abc import Iterator
from typing import Any

from gputally.config.alerts import PREFIX, Name
from gputally.config.monitoring import Monitoring
from gputally.monitoring.alerts.alert import Audience, Severity
from gputally.monitoring.queries import Labels, among, equal

PAGE, TICKET, OWNER = "gputally-page", "gputally-ticket", "gputally-owner"

_ANY_GPUTALLY_ALERT = f'alertname=~"{PREFIX}.+"'
_CRITICAL = equal("severity", Severity.CRITICAL)
_TO_OWNER = equal("audience", Audience.OWNER)


def alertmanager_config(settings: Monitoring) -> dict[str, Any]:
    receivers = dict.fromkeys((PAGE, TICKET, OWNER, *(owner.receiver for owner in settings.owners)))
    return {
        "route": {"receiver": TICKET, "routes": [_route(settings)]},
        "inhibit_rules": list(_inhibitions(settings.cluster_label)),
        "receivers": [{"name": name} for name in receivers],
    }


def _route(settings: Monitoring) -> dict[str, Any]:
    """Returns a single subtree, so that it can be put into an existing configuration."""

    def route(receiver: str, matcher: str, *group_by: str, **more: Any) -> dict[str, Any]:
        grouping = [settings.cluster_label, *group_by]
        return {"receiver": receiver, "matchers": [matcher], "group_by": grouping, **more}

    owners = [
        {"receiver": owner.receiver, "matchers": [equal(label, name)]}
        for owner in settings.owners
        for label, names in (
            ("namespace", owner.namespaces),
            ("queue", owner.queues),
            ("team", owner.teams),
        )
        for name in names
    ]
    return route(
        TICKET,
        _ANY_GPUTALLY_ALERT,
        "alertname",
        group_wait="30s",
        group_interval="5m",
        repeat_interval="24h",
        routes=[
            # A node's cards fail together, and a card has an alert for each of its workloads.
            route(PAGE, _CRITICAL, "node", repeat_interval="4h"),
            route(OWNER, _TO_OWNER, "namespace", "workload", "team", routes=owners),
            route(TICKET, _named(Name.GPU_NEEDS_REPLACEMENT), "node", repeat_interval="4h"),
            route(TICKET, 'uuid!=""', "node"),
        ],
    )


def _named(*names: Name) -> str:
    return among("alertname", names)


def _inhibitions(cluster: str) -> Iterator[dict[str, Any]]:
    def inhibit(source: list[str], target: list[str], same: Labels = ()) -> dict[str, Any]:
        # Alertmanager takes two absent labels as equal.
        present = [f'{label}!=""' for label in same]
        return {
            "source_matchers": source + present,
            "target_matchers": target,
            "equal": [cluster, *same],
        }

    def pool_condition_fails(condition: str) -> list[str]:
        return [_named(Name.POOL_NOT_READY), equal("condition", condition)]

    def all_except(*names: Name) -> list[str]:
        return [_ANY_GPUTALLY_ALERT, among("alertname", names, "!~")]

    lost, stuck = Name.GPU_LOST, Name.DRIVER_UNRESPONSIVE
    yield inhibit([_named(lost)], all_except(lost), ("node",))
    yield inhibit([_named(stuck)], all_except(lost, stuck), ("node",))
    page = [_ANY_GPUTALLY_ALERT, _CRITICAL]
    lesser = [*all_except(Name.GPU_NEEDS_REPLACEMENT), f'severity!="{Severity.CRITICAL}"']
    yield inhibit(page, lesser, ("uuid",))
    symptoms = _named(
        Name.APPLICATION_XID,
        Name.SUSPECTED_HANG,
        Name.SUSPECTED_STRAGGLER,
        Name.ALLOCATED_IDLE,
        Name.IDLE_WHILE_OTHERS_WAIT,
        Name.ADMITTED_BUT_UNPLACED,
    )
    yield inhibit(page, [symptoms], ("namespace", "workload"))
    yield inhibit(page, [_named(Name.GUARANTEES_EXCEED_CAPACITY)], ("pool",))
    broken = (Name.FABRIC_UNHEALTHY, Name.GPU_NEEDS_RESET, Name.GPU_NEEDS_REPLACEMENT)
    dead = (lost, stuck, *broken, Name.GPU_MISSING)
    yield inhibit([_named(*dead)], [_named(Name.GPU_WITHHELD)], ("node",))
    yield inhibit(
        [_named(*dead, Name.GPU_WITHHELD)], pool_condition_fails("CardsAdvertised"), ("pool",)
    )
    yield inhibit([_named(*dead)], pool_condition_fails("GpusUsable"), ("pool",))
    missing = _named(Name.EXPORTER_MISSING)
    yield inhibit([missing], [_named(Name.TELEMETRY_STALE, Name.SOURCE_DOWN)], ("node",))
    yield inhibit([missing], pool_condition_fails("ExportersReporting"), ("pool",))
    unplaced = [_named(Name.ADMITTED_BUT_UNPLACED)]
    held_up = [_named(Name.WORKLOAD_CANNOT_RUN, Name.WORKLOAD_STALLED)]
    yield inhibit(held_up, unplaced, ("namespace", "workload"))
    idle = [_named(Name.ALLOCATED_IDLE)]
    yield inhibit([_named(Name.STUCK_PODS_HOLD_GPUS)], idle, ("namespace", "workload"))
    starved = [_named(Name.STARVED_WITH_FREE_GPUS)]
    yield inhibit([_named(Name.QUEUE_BELOW_GUARANTEE)], starved, ("scheduler", "queue"))
    yield inhibit([_named(Name.AGGREGATOR_STALE)], [_named(Name.SOURCE_DOWN), 'node=""'])
    # With renamed labels, an owner's alert would go to the wrong owner.
    yield inhibit([_named(Name.LABELS_RENAMED)], [_ANY_GPUTALLY_ALERT, _TO_OWNER])
