"""Alerts on gputally and on how it is scraped. Without them, silence could mean anything."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import fleet, holders, own
from gputally.monitoring.alerts.alert import Alert, AlertLink, Severity, label
from gputally.monitoring.alerts.owners import NODE, NODE_POOLS, POD, outside_maintenance, with_pool
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, either, selector
from gputally.monitoring.recording import CHOSEN

_LINK = AlertLink(Uid.ITSELF)


def alerts(q: Queries) -> Iterator[Alert]:
    exporters = selector("up", q.settings.exporter_selector)
    aggregators = selector("up", q.settings.aggregator_selector)
    # A node that is scaled down leaves the aggregator's list, and Prometheus's.
    unscraped = q.join(q.fleet(fleet.NODE_INFO), "unless", NODE, q.exporter(own.BUILD_INFO))
    silent = q.by("group", NODE, either(f"{q.fleet(fleet.EXPORTER_UP)} == 0", unscraped))
    down = q.join(q.by("max", ("instance",), exporters) + " == 0", "unless", (), CHOSEN)
    yield Alert(
        Name.EXPORTER_MISSING,
        Severity.WARNING,
        "A GPU node's exporter does not report.",
        "The exporter on {{ or $labels.node $labels.instance }} does not report to Prometheus or to"
        " the aggregator, so faults of its GPUs can go unseen.",
        _LINK,
        either(with_pool(q, silent), down),
    )
    newest = q.by("max", NODE, q.exporter(own.SNAPSHOT_TIME))
    yield Alert(
        Name.TELEMETRY_STALE,
        Severity.WARNING,
        "An exporter answers, but has stopped collecting.",
        f"The exporter on {label('node')} last collected {{{{ $value | humanizeDuration }}}} ago.",
        _LINK,
        lambda most: with_pool(q, f"time() - {newest} > {most}"),
    )
    # Once its targets are gone, only the exporters or the past can say which cluster lacks one.
    clusters = q.by("group", (), either(exporters, f"max_over_time({aggregators}[1h])"))
    answering = q.by("group", (), f"{aggregators} == 1")
    yield Alert(
        Name.AGGREGATOR_MISSING,
        Severity.WARNING,
        "No aggregator answers.",
        "Prometheus reaches no gputally aggregator, so no pool, queue or workload alert can fire.",
        _LINK,
        either(q.join(clusters, "unless", (), answering), f"absent({clusters})"),
    )
    yield Alert(
        Name.AGGREGATOR_STALE,
        Severity.WARNING,
        "No aggregator has a current view of the cluster.",
        "The gputally aggregator answers but has no ledger, so no pool, queue or workload alert can"
        " fire.",
        _LINK,
        q.join(answering, "unless", (), CHOSEN),
    )
    yield Alert(
        Name.SOURCE_DOWN,
        Severity.WARNING,
        "gputally cannot read one of its inputs.",
        f"The {{{{ if $labels.node }}}}exporter on {label('node')}{{{{ else }}}}aggregator"
        f"{{{{ end }}}} cannot read {label('source')}. What depends on it is absent.",
        _LINK,
        _sources_down(q),
    )
    renamed = [
        *(q.exporter(holders.ALLOCATED, f'exported_{each}!=""') for each in (*POD, "container")),
        *(q.replicas(fleet.POD_INFO, f'exported_{each}!=""') for each in POD),
        q.replicas(fleet.NODE_INFO, 'exported_node!=""'),
    ]
    yield Alert(
        Name.LABELS_RENAMED,
        Severity.WARNING,
        "Prometheus has renamed gputally's labels to exported_*.",
        f"The scrape job {label('job')} lacks honor_labels, so series name the wrong pods.",
        _LINK,
        q.by("group", ("job",), either(*renamed)),
    )


def _sources_down(q: Queries) -> str:
    """The kernel log is optional, and exporters have an alert of their own."""
    of_nodes = q.by("max", (*NODE, "source"), q.exporter(own.SOURCE_UP, 'source!="kernel_log"'))
    # An exporter on a host with no GPU, or outside Kubernetes, always lacks some.
    down = outside_maintenance(q, f"{of_nodes} == 0")
    of_gpu_nodes = q.join(down, "and", NODE, NODE_POOLS)
    # With no aggregator to say which nodes have GPUs, each exporter's must.
    drivers = q.by("max", (*NODE, "source"), q.exporter(own.SOURCE_UP, 'source="nvml"'))
    alone = q.join(outside_maintenance(q, f"{drivers} == 0"), "unless", (), NODE_POOLS)
    central = q.by("max", ("source",), q.replicas(own.SOURCE_UP, 'source!="exporters"'))
    return either(with_pool(q, of_gpu_nodes), alone, f"{central} == 0")
