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
    workload,
)
from gputally.monitoring.dashboards.board import render

_MODULES = (fleet, pool, queues, workload, node, shared, health, cost, itself)


def files(config: Config) -> dict[str, str]:
    own = config.monitoring
    return dict(
        _files(own.cluster_label, own.exporter_selector, own.aggregator_selector, config.currency)
    )


@lru_cache(maxsize=2)
def _files(cluster: str, exporters: str, aggregators: str, currency: str) -> dict[str, str]:
    """Kept between calls, since the aggregator asks once for each file that it serves."""
    monitoring = Monitoring(
        cluster_label=cluster, exporter_selector=exporters, aggregator_selector=aggregators
    )
    config = Config(monitoring=monitoring, currency=currency)
    written = {}
    for module in _MODULES:
        board = module.board(config)
        text = json.dumps(render(board), indent=1, sort_keys=True) + "\n"
        written[f"{board.uid}.json"] = text
        written[f"configmaps/{board.uid}.yaml"] = _config_map(board.uid, text)
    return written


def _config_map(uid: str, text: str) -> str:
    """One each: `kubectl apply` copies an object into an annotation, which holds 256 KiB."""
    labels = {"app.kubernetes.io/name": "gputally", "grafana_dashboard": "1"}
    manifest = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": f"{uid}-dashboard", "labels": labels},
    }
    # As a block, so that a difference between two versions can be read.
    data = f"data:\n  {uid}.json: |\n{textwrap.indent(text, '    ')}"
    return yaml.safe_dump(manifest, sort_keys=False) + data
