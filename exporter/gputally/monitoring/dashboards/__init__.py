"""Grafana dashboards, as plain JSON and as ConfigMaps for Grafana's sidecar."""

import json
import textwrap
from functools import lru_cache

import yaml

from gputally.config.monitoring import Monitoring
from gputally.config.settings import Config
from gputally.monitoring.dashboards import (
    cost,
    fleet,
    health,
    itself,
    node,
    pool,
    queues,
    shared,
    teams,
    workload,
)
from gputally.monitoring.dashboards.dashboard import render
from gputally.monitoring.dashboards.exporter_notes import add_exporter_notes

_MODULES = (fleet, pool, queues, workload, node, shared, health, cost, teams, itself)


def files(config: Config) -> dict[str, str]:
    settings = config.monitoring
    return dict(
        _files(
            settings.cluster_label,
            settings.exporter_selector,
            settings.aggregator_selector,
            config.currency,
        )
    )


@lru_cache(maxsize=2)
def _files(cluster: str, exporters: str, aggregators: str, currency: str) -> dict[str, str]:
    """The result is cached, since the aggregator asks once for each file that it serves."""
    monitoring = Monitoring(
        cluster_label=cluster, exporter_selector=exporters, aggregator_selector=aggregators
    )
    config = Config(monitoring=monitoring, currency=currency)
    written = {}
    for module in _MODULES:
        dashboard = module.dashboard(config)
        rendered = render(dashboard)
        add_exporter_notes(rendered, monitoring)
        text = json.dumps(rendered, indent=1, sort_keys=True) + "\n"
        written[f"{dashboard.uid}.json"] = text
        written[f"configmaps/{dashboard.uid}.yaml"] = _config_map(dashboard.uid, text)
    return written


def _config_map(uid: str, text: str) -> str:
    """Holds one dashboard, since `kubectl apply` copies it into an annotation of 256 KiB."""
    labels = {"app.kubernetes.io/name": "gputally", "grafana_dashboard": "1"}
    manifest = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": f"{uid}-dashboard", "labels": labels},
    }
    # It is written as a block, so that a difference between two versions can be read.
    data = f"data:\n  {uid}.json: |\n{textwrap.indent(text, '    ')}"
    return yaml.safe_dump(manifest, sort_keys=False) + data
