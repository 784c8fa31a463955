"""The real servers, each in a process that counts its cycles and takes intervals of any length."""

import os
import sys
import time
from pathlib import Path

from benchmarks.churn.scenario import CARDS, NODE
from gputally.access.client import Credentials
from gputally.access.server import Guard
from gputally.aggregator.service import Aggregator
from gputally.cli import aggregator, exporter
from gputally.cli.node_setup import ExporterOptions
from gputally.config.loading import ConfigFile
from gputally.node.exporter import Exporter
from gputally.node.nvml.messages import Options


def _after_each_call(owner, method, then):
    inner = getattr(owner, method)

    def outer(self, *arguments):
        inner(self, *arguments)
        then(self)

    setattr(owner, method, outer)


def _log_to(path):
    """The NVML worker inherits this log."""
    with path.open("w") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())


def run_exporter(directory: Path, cycles, paths, kubeconfig, pause):
    def count(_):
        cycles.value += 1
        time.sleep(pause.value)

    _log_to(directory / "exporter.log")
    _after_each_call(Exporter, "_cycle", count)
    config = ConfigFile(directory / "config.yaml")
    plan = ExporterOptions(Options(0.001), config, NODE, paths, kubeconfig, compat="dcgm")
    exporter.main(plan, "127.0.0.1:0", Guard(), directory / "fixture.json")


def run_aggregator(directory: Path, cycles, url, kubeconfig, interval, imbalances):
    def check(service):
        if accounts := service.current().fleet.accounts:
            cycles.value += 1
            total = sum(sum(pool.states.values()) for pool in accounts.pools)
            uneven = (abs(sum(node.states.values()) - node.gpus) > 1e-6 for node in accounts.nodes)
            imbalances.value += abs(total - CARDS) > 1e-6 or any(uneven)

    _log_to(directory / "aggregator.log")
    _after_each_call(Aggregator, "_publish", check)
    config = ConfigFile(directory / "config.yaml")
    plan = aggregator.AggregatorOptions(interval, config, kubeconfig, (url,), None, Credentials())
    aggregator.main(plan, "127.0.0.1:0", Guard(), "")
