"""Puts together what reads a node, for `exporter`, `doctor`, `capture`, `top` and `demo`."""

import logging
import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from gputally.cli.messages import warn
from gputally.config.loading import ConfigFile
from gputally.kube.client import ApiClient
from gputally.kube.credentials import in_pod
from gputally.metrics.compat import cce, dcgm
from gputally.metrics.node_samples import Table
from gputally.model.errors import UserError
from gputally.node.api import NodeApi
from gputally.node.collector import Collector, Paths
from gputally.node.exporter import Exporter
from gputally.node.maintenance import Maintenance
from gputally.node.nvml.messages import Options
from gputally.node.nvml.supervisor import SLOWEST_START_SECONDS, Supervisor
from gputally.node.reporting import Settings

if TYPE_CHECKING:
    from gputally.sim.simulation import Simulation


_COMPAT: dict[str, Table] = {"dcgm": dcgm.samples, "cce": cce.samples}


class ExporterOptions(Struct, frozen=True):
    """Holds the command's flags. A path that is not in `paths` has its default."""

    nvml: Options
    config: ConfigFile
    node: str = ""
    paths: dict[str, Path] = {}
    kubeconfig: Path | None = None
    compat: str = ""
    per_process: bool = False
    start_timeout: float = SLOWEST_START_SECONDS

    def maintenance(self, in_container: bool = False) -> Maintenance:
        return Maintenance(self.nvml.interval, in_container, self.paths.get("release_file"))


def given_paths(*flags: Path | None) -> dict[str, Path]:
    """The flags are in the order of the fields of Paths."""
    return {name: path for name, path in zip(Paths.__struct_fields__, flags, strict=True) if path}


class NodeSetup(Struct, frozen=True):
    """Builds the parts of an exporter, for this machine or for a simulated one."""

    options: ExporterOptions
    simulation: "Simulation | None" = None

    @property
    def worker(self) -> list[str]:
        # -P keeps the working directory off the worker's import path.
        command = [sys.executable, "-P", "-m", "gputally.cli.worker"]
        if simulation := self.simulation:
            script, node = simulation.script, self._simulated_node(simulation)
            command += [str(script.path), node, str(script.epoch)]
        elif driver_dir := self.options.paths.get("driver_dir"):
            command += ["--driver-dir", str(driver_dir)]
        return command

    @property
    def paths(self) -> Paths:
        defaults = Paths()
        if simulation := self.simulation:
            defaults = simulation.hosts[self._simulated_node(simulation)].paths
        return replace(defaults, **self.options.paths)

    def _simulated_node(self, simulation: "Simulation") -> str:
        node = self.options.node
        return node if node in simulation.hosts else next(iter(simulation.hosts))

    def api(self) -> NodeApi | None:
        options = self.options
        if not (options.kubeconfig or in_pod()):
            return None
        return NodeApi(ApiClient(options.kubeconfig), options.node)

    def collector(self, maintenance: Maintenance) -> Collector:
        options = self.options
        settings = Settings(
            node=options.node,
            interval=options.nvml.interval,
            per_process=options.per_process,
            simulated=self.simulation is not None,
        )
        nvml = Supervisor(self.worker, options.nvml, options.start_timeout)
        return Collector(settings, self.paths, nvml, self.api(), maintenance, options.config)

    def started_collector(self, stack: ExitStack) -> Collector:
        """Waits for a slow driver to start, for a command that answers only once."""
        collector = self.collector(self.options.maintenance())
        stack.callback(collector.close)
        collector.wait_for_driver(warn)
        return collector

    def exporter(self, maintenance: Maintenance) -> Exporter:
        names = list(dict.fromkeys(filter(None, map(str.strip, self.options.compat.split(",")))))
        if unknown := [name for name in names if name not in _COMPAT]:
            raise UserError(f"--compat takes {' and '.join(_COMPAT)}, not {unknown[0]!r}")
        return Exporter(self.collector(maintenance), [_COMPAT[name] for name in names])


def set_up_node(options: ExporterOptions, fixture: Path | None, stack: ExitStack) -> NodeSetup:
    """A simulation lasts as long as the stack."""
    if fixture is None:
        return NodeSetup(replace(options, node=options.node or socket.gethostname().lower()))
    from gputally.sim.script import Script
    from gputally.sim.simulation import Simulation

    script = Script(fixture.absolute())
    nodes = list(script.scene.machines)
    if options.node and options.node not in nodes and len(nodes) > 1:
        raise UserError(f"{fixture} has no node {options.node!r}: it has {', '.join(nodes)}")
    simulated_node = options.node if options.node in nodes else nodes[0]
    api = script.scene.fixture.api and options.kubeconfig is None
    simulation = stack.enter_context(Simulation(script, [simulated_node], api))
    stack.callback(logging.disable)  # The watches would report the end of the API server.
    kubeconfig = options.kubeconfig or simulation.kubeconfig
    return NodeSetup(
        replace(options, node=options.node or simulated_node, kubeconfig=kubeconfig), simulation
    )
