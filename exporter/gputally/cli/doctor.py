"""`gputally doctor` looks at a node or a cluster as the servers themselves would."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from gputally.access.client import Credentials
from gputally.cli.node_setup import ExporterOptions, set_up_node
from gputally.config.prometheus import Prometheus
from gputally.config.settings import Config
from gputally.doctor.checks import Check, CheckStatus, Diagnosis
from gputally.doctor.node import diagnose_node
from gputally.kube.client import ApiClient
from gputally.kube.credentials import in_container
from gputally.model.errors import UserError


def diagnose_here(options: ExporterOptions, fixture: Path | None) -> Diagnosis:
    with ExitStack() as stack:
        setup = set_up_node(replace(options, per_process=True), fixture, stack)
        collector = setup.started_collector(stack)
        collector.collect()
        time.sleep(options.nvml.interval)  # Rates and activity need two readings.
        has_kubelet = "kubelet_socket" in options.paths
        return diagnose_node(collector.collect(), setup.paths, in_container(), has_kubelet)


def diagnose_cluster(
    kubeconfig: Path | None,
    config: Config,
    exporters: Sequence[str],
    credentials: Credentials,
    prometheus: Prometheus,
) -> Diagnosis:
    # These are imported late, since beside an exporter the doctor shares its memory limit.
    from gputally.cli.exporter_targets import named_targets
    from gputally.doctor.cluster import check_cluster, check_exporters
    from gputally.doctor.prometheus import check_prometheus

    targets = named_targets(exporters)
    try:
        checks = [*check_cluster(ApiClient(kubeconfig), config, targets, credentials)]
    except UserError as error:
        if kubeconfig or not (targets or prometheus.url):
            raise
        checks = [Check("API server", CheckStatus.SKIPPED, str(error).partition(". ")[0])]
        checks += check_exporters(targets, config, credentials)
    checks += check_prometheus(prometheus, config.monitoring)
    return Diagnosis(subject="cluster", checks=tuple(checks))
