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
from gputally.cli.exporter_flags import ExporterFlags
from gputally.config.loading import ConfigFile
from gputally.node.exporter import Exporter


def _after_each_call(owner, method, then):
    inner = getattr(owner, method)

    def outer(self, *arguments):
        inner(self, *arguments)
        then(self)

    setattr(owner, method, outer)


def _run_on(machine, log_path):
    """Returns a function to call in each cycle. The NVML worker inherits the log."""
    log_path.touch()
    log, full = (os.open(path, os.O_WRONLY) for path in (log_path, "/dev/full"))
    os.dup2(log, sys.stderr.fileno())
    real_time = time.time
    time.time = lambda: real_time() + machine.clock_offset.value
    return lambda: os.dup2(full if machine.disk_is_full.value else log, 2)


def run_exporter(directory: Path, cycles, machine, paths, kubeconfig, pause):
    def count(_):
        follow_disk()
        cycles.value += 1
        time.sleep(pause.value)

    follow_disk = _run_on(machine, directory / "exporter.log")
    _after_each_call(Exporter, "_cycle", count)
    flags = ExporterFlags(
        listen="127.0.0.1:0",
        interval=0.001,
        node_name=NODE,
        kubeconfig=kubeconfig,
        config=directory / "config.yaml",
        compat="dcgm",
        fixture=directory / "fixture.json",
        **paths,
    )
    exporter.main(flags)


def run_aggregator(directory: Path, cycles, machine, url, kubeconfig, interval, imbalances):
    def check(service):
        follow_disk()
        cycles.value += 1
        if accounts := service.current().fleet.accounts:
            total = sum(sum(pool.states.values()) for pool in accounts.pools)
            uneven = (abs(sum(node.states.values()) - node.gpus) > 1e-6 for node in accounts.nodes)
            imbalances.value += abs(total - CARDS) > 1e-6 or any(uneven)

    follow_disk = _run_on(machine, directory / "aggregator.log")
    _after_each_call(Aggregator, "_publish", check)
    config = ConfigFile(directory / "config.yaml")
    plan = aggregator.AggregatorOptions(
        interval, config, kubeconfig, (url,), None, Credentials(), None
    )
    aggregator.main(plan, "127.0.0.1:0", Guard(), "")
