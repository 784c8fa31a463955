"""Alerts on cards that the driver does not list, and on RDMA ports. They need no aggregator."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import hardware, holders
from gputally.model.hardware import NodeReason
from gputally.monitoring.alerts.alert import VALUE, Alert, AlertLink, Severity, label, where
from gputally.monitoring.alerts.owners import (
    NODE,
    OWNER,
    POD,
    THE_OWNER,
    outside_maintenance,
    with_owner,
    with_pool,
)
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, among, bracketed, equal, selector

_LINK = AlertLink(Uid.NODE, NODE)
# A restart of the exporter then ends no alert, and so opens no second ticket.
_KEEP_FIRING_SECONDS = 300


def alerts(q: Queries) -> Iterator[Alert]:
    missing = q.by("max", NODE, q.exporter(hardware.MISSING))
    found = q.exporter(hardware.FINDING, equal("reason", NodeReason.GPU_MISSING))
    yield Alert(
        Name.GPU_MISSING,
        Severity.WARNING,
        "The driver does not list every GPU on the PCI bus.",
        f"{VALUE} of the GPUs on the PCI bus of {label('node')} cannot be used.",
        _LINK,
        with_pool(q, outside_maintenance(q, q.join(missing, "and", NODE, found))),
        keep_firing_seconds=_KEEP_FIRING_SECONDS,
    )
    yield Alert(
        Name.RDMA_PORT_DOWN,
        Severity.WARNING,
        "An InfiniBand or RoCE port has lost its link.",
        f"An RDMA port of {label('node')} is down or flapping."
        + where("namespace", f" It may have hit {THE_OWNER}."),
        _LINK,
        _nodes_with_workloads(q),
        keep_firing_seconds=_KEEP_FIRING_SECONDS,
    )


def _nodes_with_workloads(q: Queries) -> str:
    """One series for each workload with a GPU on the node, or one for the node if there is none.

    An alert is its labels. Ports and reasons change while links flap, and the fault may kill the
    pods, so the first two are no labels, and the workloads that were named first stay.
    """
    reasons = among("reason", (NodeReason.RDMA_PORT_DOWN, NodeReason.RDMA_PORT_FLAPPING))
    nodes = with_pool(q, q.by("group", NODE, q.exporter(hardware.FINDING, reasons)))
    earlier = selector("ALERTS", equal("alertname", Name.RDMA_PORT_DOWN), 'pool!=""')
    kept = q.join(q.by("group", (*NODE, "pool", *OWNER), earlier), "and", NODE, nodes)
    pods = q.by("group", (*NODE, *POD), f"last_over_time({q.exporter(holders.ALLOCATED)}[2m])")
    workloads = q.by("group", (*NODE, *OWNER), with_owner(q, pods))
    named = f"{bracketed(workloads)}\n* on {q.labels(*NODE)} group_left (pool)\n{bracketed(nodes)}"
    return q.join(kept, "or", NODE, q.join(named, "or", NODE, nodes))
