"""A fixture as it plays: read again when its file changes, with a clock that faults follow."""

import logging
import threading
import time
from pathlib import Path

from gputally.config.files import load_versioned, stamp
from gputally.model.errors import UserError
from gputally.model.grouping import group_by
from gputally.sim.fixture import FIXTURE_VERSION, FaultKind, FaultSpec, Fixture
from gputally.sim.machine import Machine

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.02  # every call into the fake library asks for the scene


class Scene:
    """One reading of the file."""

    def __init__(self, path: Path) -> None:
        self.fixture = load_versioned(path, Fixture, FIXTURE_VERSION)
        self.machines: dict[str, Machine] = {}
        for node in self.fixture.nodes:
            try:
                self.machines[node.name] = Machine(node)
            except UserError as error:
                raise UserError(f"{path}: node {node.name}: {error}") from None
        own = {"": ()} | {node.name: node.faults for node in self.fixture.nodes}
        self.faults = {
            node: group_by((*self.fixture.faults, *faults), lambda each: each.kind)
            for node, faults in own.items()
        }


class Script:
    def __init__(self, path: Path, epoch: float | None = None) -> None:
        """Processes that play the same script share its `epoch`."""
        self.path = path
        self.epoch = time.time() if epoch is None else epoch
        self._lock = threading.Lock()
        self._stamp = stamp(path)
        self._scene = Scene(path)
        self._next_look = 0.0

    @property
    def scene(self) -> Scene:
        if time.monotonic() < self._next_look:
            return self._scene
        with self._lock:
            if (current := stamp(self.path)) != self._stamp:
                self._stamp = current
                try:
                    self._scene = Scene(self.path)
                except UserError as error:
                    log.warning("keeping the last good fixture: %s", error)
            self._next_look = time.monotonic() + _LOOK_SECONDS
            return self._scene

    @property
    def clock(self) -> float:
        held = self.scene.fixture.clock
        return time.time() - self.epoch if held is None else held

    def faults(self, node: str, kind: FaultKind, ended_too: bool = False) -> list[FaultSpec]:
        scripted = self.scene.faults[node].get(kind)
        if not scripted:
            return []
        now = self.clock
        return [each for each in scripted if each.start <= now and (ended_too or now < each.end)]
