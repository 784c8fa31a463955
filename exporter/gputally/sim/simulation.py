"""Plays a fixture: keeps its hosts and its API server in step with the script."""

import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from types import TracebackType
from typing import Self

from gputally.sim.apiserver import ApiServer
from gputally.sim.fixture import FaultKind
from gputally.sim.host import SimulatedHost
from gputally.sim.manifests import Object
from gputally.sim.objects import cluster_objects
from gputally.sim.script import Script

_TICK_SECONDS = 0.05
_MOST_SECONDS_TO_STOP = 10


class Simulation:
    def __init__(self, script: Script, nodes: Iterable[str], api: bool) -> None:
        self.script = script
        self._directory = tempfile.TemporaryDirectory(prefix="gputally-")
        self.directory = Path(self._directory.name)
        self.hosts = {
            node: SimulatedHost(script, node, self.directory / str(position))
            for position, node in enumerate(nodes)
        }
        self.api = ApiServer() if api else None
        kubeconfig = self.directory / "kubeconfig"
        self.kubeconfig = self.api.write_kubeconfig(kubeconfig) if self.api else None
        self.extra_objects: tuple[Object, ...] = ()
        self.amend: Callable[[Object], Object] = lambda item: item  # It sees the fixture's objects.
        self._published: object = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._play, daemon=True)

    def __enter__(self) -> Self:
        self._sync()
        self._thread.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stopping.set()
        # gRPC can hang as it starts a simulated kubelet, and that must not keep the process alive.
        self._thread.join(_MOST_SECONDS_TO_STOP)
        for host in self.hosts.values():
            host.close()
        if self.api:
            self.api.close()
        self._directory.cleanup()

    def _play(self) -> None:
        while not self._stopping.wait(_TICK_SECONDS):
            self._sync()

    def _sync(self) -> None:
        for host in self.hosts.values():
            host.sync()
        if self.api is None:
            return
        scene = self.script.scene
        self.api.down = bool(self.script.faults("", FaultKind.API_DOWN))
        withheld = [self.script.faults(node, FaultKind.WITHHELD) for node in scene.machines]
        if (state := (scene, withheld, self.extra_objects)) != self._published:
            objects = map(self.amend, cluster_objects(self.script))
            self.api.store.replace_all([*objects, *self.extra_objects])
            self._published = state
