"""Follows a fixture through time: reads it again when it changes, and says which faults are on."""

import logging
import threading
import time
from pathlib import Path

from gputally.config.files import load_versioned, stamp
from gputally.model.errors import UserError
from gputally.model.grouping import group_by
from gputally.sim.fixture import FIXTURE_VERSION, FaultKind, FaultSpec, Fixture
from gputally.sim.machine import SimMachine

log = logging.getLogger(__name__)

_RECHECK_SECONDS = 0.02  # Every NVML call asks for the fixture, so this is cached.


class Scene:
    """The fixture as its file was at one moment."""

    def __init__(self, fixture: Fixture) -> None:
        self.fixture = fixture
        self.machines: dict[str, SimMachine] = {}
        for node in self.fixture.nodes:
            try:
                self.machines[node.name] = SimMachine(node)
            except UserError as error:
                raise UserError(f"node {node.name}: {error}") from None
        faults_by_node = {"": ()} | {node.name: node.faults for node in self.fixture.nodes}
        self.faults = {
            node: group_by((*self.fixture.faults, *faults), lambda fault: fault.kind)
            for node, faults in faults_by_node.items()
        }


def _read_scene(path: Path) -> Scene:
    fixture = load_versioned(path, Fixture, FIXTURE_VERSION)
    try:
        return Scene(fixture)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


class Script:
    def __init__(self, path: Path, epoch: float | None = None) -> None:
        """Processes that play the same script share its `epoch`."""
        self.path = path
        self.epoch = time.time() if epoch is None else epoch
        self._lock = threading.Lock()
        self._stamp = stamp(path)
        self._scene = _read_scene(path)
        self._next_check = 0.0

    @property
    def scene(self) -> Scene:
        if time.monotonic() < self._next_check:
            return self._scene
        with self._lock:
            if (current := stamp(self.path)) != self._stamp:
                self._stamp = current
                try:
                    self._scene = _read_scene(self.path)
                except UserError as error:
                    log.warning("keeping the last good fixture: %s", error)
            self._next_check = time.monotonic() + _RECHECK_SECONDS
            return self._scene

    @property
    def clock(self) -> float:
        frozen_at = self.scene.fixture.clock
        return time.time() - self.epoch if frozen_at is None else frozen_at

    def faults(self, node: str, kind: FaultKind, include_ended: bool = False) -> list[FaultSpec]:
        scripted = self.scene.faults[node].get(kind)
        if not scripted:
            return []
        now = self.clock
        return [
            fault for fault in scripted if fault.start <= now and (include_ended or now < fault.end)
        ]


class StillScript(Script):
    """It has no file and its clock stands still, so it changes only when it is given a scene."""

    def __init__(self, scene: Scene) -> None:
        self.epoch = time.time()
        self._scene = scene

    def show(self, scene: Scene) -> None:
        self._scene = scene

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    def clock(self) -> float:
        return 0.0
