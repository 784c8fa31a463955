"""Alerts on gputally and on how it is scraped. Without them, silence could mean anything."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import fleet, hardware, holders, own
from gputally.monitoring.alerts.alert import Alert, AlertLink, Severity, label
from gputally.monitoring.alerts.owners import NODE, NODE_POOLS, POD, outside_maintenance, with_pool
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import among, either, selector
from gputally.monitoring.recording import CHOSEN
from gputally.monitoring.scope import Scope

_LINK = AlertLink(Uid.ITSELF)


def alerts(scope: Scope) -> Iterator[Alert]:
    exporters = selector("up", scope.settings.exporter_selector)
    aggregators = selector("up", scope.settings.aggregator_selector)
    # A node that is scaled down leaves the aggregator's list, and Prometheus's.
    measured = either(scope.exporter(own.BUILD_INFO), scope.recorded(fleet.OTHER_EXPORTER))
    unscraped = scope.join(scope.recorded(fleet.NODE_INFO), "unless", measured, on=NODE)
    silent = scope.aggregate(
        "group", either(f"{scope.recorded(fleet.EXPORTER_UP)} == 0", unscraped), by=NODE
    )
    down = scope.join(
        scope.aggregate("max", exporters, by=("instance",)) + " == 0", "unless", CHOSEN
    )
    yield Alert(
        name=Name.EXPORTER_MISSING,
        severity=Severity.WARNING,
        summary="A GPU node's exporter does not report.",
        description=(
            "The exporter on {{ or $labels.node $labels.instance }} does not report to Prometheus"
            " or to the aggregator, so faults of its GPUs can go unseen."
        ),
        link=_LINK,
        expr=either(with_pool(scope, silent), down),
    )
    newest = scope.aggregate("max", scope.exporter(own.SNAPSHOT_TIME), by=NODE)
    yield Alert(
        name=Name.TELEMETRY_STALE,
        severity=Severity.WARNING,
        summary="An exporter answers, but has stopped collecting.",
        description=(
            f"The exporter on {label('node')} last collected"
            " {{ $value | humanizeDuration }} ago."
        ),
        link=_LINK,
        expr=lambda threshold: with_pool(scope, f"time() - {newest} > {threshold}"),
    )
    # Once its targets are gone, only the exporters or the past can say which cluster lacks one.
    clusters = scope.aggregate("group", either(exporters, f"max_over_time({aggregators}[1h])"))
    answering = scope.aggregate("group", f"{aggregators} == 1")
    yield Alert(
        name=Name.AGGREGATOR_MISSING,
        severity=Severity.WARNING,
        summary="No aggregator answers.",
        description=(
            "Prometheus reaches no gputally aggregator, so no pool, queue or workload alert"
            " can fire."
        ),
        link=_LINK,
        expr=either(scope.join(clusters, "unless", answering), f"absent({clusters})"),
    )
    yield Alert(
        name=Name.AGGREGATOR_STALE,
        severity=Severity.WARNING,
        summary="No aggregator has a current view of the cluster.",
        description=(
            "The gputally aggregator answers but has no ledger, so no pool, queue or workload"
            " alert can fire."
        ),
        link=_LINK,
        expr=scope.join(answering, "unless", CHOSEN),
    )
    yield Alert(
        name=Name.SOURCE_DOWN,
        severity=Severity.WARNING,
        summary="gputally cannot read one of its inputs.",
        description=(
            f"The {{{{ if $labels.node }}}}exporter on {label('node')}{{{{ else }}}}aggregator"
            f"{{{{ end }}}} cannot read {label('source')}. What depends on it is absent."
        ),
        link=_LINK,
        expr=_sources_down(scope),
    )
    renamed = [
        *(
            scope.exporter(holders.ALLOCATED, f'exported_{name}!=""')
            for name in (*POD, "container")
        ),
        *(scope.replicas(fleet.POD_INFO, f'exported_{name}!=""') for name in POD),
        scope.replicas(fleet.NODE_INFO, 'exported_node!=""'),
    ]
    yield Alert(
        name=Name.LABELS_RENAMED,
        severity=Severity.WARNING,
        summary="Prometheus has renamed gputally's labels to exported_*.",
        description=(
            f"The scrape job {label('job')} lacks honor_labels, so series name the wrong pods."
        ),
        link=_LINK,
        expr=scope.aggregate("group", either(*renamed), by=("job",)),
    )


def _sources_down(scope: Scope) -> str:
    """The kernel log is optional, and exporters have an alert of their own."""
    of_nodes = scope.aggregate(
        "max", scope.exporter(own.SOURCE_UP, 'source!="kernel_log"'), by=(*NODE, "source")
    )
    # An exporter on a host with no GPU, or outside Kubernetes, always lacks some.
    down = outside_maintenance(scope, f"{of_nodes} == 0")
    of_gpu_nodes = scope.join(down, "and", NODE_POOLS, on=NODE)
    # With no aggregator to say which nodes have GPUs, every exporter needs a driver.
    drivers = scope.aggregate(
        "max", scope.exporter(own.SOURCE_UP, 'source="nvml"'), by=(*NODE, "source")
    )
    without_aggregator = scope.join(
        outside_maintenance(scope, f"{drivers} == 0"), "unless", NODE_POOLS
    )
    of_aggregator = scope.aggregate(
        "max", scope.replicas(own.SOURCE_UP, 'source!="exporters"'), by=("source",)
    )
    of_exporters = _unless_no_driver_is_needed(
        scope, either(with_pool(scope, of_gpu_nodes), without_aggregator)
    )
    return either(of_exporters, f"{of_aggregator} == 0")


def _unless_no_driver_is_needed(scope: Scope, down: str) -> str:
    """NVML does not start on a node whose cards have all gone to virtual machines."""
    all_lent_out = scope.join(
        f"{scope.exporter(hardware.EXPECTED)} == 0",
        "and",
        f"{scope.exporter(hardware.LENT_OUT)} > 0",
        on=NODE,
    )
    of_driver = scope.exporter(own.SOURCE_UP, among("source", ("nvml", "processes")))
    unneeded = scope.join(of_driver, "and", all_lent_out, on=NODE)
    return scope.join(down, "unless", unneeded, on=(*NODE, "source"))
