"""`gputally exporter`: puts the parts together, real or simulated."""

import logging
import os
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
from gputally.kube.client import ApiClient, in_pod
from gputally.metrics.compat import cce, dcgm
from gputally.metrics.node_samples import Table
from gputally.model.errors import UserError
from gputally.node.api import NodeApi
from gputally.node.collector import Collector, Paths
from gputally.node.exporter import Exporter
from gputally.node.maintenance import Maintenance
from gputally.node.nvml.messages import Options
from gputally.node.nvml.supervisor import Supervisor
from gputally.node.reporting import Settings
from gputally.node.server import NodeServer

if TYPE_CHECKING:
    from gputally.sim.stage import Stage

log = logging.getLogger(__name__)

_COMPAT: dict[str, Table] = {"dcgm": dcgm.samples, "cce": cce.samples}


class Plan(Struct, frozen=True):
    """The command's flags. A path that is not in `paths` has its default."""

    nvml: Options
    config: ConfigFile
    node: str = ""
    paths: dict[str, Path] = {}
    kubeconfig: Path | None = None
    compat: str = ""
    per_process: bool = False


def main(plan: Plan, address: str, guard: Guard, fixture: Path | None) -> None:
    serving.start_logging()
    stop = serving.stop_on_signals()
    maintenance = Maintenance(plan.nvml.interval, "KUBERNETES_SERVICE_HOST" in os.environ)
    signal.signal(signal.SIGUSR1, lambda *_: setattr(maintenance, "requested", True))
    signal.signal(signal.SIGUSR2, lambda *_: setattr(maintenance, "requested", False))
    with ExitStack() as stack:
        stage = None
        if fixture:
            plan, stage = _simulate(plan, fixture, stack)
        plan = replace(plan, node=plan.node or socket.gethostname().lower())
        exporter = build(plan, stage, maintenance)
        listener = stack.enter_context(serving.listen(address))
        url = serving.url_of(listener, bool(guard.tls))
        log.info("serving%s on %s", " simulated data" if stage else "", url)
        serve(exporter, listener, stop, guard)


def _simulate(plan: Plan, fixture: Path, stack: ExitStack) -> "tuple[Plan, Stage]":
    from gputally.sim.script import Script
    from gputally.sim.stage import Stage

    script = Script(fixture.absolute())
    nodes = list(script.scene.machines)
    if plan.node and plan.node not in nodes and len(nodes) > 1:
        raise UserError(f"{fixture} has no node {plan.node!r}: it has {', '.join(nodes)}")
    played = plan.node if plan.node in nodes else nodes[0]
    api = script.scene.fixture.api and plan.kubeconfig is None
    stage = stack.enter_context(Stage(script, [played], api))
    stack.callback(logging.disable)  # the watches would report the end of the API server
    kubeconfig = plan.kubeconfig or stage.kubeconfig
    return replace(plan, node=plan.node or played, kubeconfig=kubeconfig), stage


def build(plan: Plan, stage: "Stage | None", maintenance: Maintenance) -> Exporter:
    names = list(dict.fromkeys(filter(None, map(str.strip, plan.compat.split(",")))))
    if unknown := [name for name in names if name not in _COMPAT]:
        raise UserError(f"--compat takes {' and '.join(_COMPAT)}, not {unknown[0]!r}")
    # -P keeps the working directory off the worker's import path.
    command, paths = [sys.executable, "-P", "-m", "gputally.cli.worker"], Paths()
    if stage:
        played = plan.node if plan.node in stage.hosts else next(iter(stage.hosts))
        command += [str(stage.script.path), played, str(stage.script.epoch)]
        paths = stage.hosts[played].paths
    api = None
    if plan.kubeconfig or in_pod():
        api = NodeApi(
            ApiClient(plan.kubeconfig), plan.node, plan.config.config.max_view_age_seconds
        )
    settings = Settings(
        node=plan.node,
        interval=plan.nvml.interval,
        per_process=plan.per_process,
        simulated=stage is not None,
    )
    collector = Collector(
        settings,
        replace(paths, **plan.paths),
        Supervisor(command, plan.nvml),
        api,
        maintenance,
        plan.config,
    )
    return Exporter(collector, [_COMPAT[name] for name in names])


def serve(exporter: Exporter, listener: socket.socket, stop: threading.Event, guard: Guard) -> None:
    server = NodeServer(listener, exporter, guard)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        exporter.run(stop)
    finally:
        server.shutdown()
        server.socket.close()
