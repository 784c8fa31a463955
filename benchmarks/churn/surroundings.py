"""Faults that no fixture plays: of the API server, the callers, the clock and the log."""

import itertools
import json
import uuid
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context

from benchmarks.churn.scenario import CONFIG, NODE
from gputally.sim.store import address_of
from tests.support.objects import node
from tests.support.scrapes import ask_and_never_read

_SLOW_READERS = 20


class Machine:
    """What the soak changes around both servers' processes."""

    def __init__(self):
        self.clock_offset = get_context("spawn").Value("d", 0, lock=False)
        self.disk_is_full = get_context("spawn").Value("b", 0, lock=False)


@contextmanager
def _changed(owner, name, value):
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


class Surroundings:
    def __init__(self, api, machine, servers, config_path):
        self._api, self._servers, self._config_path = api, servers, config_path
        faults = [
            lambda: _changed(api, "silent", True),
            lambda: _changed(api, "throttled", 10),
            lambda: _changed(api, "forbidden", {"jobs", "resourcequotas"}),
            lambda: _changed(machine.clock_offset, "value", 3600),
            lambda: _changed(machine.disk_is_full, "value", 1),
            self._expired_versions,
            self._node_made_again,
            self._slow_readers,
            self._unknown_names,
            self._short_view_age,
        ]
        # They come in turn, so that even a short soak meets each in every round.
        self._faults = itertools.cycle(faults)

    def next_fault(self):
        """Returns a context manager, within which the fault lasts."""
        return next(self._faults)()

    @contextmanager
    def _expired_versions(self):
        with _changed(self._api, "silent", True):
            yield
            self._api.store.compact()

    @contextmanager
    def _node_made_again(self):
        old = self._api.store.objects[address_of(node(NODE))]
        self._api.store.put(old | {"metadata": old["metadata"] | {"uid": str(uuid.uuid4())}})
        yield

    @contextmanager
    def _slow_readers(self):
        with ExitStack() as stack:
            for server in self._servers * _SLOW_READERS:
                stack.enter_context(ask_and_never_read(server.url, "/metrics"))
            yield

    @contextmanager
    def _unknown_names(self):
        for _ in range(10):
            self._servers[-1].get(f"/api/v1/why/team/{uuid.uuid4()}")
        yield

    @contextmanager
    def _short_view_age(self):
        self._configure(CONFIG | {"max_view_age_seconds": 1})
        yield
        self._configure(CONFIG)

    def _configure(self, config):
        self._config_path.with_suffix(".next").write_text(json.dumps(config))
        self._config_path.with_suffix(".next").replace(self._config_path)
