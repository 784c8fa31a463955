"""`gputally demo`: real exporters and a real aggregator, over a simulated cluster."""

import logging
import shutil
import threading
import time
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from gputally.access.client import Credentials
from gputally.access.server import Guard
from gputally.aggregator.feeds import WatchFeed
from gputally.aggregator.service import Aggregator
from gputally.cli import aggregator, exporter, serving
from gputally.cli.demo_history import StoppedError, demo_history
from gputally.cli.node_setup import ExporterOptions, NodeSetup
from gputally.cli.server_log import start_logging
from gputally.config.loading import ConfigFile
from gputally.config.prometheus import Prometheus
from gputally.kube.client import ApiClient
from gputally.node.maintenance import Maintenance
from gputally.node.nvml.messages import Options
from gputally.sim.fixture import OUR_EXPORTER
from gputally.sim.machine import shipped
from gputally.sim.objects import endpoint_slice
from gputally.sim.other_exporters.scrapes import SimulatedScrapes
from gputally.sim.other_exporters.server import ScrapeServer, usual_endpoint_slice
from gputally.sim.script import Script
from gputally.sim.simulation import Simulation

_INTERVAL_SECONDS = 2

_GUIDE = """\
gputally demo: a simulated cluster of {nodes} nodes and {cards} GPUs. No figure here is real.

  Console         {url}/
  JSON            {url}/api/v1/queues
  Fleet metrics   {url}/metrics
  One node        {exporter}/metrics   ({node})

In another terminal:
  {program} queues --server {url}
  {program} pools --server {url}
  {program} idle --server {url}
  {program} why research/evaluate --server {url}

{history}

Press Ctrl-C to stop."""

_WITH_HISTORY = """\
The past week is simulated too. It starts at {start:%Y-%m-%dT%H:%M}Z, and is in the
Prometheus at {prometheus}
  {program} report --server {url} --by team
  {program} job product/hparam-search --server {url}
  {program} offenders --server {url}
  {program} advise --server {url}"""
_NO_PROMETHEUS = """\
There is no history, so no report or chart. For a simulated week of it, put `prometheus` on the
PATH (https://prometheus.io/download/), or run `make demo` in a checkout, which gets one."""
_NO_WEEK = "There is no history, so no report or chart, with --fixture or --no-history."


def main(address: str, fixture: Path | None, program: str, with_history: bool) -> None:
    start_logging(logging.WARNING)
    with suppress(StoppedError):
        _run(address, fixture, program, with_history and not fixture)


def _run(address: str, fixture: Path | None, program: str, with_history: bool) -> None:
    script = Script((fixture or shipped("demo.yaml")).absolute())
    machines = script.scene.machines
    # Another fixture has other nodes, so it gets the demo's short times without its pools.
    full = ConfigFile(shipped("config/demo.yaml")).config
    config = ConfigFile(None, replace(full, pools=(), queues=()) if fixture else full)
    stop = serving.stop_on_signals()
    with ExitStack() as stack:
        listener = stack.enter_context(serving.listen(address))
        ours = [node for node, machine in machines.items() if machine.spec.exporter == OUR_EXPORTER]
        sockets = {node: stack.enter_context(serving.listen("127.0.0.1:0")) for node in ours}
        urls = {node: serving.url_of(bound) for node, bound in sockets.items()}
        slices = [endpoint_slice(node, bound.getsockname()[1]) for node, bound in sockets.items()]
        for node in (node for node in machines if node not in ours):
            server = stack.enter_context(closing(ScrapeServer(SimulatedScrapes(script, node).text)))
            urls[node] = serving.url_of(server.socket)
            name = machines[node].spec.exporter
            slices.append(usual_endpoint_slice(name, node, server.server_port))
        simulation = Simulation(script, ours, api=True)
        simulation.extra_objects = tuple(slices)
        about_history = _NO_PROMETHEUS if with_history else _NO_WEEK
        if with_history and (prometheus := shutil.which("prometheus")):
            print("Simulating the past week...", flush=True)
            targets = serving.url_of(listener), {node: urls[node] for node in ours}
            history = stack.enter_context(
                demo_history(prometheus, script.scene.fixture, full, *targets, stop)
            )
            config = ConfigFile(None, replace(full, prometheus=Prometheus(history.url)))
            simulation.amend = history.timestamps
            script.epoch = time.time()  # The fixture's faults count from when its nodes start.
            about_history = _WITH_HISTORY.format(
                start=datetime.fromtimestamp(history.start, UTC),
                prometheus=history.url,
                url=serving.url_of(listener),
                program=program,
            )
        stack.enter_context(simulation)
        stack.callback(logging.disable)  # The watches would report the end of the API server.
        first, first_url = next(iter(urls.items()))
        for node, node_listener in sockets.items():
            options = ExporterOptions(
                Options(_INTERVAL_SECONDS), config, node, {}, simulation.kubeconfig
            )
            arguments = (
                NodeSetup(options, simulation).exporter(Maintenance(_INTERVAL_SECONDS, False)),
                node_listener,
                stop,
                Guard(),
            )
            thread = threading.Thread(target=exporter.serve, args=arguments)
            thread.start()
            stack.callback(thread.join)
            stack.callback(stop.set)
        guide = _GUIDE.format(
            nodes=len(machines),
            cards=sum(len(machine.cards) for machine in machines.values()),
            url=serving.url_of(listener),
            exporter=first_url,
            node=first,
            program=program,
            history=about_history,
        )
        print(guide, flush=True)
        feed = WatchFeed(
            ApiClient(simulation.kubeconfig), config.config.discovery, _INTERVAL_SECONDS
        )
        service = Aggregator(feed, (), config, _INTERVAL_SECONDS, Credentials())
        aggregator.serve(service, listener, stop, Guard())
