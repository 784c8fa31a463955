"""`gputally exporter`: puts the parts together, real or simulated."""

import logging
import signal
import socket
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from gputally.access.server import Guard
from gputally.cli import serving
from gputally.config.loading import ConfigFile
from gputally.kube.client import ApiClient, in_container, in_pod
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
from gputally.node.server import NodeServer

if TYPE_CHECKING:
    from gputally.sim.simulation import Simulation

log = logging.getLogger(__name__)

_COMPAT: dict[str, Table] = {"dcgm": dcgm.samples, "cce": cce.samples}


class ExporterOptions(Struct, frozen=True):
    """The command's flags. A path that is not in `paths` has its default."""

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


def say(message: str) -> None:
    print(f"gputally: {message}", file=sys.stderr, flush=True)


def given_paths(*flags: Path | None) -> dict[str, Path]:
    """The flags are in the order of the fields of Paths."""
    return {name: path for name, path in zip(Paths.__struct_fields__, flags, strict=True) if path}


class Wiring(Struct, frozen=True):
    """A plan, on this machine or on a simulated one."""

    plan: ExporterOptions
    stage: "Simulation | None" = None

    @property
    def worker(self) -> list[str]:
        # -P keeps the working directory off the worker's import path.
        command = [sys.executable, "-P", "-m", "gputally.cli.worker"]
        if stage := self.stage:
            command += [str(stage.script.path), self._played(stage), str(stage.script.epoch)]
        elif driver_dir := self.plan.paths.get("driver_dir"):
            command += ["--driver-dir", str(driver_dir)]
        return command

    @property
    def paths(self) -> Paths:
        own = self.stage.hosts[self._played(self.stage)].paths if self.stage else Paths()
        return replace(own, **self.plan.paths)

    def _played(self, stage: "Simulation") -> str:
        return self.plan.node if self.plan.node in stage.hosts else next(iter(stage.hosts))

    def api(self) -> NodeApi | None:
        plan = self.plan
        if not (plan.kubeconfig or in_pod()):
            return None
        max_age = plan.config.config.max_view_age_seconds
        return NodeApi(ApiClient(plan.kubeconfig), plan.node, max_age)

    def collector(self, maintenance: Maintenance) -> Collector:
        plan = self.plan
        settings = Settings(
            node=plan.node,
            interval=plan.nvml.interval,
            per_process=plan.per_process,
            simulated=self.stage is not None,
        )
        nvml = Supervisor(self.worker, plan.nvml, plan.start_timeout)
        return Collector(settings, self.paths, nvml, self.api(), maintenance, plan.config)

    def started_collector(self, stack: ExitStack) -> Collector:
        """For a command that someone is waiting on, which must outlast a slow driver's start."""
        collector = self.collector(self.plan.maintenance())
        stack.callback(collector.close)
        collector.wait_for_driver(say)
        return collector

    def exporter(self, maintenance: Maintenance) -> Exporter:
        names = list(dict.fromkeys(filter(None, map(str.strip, self.plan.compat.split(",")))))
        if unknown := [name for name in names if name not in _COMPAT]:
            raise UserError(f"--compat takes {' and '.join(_COMPAT)}, not {unknown[0]!r}")
        return Exporter(self.collector(maintenance), [_COMPAT[name] for name in names])


def main(plan: ExporterOptions, address: str, guard: Guard, fixture: Path | None) -> None:
    serving.start_logging()
    stop = serving.stop_on_signals()
    maintenance = plan.maintenance(in_container())
    signal.signal(signal.SIGUSR1, lambda *_: setattr(maintenance, "requested", True))
    signal.signal(signal.SIGUSR2, lambda *_: setattr(maintenance, "requested", False))
    with ExitStack() as stack:
        exporter = wire(plan, fixture, stack).exporter(maintenance)
        listener = stack.enter_context(serving.listen(address))
        url = serving.url_of(listener, bool(guard.tls))
        log.info("serving%s on %s", " simulated data" if fixture else "", url)
        serve(exporter, listener, stop, guard)


def wire(plan: ExporterOptions, fixture: Path | None, stack: ExitStack) -> Wiring:
    """A simulation lasts as long as the stack."""
    if fixture is None:
        return Wiring(replace(plan, node=plan.node or socket.gethostname().lower()))
    from gputally.sim.script import Script
    from gputally.sim.simulation import Simulation

    script = Script(fixture.absolute())
    nodes = list(script.scene.machines)
    if plan.node and plan.node not in nodes and len(nodes) > 1:
        raise UserError(f"{fixture} has no node {plan.node!r}: it has {', '.join(nodes)}")
    played = plan.node if plan.node in nodes else nodes[0]
    api = script.scene.fixture.api and plan.kubeconfig is None
    stage = stack.enter_context(Simulation(script, [played], api))
    stack.callback(logging.disable)  # the watches would report the end of the API server
    kubeconfig = plan.kubeconfig or stage.kubeconfig
    return Wiring(replace(plan, node=plan.node or played, kubeconfig=kubeconfig), stage)


def serve(exporter: Exporter, listener: socket.socket, stop: threading.Event, guard: Guard) -> None:
    server = NodeServer(listener, exporter, guard)
    # It ends with the process, so it need not wake up to look for a reason to stop.
    threading.Thread(target=server.serve_forever, args=(None,), daemon=True).start()
    exporter.run(stop)
