"""Alerts on cards that the driver does not list, and on RDMA ports. They need no aggregator."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import hardware, holders
from gputally.model.hardware import NodeReason
from gputally.monitoring.alerts.alert import VALUE, Alert, AlertLink, Severity, if_label, label
from gputally.monitoring.alerts.owners import (
    NODE,
    OWNER,
    OWNER_TEXT,
    POD,
    outside_maintenance,
    with_owner,
    with_pool,
)
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import among, bracketed, equal, selector
from gputally.monitoring.scope import Scope

_LINK = AlertLink(Uid.NODE, NODE)
# A restart of the exporter then ends no alert, and so opens no second ticket.
_KEEP_FIRING_SECONDS = 300


def alerts(scope: Scope) -> Iterator[Alert]:
    missing = scope.aggregate("max", scope.exporter(hardware.MISSING), by=NODE)
    found = scope.exporter(hardware.FINDING, equal("reason", NodeReason.GPU_MISSING))
    yield Alert(
        name=Name.GPU_MISSING,
        severity=Severity.WARNING,
        summary="The driver does not list every GPU on the PCI bus.",
        description=f"{VALUE} of the GPUs on the PCI bus of {label('node')} cannot be used.",
        link=_LINK,
        expr=with_pool(
            scope, outside_maintenance(scope, scope.join(missing, "and", found, on=NODE))
        ),
        keep_firing_seconds=_KEEP_FIRING_SECONDS,
    )
    yield Alert(
        name=Name.RDMA_PORT_DOWN,
        severity=Severity.WARNING,
        summary="An InfiniBand or RoCE port has lost its link.",
        description=f"An RDMA port of {label('node')} is down or flapping."
        + if_label("namespace", f" It may have hit {OWNER_TEXT}."),
        link=_LINK,
        expr=_nodes_with_workloads(scope),
        keep_firing_seconds=_KEEP_FIRING_SECONDS,
    )


def _nodes_with_workloads(scope: Scope) -> str:
    """Gives a series for each workload with a GPU on the node, or for the node if there is none.

    Labels identify an alert. Ports and reasons change while links flap, so they are left out. The
    fault may kill the pods, so the workloads that were named first stay.
    """
    reasons = among("reason", (NodeReason.RDMA_PORT_DOWN, NodeReason.RDMA_PORT_FLAPPING))
    nodes = with_pool(
        scope, scope.aggregate("group", scope.exporter(hardware.FINDING, reasons), by=NODE)
    )
    earlier = selector("ALERTS", equal("alertname", Name.RDMA_PORT_DOWN), 'pool!=""')
    kept = scope.join(
        scope.aggregate("group", earlier, by=(*NODE, "pool", *OWNER)), "and", nodes, on=NODE
    )
    pods = scope.aggregate(
        "group", f"last_over_time({scope.exporter(holders.ALLOCATED)}[2m])", by=(*NODE, *POD)
    )
    workloads = scope.aggregate("group", with_owner(scope, pods), by=(*NODE, *OWNER))
    matching = f"on {scope.grouping(*NODE)} group_left (pool)"
    named = f"{bracketed(workloads)}\n* {matching}\n{bracketed(nodes)}"
    return scope.join(kept, "or", scope.join(named, "or", nodes, on=NODE), on=NODE)
